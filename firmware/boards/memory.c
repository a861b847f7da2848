/* For the toolchains that come with no C library. */
#include <stddef.h>
#include <stdint.h>

void *memcpy(void *to, const void *from, size_t length) {
    const uint8_t *next = from;
    for (uint8_t *place = to; length--;) *place++ = *next++;
    return to;
}

void *memmove(void *to, const void *from, size_t length) {
    if ((uintptr_t)to <= (uintptr_t)from) return memcpy(to, from, length);
    while (length--) ((uint8_t *)to)[length] = ((const uint8_t *)from)[length];
    return to;
}

void *memset(void *to, int value, size_t length) {
    for (uint8_t *place = to; length--;) *place++ = (uint8_t)value;
    return to;
}
