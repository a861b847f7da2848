/* Text on a 480 x 320 ILI9486 behind a 16-bit shift register, as on Waveshare's 4-inch shield.
 * Writing changes only memory; hc_screen_paint brings the panel up to date a cell at a time. */
#ifndef HC_SCREEN_H
#define HC_SCREEN_H

#include "hecate/base/bytes.h"

#define HC_SCREEN_ROWS 16
#define HC_SCREEN_COLUMNS 40

typedef struct {
    /* Sends a 16-bit word `count` times, high byte first, with the D/C line at `data`. */
    void (*send)(bool data, uint16_t word, uint8_t count);
    void (*wait_ms)(uint8_t ms);
} hc_panel;

typedef enum { HC_NOTE, HC_OURS, HC_THEIRS, HC_WARNING, HC_TITLE, HC_INPUT } hc_style;

typedef struct {
    const hc_panel *panel;
    uint16_t next, stale;
    uint8_t styles[HC_SCREEN_ROWS], cells[HC_SCREEN_ROWS][HC_SCREEN_COLUMNS];
} hc_screen;

void hc_screen_start(hc_screen *screen, const hc_panel *panel);

/* Pads the row with spaces. What is not printable ASCII shows as a question mark. */
void hc_screen_set_row(hc_screen *screen, uint8_t row, hc_style style, const uint8_t *text,
                       size_t length);

/* Moves the rows after `first`, up to `last`, up by one. */
void hc_screen_scroll(hc_screen *screen, uint8_t first, uint8_t last);

/* False if there was nothing to paint. */
bool hc_screen_paint(hc_screen *screen);

#endif
