/* What `time` writes to a store, and reads back as a baseline. */
#ifndef DC_VERIFIER_HISTORY_TIMINGS_H
#define DC_VERIFIER_HISTORY_TIMINGS_H

#include "verifier/history/runs.h"
#include "verifier/timing/points.h"

/* Replaces the points that the run has. Findings may be stored only once. */
dc_status dc_store_timing(dc_run_ref run, const dc_timing *timing, dc_error *error);

/* Gives each point the samples of the same case and workers: from that run, or with the id 0 from
 * the last finished one that timed it. `cpu` is this machine's. Fails if there is no timed point at
 * all. */
dc_status dc_read_earlier(dc_run_ref run, const char *cpu, dc_timing *timing, dc_error *error);

#endif
