#include "hecate/symmetric/derive.h"

static void add_text(hc_hash *hash, const char *text) {
    size_t length = 0;
    while (text[length]) length++;
    hc_hash_add(hash, text, length);
}

void hc_labelled_hash(uint8_t out[32], const char *label, const hc_span *parts, size_t count) {
    hc_hash hash;
    hc_hash_start(&hash, &hc_sha256);
    add_text(&hash, "hecate/v1/");
    add_text(&hash, label);
    for (size_t i = 0; i < count; i++) hc_hash_add(&hash, parts[i].data, parts[i].length);
    hc_hash_finish(&hash, out);
}

static void start_keyed(hc_hash *hash, const uint8_t key[32], uint8_t pad) {
    uint8_t block[64];
    __builtin_memset(block, pad, sizeof block);
    hc_xor(block, key, 32);
    hc_hash_start(hash, &hc_sha256);
    hc_hash_add(hash, block, sizeof block);
    hc_wipe(block, sizeof block);
}

/* Ends an HMAC (RFC 2104) that start_keyed began. The result replaces the key. */
static void finish_keyed(hc_hash *hash, uint8_t key[32]) {
    uint8_t inner[32];
    hc_hash_finish(hash, inner);
    start_keyed(hash, key, 0x5c);
    hc_hash_add(hash, inner, sizeof inner);
    hc_hash_finish(hash, key);
    hc_wipe(inner, sizeof inner);
}

void hc_derive(uint8_t out[32], const char *purpose, const hc_span *inputs, size_t count) {
    uint8_t key[32] = "hecate/v1/derive", length[8] = {0};
    hc_hash hash;
    start_keyed(&hash, key, 0x36);
    for (size_t i = 0; i < count; i++) {
        hc_store_be32(length + 4, (uint32_t)inputs[i].length);
        hc_hash_add(&hash, length, sizeof length);
        hc_hash_add(&hash, inputs[i].data, inputs[i].length);
    }
    finish_keyed(&hash, key);
    start_keyed(&hash, key, 0x36);
    add_text(&hash, purpose);
    add_text(&hash, "\1");
    finish_keyed(&hash, key);
    hc_copy(out, key, sizeof key);
    hc_wipe(key, sizeof key);
}

void hc_random_draw(hc_random *random, uint8_t *out, size_t length) {
    uint8_t block[32];
    while (length) {
        const size_t taken = length < sizeof block ? length : sizeof block;
        hc_labelled_hash(block, "random-out", HC_SPANS({random->state, 32}));
        hc_labelled_hash(random->state, "random-next", HC_SPANS({random->state, 32}));
        hc_copy(out, block, taken);
        out += taken, length -= taken;
    }
    hc_wipe(block, sizeof block);
}
