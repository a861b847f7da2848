/* Compression in the manner of Stahlke: u, and the parities of v's norm and trace. */
#include "hecate/genus2/formulas.h"

/* 2 c0 - u1 c1 */
static void trace(hc_fe127 *t, const hc_residue *a, const hc_divisor *d) {
    ADD(*t, a->c0, a->c0);
    SUB_MUL(*t, d->u1, a->c1);
}

void hc_g2_commit(uint8_t bytes[32], const hc_divisor *d) {
    hc_fe127_to_bytes(bytes, &d->u0);
    hc_fe127_to_bytes(bytes + 16, &d->u1);
}

void hc_g2_encode(uint8_t bytes[32], const hc_divisor *d) {
    const hc_residue v = {d->v0, d->v1};
    hc_fe127 t;
    hc_g2_commit(bytes, d);
    hc_g2_norm(&t, &v, d);
    bytes[15] |= (uint8_t)hc_mask(hc_fe127_parity(&t)) & 0x80;
    trace(&t, &v, d);
    bytes[31] |= (uint8_t)hc_mask(hc_fe127_parity(&t)) & 0x80;
}

static bool read_coefficient(hc_fe127 *r, const uint8_t word[16]) {
    uint8_t given[16], canonical[16];
    hc_copy(given, word, sizeof given);
    given[15] &= 0x7f;
    hc_fe127_from_bytes(r, given);
    hc_fe127_to_bytes(canonical, r);
    return hc_equal(given, canonical, sizeof given);
}

/* The inverse of that root of a non-zero square which has the given parity. */
static bool inverse_root(hc_fe127 *inverse, const hc_fe127 *square, unsigned parity) {
    hc_fe127 t;
    if (!hc_fe127_inverse_root(inverse, square)) return false;
    MUL(t, *inverse, *square);
    const unsigned wrong = hc_fe127_parity(&t) ^ parity;
    SUB(t, hc_fe127_zero, *inverse);
    hc_copy_if(inverse, &t, sizeof t, wrong);
    return true;
}

/* u must be a non-zero square at all five roots of f. The product of those values is N^2, which
 * the caller has found to be a non-zero square, so four tests are enough. */
static bool in_subgroup(const hc_divisor *d) {
    for (unsigned i = 0; i < 4; i++) {
        hc_fe127 value;
        ADD(value, hc_g2_roots[i], d->u1);
        MUL(value, value, hc_g2_roots[i]);
        ADD(value, value, d->u0);
        if (!hc_fe127_inverse_root(&value, &value)) return false;
    }
    return true;
}

bool hc_g2_decode(hc_divisor *d, const uint8_t bytes[32]) {
    hc_residue r;
    hc_fe127 square, inverse, norm;
    if (!read_coefficient(&d->u0, bytes) || !read_coefficient(&d->u1, bytes + 16)) return false;
    hc_g2_f_modulo(&r, d);
    hc_g2_norm(&square, &r, d);
    if (!inverse_root(&inverse, &square, bytes[15] >> 7)) return false;
    MUL(norm, inverse, square);
    ADD(r.c0, r.c0, norm);
    trace(&square, &r, d);
    if (!inverse_root(&inverse, &square, bytes[31] >> 7)) return false;
    MUL(d->v0, r.c0, inverse);
    MUL(d->v1, r.c1, inverse);
    return in_subgroup(d) && hc_g2_suits_ladder(d);
}
