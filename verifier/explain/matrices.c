/* The experiment on a sparse matrix whose structure is right, but whose zeros or subnormals are
 * not: a kernel that loses any value there would look the same. */
#include "verifier/explain/specimens.h"

static dc_status replace_suspects(const dc_lab *lab, dc_problem *changed, dc_error *error) {
    dc_dtype dtype = lab->problem->dtype;
    bool (*is_suspect)(dc_dtype, uint64_t) =
        lab->suspect == DC_CAUSE_SIGNED_ZERO ? dc_is_zero : dc_is_subnormal;
    bool one_is_missing = strcmp(dc_settings_get(&lab->problem->params, "missing"), "1") == 0;
    DC_TRY(dc_arrays_copy(&changed->inputs, &lab->problem->inputs, error));
    const dc_array *dense = changed->inputs.items;
    for (int64_t i = 0; i < dense->count; i++)
        if (is_suspect(dtype, dc_get(dense, i)))
            dc_put(dense, i, dc_encode(dtype, one_is_missing ? 2 : 1));
    return dc_problem_prepare(changed, NULL, error);
}

void dc_try_ordinary_entries(dc_lab *lab) {
    bool of_zeros = lab->suspect == DC_CAUSE_SIGNED_ZERO;
    if (!lab->recurs || (!of_zeros && lab->suspect != DC_CAUSE_SUBNORMAL_FLUSH))
        return;
    const char *kind = of_zeros ? "zero" : "subnormal";
    dc_experiment e = {"ordinary-entries",
                       dc_say(lab, "The same matrix, with an ordinary value for each %s.", kind),
                       .cause = lab->suspect};
    dc_subject subject = {.problem = dc_problem_like(lab->problem)};
    int tries = dc_lab_tries(lab, 1);
    dc_showing showing =
        dc_lab_ok(lab, replace_suspects(lab, &subject.problem, &lab->inquiry.error))
            ? dc_lab_shows(lab, &subject, &lab->repetition, tries)
            : DC_NOT_RUN;
    dc_subject_free(&subject);
    e.result = dc_say_showing(lab, showing, tries);
    if (showing == DC_NOT_RUN)
        dc_record_untested(lab, e);
    else
        dc_conclude(lab, e,
                    showing == DC_SHOWS
                        ? NULL
                        : dc_say(lab, "A %s %s, and an ordinary value in its place is kept.", kind,
                                 of_zeros ? "changes its sign" : "becomes zero"));
}
