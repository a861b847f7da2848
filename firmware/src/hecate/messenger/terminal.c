#include "hecate/messenger/terminal.h"

#define COLUMNS HC_SCREEN_COLUMNS
#define INPUT_ROW (HC_SCREEN_ROWS - 2)
#define PREFIX_BYTES 2
#define PAIR "/pair "
#define PAIR_BYTES (sizeof PAIR - 1)
#define BACKSPACE 8
#define DELETE 127

static size_t length_of(const char *text) {
    size_t length = 0;
    while (text[length]) length++;
    return length;
}

/* Adds an entry to the log and the console. Rows break at a space where they can. */
static void show(hc_terminal *self, hc_style style, const uint8_t *text, size_t length) {
    uint8_t row[COLUMNS] = {(uint8_t)"-><!"[style], ' '};
    self->hardware->console(row, PREFIX_BYTES);
    for (size_t i = 0; i < length; i++) {
        const bool printable = text[i] >= ' ' && text[i] < DELETE;
        self->hardware->console(printable ? &text[i] : (const uint8_t *)"?", 1);
    }
    self->hardware->console((const uint8_t *)"\r\n", 2);
    do {
        size_t taken = length;
        if (length > COLUMNS - PREFIX_BYTES) {
            taken = COLUMNS - PREFIX_BYTES;
            while (taken && text[taken] != ' ') taken--;
            if (!taken) taken = COLUMNS - PREFIX_BYTES;
        }
        hc_copy(row + PREFIX_BYTES, text, taken);
        hc_screen_scroll(&self->screen, 1, INPUT_ROW - 1);
        hc_screen_set_row(&self->screen, INPUT_ROW - 1, style, row, PREFIX_BYTES + taken);
        if (taken < length && text[taken] == ' ') taken++;
        text += taken, length -= taken, row[0] = ' ';
    } while (length);
}

static void say(hc_terminal *self, hc_style style, const char *text) {
    show(self, style, (const uint8_t *)text, length_of(text));
}

static void on_event(void *context, hc_messenger_event event, const uint8_t *text, uint8_t length) {
    hc_terminal *self = context;
    self->edited = true;
    if (event == HC_CONNECTED) say(self, HC_NOTE, "connected");
    if (event == HC_UNCONFIRMED) say(self, HC_WARNING, "no answer; this may not have arrived:");
    if (event != HC_CONNECTED) {
        const hc_style sent = event == HC_DELIVERED ? HC_OURS : HC_WARNING;
        show(self, event == HC_RECEIVED ? HC_THEIRS : sent, text, length);
    }
}

static void show_title(hc_terminal *self) {
    const char *parts[3] = {" Hecate | ",
                            self->paired ? hc_mode_name(self->messenger.mode) : "not paired",
                            self->paired && self->messenger.out.used ? " sending" : ""};
    uint8_t title[COLUMNS];
    size_t length = 0;
    for (unsigned i = 0; i < 3; i++) {
        for (const char *c = parts[i]; *c && length < COLUMNS;) title[length++] = (uint8_t)*c++;
    }
    hc_screen_set_row(&self->screen, 0, HC_TITLE, title, length);
}

static void start_messenger(hc_terminal *self) {
    hc_pairing pairing;
    uint8_t seed[32];
    hc_status status = hc_store_start(&self->hardware->storage, &pairing, seed);
    if (!status) status = hc_messenger_start(&self->messenger, &pairing, seed, on_event, self);
    self->paired = !status;
    if (!status) {
        say(self, HC_NOTE, hc_mode_name((hc_mode)pairing.mode));
    } else {
        const bool worn = status == HC_STORAGE_FAILED;
        say(self, HC_WARNING, worn ? "cannot write the EEPROM" : "paste a /pair line to begin");
    }
    hc_wipe(&pairing, sizeof pairing);
    hc_wipe(seed, sizeof seed);
}

