/* What the kernel does with particular numbers, in the lab's group among neutral terms. */
#include "verifier/explain/specimens.h"

#include <math.h>

enum { SPECIALS_TRIED = 4 };

static int64_t terms_of(const dc_lab *lab) {
    return dc_group_terms(lab->problem, lab->group);
}

static uint64_t number(const dc_lab *lab, double value) {
    return dc_encode(lab->problem->dtype, value);
}

void dc_try_subnormals(dc_lab *lab) {
    dc_dtype dtype = lab->problem->dtype;
    if (!dc_rule(lab->subject, &lab->contract, lab->group, lab->bits).flushed)
        return;
    dc_experiment e = {"subnormals",
                       "One term is subnormal, and then a little above the smallest normal; the "
                       "others are neutral.",
                       .cause = DC_CAUSE_SUBNORMAL_FLUSH};
    double scale =
        ldexp(lab->problem->reduce == DC_MEAN ? (double)terms_of(lab) : 1, dc_types[dtype].emin);
    int64_t term = 0;
    while (term + 1 < terms_of(lab) &&
           !dc_is_subnormal(dtype, dc_group_term(lab->problem, lab->group, term)))
        term++;
    lab->anchor = term;
    uint64_t results[2];
    if (!dc_try_placing(lab, (dc_placing){1, {term}, {number(lab, scale / 2)}}, &results[0],
                        NULL) ||
        !dc_try_placing(lab, (dc_placing){1, {term}, {number(lab, scale * 2)}}, &results[1],
                        NULL)) {
        dc_record_untested(lab, e);
        return;
    }
    e.result = dc_say(lab, "The results are %s and %s.", dc_say_value(lab, results[0]),
                      dc_say_value(lab, results[1]));
    if (dc_is_zero(dtype, results[0]))
        dc_conclude(lab, e,
                    dc_is_zero(dtype, results[1]) ? NULL
                                                  : "A subnormal result comes out as zero, while "
                                                    "one just above the smallest normal is kept.");
    else
        dc_record(lab, e);
}

static const char *fate_of(dc_lab *lab, const dc_ruling *ruling, uint64_t bits) {
    return ruling->nan_seen == DC_SPLIT        ? "the PEs differ"
           : ruling->nan_seen == DC_PROPAGATED ? "propagated"
           : ruling->nan_seen == DC_IGNORED    ? "ignored"
                                               : dc_say(lab, "gives %s", dc_say_value(lab, bits));
}

/* Returns whether some place broke the policy, or the places differed. */
static bool move_special(dc_lab *lab, int64_t own_place, uint64_t special) {
    int64_t n = terms_of(lab);
    const int64_t places[] = {0, 1, n / 2, n - 2, n - 1, own_place};
    uint64_t one = number(lab, 1);
    char result[600] = "";
    unsigned seen = 0;
    bool broke = false;
    for (int i = 0; i < DC_COUNT(places); i++) {
        bool is_new = places[i] >= 0 && places[i] < n;
        for (int j = 0; j < i; j++)
            is_new &= places[j] != places[i];
        uint64_t bits;
        dc_ruling ruling;
        if (!is_new ||
            !dc_try_placing(lab, (dc_placing){1, {places[i]}, {special}, &one}, &bits, &ruling))
            continue;
        dc_append(result, sizeof result, "; ", "term %" PRId64 ": %s", places[i],
                  fate_of(lab, &ruling, bits));
        broke |=
            ruling.violated || ruling.nan_seen == DC_SPLIT || (seen && ruling.nan_seen != seen);
        seen = ruling.nan_seen;
    }
    if (*result)
        dc_record(lab,
                  (dc_experiment){
                      "special-places",
                      dc_say(lab, "One %s among ones, in several places of a %s of %" PRId64 ".",
                             dc_say_value(lab, special), dc_group_word(lab), n),
                      dc_say(lab, "As %s.", result)});
    return broke;
}

void dc_try_specials(dc_lab *lab) {
    dc_dtype dtype = lab->problem->dtype;
    dc_experiment e = {"no-specials", "An ordinary value takes the place of each NaN or infinity.",
                       .cause = DC_CAUSE_NAN_POLICY};
    int64_t first = -1;
    for (int64_t term = 0, tried = 0; term < terms_of(lab) && tried < SPECIALS_TRIED; term++) {
        if (dc_is_finite(dtype, dc_group_term(lab->problem, lab->group, term)))
            continue;
        first = tried++ ? first : term;
        if (dc_weigh_one(lab, dc_term_number(lab->problem, lab->group, term),
                         " It takes the place of a NaN or an infinity.")) {
            lab->refuted[DC_CAUSE_NAN_POLICY] = true;
            return;
        }
    }
    if (first < 0)
        return;
    uint64_t special = dc_group_term(lab->problem, lab->group, first);
    lab->anchor = first;
    bool broke = move_special(lab, first, special);
    if (lab->symptom == DC_PES_DIFFER && broke)
        dc_remark(lab, dc_say(lab, "One %s among ordinary terms is enough.",
                              dc_is_nan(dtype, special) ? "NaN" : "infinity"));
    e.result = "It counts as it should.";
    if (lab->symptom != DC_PES_DIFFER && lab->study->last.ending == DC_RETURNED &&
        (broke || lab->suspect == DC_CAUSE_NAN_POLICY))
        dc_conclude(lab, e,
                    dc_say(lab,
                           "What becomes of %s %s, while an ordinary value in the same place "
                           "counts as it should.",
                           dc_is_nan(dtype, special) ? "a NaN" : "an infinity",
                           lab->recurs && lab->symptom == DC_WRONG_OUTPUT
                               ? "breaks the policy"
                               : "depends on its place or on the order"));
}

