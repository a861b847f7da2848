#include "probe.h"

#define UNKNOWN_OPERATION 0xff
#define PAINT 0xa5
#define PAINTED_BYTES 3200
#define OWN_FRAME_BYTES 48

probe_request request;
probe_reply reply;
uint16_t in_length;
static uint16_t out_length;

uint8_t *out(uint16_t length) {
    out_length += length;
    return reply.data + out_length - length;
}

static hc_status nothing(void) { return HC_OK; }

static bool is_requested(const char *name) {
    for (const char *asked = request.name; *asked == *name; asked++, name++) {
        if (!*name) return true;
    }
    return false;
}

/* Returns how deep the free stack has been used since it was last painted, and paints it again. */
static __attribute__((noinline)) uint16_t repaint(void) {
    uint16_t depth = 0;
#if HC_AVR || HC_CORTEX_M || HC_MSP430 || HC_OPENRISC
    volatile uint8_t here, *top = &here;
    __asm__("" : "+r"(top));
    for (uint16_t i = OWN_FRAME_BYTES; i < PAINTED_BYTES; i++) {
        if (*(top - i) != PAINT) depth = i;
        *(top - i) = PAINT;
    }
#endif
    return depth;
}

int main(void) {
    static const probe_operation empty = OPERATION(nothing);
    repaint();
    for (;;) {
        board_exchange();
        const probe_operation *operation = probe_operations;
        while (operation->name && !is_requested(operation->name)) operation++;
        if (is_requested(empty.name)) operation = &empty;
        hc_status (*volatile run)(void) = operation->name ? operation->run : nothing;
        in_length = (uint16_t)(request.length[0] | (unsigned)request.length[1] << 8);
        out_length = 0;

        board_start();
        reply.status = (uint8_t)run();
        hc_store_le32(reply.count, board_stop());

        const uint16_t stack = repaint();
        if (!operation->name) reply.status = UNKNOWN_OPERATION;
        reply.stack[0] = (uint8_t)stack, reply.stack[1] = (uint8_t)(stack >> 8);
        reply.length[0] = (uint8_t)out_length, reply.length[1] = (uint8_t)(out_length >> 8);
    }
}
