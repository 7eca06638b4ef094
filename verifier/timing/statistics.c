#include "verifier/timing/statistics.h"

#include <detcheck/base/array.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Each tail of the two intervals, and the normal quantile of the second. */
#define MEDIAN_TAIL 0.025
#define RATIO_TAIL 0.005
#define RATIO_QUANTILE 2.5758293035489

/* Up to here a test's distribution is counted, and beyond it taken to be normal. */
enum { MOST_COUNTED = 400 };

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double sort_for_median(double *values, int64_t count) {
    qsort(values, (size_t)count, sizeof *values, ascending);
    return count ? (values[(count - 1) / 2] + values[count / 2]) / 2 : NAN;
}

dc_status dc_estimate_median(const double *samples, int64_t count, dc_estimate *estimate,
                             dc_error *error) {
    double *sorted;
    DC_TRY(dc_allocate((void **)&sorted, count, sizeof *sorted, "the samples", error));
    if (count)
        memcpy(sorted, samples, sizeof *sorted * (size_t)count);
    *estimate = (dc_estimate){sort_for_median(sorted, count), NAN, NAN, count};
    /* The number of samples below the true median is binomial. */
    double log_term = -(double)count * log(2);
    double tail = 0;
    for (int64_t below = 0; 2 * below < count && (tail += exp(log_term)) <= MEDIAN_TAIL; below++) {
        estimate->low = sorted[below];
        estimate->high = sorted[count - 1 - below];
        log_term += log((double)(count - below) / (double)(below + 1));
    }
    free(sorted);
    return DC_OK;
}

/* How many values of a statistic lie in its lower tail. `ways` counts how each comes about. */
static int64_t in_tail(const double *ways, int64_t most) {
    double all = 0;
    double tail = 0;
    int64_t count = 0;
    for (int64_t i = 0; i <= most; i++)
        all += ways[i];
    while ((tail += ways[count]) <= RATIO_TAIL * all)
        count++;
    return count;
}

static int64_t in_normal_tail(int64_t most, double variance) {
    return (int64_t)fmax(floor((double)most / 2 - RATIO_QUANTILE * sqrt(variance) + 0.5), 0);
}

/* Each rank is in the sum or not. */
static int64_t signed_rank_tail(int64_t n) {
    int64_t most = n * (n + 1) / 2;
    double ways[MOST_COUNTED + 1] = {1};
    if (most > MOST_COUNTED)
        return in_normal_tail(most, (double)most * (double)(2 * n + 1) / 12);
    for (int64_t rank = 1; rank <= n; rank++)
        for (int64_t sum = most; sum >= rank; sum--)
            ways[sum] += ways[sum - rank];
    return in_tail(ways, most);
}

/* The ways are the coefficients of the product of (1 - q^(n + i)) / (1 - q^i), for i up to m. */
static int64_t rank_sum_tail(int64_t n, int64_t m) {
    int64_t most = n * m;
    double ways[MOST_COUNTED + 1] = {1};
    if (most > MOST_COUNTED)
        return in_normal_tail(most, (double)most * (double)(n + m + 1) / 12);
    for (int64_t i = 1; i <= m; i++) {
        for (int64_t u = most; u >= n + i; u--)
            ways[u] -= ways[u - n - i];
        for (int64_t u = i; u <= most; u++)
            ways[u] += ways[u - i];
    }
    return in_tail(ways, most);
}

/* The interval holds the shifts that the test does not reject. Frees `shifts`. */
static dc_ratio ratio_of(double *shifts, int64_t count, int64_t tail) {
    dc_ratio ratio = {exp(sort_for_median(shifts, count)), 0, INFINITY};
    if (tail) {
        ratio.low = exp(shifts[tail - 1]);
        ratio.high = exp(shifts[count - tail]);
    }
    free(shifts);
    return ratio;
}

static int64_t capped(int64_t count) {
    return count < DC_MOST_SAMPLES_COMPARED ? count : DC_MOST_SAMPLES_COMPARED;
}

dc_status dc_paired_ratio(const double *base, const double *other, int64_t count, dc_ratio *ratio,
                          dc_error *error) {
    double logs[DC_MOST_SAMPLES_COMPARED];
    double *shifts;
    int64_t n = capped(count);
    int64_t made = 0;
    DC_TRY(dc_allocate((void **)&shifts, n * (n + 1) / 2, sizeof *shifts, "the samples", error));
    for (int64_t i = 0; i < n; i++) {
        logs[i] = log(other[i] / base[i]);
        for (int64_t j = 0; j <= i; j++)
            shifts[made++] = (logs[i] + logs[j]) / 2;
    }
    *ratio = ratio_of(shifts, made, signed_rank_tail(n));
    return DC_OK;
}

dc_status dc_unpaired_ratio(const double *base, int64_t base_count, const double *other,
                            int64_t other_count, dc_ratio *ratio, dc_error *error) {
    double *shifts;
    int64_t n = capped(base_count);
    int64_t m = capped(other_count);
    DC_TRY(dc_allocate((void **)&shifts, n * m, sizeof *shifts, "the samples", error));
    for (int64_t i = 0; i < n * m; i++)
        shifts[i] = log(other[i % m] / base[i / m]);
    *ratio = ratio_of(shifts, n * m, rank_sum_tail(n, m));
    return DC_OK;
}

dc_ratio dc_inverse_ratio(dc_ratio ratio) {
    return (dc_ratio){1 / ratio.ratio, 1 / ratio.high, ratio.low > 0 ? 1 / ratio.low : INFINITY};
}

dc_slowdown dc_judge_ratio(dc_ratio ratio, double least) {
    if (ratio.low > 1 && ratio.ratio >= least)
        return DC_SLOWER;
    return ratio.high < least ? DC_NOT_SLOWER : DC_TOO_NOISY;
}

bool dc_ratio_is_settled(dc_ratio ratio, double least) {
    return ratio.low >= least || ratio.high < least;
}
