/* A group's terms folded in one at a time. Taking a result leaves the fold as it is, so that a
 * scan costs one step an element. */
#ifndef DC_ORACLES_FOLD_H
#define DC_ORACLES_FOLD_H

#include "oracles/oracles.h"
#include "oracles/seen.h"

#include <mpfr.h>

/* Bits of a product's enclosure on the first try. */
enum { DC_FIRST_PRECISION = 128 };

typedef struct dc_fold {
    dc_dtype dtype;
    dc_reduce reduce;
    bool uses_mpfr; /* from the first group on whose result is rounded */
    mpfr_exp_t callers_emin, callers_emax;
    dc_seen seen;
    mpfr_t sides[2];      /* the magnitudes of a sum's positive and negative terms; never rounded */
    mpfr_t lower, upper;  /* enclose the magnitude of a product */
    long double up, down; /* of a product */
    mpfr_t sum, term, quotient, scaled; /* scratch */
} dc_fold;

/* Costs nothing until a group starts. Until it is closed, MPFR has its widest range. */
static inline void dc_fold_open(dc_fold *fold, dc_dtype dtype, dc_reduce reduce) {
    fold->dtype = dtype;
    fold->reduce = reduce;
    fold->uses_mpfr = false;
}

void dc_fold_close(dc_fold *fold);

/* Starts a group. A product is enclosed with `precision` bits. */
void dc_fold_start(dc_fold *fold, mpfr_prec_t precision);

/* For at least one term. A product may come back DC_UNDECIDED: fold it again, more precisely. */
dc_exact dc_fold_result(dc_fold *fold);

/* Takes a factor's magnitude into `up` or `down`, which stop far outside every type's range. */
static inline void dc_fold_reach(dc_fold *fold, long double magnitude) {
    if (magnitude > 1 && fold->up < 0x1p4000L)
        fold->up *= magnitude;
    if (magnitude < 1 && fold->down > 0x1p-4000L)
        fold->down *= magnitude;
}

/* Adds the terms of a group that the fold has not seen, and starts again while a product is
 * undecided and more precision may help. */
dc_exact dc_fold_finish(dc_fold *fold, const dc_problem *problem, int64_t group);

/* The result of a group without terms. */
dc_exact dc_empty_result(const dc_problem *problem);

/* Rounds the nonzero `x` once, to nearest with ties to even, with gradual underflow and overflow
 * to infinity. Sets `bits`, `value`, `residual` and `ulp_exponent`. */
void dc_round(dc_dtype dtype, mpfr_srcptr x, mpfr_ptr scratch, dc_exact *exact);

dc_bound dc_error_bound(const dc_problem *problem, const dc_exact *exact, dc_dtype accumulator);

#endif
