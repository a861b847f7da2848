/* The suite `hecc2`, to the bytes of docs/formats.md. About 125 bits of security.
 *
 * Every `random` argument takes fresh secret bytes. After a refusal the outputs are meaningless. */
#ifndef HC_HECC2_H
#define HC_HECC2_H

#include "hecate/genus2/divisor.h"
#include "hecate/status.h"

#define HC_HECC2_SIGNATURE_BYTES 48
#define HC_HECC2_CLAIMS_BYTES 27
#define HC_HECC2_CERTIFICATE_BYTES 59

/* For `now` on a device with no clock: it then accepts certificates that have expired. */
#define HC_NO_CLOCK 0

typedef enum { HC_ROLE_VEHICLE = 1, HC_ROLE_ROADSIDE_UNIT = 2 } hc_role;

/* Made only by hc_hecc2_load_public and hc_hecc2_extract. */
typedef struct {
    uint8_t bytes[32];
    hc_divisor point;
} hc_hecc2_public;

/* Give it to hc_wipe when done. */
typedef struct {
    uint8_t scalar[32], public_key[32];
} hc_hecc2_secret;

hc_status hc_hecc2_generate(hc_hecc2_secret *key, const uint8_t random[48]);
hc_status hc_hecc2_load_secret(hc_hecc2_secret *key, const uint8_t scalar[32]);
hc_status hc_hecc2_load_public(hc_hecc2_public *key, const uint8_t bytes[32]);

hc_status hc_hecc2_sign(uint8_t signature[HC_HECC2_SIGNATURE_BYTES], const hc_hecc2_secret *key,
                        const uint8_t *message, size_t length, const uint8_t random[16]);
hc_status hc_hecc2_verify(const uint8_t signature[HC_HECC2_SIGNATURE_BYTES],
                          const hc_hecc2_public *key, const uint8_t *message, size_t length);

hc_status hc_hecc2_agree(uint8_t secret[32], const hc_hecc2_secret *ours,
                         const hc_hecc2_public *theirs);
hc_status hc_hecc2_encapsulate(uint8_t secret[32], uint8_t encapsulation[32],
                               const hc_hecc2_public *key, const uint8_t random[48]);
hc_status hc_hecc2_decapsulate(uint8_t secret[32], const uint8_t encapsulation[32],
                               const hc_hecc2_secret *key);

/* Checks a certificate's version, issuer, role and period. `now` is Unix time. */
hc_status hc_hecc2_check_claims(const uint8_t certificate[HC_HECC2_CERTIFICATE_BYTES],
                                const hc_hecc2_public *authority, hc_role role, uint32_t now);

/* The certified key. Nothing is authenticated until a signature verifies under it. */
hc_status hc_hecc2_extract(hc_hecc2_public *key,
                           const uint8_t certificate[HC_HECC2_CERTIFICATE_BYTES],
                           const hc_hecc2_public *authority);

/* The applicant's last step. `request` is the key whose public half it sent. */
hc_status hc_hecc2_accept(hc_hecc2_secret *key, const hc_hecc2_secret *request,
                          const uint8_t certificate[HC_HECC2_CERTIFICATE_BYTES],
                          const uint8_t reply[32], const hc_hecc2_public *authority);

/* The authority's step. `certificate` comes with its claims filled in. */
hc_status hc_hecc2_issue(uint8_t certificate[HC_HECC2_CERTIFICATE_BYTES], uint8_t reply[32],
                         const hc_hecc2_secret *authority, const hc_hecc2_public *request,
                         const uint8_t random[16]);

#endif
