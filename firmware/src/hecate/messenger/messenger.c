/* Messages go one part at a time, each repeated until it is acknowledged. */
#include "hecate/messenger/handshake.h"

/* The header is the nonce, which authenticates it at no cost. A part is small enough for its frame
 * to fit an Arduino's serial buffer and one Zigbee packet. */
enum { TYPE, COUNTER, ID = COUNTER + 4, INDEX = ID + 4, HEADER_BYTES };
#define PLACE_BYTES (HEADER_BYTES - ID)
#define PART_BYTES (HC_MESSENGER_FRAME_BYTES - HEADER_BYTES - HC_TAG_BYTES)
#define CONFIRM_INDEX 0xff

#define RETRY_MS 600
#define TRIES_BEFORE_CALLING 6
#define CALL_RETRY_MS 3000
#define GIVE_UP_MS 60000ul

hc_status hc_messenger_start(hc_messenger *self, const hc_pairing *pairing, const uint8_t seed[32],
                             hc_messenger_listener *listener, void *context) {
    uint8_t id[4];
    hc_wipe(self, sizeof *self);
    if (!hc_pairing_is_intact(pairing)) return HC_NOT_PAIRED;
    self->listener = listener, self->context = context;
    self->mode = (hc_mode)pairing->mode, self->side = pairing->side;
    const hc_status status =
        hc_mode_agree(self->root, self->mode, pairing->secret, pairing->theirs);
    if (status) return status;
    const uint8_t *shared = self->mode == HC_MODE_AES ? pairing->secret : self->root;
    hc_derive(self->root, "messenger-root", HC_SPANS({&pairing->mode, 1}, {shared, 32}));
    hc_copy(self->random.state, seed, 32);
    hc_random_draw(&self->random, id, sizeof id);
    self->out.id = hc_load_le32(id);
    self->call.active = self->due = true;
    return HC_OK;
}

hc_status hc_messenger_send(hc_messenger *self, const uint8_t *text, size_t length) {
    if (length > HC_MESSAGE_BYTES) return HC_TOO_LONG;
    if (self->out.used + 1 + length > sizeof self->outbox) return HC_FULL;
    if (!self->out.used) self->due = true;
    self->outbox[self->out.used] = (uint8_t)length;
    hc_copy(self->outbox + self->out.used + 1, text, length);
    self->out.used += (uint16_t)(1 + length);
    return HC_OK;
}

static void finish_message(hc_messenger *self, hc_messenger_event event) {
    const uint16_t size = 1u + self->outbox[0];
    self->listener(self->context, event, self->outbox + 1, self->outbox[0]);
    self->out.used -= size;
    hc_move(self->outbox, self->outbox + size, self->out.used);
    hc_wipe(self->outbox + self->out.used, size);
    self->out.id++, self->out.fragment = 0, self->out.timing = false;
}

static bool at_last_part(const hc_messenger *self) {
    return (self->out.fragment + 1u) * PART_BYTES >= self->outbox[0];
}

static void nonce_of(uint8_t nonce[HC_NONCE_BYTES], const uint8_t *frame) {
    hc_copy(nonce, frame, HEADER_BYTES);
    nonce[HEADER_BYTES] = nonce[HEADER_BYTES + 1] = 0;
}

/* Every frame has a new counter, even one that repeats a part. */
static size_t seal(hc_messenger *self, uint8_t *frame, uint8_t type, uint8_t length) {
    uint8_t nonce[HC_NONCE_BYTES];
    frame[TYPE] = type;
    hc_store_le32(frame + COUNTER, ++self->session.sent);
    nonce_of(nonce, frame);
    hc_ccm_seal(&self->sealing, nonce, NULL, 0, frame + HEADER_BYTES, length);
    if (self->session.sent == UINT32_MAX) self->session.live = false, self->call.active = true;
    return HEADER_BYTES + (size_t)length + HC_TAG_BYTES;
}

static size_t write_part(hc_messenger *self, uint8_t *frame) {
    hc_store_le32(frame + ID, self->out.id);
    frame[INDEX] = self->session.confirmed ? self->out.fragment : CONFIRM_INDEX;
    if (!self->session.confirmed) return seal(self, frame, CONFIRM, 0);
    const uint8_t start = (uint8_t)(self->out.fragment * PART_BYTES);
    const bool last = at_last_part(self);
    const uint8_t length = last ? (uint8_t)(self->outbox[0] - start) : PART_BYTES;
    hc_copy(frame + HEADER_BYTES, self->outbox + 1 + start, length);
    return seal(self, frame, last ? LAST_PART : PART, length);
}

