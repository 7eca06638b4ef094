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
        inquiry->result->contrasts[DC_ERROR_AT] = (dc_contrast){
            output->name, t->step + 1, t->since, region, dc_norms_from_exact(t, output)};
        inquiry->error_cause = dc_explain_error(trial->subject, output, marks, &region);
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
        dc_field_norms norms = dc_norms_from_exact(t, &inquiry->last.outputs.items[0]);
        if (!contrasts[DC_DRIFT].output ||
            norms.difference.l2 > contrasts[DC_DRIFT].norms.difference.l2)
            contrasts[DC_DRIFT] =
                (dc_contrast){.output = "out", .step = t->step + 1, .norms = norms};
    }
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
        inquiry->result->contrasts[DC_VARIED_AT] = (dc_contrast){
            a->name, step, step - steps, region, dc_norms_between(subject->oracle->grids, b, a)};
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
