/* HELLO and WELCOME each carry a fresh share under a tag from the pairing's root key. Session keys
 * depend on both shares, so no frame of an earlier session, or an earlier boot, opens in this one.
 *
 * A HELLO can be replayed. So the end that answers keeps its session until a frame opens under the
 * new keys. */
#include "hecate/messenger/handshake.h"

enum { SHARE = 1, TAG = SHARE + 32, FRAME_BYTES = TAG + HC_TAG_BYTES };

/* A HELLO answers nothing, so its `hello` is its own share. */
static void tag(uint8_t out[32], const hc_messenger *self, uint8_t sender, const uint8_t *frame,
                const uint8_t hello[32]) {
    hc_derive(out, "messenger-tag",
              HC_SPANS({self->root, 32}, {&sender, 1}, {frame, TAG}, {hello, 32}));
}

static size_t write(const hc_messenger *self, uint8_t *frame, uint8_t type, const uint8_t share[32],
                    const uint8_t hello[32]) {
    uint8_t whole[32];
    frame[0] = type;
    hc_copy(frame + SHARE, share, 32);
    tag(whole, self, self->side, frame, hello);
    hc_copy(frame + TAG, whole, HC_TAG_BYTES);
    return FRAME_BYTES;
}

size_t hc_handshake_write_hello(hc_messenger *self, uint8_t *frame) {
    hc_mode_key *key = &self->call.key;
    if (!self->call.has_key && hc_mode_generate(key, self->mode, &self->random)) return 0;
    self->call.has_key = true;
    return write(self, frame, HELLO, key->share, key->share);
}

size_t hc_handshake_write_welcome(const hc_messenger *self, uint8_t *frame) {
    return write(self, frame, WELCOME, self->answer.share, self->answer.hello);
}

/* The first 16 bytes are the key that side 0 seals with, and the rest side 1's. */
static hc_status session_keys(uint8_t keys[32], const hc_messenger *self, const hc_mode_key *ours,
                              const uint8_t theirs[32]) {
    const hc_status status = hc_mode_agree(keys, self->mode, ours->secret, theirs);
    hc_derive(keys, "messenger-session",
              HC_SPANS({self->root, 32}, {keys, 32}, {self->side ? theirs : ours->share, 32},
                       {self->side ? ours->share : theirs, 32}));
    return status;
}

static hc_status read_hello(hc_messenger *self, const uint8_t hello[32]) {
    if (hc_equal(hello, self->answer.hello, 32)) {
        self->answer.due = self->answer.pending;
        return self->answer.pending ? HC_OK : HC_REPLAYED;
    }
    /* When both call at once, side 0's call stands. */
    if (self->call.active && self->side == 0) {
        self->due = true;
        return HC_OK;
    }
    hc_mode_key ours;
    uint8_t keys[32];
    hc_status status = hc_mode_generate(&ours, self->mode, &self->random);
    if (!status) status = session_keys(keys, self, &ours, hello);
    if (!status) {
        self->answer.pending = self->answer.due = true;
        hc_copy(self->answer.hello, hello, 32);
        hc_copy(self->answer.share, ours.share, 32);
        hc_copy(self->answer.keys, keys, 32);
    }
    hc_wipe(&ours, sizeof ours);
    hc_wipe(keys, sizeof keys);
    return status;
}

hc_status hc_handshake_read(hc_messenger *self, const uint8_t *frame, size_t length) {
    uint8_t bytes[32];
    if (length != FRAME_BYTES) return HC_MALFORMED;
    if (frame[0] == WELCOME && !self->call.has_key) return HC_UNEXPECTED;
    const uint8_t *hello = frame[0] == HELLO ? frame + SHARE : self->call.key.share;
    tag(bytes, self, self->side ^ 1, frame, hello);
    if (!hc_equal(bytes, frame + TAG, HC_TAG_BYTES)) return HC_BAD_TAG;
    if (frame[0] == HELLO) return read_hello(self, hello);

    const hc_status status = session_keys(bytes, self, &self->call.key, frame + SHARE);
    if (!status) hc_handshake_finish(self, bytes);
    hc_wipe(bytes, sizeof bytes);
    return status;
}

void hc_handshake_finish(hc_messenger *self, const uint8_t keys[32]) {
    hc_aes_start(&self->sealing, keys + 16 * self->side);
    hc_aes_start(&self->opening, keys + 16 * (self->side ^ 1));
    hc_zero(&self->session, sizeof self->session);
    self->session.live = self->due = true;
    self->out.fragment = self->out.tries = 0;
    self->in.ack_due = self->answer.pending = self->answer.due = false;
    hc_wipe(self->answer.keys, sizeof self->answer.keys);
    hc_wipe(&self->call, sizeof self->call);
    /* Its HELLO, if we answered one, is spent. That of a dropped answer may come again. */
    if (keys != self->answer.keys) hc_zero(self->answer.hello, sizeof self->answer.hello);
}
