#include "hecate/field/scalar.h"

#if HC_MSP430
/* The compiler branches on the carries of a sum that is wider than a register. */
typedef uint8_t limb;
typedef uint16_t double_limb;
#else
typedef hc_word limb;
typedef hc_double_word double_limb;
#endif
#define LIMB_BITS (8 * sizeof(limb))
#define MAX_LIMBS (HC_SCALAR_MAX / sizeof(limb))

static void load(limb out[MAX_LIMBS], const uint8_t *bytes, size_t length) {
    hc_zero(out, HC_SCALAR_MAX);
    for (size_t i = 0; i < length; i++) {
        out[i / sizeof(limb)] |= (limb)((limb)bytes[i] << 8 * (i % sizeof(limb)));
    }
}

/* out = a - b; returns the borrow. */
static unsigned subtract(uint8_t *out, const uint8_t *a, const uint8_t *b, size_t length) {
    unsigned borrow = 0;
    for (size_t i = 0; i < length; i++) {
        const unsigned difference = (unsigned)a[i] - b[i] - borrow;
        out[i] = (uint8_t)difference;
        borrow = difference >> 8 & 1;
    }
    return borrow;
}

static void take_if(uint8_t *to, const uint8_t *from, size_t length, unsigned bit) {
    const uint8_t mask = (uint8_t)hc_mask(bit);
    for (size_t i = 0; i < length; i++) to[i] ^= (to[i] ^ from[i]) & mask;
}

/* From [0, 2n) into [0, n). */
static void settle(const hc_order *order, uint8_t *a) {
    uint8_t less[HC_SCALAR_MAX];
    take_if(a, less, order->bytes, subtract(less, a, order->n, order->bytes) ^ 1);
    hc_wipe(less, sizeof less);
}

static void add(const hc_order *order, uint8_t *out, const uint8_t *a, const uint8_t *b) {
    unsigned sum = 0;
    for (size_t i = 0; i < order->bytes; i++) {
        sum = (sum >> 8) + a[i] + b[i];
        out[i] = (uint8_t)sum;
    }
    settle(order, out);
}

/* Montgomery's product a b / R, for any a of `length` bytes and a reduced b. The running total
 * stays below 2n, so the two carries out of a row fit in one limb. */
static void multiply(const hc_order *order, uint8_t *out, const uint8_t *a, size_t length,
                     const uint8_t *b) {
    struct {
        limb x[MAX_LIMBS], y[MAX_LIMBS], n[MAX_LIMBS], total[MAX_LIMBS];
    } w;
    const size_t limbs = order->bytes / sizeof(limb);
    load(w.x, a, length);
    load(w.y, b, order->bytes);
    load(w.n, order->n, order->bytes);
    hc_zero(w.total, sizeof w.total);
    for (size_t i = 0; i < limbs; i++) {
        const limb x = w.x[i];
        double_limb row = (double_limb)x * w.y[0] + w.total[0];
        const limb q = (limb)((double_limb)(limb)row * (limb)order->inverse);
        double_limb cleared = (double_limb)q * w.n[0] + (limb)row;
        for (size_t j = 1; j < limbs; j++) {
            row = (double_limb)x * w.y[j] + w.total[j] + (row >> LIMB_BITS);
            cleared = (double_limb)q * w.n[j] + (limb)row + (cleared >> LIMB_BITS);
            w.total[j - 1] = (limb)cleared;
        }
        w.total[limbs - 1] = (limb)((row >> LIMB_BITS) + (cleared >> LIMB_BITS));
    }
    for (size_t i = 0; i < order->bytes; i++) {
        out[i] = (uint8_t)(w.total[i / sizeof(limb)] >> 8 * (i % sizeof(limb)));
    }
    settle(order, out);
    hc_wipe(&w, sizeof w);
}

bool hc_scalar_is_reduced(const hc_order *order, const uint8_t *a) {
    uint8_t less[HC_SCALAR_MAX];
    const unsigned borrow = subtract(less, a, order->n, order->bytes);
    hc_wipe(less, sizeof less);
    return borrow;
}

void hc_scalar_reduce(const hc_order *order, uint8_t *out, const uint8_t *number, size_t length) {
    const size_t size = order->bytes;
    uint8_t total[HC_SCALAR_MAX], piece[HC_SCALAR_MAX];
    size_t start = 0;
    while (start + size < length) start += size;
    multiply(order, total, number + start, length - start, order->r);
    while (start) {
        start -= size;
        multiply(order, total, total, size, order->r_squared);
        multiply(order, piece, number + start, size, order->r);
        add(order, total, total, piece);
    }
    hc_copy(out, total, size);
    hc_wipe(total, sizeof total);
    hc_wipe(piece, sizeof piece);
}

void hc_scalar_mul_add(const hc_order *order, uint8_t *out, const uint8_t *a, const uint8_t *b,
                       const uint8_t *c) {
    uint8_t product[HC_SCALAR_MAX];
    multiply(order, product, a, order->bytes, order->r_squared);
    multiply(order, product, product, order->bytes, b);
    add(order, out, product, c);
    hc_wipe(product, sizeof product);
}

void hc_scalar_negate_if(const hc_order *order, uint8_t *a, unsigned bit) {
    uint8_t negated[HC_SCALAR_MAX];
    subtract(negated, order->n, a, order->bytes);
    take_if(a, negated, order->bytes, bit);
    hc_wipe(negated, sizeof negated);
}
