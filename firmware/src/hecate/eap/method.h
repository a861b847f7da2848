/* What the two roles, the two methods and the framing share. */
#ifndef HC_EAP_METHOD_H
#define HC_EAP_METHOD_H

#include "hecate/eap.h"

#define MAX_MESSAGE_BYTES 104
#define MESSAGES 4
/* Long enough for an MSP430 at 8 MHz to answer. */
#define RETRY_MS 4000
#define TRIES 4

/* A method is four messages; the authenticator writes 0 and 2. It fills session->pending, which a
 * refused message leaves as it was. */
struct hc_eap_method {
    hc_status (*write)(hc_eap_node *node, hc_eap_session *session, uint8_t step, uint8_t *message,
                       size_t *length);
    hc_status (*read)(hc_eap_node *node, hc_eap_session *session, uint8_t step,
                      const uint8_t *message, size_t length);
};

/* EAP's codes, and EAPOL-Start. */
typedef enum { START, REQUEST, RESPONSE, SUCCESS, FAILURE } hc_eap_code;

typedef struct {
    hc_eap_code code;
    uint16_t peer;
    uint8_t identifier;
    const uint8_t *message;
    size_t length;
} hc_eap_packet;

hc_status hc_eap_parse(hc_eap_packet *packet, uint16_t pan, const uint8_t *frame, size_t length);

/* Makes the session's next frame, and marks it due. */
void hc_eap_queue(hc_eap_session *session, uint16_t pan, hc_eap_code code, const uint8_t *message,
                  size_t length);
hc_status hc_eap_queue_step(hc_eap_node *node, hc_eap_session *session, uint8_t step);
size_t hc_eap_send(hc_eap_session *session, uint32_t now_ms, uint8_t frame[HC_EAP_FRAME_BYTES]);

/* Ends the exchange, and keeps its result if it succeeded. */
void hc_eap_conclude(hc_eap_session *session, bool success);

#endif
