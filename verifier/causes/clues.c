#include "verifier/causes/clues.h"

#include <math.h>

/* Each look is a pass over the terms of the wrong groups, which in a scan overlap. */
enum { OUTPUTS_LOOKED_AT = 8, ELEMENTS_LOOKED_AT = 256 };

/* One wrong element. */
typedef struct suspect {
    const dc_subject *subject;
    const dc_problem *problem;
    const dc_contract *contract;
    const dc_exact *exact;
    int64_t group;
    uint64_t bits;
    dc_ruling ruling;
} suspect;

static bool is_shifted(const dc_subject *subject, const dc_contract *contract,
                       const dc_array *out) {
    int64_t packed = 0;
    bool displaced = false;
    for (int64_t group = 0; group < out->count; group++) {
        if (dc_group_terms(&subject->problem, group) == 0)
            continue;
        dc_ruling there = dc_rule(subject, contract, group, dc_get(out, packed));
        if (there.wrong || there.violated & DC_BIT(DC_CHECK_NAN))
            return false;
        /* Within a wide bound anything fits, so some value must be out of place where it lies. A
         * zero there may as well be left from clearing the output. */
        displaced |= !there.undecided && !dc_is_zero(out->dtype, dc_get(out, packed)) &&
                     dc_rule(subject, contract, packed, dc_get(out, packed)).wrong;
        packed++;
    }
    /* The empty groups of an exclusive scan are no segments. */
    return displaced && !subject->problem.groups.nested;
}

static bool is_borrowed(const suspect *s, const dc_array *out) {
    const dc_problem *problem = s->problem;
    int64_t next = dc_place(problem->groups.begin, s->group);
    if (s->exact->terms || dc_is_zero(out->dtype, s->bits) || dc_is_nan(out->dtype, s->bits))
        return false;
    if (!problem->groups.order.data && next < problem->values.count &&
        s->bits == dc_get(&problem->values, next))
        return true;
    int64_t before = s->group;
    while (before > 0 && dc_group_terms(&s->subject->problem, before) == 0)
        before--;
    return dc_group_terms(&s->subject->problem, before) && s->bits == dc_get(out, before);
}

static bool beats(const suspect *s) {
    uint64_t given = dc_order_key(s->problem->dtype, s->bits);
    uint64_t right = dc_order_key(s->problem->dtype, s->exact->bits);
    return s->problem->reduce == DC_MAX ? given > right : given < right;
}

static void look_for_start(dc_clues *clues, const suspect *s) {
    dc_reduce reduce = s->problem->reduce;
    bool absorbs =
        (reduce == DC_PROD || reduce == DC_AND) && dc_is_zero(s->problem->dtype, s->bits);
    if (dc_is_nan(s->problem->dtype, s->bits) ||
        !(s->exact->terms == 0 || absorbs || (dc_is_extreme(reduce) && beats(s))))
        return;
    if (!clues->started) {
        clues->start = s->bits;
        clues->start_replaced = s->exact->bits;
    }
    if (dc_same_value(s->problem->dtype, s->bits, clues->start)) {
        clues->started++;
        clues->start_recurs |= s->exact->bits != clues->start_replaced;
    }
}

/* Whether an extreme is that of nearly all the terms. Any term is the extreme of some. */
static bool lacks_few_terms(const suspect *s) {
    dc_dtype dtype = s->problem->dtype;
    bool is_a_term = s->bits == dc_identity(dtype, s->problem->reduce);
    int64_t better = 0;
    for (int64_t i = 0; i < s->exact->terms; i++) {
        uint64_t term = dc_group_term(s->problem, s->group, i);
        is_a_term |= term == s->bits;
        better += term != s->bits && (dc_order_key(dtype, term) > dc_order_key(dtype, s->bits)) ==
                                         (s->problem->reduce == DC_MAX);
    }
    return is_a_term && better <= 1 + s->exact->terms / 16;
}

