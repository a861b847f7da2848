#include "hecate/edwards/formulas.h"
#include "hecate/field/scalar.h"
#include "hecate/symmetric/derive.h"
#include "hecate/weak_edwards.h"

#define ORDER (&hc_edwards_order)
#define BYTES HC_EDWARDS_BYTES

hc_status hc_edwards_generate(hc_edwards_secret *key,
                              const uint8_t random[HC_EDWARDS_RANDOM_BYTES]) {
    struct {
        hc_edwards_ratio ends[2];
        hc_edwards_point point;
    } w;
    hc_edwards_affine affine;
    hc_scalar_reduce(ORDER, key->scalar, random, HC_EDWARDS_RANDOM_BYTES);
    if (hc_is_zero(key->scalar, BYTES)) return HC_BAD_KEY;
    hc_edwards_ladder(w.ends, &hc_edwards_generator.y, key->scalar);
    hc_edwards_x_by_ladder(&w.point, &hc_edwards_generator, w.ends);
    hc_edwards_normalise(&affine, &w.point);
    hc_scalar_negate_if(ORDER, key->scalar, hc_fe160_parity(&affine.x));
    hc_fe160_to_bytes(key->public_key, &affine.y);
    hc_wipe(&w, sizeof w);
    return HC_OK;
}

hc_status hc_edwards_load_public(hc_edwards_public *key, const uint8_t bytes[BYTES]) {
    return hc_edwards_decode(&key->point, bytes) ? HC_OK : HC_BAD_KEY;
}

static void multiply(uint8_t out[BYTES], const uint8_t k[BYTES], const hc_fe160 *y) {
    hc_edwards_ratio ends[2];
    hc_edwards_ladder(ends, y, k);
    hc_edwards_divide(&ends[1].r, &ends[0]);
    hc_fe160_to_bytes(out, &ends[1].r);
    hc_wipe(ends, sizeof ends);
}

void hc_edwards_multiply(uint8_t out[BYTES], const uint8_t k[BYTES],
                         const hc_edwards_public *point) {
    multiply(out, k, &point->point.y);
}

static void challenge(uint8_t *digest, const hc_hash_algorithm *algorithm, const uint8_t y[BYTES],
                      hc_span message) {
    hc_hash hash;
    hc_hash_start(&hash, algorithm);
    hc_hash_add(&hash, y, BYTES);
    hc_hash_add(&hash, message.data, message.length);
    hc_hash_finish(&hash, digest);
}

void hc_edwards_sign(uint8_t *signature, uint8_t *shared, const hc_hash_algorithm *hash,
                     const hc_edwards_secret *key, const hc_edwards_public *receiver,
                     const uint8_t *message, size_t length,
                     const uint8_t random[HC_EDWARDS_RANDOM_BYTES]) {
    const hc_fe160 *base = receiver ? &receiver->point.y : &hc_edwards_generator.y;
    uint8_t nonce[32], y[BYTES], h[BYTES];
    /* Hedged with all that decides h, so that repeated randomness does not reveal the key. */
    hc_fe160_to_bytes(y, base);
    hc_labelled_hash(nonce, "edwards-nonce",
                     HC_SPANS({key->scalar, BYTES}, {random, HC_EDWARDS_RANDOM_BYTES}, {y, BYTES},
                              {&hash->digest_bytes, 1}, {message, length}));
    hc_scalar_reduce(ORDER, nonce, nonce, sizeof nonce);
    multiply(y, nonce, base);
    challenge(signature + BYTES, hash, y, (hc_span){message, length});
    hc_scalar_reduce(ORDER, h, signature + BYTES, hash->digest_bytes);
    hc_scalar_mul_add(ORDER, signature, h, key->scalar, nonce);
    if (shared) hc_copy(shared, y, BYTES);
    hc_wipe(nonce, sizeof nonce);
    hc_wipe(y, sizeof y);
}

/* Whether `point`, a guess at s G - h A, leads to the signature's hash. A receiver multiplies it by
 * its key b, which gives s B - h b A with the secret confined to one ladder. */
static bool matches(const hc_edwards_point *point, const uint8_t *signature, uint8_t *shared,
                    const hc_hash_algorithm *hash, const hc_edwards_secret *receiver,
                    hc_span message) {
    uint8_t y[BYTES], digest[HC_DIGEST_MAX];
    hc_edwards_affine affine;
    hc_edwards_normalise(&affine, point);
    if (receiver) {
        multiply(y, receiver->scalar, &affine.y);
    } else {
        hc_fe160_to_bytes(y, &affine.y);
    }
    challenge(digest, hash, y, message);
    const bool valid = hc_equal(digest, signature + BYTES, hash->digest_bytes);
    if (valid && shared) hc_copy(shared, y, BYTES);
    hc_wipe(y, sizeof y);
    return valid;
}

hc_status hc_edwards_verify(const uint8_t *signature, uint8_t *shared,
                            const hc_hash_algorithm *hash, const hc_edwards_public *key,
                            const hc_edwards_secret *receiver, const uint8_t *message,
                            size_t length) {
    uint8_t h[BYTES];
    hc_edwards_affine guess = key->point;
    hc_edwards_point point;
    if (!hc_scalar_is_reduced(ORDER, signature)) return HC_BAD_SIGNATURE;
    hc_scalar_reduce(ORDER, h, signature + BYTES, hash->digest_bytes);
    for (unsigned sign = 0; sign < 2; sign++) {
        SUB(guess.x, hc_fe160_zero, guess.x);
        hc_edwards_shamir_vartime(&point, signature, h, &guess);
        if (matches(&point, signature, shared, hash, receiver, (hc_span){message, length})) {
            return HC_OK;
        }
    }
    return HC_BAD_SIGNATURE;
}

hc_status hc_edwards_verify_by_ladders(const uint8_t *signature, uint8_t *shared,
                                       const hc_hash_algorithm *hash, const hc_edwards_public *key,
                                       const hc_edwards_secret *receiver, const uint8_t *message,
                                       size_t length) {
    uint8_t h[BYTES];
    hc_edwards_ratio ends[2];
    hc_edwards_point first, second, point;
    if (!hc_scalar_is_reduced(ORDER, signature)) return HC_BAD_SIGNATURE;
    hc_scalar_reduce(ORDER, h, signature + BYTES, hash->digest_bytes);
    hc_edwards_ladder_published(ends, &hc_edwards_generator.y, signature);
    hc_edwards_x_by_ladder(&first, &hc_edwards_generator, ends);

    /* h A is in the subgroup, so only the identity has no root, and its x comes out as zero. */
    hc_edwards_ladder_published(ends, &key->point.y, h);
    hc_edwards_x_by_root(&second.t, &ends[0]);
    second.y = ends[0].r, second.z = ends[0].s;
    MUL(second.x, second.t, second.z);
    MUL(second.t, second.t, second.y);
    for (unsigned sign = 0; sign < 2; sign++) {
        SUB(second.x, hc_fe160_zero, second.x);
        SUB(second.t, hc_fe160_zero, second.t);
        point = first;
        hc_edwards_add(&point, &second);
        if (matches(&point, signature, shared, hash, receiver, (hc_span){message, length})) {
            return HC_OK;
        }
    }
    return HC_BAD_SIGNATURE;
}
