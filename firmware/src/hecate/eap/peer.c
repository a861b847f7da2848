/* The peer answers. It never repeats a response unasked, and starts again after a silence. */
#include "hecate/eap/method.h"

#define SILENCE_MS ((TRIES + 1) * (uint32_t)RETRY_MS)

void hc_eap_peer_start(const hc_eap_node *node, hc_eap_session *session, uint16_t address) {
    hc_wipe(session, sizeof *session);
    session->active = true, session->peer = address;
    hc_eap_queue(session, node->pan, START, NULL, 0);
}

hc_status hc_eap_peer_receive(hc_eap_node *node, hc_eap_session *session, const uint8_t *frame,
                              size_t length) {
    hc_eap_packet packet;
    hc_status status = hc_eap_parse(&packet, node->pan, frame, length);
    if (status) return status;
    if (!session->active || packet.peer != session->peer) return HC_UNEXPECTED;
    const bool answered = session->next && packet.identifier == session->identifier;

    /* Success is not authenticated. It counts only once the method has checked the other side. */
    if (packet.code == SUCCESS && answered && session->next == MESSAGES) {
        hc_eap_conclude(session, true);
        return HC_OK;
    }
    if (packet.code != REQUEST) return HC_UNEXPECTED;
    if (answered) {
        session->due = true;
        return HC_OK;
    }
    if (session->next == MESSAGES) return HC_UNEXPECTED;
    status = node->method->read(node, session, session->next, packet.message, packet.length);
    if (status) return status;
    session->identifier = packet.identifier;
    return hc_eap_queue_step(node, session, session->next + 1);
}

size_t hc_eap_peer_poll(const hc_eap_node *node, hc_eap_session *session, uint32_t now_ms,
                        uint8_t frame[HC_EAP_FRAME_BYTES]) {
    const uint32_t patience = session->next ? SILENCE_MS : RETRY_MS;
    if (session->active && !session->due && now_ms - session->sent_ms >= patience) {
        hc_eap_peer_start(node, session, session->peer);
    }
    return hc_eap_send(session, now_ms, frame);
}

const hc_eap_result *hc_eap_peer_result(const hc_eap_session *session) {
    return session->result.key_length ? &session->result : NULL;
}
