/* The authenticator asks, and repeats a request until it is answered or has failed. */
#include "hecate/eap/method.h"

static bool in_use(const hc_eap_session *session) {
    return session->active || session->due || session->result.key_length;
}

static hc_eap_session *find(const hc_eap_authenticator *self, uint16_t peer) {
    for (size_t i = 0; i < self->capacity; i++) {
        hc_eap_session *session = &self->sessions[i];
        if (in_use(session) && session->peer == peer) return session;
    }
    return NULL;
}

static hc_status start(hc_eap_authenticator *self, hc_eap_session *session, uint16_t peer) {
    if (session && session->active && session->next == 1) {
        session->due |= session->tries < TRIES;
        return HC_OK;
    }
    for (size_t i = 0; !session && i < self->capacity; i++) {
        if (!in_use(&self->sessions[i])) session = &self->sessions[i];
    }
    if (!session) return HC_FULL;
    hc_eap_conclude(session, false);
    session->peer = peer, session->identifier++;
    const hc_status status = hc_eap_queue_step(&self->node, session, 0);
    session->active = !status;
    return status;
}

static void finish(const hc_eap_node *node, hc_eap_session *session, bool success) {
    hc_eap_conclude(session, success);
    hc_eap_queue(session, node->pan, success ? SUCCESS : FAILURE, NULL, 0);
}

hc_status hc_eap_authenticator_receive(hc_eap_authenticator *self, const uint8_t *frame,
                                       size_t length) {
    hc_eap_node *node = &self->node;
    hc_eap_packet packet;
    hc_status status = hc_eap_parse(&packet, node->pan, frame, length);
    if (status) return status;
    hc_eap_session *session = find(self, packet.peer);
    if (packet.code == START) return start(self, session, packet.peer);
    if (packet.code != RESPONSE || !session || !session->active) return HC_UNEXPECTED;
    if (packet.identifier != session->identifier) return HC_UNEXPECTED;

    status = node->method->read(node, session, session->next, packet.message, packet.length);
    if (status) return status;
    if (session->next + 1 == MESSAGES) {
        finish(node, session, true);
        return HC_OK;
    }
    session->identifier++;
    return hc_eap_queue_step(node, session, session->next + 1);
}

size_t hc_eap_authenticator_poll(hc_eap_authenticator *self, uint32_t now_ms,
                                 uint8_t frame[HC_EAP_FRAME_BYTES]) {
    for (size_t i = 0; i < self->capacity; i++) {
        hc_eap_session *session = &self->sessions[i];
        if (session->active && !session->due && now_ms - session->sent_ms >= RETRY_MS) {
            session->due = true;
            if (session->tries >= TRIES) finish(&self->node, session, false);
        }
        if (session->due) return hc_eap_send(session, now_ms, frame);
    }
    return 0;
}

const hc_eap_result *hc_eap_authenticator_result(const hc_eap_authenticator *self, uint16_t peer) {
    const hc_eap_session *session = find(self, peer);
    return session ? hc_eap_peer_result(session) : NULL;
}
