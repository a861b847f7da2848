/* FIPS 180-4, section 6.2. */
#include "hecate/symmetric/hash.h"

extern const uint32_t hc_sha256_initial[8] HC_ROM, hc_sha256_rounds[64] HC_ROM;

#define RIGHT(x, n) ((x) >> (n) | (x) << (32 - (n)))

#if HC_AVR
/* The compiler has quick code only for rotations by whole bytes and by one bit. */
static inline __attribute__((always_inline)) uint32_t rotate(uint32_t x, const uint8_t n) {
    const uint8_t whole = (n + 3) & ~7;
    if (whole) x = RIGHT(x, whole);
    for (uint8_t i = whole; i < n; i++) x = RIGHT(x, 1);
    for (uint8_t i = n; i < whole; i++) x = RIGHT(x, 31);
    return x;
}
#else
#define rotate RIGHT
#endif

static void compress(uint32_t *state, const uint8_t *block) {
    uint32_t w[64];
    for (unsigned i = 0; i < 16; i++) w[i] = hc_load_be32(block + 4 * i);
    for (unsigned i = 16; i < 64; i++) {
        const uint32_t x = w[i - 15], y = w[i - 2];
        w[i] = w[i - 16] + (rotate(x, 7) ^ rotate(x, 18) ^ x >> 3) + w[i - 7] +
               (rotate(y, 17) ^ rotate(y, 19) ^ y >> 10);
    }
    uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
    uint32_t e = state[4], f = state[5], g = state[6], h = state[7];
    for (unsigned i = 0; i < 64; i++) {
        uint32_t t;
        hc_rom_copy(&t, &hc_sha256_rounds[i], sizeof t);
        t += h + w[i] + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + (g ^ (e & (f ^ g)));
        h = g, g = f, f = e, e = d + t;
        t += (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + ((a & b) | (c & (a | b)));
        d = c, c = b, b = a, a = t;
    }
    state[0] += a, state[1] += b, state[2] += c, state[3] += d;
    state[4] += e, state[5] += f, state[6] += g, state[7] += h;
    hc_wipe(w, sizeof w);
}

const hc_hash_algorithm hc_sha256 = {compress, hc_sha256_initial, 32, 64, true};
