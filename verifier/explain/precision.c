/* How many bits of its terms the kernel keeps, in the lab's group among neutral terms. */
#include "verifier/explain/specimens.h"

#include <math.h>

/* Within the range of f16, as is a term 24 bits below it. */
enum { LARGE_EXPONENT = 14 };

static bool result_of(dc_lab *lab, uint64_t term, uint64_t *bits) {
    int64_t middle = dc_group_terms(lab->problem, lab->group) / 2;
    return dc_try_placing(lab, (dc_placing){1, {middle}, {term}}, bits, NULL);
}

/* Whether a term that stands alone comes out as it went in. */
static dc_showing passes(dc_lab *lab, uint64_t term) {
    uint64_t bits;
    return !result_of(lab, term, &bits) ? DC_NOT_RUN : bits == term ? DC_SHOWS : DC_CLEAN;
}

/* Whether a small term survives beside a large one and its negative. Of the three ways to place
 * them, any order adds the small one to a large one in two. */
static dc_showing survives(dc_lab *lab, const int64_t places[DC_MOST_PLACED], int below) {
    uint64_t large = dc_encode(lab->problem->dtype, ldexp(1, LARGE_EXPONENT));
    uint64_t small = dc_encode(lab->problem->dtype, ldexp(1, LARGE_EXPONENT - below));
    for (int i = 0; i < DC_MOST_PLACED; i++) {
        dc_placing p = {1,
                        {places[i], places[(i + 1) % 3], places[(i + 2) % 3]},
                        {small, large, large | dc_sign_bit(lab->problem->dtype)}};
        uint64_t alone;
        uint64_t together;
        if (!dc_try_placing(lab, p, &alone, NULL))
            return DC_NOT_RUN;
        p.count = DC_MOST_PLACED;
        if (!dc_try_placing(lab, p, &together, NULL))
            return DC_NOT_RUN;
        if (!dc_same_value(lab->problem->dtype, alone, together))
            return DC_CLEAN;
    }
    return DC_SHOWS;
}

/* Whether a bit so far below the leading one is kept: in one term, and in sums of near and of far
 * terms, since only some of the partial sums may be narrow. */
static dc_showing keeps(dc_lab *lab, int below) {
    int64_t n = dc_group_terms(lab->problem, lab->group);
    const int64_t places[][DC_MOST_PLACED] = {{0, 1, 2}, {0, n / 2, n - 1}};
    dc_dtype dtype = lab->problem->dtype;
    dc_showing kept = DC_SHOWS;
    if (below < dc_types[dtype].precision && lab->problem->reduce != DC_MEAN)
        kept = passes(lab, dc_encode(dtype, 1 + ldexp(1, -below)));
    bool adds = n >= DC_MOST_PLACED && dc_lab_adds(lab);
    for (int i = 0; adds && kept == DC_SHOWS && i < DC_COUNT(places); i++)
        kept = survives(lab, places[i], below);
    return kept;
}

static void judge_precision(dc_lab *lab, int precision, dc_experiment e) {
    dc_dtype narrow = DC_DTYPE_NONE;
    for (dc_dtype type = DC_F16; type <= DC_F32; type++)
        narrow = dc_types[type].precision == precision ? type : narrow;
    dc_contract contract = dc_inquiry_contract(&lab->inquiry, DC_PROBE);
    const char *wanted = dc_dtype_names[contract.accumulator];
    contract.accumulator = narrow ? narrow : DC_BF16;
    contract.required &= ~DC_BIT(DC_CHECK_SUBNORMALS);
    dc_dtype dtype = lab->problem->dtype;
    bool fits =
        dc_rounds(dtype, lab->problem->reduce)
            ? !(dc_rule(lab->subject, &contract, lab->group, lab->bits).violated &
                DC_BIT(DC_CHECK_ACCURACY))
            : fabsl(dc_decode(dtype, lab->bits) / dc_subject_exact(lab->subject, lab->group).value -
                    1) <= ldexpl(1, 1 - precision);
    const char *measure = dc_say(lab, "%d bits%s%s", precision, narrow ? ", the precision of " : "",
                                 dc_dtype_names[narrow]);
    e.result = dc_say(lab, "It keeps %s. The wrong result is %s what that allows.", measure,
                      fits ? "within" : "beyond even");
    uint64_t too_fine = dc_encode(dtype, 1 + ldexp(1, -precision));
    if (fits && lab->problem->reduce != DC_MEAN && passes(lab, too_fine) == DC_CLEAN)
        lab->telling = too_fine;
    lab->explanation->accumulator = narrow;
    dc_conclude(lab, e,
                fits ? dc_say(lab, "The kernel keeps only %s, where the contract has %s.%s",
                              measure, wanted,
                              narrow ? dc_say(lab, " If that is meant, pass --accumulate %s.",
                                              dc_dtype_names[narrow])
                                     : "")
                     : NULL);
}

void dc_try_precision(dc_lab *lab) {
    dc_experiment e = {"precision",
                       "Bits are put ever further below a term's leading bit, or a small term "
                       "beside a large one that then cancels.",
                       .cause = DC_CAUSE_NARROW_ACCUMULATOR};
    int full = dc_types[lab->study->c->contract.accumulator].precision;
    int kept = 2;
    int lost = full - 1;
    /* A term that is lost altogether says nothing about precision. */
    if (!dc_types[lab->problem->dtype].is_float || !dc_group_terms(lab->problem, lab->group) ||
        keeps(lab, kept) != DC_SHOWS)
        return;
    dc_showing showing = keeps(lab, lost);
    if (showing == DC_SHOWS) {
        bool adds = dc_group_terms(lab->problem, lab->group) >= DC_MOST_PLACED && dc_lab_adds(lab);
        e.result = dc_say(lab, "All %d bits are kept in the places that were tried.", full);
        /* Other places may still be narrow, if the run found an accumulator that gives the bits. */
        e.bearing = lab->suspect == DC_CAUSE_NARROW_ACCUMULATOR ? DC_UNTESTED : DC_RULES_OUT;
        if (adds)
            dc_record(lab, e);
        return;
    }
    while (showing != DC_NOT_RUN && lost - kept > 1) {
        int middle = (kept + lost) / 2;
        showing = keeps(lab, middle);
        *(showing == DC_SHOWS ? &kept : &lost) = middle;
    }
    if (showing == DC_NOT_RUN)
        dc_record_untested(lab, e);
    else if (keeps(lab, lost) == DC_CLEAN && keeps(lab, kept) == DC_SHOWS)
        judge_precision(lab, lost, e);
}

