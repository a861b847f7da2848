/* The seed is kept twice, so that one copy is whole whenever the power fails. */
#include "hecate/messenger/store.h"

typedef struct {
    uint8_t seed[32], check[4];
} slot;

#define PAIRING_ADDRESS (2 * sizeof(slot))
#define NO_SLOT 2

static void read(const hc_storage *storage, size_t address, void *to, size_t length) {
    for (uint8_t *next = to; length--;) *next++ = storage->read((uint16_t)address++);
}

static bool write(const hc_storage *storage, size_t address, const void *from, size_t length) {
    for (const uint8_t *next = from; length--; address++, next++) {
        storage->write((uint16_t)address, *next);
        if (storage->read((uint16_t)address) != *next) return false;
    }
    return true;
}

static void checksum(uint8_t sum[32], const slot *s) {
    hc_labelled_hash(sum, "messenger-slot", HC_SPANS({s->seed, 32}));
}

/* Reads the first whole copy, and returns its number. */
static unsigned load(const hc_storage *storage, slot *s) {
    uint8_t sum[32];
    for (unsigned number = 0; number < 2; number++) {
        read(storage, number * sizeof *s, s, sizeof *s);
        checksum(sum, s);
        if (hc_equal(sum, s->check, sizeof s->check)) return number;
    }
    return NO_SLOT;
}

/* Writes both copies, the one that was loaded last of all. Wipes `s`. */
static bool save(const hc_storage *storage, slot *s, unsigned loaded) {
    uint8_t sum[32];
    checksum(sum, s);
    hc_copy(s->check, sum, sizeof s->check);
    const size_t last = loaded % 2 * sizeof *s;
    const bool saved =
        write(storage, sizeof *s - last, s, sizeof *s) && write(storage, last, s, sizeof *s);
    hc_wipe(s, sizeof *s);
    return saved;
}

hc_status hc_store_pair(const hc_storage *storage, const hc_pairing *pairing) {
    slot s;
    hc_pairing kept = *pairing;
    const unsigned loaded = load(storage, &s);
    hc_labelled_hash(s.seed, "messenger-mix", HC_SPANS({s.seed, 32}, {pairing->seed, 32}));
    hc_zero(kept.seed, sizeof kept.seed);
    hc_pairing_set_check(&kept);
    const bool saved =
        save(storage, &s, loaded) && write(storage, PAIRING_ADDRESS, &kept, sizeof kept);
    hc_wipe(&kept, sizeof kept);
    return saved ? HC_OK : HC_STORAGE_FAILED;
}

hc_status hc_store_start(const hc_storage *storage, hc_pairing *pairing, uint8_t seed[32]) {
    slot s;
    read(storage, PAIRING_ADDRESS, pairing, sizeof *pairing);
    if (!hc_pairing_is_intact(pairing)) return HC_NOT_PAIRED;
    const unsigned loaded = load(storage, &s);
    if (loaded == NO_SLOT) return HC_NOT_PAIRED;
    hc_labelled_hash(seed, "messenger-use", HC_SPANS({s.seed, 32}));
    hc_labelled_hash(s.seed, "messenger-next", HC_SPANS({s.seed, 32}));
    if (save(storage, &s, loaded)) return HC_OK;
    hc_wipe(seed, 32);
    return HC_STORAGE_FAILED;
}
