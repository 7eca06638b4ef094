/* How often each term counts. Terms are made neutral until one alone is left to show the fault. */
#include "verifier/causes/lookalikes.h"
#include "verifier/explain/specimens.h"

#include <math.h>

enum { CALLS_ON_NEUTRAL_TERMS = 6 };

void dc_try_neutral_terms(dc_lab *lab) {
    uint64_t neutral = dc_neutral(lab->problem->dtype, lab->problem->reduce);
    dc_experiment e = {
        "neutral-terms",
        dc_say(lab, "Every term is %s, which changes no result.", dc_say_value(lab, neutral)),
        .cause = DC_CAUSE_WRONG_IDENTITY};
    dc_subject subject;
    uint64_t start = 0;
    int calls = 0;
    int alike = 0;
    bool goes_on = dc_make_neutral(lab, &subject) && dc_lab_solve(lab, &subject);
    /* A race can leave a stray value too, but not the same one under every schedule. */
    for (; goes_on && calls == alike && calls < CALLS_ON_NEUTRAL_TERMS; calls += goes_on) {
        dc_repetition repetition = dc_reseeded(&lab->repetition, calls);
        repetition.poison ^= calls % 2 ? DC_POISON_ALL : 0;
        goes_on = dc_lab_call(lab, &subject.problem, &repetition) &&
                  dc_lab_out(lab)->count == subject.problem.groups.count;
        uint64_t bits = goes_on ? dc_get(dc_lab_out(lab), lab->group) : 0;
        start = calls ? start : bits;
        alike +=
            goes_on && bits == start && dc_rule(&subject, &lab->contract, lab->group, bits).wrong;
    }
    if (!goes_on) {
        dc_record_untested(lab, e);
    } else {
        bool is_wrong = dc_rule(&subject, &lab->contract, lab->group, start).wrong;
        const char *right = dc_say_value(lab, dc_subject_exact(&subject, lab->group).bits);
        lab->has_stray = is_wrong;
        e.result =
            dc_say(lab, "out[%" PRId64 "] is %s, %s.", lab->group, dc_say_value(lab, start),
                   !is_wrong ? "which is right"
                             : dc_say(lab, "and should be %s%s", right,
                                      alike == calls ? "" : "; another call gives something else"));
        dc_conclude(lab, e,
                    alike == calls ? dc_say(lab,
                                            "With terms that change nothing, out[%" PRId64
                                            "] is %s in place of %s, so that value comes from the "
                                            "kernel: from its start, or from padding.",
                                            lab->group, dc_say_value(lab, start), right)
                                   : NULL);
    }
    dc_subject_free(&subject);
}

static void name_element(dc_lab *lab, int64_t element) {
    lab->anchor = dc_place_in(lab->problem, lab->group, element);
    lab->explanation->element = element < lab->problem->values.count ? element : -1;
}

/* How many times a result holds a marker that stood alone, where `once` is the result for one time.
 * -1 if it is no such result. */
static int times_counted(const dc_problem *problem, uint64_t once, uint64_t bits) {
    dc_dtype dtype = problem->dtype;
    long double one = dc_decode(dtype, once);
    long double result = dc_decode(dtype, bits);
    if (dc_same_value(dtype, bits, dc_neutral(dtype, problem->reduce)))
        return 0;
    long double times = problem->reduce == DC_PROD ? logl(result) / logl(one)
                        : problem->reduce == DC_SUM || problem->reduce == DC_MEAN ? result / one
                                                                                  : bits == once;
    return times >= 0.9 && times < 1e6 && fabsl(times - roundl(times)) < 0.01 ? (int)roundl(times)
                                                                              : -1;
}

/* In the last output, of a marker alone: another group that it reached or missed wrongly, or -1. */
static int64_t other_wrong_group(const dc_lab *lab, const dc_subject *subject, int64_t element,
                                 bool of_its_own) {
    const dc_array *out = dc_lab_out(lab);
    for (int64_t g = 0; g < out->count; g++)
        if (dc_rule(subject, &lab->contract, g, dc_get(out, g)).wrong &&
            dc_same_value(out->dtype, dc_get(out, g),
                          dc_neutral(out->dtype, subject->problem.reduce)) == of_its_own &&
            (dc_place_in(lab->problem, g, element) >= 0) == of_its_own)
            return g;
    return -1;
}

