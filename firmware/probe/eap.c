/* A sensor node: an EAP peer on the MSP430, and either role elsewhere. The host is its radio. */
#include "hecate/eap.h"

#include "hashes.h"
#include "probe.h"

#define PAN 0x1234
#if HC_MSP430
#define PEERS 1
#define AUTHENTICATING false
#else
#define PEERS 4
#define AUTHENTICATING (!address)
#endif

static hc_eap_session sessions[PEERS];
static hc_eap_known_key known[PEERS];
static hc_eap_authenticator self = {.sessions = sessions, .capacity = PEERS};
static uint8_t address; /* zero on the authenticator */

/* A reset. Only the known keys outlast it. */
static hc_status begin(void) {
    address = IN[0];
    hc_wipe(sessions, sizeof sessions);
    if (!AUTHENTICATING) hc_eap_peer_start(&self.node, sessions, address);
    return HC_OK;
}

/* The address, the seed, the time, the secret key, the authority's key and the certificate. */
static hc_status setup(void) {
    hc_hecc2_secret key;
    hc_hecc2_public authority;
    if (hc_hecc2_load_secret(&key, IN + 37) || hc_hecc2_load_public(&authority, IN + 69)) {
        return HC_BAD_KEY;
    }
    hc_eap_setup(&self.node, PAN, IN + 1, &key, IN + 101, &authority, hc_load_le32(IN + 33));
    return begin();
}

/* The address, the seed, the hash, and randomness for the key. */
static hc_status setup_published(void) {
    hc_edwards_secret key;
    if (hc_edwards_generate(&key, IN + 34)) return HC_BAD_KEY;
    hc_eap_setup_weak_schnorr(&self.node, PAN, IN + 1, &key, hashes[IN[33]], known, PEERS);
    return begin();
}

static hc_status receive(void) {
    return AUTHENTICATING ? hc_eap_authenticator_receive(&self, IN, in_length)
                          : hc_eap_peer_receive(&self.node, sessions, IN, in_length);
}

static hc_status poll(void) {
    const uint32_t now = hc_load_le32(IN);
    out((uint16_t)(AUTHENTICATING ? hc_eap_authenticator_poll(&self, now, out(0))
                                  : hc_eap_peer_poll(&self.node, sessions, now, out(0))));
    return HC_OK;
}

/* The key and the identity, or nothing. */
static hc_status result(void) {
    const hc_eap_result *r =
        AUTHENTICATING ? hc_eap_authenticator_result(&self, IN[0]) : hc_eap_peer_result(sessions);
    if (r) hc_copy(out(r->key_length), r->key, r->key_length);
    if (r) hc_copy(out(r->identity_length), r->identity, r->identity_length);
    return HC_OK;
}

const probe_operation probe_operations[] = {
    OPERATION(setup), OPERATION(setup_published), OPERATION(receive), OPERATION(poll),
    OPERATION(result), {NULL, NULL},
};
