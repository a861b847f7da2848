/* The probe under simavr, which watches two spare registers. */
#include <avr/io.h>

#include "probe.h"

void board_exchange(void) {
    GPIOR1 = 1;
    __asm__ volatile("" : : : "memory");
}

void board_start(void) { GPIOR0 = 1; }

uint32_t board_stop(void) {
    GPIOR0 = 0;
    return 0;
}
