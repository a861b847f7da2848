#include "hecate/genus2/formulas.h"

void hc_g2_add_product(hc_fe127 *r, const hc_fe127 *a, const hc_fe127 *b) {
    hc_fe127 product;
    MUL(product, *a, *b);
    ADD(*r, *r, product);
}

void hc_g2_sub_product(hc_fe127 *r, const hc_fe127 *a, const hc_fe127 *b) {
    hc_fe127 product;
    MUL(product, *a, *b);
    SUB(*r, *r, product);
}

/* Horner's rule, with x^2 = -u1 x - u0. */
void hc_g2_f_modulo(hc_residue *r, const hc_divisor *d) {
    r->c1 = hc_fe127_one, r->c0 = hc_g2_f[4];
    for (unsigned i = 4; i--;) {
        const hc_fe127 top = r->c1;
        r->c1 = r->c0, r->c0 = hc_g2_f[i];
        SUB_MUL(r->c1, top, d->u1);
        SUB_MUL(r->c0, top, d->u0);
    }
}

void hc_g2_norm(hc_fe127 *norm, const hc_residue *a, const hc_divisor *d) {
    hc_fe127 t;
    MUL(t, d->u0, a->c1);
    SUB_MUL(t, d->u1, a->c0);
    SQUARE(*norm, a->c0);
    ADD_MUL(*norm, t, a->c1);
}
