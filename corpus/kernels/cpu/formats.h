/* Floating-point formats, for the reference kernels. They share no arithmetic with the oracles,
 * where a common bug would hide itself. */
#ifndef DC_CORPUS_KERNELS_CPU_FORMATS_H
#define DC_CORPUS_KERNELS_CPU_FORMATS_H

#include <detcheck/plugin.h>

#include <stdbool.h>

static inline bool is_float(dc_dtype dtype) {
    return dtype <= DC_F64;
}

static inline size_t width_of(dc_dtype dtype) {
    return dtype <= DC_BF16 ? 2 : dtype == DC_F32 || dtype == DC_I32 || dtype == DC_U32 ? 4 : 8;
}

static inline float as_f32(uint64_t bits) {
    uint32_t low = (uint32_t)bits;
    float value;
    memcpy(&value, &low, sizeof value);
    return value;
}

static inline double as_f64(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint64_t f32_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline uint64_t f64_bits(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* A double's magnitude as significand * 2^exponent, if it is finite. */
static inline uint64_t unpack_f64(double value, int *exponent) {
    uint64_t bits = f64_bits(value);
    int field = (int)(bits >> 52 & 0x7ff);
    *exponent = (field ? field : 1) - 1075;
    return (bits & ((UINT64_C(1) << 52) - 1)) | (uint64_t)(field != 0) << 52;
}

float f16_to_f32(uint16_t half);

/* The float nearest to significand * 2^exponent, with ties to even. */
uint64_t round_scaled(dc_dtype dtype, bool negative, uint64_t significand, int exponent);

/* The same for a double, which may be infinite or NaN. */
uint64_t round_double(dc_dtype dtype, double value);

#endif
