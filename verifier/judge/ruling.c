#include "verifier/judge/ruling.h"

#include <math.h>

enum {
    EXACT = DC_BIT(DC_CHECK_EXACT),
    ACCURACY = DC_BIT(DC_CHECK_ACCURACY),
    NAN_CHECK = DC_BIT(DC_CHECK_NAN),
    SUBNORMALS = DC_BIT(DC_CHECK_SUBNORMALS),
    ZEROS = DC_BIT(DC_CHECK_ZEROS)
};

/* An element before the judge, with the ruling so far. */
typedef struct hearing {
    const dc_subject *subject;
    const dc_contract *contract;
    const dc_exact *exact;
    dc_dtype dtype;
    dc_reduce reduce;
    uint64_t bits;
    dc_ruling ruling;
} hearing;

static void violate(hearing *h, uint32_t checks, const char *why) {
    h->ruling.violated |= checks;
    if (!h->ruling.why)
        h->ruling.why = why;
}

static void leave_open(hearing *h, uint32_t checks, const char *why) {
    h->ruling.undecided |= checks;
    h->ruling.why = why;
}

bool dc_same_flushed(dc_dtype dtype, uint64_t a, uint64_t b) {
    return dc_same_value(dtype, dc_is_subnormal(dtype, a) ? 0 : a,
                         dc_is_subnormal(dtype, b) ? 0 : b);
}

static void measure(hearing *h) {
    const dc_exact *exact = h->exact;
    bool is_number = dc_is_finite(h->dtype, exact->bits) ||
                     (exact->terms && !(exact->flags & (DC_HAS_NAN | DC_HAS_INFINITY)));
    if (is_number && dc_is_finite(h->dtype, h->bits)) {
        h->ruling.error = (dc_decode(h->dtype, h->bits) - exact->value) -
                          exact->residual * dc_power_of_two(exact->ulp_exponent);
        if (!(exact->flags & DC_IS_ZERO) || !dc_types[h->dtype].is_float)
            h->ruling.ulp =
                (double)(fabsl(h->ruling.error) * dc_power_of_two(-exact->ulp_exponent));
    } else if (!(exact->flags & DC_HAS_NAN)) {
        h->ruling.ulp = dc_same_bits(h->dtype, h->bits, exact->bits) ? 0 : INFINITY;
    }
}

static void rule_sign_of_zero(hearing *h, uint64_t right) {
    if (!dc_types[h->dtype].is_float || !dc_is_zero(h->dtype, h->bits))
        return;
    if (h->bits == right)
        h->ruling.held |= ZEROS;
    else
        violate(h, ZEROS, "a zero has the wrong sign");
}

/* Flushing explains a wrong value. That breaks `check` too, unless the contract allows it. */
static void rule_flushed(hearing *h, uint32_t check) {
    h->ruling.wrong = h->ruling.flushed = true;
    violate(h, SUBNORMALS, "the error is what flushing subnormals to zero gives");
    if (dc_requires(h->contract, DC_CHECK_SUBNORMALS))
        violate(h, check, NULL);
    else
        h->ruling.held |= check;
}

static void rule_exact(hearing *h) {
    uint64_t right = h->exact->bits;
    if (dc_same_value(h->dtype, h->bits, right)) {
        h->ruling.held |= EXACT | (dc_is_subnormal(h->dtype, right) ? SUBNORMALS : 0) |
                          (h->exact->flags & DC_HAS_INFINITY ? NAN_CHECK : 0);
        rule_sign_of_zero(h, right);
    } else if (h->exact->subnormal_terms && dc_same_flushed(h->dtype, h->bits, right)) {
        rule_flushed(h, EXACT);
    } else {
        h->ruling.wrong = true;
        violate(h, EXACT,
                h->exact->terms ? "no order of the terms gives this result"
                                : "an empty group has the wrong value");
        if (dc_is_nan(h->dtype, h->bits)) {
            violate(h, NAN_CHECK, NULL);
            h->ruling.nan_seen = DC_CREATED;
        }
    }
}

