#include "verifier/explain/specimens.h"

#include "verifier/repeat/controls.h"

#include <detcheck/base/random.h>

#include <math.h>

uint64_t dc_marker(const dc_problem *problem) {
    if (problem->reduce != DC_MEAN)
        return dc_encode(problem->dtype, 3);
    /* A mean divides it, and that of integers rounds down. */
    return dc_encode(problem->dtype, dc_types[problem->dtype].is_float
                                         ? 1024
                                         : 3 * (double)dc_longest_group(problem));
}

uint64_t dc_get_term(const dc_problem *problem, int64_t element) {
    int64_t count = problem->values.count;
    return element < count ? dc_get(&problem->values, element)
                           : dc_get(&problem->initial, element - count);
}

void dc_put_term(const dc_problem *problem, int64_t element, uint64_t bits) {
    int64_t count = problem->values.count;
    dc_put(element < count ? &problem->values : &problem->initial,
           element < count ? element : element - count, bits);
}

int64_t dc_term_number(const dc_problem *problem, int64_t group, int64_t term) {
    term -= dc_group_has_self(problem, group);
    return term < 0 ? problem->values.count + group
                    : dc_group_element(&problem->groups, group, term);
}

int64_t dc_place_in(const dc_problem *problem, int64_t group, int64_t element) {
    int64_t term = dc_group_terms(problem, group) - 1;
    while (term >= 0 && dc_term_number(problem, group, term) != element)
        term--;
    return term;
}

const char *dc_say_element(dc_lab *lab, int64_t element) {
    const dc_pes *pes = &lab->problem->groups.pes;
    int64_t count = lab->problem->values.count;
    if (pes->count)
        return dc_say(lab, "values[%" PRId64 "] (PE %" PRId64 ", column %" PRId64 ")", element,
                      dc_pe_of(pes, element), element % pes->width);
    return dc_say(lab, "%s[%" PRId64 "]", element < count ? "values" : "initial",
                  element < count ? element : element - count);
}

bool dc_make_neutral(dc_lab *lab, dc_subject *subject) {
    *subject = (dc_subject){0};
    if (!dc_lab_ok(lab, dc_problem_derive(lab->problem, &subject->problem, &lab->inquiry.error)))
        return false;
    dc_problem_fill(&subject->problem, dc_neutral(lab->problem->dtype, lab->problem->reduce));
    return true;
}

bool dc_lab_solve(dc_lab *lab, dc_subject *subject) {
    return dc_lab_ok(lab, dc_subject_solve(subject, lab->subject->oracle, &lab->inquiry.error));
}

/* The array that says which group each term is in, or for `offsets` where each group starts. */
static dc_status add_grouping(dc_problem *problem, const char *name, int64_t groups, int64_t length,
                              dc_error *error) {
    bool is_offsets = strcmp(name, "offsets") == 0;
    dc_array like = dc_vector(name, DC_I64, is_offsets ? groups + 1 : groups * length);
    const dc_array *array;
    DC_TRY(dc_arrays_make(&problem->inputs, &like, &array, error));
    for (int64_t i = 0; i < array->count; i++)
        dc_put(array, i, (uint64_t)(is_offsets ? i * length : i / length));
    return DC_OK;
}

static dc_status make_regular(const dc_problem *like, int64_t groups, int64_t length,
                              dc_problem *problem, dc_error *error) {
    static const char *const kept[] = {"empty", "exclusive", "in_place"};
    const dc_operation *op = like->op;
    const dc_array_schema *grouping = &op->arrays[1];
    bool has_rows =
        !grouping->name && (groups > 1 || op->collective || dc_settings_get(&like->params, "axis"));
    int64_t shape[] = {op->collective ? length : groups, op->collective ? groups : length};
    dc_array values = dc_vector("values", like->dtype, groups * length);
    *problem = (dc_problem){op, like->dtype, like->reduce};
    for (int i = 0; i < DC_COUNT(kept); i++)
        DC_TRY(dc_settings_set(&problem->params, kept[i], dc_settings_get(&like->params, kept[i]),
                               error));
    if (has_rows)
        DC_TRY(dc_array_shape(&values, "values", like->dtype, 2, shape, error));
    if (has_rows && !op->collective)
        DC_TRY(dc_settings_set(&problem->params, "axis", "1", error));
    DC_TRY(dc_arrays_make(&problem->inputs, &values, NULL, error));
    if (grouping->name &&
        (!grouping->optional || groups > 1 || dc_arrays_find(&like->inputs, grouping->name)))
        DC_TRY(add_grouping(problem, grouping->name, groups, length, error));
    if (dc_arrays_find(&problem->inputs, "index"))
        DC_TRY(dc_settings_set_int(&problem->params, "size", groups, error));
    return dc_problem_prepare(problem, NULL, error);
}

