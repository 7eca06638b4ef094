/* What a case on a grid keeps of its differences, and the causes that these name. */
#include "verifier/causes/cells.h"
#include "verifier/causes/experiments.h"
#include "verifier/repeat/fields.h"

#include <math.h>

static bool make_marks(dc_inquiry *inquiry, uint8_t **marks) {
    return dc_inquiry_ok(inquiry, dc_allocate((void **)marks, inquiry->subject->problem.grid.cells,
                                              1, "a mark for each cell", &inquiry->error));
}

/* A GPU's worker count says nothing about a partition. */
static dc_region locate(dc_inquiry *inquiry, const uint8_t *marks, int64_t steps, int workers) {
    const dc_grid *grid = &inquiry->subject->problem.grid;
    const dc_case *c = inquiry->c;
    dc_region region = dc_region_of(grid, marks, steps);
    if (region.cells && c->partition)
        dc_inquiry_ok(inquiry,
                      dc_region_seams(grid, marks, steps, c->partition, &region, &inquiry->error));
    else if (region.cells && workers > 1 && !c->site.model_count)
        dc_inquiry_ok(inquiry,
                      dc_region_find_seams(grid, marks, steps, workers, &region, &inquiry->error));
    return region;
}

/* Whether a trajectory began at the case's own input, and not at a probe's. */
static bool is_own(const dc_inquiry *inquiry, const dc_trajectory *t) {
    return t->problem->values.data == inquiry->subject->problem.values.data;
}

static void keep(dc_inquiry *inquiry, dc_contrast_kind kind, dc_contrast *contrast) {
    const char *given = inquiry->c->partition;
    const char *partition = given ? given : contrast->region.partition.text;
    dc_inquiry_ok(inquiry, dc_check_norms(&contrast->norms, &inquiry->error));
    if (*partition)
        dc_inquiry_ok(inquiry, dc_seams_of(&inquiry->subject->problem.grid, partition,
                                           &contrast->map.seams, &inquiry->error));
    inquiry->result->contrasts[kind] = *contrast;
}

/* Of outputs that one call made from the case's own input. */
static void note_drift(dc_inquiry *inquiry, const dc_trajectory *t) {
    const dc_grid *grid = &inquiry->subject->problem.grid;
    const dc_contrast *farthest = &inquiry->result->contrasts[DC_DRIFT];
    dc_contrast drift = {.output = "out", .step = t->step + 1};
    dc_contrast_exact(t, &inquiry->last.outputs.items[0], NULL, &drift);
    dc_inquiry_ok(inquiry, dc_check_norms(&drift.norms, &inquiry->error));
    const dc_norms *off = &drift.norms.difference;
    dc_drift_add(&inquiry->result->drift, (dc_drift_point){drift.step, grid->cells, off->max,
                                                           off->l2 / sqrt((double)grid->cells)});
    if (t == &inquiry->subject->trajectory &&
        (!farthest->output || off->l2 > farthest->norms.difference.l2))
        keep(inquiry, DC_DRIFT, &drift);
}

static void note_error(dc_inquiry *inquiry, const dc_trial *trial, int workers) {
    const dc_trajectory *t = &trial->subject->trajectory;
    const dc_arrays *outputs = &inquiry->last.outputs;
    dc_contract contract = dc_inquiry_contract(inquiry, trial->role);
    uint8_t *marks;
    if (!make_marks(inquiry, &marks))
        return;
    for (const dc_array *output = outputs->items; output < outputs->items + outputs->count;
         output++) {
        dc_mark_cells(trial->subject, &contract, output, marks);
        for (int64_t cell = 0; cell < output->count; cell++)
            marks[cell] = marks[cell] && dc_mark_is_wrong(marks[cell], &contract) ? marks[cell] : 0;
        dc_region region = locate(inquiry, marks, t->step + 1 - t->since, workers);
        if (!region.cells)
            continue;
        dc_contrast contrast = {output->name, t->step + 1, t->since, region};
        dc_contrast_exact(t, output, marks, &contrast);
        contrast.map.of_probe = !is_own(inquiry, t);
        keep(inquiry, DC_ERROR_AT, &contrast);
        dc_inquiry_ok(inquiry, dc_explain_error(trial->subject, output, marks, &region,
                                                &inquiry->error_cause, &inquiry->error));
        break;
    }
    free(marks);
}

