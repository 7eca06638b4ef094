/* The trace's file, and the records that are written once and then referred to. */
#ifndef DC_ADAPTERS_SIM_TRACER_TAPE_H
#define DC_ADAPTERS_SIM_TRACER_TAPE_H

#include "adapters/sim/machine/warp.h"
#include "adapters/sim/trace.h"

/* tape.c */

/* Sets `sim.tracing` if a file has been named, and this is the process that it is for. */
void sim_tape_start(void);

/* A zeroed record. When there is no room it is NULL, and the tracing ends. */
void *sim_tape_add(sim_record_kind kind, uint64_t bytes);
void *sim_tape_at(sim_ref ref);
sim_ref sim_tape_ref(const void *record);

/* The record that was written for a thing, in one of its aspects; 0 if there is none yet. */
sim_ref sim_tape_recall(uint64_t thing, uint64_t aspect);
void sim_tape_remember(uint64_t thing, uint64_t aspect, const void *record);

/* sites.c. These return NULL when there is no room. */

const sim_site *sim_site_of(const sim_insn *insn);

/* What an instruction does besides, or a call of the host's if `insn` is NULL. */
const sim_site *sim_side_site(sim_role role, const sim_insn *insn, const char *call);

/* Names the memory at a generic address, and returns its record, or NULL. */
const sim_traced_memory *sim_memory_at(sim_block *block, uint64_t address);

#endif
