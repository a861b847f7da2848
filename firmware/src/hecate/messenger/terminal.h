/* The messenger as a device: typed lines in, a screen and a console out. The sketch supplies the
 * hardware. A line that starts with `/pair ` takes a pairing; any other is sent. */
#ifndef HC_TERMINAL_H
#define HC_TERMINAL_H

#include "hecate/messenger.h"
#include "hecate/messenger/screen.h"
#include "hecate/messenger/store.h"

typedef struct {
    hc_storage storage;
    hc_panel panel;
    void (*radio)(const uint8_t *bytes, size_t length);
    void (*console)(const uint8_t *bytes, size_t length);
} hc_hardware;

/* Its fields are private. */
typedef struct {
    const hc_hardware *hardware;
    bool paired, edited;
    uint16_t length;
    hc_serial_reader reader;
    uint8_t line[HC_MESSAGE_BYTES];
    hc_messenger messenger;
    hc_screen screen;
} hc_terminal;

void hc_terminal_start(hc_terminal *self, const hc_hardware *hardware);
void hc_terminal_type(hc_terminal *self, uint8_t character);
void hc_terminal_hear(hc_terminal *self, uint8_t byte);

/* Does a little work. False if there was none, so that the caller may sleep for a moment. */
bool hc_terminal_poll(hc_terminal *self, uint32_t now_ms);

#endif
