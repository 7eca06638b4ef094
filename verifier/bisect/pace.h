/* Whether two commits differ in time, from as few runs in turns as will tell. */
#ifndef DC_VERIFIER_BISECT_PACE_H
#define DC_VERIFIER_BISECT_PACE_H

#include "verifier/bisect/bisection.h"

/* The rank test can tell nothing from fewer. */
enum { DC_FEWEST_PAIRS = 8 };

typedef struct dc_pacer {
    void *user;
    /* Runs the command once. It gives a positive time, or sets the commit's `skipped`. */
    dc_status (*sample)(void *user, dc_commit *commit, double *time, dc_error *error);
    double least;
    int64_t most_pairs; /* up to DC_MOST_SAMPLES_COMPARED, or 0 to choose */
} dc_pacer;

/* As a bench's `compare`. */
dc_status dc_compare_paces(const dc_pacer *pacer, dc_commit *before, dc_commit *after,
                           bool thorough, dc_shift *shift, dc_error *error);

#endif
