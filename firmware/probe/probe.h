/* A probe is a program that runs named operations for the host, and measures each. It is main.c,
 * one file of operations, and one board. */
#ifndef PROBE_H
#define PROBE_H

#include "hecate/base/bytes.h"
#include "hecate/status.h"

#define PROBE_DATA_BYTES 300

/* Numbers are little-endian. */
typedef struct {
    char name[20];
    uint8_t length[2], data[PROBE_DATA_BYTES];
} probe_request;

typedef struct {
    uint8_t count[4], stack[2], status, length[2], data[PROBE_DATA_BYTES];
} probe_reply;

extern probe_request request;
extern probe_reply reply;

/* An operation reads IN, which has in_length bytes, and writes where `out` tells it to. */
#define IN (request.data)
extern uint16_t in_length;
uint8_t *out(uint16_t length);

typedef struct {
    const char *name;
    hc_status (*run)(void);
} probe_operation;

#define OPERATION(name) {#name, name}

/* Ends with an empty entry. */
extern const probe_operation probe_operations[];

/* Hands over `reply` and waits for the next `request`. */
void board_exchange(void);
/* The count is zero on a board where the emulator keeps it. */
void board_start(void);
uint32_t board_stop(void);

#endif
