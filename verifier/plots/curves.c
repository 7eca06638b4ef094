#include "verifier/plots/curves.h"

#include <math.h>

/* A bin for each power of two up to here, and then for every fourth. */
enum { FINE_BINS = 24 };

static void offer(dc_curve_point *curve, dc_curve_point point) {
    int binade = point.x < 2 ? 0 : point.x < INFINITY ? ilogb(point.x) : 1024;
    int bin = binade < FINE_BINS ? binade : FINE_BINS + (binade - FINE_BINS) / 4;
    dc_curve_point *kept = &curve[bin < DC_CURVE_BINS ? bin : DC_CURVE_BINS - 1];
    bool is_beyond = point.error > point.bound;
    bool was_beyond = kept->error > kept->bound;
    if (kept->x == 0 || (is_beyond == was_beyond ? point.error > kept->error : is_beyond))
        *kept = point;
}

void dc_curves_add(dc_curves *curves, const dc_problem *problem, int64_t group,
                   const dc_exact *exact, const dc_ruling *ruling) {
    dc_reduce reduce = problem->reduce;
    if (isnan(ruling->share) || !isfinite(ruling->error))
        return;
    double terms = (double)exact->terms;
    long double size = reduce == DC_PROD   ? fabsl(exact->value)
                       : reduce == DC_MEAN ? (exact->up + exact->down) / terms
                                           : exact->up + exact->down;
    if (size > 0)
        offer(curves->by_length, (dc_curve_point){terms, (double)(fabsl(ruling->error) / size),
                                                  (double)(ruling->bound / size), group});
    double condition = dc_condition(problem, exact);
    if (!isnan(condition) && !isnan(ruling->ulp))
        offer(curves->by_condition,
              (dc_curve_point){condition, ruling->ulp,
                               (double)(ruling->bound * dc_power_of_two(-exact->ulp_exponent)),
                               group});
}
