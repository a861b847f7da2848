/* Words, tables in flash, and byte strings handled in constant time. */
#ifndef HC_BYTES_H
#define HC_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "hecate/base/target.h"

/* A word is as wide as the processor can multiply without a branch. HC_WORDS spells a 32-bit
 * constant as words, lowest first. */
#if HC_AVR
typedef uint8_t hc_word;
typedef uint16_t hc_double_word;
#define HC_WORDS(x) (x) & 0xff, (x) >> 8 & 0xff, (x) >> 16 & 0xff, (x) >> 24
#elif HC_MSP430 || HC_OPENRISC
typedef uint16_t hc_word;
typedef uint32_t hc_double_word;
#define HC_WORDS(x) (x) & 0xffff, (x) >> 16
#else
typedef uint32_t hc_word;
typedef uint64_t hc_double_word;
#define HC_WORDS(x) (x)
#endif
#define HC_WORD_BITS (8 * sizeof(hc_word))

/* Before a loop of a fixed, small length in the portable kernels. */
#if HC_CORTEX_M || HC_OPENRISC
#define HC_UNROLL _Pragma("GCC unroll 24")
#else
#define HC_UNROLL
#endif

#define hc_copy __builtin_memcpy
#define hc_move __builtin_memmove
#define hc_zero(to, length) __builtin_memset(to, 0, length)

/* An HC_ROM table stays in flash, and only hc_rom_copy may read it. */
#if HC_AVR
#include <avr/pgmspace.h>
#define HC_ROM PROGMEM
#define hc_rom_copy memcpy_P
#else
#define HC_ROM
#define hc_rom_copy hc_copy
#endif

/* All ones if the lowest bit is set, else zero. The compiler cannot see through it. */
static inline hc_word hc_mask(unsigned bit) {
    hc_word mask = (hc_word)(0u - (hc_word)(bit & 1));
    __asm__("" : "+r"(mask));
    return mask;
}

/* Bit `index` of a little-endian number. The time depends on the index alone. */
static inline unsigned hc_bit(const uint8_t *number, unsigned index) {
    return (unsigned)(number[index / 8] >> (index % 8)) & 1;
}

static inline uint32_t hc_load_le32(const uint8_t *b) {
    return b[0] | (uint32_t)b[1] << 8 | (uint32_t)b[2] << 16 | (uint32_t)b[3] << 24;
}

static inline uint32_t hc_load_be32(const uint8_t *b) {
    return b[3] | (uint32_t)b[2] << 8 | (uint32_t)b[1] << 16 | (uint32_t)b[0] << 24;
}

static inline void hc_store_le32(uint8_t *b, uint32_t x) {
    b[0] = (uint8_t)x, b[1] = (uint8_t)(x >> 8);
    b[2] = (uint8_t)(x >> 16), b[3] = (uint8_t)(x >> 24);
}

static inline void hc_store_be32(uint8_t *b, uint32_t x) {
    b[3] = (uint8_t)x, b[2] = (uint8_t)(x >> 8);
    b[1] = (uint8_t)(x >> 16), b[0] = (uint8_t)(x >> 24);
}

/* Zeroes a secret, even one that is never read again. */
void hc_wipe(void *secret, size_t length);

bool hc_equal(const void *a, const void *b, size_t length);
bool hc_is_zero(const void *a, size_t length);
void hc_xor(uint8_t *to, const uint8_t *from, size_t length);

/* If `bit` is 1, these copy and exchange. The objects consist of words. */
void hc_copy_if(void *to, const void *from, size_t length, unsigned bit);
void hc_swap_if(void *a, void *b, size_t length, unsigned bit);

#endif
