/* Keeping the journal. Without SIM_ENV_JOURNAL, none of this does anything. */
#ifndef DC_ADAPTERS_SIM_MACHINE_DEEDS_H
#define DC_ADAPTERS_SIM_MACHINE_DEEDS_H

#include "adapters/sim/machine/machine.h"

/* What one launch or copy has touched so far. */
typedef struct sim_deed sim_deed;

/* Takes the serials of `count` pieces of work that this thread submits, and returns the first. */
uint64_t sim_take_serials(int count);

/* NULL if there is no journal. `kernel` is NULL for a copy. */
sim_deed *sim_begin_deed(sim_ticket ticket, const sim_function *kernel, const char *call);

typedef enum sim_touch { SIM_READS, SIM_WRITES, SIM_DELIVERS } sim_touch;

/* `insn` is NULL for a copy. An address in no allocation is in shared memory or the host's. */
void sim_note_access(sim_deed *deed, const sim_insn *insn, sim_touch touch, uint64_t address,
                     uint64_t bytes);

/* `digest` is of all that one printf read. */
void sim_note_printing(sim_deed *deed, uint64_t digest);

/* Writes its entries, and frees it. */
void sim_end_deed(sim_deed *deed);

/* These write states: before memory is released, when no work is left, and at exit. */
void sim_note_release(sim_allocation *allocation);
void sim_note_rest(void);
void sim_note_exit(void);

#endif
