#include "verifier/judge/subject.h"

#include "verifier/fields/answers.h"
#include "verifier/judge/audit.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* From this length on, a group's terms take more memory than its dc_exact. */
enum { LONG_GROUP = 32 };

dc_status dc_subject_solve(dc_subject *subject, const dc_oracle *oracle, dc_error *error) {
    subject->oracle = oracle;
    if (subject->problem.op->opaque || subject->problem.op->sparse)
        return DC_OK;
    if (subject->problem.op->on_grid)
        return dc_grid_solve(subject, error);
    const dc_groups *groups = &subject->problem.groups;
    /* A scan's group builds on the one before, so one alone would take as long as all. */
    bool keeps = groups->count <= oracle->most_kept || groups->nested ||
                 groups->count <= subject->problem.values.count / LONG_GROUP;
    if (keeps && !subject->kept)
        DC_TRY(dc_allocate((void **)&subject->kept, groups->count, sizeof(dc_exact),
                           "the exact result", error));
    if (subject->kept)
        oracle->solve(&subject->problem, 0, groups->count, subject->kept);
    return dc_audit_sample(subject, NULL, error);
}

void dc_subject_free(dc_subject *subject) {
    dc_problem_free(&subject->problem);
    dc_trajectory_free(&subject->trajectory);
    free(subject->kept);
    subject->kept = NULL;
    free(subject->waypoints.values);
    subject->waypoints = (dc_waypoints){0};
}

double dc_condition(const dc_problem *problem, const dc_exact *exact) {
    if (!dc_rounds(problem->dtype, problem->reduce) || problem->reduce == DC_PROD ||
        exact->value == 0)
        return NAN;
    long double x = exact->value + exact->residual * dc_power_of_two(exact->ulp_exponent);
    long double sum = problem->reduce == DC_MEAN ? x * exact->terms : x;
    return (double)((exact->up + exact->down) / fabsl(sum));
}

static uint64_t right_bits(const dc_problem *problem, const dc_exact *exact, dc_nan_policy nan) {
    bool ignores =
        nan == DC_NAN_IGNORE && dc_is_extreme(problem->reduce) && !(exact->flags & DC_ONLY_NAN);
    return ignores ? exact->bits_without_nan : exact->bits;
}

dc_status dc_subject_answers(const dc_subject *subject, dc_nan_policy nan, const dc_array *out,
                             dc_error *error) {
    const dc_problem *problem = &subject->problem;
    int64_t done = 0;
    int64_t size = subject->kept || !subject->oracle->answer_row ? 0 : dc_row_groups(problem);
    while (size && done < out->count &&
           subject->oracle->answer_row(problem, done / size,
                                       (char *)out->data + done * dc_types[out->dtype].bytes))
        done += size;
    for (int64_t group = done; group < out->count; group++) {
        dc_exact exact = dc_subject_exact(subject, group);
        if (exact.flags & DC_UNDECIDED)
            return DC_CANNOT(error, "the oracle could not decide how out[%" PRId64 "] rounds",
                             group);
        dc_put(out, group, right_bits(problem, &exact, nan));
    }
    return done ? dc_audit_sample(subject, out, error) : DC_OK;
}

uint64_t dc_subject_answer(const dc_subject *subject, const char *output, int64_t index,
                           dc_nan_policy nan) {
    const dc_problem *problem = &subject->problem;
    if (problem->op->on_grid)
        return dc_grid_answer(subject, output, index);
    if (problem->op->sparse)
        return dc_get(dc_arrays_find(&problem->outputs, output), index);
    dc_exact exact = dc_subject_exact(subject, index);
    uint64_t result = right_bits(problem, &exact, nan);
    if (strcmp(output, "out") == 0)
        return result;
    if (strcmp(output, "arg") != 0)
        return dc_get(dc_arrays_find(&problem->outputs, output), index);
    for (int64_t term = dc_group_has_self(problem, index); term < exact.terms; term++)
        if (dc_same_bits(problem->dtype, dc_group_term(problem, index, term), result))
            return (uint64_t)dc_group_position(problem, index, term);
    return (uint64_t)problem->groups.length;
}

/* As much of it as ulps need. */
static dc_exact exact_cell(const dc_subject *subject, int64_t cell) {
    dc_stretch s;
    dc_grid_read_cell(subject, "out", cell, &s);
    return (dc_exact){.ulp_exponent = dc_ulp_exponent(subject->problem.dtype, s.high[0], s.low[0]),
                      .flags = s.high[0] == 0 || !isfinite(s.high[0]) ? DC_IS_ZERO : 0};
}

double dc_ulps_between(const dc_subject *subject, int64_t group, uint64_t a, uint64_t b) {
    dc_dtype dtype = subject->problem.dtype;
    dc_exact cell =
        dc_has_groups(subject) ? dc_subject_exact(subject, group) : exact_cell(subject, group);
    const dc_exact *exact = &cell;
    if (!dc_types[dtype].is_float || !dc_is_finite(dtype, a) || !dc_is_finite(dtype, b) ||
        exact->flags & (DC_IS_ZERO | DC_HAS_NAN | DC_HAS_INFINITY))
        return 0;
    return (double)(fabsl(dc_decode(dtype, a) - dc_decode(dtype, b)) *
                    dc_power_of_two(-exact->ulp_exponent));
}

bool dc_sums_exactly_in(const dc_exact *exact, dc_dtype dtype) {
    const dc_type *type = &dc_types[dtype];
    long double reach = exact->up > exact->down ? exact->up : exact->down;
    return exact->grain > type->emin - type->precision &&
           reach <= dc_power_of_two(exact->grain + type->precision) &&
           reach < dc_power_of_two(type->emax + 1);
}

bool dc_order_matters(const dc_subject *subject, int64_t group, dc_dtype accumulator) {
    const dc_problem *problem = &subject->problem;
    if (problem->op->on_grid)
        return !subject->integral;
    if (!dc_rounds(problem->dtype, problem->reduce) || dc_group_terms(problem, group) <= 2)
        return false;
    dc_exact exact = dc_subject_exact(subject, group);
    if (exact.flags & DC_HAS_NAN)
        return false;
    if (problem->reduce == DC_PROD)
        return exact.up != 1 || exact.down != 1;
    return !dc_sums_exactly_in(&exact, accumulator);
}
