/* What `explain` found out about a case. All that it points to lies in its pool. */
#ifndef DC_VERIFIER_STUDY_EXPLANATION_H
#define DC_VERIFIER_STUDY_EXPLANATION_H

#include "verifier/base/pool.h"
#include "verifier/causes/cause.h"

#include <detcheck/types.h>

/* What an experiment's result means for the cause that it tests. */
typedef enum dc_bearing {
    DC_DESCRIBES, /* it tests none, and says where or when the fault shows */
    DC_SUPPORTS,
    DC_RULES_OUT,
    DC_UNTESTED /* it could not be carried out */
} dc_bearing;

extern const char *const dc_bearing_names[];

typedef struct dc_experiment {
    const char *name; /* a word that scripts can rely on, such as "controls" */
    const char *tried, *result;
    dc_bearing bearing;
    dc_cause cause;
} dc_experiment;

typedef struct dc_explanation {
    dc_pool pool;
    bool incomplete; /* something failed, such as an allocation */

    dc_diagnosis diagnosis; /* DC_NO_CAUSE if nothing is violated */
    bool tested;            /* an experiment supports it */
    dc_items experiments;

    /* What they measured. A number is -1 where it was not. */
    int64_t element;      /* of `values`, which was lost or counted twice */
    int64_t onset;        /* the shortest group that showed the fault */
    int64_t tile;         /* the terms that one block of a GPU takes */
    dc_dtype accumulator; /* the narrowest that was seen, or DC_DTYPE_NONE */

    const struct dc_ordering *ordering; /* of the additions, or NULL */
    const struct dc_race *race;         /* on the simulated GPU, or NULL */
} dc_explanation;

/* Copies the experiment and its texts. */
void dc_explanation_add(dc_explanation *explanation, dc_experiment experiment);

#endif
