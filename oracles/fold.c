#include "oracles/fold.h"

#include <math.h>

void dc_fold_open(dc_fold *fold, dc_dtype dtype, dc_reduce reduce) {
    const dc_type *type = &dc_types[dtype];
    /* From the smallest subnormal to 2^64 times the largest value. */
    mpfr_prec_t whole_range = type->emax - type->emin + type->precision + 64;
    fold->dtype = dtype;
    fold->reduce = reduce;
    mpfr_init2(fold->sum, whole_range);
    mpfr_init2(fold->quotient, whole_range + 2);
    mpfr_inits2(64, fold->term, fold->scaled, fold->lower, fold->upper, (mpfr_ptr)0);
}

void dc_fold_close(dc_fold *fold) {
    mpfr_clears(fold->sum, fold->quotient, fold->term, fold->scaled, fold->lower, fold->upper,
                (mpfr_ptr)0);
}

void dc_fold_start(dc_fold *fold, mpfr_prec_t precision) {
    long double unit = fold->reduce == DC_PROD;
    fold->facts = (dc_exact){.up = unit, .down = unit, .grain = INT16_MAX, .least = INT16_MAX};
    fold->word = dc_neutral(fold->dtype, fold->reduce);
    fold->nans = fold->zeros = fold->negatives = 0;
    fold->infinite[0] = fold->infinite[1] = false;
    mpfr_set_zero(fold->sum, 1);
    if (fold->reduce == DC_PROD) {
        mpfr_set_prec(fold->lower, precision);
        mpfr_set_prec(fold->upper, precision);
        mpfr_set_ui(fold->lower, 1, MPFR_RNDN);
        mpfr_set_ui(fold->upper, 1, MPFR_RNDN);
    }
}

/* The reductions that need no rounding. Integers wrap. */
static uint64_t combine(dc_dtype dtype, dc_reduce reduce, uint64_t a, uint64_t b) {
    switch (reduce) {
    case DC_PROD:
        return a * b & dc_all_bits(dtype);
    case DC_MIN:
        return dc_order_key(dtype, b) < dc_order_key(dtype, a) ? b : a;
    case DC_MAX:
        return dc_order_key(dtype, b) > dc_order_key(dtype, a) ? b : a;
    case DC_AND:
        return a & b;
    case DC_OR:
        return a | b;
    case DC_XOR:
        return a ^ b;
    default:
        return (a + b) & dc_all_bits(dtype);
    }
}

/* For a finite term that is not zero. */
static void add_number(dc_fold *fold, uint64_t bits, bool negative) {
    dc_exact *facts = &fold->facts;
    int exponent;
    uint64_t significand = dc_split(fold->dtype, bits, &exponent);
    long double magnitude = fabsl(dc_decode(fold->dtype, bits));
    int grain = exponent + __builtin_ctzll(significand);
    int least = exponent + 63 - __builtin_clzll(significand);
    facts->grain = (int16_t)(grain < facts->grain ? grain : facts->grain);
    facts->least = (int16_t)(least < facts->least ? least : facts->least);

    mpfr_set_ui_2exp(fold->term, significand, exponent, MPFR_RNDN);
    if (fold->reduce == DC_PROD) {
        mpfr_mul(fold->lower, fold->lower, fold->term, MPFR_RNDD);
        mpfr_mul(fold->upper, fold->upper, fold->term, MPFR_RNDU);
        /* These stop once they are far outside every type's range. */
        if (magnitude > 1 && facts->up < 0x1p4000L)
            facts->up *= magnitude;
        if (magnitude < 1 && facts->down > 0x1p-4000L)
            facts->down *= magnitude;
    } else if (negative) {
        mpfr_sub(fold->sum, fold->sum, fold->term, MPFR_RNDN);
        facts->down += magnitude;
    } else {
        mpfr_add(fold->sum, fold->sum, fold->term, MPFR_RNDN);
        facts->up += magnitude;
    }
}

void dc_fold_add(dc_fold *fold, uint64_t bits) {
    dc_dtype dtype = fold->dtype;
    bool negative = bits & dc_sign_bit(dtype);
    fold->facts.terms++;
    fold->facts.subnormal_terms += dc_is_subnormal(dtype, bits);
    fold->negatives += negative;
    if (dc_is_nan(dtype, bits)) {
        fold->nans++;
        return;
    }
    if (!dc_is_finite(dtype, bits))
        fold->infinite[negative] = true;
    if (!dc_rounds(dtype, fold->reduce))
        fold->word = combine(dtype, fold->reduce, fold->word, bits);
    else if (dc_is_zero(dtype, bits))
        fold->zeros++;
    else if (dc_is_finite(dtype, bits))
        add_number(fold, bits, negative);
}

