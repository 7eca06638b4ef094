#include "verifier/order/arithmetic.h"

#include <float.h>
#include <math.h>

const char *dc_accumulator_name(int accumulator) {
    if (accumulator == DC_EXTENDED)
        return LDBL_MANT_DIG == 64 ? "f80" : "f128";
    return dc_dtype_names[accumulator];
}

int dc_accumulator_precision(int accumulator) {
    return accumulator == DC_EXTENDED ? LDBL_MANT_DIG : dc_types[accumulator].precision;
}

static long double rounded(int type, long double value) {
    if (type == DC_EXTENDED)
        return value;
    if (type == DC_F64)
        return (double)value;
    if (type == DC_F32)
        return (float)value;
    return dc_decode((dc_dtype)type, dc_encode((dc_dtype)type, (double)value));
}

/* Rounding a sum of p-bit operands first to 2p + 2 bits or more changes nothing (Figueroa, 1995).
 * So double serves the narrower types, while long double would not serve f64. */
static long double sum_in(int type, long double a, long double b) {
    return type == DC_EXTENDED ? a + b : rounded(type, (double)a + (double)b);
}

static long double add(const dc_arithmetic *arithmetic, int type, dc_dtype dtype, long double a,
                       long double b) {
    a = rounded(type, a);
    if (arithmetic->keeps_operand && dc_accumulator_precision(type) < dc_types[dtype].precision)
        return rounded(type, sum_in((int)dtype, a, b));
    return sum_in(type, a, rounded(type, b));
}

/* To a multiple of the last of `bits` places of `largest`, towards zero. */
static long double cut(long double value, long double largest, int bits) {
    if (largest == 0 || !isfinite(largest))
        return value;
    int place = ilogbl(largest) - bits + 1;
    return ldexpl(truncl(ldexpl(value, -place)), place);
}

static long double fuse(const dc_arithmetic *arithmetic, int type, const dc_addition *steps,
                        int count, const dc_slot *slots) {
    int precision = dc_accumulator_precision(type);
    long double largest = fabsl(slots[steps->into].sum);
    for (int k = 0; k < count; k++)
        largest = fmaxl(largest, fabsl(slots[steps[k].from].sum));
    long double sum = cut(slots[steps->into].sum, largest, precision + arithmetic->guard_bits);
    for (int k = 0; k < count; k++)
        sum += cut(slots[steps[k].from].sum, largest, precision + arithmetic->guard_bits);
    return rounded(type, arithmetic->truncates ? cut(sum, sum, precision) : sum);
}

static long double mean_of(const dc_arithmetic *arithmetic, long double sum, int64_t divisor) {
    int type = arithmetic->accumulator;
    if (type == DC_EXTENDED)
        return arithmetic->by_reciprocal ? sum * (1.0L / divisor) : sum / divisor;
    if (arithmetic->by_reciprocal)
        return rounded(type, (double)sum * (double)rounded(type, 1.0 / (double)divisor));
    return (double)sum / (double)divisor;
}

uint64_t dc_tree_bits(const dc_tree *tree, const dc_arithmetic *arithmetic, dc_dtype dtype,
                      int64_t divisor, const double *values, dc_slot *slots) {
    const dc_addition *end = tree->steps + tree->terms - 1;
    for (int32_t term = 0; term < tree->terms; term++)
        slots[term] = (dc_slot){values[term], 1};
    for (const dc_addition *step = tree->steps; step < end;) {
        dc_slot *into = &slots[step->into];
        int count = 0;
        do
            into->terms += slots[step[count++].from].terms;
        while (step + count < end && step[count].fused);
        int type =
            into->terms <= arithmetic->inner_terms ? arithmetic->inner : arithmetic->accumulator;
        into->sum = count > 1 ? fuse(arithmetic, type, step, count, slots)
                              : add(arithmetic, type, dtype, into->sum, slots[step->from].sum);
        step += count;
    }
    long double result = divisor ? mean_of(arithmetic, slots[0].sum, divisor) : slots[0].sum;
    return dc_encode(dtype, (double)rounded((int)dtype, result));
}
