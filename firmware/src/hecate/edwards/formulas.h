/* The constants and shorthand that the Edwards formulas share. */
#ifndef HC_EDWARDS_FORMULAS_H
#define HC_EDWARDS_FORMULAS_H

#include "hecate/edwards/curve.h"

#define CURVE_A 92
#define CURVE_D 88

#define ADD(r, a, b) hc_fe160_add(&(r), &(a), &(b))
#define SUB(r, a, b) hc_fe160_sub(&(r), &(a), &(b))
#define MUL(r, a, b) hc_fe160_mul(&(r), &(a), &(b))
#define SQUARE(r, a) hc_fe160_square(&(r), &(a))
#define SCALE(r, a, k) hc_fe160_scale(&(r), &(a), k)

#endif
