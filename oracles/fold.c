#include "oracles/fold.h"

#include <math.h>

/* The precision of a product's enclosure past which it is called undecided. */
enum { LAST_PRECISION = 1 << 15 };

static void open_mpfr(dc_fold *fold) {
    const dc_type *type = &dc_types[fold->dtype];
    /* From the smallest subnormal to 2^64 times the largest value. */
    mpfr_prec_t whole_range = type->emax - type->emin + type->precision + 64;
    fold->uses_mpfr = true;
    fold->callers_emin = mpfr_get_emin();
    fold->callers_emax = mpfr_get_emax();
    mpfr_set_emin(mpfr_get_emin_min());
    mpfr_set_emax(mpfr_get_emax_max());
    mpfr_inits2(whole_range, fold->sides[0], fold->sides[1], fold->sum, (mpfr_ptr)0);
    /* Enough more for the residual to be rounded only once, too. */
    mpfr_init2(fold->quotient, whole_range + 128);
    mpfr_inits2(64, fold->term, fold->scaled, fold->lower, fold->upper, (mpfr_ptr)0);
}

void dc_fold_close(dc_fold *fold) {
    if (!fold->uses_mpfr)
        return;
    mpfr_clears(fold->sides[0], fold->sides[1], fold->sum, fold->quotient, fold->term, fold->scaled,
                fold->lower, fold->upper, (mpfr_ptr)0);
    mpfr_set_emin(fold->callers_emin);
    mpfr_set_emax(fold->callers_emax);
}