/* What the last output, of a marker alone, says of it. NULL if it counted as it should. */
static const char *read_marker(dc_lab *lab, const dc_subject *subject, int64_t element,
                               dc_cause *cause) {
    const dc_problem *problem = &subject->problem;
    int64_t group = lab->group;
    uint64_t bits = dc_get(dc_lab_out(lab), group);
    const char *name = dc_say_element(lab, element);
    bool belongs = dc_place_in(problem, group, element) >= 0;
    int64_t other = other_wrong_group(lab, subject, element, !belongs);
    int times = times_counted(
        problem, belongs ? dc_subject_exact(subject, group).bits : dc_marker(problem), bits);
    *cause = DC_CAUSE_STRUCTURE;
    if (!dc_rule(subject, &lab->contract, group, bits).wrong ||
        (times < 0 && problem->reduce != DC_MEAN))
        return NULL;
    if (!belongs && (other >= 0 || dc_is_bystander(&problem->groups.pes, element)))
        return dc_say(lab, "%s counts in out[%" PRId64 "], and belongs to out[%" PRId64 "].", name,
                      group, other >= 0 ? other : element);
    if (belongs && times == 0 && other >= 0)
        return dc_say(lab, "%s belongs to out[%" PRId64 "], and counts in out[%" PRId64 "].", name,
                      group, other);
    *cause = !belongs || times > 1 ? DC_CAUSE_DOUBLE_COUNT : DC_CAUSE_LOST_UPDATE;
    if (!belongs)
        return dc_say(lab, "%s counts in out[%" PRId64 "] too, whose term it is not.", name, group);
    if (times > 1)
        return dc_say(lab, "%s counts %s in out[%" PRId64 "].", name,
                      times == 2 ? "twice" : dc_say(lab, "%d times", times), group);
    return times ? NULL
                 : dc_say(lab, "%s is missing from out[%" PRId64 "]%s.", name, group,
                          problem->reduce == DC_XOR ? ", or counts twice" : "");
}

bool dc_weigh_one(dc_lab *lab, int64_t element, const char *found_by) {
    dc_experiment e = {"one-term", dc_say(lab, "%s is %s, and all other terms are neutral.%s",
                                          dc_say_element(lab, element),
                                          dc_say_value(lab, dc_marker(lab->problem)), found_by)};
    dc_subject subject;
    const char *grounds = NULL;
    uint64_t bits = 0;
    bool ran = dc_make_neutral(lab, &subject);
    if (ran)
        dc_put_term(&subject.problem, element, dc_marker(lab->problem));
    ran = ran && dc_lab_solve(lab, &subject) &&
          dc_lab_result(lab, &subject.problem, lab->group, &bits);
    if (ran)
        grounds = read_marker(lab, &subject, element, &e.cause);
    if (grounds) {
        e.result = dc_say(lab, "out[%" PRId64 "] is %s, and should be %s: %s", lab->group,
                          dc_say_value(lab, bits),
                          dc_say_value(lab, dc_subject_exact(&subject, lab->group).bits), grounds);
        if (dc_has_grounds(lab)) {
            dc_record(lab, e);
            for (int cause = 0; cause < DC_COUNT(lab->grounds); cause++)
                if (lab->grounds[cause])
                    lab->grounds[cause] =
                        dc_say(lab, "%s Further on, %s", lab->grounds[cause], grounds);
        } else {
            name_element(lab, element);
            dc_conclude(lab, e, grounds);
        }
    }
    dc_subject_free(&subject);
    return grounds;
}

/* Whether the group is wrong with only the exhibit's terms from `from` up to `to`. */
static dc_showing is_wrong_with(dc_lab *lab, dc_subject *subject, int64_t from, int64_t to) {
    const dc_problem *exhibit = lab->problem;
    uint64_t neutral = dc_neutral(exhibit->dtype, exhibit->reduce);
    uint64_t bits;
    dc_subject_free(subject);
    if (!dc_make_neutral(lab, subject))
        return DC_NOT_RUN;
    for (int64_t element = from; element < to; element++) {
        bits = dc_get_term(exhibit, element);
        dc_put_term(&subject->problem, element, dc_is_nan(exhibit->dtype, bits) ? neutral : bits);
    }
    if (!dc_lab_solve(lab, subject) || !dc_lab_result(lab, &subject->problem, lab->group, &bits))
        return DC_NOT_RUN;
    return dc_rule(subject, &lab->contract, lab->group, bits).wrong ? DC_SHOWS : DC_CLEAN;
}

