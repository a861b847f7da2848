/* USB keyboard reports to text, for the US layout. */
#ifndef HC_KEYBOARD_H
#define HC_KEYBOARD_H

#include "hecate/base/bytes.h"

#define HC_KEYS_AT_ONCE 6

/* Starts zeroed. */
typedef struct {
    bool caps_lock;
    uint8_t held[HC_KEYS_AT_ONCE];
} hc_keyboard;

/* Takes a report of the HID boot protocol: modifiers, a spare byte and six keys. Writes the
 * characters of the keys that have just gone down, and returns how many. Keys do not repeat. */
size_t hc_keyboard_read(hc_keyboard *keyboard, const uint8_t report[8], char text[HC_KEYS_AT_ONCE]);

#endif
