#include "hecate/base/bytes.h"

/* The operands are structures whose members may have another word type. */
typedef hc_word __attribute__((may_alias)) any_word;

void hc_wipe(void *secret, size_t length) {
    hc_zero(secret, length);
    __asm__ volatile("" : : "r"(secret) : "memory");
}

static bool byte_is_zero(uint8_t byte) {
    byte |= (uint8_t)(byte >> 4);
    byte |= (uint8_t)(byte >> 2);
    byte |= (uint8_t)(byte >> 1);
    return (uint8_t)~hc_mask(byte) & 1;
}

bool hc_equal(const void *a, const void *b, size_t length) {
    const uint8_t *x = a, *y = b;
    uint8_t difference = 0;
    while (length--) difference |= *x++ ^ *y++;
    return byte_is_zero(difference);
}

bool hc_is_zero(const void *a, size_t length) {
    const uint8_t *x = a;
    uint8_t any = 0;
    while (length--) any |= *x++;
    return byte_is_zero(any);
}

void hc_xor(uint8_t *to, const uint8_t *from, size_t length) {
    while (length--) *to++ ^= *from++;
}

void hc_copy_if(void *to, const void *from, size_t length, unsigned bit) {
    const hc_word mask = hc_mask(bit);
    const any_word *y = from;
    for (any_word *x = to, *end = x + length / sizeof *x; x != end; x++) *x ^= (*x ^ *y++) & mask;
}

void hc_swap_if(void *a, void *b, size_t length, unsigned bit) {
    const hc_word mask = hc_mask(bit);
    for (any_word *x = a, *y = b, *end = x + length / sizeof *x; x != end;) {
        const hc_word p = *x, q = *y, difference = (p ^ q) & mask;
        *x++ = p ^ difference;
        *y++ = q ^ difference;
    }
}
