// An authority certifies a vehicle, the vehicle signs, and a receiver checks both.
//
//   cc quick_start.c -o quick_start $(pkg-config --cflags --libs hecate)

#include <hecate.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static void check(HecateStatus status) {
  if (status == HECATE_OK) return;
  fprintf(stderr, "error: %s\n", hecate_last_error());
  exit(1);
}

int main(int argc, char **argv) {
  const char *name = argc > 1 ? argv[1] : "hecc2";
  const uint32_t now = (uint32_t)time(NULL);
  HecateSuite *suite;
  check(hecate_suite_new(name, &suite));

  HecateSecretKey *authority, *request, *vehicle;
  HecatePublicKey *authority_public, *request_public, *vehicle_public;
  check(hecate_secret_key_generate(suite, HECATE_SIGNING, &authority));
  check(hecate_secret_key_public(authority, &authority_public));
  check(hecate_secret_key_generate(suite, HECATE_SIGNING, &request));
  check(hecate_secret_key_public(request, &request_public));

  // Large enough for the post-quantum suites too. hecate_suite_property gives exact sizes.
  uint8_t certificate[8192], reply[256], signature[8192];
  size_t certificate_length = sizeof certificate, reply_length = sizeof reply;
  check(hecate_certificate_issue(authority, request_public, HECATE_VEHICLE, now, now + 3600,
                                 certificate, &certificate_length, reply, &reply_length));
  check(hecate_certificate_accept(authority_public, request, certificate, certificate_length, reply,
                                  reply_length, &vehicle));

  uint8_t message[] = "ice at km 12";
  size_t signature_length = sizeof signature;
  check(hecate_sign(vehicle, message, sizeof message, signature, &signature_length));

  check(hecate_certificate_key(authority_public, certificate, certificate_length, HECATE_VEHICLE,
                               now, &vehicle_public));
  check(hecate_verify(vehicle_public, message, sizeof message, signature, signature_length));
  printf("%s: a signature of %zu bytes verifies under a certificate of %zu\n", name,
         signature_length, certificate_length);

  message[0] ^= 1;
  if (hecate_verify(vehicle_public, message, sizeof message, signature, signature_length) !=
      HECATE_OK) {
    printf("with one bit altered: %s\n", hecate_last_error());
  }

  hecate_public_key_free(vehicle_public);
  hecate_public_key_free(request_public);
  hecate_public_key_free(authority_public);
  hecate_secret_key_free(vehicle);
  hecate_secret_key_free(request);
  hecate_secret_key_free(authority);
  hecate_suite_free(suite);
  return 0;
}
