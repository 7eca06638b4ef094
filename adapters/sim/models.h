/* The devices that can be simulated. */
#ifndef DC_ADAPTERS_SIM_MODELS_H
#define DC_ADAPTERS_SIM_MODELS_H

#include <detcheck/base/error.h>

typedef struct sim_model {
    const char *name;
    const char *title;
    int arch; /* 90 for sm_90 */
    int sms;
    int threads_per_sm, blocks_per_sm;
    int shared_per_sm;
    int reserved_shared; /* that the system takes in each block */
    int memory_gib, l2_mib, clock_khz, memory_clock_khz, bus_bits;
} sim_model;

/* NULL after the last. */
const sim_model *sim_model_at(int number);

/* NULL gives the default one. */
dc_status sim_model_find(const char *name, const sim_model **model, dc_error *error);

/* How many such blocks an SM holds. Registers are assigned after PTX, so they set no limit here. */
int sim_blocks_per_sm(const sim_model *model, int threads, size_t shared_bytes);

#endif
