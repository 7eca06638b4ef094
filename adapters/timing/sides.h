/* The two sides of `time`: what is timed, and what it is set against. */
#ifndef DC_ADAPTERS_TIMING_SIDES_H
#define DC_ADAPTERS_TIMING_SIDES_H

#include "adapters/api/api.h"
#include "verifier/timing/points.h"

/* A zeroed one has no case. */
typedef struct dc_side {
    dc_request request; /* a copy, which borrows from the caller's */
    dc_plan plan;
    const char *suite;
    int first_point;
} dc_side;

/* Plans the side's request, and adds its points. The caller frees the plan, also after a failure.
 */
dc_status dc_plan_side(dc_side *side, bool is_rival, dc_timing *timing, dc_error *error);

/* Makes the second side out of the first and its "against", and pairs their points. */
dc_status dc_plan_rival(const dc_side *own, dc_side *rival, dc_timing *timing, dc_error *error);

/* bare.c: a case for each combination of the axes, of a command that has no operation. */
dc_status dc_plan_bare(const dc_request *request, dc_plan *plan, dc_error *error);

#endif
