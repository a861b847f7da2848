/* AES-128, forwards only, and CCM (RFC 3610) with a 12-byte nonce and a 16-byte tag. */
#ifndef HC_AES_H
#define HC_AES_H

#include "hecate/base/bytes.h"
#include "hecate/status.h"

#define HC_TAG_BYTES 16
#define HC_NONCE_BYTES 12

typedef struct {
#if HC_AVR
    uint8_t round_keys[11 * 16];
#else
    uint32_t round_keys[11][8];
#endif
} hc_aes;

void hc_aes_start(hc_aes *aes, const uint8_t key[16]);

/* Two blocks in place, as CCM always has one to authenticate and one for its key stream. */
void hc_aes_encrypt_pair(const hc_aes *aes, uint8_t blocks[32]);

/* Both work in place on `length` bytes of text, which the tag follows. The associated data is
 * shorter than 65,280 bytes. A refused text is zeroed. */
void hc_ccm_seal(const hc_aes *aes, const uint8_t nonce[HC_NONCE_BYTES], const uint8_t *associated,
                 uint16_t associated_length, uint8_t *text, uint16_t length);
hc_status hc_ccm_open(const hc_aes *aes, const uint8_t nonce[HC_NONCE_BYTES],
                      const uint8_t *associated, uint16_t associated_length, uint8_t *text,
                      uint16_t length);

#endif
