/* The probe as a process, on standard input and output. */
#include <stdio.h>
#include <stdlib.h>

#include "probe.h"

void board_exchange(void) {
    if (!fwrite(&reply, sizeof reply, 1, stdout) || fflush(stdout)) exit(1);
    if (!fread(&request, sizeof request, 1, stdin)) exit(0);
}

void board_start(void) {}
uint32_t board_stop(void) { return 0; }
