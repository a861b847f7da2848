/* The kernels modulo 2^127 - 1 that a processor lacks in assembly. */
#include "hecate/field/fe127.h"

#if !HC_AVR && !HC_CORTEX_M

#if HC_MSP430
void hc_fe127_scale(hc_fe127 *r, const hc_fe127 *a, uint16_t factor);
#else

#define WORDS HC_FE127_WORDS

/* Moves everything from bit 127 up, of r and `top` above it, to the bottom. */
static void fold(hc_fe127 *r, hc_double_word top) {
    hc_double_word sum = top << 1 | r->w[WORDS - 1] >> (HC_WORD_BITS - 1);
    r->w[WORDS - 1] &= (hc_word)-1 >> 1;
    HC_UNROLL
    for (size_t i = 0; i < WORDS; i++, sum >>= HC_WORD_BITS) r->w[i] = (hc_word)(sum += r->w[i]);
}

void hc_fe127_add(hc_fe127 *r, const hc_fe127 *a, const hc_fe127 *b) {
    hc_double_word sum = 0;
    HC_UNROLL
    for (size_t i = 0; i < WORDS; i++, sum >>= HC_WORD_BITS) {
        r->w[i] = (hc_word)(sum += (hc_double_word)a->w[i] + b->w[i]);
    }
    fold(r, sum);
}

void hc_fe127_sub(hc_fe127 *r, const hc_fe127 *a, const hc_fe127 *b) {
    /* Once b is below 2^127 + 2, 2p - b is its complement less one, and cannot borrow. */
    hc_fe127 negated = *b;
    fold(&negated, 0);
    hc_double_word sum = 0;
    HC_UNROLL
    for (size_t i = 0; i < WORDS; i++, sum >>= HC_WORD_BITS) {
        sum += (hc_double_word)(hc_word)~negated.w[i] + (hc_word)-1;
        negated.w[i] = (hc_word)sum;
    }
    hc_fe127_add(r, a, &negated);
}

void hc_fe127_mul(hc_fe127 *r, const hc_fe127 *a, const hc_fe127 *b) {
    hc_word product[2 * WORDS];
    hc_double_word sum;
    HC_UNROLL
    for (size_t i = 0; i < WORDS; i++) product[i] = 0;
    HC_UNROLL
    for (size_t i = 0; i < WORDS; i++) {
        sum = 0;
        HC_UNROLL
        for (size_t j = 0; j < WORDS; j++, sum >>= HC_WORD_BITS) {
            product[i + j] = (hc_word)(sum += (hc_double_word)a->w[i] * b->w[j] + product[i + j]);
        }
        product[i + WORDS] = (hc_word)sum;
    }
    sum = 0;
    HC_UNROLL
    for (size_t i = 0; i < WORDS; i++, sum >>= HC_WORD_BITS) {
        r->w[i] = (hc_word)(sum += 2 * (hc_double_word)product[i + WORDS] + product[i]);
    }
    fold(r, sum);
}

void hc_fe127_square(hc_fe127 *r, const hc_fe127 *a) { hc_fe127_mul(r, a, a); }

static void hc_fe127_scale(hc_fe127 *r, const hc_fe127 *a, uint16_t factor) {
    hc_double_word sum = 0;
    HC_UNROLL
    for (size_t i = 0; i < WORDS; i++, sum >>= HC_WORD_BITS) {
        r->w[i] = (hc_word)(sum += (hc_double_word)a->w[i] * factor);
    }
    fold(r, sum);
}

#endif

void hc_fe127_mul_lanes(hc_fe127 *r, const hc_fe127 *a, const hc_fe127 *b, uint8_t lanes) {
    while (lanes--) hc_fe127_mul(r++, a++, b++);
}

void hc_fe127_square_lanes(hc_fe127 *r, const hc_fe127 *a, uint8_t lanes) {
    while (lanes--) hc_fe127_square(r++, a++);
}

void hc_fe127_scale_lanes(hc_fe127 *r, const hc_fe127 *a, const uint16_t *factors, uint8_t lanes) {
    while (lanes--) hc_fe127_scale(r++, a++, *factors++);
}

void hc_fe127_hadamard(hc_fe127 v[4], hc_fe127 scratch[4]) {
    hc_fe127_sub(&scratch[0], &v[1], &v[0]);
    hc_fe127_add(&scratch[1], &v[2], &v[3]);
    hc_fe127_sub(&scratch[2], &v[2], &v[3]);
    hc_fe127_add(&scratch[3], &v[0], &v[1]);
    hc_fe127_add(&v[0], &scratch[0], &scratch[1]);
    hc_fe127_sub(&v[1], &scratch[0], &scratch[1]);
    hc_fe127_sub(&v[2], &scratch[2], &scratch[3]);
    hc_fe127_add(&v[3], &scratch[2], &scratch[3]);
}

#endif
