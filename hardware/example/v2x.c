/* The use that Kamaraj (2024) has in mind, with a simulated processor in each station: a vehicle
 * authenticates to a roadside unit, gets another vehicle's key, and sends it an encrypted message.
 *
 * The cores do all the curve arithmetic. OpenSSL gives randomness, SHA-256 and AES. This shows the
 * driver at work; the protocol to deploy is the one in docs/protocol.md. */
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "hecate_hw.h"
#include "model.h"

enum { MAX_MESSAGE = 1024 };

typedef struct {
    const char *name;
    hecate_hw core;
    uint8_t secret_key[32];
    hecate_hw_point public_key;
    unsigned long cycles;
} station;

typedef struct {
    uint8_t bytes[32];
} digest;

static void require(bool holds, const char *what) {
    if (holds) return;
    fprintf(stderr, "failed: %s\n", what);
    exit(1);
}

static void charge(station *self, hecate_hw_status status) {
    require(status == HECATE_HW_OK, hecate_hw_describe(status));
    self->cycles += self->core.cycles;
}

static void draw(uint8_t scalar[32]) { require(RAND_bytes(scalar, 32) == 1, "randomness"); }

static digest mac(const void *key, int key_size, const void *data, size_t size) {
    digest out;
    require(HMAC(EVP_sha256(), key, key_size, data, size, out.bytes, NULL) != NULL, "HMAC");
    return out;
}

static bool same(digest a, digest b) { return CRYPTO_memcmp(&a, &b, sizeof a) == 0; }

static void power_up(station *self, const char *name) {
    /* On a board, the bus is hecate_hw_mapped(the core's address). */
    hecate_hw_bus bus = {model_read, model_write, model_new(1)};
    *self = (station){.name = name};
    charge(self, hecate_hw_open(&self->core, bus));
    draw(self->secret_key);
    charge(self, hecate_hw_multiply_base(&self->core, &self->public_key, self->secret_key));
}

/* A key that takes both the fresh point and one of the two stations' secret keys to compute. */
static digest session_key(station *self, const hecate_hw_point *peer, hecate_hw_point *fresh) {
    hecate_hw_point shared;
    charge(self, hecate_hw_multiply(&self->core, &shared, self->secret_key, peer));
    digest key = mac(fresh, sizeof *fresh, &shared, sizeof shared);
    OPENSSL_cleanse(&shared, sizeof shared);
    OPENSSL_cleanse(fresh, sizeof *fresh);
    return key;
}

/* Encrypts a random point to the peer. */
static digest offer(station *self, const hecate_hw_point *peer, hecate_hw_ciphertext *sent) {
    uint8_t scalar[32];
    hecate_hw_point fresh;
    draw(scalar);
    charge(self, hecate_hw_multiply_base(&self->core, &fresh, scalar));
    draw(scalar);
    charge(self, hecate_hw_encrypt(&self->core, sent, scalar, peer, &fresh));
    OPENSSL_cleanse(scalar, sizeof scalar);
    return session_key(self, peer, &fresh);
}

static digest take_offer(station *self, const hecate_hw_point *peer,
                         const hecate_hw_ciphertext *received) {
    hecate_hw_point fresh;
    charge(self, hecate_hw_decrypt(&self->core, &fresh, self->secret_key, received));
    return session_key(self, peer, &fresh);
}

/* AES-256-GCM in place. A key serves one message, so the nonce is fixed. */
static bool cipher(bool sealing, digest key, uint8_t *text, int size, uint8_t tag[16]) {
    const uint8_t nonce[12] = {0};
    int written;
    EVP_CIPHER_CTX *aes = EVP_CIPHER_CTX_new();
    bool done = aes && EVP_CipherInit_ex(aes, EVP_aes_256_gcm(), NULL, key.bytes, nonce, sealing) &&
                EVP_CipherUpdate(aes, text, &written, text, size) &&
                (sealing || EVP_CIPHER_CTX_ctrl(aes, EVP_CTRL_GCM_SET_TAG, 16, tag)) &&
                EVP_CipherFinal_ex(aes, text + size, &written) &&
                (!sealing || EVP_CIPHER_CTX_ctrl(aes, EVP_CTRL_GCM_GET_TAG, 16, tag));
    EVP_CIPHER_CTX_free(aes);
    return done;
}

/* The unit challenges the holder of a registered key. If the answer is right, it sends `wanted`. */
static bool authenticate(station *vehicle, const hecate_hw_point *claimed, station *unit,
                         const hecate_hw_point *wanted, hecate_hw_point *learnt) {
    hecate_hw_ciphertext challenge;
    digest at_unit = offer(unit, claimed, &challenge);
    digest at_vehicle = take_offer(vehicle, &unit->public_key, &challenge);
    if (!same(mac(&at_vehicle, 32, "answer", 6), mac(&at_unit, 32, "answer", 6))) return false;

    digest tag = mac(&at_unit, 32, wanted, sizeof *wanted);
    *learnt = *wanted;
    return same(tag, mac(&at_vehicle, 32, learnt, sizeof *learnt));
}

int main(int argc, char **argv) {
    if (argc != 2 || strlen(argv[1]) > MAX_MESSAGE) {
        fprintf(stderr, "error: give one message of at most %d bytes\n", MAX_MESSAGE);
        return 2;
    }
    station unit, a, b, impostor;
    power_up(&unit, "roadside unit");
    power_up(&a, "vehicle A");
    power_up(&b, "vehicle B");
    power_up(&impostor, "impostor");

    hecate_hw_point key_of_a, key_of_b, scratch;
    require(authenticate(&a, &a.public_key, &unit, &b.public_key, &key_of_b), "A's proof");
    puts("Vehicle A authenticates to the roadside unit, and gets B's key.");
    require(authenticate(&b, &b.public_key, &unit, &a.public_key, &key_of_a), "B's proof");
    puts("Vehicle B authenticates to the roadside unit, and gets A's key.");
    require(!authenticate(&impostor, &a.public_key, &unit, &b.public_key, &scratch), "impostor");
    puts("An impostor that claims to be A is refused.");

    uint8_t text[MAX_MESSAGE + 1], tag[16];
    int size = (int)strlen(argv[1]);
    hecate_hw_ciphertext header;
    memcpy(text, argv[1], (size_t)size);
    require(cipher(true, offer(&a, &key_of_b, &header), text, size, tag), "encryption");
    printf("A sends B %zu encrypted bytes.\n", sizeof header + (size_t)size + sizeof tag);
    require(cipher(false, take_offer(&b, &key_of_a, &header), text, size, tag), "decryption");
    printf("B reads: %.*s\n", size, (const char *)text);

    header.c1.y[31] ^= 1;
    hecate_hw_status status = hecate_hw_decrypt(&b.core, &scratch, b.secret_key, &header);
    require(status == HECATE_HW_NOT_ON_CURVE, "the check of a damaged point");
    printf("With one bit changed, B's core answers: %s.\n\n", hecate_hw_describe(status));

    station *stations[] = {&unit, &a, &b, &impostor};
    for (size_t i = 0; i < 4; i++) {
        printf("%-14s %7lu cycles\n", stations[i]->name, stations[i]->cycles);
        OPENSSL_cleanse(stations[i]->secret_key, 32);
        model_free(stations[i]->core.bus.context);
    }
    return 0;
}
