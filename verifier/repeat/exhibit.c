#include "verifier/repeat/exhibit.h"

void dc_keep_exhibit(dc_inquiry *inquiry, int fault, const dc_trial *trial,
                     const dc_repetition *repetition) {
    if (!inquiry->exhibits)
        return;
    dc_exhibit *exhibit = &inquiry->exhibits[fault];
    dc_trial shown = trial ? *trial : dc_own_trial(inquiry);
    const dc_problem *problem = &shown.subject->problem;
    dc_subject_free(&exhibit->subject);
    *exhibit = (dc_exhibit){.role = shown.role,
                            .repetition = repetition ? *repetition : inquiry->reference_repetition,
                            .subject = {.problem = dc_problem_like(problem)}};
    exhibit->repetition.seeded =
        repetition && inquiry->ending == DC_RETURNED && inquiry->last.ending == DC_RETURNED
            ? inquiry->last.seeded
            : exhibit->repetition.seeded;
    dc_print(exhibit->label, sizeof exhibit->label, "%s", shown.label ? shown.label : "");
    dc_problem *copy = &exhibit->subject.problem;
    exhibit->kept =
        dc_inquiry_ok(inquiry, dc_arrays_copy(&copy->inputs, &problem->inputs, &inquiry->error)) &&
        dc_inquiry_ok(inquiry, dc_problem_prepare(copy, NULL, &inquiry->error));
}

void dc_prefer_seeded_exhibit(dc_inquiry *inquiry, dc_check check, const dc_trial *trial,
                              const dc_repetition *repetition) {
    if (inquiry->exhibits && (check == DC_CHECK_EXACT || check == DC_CHECK_ACCURACY) &&
        repetition && inquiry->last.seeded && !inquiry->exhibits[check].repetition.seeded)
        dc_keep_exhibit(inquiry, (int)check, trial, repetition);
}

/* The executor says whether a seed decided the schedule, and the census has asked it. */
static dc_repetition as_it_ran(const dc_result *result, dc_repetition repetition) {
    const dc_configuration *first = result->configurations;
    repetition.seeded = first->seeded_reps && (repetition.seeded || !first->free_reps);
    return repetition;
}

void dc_pair_exhibits(dc_inquiry *inquiry) {
    static const dc_check varying[] = {DC_CHECK_REPEATABLE, DC_CHECK_INVARIANT};
    for (int i = 0; inquiry->exhibits && i < DC_COUNT(varying); i++) {
        dc_exhibit *exhibit = &inquiry->exhibits[varying[i]];
        const dc_variation *pair = inquiry->within.seen ? &inquiry->within : &inquiry->between;
        exhibit->paired = exhibit->kept && exhibit->role == DC_OWN_INPUT && pair->seen;
        exhibit->repetition =
            as_it_ran(inquiry->result, exhibit->paired ? pair->first : exhibit->repetition);
        exhibit->other = as_it_ran(inquiry->result, pair->second);
    }
}

int dc_gravest_fault(const dc_result *result) {
    dc_cause cause = result->diagnosis.cause;
    if (cause == DC_CAUSE_CRASH || cause == DC_CAUSE_HANG)
        return DC_FAULT_DEATH;
    const dc_finding *finding = dc_gravest_finding(result, DC_FAIL);
    finding = finding ? finding : dc_gravest_finding(result, DC_ALLOWED);
    return finding ? (int)(finding - result->findings) : DC_NO_FAULT;
}
