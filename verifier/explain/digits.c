/* A race that no seed controls hits another term in each call, so one call must tell which. Each
 * digit of a sum in base 4 then counts one term. */
#include "verifier/explain/specimens.h"

#include <detcheck/base/random.h>

#include <math.h>

enum { CALLS_ON_DIGITS = 400 };

/* The term of a group that holds a digit, in one call. Its place moves from call to call. */
static int64_t term_of_digit(int64_t terms, int digits, int call, int64_t group, int digit) {
    int64_t stride = terms > digits ? terms / digits : 1;
    int64_t term =
        digit * stride +
        dc_below(dc_random((uint64_t)call, (uint64_t)group, (uint64_t)digit).word[0], stride);
    return term < terms ? term : -1;
}

/* Returns whether the last output has a group with a wrong digit, and then says which. */
static bool read_digits(dc_lab *lab, int digits, int call, dc_experiment e) {
    const dc_problem *problem = lab->problem;
    const dc_array *out = dc_lab_out(lab);
    for (int64_t g = 0; g < out->count; g++) {
        long double value = dc_decode(out->dtype, dc_get(out, g));
        int64_t terms = dc_group_terms(problem, g);
        if (!(value >= 0 && value < ldexpl(1, 2 * digits)) || value != floorl(value) ||
            dc_group_extends(&problem->groups, g + 1) || dc_is_bystander(&problem->groups.pes, g))
            continue;
        for (int digit = 0; digit < digits && digit < terms; digit++) {
            int times = (int)((uint64_t)value >> 2 * digit & 3);
            int64_t element = dc_term_number(
                problem, g,
                term_of_digit(terms, digits, call, dc_leader_of(&problem->groups.pes, g), digit));
            if (times == 1)
                continue;
            const char *grounds =
                dc_say(lab, "In one call, %s %s out[%" PRId64 "].", dc_say_element(lab, element),
                       times ? "counted more than once in" : "was missing from", g);
            e.result =
                dc_say(lab, "Call %d gave out[%" PRId64 "] = %.0Lf, whose digit %d is %d. %s",
                       call + 1, g, value, digit, times, grounds);
            e.cause = times ? DC_CAUSE_DOUBLE_COUNT : DC_CAUSE_LOST_UPDATE;
            lab->explanation->element = element < problem->values.count ? element : -1;
            dc_conclude(lab, e, grounds);
            return true;
        }
    }
    return false;
}

/* A narrow accumulator would pass for a lost term, so with one the digits fit bf16. */
void dc_weigh_by_digits(dc_lab *lab) {
    const dc_problem *exhibit = lab->problem;
    dc_dtype narrowest = lab->explanation->accumulator ? DC_BF16 : exhibit->dtype;
    int digits = (dc_types[narrowest].precision < 24 ? dc_types[narrowest].precision : 24) / 2;
    int calls = dc_affordable(lab, CALLS_ON_DIGITS, 3);
    dc_experiment e = {"digits",
                       dc_say(lab,
                              "In each group, %d terms are powers of 4 and the rest 0, so that "
                              "each digit of a result counts one term.",
                              digits),
                       .cause = DC_CAUSE_LOST_UPDATE};
    bool ran = true;
    bool found = false;
    for (int call = 0; ran && !found && call < calls; call++) {
        dc_subject subject;
        dc_repetition repetition = dc_reseeded(&lab->repetition, call);
        ran = dc_make_neutral(lab, &subject);
        for (int64_t g = 0; ran && g < exhibit->groups.count; g++)
            for (int digit = 0;
                 digit < digits && digit < dc_group_terms(exhibit, g) &&
                 dc_leads(&exhibit->groups.pes, g) && !dc_group_extends(&exhibit->groups, g + 1);
                 digit++)
                dc_put_term(&subject.problem,
                            dc_term_number(
                                exhibit, g,
                                term_of_digit(dc_group_terms(exhibit, g), digits, call, g, digit)),
                            dc_encode(exhibit->dtype, ldexp(1, 2 * digit)));
        ran = ran && dc_lab_call(lab, &subject.problem, &repetition) &&
              dc_lab_out(lab)->count == exhibit->groups.count;
        found = ran && read_digits(lab, digits, call, e);
        dc_subject_free(&subject);
    }
    e.result = dc_say(lab, "No digit was wrong in %d calls.", calls);
    e.bearing = DC_UNTESTED;
    if (!found)
        (ran ? dc_record : dc_record_untested)(lab, e);
}
