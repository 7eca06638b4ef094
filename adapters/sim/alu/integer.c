/* Integer arithmetic. */
#include "adapters/sim/alu/alu.h"

enum { LO = 1, HI, WIDE };

static __int128 value_of(const sim_type *type, uint64_t bits) {
    return type->kind == 's' ? (__int128)sim_signed(bits, type->bits)
                             : (__int128)sim_low_bits(bits, type->bits);
}

/* a + b + carry, or with SIM_CARRY_OUT the carry of that. */
static uint64_t sum(const sim_insn *insn, uint64_t a, uint64_t b, uint64_t carry) {
    int bits = insn->type->bits;
    if (insn->flags & SIM_CARRY_OUT)
        return (
            uint64_t)(((unsigned __int128)sim_low_bits(a, bits) + sim_low_bits(b, bits) + carry) >>
                      bits);
    if (!(insn->flags & SIM_SAT))
        return a + b + carry;
    int64_t exact = (int64_t)(int32_t)a + (int32_t)b + (int64_t)carry;
    return (uint64_t)(exact < INT32_MIN ? INT32_MIN : exact > INT32_MAX ? INT32_MAX : exact);
}

static uint64_t product(const sim_insn *insn, const uint64_t x[4]) {
    sim_type type = *insn->type;
    bool narrow = insn->operation == SIM_MAD24;
    type.bits = narrow ? 24 : type.bits;
    unsigned __int128 whole =
        (unsigned __int128)value_of(&type, x[0]) * (unsigned __int128)value_of(&type, x[1]);
    return (uint64_t)(insn->variant != HI ? whole : whole >> (narrow ? 16 : type.bits));
}

uint64_t sim_integer(const sim_insn *insn, const uint64_t x[4]) {
    __int128 a = value_of(insn->type, x[0]);
    __int128 b = value_of(insn->type, x[1]);
    __int128 extreme = (a < b) == (insn->operation == SIM_MIN) ? a : b;
    switch (insn->operation) {
    case SIM_PLUS:
    case SIM_ADDC:
        return sum(insn, x[0], x[1], x[3] & 1);
    case SIM_SUB:
    case SIM_SUBC:
        /* The manual calls the flag a borrow, but it is the carry of a + ~b + 1: nvcc's own 128-bit
         * division reads it with addc. */
        return sum(insn, x[0], ~x[1], insn->operation == SIM_SUB || x[3] & 1);
    case SIM_DIV:
        return b ? (uint64_t)(a / b) : UINT64_MAX;
    case SIM_REM:
        return b ? (uint64_t)(a % b) : UINT64_MAX;
    case SIM_ABS:
        return (uint64_t)(a < 0 ? -a : a);
    case SIM_NEG:
        return -x[0];
    case SIM_MIN:
    case SIM_MAX:
        return insn->flags & SIM_RELU && extreme < 0 ? 0 : (uint64_t)extreme;
    case SIM_SAD:
        return x[2] + (uint64_t)(a < b ? b - a : a - b);
    default:
        return sum(insn, product(insn, x), x[2], x[3] & 1);
    }
}

static int64_t field(const sim_type *type, uint64_t word, int number, int bits) {
    word >>= number * bits;
    return type->kind == 's' ? sim_signed(word, bits) : (int64_t)sim_low_bits(word, bits);
}

uint64_t sim_video(const sim_insn *insn, const uint64_t x[4]) {
    bool is_dot = insn->operation == SIM_DP4A || insn->operation == SIM_DP2A;
    uint64_t result = is_dot || insn->variant ? x[2] : 0;
    int parts = insn->operation == SIM_DP2A || insn->operation == SIM_VABSDIFF2 ? 2 : 4;
    int bits = 32 / parts;
    for (int i = 0; i < parts; i++) {
        if (is_dot) {
            result += (uint64_t)(field(insn->type, x[0], i, bits) *
                                 field(insn->from, x[1], i + (insn->variant == HI ? 2 : 0), 8));
            continue;
        }
        uint64_t distance =
            (uint64_t)llabs(field(insn->from, x[0], i, bits) -
                            field(insn->third ? insn->third : insn->from, x[1], i, bits));
        result += insn->variant ? distance : sim_low_bits(distance, bits) << bits * i;
    }
    return result;
}
