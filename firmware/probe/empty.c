/* The base line for sizes. */
#include "probe.h"

const probe_operation probe_operations[] = {{NULL, NULL}};
