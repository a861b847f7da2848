#include "hecate/messenger/pairing.h"

#include "hecate/hecc2.h"
#include "hecate/weak_edwards.h"

#define VERSION 1

const char *hc_mode_name(hc_mode mode) {
    if (mode == HC_MODE_AES) return "AES-128";
    return mode == HC_MODE_GENUS2 ? "genus 2, 125 bits" : "elliptic, WEAK 79 bits";
}

hc_status hc_mode_generate(hc_mode_key *key, hc_mode mode, hc_random *random) {
    struct {
        uint8_t random[48];
        hc_hecc2_secret genus2;
        hc_edwards_secret edwards;
    } w;
    hc_status status = HC_OK;
    hc_zero(key, sizeof *key);
    hc_random_draw(random, w.random, sizeof w.random);
    if (mode == HC_MODE_GENUS2) {
        status = hc_hecc2_generate(&w.genus2, w.random);
        hc_copy(key->secret, w.genus2.scalar, 32);
        hc_copy(key->share, w.genus2.public_key, 32);
    } else if (mode == HC_MODE_WEAK_ELLIPTIC) {
        status = hc_edwards_generate(&w.edwards, w.random);
        hc_copy(key->secret, w.edwards.scalar, HC_EDWARDS_BYTES);
        hc_copy(key->share, w.edwards.public_key, HC_EDWARDS_BYTES);
    } else {
        hc_copy(key->share, w.random, 32);
    }
    hc_wipe(&w, sizeof w);
    return status;
}

hc_status hc_mode_agree(uint8_t shared[32], hc_mode mode, const uint8_t secret[32],
                        const uint8_t share[32]) {
    hc_status status = HC_OK;
    hc_zero(shared, 32);
    if (mode == HC_MODE_GENUS2) {
        hc_hecc2_secret ours;
        hc_hecc2_public theirs;
        hc_copy(ours.scalar, secret, 32);
        status = hc_hecc2_load_public(&theirs, share);
        if (!status) status = hc_hecc2_agree(shared, &ours, &theirs);
        hc_wipe(&ours, sizeof ours);
    } else if (mode == HC_MODE_WEAK_ELLIPTIC) {
        hc_edwards_public theirs;
        status = hc_edwards_load_public(&theirs, share);
        if (!status) hc_edwards_multiply(shared, secret, &theirs);
    }
    return status;
}

static void checksum(uint8_t sum[32], const hc_pairing *pairing) {
    hc_labelled_hash(sum, "messenger-pairing", HC_SPANS({pairing, offsetof(hc_pairing, check)}));
}

void hc_pairing_set_check(hc_pairing *pairing) {
    uint8_t sum[32];
    checksum(sum, pairing);
    hc_copy(pairing->check, sum, sizeof pairing->check);
}

bool hc_pairing_is_intact(const hc_pairing *pairing) {
    uint8_t sum[32];
    checksum(sum, pairing);
    return hc_equal(sum, pairing->check, sizeof pairing->check) && pairing->version == VERSION &&
           pairing->mode >= HC_MODE_AES && pairing->mode <= HC_MODE_GENUS2 && pairing->side < 2;
}

hc_status hc_pairing_make(hc_pairing ends[2], hc_mode mode, hc_random *random) {
    hc_mode_key key;
    hc_status status = HC_OK;
    hc_zero(ends, 2 * sizeof *ends);
    for (uint8_t side = 0; side < 2 && !status; side++) {
        ends[side].version = VERSION, ends[side].mode = (uint8_t)mode, ends[side].side = side;
        hc_random_draw(random, ends[side].seed, 32);
        status = hc_mode_generate(&key, mode, random);
        if (mode == HC_MODE_AES) {
            hc_copy(ends[side].secret, side ? ends[0].secret : key.share, 32);
        } else {
            hc_copy(ends[side].secret, key.secret, 32);
            hc_copy(ends[1 - side].theirs, key.share, 32);
        }
    }
    hc_pairing_set_check(&ends[0]);
    hc_pairing_set_check(&ends[1]);
    hc_wipe(&key, sizeof key);
    return status;
}

hc_status hc_pairing_parse(hc_pairing *pairing, const char *text, size_t length) {
    uint8_t *bytes = (uint8_t *)pairing;
    if (length != 2 * sizeof *pairing) return HC_MALFORMED;
    hc_zero(pairing, sizeof *pairing);
    /* Letters have bit 6 set. A character that is no digit gives some value, and a wrong check. */
    for (size_t i = 0; i < length; i++) {
        const unsigned c = (uint8_t)text[i], digit = (c + (9 & hc_mask(c >> 6))) & 15;
        bytes[i / 2] = (uint8_t)(bytes[i / 2] << 4 | digit);
    }
    return hc_pairing_is_intact(pairing) ? HC_OK : HC_MALFORMED;
}
