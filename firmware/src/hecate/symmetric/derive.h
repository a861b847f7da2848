/* H and derive of docs/formats.md, and a generator of random bytes. */
#ifndef HC_DERIVE_H
#define HC_DERIVE_H

#include "hecate/symmetric/hash.h"

typedef struct {
    const void *data;
    size_t length;
} hc_span;

/* An array of spans and its length, as two arguments. */
#define HC_SPANS(...) \
    (const hc_span[]){__VA_ARGS__}, sizeof((const hc_span[]){__VA_ARGS__}) / sizeof(hc_span)

/* In both, the output may be one of the inputs. */
void hc_labelled_hash(uint8_t out[32], const char *label, const hc_span *parts, size_t count);
void hc_derive(uint8_t out[32], const char *purpose, const hc_span *inputs, size_t count);

/* Set `state` to 32 secret random bytes that were never used before. Each draw replaces them, so
 * the state does not reveal earlier output. */
typedef struct {
    uint8_t state[32];
} hc_random;

void hc_random_draw(hc_random *random, uint8_t *out, size_t length);

#endif
