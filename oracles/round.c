#include "oracles/fold.h"

void dc_round(dc_dtype dtype, mpfr_srcptr x, mpfr_ptr scratch, dc_exact *exact) {
    const dc_type *type = &dc_types[dtype];
    bool negative = mpfr_signbit(x);

    /* In units of ulp(x) = 2^(max(floor(log2 |x|), emin) - p + 1), rounding to the type is
     * rounding to an integer. Every step before and after that one is exact. */
    mpfr_exp_t binade = mpfr_get_exp(x) - 1 > type->emin ? mpfr_get_exp(x) - 1 : type->emin;
    mpfr_exp_t ulp_exponent = binade - type->precision + 1;
    mpfr_set_prec(scratch, mpfr_get_prec(x));
    mpfr_abs(scratch, x, MPFR_RNDN);
    mpfr_mul_2si(scratch, scratch, -ulp_exponent, MPFR_RNDN);
    unsigned long units = mpfr_get_ui(scratch, MPFR_RNDN);
    mpfr_sub_ui(scratch, scratch, units, MPFR_RNDN);

    /* The hidden bit, and a carry out of the significand, both add into the exponent field. */
    uint64_t magnitude = binade > type->emax
                             ? dc_infinity(dtype)
                             : ((uint64_t)(binade - type->emin) << (type->precision - 1)) + units;
    exact->bits = magnitude | (negative ? dc_sign_bit(dtype) : 0);
    /* Only a product gets past 2^2000, and its size no longer matters there. */
    exact->ulp_exponent = (int32_t)(ulp_exponent < 2000 ? ulp_exponent : 2000);
    exact->value = (negative ? -1.0L : 1.0L) * units * dc_power_of_two(exact->ulp_exponent);
    exact->residual = (negative ? -1.0 : 1.0) * mpfr_get_d(scratch, MPFR_RNDN);
}
