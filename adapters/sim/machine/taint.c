/* Which bits of a result depend on memory that was never written. Following single bits lets a
 * program fill a word field by field, or use the written half of what it has loaded. */
#include "adapters/sim/alu/alu.h"
#include "adapters/sim/machine/warp.h"

uint64_t sim_taint_of_logic(bool is_and, sim_value a, sim_value b) {
    uint64_t lets_a_through = is_and ? b.bits : ~b.bits;
    uint64_t lets_b_through = is_and ? a.bits : ~a.bits;
    return (a.taint & b.taint) | (a.taint & lets_a_through) | (b.taint & lets_b_through);
}

/* How many of the first operands are only moved about, as the others direct. */
static int moved_operands(const sim_insn *insn) {
    if (insn->scalar == sim_convert)
        return insn->type->kind != 'f' && insn->from->kind != 'f' && !(insn->flags & SIM_SAT);
    switch (insn->scalar == sim_bitwise ? insn->operation : -1) {
    case SIM_PACK:
        return 4;
    case SIM_SELP:
    case SIM_SHF:
    case SIM_BFI:
    case SIM_PRMT:
        return 2;
    case SIM_SHL:
    case SIM_SHR:
    case SIM_BREV:
    case SIM_BFE:
    case SIM_SZEXT:
        return 1;
    default:
        return 0;
    }
}

static uint64_t of_arithmetic(const sim_insn *insn, const sim_value x[4]) {
    bool is_integer = insn->scalar == sim_integer;
    int bits = insn->from->bits * insn->from->elements;
    uint64_t any = sim_low_bits(x[0].taint | x[1].taint | x[2].taint, bits) | (x[3].taint & 1);
    for (int i = 0;
         is_integer && i < 2 && (insn->operation == SIM_MUL || insn->operation == SIM_MAD); i++)
        if (!sim_low_bits(x[i].bits | x[i].taint, bits))
            any = sim_low_bits(x[2].taint, bits);
    /* The elements of a pair do not mix. */
    if (insn->scalar == sim_convert && insn->type->elements == 2 && insn->from->elements == 1)
        return (sim_low_bits(x[0].taint, bits) ? UINT64_MAX << insn->type->bits : 0) |
               (sim_low_bits(x[1].taint, bits) ? sim_low_bits(UINT64_MAX, insn->type->bits) : 0);
    if (insn->from->elements == 2 && insn->scalar != sim_convert && insn->operation != SIM_SETP)
        return (any >> 16 ? 0xffff0000 : 0) | (any & 0xffff ? 0xffff : 0);
    /* Carries only go upwards. */
    if (is_integer && (insn->operation == SIM_PLUS || insn->operation == SIM_SUB) &&
        !(insn->flags & (SIM_SAT | SIM_CARRY_OUT)))
        return any | -any;
    return any ? UINT64_MAX : 0;
}

uint64_t sim_taint_of_result(const sim_insn *insn, const sim_value x[4]) {
    int moved = moved_operands(insn);
    if (moved) {
        uint64_t operands[4];
        for (int i = 0; i < 4; i++) {
            if (i >= moved && sim_low_bits(x[i].taint, insn->operation == SIM_SELP ? 1 : 32))
                return UINT64_MAX;
            operands[i] = i < moved ? x[i].taint : x[i].bits;
        }
        return sim_evaluate(insn, operands);
    }
    switch (insn->scalar == sim_bitwise ? insn->operation : -1) {
    case SIM_AND:
    case SIM_OR:
        return sim_taint_of_logic(insn->operation == SIM_AND, x[0], x[1]);
    case SIM_MOV:
    case SIM_NOT:
    case SIM_XOR:
    case SIM_LOP3:
        return x[0].taint | x[1].taint | x[2].taint;
    default:
        return of_arithmetic(insn, x);
    }
}
