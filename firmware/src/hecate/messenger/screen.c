#include "hecate/messenger/screen.h"

/* A glyph is 5 x 9 dots in a cell of 6 x 10, and a dot is 2 x 2 pixels. */
#define GLYPH_ROWS 9
#define CELL_WIDTH 12
#define CELL_HEIGHT 20
#define STALE 0x80

enum {
    RESET = 0x01, WAKE = 0x11, NOT_INVERTED = 0x20, DISPLAY_ON = 0x29, COLUMNS = 0x2a, ROWS = 0x2b,
    PIXELS = 0x2c, ORIENTATION = 0x36, PIXEL_FORMAT = 0x3a, SCANNING = 0xb6
};

extern const uint8_t hc_font[95][GLYPH_ROWS] HC_ROM;

/* Ink and paper by style, in RGB565. */
static const uint16_t colours[][2] = {{0x9cf3, 0x0000}, {0x7eff, 0x0000}, {0xafed, 0x0000},
                                      {0xfd08, 0x0000}, {0xffff, 0x4011}, {0xffff, 0x2125}};

static void command(const hc_panel *panel, uint8_t code, const uint8_t *parameters, uint8_t count) {
    panel->send(false, code, 1);
    while (count--) panel->send(true, *parameters++, 1);
}

void hc_screen_start(hc_screen *screen, const hc_panel *panel) {
    static const uint8_t rgb565 = 0x55, landscape = 0xa8, scanning[2] = {0x00, 0x22};
    screen->panel = panel, screen->next = 0, screen->stale = sizeof screen->cells;
    hc_zero(screen->styles, sizeof screen->styles);
    __builtin_memset(screen->cells, ' ' | STALE, sizeof screen->cells);
    command(panel, RESET, NULL, 0);
    panel->wait_ms(120);
    command(panel, WAKE, NULL, 0);
    panel->wait_ms(120);
    command(panel, PIXEL_FORMAT, &rgb565, 1);
    command(panel, SCANNING, scanning, 2);
    command(panel, ORIENTATION, &landscape, 1);
    command(panel, NOT_INVERTED, NULL, 0);
    command(panel, DISPLAY_ON, NULL, 0);
}

void hc_screen_set_row(hc_screen *screen, uint8_t row, hc_style style, const uint8_t *text,
                       size_t length) {
    const bool new_ink = style != screen->styles[row];
    const bool new_paper = colours[style][1] != colours[screen->styles[row]][1];
    screen->styles[row] = (uint8_t)style;
    for (uint8_t column = 0; column < HC_SCREEN_COLUMNS; column++) {
        uint8_t *cell = &screen->cells[row][column], c = column < length ? text[column] : ' ';
        if (c < ' ' || c > '~') c = '?';
        if (*cell == c && !new_paper && !(new_ink && c != ' ')) continue;
        screen->stale += !(*cell & STALE);
        *cell = c | STALE;
    }
}

void hc_screen_scroll(hc_screen *screen, uint8_t first, uint8_t last) {
    uint8_t text[HC_SCREEN_COLUMNS];
    for (uint8_t row = first; row < last; row++) {
        for (size_t i = 0; i < sizeof text; i++) text[i] = screen->cells[row + 1][i] & ~STALE;
        hc_screen_set_row(screen, row, (hc_style)screen->styles[row + 1], text, sizeof text);
    }
}

static void window(const hc_panel *panel, uint8_t code, uint16_t start, uint16_t size) {
    const uint16_t end = (uint16_t)(start + size - 1);
    const uint8_t bounds[4] = {(uint8_t)(start >> 8), (uint8_t)start, (uint8_t)(end >> 8),
                               (uint8_t)end};
    command(panel, code, bounds, sizeof bounds);
}

bool hc_screen_paint(hc_screen *screen) {
    uint8_t *cells = (uint8_t *)screen->cells, glyph[GLYPH_ROWS + 1] = {0};
    if (!screen->stale) return false;
    while (!(cells[screen->next] & STALE)) {
        if (++screen->next == sizeof screen->cells) screen->next = 0;
    }
    const uint16_t row = screen->next / HC_SCREEN_COLUMNS;
    const uint16_t column = screen->next % HC_SCREEN_COLUMNS;
    const uint16_t *colour = colours[screen->styles[row]];
    cells[screen->next] &= (uint8_t)~STALE, screen->stale--;
    hc_rom_copy(glyph + 1, hc_font[cells[screen->next] - ' '], GLYPH_ROWS);

    window(screen->panel, COLUMNS, column * CELL_WIDTH, CELL_WIDTH);
    window(screen->panel, ROWS, row * CELL_HEIGHT, CELL_HEIGHT);
    command(screen->panel, PIXELS, NULL, 0);
    for (uint8_t y = 0; y < CELL_HEIGHT; y++) {
        /* Dots of one colour go out as one run. */
        const uint8_t dots = glyph[y / 2];
        for (uint8_t dot = 0x20; dot;) {
            const bool paper = !(dots & dot);
            uint8_t run = 0;
            for (; dot && !(dots & dot) == paper; dot >>= 1) run += 2;
            screen->panel->send(true, colour[paper], run);
        }
    }
    return true;
}
