/* Floating-point formats, to and from double, which holds all their values. */
#ifndef DC_ADAPTERS_SIM_ALU_FORMATS_H
#define DC_ADAPTERS_SIM_ALU_FORMATS_H

#include "adapters/sim/alu/alu.h"

static inline double sim_as_double(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint64_t sim_double_bits(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float sim_as_float(uint64_t bits) {
    uint32_t low = (uint32_t)bits;
    float value;
    memcpy(&value, &low, sizeof value);
    return value;
}

/* The device gives one NaN for f32, whatever the operands were. */
static inline uint64_t sim_float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return value != value ? 0x7fffffffU : bits;
}

#define SIM_QUIET (UINT64_C(1) << 51)

/* For f64 it passes on the first NaN of these, made quiet. The host's own choice would depend on
 * its compiler. */
static inline uint64_t sim_double_result(double value, uint64_t first, uint64_t second,
                                         uint64_t third) {
    uint64_t nan = sim_as_double(first) != sim_as_double(first)     ? first
                   : sim_as_double(second) != sim_as_double(second) ? second
                   : sim_as_double(third) != sim_as_double(third)   ? third
                                                                    : UINT64_C(0xfff) << 52;
    return value != value ? nan | SIM_QUIET : sim_double_bits(value);
}

/* A subnormal becomes a zero of its sign. */
static inline uint64_t sim_flush(const sim_type *type, uint64_t bits) {
    return sim_low_bits(bits >> type->fraction_bits, type->exponent_bits)
               ? bits
               : bits & UINT64_C(1) << (type->bits - 1);
}

double sim_unpack(const sim_type *type, uint64_t bits, bool flush);

/* Rounds once. Of the flags, it heeds SIM_SATFINITE; and the first SIM_FTZ, which flushes what
 * would be subnormal if it were rounded to the full precision. */
uint64_t sim_round(const sim_type *type, double value, sim_rounding rounding, uint32_t flags);
uint64_t sim_round_scaled(const sim_type *type, bool negative, uint64_t significand, int exponent,
                          sim_rounding rounding, uint32_t flags);

/* Applies .sat and .relu, if the flags have them. */
double sim_clamp(double value, uint32_t flags);

#endif
