/* The key schedule for the AVR's block kernel. */
#include "hecate/symmetric/aes.h"

#if HC_AVR

extern const uint8_t hc_aes_sbox[256] HC_ROM;
void hc_aes_encrypt(const hc_aes *aes, uint8_t block[16]);

void hc_aes_start(hc_aes *aes, const uint8_t key[16]) {
    uint8_t *k = aes->round_keys, constant = 1;
    hc_copy(k, key, 16);
    for (uint8_t round = 0; round < 10; round++, k += 16) {
        for (uint8_t i = 0; i < 4; i++) {
            k[16 + i] = k[i] ^ pgm_read_byte(&hc_aes_sbox[k[12 + (i + 1) % 4]]);
        }
        k[16] ^= constant;
        for (uint8_t i = 4; i < 16; i++) k[16 + i] = k[i] ^ k[12 + i];
        constant = (uint8_t)(constant << 1 ^ (constant >> 7) * 0x1b);
    }
}

void hc_aes_encrypt_pair(const hc_aes *aes, uint8_t blocks[32]) {
    hc_aes_encrypt(aes, blocks);
    hc_aes_encrypt(aes, blocks + 16);
}

#endif