/* Halves the terms while the group stays wrong, trying the earlier or the later half first.
 * Returns the one that is left, or -1. */
static int64_t narrow_down(dc_lab *lab, bool later_first, dc_showing *last) {
    dc_subject subject = {0};
    int64_t range[] = {0, dc_term_count(lab->problem)};
    *last = DC_SHOWS;
    while (range[1] - range[0] > 1 && *last == DC_SHOWS) {
        int64_t cuts[] = {range[0], (range[0] + range[1]) / 2, range[1]};
        int half = later_first;
        if ((*last = is_wrong_with(lab, &subject, cuts[half], cuts[half + 1])) == DC_CLEAN) {
            half = !half;
            *last = is_wrong_with(lab, &subject, cuts[half], cuts[half + 1]);
        }
        range[0] = cuts[half];
        range[1] = cuts[half + 1];
    }
    dc_subject_free(&subject);
    return *last == DC_SHOWS && range[1] > range[0] ? range[0] : -1;
}

/* Some losses need the other terms, as when a neighbour's update carries a stale copy. So an
 * extreme that is missing is made more extreme among them. */
static bool push_extreme(dc_lab *lab) {
    const dc_problem *exhibit = lab->problem;
    dc_dtype dtype = exhibit->dtype;
    uint64_t right = dc_subject_exact(lab->subject, lab->group).bits;
    int64_t term = dc_group_terms(exhibit, lab->group) - 1;
    while (term >= 0 && dc_group_term(exhibit, lab->group, term) != right)
        term--;
    uint64_t far = dc_types[dtype].is_float
                       ? dc_identity(dtype, exhibit->reduce == DC_MAX ? DC_MIN : DC_MAX) - 1
                       : dc_identity(dtype, exhibit->reduce == DC_MAX ? DC_MIN : DC_MAX);
    int64_t element = term < 0 ? 0 : dc_term_number(exhibit, lab->group, term);
    dc_subject subject = {0};
    uint64_t bits = far;
    if (dc_is_extreme(exhibit->reduce) && term >= 0 && dc_is_finite(dtype, right) &&
        dc_make_neutral(lab, &subject)) {
        for (int64_t i = 0; i < dc_term_count(exhibit); i++)
            dc_put_term(&subject.problem, i, i == element ? far : dc_get_term(exhibit, i));
        dc_lab_result(lab, &subject.problem, lab->group, &bits);
    }
    dc_subject_free(&subject);
    if (bits == far || bits != lab->bits)
        return false;
    const char *name = dc_say_element(lab, element);
    dc_experiment e = {
        "pushed-term",
        dc_say(lab, "%s, which should decide the result, becomes %s. The other terms stay.", name,
               dc_say_value(lab, far)),
        dc_say(lab, "out[%" PRId64 "] is still %s.", lab->group, dc_say_value(lab, bits)),
        .cause = DC_CAUSE_LOST_UPDATE};
    name_element(lab, element);
    dc_conclude(lab, e,
                dc_say(lab,
                       "%s is missing from out[%" PRId64
                       "], whatever its value, but only beside the other terms.",
                       name, lab->group));
    return true;
}

/* An ordinary value counts in that place, so it is this value that does not. */
static void blame_value(dc_lab *lab, int64_t element, dc_experiment e) {
    const dc_problem *exhibit = lab->problem;
    const char *name = dc_say_element(lab, element);
    const char *value = dc_say_value(lab, dc_get_term(exhibit, element));
    dc_subject subject = {0};
    bool ran = is_wrong_with(lab, &subject, element, element + 1) == DC_SHOWS;
    uint64_t bits = ran ? dc_get(dc_lab_out(lab), lab->group) : 0;
    bool is_lost = ran && !lab->explanation->accumulator &&
                   dc_place_in(exhibit, lab->group, element) >= 0 &&
                   dc_same_value(exhibit->dtype, bits, dc_neutral(exhibit->dtype, exhibit->reduce));
    e.result =
        dc_say(lab,
               "That leaves %s, which is %s%s. An ordinary value in its place is neither lost nor "
               "counted twice.",
               name, value,
               ran ? dc_say(lab, " and alone gives %s in place of %s", dc_say_value(lab, bits),
                            dc_say_value(lab, dc_subject_exact(&subject, lab->group).bits))
                   : "");
    dc_subject_free(&subject);
    lab->refuted[DC_CAUSE_DOUBLE_COUNT] |= !lab->racy;
    if (is_lost)
        name_element(lab, element);
    if (is_lost || !lab->racy)
        dc_conclude(lab, e,
                    is_lost ? dc_say(lab,
                                     "%s is missing from out[%" PRId64
                                     "] when it is %s, though an ordinary value there counts.",
                                     name, lab->group, value)
                            : NULL);
}

