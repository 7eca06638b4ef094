/* What the quick loads and stores share. */
#ifndef DC_ADAPTERS_SIM_QUICK_TRANSFER_H
#define DC_ADAPTERS_SIM_QUICK_TRANSFER_H

#include "adapters/sim/machine/written.h"
#include "adapters/sim/quick/ops.h"

/* Of a wider access, each lane is quicker to look up than the summary of all between. */
enum { SIM_WIDEST_SUMMED = 16 << 10 };

#define sim_load_scattered SIM_IN_SET(sim_load_scattered, SIM_SET)
#define sim_store_scattered SIM_IN_SET(sim_store_scattered, SIM_SET)

/* For all 32 lanes, and words of 4 or 8 bytes with no sign to extend at addresses in SIM_ANY. */
sim_runner sim_load_scattered, sim_store_scattered;

/* The variable that holds an address, if the block has touched it. Its shadow may be stale. */
SIM_INLINE const sim_region *sim_touched_shared(sim_block *block, uint64_t address) {
    for (int i = 0; i < block->shared.count; i++)
        if (address - block->shared.at[i].region.base < block->shared.at[i].region.bytes)
            return &block->shared.at[i].region;
    return NULL;
}

/* After an access, which is critical if it has the flag. */
SIM_INLINE const sim_op *sim_go_on(sim_warp *warp, const sim_op *op, uint32_t flag) {
    if (op->flags & flag)
        sim_critical_point(warp);
    else
        sim_scheduling_point(warp);
    return op + 1;
}

/* Memory from cudaMalloc that may hold an address, if no more than a look tells and no journal
 * needs to hear of it. */
SIM_INLINE const sim_region *sim_plain_global(uint64_t address) {
    const sim_allocation *allocation = *sim_recent_allocation(address);
    return allocation && allocation->kind == SIM_DEVICE && !allocation->freed && !sim.keeps_journal
               ? &allocation->region
               : NULL;
}

#endif
