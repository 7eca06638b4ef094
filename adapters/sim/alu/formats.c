#include "adapters/sim/alu/formats.h"

#include <math.h>

/* tf32 lies in the top of its 32 bits. */
static int spare_bits(const sim_type *type) {
    return type->bits - 1 - type->exponent_bits - type->fraction_bits;
}

static uint64_t sign_bit(const sim_type *type) {
    return UINT64_C(1) << (type->bits - 1);
}

/* e4m3 has no infinity, and its only NaN is all ones. */
static uint64_t largest(const sim_type *type) {
    uint64_t top = sim_low_bits(UINT64_MAX, type->exponent_bits) << type->fraction_bits;
    return type->exponent_bits == 4 ? 0x7e : top - 1;
}

double sim_unpack(const sim_type *type, uint64_t bits, bool flush) {
    bits = flush ? sim_flush(type, bits) : bits;
    if (type->exponent_bits == 11)
        return sim_as_double(bits);
    if (type->exponent_bits == 8)
        return sim_as_float(bits << (32 - type->bits));
    uint64_t magnitude = bits & (sign_bit(type) - 1);
    int bias = (1 << (type->exponent_bits - 1)) - 1;
    double value = sim_as_double(magnitude << (52 - type->fraction_bits)) *
                   sim_as_double((uint64_t)(2046 - bias) << 52);
    if (magnitude > largest(type))
        value = magnitude == largest(type) + 1 && type->exponent_bits != 4 ? INFINITY : NAN;
    return bits & sign_bit(type) ? -value : value;
}

uint64_t sim_round_scaled(const sim_type *type, bool negative, uint64_t significand, int exponent,
                          sim_rounding rounding, uint32_t flags) {
    uint64_t sign = negative ? sign_bit(type) : 0;
    if (!significand)
        return sign;
    int lowest = 2 - (1 << (type->exponent_bits - 1));
    int binade = exponent + 63 - __builtin_clzll(significand);
    binade = binade > lowest ? binade : lowest;
    int drop = binade - type->fraction_bits - exponent;
    /* The units kept in the upper half, and the fraction of one more in the lower. */
    unsigned __int128 scaled = drop > 127   ? 1
                               : drop <= 64 ? (unsigned __int128)significand << (64 - drop)
                                            : (significand >> (drop - 64)) | 1;
    uint64_t units = (uint64_t)(scaled >> 64);
    uint64_t rest = (uint64_t)scaled;
    uint64_t half = UINT64_C(1) << 63;
    bool away = rounding == (negative ? SIM_RM : SIM_RP);
    bool towards_zero = !away && rounding >= SIM_RZ && rounding <= SIM_RP;
    if (!towards_zero)
        units +=
            away ? rest > 0 : rest > half || (rest == half && (rounding == SIM_RNA || units % 2));
    uint64_t magnitude = binade > 2 - lowest
                             ? UINT64_MAX
                             : ((uint64_t)(binade - lowest) << type->fraction_bits) + units;
    if (magnitude > largest(type))
        magnitude = largest(type) + !(towards_zero || flags & SIM_SATFINITE);
    return sign | magnitude << spare_bits(type);
}

uint64_t sim_round(const sim_type *type, double value, sim_rounding rounding, uint32_t flags) {
    uint64_t bits = sim_double_bits(value);
    uint64_t field = bits >> 52 & 0x7ff;
    if (type->bits == 64)
        return flags & SIM_FTZ ? sim_flush(type, bits) : bits;
    if (flags & SIM_FTZ && fabs(value) < 1 &&
        sim_low_bits(sim_round(type, 2 * value, rounding, 0), type->bits - 1) >>
            type->fraction_bits < 2)
        return signbit(value) ? sign_bit(type) : 0;
    if (isnan(value))
        return (sign_bit(type) - 1) >> spare_bits(type) << spare_bits(type);
    if (isinf(value))
        return (value < 0 ? sign_bit(type) : 0) | (largest(type) + !(flags & SIM_SATFINITE))
                                                      << spare_bits(type);
    return sim_round_scaled(type, bits >> 63, sim_low_bits(bits, 52) | (uint64_t)(field != 0) << 52,
                            (int)(field ? field : 1) - 1075, rounding, flags);
}

double sim_clamp(double value, uint32_t flags) {
    if (flags & SIM_SAT)
        return value > 1 ? 1 : value > 0 ? value : 0;
    return flags & SIM_RELU && value <= 0 ? 0 : value;
}