/* The floor of the wrapped sum over the count. */
static uint64_t integer_mean(dc_dtype dtype, uint64_t sum, uint64_t terms) {
    if (!dc_types[dtype].is_signed || !(sum & dc_sign_bit(dtype)))
        return sum / terms;
    /* floor(s / n) = ~(~s / n) for a negative s, where ~s = -s - 1 is not negative. */
    return ~((~sum & dc_all_bits(dtype)) / terms) & dc_all_bits(dtype);
}

static void unrounded_result(const dc_fold *fold, dc_exact *exact) {
    exact->bits = fold->reduce == DC_MEAN
                      ? integer_mean(fold->dtype, fold->word, (uint64_t)exact->terms)
                      : fold->word;
    exact->value = dc_decode(fold->dtype, exact->bits);
    if (dc_types[fold->dtype].is_float)
        dc_split(fold->dtype, exact->bits, &exact->ulp_exponent);
    if (dc_is_zero(fold->dtype, exact->bits))
        exact->flags |= DC_IS_ZERO;
}

static void sum_result(dc_fold *fold, dc_exact *exact) {
    dc_dtype dtype = fold->dtype;
    if (fold->infinite[0] && fold->infinite[1]) {
        exact->bits = dc_quiet_nan(dtype);
    } else if (exact->flags & DC_HAS_INFINITY) {
        exact->bits = dc_infinity(dtype) | (fold->infinite[1] ? dc_sign_bit(dtype) : 0);
    } else if (mpfr_zero_p(fold->sum)) {
        /* Only terms that are all -0 can all be negative and sum to zero. */
        exact->bits = fold->negatives == exact->terms ? dc_sign_bit(dtype) : 0;
        exact->flags |= DC_IS_ZERO;
    } else if (fold->reduce == DC_SUM) {
        dc_round(dtype, fold->sum, fold->scaled, exact);
    } else {
        /* Round the quotient to odd: truncate it, and set its last bit if anything was lost. With
         * two or more spare bits, rounding that is the same as rounding the true quotient. */
        if (mpfr_div_ui(fold->quotient, fold->sum, (unsigned long)exact->terms, MPFR_RNDZ) != 0 &&
            mpfr_min_prec(fold->quotient) < mpfr_get_prec(fold->quotient))
            (mpfr_signbit(fold->quotient) ? mpfr_nextbelow : mpfr_nextabove)(fold->quotient);
        dc_round(dtype, fold->quotient, fold->scaled, exact);
    }
}

static void product_result(dc_fold *fold, dc_exact *exact) {
    dc_dtype dtype = fold->dtype;
    bool negative = fold->negatives % 2;
    if (exact->flags & DC_HAS_INFINITY) {
        exact->bits = fold->zeros ? dc_quiet_nan(dtype) : dc_infinity(dtype);
    } else if (fold->zeros) {
        exact->flags |= DC_IS_ZERO;
    } else {
        /* Rounding is monotonic: where both ends round alike, so does all between them. */
        dc_exact other = *exact;
        dc_round(dtype, fold->lower, fold->scaled, exact);
        dc_round(dtype, fold->upper, fold->scaled, &other);
        if (other.bits != exact->bits)
            exact->flags |= DC_UNDECIDED;
    }
    if (negative && !dc_is_nan(dtype, exact->bits)) {
        exact->bits |= dc_sign_bit(dtype);
        exact->value = -exact->value;
        exact->residual = -exact->residual;
    }
}

dc_exact dc_fold_result(dc_fold *fold) {
    dc_exact exact = fold->facts;
    if (fold->infinite[0] || fold->infinite[1])
        exact.flags |= DC_HAS_INFINITY;
    if (!dc_rounds(fold->dtype, fold->reduce))
        unrounded_result(fold, &exact);
    else if (fold->reduce == DC_PROD)
        product_result(fold, &exact);
    else
        sum_result(fold, &exact);

    exact.bits_without_nan = exact.bits;
    if (fold->nans) {
        exact.bits = dc_quiet_nan(fold->dtype);
        exact.flags &= ~(uint32_t)(DC_IS_ZERO | DC_UNDECIDED);
        exact.flags |= DC_HAS_NAN | (fold->nans == exact.terms ? DC_ONLY_NAN : 0);
    }
    return exact;
}
