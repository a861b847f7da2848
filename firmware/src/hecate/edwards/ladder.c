/* Scalar multiplication on y alone, and the two ways back to x. */
#include "hecate/edwards/formulas.h"

/* (P, Q) becomes (2P, P + Q), where y belongs to Q - P. */
typedef void step_function(hc_edwards_ratio *p, hc_edwards_ratio *q, const hc_fe160 *y);

/* Q = (product - y sum) / (sum - y product), which both steps end their addition with. */
static void finish_sum(hc_edwards_ratio *q, const hc_fe160 *product, const hc_fe160 *sum,
                       const hc_fe160 *y) {
    MUL(q->r, *y, *sum);
    SUB(q->r, *product, q->r);
    MUL(q->s, *y, *product);
    SUB(q->s, *sum, q->s);
}

/* 4 M + 8 S, as in Algorithm 1. */
static void published_step(hc_edwards_ratio *p, hc_edwards_ratio *q, const hc_fe160 *y) {
    hc_fe160 sum, t, u;
    MUL(u, q->r, p->s);
    MUL(t, q->s, p->r);
    SQUARE(sum, t);
    ADD(t, t, u);
    SQUARE(u, u);
    SQUARE(t, t);
    ADD(sum, sum, u);
    SUB(t, t, sum);
    finish_sum(q, &t, &sum, y);

    /* With t = (r^2 - s^2)^2, equation 12 is (r^4 - 23 t) / (s^4 + 22 t). */
    SQUARE(t, p->r);
    SQUARE(u, p->s);
    SQUARE(p->r, t);
    SQUARE(p->s, u);
    SUB(t, t, u);
    SQUARE(t, t);
    SCALE(u, t, 22);
    ADD(p->s, p->s, u);
    ADD(u, u, t);
    SUB(p->r, p->r, u);
}

/* 6 M + 4 S: Montgomery's step on u = (1 + y) / (1 - y), where (A + 2) / 4 = a / (a - d) = 23. */
static void short_step(hc_edwards_ratio *p, hc_edwards_ratio *q, const hc_fe160 *y) {
    hc_fe160 a, b, t, u;
    MUL(a, q->r, p->s);
    MUL(b, q->s, p->r);
    ADD(t, a, b);
    SUB(u, a, b);
    SQUARE(t, t);
    SQUARE(u, u);
    SUB(a, t, u);
    ADD(b, t, u);
    finish_sum(q, &a, &b, y);

    SQUARE(a, p->s);
    SQUARE(b, p->r);
    SUB(t, a, b);
    SCALE(u, t, 22);
    ADD(u, u, a);
    MUL(u, u, t);
    MUL(t, a, b);
    SUB(p->r, t, u);
    ADD(p->s, t, u);
}

static void ladder(hc_edwards_ratio ends[2], const hc_fe160 *y, const uint8_t k[20],
                   step_function *step) {
    ends[0].r = ends[0].s = ends[1].s = hc_fe160_one;
    ends[1].r = *y;
    unsigned swapped = 0;
    for (unsigned i = HC_EDWARDS_SCALAR_BITS; i--;) {
        const unsigned bit = hc_bit(k, i);
        hc_swap_if(&ends[0], &ends[1], sizeof *ends, bit ^ swapped);
        swapped = bit;
        step(&ends[0], &ends[1], y);
    }
    hc_swap_if(&ends[0], &ends[1], sizeof *ends, swapped);
}

void hc_edwards_ladder(hc_edwards_ratio ends[2], const hc_fe160 *y, const uint8_t k[20]) {
    ladder(ends, y, k, short_step);
}

void hc_edwards_ladder_published(hc_edwards_ratio ends[2], const hc_fe160 *y, const uint8_t k[20]) {
    ladder(ends, y, k, published_step);
}

void hc_edwards_divide(hc_fe160 *y, const hc_edwards_ratio *ratio) {
    hc_fe160 inverse;
    hc_fe160_invert(&inverse, &ratio->s);
    MUL(*y, ratio->r, inverse);
}

/* x^2 = top / bottom = (s^2 - r^2) / (92 s^2 - 88 r^2) */
static void x_squared(hc_fe160 *top, hc_fe160 *bottom, const hc_edwards_ratio *y) {
    hc_fe160 ss;
    SQUARE(ss, y->s);
    SQUARE(*top, y->r);
    SUB(*top, ss, *top);
    SCALE(*bottom, *top, 22);
    ADD(*bottom, *bottom, ss);
    SCALE(*bottom, *bottom, 4);
}

/* The inversion and the root of Algorithm 2 are one power: x = top / sqrt(top bottom). */
bool hc_edwards_x_by_root(hc_fe160 *x, const hc_edwards_ratio *y) {
    hc_fe160 top, t;
    x_squared(&top, &t, y);
    MUL(t, t, top);
    const bool exists = hc_fe160_inverse_root(&t, &t);
    MUL(*x, top, t);
    return exists;
}

/* Equation 15: x = (y R0 S1 - R1 S0) / (x(P) (92 S0 S1 - 88 y R0 R1)). Equation 16 and the printed
 * algorithm swap 92 and 88. */
void hc_edwards_x_by_ladder(hc_edwards_point *out, const hc_edwards_affine *p,
                            const hc_edwards_ratio ends[2]) {
    hc_fe160 top, bottom, yr, t;
    MUL(yr, p->y, ends[0].r);
    MUL(top, yr, ends[1].s);
    MUL(t, ends[1].r, ends[0].s);
    SUB(top, top, t);
    MUL(bottom, ends[0].s, ends[1].s);
    SCALE(bottom, bottom, CURVE_A);
    MUL(t, yr, ends[1].r);
    SCALE(t, t, CURVE_D);
    SUB(bottom, bottom, t);
    MUL(bottom, bottom, p->x);

    MUL(out->x, top, ends[0].s);
    MUL(out->y, bottom, ends[0].r);
    MUL(out->z, bottom, ends[0].s);
    MUL(out->t, top, ends[0].r);
}

/* A point of the curve has order n when it can be halved twice. On the Montgomery form, it can be
 * halved once if 92 - 88 y^2 has a root w, and its half can if (2y + w)(1 - y) is a square. The
 * sign of w does not matter. Without this test, products with chosen points would leak the key. */
static bool in_subgroup(const hc_edwards_ratio *y) {
    hc_fe160 w, t;
    x_squared(&t, &w, y);
    if (!hc_fe160_inverse_root(&t, &w)) return false;
    MUL(w, w, t);
    ADD(w, w, y->r);
    ADD(w, w, y->r);
    SUB(t, y->s, y->r);
    MUL(t, t, w);
    return hc_fe160_inverse_root(&t, &t);
}

bool hc_edwards_decode(hc_edwards_affine *p, const uint8_t y[20]) {
    hc_fe160 negated;
    if (!hc_fe160_from_bytes(&p->y, y)) return false;
    const hc_edwards_ratio ratio = {p->y, hc_fe160_one};
    if (!hc_edwards_x_by_root(&p->x, &ratio) || !in_subgroup(&ratio)) return false;
    SUB(negated, hc_fe160_zero, p->x);
    hc_copy_if(&p->x, &negated, sizeof negated, hc_fe160_parity(&p->x));
    return true;
}
