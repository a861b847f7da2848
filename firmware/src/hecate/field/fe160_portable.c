/* The kernels modulo 200 * 256^19 - 1 on 14-bit limbs, where p + 1 is 50 in the top limb. */
#include "hecate/field/fe160.h"

#if !HC_FE160_PACKED

#define LIMBS 12
#define BITS 14
#define LOW ((1 << BITS) - 1)
#define TOP 50

/* r = a + b - 2p or a - b, by `sign`; plus 2p if that is negative. */
static inline void combine(hc_fe160 *r, const hc_fe160 *a, const hc_fe160 *b, int sign) {
    int32_t sum = sign > 0 ? 2 : 0;
    HC_UNROLL
    for (size_t i = 0; i < LIMBS; i++, sum >>= BITS) {
        sum += a->w[i] + sign * (int32_t)b->w[i] - (sign > 0 && i == LIMBS - 1 ? 2 * TOP : 0);
        r->w[i] = sum & LOW;
    }
    const int32_t negative = sum;
    sum = negative & -2;
    HC_UNROLL
    for (size_t i = 0; i < LIMBS; i++, sum >>= BITS) {
        sum += r->w[i] + (i == LIMBS - 1 ? negative & 2 * TOP : 0);
        r->w[i] = sum & LOW;
    }
}

void hc_fe160_add(hc_fe160 *r, const hc_fe160 *a, const hc_fe160 *b) { combine(r, a, b, 1); }

void hc_fe160_sub(hc_fe160 *r, const hc_fe160 *a, const hc_fe160 *b) { combine(r, a, b, -1); }

#if !HC_OPENRISC

/* A column is at most 12 * 2^28 and two small terms, so it fits in 32 bits. As p = -1 mod 2^14,
 * each low limb q of the product is cleared by adding 50 q, eleven limbs up. */
void hc_fe160_mul(hc_fe160 *r, const hc_fe160 *a, const hc_fe160 *b) {
    uint16_t limbs[2 * LIMBS];
    uint32_t total = 0;
    HC_UNROLL
    for (size_t k = 0; k < 2 * LIMBS - 1; k++, total >>= BITS) {
        const size_t first = k < LIMBS ? 0 : k - LIMBS + 1;
        HC_UNROLL
        for (size_t i = first; i <= k - first; i++) total += (uint32_t)a->w[i] * b->w[k - i];
        if (k >= LIMBS - 1) total += (uint32_t)TOP * limbs[k - (LIMBS - 1)];
        limbs[k] = total & LOW;
    }
    limbs[2 * LIMBS - 1] = (uint16_t)total;
    hc_copy(r->w, limbs + LIMBS, sizeof r->w);
}

void hc_fe160_square(hc_fe160 *r, const hc_fe160 *a) { hc_fe160_mul(r, a, a); }

#endif
#endif
