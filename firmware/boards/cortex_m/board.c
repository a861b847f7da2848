/* The probe on QEMU's MPS2 boards: start-up, semihosting, and the timer as instruction counter. */
#include "probe.h"

enum { OPEN = 1, WRITE = 5, READ = 6, EXIT = 0x18 };
enum { CONTROL, VALUE, RELOAD };
#define TIMER ((volatile uint32_t *)0x40000000)

int main(void);
static uintptr_t input, output;

static uintptr_t call_host(uintptr_t call, uintptr_t a, uintptr_t b, uintptr_t c) {
    const uintptr_t arguments[3] = {a, b, c};
    register uintptr_t r0 __asm__("r0") = call;
    register const uintptr_t *r1 __asm__("r1") = arguments;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
    return r0;
}

static void quit(void) { call_host(EXIT, 0, 0, 0); }

/* QEMU loads the data and clears the memory. */
void reset(void) {
    input = call_host(OPEN, (uintptr_t) ":tt", 0, 3);
    output = call_host(OPEN, (uintptr_t) ":tt", 4, 3);
    TIMER[RELOAD] = UINT32_MAX, TIMER[CONTROL] = 1;
    main();
}

__attribute__((section(".vectors"), used)) static void (*const vectors[])(void) = {
    (void (*)(void))0x20010000, reset, quit, quit};

void board_exchange(void) {
    call_host(WRITE, output, (uintptr_t)&reply, sizeof reply);
    for (uintptr_t missing = sizeof request, still; missing; missing = still) {
        still = call_host(READ, input, (uintptr_t)(&request + 1) - missing, missing);
        if (still == missing) quit();
    }
}

void board_start(void) { TIMER[VALUE] = UINT32_MAX; }

/* A tick is 40 ns, and the emulator is told to take 128 ns for an instruction. */
uint32_t board_stop(void) { return (~TIMER[VALUE] * 5 + 8) / 16; }
