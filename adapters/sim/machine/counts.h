/* Counts that stand in for time: how many atomics meet at an address, and how many must try again.
 */
#ifndef DC_ADAPTERS_SIM_MACHINE_COUNTS_H
#define DC_ADAPTERS_SIM_MACHINE_COUNTS_H

#include "adapters/sim/embedding.h"

/* Forgets the counts so far, and sets `sim.counts_atomics`. */
void sim_start_counting(bool on);

/* `address` is 0 outside global memory. */
void sim_count_atomic(uint64_t address, bool failed);

sim_counts sim_counted(void);

#endif
