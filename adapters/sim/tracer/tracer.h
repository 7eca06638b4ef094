/* Writing the trace. But for the first two, these are called only while `sim.tracing` is set. None
 * draws from the seed or changes the machine, so a traced run has the schedule of a plain one. */
#ifndef DC_ADAPTERS_SIM_TRACER_TRACER_H
#define DC_ADAPTERS_SIM_TRACER_TRACER_H

#include "adapters/sim/machine/warp.h"

/* Ends the trace under way. Unless `path` is NULL or empty, the next launch starts one there. */
void sim_trace_to(const char *path);
void sim_trace_launch(sim_launch *launch, sim_ticket ticket);

void sim_trace_block(sim_block *block);

/* Runs the instruction on the lanes of `mask`, which may be 0. */
void sim_trace_step(sim_warp *warp, const sim_insn *insn, uint32_t mask);

/* Around one lane's turn in an atomic instruction, on the bytes at `data`. */
void sim_trace_turn(const sim_insn *insn, uint32_t lane, const uint8_t *data);
void sim_trace_turn_end(const sim_insn *insn, uint32_t lane, const uint8_t *data, bool wrote);

/* Results that a waiting path has been given. `lanes` is its SIM_COLUMN_LANES, or NULL. */
void sim_trace_results(sim_warp *warp, const sim_path *path, const uint64_t *lanes);

/* Addresses are generic. */
void sim_trace_copy(sim_warp *warp, const sim_insn *insn, uint32_t mask, uint64_t to, uint64_t from,
                    uint64_t bytes);
void sim_trace_printing(sim_warp *warp, const sim_insn *insn, uint32_t lane, uint64_t address,
                        uint32_t bytes, uint64_t value);

/* One row of a copy or a fill. An address in no allocation is the host's. `delivered` is what has
 * reached the host, or NULL. */
void sim_trace_host_copy(sim_ticket ticket, const char *call, uint64_t to, uint64_t from,
                         uint64_t bytes, const uint8_t *delivered);

#endif
