/* Judging a call's outputs, and adding what they show to the case's findings. */
#include "verifier/judge/audit.h"
#include "verifier/repeat/fields.h"

#include <inttypes.h>
#include <math.h>

dc_contract dc_inquiry_contract(const dc_inquiry *inquiry, dc_role role) {
    dc_contract contract = inquiry->c->contract;
    contract.of_control = role == DC_CONTROL;
    if (role == DC_CONTROL || role == DC_PROBE)
        contract.max_ulp = INFINITY;
    return contract;
}

static const char *elements_of(const dc_trial *trial) {
    return trial->subject->problem.op->on_grid ? "cells" : "elements";
}

static void add_violation(dc_inquiry *inquiry, dc_check check, const dc_tally *tally,
                          const dc_trial *trial, const dc_repetition *repetition) {
    dc_finding *finding = dc_inquiry_violate(inquiry, check, trial, repetition);
    if (!finding)
        return;
    int64_t elements = trial->subject->problem.groups.count;
    finding->witness = tally->worst;
    dc_print(finding->detail, sizeof finding->detail, "%s", tally->why);
    if (elements > 1 && strcmp(tally->worst.output, "count") != 0)
        dc_append(finding->detail, sizeof finding->detail, " ", "(%" PRId64 " of %" PRId64 " %s)",
                  tally->violated, elements, elements_of(trial));
    const dc_grid *grid = &trial->subject->problem.grid;
    if (grid->rank > 1)
        dc_append(finding->detail, sizeof finding->detail, ", ", "as at [%s]",
                  dc_point_text(grid, dc_grid_point(grid, tally->worst.index)).text);
}

static void add_tally(dc_inquiry *inquiry, dc_check check, const dc_tally *tally,
                      const dc_trial *trial, const dc_repetition *repetition) {
    dc_finding *finding = &inquiry->result->findings[check];
    if (tally->violated)
        add_violation(inquiry, check, tally, trial, repetition);
    if (trial->role == DC_PROBE)
        return;
    finding->held |= tally->held > 0;
    if (tally->undecided && !finding->violated && !finding->undecided) {
        finding->undecided = true;
        dc_print(finding->detail, sizeof finding->detail, "%s (%" PRId64 " of %" PRId64 " %s)",
                 tally->why, tally->undecided, trial->subject->problem.groups.count,
                 elements_of(trial));
    }
}

/* Whatever is wrong with a control counts against `exact` alone. */
static void add_control(dc_inquiry *inquiry, const dc_judgement *judgement, const dc_trial *trial,
                        const dc_repetition *repetition) {
    const dc_tally *exact = &judgement->checks[DC_CHECK_EXACT];
    const dc_tally *accuracy = &judgement->checks[DC_CHECK_ACCURACY];
    if (exact->violated || accuracy->violated)
        add_violation(inquiry, DC_CHECK_EXACT, exact->violated ? exact : accuracy, trial,
                      repetition);
    if (judgement->decided || !judgement->elements)
        inquiry->controls_ran = inquiry->result->findings[DC_CHECK_EXACT].held = true;
}

static void remember_nan(char *text, size_t size, const dc_witness *witness,
                         const dc_trial *trial) {
    if (witness->output && !*text)
        dc_print(text, size, "out[%" PRId64 "] of %s", witness->index,
                 trial->label ? trial->label : "the input");
}

static void add_nan_behaviour(dc_inquiry *inquiry, const dc_judgement *judgement,
                              const dc_trial *trial, const dc_repetition *repetition) {
    remember_nan(inquiry->nan_propagated, sizeof inquiry->nan_propagated, &judgement->propagated,
                 trial);
    remember_nan(inquiry->nan_ignored, sizeof inquiry->nan_ignored, &judgement->ignored, trial);
    inquiry->nan_seen |= judgement->nan_seen;
    if (trial->subject->problem.op->on_grid || !(inquiry->nan_seen & DC_PROPAGATED) ||
        !(inquiry->nan_seen & DC_IGNORED))
        return;
    dc_finding *finding = dc_inquiry_violate(inquiry, DC_CHECK_NAN, trial, repetition);
    if (finding) {
        finding->witness = judgement->ignored.output ? judgement->ignored : judgement->propagated;
        dc_print(finding->detail, sizeof finding->detail,
                 "a NaN was propagated to %s, but ignored in %s", inquiry->nan_propagated,
                 inquiry->nan_ignored);
    }
}

/* The judge of a sparse matrix has the place and the cause, which no experiment improves on. */
static void add_sparse_flaw(dc_inquiry *inquiry, const dc_judgement *judgement,
                            const dc_trial *trial, const dc_repetition *repetition) {
    const dc_tally *tally = &judgement->checks[DC_CHECK_EXACT];
    dc_finding *finding =
        tally->violated ? dc_inquiry_violate(inquiry, DC_CHECK_EXACT, trial, repetition) : NULL;
    if (!finding)
        return;
    finding->witness = tally->worst;
    finding->diagnosis = judgement->diagnosis;
    dc_print(finding->detail, sizeof finding->detail, "%s", judgement->place);
}

void dc_inquiry_audit(dc_inquiry *inquiry, const dc_subject *subject, const dc_witness *witness) {
    if (witness->output && strcmp(witness->output, "out") == 0)
        dc_inquiry_ok(inquiry, dc_audit_element(subject, witness->index, &inquiry->error));
}

/* Nothing is held against a kernel on the fast oracle's word alone. */
static void audit_violations(dc_inquiry *inquiry, const dc_trial *trial,
                             const dc_judgement *judgement) {
    int64_t audited = -1;
    for (int check = 0; check < DC_CHECKS; check++) {
        const dc_witness *witness = &judgement->checks[check].worst;
        int counted = trial->role == DC_CONTROL ? DC_CHECK_EXACT : check;
        if (witness->output && witness->index != audited &&
            !inquiry->result->findings[counted].violated) {
            dc_inquiry_audit(inquiry, trial->subject, witness);
            audited = witness->index;
        }
    }
}

void dc_inquiry_judge(dc_inquiry *inquiry, const dc_trial *trial, const dc_repetition *repetition,
                      dc_judgement *judgement) {
    dc_contract contract = dc_inquiry_contract(inquiry, trial->role);
    const dc_arrays *outputs = &inquiry->last.outputs;
    dc_judge_and_plot(trial->subject, &contract, outputs, judgement,
                      trial->role == DC_OWN_INPUT ? &inquiry->result->curves : NULL);
    inquiry->structure_wrong |= judgement->structure_wrong;
    if (trial->subject->problem.op->opaque)
        return;
    audit_violations(inquiry, trial, judgement);
    if (inquiry->ending != DC_RETURNED)
        return;
    if (trial->subject->problem.op->on_grid)
        dc_note_field(inquiry, trial, repetition, judgement);
    else if (trial->subject->problem.op->sparse)
        add_sparse_flaw(inquiry, judgement, trial, repetition);
    else if (judgement->wrong)
        dc_clues_gather(trial->role == DC_CONTROL ? &inquiry->control_clues : &inquiry->clues,
                        trial->subject, &contract, &outputs->items[0]);
    if (trial->role == DC_CONTROL) {
        add_control(inquiry, judgement, trial, repetition);
        return;
    }
    for (dc_check check = 0; check < (dc_check)DC_CHECKS; check++)
        if (trial->role != DC_PROBE || check != DC_CHECK_ZEROS)
            add_tally(inquiry, check, &judgement->checks[check], trial, repetition);
    add_nan_behaviour(inquiry, judgement, trial, repetition);
    dc_judge_collective(inquiry, trial, repetition, judgement);
}
