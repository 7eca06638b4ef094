/* Floating-point arithmetic.
 *
 * Types below f64 are computed in double and rounded to odd, which has enough spare bits for any
 * second rounding to be right. f64 uses the host's own rounding modes. */
#include "adapters/sim/alu/formats.h"

#include <fenv.h>
#include <math.h>

/* `error` is what the nearest double lacks of the true result, or has its sign. */
static double to_odd(double nearest, double error) {
    uint64_t bits = sim_double_bits(nearest);
    if (!isfinite(nearest) || !(error < 0 || error > 0) || bits % 2)
        return nearest;
    return sim_as_double((error > 0) == (nearest > 0) ? bits + 1 : bits - 1);
}

static double odd_sum(double a, double b, sim_rounding rounding) {
    double sum = a + b;
    double from_b = sum - a;
    if (sum == 0 && rounding == SIM_RM)
        return -(-a - b);
    return to_odd(sum, (a - (sum - from_b)) + (b - from_b));
}

static double odd_quotient(double a, double b) {
    double quotient = a / b;
    return to_odd(quotient, fma(-quotient, b, a) * b);
}

static double narrow_result(int operation, double a, double b, double c, sim_rounding rounding) {
    switch (operation) {
    case SIM_PLUS:
        return odd_sum(a, b, rounding);
    case SIM_SUB:
        return odd_sum(a, -b, rounding);
    case SIM_MUL:
        return a * b;
    case SIM_MAD:
        return odd_sum(a * b, c, rounding);
    case SIM_DIV:
        return odd_quotient(a, b);
    case SIM_RCP:
        return odd_quotient(1, a);
    default:
        return to_odd(sqrt(a), fma(-sqrt(a), sqrt(a), a));
    }
}

static double double_result(int operation, double first, double second, double third,
                            sim_rounding rounding) {
    static const int modes[] = {
        [SIM_RZ] = FE_TOWARDZERO, [SIM_RM] = FE_DOWNWARD, [SIM_RP] = FE_UPWARD};
    /* Volatile, so that the arithmetic stays between the two changes of mode. */
    volatile double a = first, b = second, c = third, result;
    if (rounding > SIM_RN)
        fesetround(modes[rounding]);
    result = operation == SIM_PLUS  ? a + b
             : operation == SIM_SUB ? a - b
             : operation == SIM_MUL ? a * b
             : operation == SIM_MAD ? fma(a, b, c)
             : operation == SIM_DIV ? a / b
             : operation == SIM_RCP ? 1 / a
                                    : sqrt(a);
    if (rounding > SIM_RN)
        fesetround(FE_TONEAREST);
    return result;
}

static double extreme(const sim_insn *insn, double a, double b) {
    bool negative = (signbit(a) != 0) != (signbit(b) != 0);
    if (insn->flags & SIM_XORSIGN) {
        a = fabs(a);
        b = fabs(b);
    }
    bool a_is_less = a < b || (a == b && signbit(a));
    double result = a_is_less == (insn->operation == SIM_MIN) ? a : b;
    if (isnan(a) || isnan(b))
        result = insn->flags & SIM_NAN ? NAN : isnan(a) ? b : a;
    return insn->flags & SIM_XORSIGN && negative ? -result : result;
}

/* The approximate instructions give the correctly rounded result, which is within their bounds. */
static double result_of(const sim_insn *insn, double a, double b, double c) {
    switch (insn->operation) {
    case SIM_ABS:
        return fabs(a);
    case SIM_NEG:
        return -a;
    case SIM_MIN:
    case SIM_MAX:
        return extreme(insn, a, b);
    case SIM_RSQRT:
        return 1 / sqrt(a);
    case SIM_SIN:
        return sin(a);
    case SIM_COS:
        return cos(a);
    case SIM_LG2:
        return log2(a);
    case SIM_EX2:
        return exp2(a);
    case SIM_TANH:
        return tanh(a);
    default:
        /* div.approx multiplies by a reciprocal, which is lost where it would be subnormal. */
        if (insn->operation == SIM_DIV && insn->variant == 1 && fabs(b) > 0x1p126)
            return a * copysign(0, b);
        return (insn->type->bits == 64 ? double_result : narrow_result)(insn->operation, a, b, c,
                                                                        insn->rounding);
    }
}

uint64_t sim_float(const sim_insn *insn, const uint64_t x[4]) {
    const sim_type *type = insn->type;
    bool flush = insn->flags & SIM_FTZ;
    uint64_t sign = UINT64_C(1) << (type->bits - 1);
    if (insn->operation == SIM_COPYSIGN)
        return (x[0] & sign) | (x[1] & (sign - 1));
    /* The two rough f64 instructions work on the upper word alone. */
    uint64_t kept = flush && type->bits == 64 ? UINT64_MAX << 32 : UINT64_MAX;
    double result = result_of(insn, sim_unpack(type, x[0] & kept, flush),
                              sim_unpack(type, x[1], flush), sim_unpack(type, x[2], flush));
    if (type->bits == 64 && isnan(result))
        return kept & (insn->operation == SIM_DIV ? sim_double_result(result, x[0], x[1], 0)
                                                  : sim_double_result(result, x[1], x[2], x[0]));
    return sim_round(type, sim_clamp(result, insn->flags), insn->rounding, insn->flags) & kept;
}
