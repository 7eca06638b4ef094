#include "corpus/kernels/cpu/formats.h"

#include <math.h>

static const struct format {
    int exponent_bits;
    int fraction_bits;
} formats[] = {[DC_F16] = {5, 10}, [DC_BF16] = {8, 7}, [DC_F32] = {8, 23}, [DC_F64] = {11, 52}};

static uint64_t signed_zero(struct format f, bool negative) {
    return (uint64_t)negative << (f.exponent_bits + f.fraction_bits);
}

static uint64_t infinity(struct format f) {
    return ((UINT64_C(1) << f.exponent_bits) - 1) << f.fraction_bits;
}

float f16_to_f32(uint16_t half) {
    uint32_t field = half >> 10 & 0x1fU;
    uint32_t fraction = half & 0x3ffU;
    float magnitude = field == 0
                          ? (float)fraction * 0x1p-24F
                          : as_f32((field == 0x1f ? 0xff : field + 112) << 23 | fraction << 13);
    return half & 0x8000 ? -magnitude : magnitude;
}

uint64_t round_scaled(dc_dtype dtype, bool negative, uint64_t significand, int exponent) {
    struct format f = formats[dtype];
    uint64_t sign = signed_zero(f, negative);
    if (significand == 0)
        return sign;
    int leading_zeros = __builtin_clzll(significand);
    significand <<= leading_zeros;
    int field = exponent + 63 - leading_zeros + (1 << (f.exponent_bits - 1)) - 1;
    if (field >= (1 << f.exponent_bits) - 1)
        return sign | infinity(f);
    int shift = 63 - f.fraction_bits + (field < 1 ? 1 - field : 0);
    if (shift > 64)
        return sign;
    uint64_t kept = significand >> 1 >> (shift - 1);
    uint64_t lost = significand << (64 - shift); /* its top bit is worth half a unit */
    kept += (lost >> 63) && ((lost << 1) || (kept & 1));
    return sign | (((uint64_t)(field < 1 ? 0 : field - 1) << f.fraction_bits) + kept);
}

uint64_t round_double(dc_dtype dtype, double value) {
    struct format f = formats[dtype];
    if (!isfinite(value))
        return signed_zero(f, signbit(value)) | infinity(f) |
               (uint64_t)(isnan(value) != 0) << (f.fraction_bits - 1);
    int exponent;
    uint64_t significand = unpack_f64(value, &exponent);
    return round_scaled(dtype, signbit(value), significand, exponent);
}
