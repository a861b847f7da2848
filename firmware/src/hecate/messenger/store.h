/* The pairing and the seed in EEPROM, safe against a power cut at any byte.
 *
 * The ATmega2560 has no source of randomness. A board gets its seed from the computer that paired
 * it, and replaces the seed by its hash at every start, before anything derived from it is used. */
#ifndef HC_STORE_H
#define HC_STORE_H

#include "hecate/messenger/pairing.h"

#define HC_STORE_BYTES (2 * 36 + sizeof(hc_pairing))

typedef struct {
    uint8_t (*read)(uint16_t address);
    void (*write)(uint16_t address, uint8_t byte);
} hc_storage;

/* The new seed is mixed with the old, so pairing twice with the same text repeats nothing. */
hc_status hc_store_pair(const hc_storage *storage, const hc_pairing *pairing);

/* The pairing, and a seed that it has never given before. */
hc_status hc_store_start(const hc_storage *storage, hc_pairing *pairing, uint8_t seed[32]);

#endif
