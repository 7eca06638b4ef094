#include "verifier/repeat/probes.h"

#include <inttypes.h>

/* bf16, the narrowest type, counts exactly to here. */
enum { ONES_THAT_ALWAYS_FIT = 256 };

/* A probe looks for what values do, not schedules, so it meets each poison and mode once. */
static int64_t probe_reps(const dc_inquiry *inquiry) {
    return inquiry->executor->guards ? 2 : 1;
}

static bool derive(dc_inquiry *inquiry, const dc_problem *problem, dc_subject *subject) {
    *subject = (dc_subject){0};
    return dc_inquiry_ok(inquiry, dc_problem_derive(problem, &subject->problem, &inquiry->error));
}

static bool solve(dc_inquiry *inquiry, dc_subject *subject) {
    return dc_inquiry_ok(inquiry,
                         dc_subject_solve(subject, inquiry->subject->oracle, &inquiry->error));
}

bool dc_make_control(dc_inquiry *inquiry, const dc_controls *controls, int64_t number,
                     dc_subject *control) {
    if (!derive(inquiry, controls->problem, control))
        return false;
    dc_controls_fill(controls, number, &control->problem);
    return solve(inquiry, control);
}

bool dc_make_constant(dc_inquiry *inquiry, uint64_t bits, dc_subject *probe) {
    if (!derive(inquiry, &inquiry->subject->problem, probe))
        return false;
    dc_problem_fill(&probe->problem, bits);
    return solve(inquiry, probe);
}

void dc_describe_cover(dc_inquiry *inquiry, const dc_controls *controls) {
    const dc_problem *problem = &inquiry->subject->problem;
    dc_finding *finding = &inquiry->result->findings[DC_CHECK_EXACT];
    if (finding->violated || !inquiry->controls_ran)
        return;
    dc_print(finding->detail, sizeof finding->detail, "%" PRId64 " control%s held", controls->count,
             dc_plural(controls->count));
    if (controls->count >= controls->needed)
        return;
    double percent = 100.0 * (double)controls->count / (double)controls->needed;
    dc_append(finding->detail, sizeof finding->detail, ", ",
              "covering up to %.3g%% of the terms of the longest group", percent);
    dc_inquiry_note(inquiry,
                    "the controls do not cover every term of the longest group, so a lost update "
                    "could go unseen%s",
                    dc_rounds(problem->dtype, problem->reduce)
                        ? ""
                        : "; they take the ends and tile edges, and more with more --reps");
}

static dc_controls plan_controls(const dc_inquiry *inquiry, const dc_problem *problem) {
    return dc_controls_plan(problem, inquiry->c->contract.accumulator, inquiry->c->regimen.reps,
                            dc_inquiry_repetition(inquiry, 0, 0).seed);
}

/* `of` names the probe whose structure they have, or is NULL. */
static bool run_controls(dc_inquiry *inquiry, const dc_controls *controls, const char *of) {
    const dc_problem *problem = controls->problem;
    /* Together, the controls of a rounded result meet every schedule that the input met. Other
     * results were already exact under those. */
    int64_t reps =
        dc_rounds(problem->dtype, problem->reduce) ? inquiry->c->regimen.reps : probe_reps(inquiry);
    reps = (reps + controls->count - 1) / controls->count;
    bool goes_on = true;
    bool wrong = false;
    for (int64_t number = 0; goes_on && !wrong && number < controls->count; number++) {
        char label[112];
        dc_print(label, sizeof label, "control %" PRId64 " of %" PRId64 "%s%s", number + 1,
                 controls->count, of ? " for " : "", of ? of : "");
        dc_subject control;
        goes_on = dc_make_control(inquiry, controls, number, &control) &&
                  dc_run_trial(inquiry, &(dc_trial){&control, DC_CONTROL, label}, number * reps,
                               reps, &wrong);
        dc_subject_free(&control);
    }
    return goes_on;
}

/* The last call had the case's own input, so it must have the bits of its earlier repetitions. */
static void compare_with_census(dc_inquiry *inquiry, const dc_trial *trial,
                                const dc_repetition *repetition, dc_hash hash) {
    const dc_result *result = inquiry->result;
    const dc_configuration *own = result->configurations;
    const dc_configuration *end = own + result->configuration_count;
    while (own < end && (own->workers != repetition->workers || own->model != repetition->model))
        own++;
    if (inquiry->within.seen || own == end || dc_hash_equal(hash, own->fingerprint.first))
        return;
    dc_finding *finding = dc_inquiry_violate(inquiry, DC_CHECK_REPEATABLE, trial, repetition);
    if (!finding)
        return;
    dc_print(finding->detail, sizeof finding->detail,
             "%" PRId64 " repetitions in a row were equal, but after a call on other values the "
             "input gave other bits",
             own->seeded_reps + own->free_reps);
    if (!dc_hash_equal(own->fingerprint.first, result->patterns[0].hash))
        return;
    dc_variation *within = &inquiry->within;
    *within = (dc_variation){true, result->patterns[0].first, *repetition};
    within->first.workers = repetition->workers;
    within->first.model = repetition->model;
    dc_compare(inquiry->subject, &inquiry->c->contract, &inquiry->reference, &inquiry->last.outputs,
               &within->difference);
    finding->witness = within->difference.widest;
}

