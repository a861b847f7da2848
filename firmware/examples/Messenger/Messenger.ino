// The encrypted messenger, for an Arduino MEGA 2560 with Waveshare's 4-inch ILI9486 shield.
//
// The XBee is on Serial1. Text comes from the USB port, or from the Keyboard sketch on Serial2.
// All three run at 9600 baud. Hecate's docs/firmware.md has the wiring and how to pair two boards.

#include <EEPROM.h>
#include <Hecate.h>
#include <SPI.h>
#include <avr/sleep.h>

const long BAUD = 9600;
const uint8_t TOUCH_SELECT = 4, CARD_SELECT = 5;
const uint8_t PANEL_DATA = 7, PANEL_RESET = 8, BACKLIGHT = 9, PANEL_SELECT = 10;

hc_terminal terminal;

// A handshake keeps the processor for a second, and Serial holds only 64 bytes. So an interrupt
// moves typed text to this ring, which holds a whole line.
volatile uint8_t typed[256], typedStart, typedEnd;

void collect(HardwareSerial &port) {
  while (uint8_t(typedEnd + 1) != typedStart && port.available()) {
    typed[typedEnd] = port.read();
    typedEnd = typedEnd + 1;
  }
}

ISR(TIMER0_COMPA_vect) {
  collect(Serial);
  collect(Serial2);
}

void sendToPanel(bool data, uint16_t word, uint8_t count) {
  static bool level = true;
  if (data != level) digitalWrite(PANEL_DATA, level = data);
  while (count--) SPI.transfer16(word);
}

const hc_hardware hardware = {
    {[](uint16_t address) -> uint8_t { return EEPROM.read(address); },
     [](uint16_t address, uint8_t byte) { EEPROM.update(address, byte); }},
    {sendToPanel, [](uint8_t ms) { delay(ms); }},
    [](const uint8_t *bytes, size_t length) { Serial1.write(bytes, length); },
    [](const uint8_t *bytes, size_t length) { Serial.write(bytes, length); },
};

void setup() {
  Serial.begin(BAUD);
  Serial1.begin(BAUD);
  Serial2.begin(BAUD);
  pinMode(17, INPUT_PULLUP);  // Serial2's input would float with no keyboard.
  OCR0A = 128;
  TIMSK0 |= _BV(OCIE0A);

  const uint8_t pins[] = {TOUCH_SELECT, CARD_SELECT, PANEL_DATA,
                          PANEL_RESET,  BACKLIGHT,   PANEL_SELECT};
  for (uint8_t pin : pins) {
    digitalWrite(pin, HIGH);
    pinMode(pin, OUTPUT);
  }
  digitalWrite(PANEL_RESET, LOW);
  delay(1);
  digitalWrite(PANEL_RESET, HIGH);
  delay(120);
  SPI.begin();
  SPI.beginTransaction(SPISettings(8000000, MSBFIRST, SPI_MODE0));
  digitalWrite(PANEL_SELECT, LOW);
  hc_terminal_start(&terminal, &hardware);
}

void loop() {
  while (Serial1.available()) hc_terminal_hear(&terminal, Serial1.read());
  while (typedStart != typedEnd) {
    const uint8_t character = typed[typedStart];
    typed[typedStart] = 0;  // It may be part of a pairing.
    typedStart = typedStart + 1;
    hc_terminal_type(&terminal, character);
  }
  if (!hc_terminal_poll(&terminal, millis())) sleep_mode();
}
