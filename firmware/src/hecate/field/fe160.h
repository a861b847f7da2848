/* The field of the shifting prime p = 200 * 256^19 - 1, in Montgomery's form and constant time.
 * A result may be an operand. */
#ifndef HC_FE160_H
#define HC_FE160_H

#include "hecate/base/bytes.h"

#if HC_AVR || HC_MSP430
/* Whole words and R = 2^160. Values are below p. */
#define HC_FE160_PACKED 1
typedef struct {
    hc_word w[20 / sizeof(hc_word)];
} hc_fe160;
#else
/* Twelve limbs of 14 bits and R = 2^168. Values are below 2p. */
typedef struct __attribute__((aligned(sizeof(hc_word)))) {
    uint16_t w[12];
} hc_fe160;
#endif

/* `one` is R, as 1 is written in this form. */
extern const hc_fe160 hc_fe160_zero, hc_fe160_one;

/* The kernels. */
void hc_fe160_add(hc_fe160 *r, const hc_fe160 *a, const hc_fe160 *b);
void hc_fe160_sub(hc_fe160 *r, const hc_fe160 *a, const hc_fe160 *b);
void hc_fe160_mul(hc_fe160 *r, const hc_fe160 *a, const hc_fe160 *b);
void hc_fe160_square(hc_fe160 *r, const hc_fe160 *a);

/* Little-endian. Returns false unless the number is below p. */
bool hc_fe160_from_bytes(hc_fe160 *r, const uint8_t bytes[20]);
void hc_fe160_to_bytes(uint8_t bytes[20], const hc_fe160 *a);

bool hc_fe160_is_zero(const hc_fe160 *a);
unsigned hc_fe160_parity(const hc_fe160 *a);

/* By additions. The factor is public and at least 2. */
void hc_fe160_scale(hc_fe160 *r, const hc_fe160 *a, uint8_t factor);

/* The inverse of zero is zero. */
void hc_fe160_invert(hc_fe160 *r, const hc_fe160 *a);

/* Whether a is a non-zero square. If so, r is 1 / sqrt(a). */
bool hc_fe160_inverse_root(hc_fe160 *r, const hc_fe160 *a);

#endif
