/* cvt. */
#include "adapters/sim/alu/formats.h"

#include <math.h>

static uint64_t saturate(const sim_type *type, __int128 value) {
    __int128 limit = (__int128)1 << (type->bits - (type->kind == 's'));
    __int128 least = type->kind == 's' ? -limit : 0;
    return (uint64_t)(value < least ? least : value >= limit ? limit - 1 : value);
}

static uint64_t from_integer(const sim_insn *insn, uint64_t bits) {
    uint64_t value = sim_extend(insn->from, bits);
    bool negative = insn->from->kind == 's' && (int64_t)value < 0;
    if (insn->type->kind != 'f')
        return insn->flags & SIM_SAT
                   ? saturate(insn->type, negative ? (__int128)(int64_t)value : (__int128)value)
                   : sim_extend(insn->type, value);
    if (insn->flags & SIM_SAT)
        return sim_round(insn->type, !negative && value, SIM_RN, 0);
    return sim_round_scaled(insn->type, negative, negative ? -value : value, 0, insn->rounding, 0);
}

/* As measured: the payload survives on the way to or from f64, and where bits are only moved. */
static uint64_t convert_nan(const sim_insn *insn, uint64_t bits) {
    const sim_type *to = insn->type;
    const sim_type *from = insn->from;
    if (insn->rounding == SIM_RNA)
        return bits >> 13 << 13;
    if (to == sim_f32 && from->fraction_bits == 7)
        return bits << 16;
    if (to->bits < 64 && from->bits < 64)
        return sim_round(to, NAN, SIM_RN, 0);
    uint64_t payload = bits << (64 - from->fraction_bits) >> (64 - to->fraction_bits);
    uint64_t quiet = sim_low_bits(UINT64_MAX, to->exponent_bits + 1) << (to->fraction_bits - 1);
    return (bits >> (from->bits - 1) & 1) << (to->bits - 1) | quiet | payload;
}

static uint64_t from_float(const sim_insn *insn, uint64_t bits) {
    const sim_type *type = insn->type;
    bool flush = insn->flags & SIM_FTZ;
    double value = sim_unpack(insn->from, bits, flush && insn->from == sim_f32);
    if (insn->flags & SIM_INTEGRAL)
        value = (insn->rounding == SIM_RZ   ? trunc
                 : insn->rounding == SIM_RM ? floor
                 : insn->rounding == SIM_RP ? ceil
                                            : nearbyint)(value);
    if (type->kind == 'f' && isnan(value) && !(insn->flags & SIM_SAT))
        return convert_nan(insn, flush && insn->from == sim_f32 ? INT32_MAX : bits);
    if (type->kind == 'f')
        return sim_round(type, sim_clamp(value, insn->flags), insn->rounding,
                         insn->flags & (type == sim_f32 ? ~0U : ~(uint32_t)SIM_FTZ));
    if (isnan(value))
        return insn->from->bits == 64 || type->bits == 64
                   ? sim_extend(type, UINT64_C(1) << (type->bits - 1))
                   : 0;
    return saturate(type, (__int128)fmin(fmax(value, -0x1p100), 0x1p100));
}

uint64_t sim_convert(const sim_insn *insn, const uint64_t x[4]) {
    int bits = insn->type->bits;
    if (insn->operation == SIM_PACK)
        return x[2] << bits << bits |
               sim_low_bits(saturate(insn->type, (int32_t)x[0]), bits) << bits |
               sim_low_bits(saturate(insn->type, (int32_t)x[1]), bits);
    if (insn->from->kind != 'f')
        return from_integer(insn, x[0]);
    if (insn->type->elements == 1)
        return from_float(insn, x[0]);
    /* The upper element comes from a, or from a's upper element. */
    bool packed = insn->from->elements == 2;
    uint64_t upper = from_float(insn, packed ? x[0] >> insn->from->bits : x[0]);
    return upper << (bits == 8 ? 8 : 16) | from_float(insn, packed ? x[0] : x[1]);
}