static void rule_extreme_with_nan(hearing *h) {
    dc_nan_policy policy = h->contract->nan;
    uint64_t rest = h->exact->bits_without_nan;
    bool flushed = h->exact->subnormal_terms && !dc_same_value(h->dtype, h->bits, rest) &&
                   dc_same_flushed(h->dtype, h->bits, rest);
    if (dc_is_nan(h->dtype, h->bits)) {
        /* A kernel that ignores NaN may also give NaN for a group of nothing else. */
        h->ruling.nan_seen = h->exact->flags & DC_ONLY_NAN ? 0 : DC_PROPAGATED;
        if (h->ruling.nan_seen && policy == DC_NAN_IGNORE)
            violate(h, NAN_CHECK, "a NaN was propagated, but the policy is to ignore it");
    } else if (dc_same_value(h->dtype, h->bits, rest) || flushed) {
        h->ruling.nan_seen = DC_IGNORED;
        if (policy == DC_NAN_PROPAGATE)
            violate(h, NAN_CHECK, "a NaN was ignored, but the policy is to propagate it");
        else if (flushed)
            rule_flushed(h, NAN_CHECK);
        else
            rule_sign_of_zero(h, rest);
    } else {
        h->ruling.nan_seen = DC_GARBLED;
        violate(h, NAN_CHECK, "the result is neither NaN nor the extreme of the other terms");
    }
    h->ruling.held |= NAN_CHECK & ~h->ruling.violated;
}

/* A sum, mean or product with NaN or infinity among its terms. */
static void rule_special(hearing *h, const dc_bound *bound) {
    bool has_nan = h->exact->flags & DC_HAS_NAN;
    bool gave_nan = dc_is_nan(h->dtype, h->bits);
    if (dc_same_bits(h->dtype, h->bits, h->exact->bits)) {
        h->ruling.held |= NAN_CHECK;
        h->ruling.nan_seen = has_nan ? DC_PROPAGATED : 0;
    } else if (gave_nan && bound->out_of_range) {
        leave_open(h, NAN_CHECK | ACCURACY,
                   "some order of the terms leaves the accumulator's range");
    } else {
        h->ruling.nan_seen = has_nan ? DC_IGNORED : gave_nan ? DC_CREATED : 0;
        violate(h, NAN_CHECK,
                has_nan ? "a NaN among the terms did not reach the result"
                        : "an infinity among the terms gave the wrong result");
    }
}

/* The terms are finite, and the result is not. */
static void rule_not_finite(hearing *h, const dc_bound *bound) {
    const dc_type *type = &dc_types[h->dtype];
    long double overflows_at =
        (2 - dc_power_of_two(-type->precision)) * dc_power_of_two(type->emax);
    long double x = h->exact->value + h->exact->residual * dc_power_of_two(h->exact->ulp_exponent);
    bool is_nan = dc_is_nan(h->dtype, h->bits);
    if (!is_nan && (h->bits & dc_sign_bit(h->dtype) ? -x : x) + bound->error >= overflows_at) {
        h->ruling.held |= ACCURACY | NAN_CHECK;
        return;
    }
    h->ruling.wrong = true;
    h->ruling.nan_seen = is_nan ? DC_CREATED : 0;
    violate(h, ACCURACY | NAN_CHECK,
            is_nan ? "finite terms gave NaN" : "the result overflowed, and no order can");
}

/* `beyond` is the part of the error that rounding cannot explain. */
static bool flushing_explains(const hearing *h, long double beyond) {
    const dc_exact *exact = h->exact;
    long double n = (long double)exact->terms;
    long double normal = dc_power_of_two(dc_types[h->dtype].emin);
    bool gave_zero = dc_is_zero(h->dtype, h->bits);
    if (h->reduce == DC_PROD)
        return gave_zero && (exact->subnormal_terms || beyond < normal);
    /* Where all terms have one sign, flushing can only bring the result nearer to zero. */
    if ((exact->down == 0 && h->ruling.error > 0) || (exact->up == 0 && h->ruling.error < 0))
        return false;
    /* Each step can lose two subnormals of the accumulator. The data type's own can be far
     * larger, so they count only where a term, or the result, really is one. */
    long double lost = 2 * n * dc_power_of_two(dc_types[h->contract->accumulator].emin) +
                       exact->subnormal_terms * normal / (h->reduce == DC_MEAN ? n : 1) +
                       (gave_zero ? normal : 0);
    return exact->up + exact->down > 0 && beyond <= lost;
}

