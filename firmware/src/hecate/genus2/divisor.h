/* The Jacobian of the Gaudry-Schost curve, as far as `hecc2` needs it.
 *
 * Only divisors of weight 2 exist here, and no formula has special cases. A function returns false
 * where its formula does not apply, which for honest input has a chance near 2^-120. Time does not
 * depend on scalars unless the name says `vartime`. */
#ifndef HC_DIVISOR_H
#define HC_DIVISOR_H

#include "hecate/field/fe127.h"

#define HC_G2_SCALAR_BITS 250

/* (x^2 + u1 x + u0, v1 x + v0) */
typedef struct {
    hc_fe127 u0, u1, v0, v1;
} hc_divisor;

/* Hisil and Costello's coordinates: u1 = q / z^2, u0 = r / z^4, v1 = s / (z^3 w) and
 * v0 = t / (z^5 w). A failed formula makes z w zero, and it stays zero. */
typedef struct {
    hc_fe127 q, r, s, t, z, w;
} hc_weighted;

/* The 32-byte form of docs/formats.md. Decoding checks the subgroup, and is for public data. */
bool hc_g2_decode(hc_divisor *d, const uint8_t bytes[32]);
void hc_g2_encode(uint8_t bytes[32], const hc_divisor *d);
/* Reads only u. */
void hc_g2_commit(uint8_t bytes[32], const hc_divisor *d);

void hc_g2_lift(hc_weighted *j, const hc_divisor *d);
bool hc_g2_normalise(hc_divisor *d, const hc_weighted *j);
void hc_g2_add(hc_weighted *j, const hc_divisor *d);
void hc_g2_double(hc_weighted *j);

/* k G, for a reduced k. Fails for zero. */
void hc_g2_base_mul(hc_weighted *j, const uint8_t k[32]);
void hc_g2_base_mul_vartime(hc_weighted *j, const uint8_t k[32]);

/* Whether the ladder can take d: its image on the Kummer surface has no zero coordinate. */
bool hc_g2_suits_ladder(const hc_divisor *d);

/* k d, for the low `bits` bits of k. The first gives only u; the second fails for 1 and -1. */
bool hc_g2_mul_u(hc_divisor *out, const hc_divisor *d, const uint8_t *k, unsigned bits);
bool hc_g2_mul(hc_divisor *out, const hc_divisor *d, const uint8_t *k, unsigned bits);

#endif
