/* Choosing among the forms of the arithmetic. */
#include "adapters/sim/alu/formats.h"

#include <math.h>

uint64_t sim_evaluate(const sim_insn *insn, const uint64_t x[4]) {
    if (insn->from->elements == 1 || insn->scalar == sim_convert || insn->operation == SIM_SETP)
        return insn->scalar(insn, x);
    const uint64_t upper[4] = {x[0] >> 16, x[1] >> 16, x[2] >> 16, x[3]};
    return insn->scalar(insn, upper) << 16 | (uint16_t)insn->scalar(insn, x);
}

static uint64_t add_singles(bool flushes, uint64_t a, uint64_t b) {
    static const sim_type single = {.bits = 32, .exponent_bits = 8, .fraction_bits = 23};
    if (!flushes)
        return sim_float_bits(sim_as_float(a) + sim_as_float(b));
    return sim_flush(&single, sim_float_bits(sim_as_float(sim_flush(&single, a)) +
                                             sim_as_float(sim_flush(&single, b))));
}

/* Global memory's adder leaves a signalling NaN as it is. */
static uint64_t add_doubles(bool is_global, uint64_t a, uint64_t b) {
    if (is_global && (isnan(sim_as_double(a)) || isnan(sim_as_double(b))))
        return isnan(sim_as_double(b)) ? b : a;
    return sim_double_result(sim_as_double(a) + sim_as_double(b), a, b, 0);
}

uint64_t sim_reduce(const sim_type *type, int variant, bool is_global, uint64_t old,
                    uint64_t operand) {
    static const int operations[] = {
        [SIM_ATOMIC_ADD] = SIM_PLUS, [SIM_ATOMIC_MIN] = SIM_MIN, [SIM_ATOMIC_MAX] = SIM_MAX};
    if (variant == SIM_ATOMIC_ADD && type == sim_f32)
        return add_singles(is_global, old, operand);
    uint64_t a = sim_low_bits(old, type->bits);
    uint64_t b = sim_low_bits(operand, type->bits);
    switch (variant) {
    case SIM_ATOMIC_INC:
        return a >= b ? 0 : a + 1;
    case SIM_ATOMIC_DEC:
        return a == 0 || a > b ? b : a - 1;
    case SIM_ATOMIC_AND:
        return a & b;
    case SIM_ATOMIC_OR:
        return a | b;
    case SIM_ATOMIC_XOR:
        return a ^ b;
    case SIM_ATOMIC_EXCH:
        return b;
    default:
        break;
    }
    if (variant == SIM_ATOMIC_ADD && type->bits >= 32)
        return type->kind == 'f' ? add_doubles(is_global, a, b) : a + b;
    sim_insn insn = {.type = type,
                     .from = type,
                     .operation = operations[variant],
                     .scalar = type->kind == 'f' ? sim_float : sim_integer};
    return sim_evaluate(&insn, (uint64_t[4]){old, operand});
}
