#include "hecate/eap/method.h"

hc_status hc_eap_queue_step(hc_eap_node *node, hc_eap_session *session, uint8_t step) {
    uint8_t message[MAX_MESSAGE_BYTES];
    size_t length;
    const hc_status status = node->method->write(node, session, step, message, &length);
    if (status) return status;
    hc_eap_queue(session, node->pan, step % 2 ? RESPONSE : REQUEST, message, length);
    session->next = step + 1;
    return HC_OK;
}

size_t hc_eap_send(hc_eap_session *session, uint32_t now_ms, uint8_t frame[HC_EAP_FRAME_BYTES]) {
    if (!session->due) return 0;
    session->due = false, session->sent_ms = now_ms, session->tries++;
    hc_copy(frame, session->frame, session->frame_length);
    return session->frame_length;
}

void hc_eap_conclude(hc_eap_session *session, bool success) {
    if (success) session->result = session->pending.result;
    hc_wipe(&session->pending, sizeof session->pending);
    session->active = false;
}
