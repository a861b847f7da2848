/* EAP-SCHNORR, section 5 of Marin, Pawlowski and Jara. Every message is 20 bytes and a signature
 * on them: first each side's public key, then a random value signed towards the other's key. The
 * key is the exclusive or of the last two signatures' R. */
#include "hecate/eap/method.h"

#define BYTES HC_EDWARDS_BYTES

static size_t message_bytes(const hc_eap_node *node) {
    return 2u * BYTES + node->with.published.hash->digest_bytes;
}

/* The peer's entry in the table, or else a free one. */
static hc_eap_known_key *entry_for(const hc_eap_node *node, uint16_t peer) {
    hc_eap_known_key *free = NULL, *entry = node->with.published.known;
    for (size_t left = node->with.published.capacity; left--; entry++) {
        if (entry->used && entry->peer == peer) return entry;
        if (!entry->used && !free) free = entry;
    }
    return free;
}

static void add_to_key(hc_eap_session *session, uint8_t part[BYTES]) {
    hc_xor(session->pending.result.key, part, session->pending.result.key_length = BYTES);
    hc_wipe(part, BYTES);
}

static hc_status write(hc_eap_node *node, hc_eap_session *session, uint8_t step, uint8_t *message,
                       size_t *length) {
    const hc_edwards_secret *key = &node->with.published.key;
    uint8_t random[HC_EDWARDS_RANDOM_BYTES + BYTES], part[BYTES];
    hc_random_draw(&node->random, random, sizeof random);
    hc_copy(message, step < 2 ? key->public_key : random + HC_EDWARDS_RANDOM_BYTES, BYTES);
    hc_edwards_sign(message + BYTES, part, node->with.published.hash, key,
                    step < 2 ? NULL : &session->pending.with.published, message, BYTES, random);
    if (step >= 2) add_to_key(session, part);
    hc_wipe(random, sizeof random);
    *length = message_bytes(node);
    return HC_OK;
}

static hc_status read(hc_eap_node *node, hc_eap_session *session, uint8_t step,
                      const uint8_t *message, size_t length) {
    hc_eap_result *result = &session->pending.result;
    hc_eap_known_key *known = entry_for(node, session->peer);
    hc_edwards_public key = session->pending.with.published;
    uint8_t part[BYTES];
    if (length != message_bytes(node)) return HC_MALFORMED;
    if (!known) return HC_FULL;
    if (step < 2 && known->used && !hc_equal(known->key, message, BYTES)) return HC_KEY_CHANGED;
    if (step < 2 && hc_edwards_load_public(&key, message)) return HC_BAD_KEY;
    const hc_status status =
        hc_edwards_verify(message + BYTES, part, node->with.published.hash, &key,
                          step < 2 ? NULL : &node->with.published.key, message, BYTES);
    if (status) return status;
    if (step < 2) {
        session->pending.with.published = key;
        hc_copy(result->identity, message, result->identity_length = BYTES);
    } else {
        add_to_key(session, part);
        known->used = true, known->peer = session->peer;
        hc_copy(known->key, result->identity, BYTES);
    }
    return HC_OK;
}

void hc_eap_setup_weak_schnorr(hc_eap_node *node, uint16_t pan, const uint8_t seed[32],
                               const hc_edwards_secret *key, const hc_hash_algorithm *hash,
                               hc_eap_known_key *known, size_t capacity) {
    static const struct hc_eap_method method = {write, read};
    node->method = &method, node->pan = pan, node->unix_time = HC_NO_CLOCK;
    hc_copy(node->random.state, seed, 32);
    node->with.published.key = *key, node->with.published.hash = hash;
    node->with.published.known = known, node->with.published.capacity = capacity;
}
