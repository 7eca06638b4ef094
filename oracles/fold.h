/* A group's terms folded in one at a time. Taking a result leaves the fold as it is, so that a
 * scan costs one step an element. */
#ifndef DC_ORACLES_FOLD_H
#define DC_ORACLES_FOLD_H

#include "oracles/oracles.h"

#include <mpfr.h>

typedef struct dc_fold {
    dc_dtype dtype;
    dc_reduce reduce;
    dc_exact facts; /* about the terms so far */
    uint64_t word;  /* an integer's result, or the extreme among the terms that are not NaN */
    int64_t nans;
    int64_t zeros;
    int64_t negatives;             /* terms with the sign bit set */
    bool infinite[2];              /* whether +inf, and -inf, are among the terms */
    mpfr_t sum;                    /* wide enough never to round */
    mpfr_t lower, upper;           /* enclose the magnitude of a product */
    mpfr_t term, quotient, scaled; /* scratch */
} dc_fold;

void dc_fold_open(dc_fold *fold, dc_dtype dtype, dc_reduce reduce);
void dc_fold_close(dc_fold *fold);

/* Starts a group. A product is enclosed with `precision` bits. */
void dc_fold_start(dc_fold *fold, mpfr_prec_t precision);
void dc_fold_add(dc_fold *fold, uint64_t bits);

/* For at least one term. A product may come back DC_UNDECIDED: fold it again, more precisely. */
dc_exact dc_fold_result(dc_fold *fold);

/* Rounds the nonzero `x` once, to nearest with ties to even, with gradual underflow and overflow
 * to infinity. Sets `bits`, `value`, `residual` and `ulp_exponent`. */
void dc_round(dc_dtype dtype, mpfr_srcptr x, mpfr_ptr scratch, dc_exact *exact);

dc_bound dc_error_bound(const dc_problem *problem, const dc_exact *exact, dc_dtype accumulator);

#endif
