#include "hecate/messenger.h"

enum { END = 0xc0, ESCAPE = 0xdb, ESCAPED_END = 0xdc, ESCAPED_ESCAPE = 0xdd };

size_t hc_serial_write(uint8_t line[HC_SERIAL_BYTES], const uint8_t *frame, size_t length) {
    uint8_t *next = line;
    *next++ = END;
    for (; length--; frame++) {
        if (*frame == END || *frame == ESCAPE) {
            *next++ = ESCAPE;
            *next++ = *frame == END ? ESCAPED_END : ESCAPED_ESCAPE;
        } else {
            *next++ = *frame;
        }
    }
    *next++ = END;
    return (size_t)(next - line);
}

size_t hc_serial_read(hc_serial_reader *reader, uint8_t byte) {
    const bool escaped = reader->escaped;
    const uint8_t length = reader->length;
    reader->escaped = byte == ESCAPE;
    if (byte == END) {
        reader->length = 0;
        return length <= sizeof reader->frame ? length : 0;
    }
    /* The length stops one past the buffer, which marks a frame as too long. */
    if (byte == ESCAPE || length > sizeof reader->frame) return 0;
    if (escaped) byte = byte == ESCAPED_END ? END : ESCAPE;
    if (reader->length++ < sizeof reader->frame) reader->frame[length] = byte;
    return 0;
}
