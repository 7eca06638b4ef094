/* An input that the shrinker holds, with the case that a suite would make of it. */
#ifndef DC_VERIFIER_SHRINK_SAMPLE_H
#define DC_VERIFIER_SHRINK_SAMPLE_H

#include "verifier/suite/attempt.h"

/* What a sample is made from. The arrays may be borrowed. */
typedef struct dc_draft {
    dc_case c;
    dc_settings params;
    dc_arrays inputs;
} dc_draft;

typedef struct dc_sample {
    dc_case c;
    dc_source source;
    dc_held_input input; /* prepared, and solved on demand */

    int64_t rotation; /* under a pinned NaN policy: rolled so far, `values` meets it */

    /* Of its last check by the whole judge, with the repetitions that `c` has. */
    dc_result result;
    dc_pool names;
} dc_sample;

dc_draft dc_draft_of(const dc_case *c, const dc_problem *problem);

/* Copies the arrays. DC_BAD_INPUT says that no suite could have this case. */
dc_status dc_sample_make(const dc_draft *draft, dc_sample **sample, dc_error *error);
void dc_sample_free(dc_sample *sample);

static inline const dc_problem *dc_sample_problem(const dc_sample *sample) {
    return &sample->input.subject.problem;
}

/* The elements of all of its arrays. */
int64_t dc_problem_elements(const dc_problem *problem);

#endif
