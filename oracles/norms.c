/* The L1, L2 and maximum norms: summed exactly in integers, one for each exponent, and rounded
 * once. */
#include "oracles/grids.h"

#include <math.h>
#include <mpfr.h>
#include <stdlib.h>
#include <string.h>

/* A double is its significand times 2^(field - BIAS). */
enum { BITS = 53, BIAS = 1075, FIELDS = 2048, BUCKETS = 2 * FIELDS + BITS + 1 };

/* Each number adds up to three products below 2^106, so a bucket holds those of this many. */
enum { MOST_RECENT = 1 << 19 };

struct dc_norm_sums {
    __int128 magnitudes[FIELDS], squares[BUCKETS];
    __int128 recent[2 * FIELDS]; /* squares too */
    int recent_count;
    double max;
};

typedef struct parts {
    int64_t significand;
    int field;
} parts;

static parts split(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    int field = (int)(bits >> (BITS - 1)) % FIELDS;
    int64_t significand = (int64_t)(bits << 12 >> 12 | (uint64_t)(field > 0) << (BITS - 1));
    /* Signs are random, so a branch would be costly. */
    return (parts){significand * (1 - 2 * (int64_t)(bits >> 63)), field + !field};
}

/* In two halves, so that there is room for any number of them. */
static void settle(dc_norm_sums *sums) {
    for (int i = 0; i < DC_COUNT(sums->recent); i++) {
        __int128 upper = sums->recent[i] >> BITS;
        sums->squares[i] += sums->recent[i] - upper * ((__int128)1 << BITS);
        sums->squares[i + BITS] += upper;
        sums->recent[i] = 0;
    }
    sums->recent_count = 0;
}

dc_norm_sums *dc_norms_open(void) {
    return calloc(1, sizeof(dc_norm_sums));
}

void dc_norms_add(dc_norm_sums *sums, const double *high, const double *low, int count) {
    if (sums->recent_count > MOST_RECENT - count)
        settle(sums);
    sums->recent_count += count;
    double most = sums->max;
    for (int i = 0; i < count; i++) {
        if (high[i] == 0)
            continue;
        parts a = split(fabs(high[i]));
        double size = fabs(high[i] + low[i]);
        most = size > most ? size : most;
        sums->magnitudes[a.field] += a.significand;
        sums->recent[a.field + a.field] += (__int128)a.significand * a.significand;
        if (low[i] == 0)
            continue;
        parts b = split(copysign(1, high[i]) * low[i]);
        sums->magnitudes[b.field] += b.significand;
        sums->recent[a.field + b.field + 1] += (__int128)a.significand * b.significand;
        sums->recent[b.field + b.field] += (__int128)b.significand * b.significand;
    }
    sums->max = most;
}

void dc_norms_merge(dc_norm_sums *sums, dc_norm_sums *part) {
    settle(part);
    for (int i = 0; i < FIELDS; i++)
        sums->magnitudes[i] += part->magnitudes[i];
    for (int i = 0; i < BUCKETS; i++)
        sums->squares[i] += part->squares[i];
    sums->max = fmax(sums->max, part->max);
    free(part);
}

static void total(mpfr_ptr sum, const __int128 *buckets, int count, int bias) {
    mpfr_t part;
    mpfr_init2(part, 64);
    mpfr_set_zero(sum, 1);
    for (int i = 0; i < count; i++) {
        if (!buckets[i])
            continue;
        mpfr_set_si_2exp(part, (long)(buckets[i] >> 64), i + 64 - bias, MPFR_RNDN);
        mpfr_add(sum, sum, part, MPFR_RNDN);
        mpfr_set_ui_2exp(part, (unsigned long)buckets[i], i - bias, MPFR_RNDN);
        mpfr_add(sum, sum, part, MPFR_RNDN);
    }
    mpfr_clear(part);
}

dc_norms dc_norms_close(dc_norm_sums *sums) {
    if (!sums)
        return (dc_norms){NAN, NAN, NAN};
    settle(sums);
    mpfr_t sum;
    mpfr_t root;
    mpfr_init2(sum, BUCKETS + 256);
    mpfr_init2(root, BITS);
    total(sum, sums->magnitudes, FIELDS, BIAS);
    dc_norms norms = {.l1 = mpfr_get_d(sum, MPFR_RNDN), .max = sums->max};
    total(sum, sums->squares, BUCKETS, 2 * BIAS);
    mpfr_sqrt(root, sum, MPFR_RNDN);
    norms.l2 = mpfr_get_d(root, MPFR_RNDN);
    mpfr_clears(sum, root, (mpfr_ptr)NULL);
    free(sums);
    return norms;
}
