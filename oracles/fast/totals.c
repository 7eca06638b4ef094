/* Short sums and scans, in pairs of doubles whose every addition is shown to be exact. */
#include "oracles/fast/fast.h"

#include <float.h>
#include <math.h>

/* Between these binades, nothing here overflows or loses bits to underflow. */
enum { LOWEST = -900, HIGHEST = 960 };

bool dc_totals_extend(dc_totals *totals, const dc_problem *problem, int64_t group) {
    dc_dtype dtype = problem->dtype;
    for (int64_t terms = dc_group_terms(problem, group); totals->seen.terms < terms;) {
        uint64_t bits = dc_group_term(problem, group, totals->seen.terms);
        double magnitude = fabs(dc_value_of(dtype, bits));
        dc_pair *side = &totals->sides[(bits & dc_sign_bit(dtype)) != 0];
        dc_pair high = dc_two_sum(side->high, magnitude);
        dc_pair low = dc_two_sum(side->low, high.low);
        int exponent;
        if (dc_binade(magnitude) > HIGHEST || low.low != 0)
            return false;
        *side = (dc_pair){high.high, low.high};
        dc_see(&totals->seen, dtype, bits, &exponent);
    }
    return true;
}

void dc_totals_hand_over(const dc_totals *totals, dc_fold *fold) {
    dc_fold_start(fold, DC_FIRST_PRECISION);
    fold->seen = totals->seen;
    for (int side = 0; side < 2; side++) {
        mpfr_set_d(fold->sides[side], totals->sides[side].high, MPFR_RNDN);
        mpfr_add_d(fold->sides[side], fold->sides[side], totals->sides[side].low, MPFR_RNDN);
    }
}

DC_INLINE double rounded_up(dc_pair pair) {
    pair = dc_two_sum(pair.high, pair.low);
    return dc_double_of(dc_bits_of(pair.high) + (pair.low > 0));
}

/* Rounds sum / n to a candidate y, and then proves it right by the remainder sum - n y. */
DC_INLINE bool round_quotient(const dc_type *type, dc_pair sum, double n, dc_exact *exact) {
    double quotient = sum.high;
    if (n > 1) {
        quotient /= n;
        if (sum.low != 0)
            quotient += (fma(-quotient, n, sum.high) + sum.low) / n;
    }
    int binade = dc_binade(quotient);
    if (binade < type->emin || binade >= type->emax || binade < LOWEST)
        return false;
    int ulp_exponent = binade - type->precision + 1;
    double shift = type->precision < 53 ? 1.5 * dc_two_to(ulp_exponent + 52) : 0;
    double y = (quotient + shift) - shift;
    dc_pair rest = dc_two_sum(n > 1 ? fma(-y, n, sum.high) : sum.high - y, sum.low);
    double beyond = 2 * fabs(rest.high) - n * dc_two_to(ulp_exponent);
    /* A tie that no earlier rounding can have made went to even above. */
    bool is_true_tie = sum.low == 0 || (n == 1 && type->precision == 53);
    double outward = y > 0 ? rest.high : -rest.high;
    if (beyond > 0 || (beyond == 0 && !is_true_tie) || (n > 1 && rest.low != 0) ||
        (fabs(y) == dc_two_to(binade) && outward < 0) ||
        (fabs(y) == dc_two_to(binade + 1) && outward >= 0))
        return false;
    if (rest.high != 0 &&
        (dc_binade(rest.high) < LOWEST || dc_binade(rest.high) - ulp_exponent < LOWEST))
        return false;
    exact->bits = dc_bits_in(type, y);
    dc_store_long(&exact->value, y);
    exact->residual = (n > 1 ? rest.high / n : rest.high) * dc_two_to(-ulp_exponent);
    exact->ulp_exponent = ulp_exponent;
    exact->flags = 0;
    return true;
}

bool dc_totals_round(const dc_totals *totals, const dc_problem *problem, dc_exact *exact) {
    const dc_pair *sides = totals->sides;
    const dc_seen *seen = &totals->seen;
    dc_pair high = dc_two_sum(sides[0].high, -sides[1].high);
    dc_pair lows = dc_two_sum(sides[0].low, -sides[1].low);
    dc_pair low = dc_two_sum(high.low, lows.high);
    dc_pair sum = dc_two_sum(high.high, low.high);
    if (lows.low != 0 || low.low != 0)
        return false;
    if (sum.high == 0)
        *exact =
            (dc_exact){.bits = seen->negatives == seen->terms ? dc_sign_bit(problem->dtype) : 0,
                       .flags = DC_IS_ZERO};
    else if (!round_quotient(&dc_types[problem->dtype], sum,
                             problem->reduce == DC_MEAN ? (double)seen->terms : 1, exact))
        return false;
    double up = rounded_up(sides[0]);
    double down = rounded_up(sides[1]);
    if ((up != 0 && up < DBL_MIN) || (down != 0 && down < DBL_MIN))
        return false;
    dc_store_long(&exact->up, up);
    dc_store_long(&exact->down, down);
    exact->bits_without_nan = exact->bits;
    dc_note_seen(seen, up > down ? up : down, exact);
    return true;
}
