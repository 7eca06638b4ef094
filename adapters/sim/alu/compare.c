/* setp, set, slct and testp. */
#include "adapters/sim/alu/formats.h"

#include <math.h>

enum { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8 };

static bool holds(const sim_insn *insn, uint64_t x, uint64_t y) {
    /* What each comparison accepts, in the order of the opcode's variants. */
    static const unsigned char accepted[] = {0,
                                             EQUAL,
                                             LESS | GREATER,
                                             LESS,
                                             LESS | EQUAL,
                                             GREATER,
                                             GREATER | EQUAL,
                                             LESS,
                                             LESS | EQUAL,
                                             GREATER,
                                             GREATER | EQUAL,
                                             EQUAL | UNORDERED,
                                             LESS | GREATER | UNORDERED,
                                             LESS | UNORDERED,
                                             LESS | EQUAL | UNORDERED,
                                             GREATER | UNORDERED,
                                             GREATER | EQUAL | UNORDERED,
                                             LESS | EQUAL | GREATER,
                                             UNORDERED};
    const sim_type *type = insn->from;
    if (type->kind == 'f') {
        double a = sim_unpack(type, x, insn->flags & SIM_FTZ);
        double b = sim_unpack(type, y, insn->flags & SIM_FTZ);
        return accepted[insn->variant] & (a < b    ? LESS
                                          : a == b ? EQUAL
                                          : a > b  ? GREATER
                                                   : UNORDERED);
    }
    uint64_t bias = (uint64_t)(type->kind == 's') << 63;
    uint64_t a = sim_extend(type, x) ^ bias;
    uint64_t b = sim_extend(type, y) ^ bias;
    return accepted[insn->variant] & (a < b ? LESS : a == b ? EQUAL : GREATER);
}

static bool has_property(const sim_insn *insn, uint64_t bits) {
    double value = sim_unpack(insn->type, bits, false);
    bool subnormal = value != 0 && sim_unpack(insn->type, bits, true) == 0;
    const bool properties[] = {false,         isfinite(value), isinf(value),
                               !isnan(value), isnan(value),    isfinite(value) && !subnormal,
                               subnormal};
    return properties[insn->variant];
}

uint64_t sim_compare(const sim_insn *insn, const uint64_t x[4]) {
    if (insn->operation == SIM_TESTP)
        return has_property(insn, x[0]);
    if (insn->operation == SIM_SLCT)
        return x[!(insn->from->kind == 'f'
                       ? sim_unpack(insn->from, x[2], insn->flags & SIM_FTZ) >= 0
                       : (int32_t)x[2] >= 0)];
    /* q is the negation, or for a packed type the upper element's result. */
    bool second = insn->flags & SIM_SECOND;
    bool truth = second && insn->from->elements == 2 ? holds(insn, x[0] >> 16, x[1] >> 16)
                                                     : holds(insn, x[0], x[1]) != second;
    bool other = x[3] & 1;
    const bool combined[] = {truth, truth && other, truth || other, truth != other};
    if (insn->operation == SIM_SETP || !combined[insn->logic])
        return combined[insn->logic];
    return insn->type->kind == 'f' ? sim_round(insn->type, 1, SIM_RN, 0) : UINT64_MAX;
}
