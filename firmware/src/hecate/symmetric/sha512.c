/* FIPS 180-4, section 6.4, written for size. */
#include "hecate/symmetric/hash.h"

/* Each 64-bit constant is its high half, then its low half. */
extern const uint32_t hc_sha512_initial[16] HC_ROM, hc_sha512_rounds[160] HC_ROM;

typedef struct {
    uint32_t high, low;
} pair;

/* The carries are computed, since small processors branch on those of a 64-bit sum. */
static __attribute__((noinline)) void add(pair *to, const pair *x) {
    const uint32_t low = to->low + x->low;
    to->high += x->high + (((to->low & x->low) | ((to->low | x->low) & ~low)) >> 31);
    to->low = low;
}

/* Adds the three rotations of x. With `shift`, the last is a shift by fewer than 32 bits. */
static void add_sigma(pair *to, const pair *x, const uint8_t amounts[3], bool shift) {
    pair sum = {0, 0};
    for (unsigned i = 0; i < 3; i++) {
        const unsigned n = amounts[i] % 32;
        const pair y = amounts[i] < 32 ? *x : (pair){x->low, x->high};
        sum.low ^= y.low >> n | y.high << (32 - n);
        sum.high ^= y.high >> n | (shift && i == 2 ? 0 : y.low << (32 - n));
    }
    add(to, &sum);
}

static void compress(uint32_t *state, const uint8_t *block) {
    static const uint8_t amounts[4][3] = {{1, 8, 7}, {19, 61, 6}, {14, 18, 41}, {28, 34, 39}};
    pair w[16], v[8], t, term;
    hc_copy(v, state, sizeof v);
    for (unsigned i = 0; i < 80; i++) {
        pair *word = &w[i % 16];
        if (i < 16) {
            *word = (pair){hc_load_be32(block + 8 * i), hc_load_be32(block + 8 * i + 4)};
        } else {
            add_sigma(word, &w[(i + 1) % 16], amounts[0], true);
            add_sigma(word, &w[(i + 14) % 16], amounts[1], true);
            add(word, &w[(i + 9) % 16]);
        }
        hc_rom_copy(&t, &hc_sha512_rounds[2 * i], sizeof t);
        add(&t, word);
        add(&t, &v[7]);
        add_sigma(&t, &v[4], amounts[2], false);
        term.high = v[6].high ^ (v[4].high & (v[5].high ^ v[6].high));
        term.low = v[6].low ^ (v[4].low & (v[5].low ^ v[6].low));
        add(&t, &term);
        add(&v[3], &t);
        add_sigma(&t, &v[0], amounts[3], false);
        term.high = (v[0].high & v[1].high) | (v[2].high & (v[0].high | v[1].high));
        term.low = (v[0].low & v[1].low) | (v[2].low & (v[0].low | v[1].low));
        add(&t, &term);
        hc_move(v + 1, v, 7 * sizeof *v);
        v[0] = t;
    }
    hc_copy(w, state, sizeof v);
    for (unsigned i = 0; i < 8; i++) add(&v[i], &w[i]);
    hc_copy(state, v, sizeof v);
    hc_wipe(w, sizeof w);
    hc_wipe(v, sizeof v);
}

const hc_hash_algorithm hc_sha512 = {compress, hc_sha512_initial, 64, 128, true};