static void rule_finite(hearing *h, const dc_bound *bound) {
    const dc_exact *exact = h->exact;
    long double error = fabsl(h->ruling.error);
    bool order_free = h->reduce == DC_SUM && dc_sums_exactly_in(exact, h->dtype) &&
                      dc_sums_exactly_in(exact, h->contract->accumulator);
    /* Where no order rounds, an error the size of a term is wrong however wide the bound is. */
    bool misses_term = order_free && error >= dc_power_of_two(exact->least);
    bool beyond = error > h->ruling.bound;
    h->ruling.share = error == 0 ? 0 : (double)(error / h->ruling.bound);
    h->ruling.blind = !order_free && h->reduce != DC_PROD &&
                      bound->error * (h->reduce == DC_MEAN ? exact->terms : 1) >
                          (exact->up + exact->down) / exact->terms;

    if ((beyond || misses_term) &&
        flushing_explains(h, misses_term ? error : error - h->ruling.bound)) {
        rule_flushed(h, ACCURACY);
        return;
    }
    h->ruling.wrong = beyond || misses_term;
    if (beyond)
        violate(h, ACCURACY, "the error is beyond the bound for any order of the terms");
    else
        h->ruling.held |= ACCURACY;
    if (misses_term)
        violate(h, EXACT, "no order of these terms rounds, yet the error is as large as a term");
    else if (order_free && error == 0)
        h->ruling.held |= EXACT;
    if (exact->flags & DC_IS_ZERO)
        rule_sign_of_zero(h, exact->bits);
    /* Only where flushing would have shown. */
    if (!beyond && dc_is_subnormal(h->dtype, exact->bits) && fabsl(exact->value) > h->ruling.bound)
        h->ruling.held |= SUBNORMALS;
}

static void rule_ulp_limit(hearing *h) {
    if (isinf(h->contract->max_ulp) || h->ruling.flushed)
        return;
    if (h->ruling.ulp > h->contract->max_ulp)
        violate(h, ACCURACY, "the error is above the ulp limit");
    else if ((h->exact->flags & DC_IS_ZERO) && !dc_is_zero(h->dtype, h->bits))
        violate(h, ACCURACY, "the exact result is 0, which an ulp limit holds the kernel to");
}

static void rule_rounded(hearing *h) {
    const dc_subject *subject = h->subject;
    dc_bound bound = subject->oracle->bound(&subject->problem, h->exact, h->contract->accumulator);
    bool finite = dc_is_finite(h->dtype, h->bits);
    h->ruling.bound = bound.error + bound.rounding;
    if (h->exact->flags & (DC_HAS_NAN | DC_HAS_INFINITY)) {
        rule_special(h, &bound);
        return;
    }
    if (h->exact->flags & DC_UNDECIDED) {
        leave_open(h, ACCURACY, "the oracle could not decide the rounding");
        return;
    }
    /* A legal form, such as a running mean, may overflow here where no order of adding does. */
    bound.out_of_range |= subject->overflows && !finite;
    /* Overflow never wears off, so a finite sum had none and must keep its bound. An underflow in
     * a product leaves no such trace, unless a factor is 0. */
    if (!bound.out_of_range ||
        (finite && (h->reduce != DC_PROD || (h->exact->flags & DC_IS_ZERO)))) {
        if (finite)
            rule_finite(h, &bound);
        else
            rule_not_finite(h, &bound);
        rule_ulp_limit(h);
    }
    if (h->ruling.violated & (ACCURACY | EXACT))
        return;
    if (bound.out_of_range)
        leave_open(h, ACCURACY | NAN_CHECK,
                   "some order of the terms leaves the accumulator's range");
    else if (bound.vacuous)
        leave_open(h, ACCURACY, "the bound says nothing for so many terms in this accumulator");
}

dc_ruling dc_rule_on(const dc_subject *subject, const dc_contract *contract, const dc_exact *exact,
                     uint64_t bits) {
    hearing h = {.subject = subject,
                 .contract = contract,
                 .exact = exact,
                 .dtype = subject->problem.dtype,
                 .reduce = subject->problem.reduce,
                 .bits = bits,
                 .ruling = {.ulp = NAN, .share = NAN, .error = NAN}};
    measure(&h);
    if (dc_rounds(h.dtype, h.reduce) && h.exact->terms &&
        (!contract->of_control || h.reduce == DC_MEAN))
        rule_rounded(&h);
    else if (h.exact->flags & DC_HAS_NAN)
        rule_extreme_with_nan(&h);
    else
        rule_exact(&h);
    h.ruling.held &= ~(h.ruling.violated | h.ruling.undecided);
    return h.ruling;
}
