/* Why something was refused. */
#ifndef HC_STATUS_H
#define HC_STATUS_H

typedef enum {
    HC_OK,
    HC_MALFORMED,     /* wrong length, version or checksum */
    HC_BAD_KEY,       /* not a scalar or an element of the group, or a formula failed on it */
    HC_BAD_SIGNATURE,
    HC_BAD_TAG,       /* damaged, forged, or under another key */
    HC_REPLAYED,
    HC_UNEXPECTED,    /* well formed, but not for us or not now */
    HC_WRONG_ISSUER,
    HC_WRONG_ROLE,
    HC_EXPIRED,       /* outside the certificate's period */
    HC_KEY_CHANGED,   /* not the key stored at first contact */
    HC_TOO_LONG,
    HC_FULL,
    HC_NOT_PAIRED,
    HC_STORAGE_FAILED /* what was written did not read back */
} hc_status;

#endif
