/* A case's errors against the lengths and the condition numbers of its groups, with their bounds.
 */
#ifndef DC_VERIFIER_PLOTS_CURVES_H
#define DC_VERIFIER_PLOTS_CURVES_H

#include "verifier/judge/ruling.h"

enum { DC_CURVE_BINS = 64 };

/* One element stands for its bin: that of the largest error, where any beyond its bound outranks
 * all within theirs. An empty bin has an `x` of 0. */
typedef struct dc_curve_point {
    double x, error, bound;
    int64_t element;
} dc_curve_point;

/* Starts zeroed. */
typedef struct dc_curves {
    /* As a share of the terms' total magnitude, so that a sum's bound depends on its length alone.
     * That of a mean is divided by the length, and a product's is its own. */
    dc_curve_point by_length[DC_CURVE_BINS];
    dc_curve_point by_condition[DC_CURVE_BINS]; /* in ulps */
} dc_curves;

/* Takes no notice of an element that has no bound, or no finite error. */
void dc_curves_add(dc_curves *curves, const dc_problem *problem, int64_t group,
                   const dc_exact *exact, const dc_ruling *ruling);

#endif
