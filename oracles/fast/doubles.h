/* Doubles as bits, and additions that say what they lost. */
#ifndef DC_ORACLES_FAST_DOUBLES_H
#define DC_ORACLES_FAST_DOUBLES_H

#include <detcheck/base/dtype.h>

#include <string.h>

#define DC_INLINE static inline __attribute__((always_inline))

DC_INLINE uint64_t dc_bits_of(double x) {
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

DC_INLINE double dc_double_of(uint64_t bits) {
    double x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

/* For the exponent of a normal number. */
DC_INLINE double dc_two_to(int exponent) {
    return dc_double_of((uint64_t)(exponent + 1023) << 52);
}

/* -1023 for zero and subnormals, and 1024 for infinity and NaN. */
DC_INLINE int dc_binade(double x) {
    return (int)(dc_bits_of(x) >> 52 & 0x7ff) - 1023;
}

/* Of f16, bf16 or f32, all of whose values are floats. */
DC_INLINE float dc_float_of(dc_dtype dtype, uint64_t bits) {
    uint32_t word = (uint32_t)(dtype == DC_BF16 ? bits << 16 : bits);
    if (dtype == DC_F16) {
        uint32_t magnitude = word & 0x7fff;
        float subnormal = (float)magnitude * 0x1p-24F;
        if (magnitude < 0x400)
            return word & 0x8000 ? -subnormal : subnormal;
        word =
            (word & 0x8000) << 16 | ((magnitude << 13) + ((magnitude < 0x7c00 ? 112 : 224) << 23));
    }
    float x;
    memcpy(&x, &word, sizeof x);
    return x;
}

DC_INLINE double dc_value_of(dc_dtype dtype, uint64_t bits) {
    return dtype == DC_F64 ? dc_double_of(bits) : dc_float_of(dtype, bits);
}

/* Of a normal number of the type. */
DC_INLINE uint64_t dc_bits_in(const dc_type *type, double x) {
    uint64_t bits = dc_bits_of(x);
    uint64_t magnitude = (bits & INT64_MAX) - ((uint64_t)(1023 - type->emax) << 52);
    return bits >> 63 << (8 * type->bytes - 1) | magnitude >> (53 - type->precision);
}

/* For zero or a normal number. The x87 takes longer to store one than this takes to make it. */
DC_INLINE void dc_store_long(long double *to, double x) {
#ifdef __x86_64__
    uint64_t bits = dc_bits_of(x);
    uint64_t biased = bits >> 52 & 0x7ff;
    uint64_t parts[2] = {bits << 11 | (uint64_t)(biased > 0) << 63,
                         bits >> 63 << 15 | (biased ? biased + 16383 - 1023 : 0)};
    memcpy(to, &parts[0], 8);
    memcpy((char *)to + 8, &parts[1], 8);
#else
    *to = x;
#endif
}

/* The number high + low. */
typedef struct dc_pair {
    double high, low;
} dc_pair;

/* Knuth's TwoSum: `high` is the rounded sum, and the pair is exact unless that overflows. */
DC_INLINE dc_pair dc_two_sum(double a, double b) {
    double sum = a + b;
    double of_b = sum - a;
    return (dc_pair){sum, (a - (sum - of_b)) + (b - of_b)};
}

#endif
