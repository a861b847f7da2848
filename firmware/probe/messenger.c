/* One end of the messenger, its storage, and the keyboard. */
#include "hecate/messenger.h"

#include "hecate/messenger/keyboard.h"
#include "hecate/messenger/store.h"
#include "probe.h"

static hc_messenger messenger;
static hc_keyboard keyboard;

/* Events go out as their number, their length and their text. */
static void on_event(void *context, hc_messenger_event event, const uint8_t *text, uint8_t length) {
    uint8_t *to = out(2u + length);
    (void)context;
    to[0] = (uint8_t)event, to[1] = length;
    hc_copy(to + 2, text, length);
}

static hc_status make_pairing(void) {
    return hc_pairing_make((hc_pairing *)out(2 * sizeof(hc_pairing)), (hc_mode)IN[0],
                           (hc_random *)(IN + 1));
}

static hc_status start(void) {
    return hc_messenger_start(&messenger, (hc_pairing *)(IN + 32), IN, on_event, NULL);
}

static hc_status send(void) { return hc_messenger_send(&messenger, IN, in_length); }
static hc_status receive(void) { return hc_messenger_receive(&messenger, IN, in_length); }

/* The events, the frame, and the frame's length. */
static hc_status poll(void) {
    uint8_t frame[HC_MESSENGER_FRAME_BYTES];
    const uint8_t length = (uint8_t)hc_messenger_poll(&messenger, hc_load_le32(IN), frame);
    hc_copy(out(length), frame, length);
    *out(1) = length;
    return HC_OK;
}

/* Every frame in these bytes, stuffed again. */
static hc_status serial(void) {
    static hc_serial_reader reader;
    for (uint16_t i = 0; i < in_length; i++) {
        const size_t length = hc_serial_read(&reader, IN[i]);
        if (length) out((uint16_t)hc_serial_write(out(0), reader.frame, length));
    }
    return HC_OK;
}

static hc_status press(void) {
    for (uint16_t i = 0; i < in_length; i += 8) {
        out((uint16_t)hc_keyboard_read(&keyboard, IN + i, (char *)out(0)));
    }
    return HC_OK;
}

/* An EEPROM that loses power: after IN[0] writes, one byte is left as IN[1] and no more change. */
static uint8_t eeprom[HC_STORE_BYTES];
static unsigned writes;

static uint8_t read_byte(uint16_t address) { return eeprom[address]; }

static void write_byte(uint16_t address, uint8_t byte) {
    if (writes <= IN[0]) eeprom[address] = writes++ < IN[0] ? byte : IN[1];
}

static const hc_storage storage = {read_byte, write_byte};

static hc_status store_pair(void) {
    writes = 0;
    return hc_store_pair(&storage, (hc_pairing *)(IN + 2));
}

static hc_status store_start(void) {
    hc_pairing pairing;
    writes = 0;
    return hc_store_start(&storage, &pairing, out(32));
}

const probe_operation probe_operations[] = {
    OPERATION(make_pairing), OPERATION(start),      OPERATION(send),
    OPERATION(receive),      OPERATION(poll),       OPERATION(serial),
    OPERATION(press),        OPERATION(store_pair), OPERATION(store_start), {NULL, NULL},
};
