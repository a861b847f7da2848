/* The twisted Edwards curve 92 x^2 + y^2 = 1 + 88 x^2 y^2 of Marin, Pawlowski and Jara (2015).
 * Algorithm and equation numbers are theirs. The group is cyclic of order 4n. */
#ifndef HC_CURVE_H
#define HC_CURVE_H

#include "hecate/field/fe160.h"

#define HC_EDWARDS_SCALAR_BITS 158

typedef struct {
    hc_fe160 x, y;
} hc_edwards_affine;

/* Extended coordinates: (x / z, y / z), with t = x y / z. */
typedef struct {
    hc_fe160 x, y, z, t;
} hc_edwards_point;

/* y = r / s */
typedef struct {
    hc_fe160 r, s;
} hc_edwards_ratio;

extern const hc_edwards_affine hc_edwards_generator;

/* From y(P), the y of k P and of (k + 1) P, in constant time. The second is Algorithm 1. */
typedef void hc_edwards_ladder_function(hc_edwards_ratio ends[2], const hc_fe160 *y,
                                        const uint8_t k[20]);
hc_edwards_ladder_function hc_edwards_ladder, hc_edwards_ladder_published;

void hc_edwards_divide(hc_fe160 *y, const hc_edwards_ratio *ratio);

/* Algorithm 2: one of the two x for a y. False if there is none, or if x is zero. */
bool hc_edwards_x_by_root(hc_fe160 *x, const hc_edwards_ratio *y);

/* Algorithm 3: all of k P, from P and the ladder's ends, with no square root. */
void hc_edwards_x_by_ladder(hc_edwards_point *out, const hc_edwards_affine *p,
                            const hc_edwards_ratio ends[2]);

/* The point of order n with this y and an even x. False if there is none. */
bool hc_edwards_decode(hc_edwards_affine *p, const uint8_t y[20]);

void hc_edwards_lift(hc_edwards_point *out, const hc_edwards_affine *p);
void hc_edwards_normalise(hc_edwards_affine *out, const hc_edwards_point *p);

/* p += q. It has no exception inside the subgroup of order n. */
void hc_edwards_add(hc_edwards_point *p, const hc_edwards_point *q);

/* s G + h P by Shamir's trick. */
void hc_edwards_shamir_vartime(hc_edwards_point *out, const uint8_t s[20], const uint8_t h[20],
                               const hc_edwards_affine *p);

#endif