static bool has_other_signedness(const suspect *s) {
    dc_dtype dtype = s->problem->dtype;
    if (dc_types[dtype].is_float || !dc_is_extreme(s->problem->reduce))
        return false;
    uint64_t top = dc_all_bits(dtype) / 2 + 1;
    bool is_a_term = false;
    for (int64_t i = 0; i < s->exact->terms; i++) {
        uint64_t term = dc_group_term(s->problem, s->group, i);
        bool is_above = dc_order_key(dtype, term ^ top) > dc_order_key(dtype, s->bits ^ top);
        if (term != s->bits && is_above == (s->problem->reduce == DC_MAX))
            return false;
        is_a_term |= term == s->bits;
    }
    return is_a_term;
}

/* A control's terms are small positive integers, or +-1 and 2 in a product. Returns -1 if the
 * result lacks some, 1 if it has too many, and 0 if it looks like neither. */
static int control_balance(const suspect *s) {
    dc_dtype dtype = s->problem->dtype;
    long double result = dc_decode(dtype, s->bits);
    long double scale = s->problem->reduce == DC_MEAN && dc_types[dtype].is_float
                            ? (long double)s->exact->terms
                            : 1;
    int exponent;
    if (s->problem->reduce == DC_PROD)
        return dc_types[dtype].is_float && fabsl(frexpl(result, &exponent)) == 0.5L
                   ? (fabsl(result) > fabsl(s->exact->value)) -
                         (fabsl(result) < fabsl(s->exact->value))
                   : 0;
    long double total = result * scale;
    if (!(total >= 0) || fabsl(total - roundl(total)) > s->ruling.bound * scale)
        return 0;
    return s->ruling.error < 0 ? -1 : 1;
}

/* Whether a sum's error is one of its terms, where that cannot be luck. */
static int term_balance(const suspect *s) {
    const dc_exact *exact = s->exact;
    long double scale = s->problem->reduce == DC_MEAN ? (long double)exact->terms : 1;
    long double slack = s->ruling.bound * scale;
    if (s->problem->reduce == DC_SUM && dc_sums_exactly_in(exact, s->contract->accumulator) &&
        dc_sums_exactly_in(exact, s->problem->dtype))
        slack = 0;
    if (slack * exact->terms * exact->terms > (exact->up + exact->down) / 50)
        return 0;
    bool lost = false;
    bool doubled = false;
    for (int64_t term = 0; term < exact->terms; term++) {
        long double value = dc_decode(s->problem->dtype, dc_group_term(s->problem, s->group, term));
        lost |= fabsl(s->ruling.error * scale + value) <= slack;
        doubled |= fabsl(s->ruling.error * scale - value) <= slack;
    }
    return doubled - lost;
}

static int balance(const suspect *s) {
    dc_reduce reduce = s->problem->reduce;
    if (s->exact->terms == 0 || reduce == DC_XOR)
        return 0;
    /* Counting a term twice does not change these. */
    if (dc_is_extreme(reduce))
        return -(!dc_is_nan(s->problem->dtype, s->bits) && !beats(s) && lacks_few_terms(s));
    if (reduce == DC_OR || reduce == DC_AND)
        return -((reduce == DC_OR ? s->bits & ~s->exact->bits : s->exact->bits & ~s->bits) == 0);
    if (s->contract->of_control)
        return control_balance(s);
    return reduce == DC_PROD ? 0 : term_balance(s);
}

static double round_to(dc_dtype dtype, double value) {
    return (double)dc_decode(dtype, dc_encode(dtype, value));
}

static uint64_t left_to_right(const suspect *s, dc_dtype accumulator) {
    const dc_problem *problem = s->problem;
    double result = problem->reduce == DC_PROD;
    for (int64_t i = 0; i < s->exact->terms; i++) {
        double term = (double)dc_decode(problem->dtype, dc_group_term(problem, s->group, i));
        term = round_to(accumulator, term);
        result = round_to(accumulator, problem->reduce == DC_PROD ? result * term : result + term);
    }
    if (problem->reduce == DC_MEAN)
        result /= (double)s->exact->terms;
    return dc_encode(problem->dtype, result);
}

