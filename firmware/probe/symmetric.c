/* Hashes, key derivation and the cipher. */
#include "hashes.h"
#include "hecate/symmetric/aes.h"
#include "hecate/symmetric/derive.h"
#include "probe.h"

static hc_aes aes;

/* The algorithm, where to cut the message in two, the message. */
static hc_status hash(void) {
    hc_hash context;
    hc_hash_start(&context, hashes[IN[0]]);
    hc_hash_add(&context, IN + 2, IN[1]);
    hc_hash_add(&context, IN + 2 + IN[1], in_length - 2u - IN[1]);
    hc_hash_finish(&context, out(hashes[IN[0]]->digest_bytes));
    return HC_OK;
}

static hc_status derive(void) {
    hc_derive(out(32), "example", HC_SPANS({IN, 32}, {IN + 32, in_length - 32u}));
    return HC_OK;
}

static hc_status set_key(void) {
    hc_aes_start(&aes, IN);
    return HC_OK;
}

/* Both take the nonce, the associated data after its length, and the text. */
static hc_status seal(void) {
    const uint16_t length = (uint16_t)(in_length - 13 - IN[12]);
    uint8_t *text = hc_copy(out(length + HC_TAG_BYTES), IN + 13 + IN[12], length);
    hc_ccm_seal(&aes, IN, IN + 13, IN[12], text, length);
    return HC_OK;
}

static hc_status unseal(void) {
    const uint16_t length = (uint16_t)(in_length - 13 - IN[12] - HC_TAG_BYTES);
    uint8_t *text = hc_copy(out(length), IN + 13 + IN[12], length + (size_t)HC_TAG_BYTES);
    return hc_ccm_open(&aes, IN, IN + 13, IN[12], text, length);
}

const probe_operation probe_operations[] = {
    OPERATION(hash), OPERATION(derive), OPERATION(set_key), OPERATION(seal), OPERATION(unseal),
    {NULL, NULL},
};