/* The least power of two that a sum keeps, as an exponent; or 1 if it keeps them all, or none. */
static int least_power(dc_lab *lab) {
    dc_dtype dtype = lab->problem->dtype;
    int kept = 0;
    int lost = dc_types[dtype].emin;
    if (passes(lab, dc_smallest_normal(dtype)) != DC_CLEAN ||
        passes(lab, dc_encode(dtype, 1)) != DC_SHOWS)
        return 1;
    while (kept - lost > 1) {
        int middle = (kept + lost) / 2;
        dc_showing showing = passes(lab, dc_encode(dtype, ldexp(1, middle)));
        if (showing == DC_NOT_RUN)
            return 1;
        *(showing == DC_SHOWS ? &kept : &lost) = middle;
    }
    return kept;
}

void dc_try_fixed_point(dc_lab *lab) {
    dc_dtype dtype = lab->problem->dtype;
    int64_t terms = dc_group_terms(lab->problem, lab->group);
    int least =
        dc_types[dtype].is_float && lab->problem->reduce == DC_SUM && terms ? least_power(lab) : 1;
    double step = ldexp(1, least);
    /* More bits than any narrower float has, whose subnormals are multiples of a step too. */
    double many = ldexp(1, dc_types[dtype].precision > 26 ? 25 : dc_types[dtype].precision - 1) + 1;
    if (least > 0 || passes(lab, dc_encode(dtype, 1.5 * step)) != DC_CLEAN ||
        passes(lab, dc_encode(dtype, many * step)) != DC_SHOWS)
        return;
    bool fits = fabsl(dc_rule(lab->subject, &lab->contract, lab->group, lab->bits).error) <=
                (long double)terms * step;
    const char *kept = least ? dc_say(lab, "multiples of 2^%d", least) : "whole numbers";
    dc_conclude(
        lab,
        (dc_experiment){"fixed-point",
                        "One term is an ever smaller power of two, and then multiples of that.",
                        dc_say(lab, "It keeps only %s. The wrong result is %s what that allows.",
                               kept, fits ? "within" : "beyond even"),
                        .cause = DC_CAUSE_NARROW_ACCUMULATOR},
        fits ? dc_say(lab,
                      "The kernel keeps only %s, as an integer or fixed-point accumulator "
                      "does.",
                      kept)
             : NULL);
}

static bool small_terms_are_right(dc_lab *lab) {
    dc_subject subject;
    uint64_t bits;
    bool made = dc_make_neutral(lab, &subject);
    for (int64_t i = 0; made && i < dc_term_count(lab->problem); i++)
        dc_put_term(&subject.problem, i, dc_get_term(lab->problem, i) & 3);
    bool right = made && dc_lab_solve(lab, &subject) &&
                 dc_lab_result(lab, &subject.problem, lab->group, &bits) &&
                 !dc_rule(&subject, &lab->contract, lab->group, bits).wrong;
    dc_subject_free(&subject);
    return right;
}

void dc_try_integer_width(dc_lab *lab) {
    /* Each holds 2^power - 1, and makes `result` of 2^power + 1. */
    static const struct {
        dc_dtype type;
        int power;
        int64_t result;
    } widths[] = {{DC_F32, 24, INT64_C(1) << 24},
                  {DC_I32, 31, INT32_MIN + 1},
                  {DC_U32, 32, 1},
                  {DC_F64, 53, INT64_C(1) << 53}};
    dc_dtype dtype = lab->problem->dtype;
    if (dc_types[dtype].is_float || lab->problem->reduce == DC_MEAN ||
        !dc_group_terms(lab->problem, lab->group))
        return;
    for (int i = 0; i < DC_COUNT(widths); i++) {
        uint64_t power = UINT64_C(1) << widths[i].power;
        uint64_t bits;
        if (power > dc_all_bits(dtype) / 2 || !result_of(lab, power + 1, &bits))
            return;
        if (bits != (uint64_t)widths[i].result || passes(lab, power - 1) != DC_SHOWS)
            continue;
        const char *name = dc_dtype_names[widths[i].type];
        const char *result =
            dc_say(lab, "2^%d - 1 is kept, but 2^%d + 1 gives %s, as it does in %s.",
                   widths[i].power, widths[i].power, dc_say_value(lab, bits), name);
        bool fits = small_terms_are_right(lab);
        lab->explanation->accumulator = widths[i].type;
        lab->telling = power + 1;
        dc_conclude(lab,
                    (dc_experiment){"integer-width",
                                    "One term lies at the limit of each narrower type. Then all "
                                    "terms are small.",
                                    dc_say(lab, "%s With small terms the result is %s.", result,
                                           fits ? "right" : "still wrong"),
                                    .cause = DC_CAUSE_NARROW_ACCUMULATOR},
                    fits ? dc_say(lab, "The %s terms pass through %s: %s", dc_dtype_names[dtype],
                                  name, result)
                         : NULL);
        return;
    }
}
