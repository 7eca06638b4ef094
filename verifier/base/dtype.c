#include <detcheck/base/dtype.h>

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(LDBL_MANT_DIG >= 64 && LDBL_MAX_EXP >= 16384, "long double must be wider than f64");

const dc_type dc_types[DC_U64 + 1] = {
    [DC_F16] = {2, true, true, 11, -14, 15},   [DC_BF16] = {2, true, true, 8, -126, 127},
    [DC_F32] = {4, true, true, 24, -126, 127}, [DC_F64] = {8, true, true, 53, -1022, 1023},
    [DC_I32] = {4, false, true, 31, 0, 0},     [DC_I64] = {8, false, true, 63, 0, 0},
    [DC_U32] = {4, false, false, 32, 0, 0},    [DC_U64] = {8, false, false, 64, 0, 0},
};

const char *const dc_dtype_names[] = {"",    "f16", "bf16", "f32", "f64",
                                      "i32", "i64", "u32",  "u64", NULL};
const char *const dc_reduce_names[] = {"",     "sum", "prod", "min", "max",
                                       "mean", "and", "or",   "xor", NULL};

uint64_t dc_order_key(dc_dtype dtype, uint64_t bits) {
    uint64_t sign = dc_sign_bit(dtype);
    if (dc_types[dtype].is_float && (bits & sign))
        return ~bits & dc_all_bits(dtype);
    return dc_types[dtype].is_signed ? bits ^ sign : bits;
}

static double normal_power(int exponent) {
    uint64_t bits = (uint64_t)(exponent + 1023) << 52;
    double power;
    memcpy(&power, &bits, sizeof power);
    return power;
}

long double dc_power_of_two(int exponent) {
    exponent = exponent < -2044 ? -2044 : exponent > 2044 ? 2044 : exponent;
    return (long double)normal_power(exponent / 2) * normal_power(exponent - exponent / 2);
}

long double dc_decode(dc_dtype dtype, uint64_t bits) {
    bool negative = dc_types[dtype].is_signed && (bits & dc_sign_bit(dtype));
    if (!dc_types[dtype].is_float)
        return negative ? (long double)(int64_t)(bits | ~dc_all_bits(dtype)) : (long double)bits;
    if (!dc_is_finite(dtype, bits))
        return dc_is_nan(dtype, bits) ? NAN : negative ? -INFINITY : INFINITY;
    int exponent;
    int64_t significand = (int64_t)dc_split(dtype, bits, &exponent);
    long double magnitude = (long double)significand * dc_power_of_two(exponent);
    return negative ? -magnitude : magnitude;
}

uint64_t dc_encode(dc_dtype dtype, double value) {
    const dc_type *type = &dc_types[dtype];
    if (!type->is_float)
        return (uint64_t)(int64_t)value & dc_all_bits(dtype);
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    if (dtype == DC_F64)
        return bits;
    uint64_t sign = bits >> 63 ? dc_sign_bit(dtype) : 0;
    if (dc_is_nan(DC_F64, bits))
        return sign | dc_quiet_nan(dtype);

    int exponent;
    uint64_t significand = dc_split(DC_F64, bits, &exponent);
    int binade = exponent + 52 > type->emin ? exponent + 52 : type->emin;
    int dropped = binade - (type->precision - 1) - exponent;
    if (binade > type->emax)
        return sign | dc_infinity(dtype);
    if (dropped > 54)
        return sign;
    uint64_t kept = significand >> dropped;
    uint64_t rest = significand - (kept << dropped);
    uint64_t half = UINT64_C(1) << (dropped - 1);
    kept += rest > half || (rest == half && (kept & 1));
    /* The hidden bit, and a carry out of the significand, both add into the exponent field. */
    return sign | (((uint64_t)(binade - type->emin) << (type->precision - 1)) + kept);
}

uint64_t dc_identity(dc_dtype dtype, dc_reduce reduce) {
    const dc_type *type = &dc_types[dtype];
    uint64_t sign = type->is_signed ? dc_sign_bit(dtype) : 0;
    switch (reduce) {
    case DC_PROD:
        return dc_encode(dtype, 1);
    case DC_MIN:
        return type->is_float ? dc_infinity(dtype) : dc_all_bits(dtype) ^ sign;
    case DC_MAX:
        return type->is_float ? dc_infinity(dtype) | sign : sign;
    case DC_MEAN:
        return type->is_float ? dc_quiet_nan(dtype) : 0;
    case DC_AND:
        return dc_all_bits(dtype);
    default:
        return 0;
    }
}

bool dc_holds(dc_dtype outer, dc_dtype inner) {
    return dc_types[outer].precision >= dc_types[inner].precision &&
           dc_types[outer].emax >= dc_types[inner].emax;
}

dc_short_text dc_bits_text(dc_dtype dtype, uint64_t bits) {
    dc_short_text result;
    int digits = dc_types[dtype].bytes == 2 ? 4 : dc_types[dtype].bytes == 4 ? 8 : 16;
    snprintf(result.text, sizeof result.text, "0x%0*" PRIx64, digits, bits);
    return result;
}

dc_short_text dc_value_text(dc_dtype dtype, uint64_t bits) {
    dc_short_text result;
    long double value = dc_decode(dtype, bits);
    if (!dc_types[dtype].is_float || (fabsl(value) < 1e9L && value == floorl(value))) {
        snprintf(result.text, sizeof result.text, "%.0Lf", value);
        return result;
    }
    for (int digits = 1; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(result.text, sizeof result.text, "%.*Lg", digits, value);
        if (dc_same_bits(dtype, dc_encode(dtype, strtod(result.text, NULL)), bits))
            break;
    }
    return result;
}