void hc_terminal_start(hc_terminal *self, const hc_hardware *hardware) {
    hc_zero(self, sizeof *self);
    self->hardware = hardware, self->edited = true;
    hc_screen_start(&self->screen, &hardware->panel);
    start_messenger(self);
}

static void pair(hc_terminal *self, const uint8_t *text, size_t length) {
    hc_pairing pairing;
    while (length && text[length - 1] == ' ') length--;
    if (hc_pairing_parse(&pairing, (const char *)text, length)) {
        say(self, HC_WARNING, "that /pair line is damaged");
    } else if (hc_store_pair(&self->hardware->storage, &pairing)) {
        say(self, HC_WARNING, "cannot write the EEPROM");
    } else {
        /* What was meant for one correspondent must not go to the next. */
        if (self->paired && self->messenger.out.used) say(self, HC_WARNING, "unsent text dropped");
        start_messenger(self);
    }
    hc_wipe(&pairing, sizeof pairing);
}

/* Where `/pair ` ends in the line, or 0. It counts anywhere, so that a pairing which is pasted
 * after stray characters is neither shown nor sent. */
static size_t after_command(const hc_terminal *self) {
    for (size_t end = PAIR_BYTES; end <= self->length && end <= sizeof self->line; end++) {
        const uint8_t *start = self->line + end - PAIR_BYTES;
        if (*start == '/' && hc_equal(start, PAIR, PAIR_BYTES)) return end;
    }
    return 0;
}

static void enter(hc_terminal *self) {
    const size_t command = after_command(self);
    if (self->length > sizeof self->line) {
        say(self, HC_WARNING, "not sent: over 240 characters");
    } else if (command) {
        pair(self, self->line + command, self->length - command);
    } else if (!self->paired) {
        say(self, HC_WARNING, "not sent: not paired");
    } else if (hc_messenger_send(&self->messenger, self->line, self->length)) {
        say(self, HC_WARNING, "too much is waiting; not sent:");
        show(self, HC_WARNING, self->line, self->length);
    }
    hc_wipe(self->line, sizeof self->line);
    self->length = 0;
}

void hc_terminal_type(hc_terminal *self, uint8_t character) {
    self->edited = true;
    if (character == '\r' || character == '\n') {
        if (self->length) enter(self);
    } else if (character == BACKSPACE || character == DELETE) {
        if (self->length) self->length--;
    } else if (self->length < UINT16_MAX) {
        /* The length runs on past the buffer, so that too long a line is refused, not cut. */
        if (self->length < sizeof self->line) self->line[self->length] = character;
        self->length++;
    }
}

void hc_terminal_hear(hc_terminal *self, uint8_t byte) {
    const size_t length = hc_serial_read(&self->reader, byte);
    if (length && self->paired) hc_messenger_receive(&self->messenger, self->reader.frame, length);
}

/* The last two rows of the line, with a cursor. */
static void show_input(hc_terminal *self) {
    uint8_t text[2 * COLUMNS];
    size_t end = after_command(self), start = 0;
    if (!end) end = self->length < sizeof self->line ? self->length : sizeof self->line;
    while (end - start >= sizeof text) start += COLUMNS;
    __builtin_memset(text, ' ', sizeof text);
    hc_copy(text, self->line + start, end - start);
    text[end - start] = '_';
    hc_screen_set_row(&self->screen, INPUT_ROW, HC_INPUT, text, COLUMNS);
    hc_screen_set_row(&self->screen, INPUT_ROW + 1, HC_INPUT, text + COLUMNS, COLUMNS);
}

bool hc_terminal_poll(hc_terminal *self, uint32_t now_ms) {
    uint8_t frame[HC_MESSENGER_FRAME_BYTES], line[HC_SERIAL_BYTES];
    const size_t length = self->paired ? hc_messenger_poll(&self->messenger, now_ms, frame) : 0;
    if (length) self->hardware->radio(line, hc_serial_write(line, frame, length));
    if (self->edited) show_title(self), show_input(self);
    self->edited = false;
    return hc_screen_paint(&self->screen) || length;
}
