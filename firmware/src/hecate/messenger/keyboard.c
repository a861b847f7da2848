/* Key numbers are those of the keyboard page of the USB HID usage tables. */
#include "hecate/messenger/keyboard.h"

enum { TOO_MANY_KEYS = 0x01, A = 0x04, ONE = 0x1e, CAPS_LOCK = 0x39, KEYPAD = 0x54 };
#define SHIFTS 0x22

static char character(uint8_t key, bool shift, bool caps_lock) {
    /* From ONE. The gaps are Escape, Tab and a key that US keyboards lack. */
    static const char rows[2][CAPS_LOCK - ONE + 1] = {"1234567890\n\0\b\0 -=[]\\\0;'`,./",
                                                      "!@#$%^&*()\n\0\b\0 _+{}|\0:\"~<>?"};
    static const char keypad[] = "/*-+\n1234567890.";
    if (key >= A && key < ONE) return (char)((shift != caps_lock ? 'A' : 'a') + key - A);
    if (key >= ONE && key < CAPS_LOCK) return rows[shift][key - ONE];
    return key >= KEYPAD && key < KEYPAD + sizeof keypad ? keypad[key - KEYPAD] : 0;
}

static bool among(uint8_t key, const uint8_t *keys, size_t count) {
    while (count--) {
        if (*keys++ == key) return true;
    }
    return false;
}

size_t hc_keyboard_read(hc_keyboard *keyboard, const uint8_t report[8],
                        char text[HC_KEYS_AT_ONCE]) {
    const uint8_t modifiers = report[0], *keys = report + 2;
    size_t count = 0;
    if (among(TOO_MANY_KEYS, keys, HC_KEYS_AT_ONCE)) return 0;
    for (size_t i = 0; i < HC_KEYS_AT_ONCE; i++) {
        if (among(keys[i], keyboard->held, HC_KEYS_AT_ONCE) || among(keys[i], keys, i)) continue;
        if (keys[i] == CAPS_LOCK) keyboard->caps_lock = !keyboard->caps_lock;
        /* With Control, Alt or the system key, a key is a shortcut and not text. */
        if (modifiers & ~SHIFTS) continue;
        text[count] = character(keys[i], modifiers & SHIFTS, keyboard->caps_lock);
        count += text[count] != 0;
    }
    hc_copy(keyboard->held, keys, HC_KEYS_AT_ONCE);
    return count;
}
