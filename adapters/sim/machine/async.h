/* Asynchronous copies and mbarriers. A copy takes place as late as it may, when it is waited for,
 * so that a missing wait shows. */
#ifndef DC_ADAPTERS_SIM_MACHINE_ASYNC_H
#define DC_ADAPTERS_SIM_MACHINE_ASYNC_H

#include "adapters/sim/machine/warp.h"

/* A copy, or with no bytes the arrival of cp.async.mbarrier.arrive. */
typedef struct sim_copy {
    const sim_insn *insn;
    uint64_t to, from;
    uint32_t bytes, source_bytes; /* the rest become zeros */
    uint32_t lane, group;
    uint64_t mbarrier; /* the generic address of one that waits for it, or 0 */
} sim_copy;

/* All of a warp's. */
void sim_finish_copies(sim_warp *warp);

/* Those of the running warp's block that an mbarrier waits for. */
void sim_finish_copies_for(sim_warp *warp, uint64_t mbarrier);

/* Makes an mbarrier wait for a lane's copies so far, and then get an arrival. */
void sim_arrive_after_copies(sim_warp *warp, const sim_insn *insn, uint32_t lane,
                             uint64_t mbarrier);

/* Changes an mbarrier's counts, and moves to its next phase if they are complete. Returns the
 * state before. */
uint64_t sim_mbarrier_add(sim_warp *warp, const sim_insn *insn, uint32_t lane, uint64_t mbarrier,
                          int64_t expected, int64_t pending, int64_t bytes);

#endif
