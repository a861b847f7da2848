/* Little-endian integers modulo a group's order, in constant time. A result may be an operand. */
#ifndef HC_SCALAR_H
#define HC_SCALAR_H

#include "hecate/base/bytes.h"

#define HC_SCALAR_MAX 32

/* R is 256^bytes, and n is below R / 4. */
typedef struct {
    uint8_t n[HC_SCALAR_MAX], r[HC_SCALAR_MAX], r_squared[HC_SCALAR_MAX];
    uint32_t inverse; /* -1 / n mod 2^32 */
    uint8_t bytes;
} hc_order;

extern const hc_order hc_g2_order, hc_edwards_order;

bool hc_scalar_is_reduced(const hc_order *order, const uint8_t *a);
void hc_scalar_reduce(const hc_order *order, uint8_t *out, const uint8_t *number, size_t length);

/* a b + c. Only b and c must be reduced. */
void hc_scalar_mul_add(const hc_order *order, uint8_t *out, const uint8_t *a, const uint8_t *b,
                       const uint8_t *c);

/* Replaces a by n - a if `bit` is 1. That turns zero into n. */
void hc_scalar_negate_if(const hc_order *order, uint8_t *a, unsigned bit);

#endif