static void rule_out_miscounts(dc_lab *lab, dc_experiment e, const char *remark) {
    e.cause = lab->suspect == DC_CAUSE_DOUBLE_COUNT ? lab->suspect : DC_CAUSE_LOST_UPDATE;
    dc_conclude(lab, e, NULL);
    dc_remark(lab, remark);
}

static bool changes_terms(dc_lab *lab) {
    dc_scaling scaling;
    if (!dc_fails_to_scale(dc_lab_inquiry(lab), &lab->repetition, &scaling))
        return false;
    lab->by_size = true;
    rule_out_miscounts(
        lab,
        (dc_experiment){"scaling", dc_say(lab, "Every term is 1, and then %d.", DC_SCALE),
                        dc_say(lab,
                               "out[%" PRId64 "] is %s, and then %s, which is not %d times that.",
                               scaling.group, dc_say_value(lab, scaling.results[0]),
                               dc_say_value(lab, scaling.results[1]), DC_SCALE)},
        "Look for what changes or limits the terms or their sum.");
    return true;
}

/* Against a wrong comparison the neutral terms win, and each term alone would seem lost. */
static bool compares_wrongly(dc_lab *lab) {
    dc_dtype dtype = lab->problem->dtype;
    uint64_t right = dc_subject_exact(lab->subject, lab->group).bits;
    if (dc_is_nan(dtype, right) || dc_is_nan(dtype, lab->bits) ||
        dc_same_value(dtype, right, lab->bits) ||
        !dc_picks_the_loser(dc_lab_inquiry(lab), &lab->repetition, lab->group, right, lab->bits))
        return false;
    const char *winner = dc_say_value(lab, right);
    const char *loser = dc_say_value(lab, lab->bits);
    rule_out_miscounts(
        lab,
        (dc_experiment){"comparison",
                        dc_say(lab, "One term is %s, first and then last, and the others are %s.",
                               loser, winner),
                        dc_say(lab, "Both times the result is %s.", loser)},
        dc_say(lab, "Look at the comparison, which picks %s over %s in either order.", loser,
               winner));
    return true;
}

void dc_weigh_terms(dc_lab *lab) {
    dc_experiment e = {"halving",
                       "Half of the terms are made neutral, again and again, for as long as the "
                       "result stays wrong.",
                       .cause = DC_CAUSE_LOST_UPDATE};
    dc_showing last = DC_CLEAN;
    bool is_suspect = lab->suspect == DC_CAUSE_LOST_UPDATE || lab->suspect == DC_CAUSE_DOUBLE_COUNT;
    if (changes_terms(lab) || compares_wrongly(lab))
        return;
    int64_t first = lab->steady ? narrow_down(lab, false, &last) : -1;
    if (first >= 0 &&
        dc_weigh_one(lab, first, " Halving the terms while the result stayed wrong led to it.")) {
        int64_t final = narrow_down(lab, true, &last);
        if (final > first)
            dc_weigh_one(lab, final, " Halving from the other end led to it.");
    } else if (last == DC_NOT_RUN) {
        dc_record_untested(lab, e);
    } else if (push_extreme(lab)) {
        return;
    } else if (lab->problem->reduce == DC_SUM &&
               (lab->racy || (!lab->repetition.seeded && is_suspect && first < 0))) {
        dc_weigh_by_digits(lab);
    } else if (first >= 0) {
        blame_value(lab, first, e);
    } else if (lab->steady) {
        e.result = "At some point each half alone is right, so the fault takes several terms.";
        e.bearing = DC_UNTESTED;
        dc_record(lab, e);
    }
}
