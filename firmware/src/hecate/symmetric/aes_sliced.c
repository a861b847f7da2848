/* AES with no table, for processors that may have a cache.
 *
 * Two blocks lie in eight planes. Plane b holds bit b of every byte, at bit 8 row + 2 column +
 * block. */
#include "hecate/symmetric/aes.h"

#if !HC_AVR

/* Exchanges the number of the word with the number of the bit in its byte: its own inverse. */
static void transpose(uint32_t q[8]) {
    static const uint32_t masks[3] = {0x55555555, 0x33333333, 0x0f0f0f0f};
#pragma GCC unroll 3
    for (unsigned level = 0; level < 3; level++) {
        const unsigned step = 1u << level;
#pragma GCC unroll 8
        for (unsigned i = 0; i < 8; i++) {
            if (i & step) continue;
            const uint32_t t = (q[i] >> step ^ q[i + step]) & masks[level];
            q[i + step] ^= t;
            q[i] ^= t << step;
        }
    }
}

/* The S-box as the circuit of Boyar and Peralta, "A new combinational logic minimization
 * technique with applications to cryptology" (2010), in their names. x0 is the highest bit. */
static void substitute(uint32_t q[8]) {
    const uint32_t x0 = q[7], x1 = q[6], x2 = q[5], x3 = q[4];
    const uint32_t x4 = q[3], x5 = q[2], x6 = q[1], x7 = q[0];

    const uint32_t y14 = x3 ^ x5, y13 = x0 ^ x6, y9 = x0 ^ x3, y8 = x0 ^ x5, t0 = x1 ^ x2;
    const uint32_t y1 = t0 ^ x7, y4 = y1 ^ x3, y12 = y13 ^ y14, y2 = y1 ^ x0, y5 = y1 ^ x6;
    const uint32_t y3 = y5 ^ y8, t1 = x4 ^ y12, y15 = t1 ^ x5, y20 = t1 ^ x1, y6 = y15 ^ x7;
    const uint32_t y10 = y15 ^ t0, y11 = y20 ^ y9, y7 = x7 ^ y11, y17 = y10 ^ y11;
    const uint32_t y19 = y10 ^ y8, y16 = t0 ^ y11, y21 = y13 ^ y16, y18 = x0 ^ y16;

    const uint32_t t2 = y12 & y15, t4 = (y3 & y6) ^ t2, t6 = (y4 & x7) ^ t2;
    const uint32_t t7 = y13 & y16, t9 = (y5 & y1) ^ t7, t11 = (y2 & y7) ^ t7;
    const uint32_t t12 = y9 & y11, t14 = (y14 & y17) ^ t12, t16 = (y8 & y10) ^ t12;
    const uint32_t t21 = t4 ^ t14 ^ y20, t22 = t6 ^ t16 ^ y19;
    const uint32_t t23 = t9 ^ t14 ^ y21, t24 = t11 ^ t16 ^ y18;

    const uint32_t t25 = t21 ^ t22, t26 = t21 & t23, t27 = t24 ^ t26, t29 = (t25 & t27) ^ t22;
    const uint32_t t33 = ((t22 ^ t26) & (t23 ^ t24)) ^ t24, t36 = t24 & (t27 ^ t33);
    const uint32_t t37 = t36 ^ t23 ^ t33, t40 = t25 ^ (t29 & (t27 ^ t36));
    const uint32_t t41 = t40 ^ t37, t42 = t29 ^ t33, t43 = t29 ^ t40, t44 = t33 ^ t37;
    const uint32_t t45 = t42 ^ t41;

    const uint32_t z2 = t33 & x7, z3 = t43 & y16, z4 = t40 & y1, z5 = t29 & y7, z7 = t45 & y17;
    const uint32_t z10 = t37 & y3, z12 = t43 & y13, z16 = t45 & y14;
    const uint32_t t46 = (t42 & y9) ^ z16, t48 = z5 ^ (t40 & y5), t53 = (t44 & y15) ^ z3;
    const uint32_t t57 = z2 ^ z12 ^ t53, t58 = z4 ^ t46, t59 = z3 ^ (t42 & y11) ^ z7;
    const uint32_t t62 = z7 ^ (t41 & y10) ^ t58, t63 = (t44 & y12) ^ z10 ^ t58, t64 = z4 ^ t59;
    const uint32_t t65 = (t29 & y2) ^ t57 ^ t62, t66 = (t37 & y6) ^ t63;

    q[7] = t59 ^ t63;
    q[6] = ~(t64 ^ t53 ^ t66);
    q[5] = ~(z16 ^ (t41 & y8) ^ t64 ^ t65);
    q[4] = t53 ^ t66;
    q[3] = z2 ^ z5 ^ t66;
    q[2] = z10 ^ (t33 & y4) ^ t65;
    q[1] = ~(z12 ^ t48 ^ t62);
    q[0] = ~(t48 ^ t46 ^ t57);
}

