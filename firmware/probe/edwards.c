/* The Edwards curve. Operands and keys stay loaded between operations. */
#include "hashes.h"
#include "hecate/weak_edwards.h"
#include "probe.h"

static hc_edwards_secret secret;
static hc_edwards_public other;
static hc_fe160 result;

#define X (&other.point.x)
#define Y (&other.point.y)

static bool get_point(hc_edwards_affine *p) {
    return hc_fe160_from_bytes(&p->x, IN) && hc_fe160_from_bytes(&p->y, IN + 20);
}

static hc_status put_point(const hc_edwards_point *p) {
    hc_edwards_affine affine;
    hc_edwards_normalise(&affine, p);
    hc_fe160_to_bytes(out(20), &affine.x);
    hc_fe160_to_bytes(out(20), &affine.y);
    return HC_OK;
}

static hc_status set_point(void) { return get_point(&other.point) ? HC_OK : HC_BAD_KEY; }

static hc_status field_mul(void) { return hc_fe160_mul(&result, X, Y), HC_OK; }
static hc_status field_square(void) { return hc_fe160_square(&result, X), HC_OK; }

/* Every kernel on the two coordinates. */
static hc_status field(void) {
    void (*const kernels[3])(hc_fe160 *, const hc_fe160 *, const hc_fe160 *) = {
        hc_fe160_add, hc_fe160_sub, hc_fe160_mul};
    if (set_point()) return HC_BAD_KEY;
    for (unsigned i = 0; i < 3; i++) {
        kernels[i](&result, X, Y);
        hc_fe160_to_bytes(out(20), &result);
    }
    field_square();
    hc_fe160_to_bytes(out(20), &result);
    return HC_OK;
}

static hc_status add(void) {
    hc_edwards_affine addend;
    hc_edwards_point p, q;
    if (!get_point(&addend)) return HC_BAD_KEY;
    hc_edwards_lift(&p, &other.point);
    hc_edwards_lift(&q, &addend);
    hc_edwards_add(&p, &q);
    return put_point(&p);
}

static hc_status scalar_mul(void) { return hc_edwards_multiply(out(20), IN, &other), HC_OK; }

static hc_status published_ladder(void) {
    hc_edwards_ratio ends[2];
    hc_edwards_ladder_published(ends, Y, IN);
    hc_edwards_divide(&result, &ends[0]);
    hc_fe160_to_bytes(out(20), &result);
    return HC_OK;
}

/* x by the root, then the point by the ladder's two ends. */
static hc_status recover(void) {
    hc_edwards_ratio ends[2];
    hc_edwards_point p;
    hc_edwards_ladder(ends, Y, IN);
    hc_edwards_x_by_root(&result, &ends[0]);
    hc_fe160_to_bytes(out(20), &result);
    hc_edwards_x_by_ladder(&p, &other.point, ends);
    return put_point(&p);
}

static hc_status keygen(void) {
    const hc_status status = hc_edwards_generate(&secret, IN);
    hc_copy(out(sizeof secret), &secret, sizeof secret);
    return status;
}

static hc_status load_key(void) { return hc_edwards_load_public(&other, IN); }

/* The hash, whether there is a receiver, the randomness and the message. */
static hc_status sign(void) {
    const hc_hash_algorithm *hash = hashes[IN[0]];
    uint8_t *shared = out(20), *signature = out(20u + hash->digest_bytes);
    hc_edwards_sign(signature, shared, hash, &secret, IN[1] ? &other : NULL, IN + 38,
                    in_length - 38u, IN + 2);
    return HC_OK;
}

/* The same, with the signature in place of the randomness. */
static hc_status check(hc_edwards_verifier *verifier) {
    const hc_hash_algorithm *hash = hashes[IN[0]];
    const size_t start = 22u + hash->digest_bytes;
    return verifier(IN + 2, out(20), hash, &other, IN[1] ? &secret : NULL, IN + start,
                    in_length - start);
}

static hc_status verify(void) { return check(hc_edwards_verify); }
static hc_status verify_by_ladders(void) { return check(hc_edwards_verify_by_ladders); }

const probe_operation probe_operations[] = {
    OPERATION(set_point), OPERATION(field_mul),         OPERATION(field_square),
    OPERATION(field),     OPERATION(add),               OPERATION(scalar_mul),
    OPERATION(recover),   OPERATION(published_ladder),  OPERATION(keygen),
    OPERATION(load_key),  OPERATION(sign),              OPERATION(verify),
    OPERATION(verify_by_ladders), {NULL, NULL},
};
