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

/* A subnormal becomes a zero of its sign. */
static inline uint64_t sim_flush(const sim_type *type, uint64_t bits) {
    return sim_low_bits(bits >> type->fraction_bits, type->exponent_bits)
               ? bits
               : bits & UINT64_C(1) << (type->bits - 1);
}

double sim_unpack(const sim_type *type, uint64_t bits, bool flush);

/* Rounds once. Of the flags, it heeds SIM_SATFINITE. */
uint64_t sim_round(const sim_type *type, double value, sim_rounding rounding, uint32_t flags);
uint64_t sim_round_scaled(const sim_type *type, bool negative, uint64_t significand, int exponent,
                          sim_rounding rounding, uint32_t flags);

/* Applies .sat and .relu, if the flags have them. */
double sim_clamp(double value, uint32_t flags);

#endif
