/* The mended exchange: Krawczyk's sign-and-MAC Diffie-Hellman on `hecc2`. Messages 0 and 1 are a
 * fresh key and a certificate. Messages 2 and 3 are a signature on both, and a tag that shows the
 * signer to hold the secret. */
#include "hecate/eap/method.h"

#define CERTIFICATE_BYTES HC_HECC2_CERTIFICATE_BYTES
#define OFFER_BYTES (32 + CERTIFICATE_BYTES)
#define TAG_BYTES 16
#define PROOF_BYTES (HC_HECC2_SIGNATURE_BYTES + TAG_BYTES)

typedef struct {
    char label[13];
    uint8_t step, transcript[32];
} statement;

static statement statement_of(const hc_eap_session *session, uint8_t step) {
    statement signed_text = {"hecate/v1/eap", step, {0}};
    hc_copy(signed_text.transcript, session->pending.with.certified.transcript, 32);
    return signed_text;
}

static void expand(uint8_t out[32], const char *purpose, const hc_eap_session *session, uint8_t n) {
    hc_derive(out, purpose, HC_SPANS({session->pending.with.certified.secret, 32}, {&n, 1}));
}

static hc_status make_fresh_key(hc_eap_node *node, hc_eap_session *session) {
    uint8_t random[48];
    hc_random_draw(&node->random, random, sizeof random);
    const hc_status status = hc_hecc2_generate(&session->pending.with.certified.fresh, random);
    hc_wipe(random, sizeof random);
    return status;
}

static void write_offer(const hc_eap_node *node, const hc_eap_session *session, uint8_t *offer) {
    hc_copy(offer, session->pending.with.certified.fresh.public_key, 32);
    hc_copy(offer + 32, node->with.certified.certificate, CERTIFICATE_BYTES);
}

static hc_status write(hc_eap_node *node, hc_eap_session *session, uint8_t step, uint8_t *message,
                       size_t *length) {
    if (step < 2) {
        const hc_status status = step ? HC_OK : make_fresh_key(node, session);
        write_offer(node, session, message);
        *length = OFFER_BYTES;
        return status;
    }
    uint8_t bytes[32];
    const statement signed_text = statement_of(session, step);
    expand(bytes, "eap-confirm", session, step);
    hc_copy(message + HC_HECC2_SIGNATURE_BYTES, bytes, TAG_BYTES);
    hc_random_draw(&node->random, bytes, 16);
    *length = PROOF_BYTES;
    return hc_hecc2_sign(message, &node->with.certified.key, (const uint8_t *)&signed_text,
                         sizeof signed_text, bytes);
}

static hc_status read_offer(hc_eap_node *node, hc_eap_session *session, bool as_peer,
                            const uint8_t *theirs) {
    hc_eap_result *result = &session->pending.result;
    hc_hecc2_secret *fresh = &session->pending.with.certified.fresh;
    uint8_t *transcript = session->pending.with.certified.transcript;
    uint8_t *secret = session->pending.with.certified.secret, ours[OFFER_BYTES];
    const uint8_t addresses[4] = {(uint8_t)node->pan, (uint8_t)(node->pan >> 8),
                                  (uint8_t)session->peer, (uint8_t)(session->peer >> 8)};
    hc_hecc2_public key;
    hc_status status =
        hc_hecc2_check_claims(theirs + 32, &node->with.certified.authority,
                              as_peer ? HC_ROLE_ROADSIDE_UNIT : HC_ROLE_VEHICLE, node->unix_time);
    if (!status) status = hc_hecc2_load_public(&key, theirs);
    if (!status && as_peer) status = make_fresh_key(node, session);
    if (!status) status = hc_hecc2_agree(secret, fresh, &key);
    if (status) return status;
    hc_wipe(fresh->scalar, sizeof fresh->scalar);

    write_offer(node, session, ours);
    hc_labelled_hash(transcript, "eap-transcript",
                     HC_SPANS({addresses, 4}, {as_peer ? theirs : ours, OFFER_BYTES},
                              {as_peer ? ours : theirs, OFFER_BYTES}));
    hc_derive(secret, "eap-secret", HC_SPANS({secret, 32}, {transcript, 32}));
    hc_copy(result->identity, theirs + 32, result->identity_length = CERTIFICATE_BYTES);
    return HC_OK;
}

static hc_status read_proof(const hc_eap_node *node, hc_eap_session *session, uint8_t step,
                            const uint8_t *proof) {
    hc_eap_result *result = &session->pending.result;
    const statement signed_text = statement_of(session, step);
    uint8_t tag[32];
    hc_hecc2_public key;
    expand(tag, "eap-confirm", session, step);
    if (!hc_equal(tag, proof + HC_HECC2_SIGNATURE_BYTES, TAG_BYTES)) return HC_BAD_TAG;
    hc_status status = hc_hecc2_extract(&key, result->identity, &node->with.certified.authority);
    if (status) return status;
    status = hc_hecc2_verify(proof, &key, (const uint8_t *)&signed_text, sizeof signed_text);
    if (status) return status;
    expand(result->key, "eap-master", session, 0);
    expand(result->key + 32, "eap-master", session, 1);
    result->key_length = 64;
    return HC_OK;
}

static hc_status read(hc_eap_node *node, hc_eap_session *session, uint8_t step,
                      const uint8_t *message, size_t length) {
    if (length != (step < 2 ? OFFER_BYTES : PROOF_BYTES)) return HC_MALFORMED;
    return step < 2 ? read_offer(node, session, step == 0, message)
                    : read_proof(node, session, step, message);
}

void hc_eap_setup(hc_eap_node *node, uint16_t pan, const uint8_t seed[32],
                  const hc_hecc2_secret *key, const uint8_t certificate[CERTIFICATE_BYTES],
                  const hc_hecc2_public *authority, uint32_t unix_time) {
    static const struct hc_eap_method method = {write, read};
    node->method = &method, node->pan = pan, node->unix_time = unix_time;
    hc_copy(node->random.state, seed, 32);
    node->with.certified.key = *key, node->with.certified.authority = *authority;
    hc_copy(node->with.certified.certificate, certificate, CERTIFICATE_BYTES);
}
