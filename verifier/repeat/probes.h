/* Running other values through a case's structure. */
#ifndef DC_VERIFIER_REPEAT_PROBES_H
#define DC_VERIFIER_REPEAT_PROBES_H

#include "verifier/repeat/controls.h"
#include "verifier/repeat/inquiry.h"

/* Each makes a solved subject, which the caller frees even when the case has ended. */
bool dc_make_control(dc_inquiry *inquiry, const dc_controls *controls, int64_t number,
                     dc_subject *control);
bool dc_make_constant(dc_inquiry *inquiry, uint64_t bits, dc_subject *probe);

/* Once they have run, says in the finding of `exact` how many held, and what they left out. */
void dc_describe_cover(dc_inquiry *inquiry, const dc_controls *controls);

/* Whether terms that are all 1 could show a narrow accumulator. */
bool dc_needs_ones(const dc_problem *problem);

#endif
