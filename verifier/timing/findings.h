/* From samples to estimates, curves and findings. */
#ifndef DC_VERIFIER_TIMING_FINDINGS_H
#define DC_VERIFIER_TIMING_FINDINGS_H

#include "verifier/timing/points.h"

/* Fills in what the points' samples give, and replaces the findings. With a `heat` that is not -1,
 * it looks at the points of that alone. */
dc_status dc_find_timing(dc_timing *timing, int heat, dc_error *error);

/* Whether scaling is judged between worker counts of this point's kind. */
bool dc_can_scale(const dc_timed *point);

/* The gravest of the points and the findings: DC_FAIL, DC_ERROR, DC_INCONCLUSIVE or DC_PASS. Times
 * of the other side alone are no pass, and under `strict` neither is a run with an untimed point or
 * a skipped gate. */
dc_verdict dc_timing_verdict(const dc_timing *timing, bool strict);

#endif
