#include "hecate/symmetric/aes.h"

/* `blocks` is the running tag and then a block of key stream. */
typedef struct {
    const hc_aes *aes;
    const uint8_t *nonce;
    uint8_t blocks[32];
} ccm;

static void format(uint8_t block[16], uint8_t flags, const uint8_t *nonce, uint16_t number) {
    block[0] = flags | 2; /* three bytes of length */
    hc_copy(block + 1, nonce, HC_NONCE_BYTES);
    block[13] = 0, block[14] = (uint8_t)(number >> 8), block[15] = (uint8_t)number;
}

/* Advances the tag, and makes the key stream for `counter` beside it. */
static void advance(ccm *c, uint16_t counter) {
    format(c->blocks + 16, 0, c->nonce, counter);
    hc_aes_encrypt_pair(c->aes, c->blocks);
}

/* Leaves the tag in c->blocks. */
static void run(ccm *c, const uint8_t *associated, uint16_t associated_length, uint8_t *text,
                uint16_t length, bool opening) {
    uint8_t *tag = c->blocks, *stream = c->blocks + 16;
    uint16_t counter = length ? 1 : 0;
    format(tag, associated_length ? 0x78 : 0x38, c->nonce, length);
    advance(c, counter);

    tag[0] ^= (uint8_t)(associated_length >> 8), tag[1] ^= (uint8_t)associated_length;
    for (uint8_t used = 2; associated_length; used = 0) {
        for (; used < 16 && associated_length; associated_length--) tag[used++] ^= *associated++;
        advance(c, counter);
    }
    while (length) {
        const uint8_t taken = length < 16 ? (uint8_t)length : 16;
        if (opening) hc_xor(text, stream, taken);
        hc_xor(tag, text, taken);
        if (!opening) hc_xor(text, stream, taken);
        text += taken, length -= taken;
        advance(c, length ? ++counter : 0);
    }
    hc_xor(tag, stream, HC_TAG_BYTES);
}

void hc_ccm_seal(const hc_aes *aes, const uint8_t nonce[HC_NONCE_BYTES], const uint8_t *associated,
                 uint16_t associated_length, uint8_t *text, uint16_t length) {
    ccm c;
    c.aes = aes, c.nonce = nonce;
    run(&c, associated, associated_length, text, length, false);
    hc_copy(text + length, c.blocks, HC_TAG_BYTES);
    hc_wipe(c.blocks, sizeof c.blocks);
}

hc_status hc_ccm_open(const hc_aes *aes, const uint8_t nonce[HC_NONCE_BYTES],
                      const uint8_t *associated, uint16_t associated_length, uint8_t *text,
                      uint16_t length) {
    ccm c;
    c.aes = aes, c.nonce = nonce;
    run(&c, associated, associated_length, text, length, true);
    const bool valid = hc_equal(text + length, c.blocks, HC_TAG_BYTES);
    hc_wipe(c.blocks, sizeof c.blocks);
    if (valid) return HC_OK;
    hc_wipe(text, length);
    return HC_BAD_TAG;
}
