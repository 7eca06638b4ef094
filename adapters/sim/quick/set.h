/* The files of this folder are built once for each instruction set. This is what the rest sees. */
#ifndef DC_ADAPTERS_SIM_QUICK_SET_H
#define DC_ADAPTERS_SIM_QUICK_SET_H

#include "adapters/sim/ptx/code.h"

/* An address is (register + fixed) & width, and its offset that less the base. */
typedef struct sim_bounds {
    uint64_t fixed, width, base;
    uint64_t last; /* offset, below 2^63 */
    int log_bytes; /* of the access, which must be aligned to its size */
} sim_bounds;

typedef struct sim_instruction_set {
    /* NULL if the spelling has only its scalar form. */
    const sim_loop *(*loop_for)(sim_token spelling);
    /* Makes the ops of a function that has been analysed. */
    void (*plan)(sim_function *function);
    /* Works out the offsets, and returns the lanes whose are allowed. They are dense if each lane's
     * bytes follow those of the lane before. */
    uint32_t (*within)(uint64_t *offsets, const uint64_t *registers, const sim_bounds *bounds,
                       bool *dense);
} sim_instruction_set;

extern const sim_instruction_set sim_set_plain, sim_set_avx2;

/* The one for this processor. */
extern sim_instruction_set sim_quick;

#endif
