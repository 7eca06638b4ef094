/* The L1, L2 and maximum norms: summed exactly in integers, one for each exponent, and rounded
 * once. */
#include "oracles/grids.h"

#include <math.h>
#include <mpfr.h>
#include <stdlib.h>
#include <string.h>

/* A double is its significand times 2^(field - BIAS). */
enum { BITS = 53, BIAS = 1075, FIELDS = 2048, BUCKETS = 2 * FIELDS + BITS + 1 };

struct dc_norm_sums {
    __int128 magnitudes[FIELDS], squares[BUCKETS];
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
    return (parts){value < 0 ? -significand : significand, field + !field};
}

/* In two halves, so that 2^70 of them fit. `shift` doubles it. */
static void add_product(dc_norm_sums *sums, parts a, parts b, int shift) {
    __int128 product = (__int128)a.significand * b.significand;
    __int128 upper = product >> BITS;
    sums->squares[a.field + b.field + shift] += product - upper * ((__int128)1 << BITS);
    sums->squares[a.field + b.field + shift + BITS] += upper;
}

dc_norm_sums *dc_norms_open(void) {
    return calloc(1, sizeof(dc_norm_sums));
}

void dc_norms_add(dc_norm_sums *sums, const double *high, const double *low, int count) {
    for (int i = 0; i < count; i++) {
        if (high[i] == 0)
            continue;
        parts a = split(fabs(high[i]));
        sums->max = fmax(sums->max, fabs(high[i] + low[i]));
        sums->magnitudes[a.field] += a.significand;
        add_product(sums, a, a, 0);
        if (low[i] == 0)
            continue;
        parts b = split(high[i] < 0 ? -low[i] : low[i]);
        sums->magnitudes[b.field] += b.significand;
        add_product(sums, a, b, 1);
        add_product(sums, b, b, 0);
    }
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