bool dc_make_regular(dc_lab *lab, int64_t groups, int64_t length, dc_subject *subject) {
    *subject = (dc_subject){0};
    return dc_lab_ok(
        lab, make_regular(lab->problem, groups, length, &subject->problem, &lab->inquiry.error));
}

int64_t dc_regular_result(const dc_problem *problem, int64_t group, int64_t length) {
    return problem->groups.nested ? (group + 1) * length - 1 : group;
}

void dc_copy_terms(const dc_lab *lab, const dc_problem *problem, int64_t group, int64_t first) {
    int64_t terms = dc_group_terms(lab->problem, lab->group);
    for (int64_t term = 0; terms && term < dc_group_terms(problem, group); term++)
        dc_put_term(problem, dc_term_number(problem, group, term),
                    dc_group_term(lab->problem, lab->group, (first + term) % terms));
}

void dc_draw_terms(const dc_lab *lab, const dc_problem *problem, int64_t group, uint64_t set) {
    int64_t terms = dc_group_terms(problem, group);
    int64_t choices = dc_group_terms(lab->problem, lab->group);
    int64_t anchored = lab->anchor < 0 ? -1 : dc_below(dc_random(set, 1, 0).word[0], terms);
    for (int64_t term = 0; term < terms; term++) {
        int64_t drawn = dc_below(dc_random(set, 0, (uint64_t)term).word[0], choices);
        dc_put_term(
            problem, dc_term_number(problem, group, term),
            dc_group_term(lab->problem, lab->group, term == anchored ? lab->anchor : drawn));
    }
}

/* The magnitudes spread, so that even f16 terms round in f32. The last term cancels the others,
 * which keeps the last addition from rounding a difference away. */
void dc_fill_touchy(const dc_problem *problem, int64_t group, uint64_t set) {
    int64_t terms = dc_group_terms(problem, group);
    long double sum = 0;
    for (int64_t term = 0; term < terms; term++) {
        dc_draw draw = dc_random(set, (uint64_t)group, (uint64_t)term);
        double value = ldexp(2 * dc_unit(draw.word[0]) - 1, (int)dc_below(draw.word[1], 20) - 16);
        uint64_t bits =
            dc_encode(problem->dtype, term + 1 < terms || terms < 3 ? value : (double)-sum);
        sum += dc_decode(problem->dtype, bits);
        dc_put_term(problem, dc_term_number(problem, group, term), bits);
    }
}

bool dc_try_placing(dc_lab *lab, dc_placing p, uint64_t *bits, dc_ruling *ruling) {
    dc_subject subject;
    dc_contract contract = dc_inquiry_contract(&lab->inquiry, DC_PROBE);
    bool ran = dc_make_neutral(lab, &subject);
    for (int64_t term = 0; ran && p.rest && term < dc_group_terms(lab->problem, lab->group); term++)
        dc_put_term(&subject.problem, dc_term_number(lab->problem, lab->group, term), *p.rest);
    for (int i = 0; ran && i < p.count; i++)
        dc_put_term(&subject.problem, dc_term_number(lab->problem, lab->group, p.terms[i]),
                    p.bits[i]);
    ran = ran && (!ruling || dc_lab_solve(lab, &subject)) &&
          dc_lab_result(lab, &subject.problem, lab->group, bits);
    if (ran && ruling) {
        *ruling = dc_rule(&subject, &contract, lab->group, *bits);
        if (lab->problem->op->collective && dc_compare_pes(&subject, dc_lab_out(lab)).columns)
            ruling->nan_seen = DC_SPLIT;
    }
    dc_subject_free(&subject);
    return ran;
}
