/* A simulated module. Each library that `flow/simulate.py` builds has these functions. */
#ifndef HECATE_MODEL_H
#define HECATE_MODEL_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Registers start with values drawn from the seed, which is not 0. Then comes a reset. */
void *model_new(int seed);
void model_free(void *model);
void model_settle(void *model);
void model_tick(void *model, uint32_t cycles);
/* Clock cycles since the model was made. */
uint64_t model_time(void *model);
/* The ports, in the order of `ports.inc`. */
void *model_port(void *model, size_t index);
/* Every register and memory of the module, as bytes. */
const void *model_state(void *model, size_t *size);

/* An AXI4-Lite manager, if the module is a subordinate. Both return the response code. */
int model_read(void *model, uint32_t offset, uint32_t *value);
int model_write(void *model, uint32_t offset, uint32_t value);

#ifdef __cplusplus
}
#endif

#endif
