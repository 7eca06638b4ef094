/* The search for the smallest input that still breaks the check that a case breaks. */
#ifndef DC_VERIFIER_SHRINK_SHRINK_H
#define DC_VERIFIER_SHRINK_SHRINK_H

#include "verifier/shrink/sample.h"
#include "verifier/study/study.h"

/* Start with the first group of fields, and the rest zeroed. */
typedef struct dc_shrinking {
    double budget;         /* seconds */
    bool failed;           /* the stored case did; otherwise it has a violation that is allowed */
    dc_cause stored_cause; /* which the case is repeated for, if it does not show at once */
    dc_progress progress;
    void *progress_user;

    int fault;           /* as in a dc_study */
    dc_cause cause;      /* of the case before it was shrunk */
    dc_sample *sample;   /* the smallest that was found, with the result of a whole check */
    dc_finding controls; /* what its controls alone make of `exact` */
    bool finished;       /* no step that the search knows makes it smaller */
    bool derived;        /* the fault needs the calls on other values that the judge makes */
    bool required;       /* the case only allowed the check */
    bool nan_pinned;     /* the case took either NaN policy */
    int tries, misses;   /* if repetitions cannot make the suite certain: its runs, and passes */
    int64_t trials;
    double seconds;
} dc_shrinking;

/* Checks the study's case again, and shrinks it. DC_UNABLE says that the fault did not come again.
 * The caller frees `shrinking->sample`, which refers to the study's kernel and options. */
dc_status dc_shrink_study(dc_study *study, dc_shrinking *shrinking, dc_error *error);

#endif
