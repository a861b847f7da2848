/* What is built on the kernels modulo 200 * 256^19 - 1. */
#include "hecate/field/fe160.h"

extern const hc_fe160 hc_fe160_r_squared;
const hc_fe160 hc_fe160_zero = {{0}};

#if HC_FE160_PACKED
/* Both processors are little-endian. */
static void unpack(hc_fe160 *r, const uint8_t bytes[20]) { hc_copy(r, bytes, 20); }
static void pack(uint8_t bytes[20], const hc_fe160 *a) { hc_copy(bytes, a, 20); }
#else
static void unpack(hc_fe160 *r, const uint8_t bytes[20]) {
    uint32_t pending = 0;
    for (unsigned i = 0, next = 0, held = 0; i < 12; i++, pending >>= 14, held -= 14) {
        for (; held < 14; held += 8) pending |= (uint32_t)(next < 20 ? bytes[next++] : 0) << held;
        r->w[i] = pending & 0x3fff;
    }
}

static void pack(uint8_t bytes[20], const hc_fe160 *a) {
    uint32_t pending = 0;
    for (unsigned i = 0, next = 0, held = 0; i < 20; i++, pending >>= 8, held -= 8) {
        if (held < 8) pending |= (uint32_t)a->w[next++] << held, held += 14;
        bytes[i] = (uint8_t)pending;
    }
}
#endif

/* 1 if the number is at least p: adding 1 then reaches 200 * 256^19. */
static unsigned overflows(const uint8_t bytes[20]) {
    unsigned carry = 1;
    for (size_t i = 0; i < 19; i++) carry = (carry + bytes[i]) >> 8;
    return (carry + bytes[19] + 56) >> 8;
}

bool hc_fe160_from_bytes(hc_fe160 *r, const uint8_t bytes[20]) {
    unpack(r, bytes);
    hc_fe160_mul(r, r, &hc_fe160_r_squared);
    return overflows(bytes) ^ 1;
}

void hc_fe160_to_bytes(uint8_t bytes[20], const hc_fe160 *a) {
    hc_fe160 plain = {{1}};
    hc_fe160_mul(&plain, a, &plain);
    pack(bytes, &plain);
    /* Dividing by R gives at most p, which stands for zero. */
    const uint8_t keep = (uint8_t)~hc_mask(overflows(bytes));
    for (size_t i = 0; i < 20; i++) bytes[i] &= keep;
    hc_wipe(&plain, sizeof plain);
}

bool hc_fe160_is_zero(const hc_fe160 *a) {
    uint8_t bytes[20];
    hc_fe160_to_bytes(bytes, a);
    return hc_is_zero(bytes, sizeof bytes);
}

unsigned hc_fe160_parity(const hc_fe160 *a) {
    uint8_t bytes[20];
    hc_fe160_to_bytes(bytes, a);
    return bytes[0] & 1;
}

void hc_fe160_scale(hc_fe160 *r, const hc_fe160 *a, uint8_t factor) {
    const hc_fe160 base = *a, *total = &base;
    uint8_t bit = 0x80;
    while (!(factor & bit)) bit >>= 1;
    for (; bit >>= 1; total = r) {
        hc_fe160_add(r, total, total);
        if (factor & bit) hc_fe160_add(r, r, &base);
    }
}

/* r = a^(2^squarings) b. */
static void shift_in(hc_fe160 *r, const hc_fe160 *a, uint8_t squarings, const hc_fe160 *b) {
    hc_fe160 t;
    hc_fe160_square(&t, a);
    while (--squarings) hc_fe160_square(&t, &t);
    hc_fe160_mul(r, &t, b);
}

/* a^((p - 3) / 4), in 164 S + 21 M. The exponent is 11000 and then 17 runs of nine ones.
 * r must not be a. */
static void power(hc_fe160 *r, const hc_fe160 *a) {
    hc_fe160 nine;
    shift_in(r, a, 1, a);
    shift_in(&nine, r, 2, r);
    shift_in(&nine, &nine, 4, &nine);
    shift_in(&nine, &nine, 1, a);
    for (uint8_t run = 0; run < 17; run++) shift_in(r, r, run ? 9 : 12, &nine);
}

void hc_fe160_invert(hc_fe160 *r, const hc_fe160 *a) {
    hc_fe160 t;
    power(&t, a);
    shift_in(r, &t, 2, a);
}

bool hc_fe160_inverse_root(hc_fe160 *r, const hc_fe160 *a) {
    hc_fe160 t, character;
    power(&t, a);
    shift_in(&character, &t, 1, a);
    hc_fe160_sub(&character, &character, &hc_fe160_one);
    *r = t;
    return hc_fe160_is_zero(&character);
}
