/* MD5 (RFC 1321) and SHA-1 (FIPS 180-4), written for size. */
#include "hecate/symmetric/hash.h"

extern const uint32_t hc_md5_rounds[64] HC_ROM;

static const uint32_t initial[5] HC_ROM = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476,
                                           0xc3d2e1f0};

static __attribute__((noinline)) uint32_t left(uint32_t x, unsigned n) {
    return x << n | x >> (32 - n);
}

static void md5(uint32_t *state, const uint8_t *block) {
    static const uint8_t shifts[16] = {7, 12, 17, 22, 5, 9, 14, 20, 4, 11, 16, 23, 6, 10, 15, 21};
    static const uint8_t first[4] = {0, 1, 5, 0}, stride[4] = {1, 5, 3, 7};
    uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
    for (unsigned i = 0; i < 64; i++) {
        const unsigned round = i / 16;
        uint32_t t;
        hc_rom_copy(&t, &hc_md5_rounds[i], sizeof t);
        t += a + hc_load_le32(block + 4 * ((first[round] + stride[round] * i) % 16));
        t += round == 0   ? d ^ (b & (c ^ d))
             : round == 1 ? c ^ (d & (b ^ c))
             : round == 2 ? b ^ c ^ d
                          : c ^ (b | ~d);
        a = d, d = c, c = b;
        b += left(t, shifts[4 * round + i % 4]);
    }
    state[0] += a, state[1] += b, state[2] += c, state[3] += d;
}

static void sha1(uint32_t *state, const uint8_t *block) {
    uint32_t w[16], v[5];
    hc_copy(v, state, sizeof v);
    for (unsigned i = 0; i < 80; i++) {
        uint32_t *word = &w[i % 16];
        *word = i < 16 ? hc_load_be32(block + 4 * i)
                       : left(*word ^ w[(i + 2) % 16] ^ w[(i + 8) % 16] ^ w[(i + 13) % 16], 1);
        const uint32_t b = v[1], c = v[2], d = v[3];
        uint32_t t = left(v[0], 5) + v[4] + *word;
        t += i < 20   ? (d ^ (b & (c ^ d))) + 0x5a827999
             : i < 40 ? (b ^ c ^ d) + 0x6ed9eba1
             : i < 60 ? ((b & c) | (d & (b | c))) + 0x8f1bbcdc
                      : (b ^ c ^ d) + 0xca62c1d6;
        v[4] = d, v[3] = c, v[2] = left(b, 30), v[1] = v[0], v[0] = t;
    }
    for (unsigned i = 0; i < 5; i++) state[i] += v[i];
    hc_wipe(w, sizeof w);
}

const hc_hash_algorithm hc_weak_md5 = {md5, initial, 16, 64, false};
const hc_hash_algorithm hc_weak_sha1 = {sha1, initial, 20, 64, true};
