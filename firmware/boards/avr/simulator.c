/* An ATmega2560 in libsimavr, as a shared library for hecate_firmware.emulate.avr. */
#include <simavr/avr_eeprom.h>
#include <simavr/avr_uart.h>
#include <simavr/sim_avr.h>
#include <simavr/sim_elf.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { GPIOR0 = 0x3e, GPIOR1 = 0x4a, SPSR = 0x4d, SPDR = 0x4e, PORTB = 0x25, PORTH = 0x102 };
enum { UARTS = 4, SPI = UARTS, STREAMS };

/* The display shield's chip select is pin 10, and its data/command line is pin 7. */
#define DISPLAY_SELECT (1 << 4)
#define DISPLAY_DATA (1 << 4)
#define SPI_DONE 0x80
#define SPI_BYTE_CYCLES 16

typedef struct {
    uint8_t *bytes;
    size_t length, capacity;
} stream;

typedef struct {
    avr_t *avr;
    stream sent[STREAMS];
    uint64_t started, counted;
    bool waiting;
} board;

static void append(stream *s, uint8_t byte) {
    if (s->length == s->capacity) s->bytes = realloc(s->bytes, s->capacity = 2 * s->capacity + 64);
    if (!s->bytes) abort();
    s->bytes[s->length++] = byte;
}

static void on_uart(avr_irq_t *irq, uint32_t value, void *s) {
    (void)irq;
    append(s, (uint8_t)value);
}

/* simavr's own port takes 100 us for a byte at any clock. A byte is kept after its D/C level. */
static void on_spi(avr_t *avr, avr_io_addr_t address, uint8_t value, void *self) {
    board *b = self;
    (void)address;
    avr->cycle += SPI_BYTE_CYCLES;
    avr->data[SPSR] |= SPI_DONE;
    if (avr->data[PORTB] & DISPLAY_SELECT) return;
    append(&b->sent[SPI], (avr->data[PORTH] & DISPLAY_DATA) != 0);
    append(&b->sent[SPI], value);
}

static void on_probe(avr_t *avr, avr_io_addr_t address, uint8_t value, void *self) {
    board *b = self;
    if (address == GPIOR1) b->waiting = true;
    else if (value) b->started = avr->cycle;
    else b->counted = avr->cycle - b->started;
}

static void never_wait(avr_t *avr, avr_cycle_count_t cycles) { (void)avr, (void)cycles; }

static void stay_quiet(avr_t *avr, int level, const char *format, va_list arguments) {
    (void)avr, (void)level, (void)format, (void)arguments;
}

static avr_irq_t *uart(board *b, int number, int line) {
    return avr_io_getirq(b->avr, AVR_IOCTL_UART_GETIRQ('0' + number), line);
}

board *board_new(const char *elf) {
    elf_firmware_t firmware = {0};
    avr_global_logger_set(stay_quiet);
    board *b = elf_read_firmware(elf, &firmware) ? NULL : calloc(1, sizeof *b);
    if (!b) return NULL;
    firmware.frequency = 16000000;
    b->avr = avr_make_mcu_by_name("atmega2560");
    avr_init(b->avr);
    avr_load_firmware(b->avr, &firmware);
    free(firmware.flash);
    b->avr->sleep = never_wait;
    for (int i = 0; i < UARTS; i++) {
        uint32_t flags = 0;
        avr_ioctl(b->avr, AVR_IOCTL_UART_SET_FLAGS('0' + i), &flags);
        avr_irq_register_notify(uart(b, i, UART_IRQ_OUTPUT), on_uart, &b->sent[i]);
    }
    avr_register_io_write(b->avr, GPIOR0, on_probe, b);
    avr_register_io_write(b->avr, GPIOR1, on_probe, b);
    b->avr->io[AVR_DATA_TO_IO(SPDR)].w.c = on_spi;
    b->avr->io[AVR_DATA_TO_IO(SPDR)].w.param = b;
    return b;
}

void board_free(board *b) {
    for (int i = 0; i < STREAMS; i++) free(b->sent[i].bytes);
    avr_terminate(b->avr);
    free(b);
}

/* Runs up to a cycle. Returns 1 if a probe waits for a request, and -1 if the program died. */
int board_run(board *b, uint64_t until) {
    for (b->waiting = false; !b->waiting && b->avr->cycle < until;) {
        const int state = avr_run(b->avr);
        if (state == cpu_Done || state == cpu_Crashed) return -1;
    }
    return b->waiting;
}

uint64_t board_cycle(const board *b) { return b->avr->cycle; }
uint64_t board_counted(const board *b) { return b->counted; }
uint8_t *board_memory(const board *b) { return b->avr->data; }

uint8_t *board_eeprom(const board *b) {
    avr_eeprom_desc_t whole = {NULL, 0, 1};
    avr_ioctl(b->avr, AVR_IOCTL_EEPROM_GET, &whole);
    return whole.ee;
}

void board_receive(board *b, int number, uint8_t byte) {
    avr_raise_irq(uart(b, number, UART_IRQ_INPUT), byte);
}

/* What a UART or the SPI port has sent since the last call. Valid until the board runs again. */
const uint8_t *board_take(board *b, int number, size_t *length) {
    *length = b->sent[number].length;
    b->sent[number].length = 0;
    return b->sent[number].bytes;
}
