/* The probe under mspdebug, which stops at each of these functions and does the work. */
#include "probe.h"

void board_exchange(void) { __asm__ volatile("nop" : : : "memory"); }
void board_start(void) { __asm__ volatile("nop"); }

uint32_t board_stop(void) {
    __asm__ volatile("nop");
    return 0;
}
