/* Authenticated, encrypted text between two paired ends, over a link that loses and damages frames.
 *
 * Nothing here touches a radio or a clock. Give each frame that arrives to `receive`, and call
 * `poll` often, sending what it writes. docs/firmware.md has the formats. */
#ifndef HC_MESSENGER_H
#define HC_MESSENGER_H

#include "hecate/messenger/pairing.h"
#include "hecate/symmetric/aes.h"

#define HC_MESSAGE_BYTES 240
#define HC_MESSENGER_FRAME_BYTES 58

typedef enum {
    HC_CONNECTED,  /* the other end has shown that it holds fresh session keys */
    HC_RECEIVED,
    HC_DELIVERED,  /* our oldest message has arrived whole */
    HC_UNCONFIRMED /* it was given up after a minute, and may or may not have arrived */
} hc_messenger_event;

/* The text is valid during the call, which must not use the messenger. */
typedef void hc_messenger_listener(void *context, hc_messenger_event event, const uint8_t *text,
                                   uint8_t length);

/* Its fields are private. Give it to hc_wipe when done. */
typedef struct {
    hc_messenger_listener *listener;
    void *context;
    hc_mode mode;
    uint8_t side;
    bool due;
    uint32_t sent_ms;
    struct {
        bool live, confirmed;
        uint32_t sent, received;
    } session;
    struct {
        bool any, ack_due;
        uint8_t fragments, length, ack[5], id[4], last_id[4];
    } in;
    struct {
        bool timing;
        uint8_t fragment, tries;
        uint16_t used;
        uint32_t id, since_ms;
    } out;
    /* The handshake that we began, and the one that we answered. */
    struct {
        bool active, has_key;
        hc_mode_key key;
    } call;
    struct {
        bool pending, due;
        uint8_t hello[32], share[32], keys[32];
    } answer;
    uint8_t root[32];
    hc_random random;
    hc_aes sealing, opening;
    uint8_t inbox[HC_MESSAGE_BYTES], outbox[2 * (1 + HC_MESSAGE_BYTES)];
} hc_messenger;

/* `seed` is 32 secret bytes that were never used before. The pairing's own seed is not read. */
hc_status hc_messenger_start(hc_messenger *self, const hc_pairing *pairing, const uint8_t seed[32],
                             hc_messenger_listener *listener, void *context);

/* Queues a message. There is room for two of the longest. */
hc_status hc_messenger_send(hc_messenger *self, const uint8_t *text, size_t length);

/* A refused frame changes nothing. */
hc_status hc_messenger_receive(hc_messenger *self, const uint8_t *frame, size_t length);

/* The length of the frame that it wrote, or 0. */
size_t hc_messenger_poll(hc_messenger *self, uint32_t now_ms,
                         uint8_t frame[HC_MESSENGER_FRAME_BYTES]);

/* Frames on a serial line, by RFC 1055's byte stuffing. A reader starts zeroed. */
#define HC_SERIAL_BYTES (2 * HC_MESSENGER_FRAME_BYTES + 2)

typedef struct {
    bool escaped;
    uint8_t length, frame[HC_MESSENGER_FRAME_BYTES];
} hc_serial_reader;

size_t hc_serial_write(uint8_t line[HC_SERIAL_BYTES], const uint8_t *frame, size_t length);
/* The length of reader->frame if this byte ends one, or 0. */
size_t hc_serial_read(hc_serial_reader *reader, uint8_t byte);

#endif
