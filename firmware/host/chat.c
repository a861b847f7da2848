/* The messenger on a POSIX computer: it makes pairings, and it is one end on a serial port. */
#define _DEFAULT_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

#include "hecate/messenger.h"

#define PAIR "/pair "
#define LINGER_MS 1500
enum { DONE, NOT_ALL_DELIVERED, BAD_INPUT };

static const char usage[] =
    "usage: hecate-chat pair aes|weak-elliptic|genus2 FILE FILE\n"
    "         Writes a pairing for each end. A board takes its file's line at its console.\n"
    "       hecate-chat talk PORT FILE\n"
    "         Sends standard input through an XBee on PORT, and prints what arrives.\n";

static hc_messenger messenger;
static unsigned waiting;
static int outcome = DONE;

static void forget(void) { hc_wipe(&messenger, sizeof messenger); }

static _Noreturn __attribute__((format(printf, 1, 2))) void fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("hecate-chat: ", stderr);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(BAD_INPUT);
}

static void fresh_seed(uint8_t seed[32]) {
    if (getentropy(seed, 32)) fail("no randomness: %s", strerror(errno));
}

/* Never overwrites. */
static bool save(const char *path, const hc_pairing *pairing) {
    char line[sizeof PAIR + 2 * sizeof *pairing] = PAIR, *next = line + strlen(PAIR);
    for (size_t i = 0; i < 2 * sizeof *pairing; i++) {
        const unsigned digit = ((const uint8_t *)pairing)[i / 2] >> (i % 2 ? 0 : 4) & 15;
        *next++ = (char)('0' + digit + (('a' - '0' - 10) & hc_mask((9 - digit) >> 8)));
    }
    *next = '\n';
    const int file = open(path, O_WRONLY | O_CREAT | O_EXCL, 0600);
    const bool saved = file >= 0 && write(file, line, sizeof line) == sizeof line && !close(file);
    if (!saved) fprintf(stderr, "hecate-chat: %s: %s\n", path, strerror(errno));
    if (!saved && file >= 0) unlink(path);
    hc_wipe(line, sizeof line);
    return saved;
}

static int pair(const char *name, char *const paths[2]) {
    static const char *const modes[] = {"aes", "weak-elliptic", "genus2"};
    hc_pairing ends[2];
    hc_random random;
    size_t index = 0;
    while (strcmp(name, modes[index])) {
        if (++index == 3) fail("unknown mode '%s'; choose aes, weak-elliptic or genus2", name);
    }
    const hc_mode mode = (hc_mode)(HC_MODE_AES + index);
    fresh_seed(random.state);
    if (hc_pairing_make(ends, mode, &random)) fail("could not make the keys; try again");
    const bool first = save(paths[0], &ends[0]), both = first && save(paths[1], &ends[1]);
    if (first && !both) unlink(paths[0]);
    if (both) fprintf(stderr, "Paired: %s. Both files are secret.\n", hc_mode_name(mode));
    hc_wipe(ends, sizeof ends);
    hc_wipe(&random, sizeof random);
    return both ? DONE : BAD_INPUT;
}

/* Takes the line as an editor may have saved it: only its ASCII characters above a space count. */
static void load(hc_pairing *pairing, const char *path) {
    char text[2048];
    size_t length = 0;
    const int file = open(path, O_RDONLY);
    const ssize_t size = file < 0 ? -1 : read(file, text, sizeof text);
    if (size < 0) fail("%s: %s", path, strerror(errno));
    close(file);
    for (ssize_t i = 0; i < size; i++) {
        if (text[i] > ' ' && text[i] <= '~') text[length++] = text[i];
    }
    const size_t start = strlen(PAIR) - 1;
    if (length < start || memcmp(text, PAIR, start)) fail("%s:1: not a /pair line", path);
    if (hc_pairing_parse(pairing, text + start, length - start)) {
        fail("%s:1: the pairing is damaged, or from a later version", path);
    }
    hc_wipe(text, sizeof text);
}

static int open_port(const char *path) {
    struct termios settings;
    const int port = open(path, O_RDWR | O_NOCTTY | O_NONBLOCK);
    if (port < 0) fail("%s: %s", path, strerror(errno));
    if (tcgetattr(port, &settings)) fail("%s: not a serial port", path);
    cfmakeraw(&settings);
    cfsetspeed(&settings, B9600);
    settings.c_cflag = (settings.c_cflag | CLOCAL | CREAD) & ~(tcflag_t)(CSTOPB | CRTSCTS);
    settings.c_iflag &= ~(tcflag_t)IXOFF;
    if (tcsetattr(port, TCSANOW, &settings)) fail("%s: %s", path, strerror(errno));
    return port;
}