size_t hc_messenger_poll(hc_messenger *self, uint32_t now_ms,
                         uint8_t frame[HC_MESSENGER_FRAME_BYTES]) {
    if (self->answer.due) {
        self->answer.due = self->due = false, self->sent_ms = now_ms;
        return hc_handshake_write_welcome(self, frame);
    }
    if (self->in.ack_due && self->session.live) {
        self->in.ack_due = false;
        hc_copy(frame + ID, self->in.ack, PLACE_BYTES);
        return seal(self, frame, ACK, 0);
    }
    if (self->out.used && !self->out.timing) self->out.timing = true, self->out.since_ms = now_ms;
    if (self->out.used && now_ms - self->out.since_ms >= GIVE_UP_MS) {
        finish_message(self, HC_UNCONFIRMED);
    }
    if (!self->call.active && self->session.confirmed && !self->out.used) return 0;
    if (!self->due && now_ms - self->sent_ms < (self->call.active ? CALL_RETRY_MS : RETRY_MS)) {
        return 0;
    }
    self->due = false, self->sent_ms = now_ms;
    /* The other end may have lost its keys. */
    if (!self->call.active && self->out.tries++ == TRIES_BEFORE_CALLING) self->call.active = true;
    return self->call.active ? hc_handshake_write_hello(self, frame) : write_part(self, frame);
}

static void read_ack(hc_messenger *self, const uint8_t *frame) {
    const bool current = hc_load_le32(frame + ID) == self->out.id;
    if (!self->out.used || !current || frame[INDEX] != self->out.fragment) return;
    self->out.tries = 0, self->out.timing = false, self->due = true;
    if (at_last_part(self)) {
        finish_message(self, HC_DELIVERED);
    } else {
        self->out.fragment++;
    }
}

/* Says whether to acknowledge the part. A message is delivered once, even if it is sent again in
 * a later session. */
static bool read_part(hc_messenger *self, const uint8_t *frame, const uint8_t *text,
                      uint8_t length) {
    if (self->in.any && hc_equal(frame + ID, self->in.last_id, 4)) return true;
    if (frame[INDEX] == 0) {
        hc_copy(self->in.id, frame + ID, 4);
        self->in.fragments = self->in.length = 0;
    } else if (!hc_equal(frame + ID, self->in.id, 4)) {
        return false;
    }
    if (frame[INDEX] != self->in.fragments) return frame[INDEX] < self->in.fragments;
    if (self->in.length + length > HC_MESSAGE_BYTES) return false;
    hc_copy(self->inbox + self->in.length, text, length);
    self->in.length += length, self->in.fragments++;
    if (frame[TYPE] == LAST_PART) {
        self->in.any = true;
        hc_copy(self->in.last_id, frame + ID, 4);
        self->listener(self->context, HC_RECEIVED, self->inbox, self->in.length);
        hc_wipe(self->inbox, self->in.length);
    }
    return true;
}

static bool opens(const hc_aes *key, const uint8_t *frame, uint8_t *text, uint8_t length) {
    uint8_t nonce[HC_NONCE_BYTES];
    nonce_of(nonce, frame);
    hc_copy(text, frame + HEADER_BYTES, length + (size_t)HC_TAG_BYTES);
    return !hc_ccm_open(key, nonce, NULL, 0, text, length);
}

static __attribute__((noinline)) bool opens_under_answer(hc_messenger *self, const uint8_t *frame,
                                                         uint8_t *text, uint8_t length) {
    hc_aes key;
    hc_aes_start(&key, self->answer.keys + 16 * (self->side ^ 1));
    const bool opened = opens(&key, frame, text, length);
    hc_wipe(&key, sizeof key);
    if (opened) hc_handshake_finish(self, self->answer.keys);
    return opened;
}

hc_status hc_messenger_receive(hc_messenger *self, const uint8_t *frame, size_t length) {
    uint8_t text[PART_BYTES + HC_TAG_BYTES];
    if (length < HEADER_BYTES + HC_TAG_BYTES || length > HC_MESSENGER_FRAME_BYTES) {
        return HC_MALFORMED;
    }
    if (frame[TYPE] == HELLO || frame[TYPE] == WELCOME) {
        return hc_handshake_read(self, frame, length);
    }
    const uint8_t size = (uint8_t)(length - HEADER_BYTES - HC_TAG_BYTES);
    if (!(self->session.live && opens(&self->opening, frame, text, size)) &&
        !(self->answer.pending && opens_under_answer(self, frame, text, size))) {
        return HC_BAD_TAG;
    }
    const uint32_t counter = hc_load_le32(frame + COUNTER);
    const bool fresh = counter > self->session.received;
    if (fresh) {
        self->session.received = counter;
        if (!self->session.confirmed) {
            self->session.confirmed = self->due = true, self->out.tries = 0;
            self->listener(self->context, HC_CONNECTED, text, 0);
        }
        if (frame[TYPE] == ACK) {
            read_ack(self, frame);
        } else if (frame[TYPE] == CONFIRM || read_part(self, frame, text, size)) {
            hc_copy(self->in.ack, frame + ID, PLACE_BYTES);
            self->in.ack_due = true;
        }
    }
    hc_wipe(text, size);
    return fresh ? HC_OK : HC_REPLAYED;
}
