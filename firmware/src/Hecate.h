/* Hecate's firmware library, for C and for Arduino sketches. */
#ifndef HECATE_FIRMWARE_H
#define HECATE_FIRMWARE_H

#ifdef __cplusplus
extern "C" {
#endif

#include "hecate/eap.h"
#include "hecate/hecc2.h"
#include "hecate/messenger.h"
#include "hecate/messenger/keyboard.h"
#include "hecate/messenger/terminal.h"
#include "hecate/weak_edwards.h"

#ifdef __cplusplus
}
#endif

#endif