static uint32_t rotate(uint32_t x, unsigned n) { return x >> n | x << (32 - n); }

/* Rows 2 and 3 move two columns, then rows 1 and 3 move one. */
static inline uint32_t shift_rows(uint32_t x) {
    const uint32_t t = (x ^ x >> 4) & 0x0f0f0000;
    x ^= t ^ t << 4;
    return (x & 0x00ff00ff) | (x >> 2 & 0x3f003f00) | (x << 6 & 0xc000c000);
}

/* ShiftRows, MixColumns and AddRoundKey. Doubling moves each plane up, and the top one to 0x1b. */
static void mix(uint32_t q[8], const uint32_t key[8]) {
    const uint32_t highest = shift_rows(q[7]), top = highest ^ rotate(highest, 8);
    uint32_t below = 0;
#pragma GCC unroll 8
    for (unsigned b = 0; b < 8; b++) {
        const uint32_t x = shift_rows(q[b]), sum = x ^ rotate(x, 8);
        q[b] = below ^ (0x1b >> b & 1 ? top : 0) ^ rotate(x, 8) ^ rotate(sum, 16) ^ key[b];
        below = sum;
    }
}

void hc_aes_start(hc_aes *aes, const uint8_t key[16]) {
    uint32_t *q = aes->round_keys[0];
    for (unsigned i = 0; i < 8; i++) q[i] = hc_load_le32(key + 4 * (i / 2));
    transpose(q);
    for (unsigned round = 0, constant = 1; round < 10; round++) {
        const uint32_t *last = aes->round_keys[round];
        q = aes->round_keys[round + 1];
        hc_copy(q, last, 8 * sizeof *q);
        substitute(q);
        for (unsigned b = 0; b < 8; b++) {
            uint32_t x = last[b] ^ (rotate(q[b], 8) >> 6 & 0x03030303) ^ (constant >> b & 1) * 3;
            x ^= x << 2 & 0xfcfcfcfc;
            q[b] = x ^ (x << 4 & 0xf0f0f0f0);
        }
        constant = constant << 1 ^ (constant >> 7) * 0x11b;
    }
}

void hc_aes_encrypt_pair(const hc_aes *aes, uint8_t blocks[32]) {
    uint32_t q[8];
    for (unsigned i = 0; i < 8; i++) q[i] = hc_load_le32(blocks + 16 * (i % 2) + 4 * (i / 2));
    transpose(q);
    for (unsigned b = 0; b < 8; b++) q[b] ^= aes->round_keys[0][b];
    for (unsigned round = 1; round < 10; round++) {
        substitute(q);
        mix(q, aes->round_keys[round]);
    }
    substitute(q);
    for (unsigned b = 0; b < 8; b++) q[b] = shift_rows(q[b]) ^ aes->round_keys[10][b];
    transpose(q);
    for (unsigned i = 0; i < 8; i++) hc_store_le32(blocks + 16 * (i % 2) + 4 * (i / 2), q[i]);
    hc_wipe(q, sizeof q);
}

#endif
