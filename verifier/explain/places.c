/* Whether a group's result depends on what lies around it: empty groups, other PEs, its own place,
 * or the size of its batch. */
#include "verifier/causes/experiments.h"
#include "verifier/explain/specimens.h"

enum { LARGEST_BATCH = 512, MOST_BATCH_TERMS = 1 << 22, SETS_OF_TERMS = 4 };

/* The exhibit's groups that have terms, as a problem of offsets or of a flat index. */
static dc_status drop_empty_groups(const dc_problem *whole, int64_t kept, dc_problem *problem,
                                   dc_error *error) {
    const dc_groups *groups = &whole->groups;
    const dc_array *offsets = dc_arrays_find(&whole->inputs, "offsets");
    dc_array like = offsets ? dc_vector("offsets", DC_I64, kept + 1)
                            : dc_vector("index", DC_I64, whole->values.count);
    const dc_array *grouping;
    *problem = dc_problem_like(whole);
    dc_arrays_put(&problem->inputs, &whole->values, false);
    DC_TRY(dc_arrays_make(&problem->inputs, &like, &grouping, error));
    for (int64_t g = 0, next = 0; g<groups->count; next += dc_group_length(groups, g++)> 0) {
        if (offsets && dc_group_length(groups, g))
            dc_put(grouping, next + 1, (uint64_t)dc_place(groups->end, g));
        for (int64_t i = 0; !offsets && i < dc_group_length(groups, g); i++)
            dc_put(grouping, dc_group_element(groups, g, i), (uint64_t)next);
    }
    if (!offsets)
        DC_TRY(dc_settings_set_int(&problem->params, "size", kept, error));
    return dc_problem_prepare(problem, NULL, error);
}

void dc_try_without_empty_groups(dc_lab *lab) {
    const dc_problem *problem = lab->problem;
    int64_t kept = 0;
    for (int64_t g = 0; g < problem->groups.count; g++)
        kept += dc_group_length(&problem->groups, g) > 0;
    if (!lab->recurs || !kept || kept == problem->groups.count ||
        !dc_operation_has_param(problem->op, "empty") || problem->values.rank != 1 ||
        problem->initial.data)
        return;
    dc_experiment e = {"no-empty-groups",
                       dc_say(lab, "The same terms, without the %" PRId64 " empty %s%s.",
                              problem->groups.count - kept, dc_group_word(lab),
                              dc_plural(problem->groups.count - kept))};
    dc_subject subject = {0};
    int tries = dc_lab_tries(lab, 1);
    dc_showing showing =
        dc_lab_ok(lab, drop_empty_groups(problem, kept, &subject.problem, &lab->inquiry.error)) &&
                dc_lab_solve(lab, &subject)
            ? dc_lab_shows(lab, &subject, &lab->repetition, tries)
            : DC_NOT_RUN;
    dc_subject_free(&subject);
    e.result = dc_say_showing(lab, showing, tries);
    /* Dropping groups moves the others too, which can hide a race or a tile's edge. */
    bool is_cause = lab->symptom == DC_WRONG_OUTPUT && !lab->racy &&
                    !lab->grounds[DC_CAUSE_WRONG_IDENTITY] &&
                    (lab->suspect == DC_CAUSE_EMPTY_SEGMENT ||
                     (lab->study->fault != DC_CHECK_MEMORY && lab->group >= 0 &&
                      !dc_group_terms(problem, lab->group)));
    e.cause = is_cause ? DC_CAUSE_EMPTY_SEGMENT : DC_NO_CAUSE;
    if (showing == DC_NOT_RUN)
        dc_record_untested(lab, e);
    else if (is_cause)
        dc_conclude(
            lab, e,
            showing == DC_CLEAN
                ? dc_say(lab,
                         "Every result is right once the empty %ss are taken out of the input.",
                         dc_group_word(lab))
                : NULL);
    else
        dc_record(lab, e);
    if (showing == DC_CLEAN && !is_cause)
        dc_remark(lab, dc_say(lab, "It does not show without the empty %ss.", dc_group_word(lab)));
}

void dc_try_outsiders(dc_lab *lab) {
    const dc_pes *pes = &lab->problem->groups.pes;
    if (pes->size < pes->count && dc_outsiders_count(dc_lab_inquiry(lab)))
        dc_conclude(lab,
                    (dc_experiment){"outsiders",
                                    "Only the values of the PEs outside the team change.",
                                    "The team's results change with them, each time.",
                                    .cause = DC_CAUSE_STRUCTURE},
                    "The results follow the values of PEs outside the team.");
}

