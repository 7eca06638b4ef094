/* The table through which an oracle gives exact results and error bounds. */
#ifndef DC_VERIFIER_JUDGE_ORACLE_H
#define DC_VERIFIER_JUDGE_ORACLE_H

#include "verifier/operations/problem.h"

enum {
    DC_HAS_NAN = 1,      /* among the terms */
    DC_HAS_INFINITY = 2, /* among the terms */
    DC_ONLY_NAN = 4,
    DC_IS_ZERO = 8,   /* the exact result is zero, not merely rounded to it */
    DC_UNDECIDED = 16 /* the oracle could not decide the rounding */
};

/* What the oracle knows of one group. None of it depends on a contract. */
typedef struct dc_exact {
    /* The exact result is value + residual * 2^ulp_exponent. `value` is what `bits` holds, but
     * stays finite where that overflows. */
    long double value;
    /* How far partial results can go. Sums: the total of the positive terms, and of the negative
     * ones' magnitudes. Products: that of the magnitudes above 1, and of the nonzero ones below. */
    long double up;
    long double down;
    double residual;
    uint64_t bits;             /* correctly rounded, with NaN propagated */
    uint64_t bits_without_nan; /* of min and max, when NaN is ignored */
    int64_t terms;
    int64_t subnormal_terms;
    int32_t ulp_exponent;
    int16_t grain; /* every finite term is a multiple of 2^grain */
    int16_t least; /* every nonzero term is at least 2^least */
    uint32_t flags;
} dc_exact;

typedef struct dc_bound {
    long double error;    /* of the accumulator's result, for any order */
    long double rounding; /* of the step from the accumulator to a narrower output */
    bool vacuous;         /* too wide to say anything */
    bool out_of_range;    /* some order overflows, or underflows a product */
} dc_bound;

typedef struct dc_grid_oracle dc_grid_oracle;

typedef struct dc_oracle {
    /* Fills in one dc_exact for each group, whatever the caller's floating-point mode. */
    void (*solve)(const dc_problem *problem, dc_exact *exact);
    /* For a floating-point sum, mean or product of at least one term. */
    dc_bound (*bound)(const dc_problem *problem, const dc_exact *exact, dc_dtype accumulator);
    const dc_grid_oracle *grids;
} dc_oracle;

#endif