/* A race on memory that the kernel keeps between calls reads what the last call left there. On one
 * input that is the right value, so only a change of input shows it. */
static bool alternate(dc_inquiry *inquiry, const dc_controls *controls) {
    const dc_regimen *regimen = &inquiry->c->regimen;
    dc_subject control = {0};
    const dc_trial trials[] = {{&control, DC_CONTROL, "a control after the input"},
                               {inquiry->subject, DC_VARIATION, "the input after a control"}};
    dc_trial_state states[2] = {0};
    bool goes_on = regimen->reps >= 4 && !inquiry->own_input_wrong &&
                   !inquiry->control_clues.wrong && dc_make_control(inquiry, controls, 0, &control);
    for (int64_t call = 0; goes_on && call < regimen->reps; call++) {
        dc_repetition repetition = dc_inquiry_repetition(
            inquiry, (int)(call / 2 % regimen->configurations), regimen->reps + call);
        repetition.runner = 0;
        bool ran = dc_try_once(inquiry, &trials[call % 2], &repetition, &states[call % 2]);
        goes_on = inquiry->ending == DC_RETURNED && !states[call % 2].wrong;
        if (ran && goes_on && call % 2)
            compare_with_census(inquiry, &trials[1], &repetition, states[1].previous);
    }
    dc_subject_free(&control);
    return inquiry->ending == DC_RETURNED;
}

bool dc_run_controls(dc_inquiry *inquiry) {
    dc_controls controls = plan_controls(inquiry, &inquiry->subject->problem);
    bool goes_on = run_controls(inquiry, &controls, NULL) && alternate(inquiry, &controls);
    dc_describe_cover(inquiry, &controls);
    return goes_on;
}

static bool run_constant(dc_inquiry *inquiry, uint64_t bits, const char *label, bool *wrong) {
    dc_subject probe;
    bool goes_on =
        dc_make_constant(inquiry, bits, &probe) &&
        dc_run_trial(inquiry, &(dc_trial){&probe, DC_PROBE, label}, 0, probe_reps(inquiry), wrong);
    dc_subject_free(&probe);
    return goes_on;
}

static bool run_variation(dc_inquiry *inquiry, int number) {
    dc_subject probe;
    dc_short_text label;
    bool wrong = false;
    bool goes_on = dc_inquiry_ok(inquiry, dc_source_make(inquiry->c->source, number, &probe, &label,
                                                         &inquiry->error)) &&
                   solve(inquiry, &probe) &&
                   dc_run_trial(inquiry, &(dc_trial){&probe, DC_VARIATION, label.text},
                                number * probe_reps(inquiry), probe_reps(inquiry), &wrong);
    /* It may be shorter than the input, whose controls then say nothing about it. */
    if (goes_on && wrong && !inquiry->control_clues.wrong &&
        probe.problem.values.count != inquiry->subject->problem.values.count) {
        dc_controls controls = plan_controls(inquiry, &probe.problem);
        goes_on = run_controls(inquiry, &controls, label.text);
    }
    dc_subject_free(&probe);
    return goes_on;
}

bool dc_needs_ones(const dc_problem *problem) {
    return dc_rounds(problem->dtype, problem->reduce) && problem->reduce != DC_PROD &&
           dc_longest_group(problem) > ONES_THAT_ALWAYS_FIT;
}

bool dc_run_probes(dc_inquiry *inquiry) {
    const dc_problem *problem = &inquiry->subject->problem;
    bool goes_on = true;
    if (dc_needs_ones(problem))
        goes_on = run_constant(inquiry, dc_encode(problem->dtype, 1), "a probe of all ones",
                               &inquiry->ones_wrong);
    for (int number = 1; goes_on && number <= inquiry->subject->probes; number++)
        goes_on = run_variation(inquiry, number);
    return goes_on;
}

bool dc_probe_subnormals(dc_inquiry *inquiry) {
    const dc_problem *problem = &inquiry->subject->problem;
    if (!dc_types[problem->dtype].is_float)
        return true;
    return run_constant(inquiry, 1, "a probe of subnormals", NULL);
}
