/* Key negotiation by EAP over IEEE 802.15.4: one authenticator, and peers in a star around it.
 *
 * Nothing here touches a radio or a clock. Give each frame that arrives to `receive`, and call
 * `poll` until it returns 0, sending what it writes. Frames include their check sequence. A
 * refused frame changes nothing. docs/firmware.md has the formats. */
#ifndef HC_EAP_H
#define HC_EAP_H

#include "hecate/hecc2.h"
#include "hecate/symmetric/derive.h"
#include "hecate/weak_edwards.h"

#define HC_EAP_FRAME_BYTES 127

/* A key that EAP-SCHNORR met at first contact. Keep the table across resets. */
typedef struct {
    bool used;
    uint16_t peer;
    uint8_t key[HC_EDWARDS_BYTES];
} hc_eap_known_key;

/* One side's method and credentials. Both sides must choose the same method: there is no
 * negotiation, and so no downgrade. */
typedef struct {
    const struct hc_eap_method *method;
    uint16_t pan;
    hc_random random;
    uint32_t unix_time; /* for certificates; keep it current, or set it to HC_NO_CLOCK */
    union {
        struct {
            hc_hecc2_secret key;
            uint8_t certificate[HC_HECC2_CERTIFICATE_BYTES];
            hc_hecc2_public authority;
        } certified;
        struct {
            hc_edwards_secret key;
            const hc_hash_algorithm *hash;
            hc_eap_known_key *known;
            size_t capacity;
        } published;
    } with;
} hc_eap_node;

/* The default: certified `hecc2` keys and forward secrecy. The authenticator's certificate has the
 * role of a roadside unit, and a peer's that of a vehicle. `seed` must never have been used. */
void hc_eap_setup(hc_eap_node *node, uint16_t pan, const uint8_t seed[32],
                  const hc_hecc2_secret *key, const uint8_t certificate[HC_HECC2_CERTIFICATE_BYTES],
                  const hc_hecc2_public *authority, uint32_t unix_time);

/* EAP-SCHNORR as published. WEAK: 79 bits, open to a man in the middle at first contact, no
 * forward secrecy, and no freshness. A peer needs room for one known key. */
void hc_eap_setup_weak_schnorr(hc_eap_node *node, uint16_t pan, const uint8_t seed[32],
                               const hc_edwards_secret *key, const hc_hash_algorithm *hash,
                               hc_eap_known_key *known, size_t capacity);

/* The 64-byte master session key and the other side's certificate; or, as published, a 20-byte
 * key and the other side's public key. */
typedef struct {
    uint8_t key[64], key_length, identity[HC_HECC2_CERTIFICATE_BYTES], identity_length;
} hc_eap_result;

/* The state of one peer, on either side. Its fields are private. */
typedef struct {
    bool active, due;
    uint8_t next, identifier, tries, frame[HC_EAP_FRAME_BYTES], frame_length;
    uint16_t peer;
    uint32_t sent_ms;
    struct {
        hc_eap_result result;
        union {
            struct {
                hc_hecc2_secret fresh;
                uint8_t transcript[32], secret[32];
            } certified;
            hc_edwards_public published;
        } with;
    } pending;
    hc_eap_result result;
} hc_eap_session;

/* A peer tries until it succeeds. Its result is NULL until then. */
void hc_eap_peer_start(const hc_eap_node *node, hc_eap_session *session, uint16_t address);
hc_status hc_eap_peer_receive(hc_eap_node *node, hc_eap_session *session, const uint8_t *frame,
                              size_t length);
size_t hc_eap_peer_poll(const hc_eap_node *node, hc_eap_session *session, uint32_t now_ms,
                        uint8_t frame[HC_EAP_FRAME_BYTES]);
const hc_eap_result *hc_eap_peer_result(const hc_eap_session *session);

/* `sessions` start zeroed, one for each peer at a time. Wipe one to forget its peer. */
typedef struct {
    hc_eap_node node;
    hc_eap_session *sessions;
    size_t capacity;
} hc_eap_authenticator;

hc_status hc_eap_authenticator_receive(hc_eap_authenticator *self, const uint8_t *frame,
                                       size_t length);
size_t hc_eap_authenticator_poll(hc_eap_authenticator *self, uint32_t now_ms,
                                 uint8_t frame[HC_EAP_FRAME_BYTES]);
/* A peer's last result stands until another exchange at its address succeeds. */
const hc_eap_result *hc_eap_authenticator_result(const hc_eap_authenticator *self, uint16_t peer);

#endif
