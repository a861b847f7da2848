/* What two ends of the messenger share in advance, and the key agreement of each mode. */
#ifndef HC_PAIRING_H
#define HC_PAIRING_H

#include "hecate/status.h"
#include "hecate/symmetric/derive.h"

typedef enum { HC_MODE_AES = 1, HC_MODE_WEAK_ELLIPTIC, HC_MODE_GENUS2 } hc_mode;

/* Version 1 of a stored format. With AES, `secret` is the shared key and `theirs` is zero. */
typedef struct {
    uint8_t version, mode, side, secret[32], theirs[32], seed[32], check[4];
} hc_pairing;

/* One for each end. */
hc_status hc_pairing_make(hc_pairing ends[2], hc_mode mode, hc_random *random);

/* From its bytes in hexadecimal. */
hc_status hc_pairing_parse(hc_pairing *pairing, const char *text, size_t length);

void hc_pairing_set_check(hc_pairing *pairing);
bool hc_pairing_is_intact(const hc_pairing *pairing);

/* The mode and its strength, for people. */
const char *hc_mode_name(hc_mode mode);

/* A key pair. With AES the share is a random value, and agreement gives zeros. */
typedef struct {
    uint8_t secret[32], share[32];
} hc_mode_key;

hc_status hc_mode_generate(hc_mode_key *key, hc_mode mode, hc_random *random);
hc_status hc_mode_agree(uint8_t shared[32], hc_mode mode, const uint8_t secret[32],
                        const uint8_t share[32]);

#endif