void dc_fold_start(dc_fold *fold, mpfr_prec_t precision) {
    fold->seen = DC_NONE_SEEN;
    fold->up = fold->down = fold->reduce == DC_PROD;
    if (!dc_rounds(fold->dtype, fold->reduce)) {
        fold->seen.word = dc_neutral(fold->dtype, fold->reduce);
        return;
    }
    if (!fold->uses_mpfr)
        open_mpfr(fold);
    mpfr_set_zero(fold->sides[0], 1);
    mpfr_set_zero(fold->sides[1], 1);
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

static void add_word(dc_fold *fold, uint64_t bits) {
    dc_dtype dtype = fold->dtype;
    dc_seen *seen = &fold->seen;
    seen->terms++;
    seen->subnormals += dc_is_subnormal(dtype, bits);
    if (dc_is_nan(dtype, bits)) {
        seen->nans++;
        return;
    }
    seen->infinite[0] |= !dc_is_finite(dtype, bits);
    seen->word = combine(dtype, fold->reduce, seen->word, bits);
}

static void add_term(dc_fold *fold, uint64_t bits) {
    if (!dc_rounds(fold->dtype, fold->reduce)) {
        add_word(fold, bits);
        return;
    }
    int exponent;
    uint64_t significand = dc_see(&fold->seen, fold->dtype, bits, &exponent);
    if (!significand)
        return;
    mpfr_set_ui_2exp(fold->term, significand, exponent, MPFR_RNDN);
    if (fold->reduce == DC_PROD) {
        mpfr_mul(fold->lower, fold->lower, fold->term, MPFR_RNDD);
        mpfr_mul(fold->upper, fold->upper, fold->term, MPFR_RNDU);
        dc_fold_reach(fold, fabsl(dc_decode(fold->dtype, bits)));
    } else {
        mpfr_ptr side = fold->sides[(bits & dc_sign_bit(fold->dtype)) != 0];
        mpfr_add(side, side, fold->term, MPFR_RNDN);
    }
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
                      ? integer_mean(fold->dtype, fold->seen.word, (uint64_t)exact->terms)
                      : fold->seen.word;
    exact->value = dc_decode(fold->dtype, exact->bits);
    if (dc_types[fold->dtype].is_float)
        dc_split(fold->dtype, exact->bits, &exact->ulp_exponent);
    if (dc_is_zero(fold->dtype, exact->bits))
        exact->flags |= DC_IS_ZERO;
}

static void note_sides(const dc_fold *fold, dc_exact *exact) {
    long top = INT16_MIN;
    for (int side = 0; side < 2; side++) {
        long exponent;
        double fraction = mpfr_get_d_2exp(&exponent, fold->sides[side], MPFR_RNDU);
        *(side ? &exact->down : &exact->up) = fraction * dc_power_of_two((int)exponent);
        top = fraction > 0 && exponent - 1 > top ? exponent - 1 : top;
    }
    exact->grain = dc_settled_grain(exact->grain, (int)top);
}

static void sum_result(dc_fold *fold, dc_exact *exact) {
    dc_dtype dtype = fold->dtype;
    note_sides(fold, exact);
    mpfr_sub(fold->sum, fold->sides[0], fold->sides[1], MPFR_RNDN);
    if (fold->seen.infinite[0] && fold->seen.infinite[1]) {
        exact->bits = dc_quiet_nan(dtype);
    } else if (exact->flags & DC_HAS_INFINITY) {
        exact->bits = dc_infinity(dtype) | (fold->seen.infinite[1] ? dc_sign_bit(dtype) : 0);
    } else if (mpfr_zero_p(fold->sum)) {
        /* Only terms that are all -0 can all be negative numbers and sum to zero. */
        bool is_negative = fold->seen.negatives == exact->terms && !fold->seen.nans;
        exact->bits = is_negative ? dc_sign_bit(dtype) : 0;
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
    bool negative = fold->seen.negatives % 2;
    if (exact->flags & DC_HAS_INFINITY) {
        exact->bits = fold->seen.zeros ? dc_quiet_nan(dtype) : dc_infinity(dtype);
    } else if (fold->seen.zeros) {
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
    dc_exact exact = {.up = fold->up,
                      .down = fold->down,
                      .terms = fold->seen.terms,
                      .subnormal_terms = fold->seen.subnormals,
                      .grain = (int16_t)fold->seen.grain,
                      .least = (int16_t)fold->seen.least};
    if (fold->seen.infinite[0] || fold->seen.infinite[1])
        exact.flags |= DC_HAS_INFINITY;
    if (!dc_rounds(fold->dtype, fold->reduce))
        unrounded_result(fold, &exact);
    else if (fold->reduce == DC_PROD)
        product_result(fold, &exact);
    else
        sum_result(fold, &exact);

    exact.bits_without_nan = exact.bits;
    if (fold->seen.nans) {
        exact.bits = dc_quiet_nan(fold->dtype);
        exact.flags &= ~(uint32_t)(DC_IS_ZERO | DC_UNDECIDED);
        exact.flags |= DC_HAS_NAN | (fold->seen.nans == exact.terms ? DC_ONLY_NAN : 0);
    }
    return exact;
}

dc_exact dc_fold_finish(dc_fold *fold, const dc_problem *problem, int64_t group) {
    for (int64_t terms = dc_group_terms(problem, group);;) {
        for (int64_t term = fold->seen.terms; term < terms; term++)
            add_term(fold, dc_group_term(problem, group, term));
        dc_exact exact = dc_fold_result(fold);
        if (!(exact.flags & DC_UNDECIDED) || mpfr_get_prec(fold->lower) >= LAST_PRECISION)
            return exact;
        dc_fold_start(fold, 4 * mpfr_get_prec(fold->lower));
    }
}

dc_exact dc_empty_result(const dc_problem *problem) {
    dc_exact exact = {0};
    if (!problem->groups.zero_when_empty)
        exact.bits = dc_identity(problem->dtype, problem->reduce);
    exact.bits_without_nan = exact.bits;
    exact.value = dc_decode(problem->dtype, exact.bits);
    exact.flags = exact.bits ? 0 : DC_IS_ZERO;
    if (dc_types[problem->dtype].is_float)
        dc_split(problem->dtype, exact.bits, &exact.ulp_exponent);
    return exact;
}