void dc_try_zeros(dc_lab *lab) {
    dc_experiment e = {"zeros",
                       "The terms are zeros: -0 and then +0s, +0 and then -0s, and -0s alone.",
                       .cause = DC_CAUSE_SIGNED_ZERO};
    const uint64_t zeros[] = {0, dc_sign_bit(lab->problem->dtype)};
    const char *results[3];
    bool wrong = false;
    if (lab->suspect != DC_CAUSE_SIGNED_ZERO || !terms_of(lab))
        return;
    for (int i = 0; i < DC_COUNT(results); i++) {
        uint64_t bits;
        dc_ruling ruling;
        if (!dc_try_placing(lab, (dc_placing){1, {0}, {zeros[i != 1]}, &zeros[i != 0]}, &bits,
                            &ruling)) {
            dc_record_untested(lab, e);
            return;
        }
        wrong |= ruling.violated == DC_BIT(DC_CHECK_ZEROS);
        results[i] = dc_say(lab, "%s%s%s", bits ? "" : "+", dc_say_value(lab, bits),
                            ruling.violated ? " (wrong)" : "");
    }
    e.result = dc_say(lab, "They give %s, %s and %s.", results[0], results[1], results[2]);
    if (wrong)
        dc_conclude(lab, e, "On zeros alone, the result is a zero of the wrong sign.");
    else
        dc_record(lab, e);
}

void dc_try_signedness(dc_lab *lab) {
    dc_dtype dtype = lab->problem->dtype;
    dc_experiment e = {"signedness",
                       "One term has its top bit set, first and then last, and the others are 1.",
                       .cause = DC_CAUSE_SIGNEDNESS};
    uint64_t one = 1;
    uint64_t top = dc_sign_bit(dtype) | 1;
    int misread = 0;
    uint64_t bits = 0;
    if (dc_types[dtype].is_float || !dc_is_extreme(lab->problem->reduce) || terms_of(lab) < 2)
        return;
    for (int i = 0; i < 2; i++) {
        dc_ruling ruling;
        if (!dc_try_placing(lab, (dc_placing){1, {i * (terms_of(lab) - 1)}, {top}, &one}, &bits,
                            &ruling)) {
            dc_record_untested(lab, e);
            return;
        }
        misread += ruling.wrong && (bits == top || bits == one);
    }
    e.result = misread == 2 ? dc_say(lab, "Both times the result is %s, the wrong one of the two.",
                                     dc_say_value(lab, bits))
                            : "At least one of the results is right.";
    dc_conclude(lab, e,
                misread == 2 ? dc_say(lab,
                                      "Of 1 and %s the kernel picks the wrong one, in either "
                                      "order, so it compares them as %s integers.",
                                      dc_say_value(lab, top),
                                      dc_types[dtype].is_signed ? "unsigned" : "signed")
                             : NULL);
}

void dc_try_rounding(dc_lab *lab) {
    dc_dtype dtype = lab->problem->dtype;
    dc_experiment e = {"rounding",
                       "1 is added to three quarters of its ulp, and then to one quarter.",
                       .cause = DC_CAUSE_ROUNDING};
    uint64_t one = number(lab, 1);
    uint64_t results[2];
    if (!dc_types[dtype].is_float || lab->problem->reduce != DC_SUM || terms_of(lab) < 2 ||
        !(dc_rule(lab->subject, &lab->contract, lab->group, lab->bits).ulp <
          (double)terms_of(lab)) ||
        lab->explanation->accumulator)
        return;
    for (int i = 0; i < 2; i++)
        if (!dc_try_placing(
                lab,
                (dc_placing){2,
                             {0, 1},
                             {one, number(lab, ldexp(i ? 1 : 3, -1 - dc_types[dtype].precision))}},
                &results[i], NULL))
            return;
    if (results[0] != results[1] || results[0] - one > 1)
        return;
    e.result = dc_say(lab, "Both give %s.", dc_say_value(lab, results[0]));
    dc_conclude(lab, e,
                dc_say(lab, "The kernel %s, where it should round to nearest.",
                       results[0] == one ? "rounds down or truncates" : "rounds up"));
}
