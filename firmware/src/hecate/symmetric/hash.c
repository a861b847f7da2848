#include "hecate/symmetric/hash.h"

void hc_hash_start(hc_hash *hash, const hc_hash_algorithm *algorithm) {
    hash->algorithm = algorithm;
    hash->length = 0;
    hc_rom_copy(hash->state, algorithm->initial, algorithm->digest_bytes);
}

void hc_hash_add(hc_hash *hash, const void *data, size_t length) {
    const size_t block_bytes = hash->algorithm->block_bytes;
    for (const uint8_t *next = data; length;) {
        const size_t used = hash->length & (block_bytes - 1), room = block_bytes - used;
        const size_t taken = length < room ? length : room;
        hc_copy(hash->block + used, next, taken);
        hash->length += (uint32_t)taken, next += taken, length -= taken;
        if (taken == room) hash->algorithm->compress(hash->state, hash->block);
    }
}

void hc_hash_finish(hc_hash *hash, uint8_t *digest) {
    const hc_hash_algorithm *algorithm = hash->algorithm;
    const size_t block_bytes = algorithm->block_bytes, used = hash->length & (block_bytes - 1);
    void (*store)(uint8_t *, uint32_t) = algorithm->big_endian ? hc_store_be32 : hc_store_le32;

    hc_zero(hash->block + used, block_bytes - used);
    hash->block[used] = 0x80;
    if (used >= block_bytes - block_bytes / 8) {
        algorithm->compress(hash->state, hash->block);
        hc_zero(hash->block, block_bytes);
    }
    store(hash->block + block_bytes - (algorithm->big_endian ? 4 : 8), hash->length << 3);
    algorithm->compress(hash->state, hash->block);
    for (size_t i = 0; i < algorithm->digest_bytes / 4u; i++) store(digest + 4 * i, hash->state[i]);
    hc_wipe(hash, sizeof *hash);
}