/* Control characters, those of UTF-8's second block included, must not reach the terminal. */
static void print(FILE *to, const char *prefix, const uint8_t *text, size_t length) {
    fputs(prefix, to);
    for (size_t i = 0; i < length; i++) {
        const bool wide = text[i] == 0xc2 && i + 1 < length && text[i + 1] < 0xa0;
        fputc(wide || text[i] < ' ' || text[i] == 0x7f ? '?' : text[i], to);
        i += wide;
    }
    fputc('\n', to);
    fflush(to);
}

static void on_event(void *context, hc_messenger_event event, const uint8_t *text, uint8_t length) {
    (void)context;
    if (event == HC_CONNECTED) print(stderr, "- connected", text, 0);
    if (event == HC_RECEIVED) print(stdout, "< ", text, length);
    if (event == HC_DELIVERED) print(stdout, "> ", text, length);
    if (event == HC_UNCONFIRMED) {
        print(stderr, "! no answer; this may not have arrived: ", text, length);
        outcome = NOT_ALL_DELIVERED;
    }
    waiting -= event == HC_DELIVERED || event == HC_UNCONFIRMED;
}

static uint32_t now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint32_t)now.tv_sec * 1000 + (uint32_t)(now.tv_nsec / 1000000);
}

/* Reads one byte of input, and queues the line that it ends. False at the end of input. */
static bool type(void) {
    static uint8_t line[HC_MESSAGE_BYTES];
    static size_t length;
    uint8_t byte = '\n';
    const bool more = read(STDIN_FILENO, &byte, 1) == 1;
    if (byte != '\n' && byte != '\r') {
        if (length++ < sizeof line) line[length - 1] = byte;
        return true;
    }
    if (length && hc_messenger_send(&messenger, line, length)) {
        fprintf(stderr, "! not sent: a line of %zu bytes, over %zu\n", length, sizeof line);
        outcome = NOT_ALL_DELIVERED;
    } else if (length) {
        waiting++;
    }
    length = 0;
    return more;
}

static void hear(int port, const char *path) {
    static hc_serial_reader reader;
    uint8_t bytes[256];
    const ssize_t count = read(port, bytes, sizeof bytes);
    if (count < 0 && errno == EAGAIN) return;
    if (count <= 0) fail("%s: the port has gone", path);
    for (ssize_t i = 0; i < count; i++) {
        const size_t length = hc_serial_read(&reader, bytes[i]);
        if (length) hc_messenger_receive(&messenger, reader.frame, length);
    }
}

static int talk(const char *path, const char *file) {
    hc_pairing pairing;
    uint8_t seed[32], frame[HC_MESSENGER_FRAME_BYTES], line[HC_SERIAL_BYTES];
    load(&pairing, file);
    const int port = open_port(path);
    fresh_seed(seed);
    atexit(forget);
    if (hc_messenger_start(&messenger, &pairing, seed, on_event, NULL)) {
        fail("%s:1: the other end's key is not valid", file);
    }
    fprintf(stderr, "- %s\n", hc_mode_name((hc_mode)pairing.mode));
    hc_wipe(&pairing, sizeof pairing);
    hc_wipe(seed, sizeof seed);

    /* It stays a moment at the end, in case the other side missed an acknowledgement. */
    bool typing = true;
    for (uint32_t busy_ms = now_ms(); typing || waiting || now_ms() - busy_ms < LINGER_MS;) {
        for (size_t length; (length = hc_messenger_poll(&messenger, now_ms(), frame));) {
            /* A frame that the port has no room for is lost like any other. */
            if (write(port, line, hc_serial_write(line, frame, length)) < 0 && errno != EAGAIN) {
                fail("%s: %s", path, strerror(errno));
            }
        }
        struct pollfd sources[2] = {{port, POLLIN, 0},
                                    {typing && waiting < 2 ? STDIN_FILENO : -1, POLLIN, 0}};
        poll(sources, 2, 50);
        if (typing || waiting) busy_ms = now_ms();
        if (sources[0].revents) hear(port, path);
        if (sources[1].revents) typing = type();
    }
    return outcome;
}

int main(int count, char **arguments) {
    if (count == 5 && !strcmp(arguments[1], "pair")) return pair(arguments[2], arguments + 3);
    if (count == 4 && !strcmp(arguments[1], "talk")) return talk(arguments[2], arguments[3]);
    fputs(usage, stderr);
    return count == 2 && !strcmp(arguments[1], "--help") ? DONE : BAD_INPUT;
}
