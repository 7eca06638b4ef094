/* Logic, shifts and bit fields. */
#include "adapters/sim/alu/alu.h"

static uint64_t look_up(const uint64_t x[4]) {
    uint64_t result = 0;
    for (int row = 0; row < 8; row++)
        if (x[3] >> row & 1)
            result |=
                (row & 4 ? x[0] : ~x[0]) & (row & 2 ? x[1] : ~x[1]) & (row & 1 ? x[2] : ~x[2]);
    return result;
}

static uint64_t permute(int mode, const uint64_t x[4]) {
    static const uint16_t selectors[][4] = {
        {0x3210, 0x4321, 0x5432, 0x6543}, {0x5670, 0x6701, 0x7012, 0x0123},
        {0x0000, 0x1111, 0x2222, 0x3333}, {0x3210, 0x3211, 0x3222, 0x3333},
        {0x0000, 0x1110, 0x2210, 0x3210}, {0x1010, 0x3232, 0x1010, 0x3232}};
    uint64_t bytes = x[1] << 32 | (uint32_t)x[0];
    uint64_t selector = mode ? selectors[mode - 1][x[2] & 3] : x[2];
    uint64_t result = 0;
    for (int i = 0; i < 4; i++, selector >>= 4) {
        uint64_t byte = bytes >> 8 * (selector & 7) & 0xff;
        result |= (selector & 8 ? (byte >> 7) * 0xff : byte) << 8 * i;
    }
    return result;
}

static uint64_t nth_set_bit(uint32_t mask, uint32_t base, int32_t offset) {
    int64_t left = offset ? llabs(offset) : 1;
    for (uint32_t place = base; place<32; place += offset> 0 ? 1 : UINT32_MAX) {
        if (mask >> place & 1 && --left == 0)
            return place;
        if (!offset)
            break;
    }
    return UINT32_MAX;
}

static uint64_t shift_right(const sim_type *type, uint64_t value, uint64_t amount) {
    if (type->kind == 's')
        return (uint64_t)((int64_t)value >> (amount < 63 ? amount : 63));
    return amount < 64 ? value >> amount : 0;
}

static uint64_t extract(const sim_type *type, uint64_t value, uint64_t place, int length) {
    uint64_t shifted = shift_right(type, value, place);
    return !length             ? 0
           : type->kind == 's' ? (uint64_t)sim_signed(shifted, length)
                               : sim_low_bits(shifted, length);
}

/* A count of bits under .clamp or .wrap. */
static int amount_of(const sim_insn *insn, uint64_t operand) {
    return insn->flags & SIM_CLAMP && (uint32_t)operand > 31 ? 32 : (int)(operand & 31);
}

static uint64_t reverse(uint64_t a) {
    a = (a & UINT64_MAX / 3) << 1 | (a >> 1 & UINT64_MAX / 3);
    a = (a & UINT64_MAX / 5) << 2 | (a >> 2 & UINT64_MAX / 5);
    return __builtin_bswap64((a & UINT64_MAX / 17) << 4 | (a >> 4 & UINT64_MAX / 17));
}

static uint64_t count_or_find(const sim_insn *insn, uint64_t a) {
    int bits = insn->type->bits;
    if (insn->operation == SIM_POPC)
        return (uint64_t)__builtin_popcountll(a);
    if (insn->operation == SIM_BREV)
        return reverse(a) >> (64 - bits);
    a = insn->type->kind == 's' && (int64_t)a < 0 ? ~a : a;
    int top = a ? 63 - __builtin_clzll(a) : -1;
    return (uint64_t)(insn->operation == SIM_CLZ || (a && insn->flags & SIM_SHIFTAMT)
                          ? bits - 1 - top
                          : top);
}

static uint64_t pack(const sim_insn *insn, const uint64_t x[4]) {
    int bits = insn->type->bits / insn->elements;
    uint64_t result = 0;
    for (int i = 0; i < insn->elements && i < 4; i++)
        result |= sim_low_bits(x[i], bits) << i * bits;
    return result;
}

uint64_t sim_bitwise(const sim_insn *insn, const uint64_t x[4]) {
    uint64_t a = sim_extend(insn->type, x[0]);
    uint64_t pair = x[1] << 32 | (uint32_t)x[0];
    uint64_t place = x[2] & 0xff;
    switch (insn->operation) {
    case SIM_PACK:
        return pack(insn, x);
    case SIM_SELP:
        return x[~x[2] & 1];
    case SIM_AND:
        return x[0] & x[1];
    case SIM_OR:
        return x[0] | x[1];
    case SIM_XOR:
        return x[0] ^ x[1];
    case SIM_NOT:
        return ~x[0];
    case SIM_CNOT:
        return a == 0;
    case SIM_LOP3:
        return look_up(x);
    case SIM_SHL:
        return (uint32_t)x[1] < 64 ? a << (uint32_t)x[1] : 0;
    case SIM_SHR:
        return shift_right(insn->type, a, (uint32_t)x[1]);
    case SIM_SHF:
        return pair >> (insn->variant == 1 ? 32 - amount_of(insn, x[2]) : amount_of(insn, x[2]));
    case SIM_FNS:
        return nth_set_bit((uint32_t)a, (uint32_t)x[1], (int32_t)x[2]);
    case SIM_BFE:
        return extract(insn->type, a, x[1] & 0xff, (int)(x[2] & 0xff));
    case SIM_BFI:
        return place < 64 ? x[1] ^ ((x[1] ^ a << place) &
                                    sim_low_bits(UINT64_MAX, (int)(x[3] & 0xff)) << place)
                          : x[1];
    case SIM_BMSK:
        return sim_low_bits(UINT64_MAX, amount_of(insn, x[1])) << amount_of(insn, x[0]);
    case SIM_SZEXT:
        return extract(insn->type, a, 0, amount_of(insn, x[1]));
    case SIM_PRMT:
        return permute(insn->variant, x);
    default:
        return count_or_find(insn, a);
    }
}
