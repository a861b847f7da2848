/* The messenger's frame types, and its handshake. */
#ifndef HC_HANDSHAKE_H
#define HC_HANDSHAKE_H

#include "hecate/messenger.h"

enum { HELLO = 1, WELCOME, CONFIRM, PART, LAST_PART, ACK };

size_t hc_handshake_write_hello(hc_messenger *self, uint8_t *frame);
size_t hc_handshake_write_welcome(const hc_messenger *self, uint8_t *frame);
hc_status hc_handshake_read(hc_messenger *self, const uint8_t *frame, size_t length);

/* Makes these the session's keys, and drops both handshakes. */
void hc_handshake_finish(hc_messenger *self, const uint8_t keys[32]);

#endif
