/* The hashes of EAP-SCHNORR, in the order of the paper's table. */
#include "hecate/symmetric/hash.h"

static const hc_hash_algorithm *const hashes[4] = {&hc_weak_md5, &hc_weak_sha1, &hc_sha256,
                                                   &hc_sha512};
