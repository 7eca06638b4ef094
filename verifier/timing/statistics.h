/* Medians and ratios of times, by ranks. Times have long tails, and no known distribution. */
#ifndef DC_VERIFIER_TIMING_STATISTICS_H
#define DC_VERIFIER_TIMING_STATISTICS_H

#include <detcheck/base/error.h>

/* The ratios use the first so many samples of each side. */
enum { DC_MOST_SAMPLES_COMPARED = 1000 };

/* A median with its 95% confidence interval. Under 6 samples have none, and the ends are NaN. */
typedef struct dc_estimate {
    double median, low, high;
    int64_t count;
} dc_estimate;

dc_status dc_estimate_median(const double *samples, int64_t count, dc_estimate *estimate,
                             dc_error *error);

/* Of `other` over `base`: the Hodges-Lehmann estimate, and the 99% confidence interval of the rank
 * test that goes with it. With too few samples for that, the interval is from 0 to infinity. */
typedef struct dc_ratio {
    double ratio, low, high;
} dc_ratio;

/* For positive samples that were taken in turns, by Wilcoxon's signed ranks. Each is set against
 * its partner, so a drift of the machine cancels. The interval needs 8 pairs. */
dc_status dc_paired_ratio(const double *base, const double *other, int64_t count, dc_ratio *ratio,
                          dc_error *error);

/* For positive samples that were taken apart, by Mann and Whitney's ranks. It needs 5 of each. */
dc_status dc_unpaired_ratio(const double *base, int64_t base_count, const double *other,
                            int64_t other_count, dc_ratio *ratio, dc_error *error);

dc_ratio dc_inverse_ratio(dc_ratio ratio);

typedef enum dc_slowdown { DC_NOT_SLOWER, DC_SLOWER, DC_TOO_NOISY } dc_slowdown;

/* Slower if the test finds it so and the ratio is at least `least`, which is above 1. Not slower if
 * the whole interval lies below that. */
dc_slowdown dc_judge_ratio(dc_ratio ratio, double least);

/* Whether more samples could hardly change that: the interval lies on one side of `least`. Stop
 * early only then, since looking again and again would otherwise find what is not there. */
bool dc_ratio_is_settled(dc_ratio ratio, double least);

#endif
