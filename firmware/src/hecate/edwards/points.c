/* Both coordinates, by the formulas of Hisil, Wong, Carter and Dawson, "Twisted Edwards curves
 * revisited" (2008). */
#include "hecate/edwards/formulas.h"

void hc_edwards_lift(hc_edwards_point *out, const hc_edwards_affine *p) {
    out->x = p->x, out->y = p->y, out->z = hc_fe160_one;
    MUL(out->t, p->x, p->y);
}

void hc_edwards_normalise(hc_edwards_affine *out, const hc_edwards_point *p) {
    hc_fe160 inverse;
    hc_fe160_invert(&inverse, &p->z);
    MUL(out->x, p->x, inverse);
    MUL(out->y, p->y, inverse);
}

/* The point (e / g, h / f). Its t is left out unless an addition is to follow. */
typedef struct {
    hc_fe160 e, f, g, h;
} quotients;

static void complete(hc_edwards_point *p, const quotients *c, bool with_t) {
    MUL(p->x, c->e, c->f);
    MUL(p->y, c->g, c->h);
    MUL(p->z, c->f, c->g);
    if (with_t) MUL(p->t, c->e, c->h);
}

/* 8 M or 9 M, for a q whose t is already multiplied by d. */
static void add_prepared(hc_edwards_point *p, const hc_edwards_point *q, bool with_t) {
    quotients c;
    hc_fe160 a, b;
    ADD(a, p->x, p->y);
    ADD(b, q->x, q->y);
    MUL(c.e, a, b);
    MUL(a, p->x, q->x);
    MUL(b, p->y, q->y);
    SUB(c.e, c.e, a);
    SUB(c.e, c.e, b);
    SCALE(a, a, CURVE_A);
    SUB(c.h, b, a);
    MUL(a, p->z, q->z);
    MUL(b, p->t, q->t);
    SUB(c.f, a, b);
    ADD(c.g, a, b);
    complete(p, &c, with_t);
}

void hc_edwards_add(hc_edwards_point *p, const hc_edwards_point *q) {
    hc_edwards_point prepared = *q;
    SCALE(prepared.t, q->t, CURVE_D);
    add_prepared(p, &prepared, true);
}

/* 4 S, and 3 M or 4 M. */
static void twice(hc_edwards_point *p, bool with_t) {
    quotients c;
    hc_fe160 a, b;
    ADD(c.e, p->x, p->y);
    SQUARE(c.e, c.e);
    SQUARE(a, p->x);
    SQUARE(b, p->y);
    SUB(c.e, c.e, a);
    SUB(c.e, c.e, b);
    SCALE(a, a, CURVE_A);
    ADD(c.g, a, b);
    SUB(c.h, a, b);
    SQUARE(a, p->z);
    ADD(a, a, a);
    SUB(c.f, c.g, a);
    complete(p, &c, with_t);
}

void hc_edwards_shamir_vartime(hc_edwards_point *out, const uint8_t s[20], const uint8_t h[20],
                               const hc_edwards_affine *p) {
    hc_edwards_point table[3];
    hc_edwards_lift(&table[0], &hc_edwards_generator);
    hc_edwards_lift(&table[1], p);
    table[2] = table[0];
    hc_edwards_add(&table[2], &table[1]);
    for (unsigned i = 0; i < 3; i++) SCALE(table[i].t, table[i].t, CURVE_D);

    out->x = out->t = hc_fe160_zero;
    out->y = out->z = hc_fe160_one;
    for (unsigned i = HC_EDWARDS_SCALAR_BITS; i--;) {
        const unsigned pair = hc_bit(s, i) | hc_bit(h, i) << 1;
        twice(out, pair || i == 0);
        if (pair) add_prepared(out, &table[pair - 1], i == 0);
    }
}
