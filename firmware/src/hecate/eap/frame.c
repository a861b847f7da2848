/* EAP (RFC 3748) in EAPOL, in the multiplexing element of IEEE 802.15.9, in an IEEE 802.15.4-2015
 * data frame. The authenticator is the PAN's coordinator, so its address is left out; so is the
 * sequence number, as EAP has its own. The longest published message then just fits. */
#include "hecate/eap/method.h"

#define TO_COORDINATOR 0xa301
#define FROM_COORDINATOR 0x2b01
#define HEADER_ENDS 0x3f00
#define MULTIPLEXED 0x9800
#define WHOLE_FRAME_FOR_KEY_MANAGEMENT 0x09
#define IEEE_802_1X 1
#define EAPOL_VERSION 2
#define EXPERIMENTAL 255

enum {
    CONTROL = 0, PAN = 2, PEER = 4, HEADER_END = 6, ELEMENT = 8, MULTIPLEX = 10, PROTOCOL = 11,
    EAPOL = 12, EAPOL_TYPE = 13, EAPOL_LENGTH = 14,
    EAP = 16, IDENTIFIER = 17, EAP_LENGTH = 18, TYPE = 20, MESSAGE = 21
};

static void put(uint8_t *to, unsigned value) {
    to[0] = (uint8_t)value, to[1] = (uint8_t)(value >> 8);
}

static uint16_t get(const uint8_t *from) { return (uint16_t)(from[0] | (unsigned)from[1] << 8); }

static uint16_t check_sequence(const uint8_t *bytes, size_t length) {
    uint16_t sum = 0;
    while (length--) {
        sum ^= *bytes++;
        for (uint8_t i = 0; i < 8; i++) sum = sum & 1 ? sum >> 1 ^ 0x8408 : sum >> 1;
    }
    return sum;
}

static size_t emit(uint8_t frame[HC_EAP_FRAME_BYTES], uint16_t pan, const hc_eap_packet *packet) {
    const bool upwards = packet->code == START || packet->code == RESPONSE;
    const bool typed = packet->code == REQUEST || packet->code == RESPONSE;
    const size_t end = typed ? MESSAGE + packet->length : packet->code == START ? EAP : TYPE;
    hc_zero(frame, MESSAGE);
    put(frame + CONTROL, upwards ? TO_COORDINATOR : FROM_COORDINATOR);
    put(frame + PAN, pan);
    put(frame + PEER, packet->peer);
    put(frame + HEADER_END, HEADER_ENDS);
    put(frame + ELEMENT, MULTIPLEXED | (unsigned)(end - MULTIPLEX));
    frame[MULTIPLEX] = WHOLE_FRAME_FOR_KEY_MANAGEMENT, frame[PROTOCOL] = IEEE_802_1X;
    frame[EAPOL] = EAPOL_VERSION, frame[EAPOL_TYPE] = packet->code == START;
    frame[EAPOL_LENGTH + 1] = frame[EAP_LENGTH + 1] = (uint8_t)(end - EAP);
    frame[EAP] = (uint8_t)packet->code, frame[IDENTIFIER] = packet->identifier;
    frame[TYPE] = EXPERIMENTAL;
    if (typed) hc_copy(frame + MESSAGE, packet->message, packet->length);
    put(frame + end, check_sequence(frame, end));
    return end + 2;
}

/* A packet has one frame, so the way to check every field is to emit it again. */
hc_status hc_eap_parse(hc_eap_packet *packet, uint16_t pan, const uint8_t *frame, size_t length) {
    uint8_t expected[HC_EAP_FRAME_BYTES];
    if (length < EAP + 2 || length > HC_EAP_FRAME_BYTES) return HC_MALFORMED;
    *packet = (hc_eap_packet){START, get(frame + PEER), 0, NULL, 0};
    if (!frame[EAPOL_TYPE]) {
        if (frame[EAP] > FAILURE) return HC_MALFORMED;
        packet->code = (hc_eap_code)frame[EAP], packet->identifier = frame[IDENTIFIER];
    }
    if (packet->code == REQUEST || packet->code == RESPONSE) {
        if (length < MESSAGE + 2) return HC_MALFORMED;
        packet->message = frame + MESSAGE, packet->length = length - MESSAGE - 2;
    }
    if (emit(expected, get(frame + PAN), packet) != length || !hc_equal(expected, frame, length)) {
        return HC_MALFORMED;
    }
    return get(frame + PAN) == pan ? HC_OK : HC_UNEXPECTED;
}

void hc_eap_queue(hc_eap_session *session, uint16_t pan, hc_eap_code code, const uint8_t *message,
                  size_t length) {
    const hc_eap_packet packet = {code, session->peer, session->identifier, message, length};
    session->frame_length = (uint8_t)emit(session->frame, pan, &packet);
    session->due = true, session->tries = 0;
}
