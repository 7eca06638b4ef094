/* What the gates share: a ratio of two points' samples becomes a finding. */
#ifndef DC_VERIFIER_TIMING_GATES_H
#define DC_VERIFIER_TIMING_GATES_H

#include "verifier/timing/points.h"

dc_ratio dc_scaled_ratio(dc_ratio ratio, double factor);

/* `point` over `base`, or with NULL over its own earlier samples. Counts are the same each time,
 * and are taken as they are. */
dc_status dc_compare_points(const dc_timed *base, const dc_timed *point, dc_ratio *ratio,
                            dc_error *error);

/* For a gate that holds a ratio to a limit, the whole interval must lie on one side. */
void dc_judge_limit(dc_timing_finding *finding, dc_ratio ratio, double limit);

/* Adds a copy. A failure of a gate that the terms allow becomes DC_ALLOWED. */
dc_status dc_add_timing_finding(dc_timing *timing, dc_timing_finding *finding, dc_error *error);

#endif
