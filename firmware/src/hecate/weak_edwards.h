/* Keys, agreement and Schnorr signatures on the Edwards curve of Marin, Pawlowski and Jara.
 *
 * WEAK: the curve has 79 bits of security. Use hecc2.h for anything but reproduction.
 *
 * A public key is y, and a scalar is 20 bytes, both little-endian. A signature is s and then
 * h = hash(y(R), message), with s = r + a h. */
#ifndef HC_WEAK_EDWARDS_H
#define HC_WEAK_EDWARDS_H

#include "hecate/edwards/curve.h"
#include "hecate/status.h"
#include "hecate/symmetric/hash.h"

#define HC_EDWARDS_BYTES 20
#define HC_EDWARDS_RANDOM_BYTES 36

typedef struct {
    uint8_t scalar[HC_EDWARDS_BYTES], public_key[HC_EDWARDS_BYTES];
} hc_edwards_secret;

/* Made only by hc_edwards_load_public. */
typedef struct {
    hc_edwards_affine point;
} hc_edwards_public;

/* y fixes a point only up to sign. The scalar is negated if that makes x even, so that a verifier's
 * first guess is right. */
hc_status hc_edwards_generate(hc_edwards_secret *key,
                              const uint8_t random[HC_EDWARDS_RANDOM_BYTES]);

/* Refuses the twist and every point whose order is not n. */
hc_status hc_edwards_load_public(hc_edwards_public *key, const uint8_t bytes[HC_EDWARDS_BYTES]);

/* y(k P), not yet hashed. */
void hc_edwards_multiply(uint8_t out[HC_EDWARDS_BYTES], const uint8_t k[HC_EDWARDS_BYTES],
                         const hc_edwards_public *point);

/* With a `receiver` B, R is r B and not r G. Only B can then verify, and y(R), which goes to
 * `shared`, is a secret between the two. Without one, pass NULL for both. */
void hc_edwards_sign(uint8_t *signature, uint8_t *shared, const hc_hash_algorithm *hash,
                     const hc_edwards_secret *key, const hc_edwards_public *receiver,
                     const uint8_t *message, size_t length,
                     const uint8_t random[HC_EDWARDS_RANDOM_BYTES]);

/* The first uses Shamir's trick. The second is the paper's Algorithm 7, with two ladders. They
 * accept the same signatures. */
typedef hc_status hc_edwards_verifier(const uint8_t *signature, uint8_t *shared,
                                      const hc_hash_algorithm *hash, const hc_edwards_public *key,
                                      const hc_edwards_secret *receiver, const uint8_t *message,
                                      size_t length);
hc_edwards_verifier hc_edwards_verify, hc_edwards_verify_by_ladders;

#endif
