// The C interface as a C program meets it, mistakes included. scripts/checks/c.sh runs it.

#include <hecate.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ASSERT(condition)                                                                 \
  do {                                                                                    \
    if (!(condition)) {                                                                   \
      fprintf(stderr, "line %d: %s (%s)\n", __LINE__, #condition, hecate_last_error()); \
      exit(1);                                                                            \
    }                                                                                     \
  } while (0)
#define OK(call) ASSERT((call) == HECATE_OK)

#define SECOND 1000000000ULL
#define START (1767225600 * SECOND)

static const uint8_t kText[] = "text";

static size_t property(const HecateSuite *suite, const char *name) {
  size_t value;
  OK(hecate_suite_property(suite, name, &value));
  return value;
}

// A key that has been stored and read again, with its public half.
static void stored_pair(const HecateSuite *suite, uint32_t purpose, HecateSecretKey **key,
                        HecatePublicKey **public_key) {
  HecateSecretKey *fresh;
  HecatePublicKey *fresh_public;
  uint8_t bytes[256];
  size_t length = sizeof bytes;
  OK(hecate_secret_key_generate(suite, purpose, &fresh));
  OK(hecate_secret_key_export(fresh, bytes, &length));
  OK(hecate_secret_key_load(suite, bytes, length, key));
  length = sizeof bytes;
  OK(hecate_secret_key_public(fresh, &fresh_public));
  OK(hecate_public_key_export(fresh_public, bytes, &length));
  ASSERT(length == property(suite, purpose ? "encryption_key_bytes" : "public_key_bytes"));
  ASSERT(hecate_public_key_load(suite, purpose, bytes, length - 1, public_key) == HECATE_INVALID_KEY);
  ASSERT(*public_key == NULL);
  OK(hecate_public_key_load(suite, purpose, bytes, length, public_key));
  hecate_secret_key_free(fresh);
  hecate_public_key_free(fresh_public);
}

static void signatures_and_certificates(const HecateSuite *suite) {
  HecateSecretKey *key;
  HecatePublicKey *public_key, *named;
  stored_pair(suite, HECATE_SIGNING, &key, &public_key);
  uint8_t signature[256], certificate[256], reply[256];
  size_t length = 0;
  ASSERT(hecate_sign(key, NULL, 0, NULL, &length) == HECATE_BUFFER_TOO_SMALL);
  ASSERT(length == property(suite, "signature_bytes"));
  OK(hecate_sign(key, kText, 4, signature, &length));
  ASSERT(hecate_verify(public_key, kText, 3, signature, length) == HECATE_INVALID_SIGNATURE);
  ASSERT(hecate_verify(public_key, NULL, 4, signature, length) == HECATE_INVALID_ARGUMENT);
  ASSERT(hecate_verify(public_key, kText, SIZE_MAX, signature, length) == HECATE_INVALID_ARGUMENT);

  const HecateSigned good = {public_key, kText, 4, signature, length};
  const HecateSigned batch[] = {good, good, {public_key, kText, 3, signature, length}};
  bool valid[3];
  OK(hecate_verify_batch(suite, batch, 2, NULL));
  ASSERT(hecate_verify_batch(suite, batch, 3, valid) == HECATE_INVALID_SIGNATURE);
  ASSERT(valid[0] && valid[1] && !valid[2]);

  size_t reply_length = length = 0;
  ASSERT(hecate_certificate_issue(key, public_key, HECATE_ROADSIDE, 10, 20, NULL, &length, NULL,
                                  &reply_length) == HECATE_BUFFER_TOO_SMALL);
  ASSERT(length == property(suite, "certificate_bytes"));
  ASSERT(reply_length == property(suite, "reply_bytes"));
  OK(hecate_certificate_issue(key, public_key, HECATE_ROADSIDE, 10, 20, certificate, &length, reply,
                              &reply_length));
  ASSERT(hecate_certificate_key(public_key, certificate, length, HECATE_ROADSIDE, 20, &named) ==
         HECATE_INVALID_CERTIFICATE);
  ASSERT(hecate_certificate_key(public_key, certificate, length, HECATE_VEHICLE, 19, &named) ==
         HECATE_INVALID_CERTIFICATE);
  OK(hecate_certificate_key(public_key, certificate, length, HECATE_ROADSIDE, 19, &named));
  hecate_public_key_free(named);
  hecate_public_key_free(public_key);
  hecate_secret_key_free(key);
}

static void encryption_and_agreement(const HecateSuite *suite) {
  HecateSecretKey *a, *b;
  HecatePublicKey *a_public, *b_public;
  stored_pair(suite, HECATE_ENCRYPTION, &a, &a_public);
  stored_pair(suite, HECATE_ENCRYPTION, &b, &b_public);
  uint8_t sealed[256], one[32], other[32];
  size_t sealed_length = sizeof sealed, length = sizeof one;
  OK(hecate_encrypt(a_public, kText, 4, sealed, &sealed_length));
  ASSERT(sealed_length == 4 + property(suite, "ciphertext_overhead_bytes"));
  ASSERT(hecate_decrypt(b, sealed, sealed_length, one, &length) == HECATE_INVALID_CIPHERTEXT);
  OK(hecate_decrypt(a, sealed, sealed_length, one, &length));
  ASSERT(length == 4 && memcmp(one, kText, 4) == 0);
  length = sizeof one;
  OK(hecate_agree(a, b_public, one, &length));
  OK(hecate_agree(b, a_public, other, &length));
  ASSERT(length == 32 && memcmp(one, other, 32) == 0);
  hecate_secret_key_free(a);
  hecate_secret_key_free(b);
  hecate_public_key_free(a_public);
  hecate_public_key_free(b_public);
}

// A roadside unit and a vehicle on a perfect link, in steps of 10 ms.
typedef struct {
  HecateStation *stations[2];
  struct { int station; uint64_t at, token; } timers[64];
  int timer_count, joined, delivered;
  uint64_t checksum;
  HecateMoment moment;
} World;

static const uint8_t kAddresses[2][6] = {{2, 0, 0, 0, 0, 1}, {2, 0, 0, 0, 0, 2}};

static void obey(World *world, int i) {
  for (HecateOutput output; hecate_station_next(world->stations[i], &output);) {
    if (output.kind == HECATE_SET_TIMER) {
      ASSERT(world->timer_count < 64);
      world->timers[world->timer_count].station = i;
      world->timers[world->timer_count].at = output.time_ns;
      world->timers[world->timer_count++].token = output.value;
    } else if (output.kind == HECATE_SEND) {
      for (size_t at = 0; at < output.payload_length; at++) {
        world->checksum = 31 * world->checksum + output.payload[at];
      }
      OK(hecate_station_receive(world->stations[1 - i], &world->moment, kAddresses[i],
                                output.address, output.payload, output.payload_length));
      obey(world, 1 - i);
    } else if (output.kind == HECATE_NOTE) {
      world->joined += strcmp(output.name, "joined") == 0;
      world->delivered += strcmp(output.name, "report_delivered") == 0;
    }
  }
}

// Gives a checksum of all that was sent.
static uint64_t run(const HecateSuite *suite, const char *settings, const uint64_t *seed) {
  HecateDeployment *deployment;
  World world = {.moment = {.now_ns = START}};
  OK(hecate_deployment_new(suite, settings, seed, &deployment));
  for (int i = 0; i < 2; i++) {
    OK(hecate_station_new(deployment, i ? HECATE_VEHICLE : HECATE_ROADSIDE, kAddresses[i], START,
                          START + 10 * SECOND, &world.stations[i]));
    OK(hecate_station_start(world.stations[i], &world.moment));
  }
  hecate_deployment_free(deployment);
  obey(&world, 0);
  obey(&world, 1);
  for (; world.moment.now_ns < START + 10 * SECOND; world.moment.now_ns += SECOND / 100) {
    for (int t = 0; t < world.timer_count; t++) {
      if (world.timers[t].at > world.moment.now_ns) continue;
      const int i = world.timers[t].station;
      OK(hecate_station_timer(world.stations[i], &world.moment, world.timers[t].token));
      world.timers[t] = world.timers[--world.timer_count];
      obey(&world, i);
    }
  }
  ASSERT(world.joined == 1 && world.delivered > 0);

  HecateStation *vehicle = world.stations[1];
  HecateOutput output;
  OK(hecate_station_receive(vehicle, &world.moment, kAddresses[0], kAddresses[1], kText, 4));
  ASSERT(hecate_station_next(vehicle, &output) && strcmp(output.name, "refused") == 0);
  OK(hecate_station_undelivered(vehicle, &world.moment, kAddresses[0]));
  const HecateMoment wrong[] = {{.now_ns = START}, {.now_ns = 5}, {.now_ns = 2 * START, .x = NAN}};
  for (int i = 0; i < 3; i++) {
    ASSERT(hecate_station_timer(vehicle, &wrong[i], 0) == HECATE_INVALID_ARGUMENT);
  }
  hecate_station_free(world.stations[0]);
  hecate_station_free(vehicle);
  return world.checksum;
}

static void mistakes(void) {
  HecateSuite *suite;
  HecateDeployment *deployment;
  HecateSecretKey *key;
  size_t value;
  ASSERT(hecate_suite_new("hec2", &suite) == HECATE_UNKNOWN_SUITE && suite == NULL);
  ASSERT(strstr(hecate_last_error(), "hecc2"));
  ASSERT(hecate_suite_new(NULL, &suite) == HECATE_INVALID_ARGUMENT);
  ASSERT(hecate_suite_new("\xff", &suite) == HECATE_INVALID_ARGUMENT);
  ASSERT(hecate_suite_new("ecc", NULL) == HECATE_INVALID_ARGUMENT);
  ASSERT(hecate_secret_key_generate(NULL, HECATE_SIGNING, &key) == HECATE_INVALID_ARGUMENT);
  OK(hecate_suite_new("ecc", &suite));
  ASSERT(hecate_secret_key_generate(suite, 7, &key) == HECATE_INVALID_ARGUMENT);
  ASSERT(hecate_suite_property(suite, "colour", &value) == HECATE_INVALID_ARGUMENT);
  const char *settings[] = {"{", "{\"beacons\": 1}", "{\"beacon_hz\": -1}"};
  for (int i = 0; i < 3; i++) {
    ASSERT(hecate_deployment_new(suite, settings[i], NULL, &deployment) == HECATE_INVALID_SETTINGS);
  }
  const uint64_t seed = 1;
  ASSERT(run(suite, "{\"envelope\": \"ieee1609.2\"}", &seed) != run(suite, NULL, &seed));
  ASSERT(!hecate_station_next(NULL, NULL));
  hecate_station_free(NULL);
  hecate_suite_free(suite);
}

int main(void) {
  const char *names[] = {"ecc", "hecc2", "hecc3"};
  const uint64_t seed = 7;
  for (int i = 0; i < 3; i++) {
    HecateSuite *suite;
    OK(hecate_suite_new(names[i], &suite));
    signatures_and_certificates(suite);
    encryption_and_agreement(suite);
    ASSERT(run(suite, NULL, &seed) == run(suite, "{}", &seed));
    ASSERT(run(suite, NULL, NULL) != run(suite, NULL, NULL));
    hecate_suite_free(suite);
  }
  mistakes();
  printf("the C interface of Hecate %s passed\n", hecate_version());
  return 0;
}
