/* The probe under qemu-or1k, on Linux system calls. The trace gives the count. */
#include "probe.h"

enum { READ = 63, WRITE = 64, EXIT = 93 };

int main(void);

static long call_host(long call, long a, void *b, size_t c) {
    register long r11 __asm__("r11") = call, r3 __asm__("r3") = a;
    register void *r4 __asm__("r4") = b;
    register size_t r5 __asm__("r5") = c;
    __asm__ volatile("l.sys 1" : "+r"(r11) : "r"(r3), "r"(r4), "r"(r5) : "memory");
    return r11;
}

void _start(void) { main(); }

void board_exchange(void) {
    call_host(WRITE, 1, &reply, sizeof reply);
    for (size_t done = 0; done < sizeof request;) {
        const long got = call_host(READ, 0, (uint8_t *)&request + done, sizeof request - done);
        if (got <= 0) call_host(EXIT, 0, NULL, 0);
        done += (size_t)got;
    }
}

void board_start(void) {}
uint32_t board_stop(void) { return 0; }