bool dc_is_narrower(dc_dtype narrow, dc_dtype dtype, const dc_contract *contract) {
    return dc_types[dtype].is_float && dc_holds(dtype, narrow) &&
           dc_types[narrow].precision < dc_types[contract->accumulator].precision;
}

static void look_for_narrow(dc_clues *clues, const suspect *s, dc_dtype narrow) {
    const dc_problem *problem = s->problem;
    const dc_exact *exact = s->exact;
    if (!dc_rounds(problem->dtype, problem->reduce) || !exact->terms ||
        !dc_is_narrower(narrow, problem->dtype, s->contract) ||
        (problem->reduce == DC_SUM && dc_sums_exactly_in(exact, narrow))) {
        clues->impossible |= DC_BIT(narrow);
        return;
    }
    if (dc_same_bits(problem->dtype, s->bits, left_to_right(s, narrow)))
        return;
    clues->not_reproduced |= DC_BIT(narrow);
    dc_bound bound = s->subject->oracle->bound(problem, exact, narrow);
    double result = (double)dc_decode(problem->dtype, s->bits);
    long double error = fabsl(s->ruling.error);
    if (isfinite(result)
            ? round_to(narrow, result) != result || error > bound.error + bound.rounding
            : !bound.out_of_range)
        clues->impossible |= DC_BIT(narrow);
    /* Rounding errors mostly cancel: they grow as the square root of their number. */
    if (!(error <= 2 * bound.error / sqrtl((long double)exact->terms) + bound.rounding))
        clues->unusual |= DC_BIT(narrow);
}

/* An accumulator reproduces an output only if it gives the right elements' bits too. */
static void look_at_right(dc_clues *clues, const suspect *s) {
    dc_dtype dtype = s->problem->dtype;
    if (!dc_rounds(dtype, s->problem->reduce) || !s->exact->terms)
        return;
    for (dc_dtype narrow = DC_F16; narrow <= DC_F32; narrow++)
        if (!dc_same_value(dtype, s->bits, left_to_right(s, narrow)))
            clues->not_reproduced |= DC_BIT(narrow);
}

void dc_clues_gather(dc_clues *clues, const dc_subject *subject, const dc_contract *contract,
                     const dc_array *out) {
    if (clues->outputs == OUTPUTS_LOOKED_AT)
        return;
    clues->outputs++;
    clues->shifted += is_shifted(subject, contract, out);
    int looked_at = 0;
    for (int64_t group = 0; group < out->count && looked_at < ELEMENTS_LOOKED_AT; group++) {
        dc_exact exact = dc_subject_exact(subject, group);
        suspect s = {subject, &subject->problem, contract, &exact, group, dc_get(out, group), {0}};
        s.ruling = dc_rule_on(subject, contract, &exact, s.bits);
        if (!s.ruling.wrong) {
            if (group < ELEMENTS_LOOKED_AT)
                look_at_right(clues, &s);
            continue;
        }
        looked_at++;
        int updates = balance(&s);
        if (!clues->wrong++ || exact.terms < clues->shortest)
            clues->shortest = exact.terms;
        clues->numbers += dc_is_finite(out->dtype, s.bits) && !dc_is_zero(out->dtype, s.bits);
        clues->truncated += dc_rounds(out->dtype, subject->problem.reduce) &&
                            s.ruling.error * s.exact->value < 0 &&
                            fabsl(s.ruling.error) < 2 * s.ruling.bound && s.ruling.ulp < 1.1;
        clues->flushed += s.ruling.flushed;
        clues->lost += updates < 0;
        clues->doubled += updates > 0;
        clues->other_sign += has_other_signedness(&s);
        clues->borrowed += is_borrowed(&s, out);
        clues->below_half_a_term += 2 * fabsl(s.ruling.error) *
                                        (subject->problem.reduce == DC_MEAN ? s.exact->terms : 1) *
                                        s.exact->terms <
                                    s.exact->up + s.exact->down;
        look_for_start(clues, &s);
        for (dc_dtype narrow = DC_F16; narrow <= DC_F32; narrow++)
            look_for_narrow(clues, &s, narrow);
    }
}
