/* A set of the bytes of one allocation, and the hashes of what they hold. */
#ifndef DC_ADAPTERS_SIM_MACHINE_FOOTPRINT_H
#define DC_ADAPTERS_SIM_MACHINE_FOOTPRINT_H

#include "adapters/sim/journal.h"
#include "adapters/sim/machine/memory.h"

/* A zeroed one is empty. Free `bits`. */
typedef struct sim_footprint {
    uint8_t *bits; /* one for each byte */
    uint64_t low, high;
} sim_footprint;

void sim_footprint_add(sim_footprint *footprint, const sim_allocation *allocation, uint64_t offset,
                       uint64_t bytes);
void sim_footprint_join(sim_footprint *footprint, const sim_allocation *allocation,
                        const sim_footprint *other);

/* Empties it, and keeps its memory. */
void sim_footprint_clear(sim_footprint *footprint);

/* Fills in an entry's extent and hashes, and `content`, unless that is NULL, with the extent's
 * bytes. Never-written bytes count as zeros, and a pointer to the kernels' heap as its offset. */
void sim_footprint_digest(const sim_footprint *footprint, const sim_allocation *allocation,
                          sim_entry *entry, uint8_t *content);

#endif
