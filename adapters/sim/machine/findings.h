/* Saying what went wrong, and where. Nothing here prints an address, which could differ from one
 * run to the next. */
#ifndef DC_ADAPTERS_SIM_MACHINE_FINDINGS_H
#define DC_ADAPTERS_SIM_MACHINE_FINDINGS_H

#include "adapters/sim/machine/warp.h"

/* Indented lines, without the last newline. */
typedef struct sim_lines {
    char text[2048];
} sim_lines;

/* describe.c */

/* The source line if the program has them, and the PTX line. */
sim_words sim_describe_location(const struct sim_unit *unit, sim_location location);
sim_lines sim_describe_line(const sim_insn *insn);

/* The kernel, the block and the thread, and then the line. */
sim_lines sim_describe_thread(const sim_warp *warp, const sim_insn *insn, uint32_t lane);

/* Starts with a newline, or is empty. */
sim_lines sim_describe_origin(const sim_warp *warp, uint32_t lane);

sim_words sim_describe_index(const sim_block *block, int thread);
sim_words sim_describe_address(const sim_warp *warp, uint64_t generic);

/* findings.c */

_Noreturn void sim_thread_finding(const char *kind, const sim_warp *warp, const sim_insn *insn,
                                  uint32_t lane, const char *format, ...) DC_PRINTF(5);

/* For an access to bytes that are not there, or no longer. */
_Noreturn void sim_report_stray(const sim_warp *warp, const sim_insn *insn, uint32_t lane,
                                uint64_t generic, uint32_t bytes, bool writes);

/* With where each warp is. */
_Noreturn void sim_report_warps(const char *kind, const char *what);

/* Notes that a thread stores a never-written value in global memory. That is a finding only if it
 * reaches the host. Returns the shadow for those bytes. */
uint8_t sim_witness(const sim_warp *warp, const sim_insn *insn, uint32_t lane, uint64_t address);

#endif