void dc_note_field(dc_inquiry *inquiry, const dc_trial *trial, const dc_repetition *repetition,
                   const dc_judgement *judgement) {
    dc_contrast *contrasts = inquiry->result->contrasts;
    const dc_trajectory *t = &trial->subject->trajectory;
    bool is_first_wrong = judgement->wrong && !contrasts[DC_ERROR_AT].output;
    if (trial->role == DC_OWN_INPUT) {
        inquiry->carried_bound = judgement->carried_bound;
        inquiry->limit_open |= judgement->limit_open;
    }
    /* A first step that is right has its waypoint, which costs far less. */
    if (trial->role == DC_OWN_INPUT ||
        (is_own(inquiry, t) && t->since == 0 && (t->step > 0 || judgement->wrong)))
        note_drift(inquiry, t);
    else if (is_own(inquiry, t) && t->step == 0)
        dc_drift_measure(&inquiry->result->drift, &inquiry->subject->waypoints, 1,
                         &inquiry->last.outputs.items[0]);
    if (is_first_wrong || (judgement->wrong && trial->subject->on_the_way))
        note_error(inquiry, trial, repetition->workers);
}

void dc_note_field_variation(dc_inquiry *inquiry, const dc_arrays *first, const dc_array *start,
                             int64_t step, int64_t steps, const dc_variation *variation) {
    const dc_subject *subject = inquiry->subject;
    int workers = variation->second.workers;
    uint8_t *marks;
    if (!make_marks(inquiry, &marks))
        return;
    for (int o = 0; o < first->count; o++) {
        const dc_array *a = &first->items[o];
        const dc_array *b = &inquiry->last.outputs.items[o];
        dc_mark_differences(a, b, marks);
        dc_region region = locate(inquiry, marks, steps, workers);
        if (!region.cells)
            continue;
        dc_contrast contrast = {a->name, step, step - steps, region};
        dc_contrast_fields(&subject->trajectory, b, a, marks, &contrast);
        keep(inquiry, DC_VARIED_AT, &contrast);
        dc_diagnosis *cause = &inquiry->variation_cause;
        *cause = (dc_diagnosis){0};
        if (dc_flushing_explains(a, b, marks))
            *cause =
                dc_diagnosed(DC_CAUSE_SUBNORMAL_FLUSH,
                             "only tiny values differ, and one output has no subnormals there");
        else if (dc_contraction_explains(&subject->problem.grid, start, steps, a, b, marks,
                                         region.cells))
            *cause = dc_diagnosed(DC_CAUSE_FMA_CONTRACTION,
                                  "one formula gives the bits of both, with and without fused "
                                  "multiply-adds");
        break;
    }
    free(marks);
}

static dc_diagnosis blame_variation(dc_inquiry *inquiry) {
    if (inquiry->variation_cause.cause || !inquiry->within.seen)
        return inquiry->variation_cause;
    dc_diagnosis place = dc_blame_place(inquiry);
    if (place.cause)
        return place;
    if (inquiry->result->findings[DC_CHECK_ACCURACY].undecided)
        return dc_diagnosed(DC_CAUSE_UNKNOWN, "the bound cannot tell whether both are legal");
    return dc_diagnosed(DC_CAUSE_REORDERING,
                        "every cell is within its bound, so the two round in different ways; "
                        "flush-to-zero does not explain it, and no form with and without FMA was "
                        "found that does");
}

void dc_find_field_causes(dc_inquiry *inquiry) {
    dc_finding *findings = inquiry->result->findings;
    dc_find_own_stray_reads(inquiry);
    dc_diagnosis wrong = findings[DC_CHECK_MEMORY].violated ? findings[DC_CHECK_MEMORY].diagnosis
                                                            : inquiry->error_cause;
    dc_diagnosis varying = wrong.cause ? wrong : blame_variation(inquiry);
    for (int check = 0; check < DC_CHECKS; check++) {
        dc_diagnosis *diagnosis = &findings[check].diagnosis;
        bool is_variation = check == DC_CHECK_REPEATABLE || check == DC_CHECK_INVARIANT;
        dc_diagnosis found = is_variation ? varying : wrong;
        if (!findings[check].violated)
            continue;
        if (found.cause)
            *diagnosis = found;
        else if (!diagnosis->cause)
            diagnosis->cause = check == DC_CHECK_SUBNORMALS ? DC_CAUSE_SUBNORMAL_FLUSH
                               : check == DC_CHECK_ACCURACY ? DC_CAUSE_ROUNDING
                                                            : DC_CAUSE_UNKNOWN;
    }
}
