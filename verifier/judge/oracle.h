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

/* Stands for the grain of a sum whose `up` or `down` is 2^54 times it or more, so that it can round
 * in every type. */
enum { DC_FINEST_GRAIN = INT16_MIN };

/* What the oracle knows of one group. None of it depends on a contract. */
typedef struct dc_exact {
    /* The exact result is value + residual * 2^ulp_exponent. `value` is what `bits` holds, but
     * stays finite where that overflows. */
    long double value;
    /* How far partial results can go. Sums: the total of the positive terms, and of the negative
     * ones' magnitudes, rounded up to 53 bits. Products: that of the magnitudes above 1, and of the
     * nonzero ones below. */
    long double up;
    long double down;
    double residual;
    uint64_t bits;             /* correctly rounded, with NaN propagated */
    uint64_t bits_without_nan; /* of min and max, when NaN is ignored */
    int64_t terms;
    int64_t subnormal_terms;
    int32_t ulp_exponent;
    int16_t grain; /* every finite term is a multiple of 2^grain; see DC_FINEST_GRAIN */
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
    /* Fills in a dc_exact for each of `count` groups, whatever the caller's floating-point mode. */
    void (*solve)(const dc_problem *problem, int64_t first, int64_t count, dc_exact *exact);
    /* Only the bits of one batch row of a scatter, whose `size` elements `out` has room for, from
     * its index. Returns false if it has no short way to them. May be NULL. */
    bool (*answer_row)(const dc_problem *problem, int64_t row, void *out);
    /* For a floating-point sum, mean or product of at least one term. */
    dc_bound (*bound)(const dc_problem *problem, const dc_exact *exact, dc_dtype accumulator);
    const dc_grid_oracle *grids;
    /* With more groups than this, and short ones, it is asked for each again rather than kept. */
    int64_t most_kept;
    const struct dc_oracle *authority; /* that it is audited against, or NULL */
} dc_oracle;

#endif
