/* The bits that a tree gives, under a model of how its additions round. */
#ifndef DC_VERIFIER_ORDER_ARITHMETIC_H
#define DC_VERIFIER_ORDER_ARITHMETIC_H

#include "verifier/order/tree.h"

#include <detcheck/base/dtype.h>

/* An accumulator is a floating-point dc_dtype, or the machine's long double. */
enum { DC_EXTENDED = DC_F64 + 1 };

const char *dc_accumulator_name(int accumulator);
int dc_accumulator_precision(int accumulator);

typedef struct dc_arithmetic {
    int accumulator;
    /* Sums of up to `inner_terms` terms have the accumulator `inner` instead. */
    int inner;
    int32_t inner_terms;
    /* The later operand is not converted to the accumulator first, as in C's `float += double`. */
    bool keeps_operand;
    /* A fused operation cuts its operands off `guard_bits` below the last place of the largest,
     * as matrix units do. It adds them exactly, and rounds to nearest or towards zero. */
    int guard_bits;
    bool truncates;
    bool by_reciprocal; /* a mean multiplies the sum, and does not divide it */
} dc_arithmetic;

typedef struct dc_slot {
    long double sum;
    int32_t terms;
} dc_slot;

/* `divisor` is that of a mean, or 0. `slots` has room for every term. */
uint64_t dc_tree_bits(const dc_tree *tree, const dc_arithmetic *arithmetic, dc_dtype dtype,
                      int64_t divisor, const double *values, dc_slot *slots);

#endif