/* Gives all groups as long as the lab's the same terms. Returns one whose result differs, or -1. */
static int64_t find_odd_twin(dc_lab *lab, const dc_problem *problem, int64_t *twins) {
    int64_t terms = dc_group_terms(problem, lab->group);
    int64_t odd = -1;
    uint64_t bits;
    *twins = 0;
    for (int64_t g = 0; g < problem->groups.count; g++)
        if (dc_group_terms(problem, g) == terms && dc_leads(&problem->groups.pes, g))
            dc_copy_terms(lab, problem, g, 0);
    if (!dc_lab_result(lab, problem, lab->group, &bits))
        return -1;
    for (int64_t g = problem->groups.count - 1; g >= 0; g--)
        if (dc_group_terms(problem, g) == terms && dc_leads(&problem->groups.pes, g)) {
            odd = dc_same_bits(problem->dtype, bits, dc_get(dc_lab_out(lab), g)) ? odd : g;
            ++*twins;
        }
    return odd;
}

void dc_try_positions(dc_lab *lab) {
    dc_experiment e = {
        "positions",
        dc_say(lab,
               "Every %s of that length gets the terms of out[%" PRId64 "], in the same order.",
               lab->problem->op->collective ? "column" : dc_group_word(lab), lab->group),
        .cause = DC_CAUSE_POSITION};
    dc_subject subject;
    int64_t twins = 0;
    int64_t odd =
        dc_make_neutral(lab, &subject) ? find_odd_twin(lab, &subject.problem, &twins) : -1;
    dc_subject_free(&subject);
    if (twins < 2)
        return;
    const dc_array *out = dc_lab_out(lab);
    e.result =
        odd < 0
            ? dc_say(lab, "All %" PRId64 " have the same bits.", twins)
            : dc_say(lab, "Of the %" PRId64 ", out[%" PRId64 "] is %s and out[%" PRId64 "] is %s.",
                     twins, lab->group, dc_bits_text(out->dtype, dc_get(out, lab->group)).text, odd,
                     dc_bits_text(out->dtype, dc_get(out, odd)).text);
    dc_conclude(lab, e,
                odd < 0 ? NULL
                        : "The same terms in the same order give other bits in another place of "
                          "the same call.");
}

/* The result of the first of so many equal groups. Set 0 is the lab's own terms. */
static bool first_of_batch(dc_lab *lab, int64_t groups, int set, uint64_t *bits) {
    int64_t length = dc_group_terms(lab->problem, lab->group);
    dc_subject subject;
    bool ran = dc_make_regular(lab, groups, length, &subject);
    int64_t first = ran ? dc_regular_result(&subject.problem, 0, length) : 0;
    if (ran && set)
        dc_fill_touchy(&subject.problem, first, (uint64_t)set);
    else if (ran)
        dc_copy_terms(lab, &subject.problem, first, 0);
    ran = ran && dc_lab_result(lab, &subject.problem, first, bits);
    dc_subject_free(&subject);
    return ran;
}

/* The smallest batch that was found to change a group's bits, or 0. */
static int64_t find_batch(dc_lab *lab, int set, uint64_t results[2]) {
    int64_t length = dc_group_terms(lab->problem, lab->group);
    int64_t same = 1;
    int64_t differs = 0;
    uint64_t bits;
    if (!first_of_batch(lab, 1, set, &results[0]))
        return 0;
    while (differs ? differs - same > 1
                   : same < LARGEST_BATCH && 2 * same * length <= MOST_BATCH_TERMS) {
        int64_t groups = differs ? (same + differs) / 2 : 2 * same;
        if (!first_of_batch(lab, groups, set, &bits))
            break;
        *(bits == results[0] ? &same : &differs) = groups;
        results[1] = bits == results[0] ? results[1] : bits;
    }
    return differs;
}

void dc_try_batch_sizes(dc_lab *lab) {
    const char *word = dc_group_word(lab);
    dc_experiment e = {
        "batch-sizes",
        dc_say(lab, "One %s of %" PRId64 " terms alone, and then first in ever larger batches.",
               word, dc_group_terms(lab->problem, lab->group)),
        .cause = DC_CAUSE_BATCH_SIZE};
    bool adds = dc_types[lab->problem->dtype].is_float && dc_lab_adds(lab);
    uint64_t results[2] = {0};
    int64_t batch = 0;
    for (int set = 0; !batch && set <= (adds ? SETS_OF_TERMS : 0); set++)
        batch = find_batch(lab, set, results);
    if (!batch)
        return;
    e.result = dc_say(lab, "Its result is %s alone, and %s in a batch of %" PRId64 ".",
                      dc_bits_text(lab->problem->dtype, results[0]).text,
                      dc_bits_text(lab->problem->dtype, results[1]).text, batch);
    dc_conclude(lab, e,
                dc_say(lab,
                       "The same %s in the same place gives other bits in a batch of %" PRId64
                       " than in one of %" PRId64 ".",
                       word, batch, batch - 1));
}
