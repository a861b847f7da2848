/* Hashes of the Merkle-Damgard family. Only those that a program names are linked. */
#ifndef HC_HASH_H
#define HC_HASH_H

#include "hecate/base/bytes.h"

#define HC_DIGEST_MAX 64

typedef struct {
    /* The state is 32-bit words in the order of the digest. */
    void (*compress)(uint32_t *state, const uint8_t *block);
    const uint32_t *initial; /* HC_ROM */
    uint8_t digest_bytes, block_bytes;
    bool big_endian;
} hc_hash_algorithm;

/* MD5 and SHA-1 are broken. They are here for EAP-SCHNORR as published. */
extern const hc_hash_algorithm hc_sha256, hc_sha512, hc_weak_md5, hc_weak_sha1;

/* Takes fewer than 2^29 bytes in all. */
typedef struct {
    const hc_hash_algorithm *algorithm;
    uint32_t state[16], length;
    uint8_t block[128];
} hc_hash;

void hc_hash_start(hc_hash *hash, const hc_hash_algorithm *algorithm);
void hc_hash_add(hc_hash *hash, const void *data, size_t length);
/* Also wipes the context. */
void hc_hash_finish(hc_hash *hash, uint8_t *digest);

#endif
