/* Data types as rows of a table, and elements as bit patterns: an element travels as the low bits
 * of a uint64_t, so that no conversion happens by accident. */
#ifndef DETCHECK_BASE_DTYPE_H
#define DETCHECK_BASE_DTYPE_H

#include <detcheck/types.h>

#include <stdbool.h>

typedef struct dc_type {
    int bytes;
    bool is_float;
    bool is_signed;
    int precision; /* significand bits, the hidden one included */
    int emin;      /* the smallest normal is 2^emin */
    int emax;
} dc_type;

extern const dc_type dc_types[DC_U64 + 1];

/* Indexed by the enumerations. Row 0 is empty, and the lists end in NULL. */
extern const char *const dc_dtype_names[];
extern const char *const dc_reduce_names[];

static inline bool dc_is_bitwise(dc_reduce reduce) {
    return reduce == DC_AND || reduce == DC_OR || reduce == DC_XOR;
}

static inline bool dc_is_extreme(dc_reduce reduce) {
    return reduce == DC_MIN || reduce == DC_MAX;
}

/* Whether the result is rounded, so that the order of the terms can change it. */
static inline bool dc_rounds(dc_dtype dtype, dc_reduce reduce) {
    return dc_types[dtype].is_float && !dc_is_extreme(reduce);
}

static inline uint64_t dc_sign_bit(dc_dtype dtype) {
    return UINT64_C(1) << (8 * dc_types[dtype].bytes - 1);
}

static inline uint64_t dc_all_bits(dc_dtype dtype) {
    return dc_sign_bit(dtype) | (dc_sign_bit(dtype) - 1);
}

/* These are for floating-point types. */

static inline uint64_t dc_smallest_normal(dc_dtype dtype) {
    return UINT64_C(1) << (dc_types[dtype].precision - 1);
}

static inline uint64_t dc_infinity(dc_dtype dtype) {
    return dc_sign_bit(dtype) - dc_smallest_normal(dtype);
}

static inline uint64_t dc_quiet_nan(dc_dtype dtype) {
    return dc_infinity(dtype) | dc_smallest_normal(dtype) >> 1;
}

static inline uint64_t dc_magnitude(dc_dtype dtype, uint64_t bits) {
    return bits & (dc_sign_bit(dtype) - 1);
}

/* These are for any type. */

static inline bool dc_is_nan(dc_dtype dtype, uint64_t bits) {
    return dc_types[dtype].is_float && dc_magnitude(dtype, bits) > dc_infinity(dtype);
}

static inline bool dc_is_finite(dc_dtype dtype, uint64_t bits) {
    return !dc_types[dtype].is_float || dc_magnitude(dtype, bits) < dc_infinity(dtype);
}

static inline bool dc_is_zero(dc_dtype dtype, uint64_t bits) {
    return (dc_types[dtype].is_float ? dc_magnitude(dtype, bits) : bits) == 0;
}

static inline bool dc_is_subnormal(dc_dtype dtype, uint64_t bits) {
    return dc_types[dtype].is_float && !dc_is_zero(dtype, bits) &&
           dc_magnitude(dtype, bits) < dc_smallest_normal(dtype);
}

/* The same bits, where all NaNs count as one value. */
static inline bool dc_same_bits(dc_dtype dtype, uint64_t a, uint64_t b) {
    return a == b || (dc_is_nan(dtype, a) && dc_is_nan(dtype, b));
}

/* The same, and also taking +0 and -0 as equal. */
static inline bool dc_same_value(dc_dtype dtype, uint64_t a, uint64_t b) {
    return dc_same_bits(dtype, a, b) || (dc_is_zero(dtype, a) && dc_is_zero(dtype, b));
}

/* A key whose unsigned order is the order of the values, with -0 below +0. Not for NaN. */
uint64_t dc_order_key(dc_dtype dtype, uint64_t bits);

/* A finite float's magnitude as significand * 2^exponent. */
static inline uint64_t dc_split(dc_dtype dtype, uint64_t bits, int *exponent) {
    const dc_type *type = &dc_types[dtype];
    uint64_t hidden = dc_smallest_normal(dtype);
    int biased = (int)(dc_magnitude(dtype, bits) >> (type->precision - 1));
    *exponent = type->emin + (biased ? biased - 1 : 0) - (type->precision - 1);
    return (bits & (hidden - 1)) | (biased ? hidden : 0);
}

/* 2^exponent, for an exponent within +-2044; others are clamped to that range. */
long double dc_power_of_two(int exponent);

/* The value, exactly: long double holds 64 bits of significand on every supported machine. */
long double dc_decode(dc_dtype dtype, uint64_t bits);

/* Rounds once, to nearest with ties to even. For an integer type, `value` must be an integer. */
uint64_t dc_encode(dc_dtype dtype, double value);

/* The result of an empty group. */
uint64_t dc_identity(dc_dtype dtype, dc_reduce reduce);

/* The value that changes no result: the identity, but 0 for a mean, whose sum starts there. */
static inline uint64_t dc_neutral(dc_dtype dtype, dc_reduce reduce) {
    return dc_identity(dtype, reduce == DC_MEAN ? DC_SUM : reduce);
}

/* Whether every value of the float type `inner` is a value of `outer`. */
bool dc_holds(dc_dtype outer, dc_dtype inner);

typedef struct dc_short_text {
    char text[96];
} dc_short_text;

/* "0x3f800000", at the type's full width. */
dc_short_text dc_bits_text(dc_dtype dtype, uint64_t bits);

/* The shortest decimal that identifies the value. */
dc_short_text dc_value_text(dc_dtype dtype, uint64_t bits);

#endif
