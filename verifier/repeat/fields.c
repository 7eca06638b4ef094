/* Decides what the bound, carried over all of a case's steps, leaves open. */
#include "verifier/repeat/fields.h"

#include "verifier/fields/recheck.h"

#include <inttypes.h>

/* Each costs a call for every step. */
enum { MOST_PATTERNS_TRACED = 4 };

/* Above this share of the field's largest value, a weight that is wrong in its fourth digit fits.
 */
#define BLIND 1e-4

static void settle(dc_inquiry *inquiry, const char *how) {
    dc_finding *accuracy = &inquiry->result->findings[DC_CHECK_ACCURACY];

    inquiry->decided = true;
    /* An ulp limit holds for the last step, whose error no single step shows. */
    if (accuracy->violated || inquiry->limit_open)
        return;
    accuracy->undecided = inquiry->result->findings[DC_CHECK_NAN].undecided = false;
    accuracy->held = true;
    dc_print(accuracy->detail, sizeof accuracy->detail, "%s", how);
}

static void warn_if_blind(dc_inquiry *inquiry, double bound, const char *advice) {
    if (inquiry->result->contrasts[DC_ERROR_AT].output)
        return;
    if (bound >= 1)
        dc_inquiry_note(inquiry,
                        "carried over the steps, the bound exceeds the field's largest value. %s",
                        advice);
    else if (bound > BLIND)
        dc_inquiry_note(inquiry,
                        "carried over the steps, the bound reaches %.2g times the field's largest "
                        "value, so smaller errors go unseen. %s",
                        bound, advice);
}

static void trace_patterns(dc_inquiry *inquiry) {
    dc_result *result = inquiry->result;
    dc_trial own = dc_own_trial(inquiry);
    if (inquiry->own_input_wrong) {
        dc_trace_steps(inquiry, &own, &inquiry->wrong_repetition, (dc_hash){1}, true);
        dc_trace_drift(inquiry, &inquiry->wrong_repetition);
        return;
    }
    bool is_open = result->findings[DC_CHECK_ACCURACY].undecided;
    bool all = result->pattern_count <= MOST_PATTERNS_TRACED;
    for (int64_t i = 0; i < result->pattern_count && i < MOST_PATTERNS_TRACED &&
                        !result->contrasts[DC_ERROR_AT].output;
         i++)
        all &= dc_trace_steps(inquiry, &own, &result->patterns[i].first, result->patterns[i].hash,
                              is_open);
    if (own.subject->problem.grid.steps == 1)
        return;
    if (all)
        settle(inquiry, "every cell of every step is within the bound of one step, from the "
                        "kernel's own previous state, and these steps give the call's bits");
    else
        warn_if_blind(inquiry, inquiry->carried_bound,
                      "Single steps do not give the bits of one call, so they cannot stand for it");
}

typedef struct progress {
    int64_t decided_steps;
    double widest;
    bool wrong, last_decided;
} progress;

static bool judge_snapshot(dc_inquiry *inquiry, dc_subject *part, int64_t step,
                           const dc_arrays *fields, progress *p) {
    dc_trajectory *t = &part->trajectory;
    dc_repetition first = {0};
    dc_judgement judgement;
    dc_short_text label;
    while (t->step + 1 < step)
        if (!dc_inquiry_ok(inquiry, dc_trajectory_advance(t, &inquiry->error)))
            return false;
    if (!dc_inquiry_ok(inquiry, dc_recheck_sample(t, &inquiry->error)))
        return false;
    dc_print(label.text, sizeof label.text, "step %" PRId64 ", from step %" PRId64, step, t->since);
    inquiry->last.outputs = dc_arrays_borrow(fields);
    dc_inquiry_judge(inquiry, &(dc_trial){part, DC_PROBE, label.text}, &first, &judgement);
    p->last_decided = judgement.decided && !judgement.checks[DC_CHECK_ACCURACY].undecided;
    if (p->last_decided) {
        p->decided_steps += step - t->since;
        p->widest = judgement.carried_bound > p->widest ? judgement.carried_bound : p->widest;
    }
    dc_trajectory_follow(t, fields);
    dc_drift_measure(&inquiry->result->drift, &inquiry->subject->waypoints, step,
                     &fields->items[0]);
    p->wrong = judgement.wrong;
    return !p->wrong;
}

/* The snapshots are of the run that gave the first output. */
static void follow_snapshots(dc_inquiry *inquiry) {
    const dc_subject *whole = inquiry->subject;
    const dc_items *snapshots = &inquiry->c->snapshots;
    int64_t steps = whole->problem.grid.steps;
    dc_subject part = {.problem = whole->problem, .oracle = whole->oracle, .on_the_way = true};
    progress p = {0};
    part.trajectory =
        dc_trajectory_start(&whole->problem, whole->oracle->grids, &whole->trajectory.limits);
    bool goes_on = true;
    for (int i = 0; goes_on && i <= snapshots->count; i++) {
        const dc_snapshot *snapshot = i < snapshots->count ? snapshots->at[i] : NULL;
        goes_on = judge_snapshot(inquiry, &part, snapshot ? snapshot->step : steps,
                                 snapshot ? &snapshot->fields : &inquiry->reference, &p);
    }
    dc_trajectory_free(&part.trajectory);
    if (p.decided_steps == steps && inquiry->result->pattern_count == 1)
        settle(inquiry, "every cell of every snapshot is within the bound from the one before");
    else if (p.decided_steps && !p.wrong && !inquiry->decided)
        dc_inquiry_note(inquiry, "the snapshots decide %" PRId64 " of the %" PRId64 " steps%s%s",
                        p.decided_steps, steps,
                        inquiry->result->pattern_count > 1 ? " of the first output" : "",
                        p.last_decided ? "" : ", but not the last, so the output is not judged");
    inquiry->decided |= p.last_decided && inquiry->result->pattern_count == 1;
    warn_if_blind(inquiry, p.widest, "Snapshots of consecutive steps have the bound of one");
}

bool dc_examine_fields(dc_inquiry *inquiry) {
    dc_result *result = inquiry->result;
    if (inquiry->executor->rerunnable)
        trace_patterns(inquiry);
    else if (inquiry->c->snapshots.count)
        follow_snapshots(inquiry);
    else
        warn_if_blind(
            inquiry, inquiry->carried_bound,
            "Give the steps before the last with --snapshot: each then has the bound of one");
    /* It would only show the error again, later. */
    if (inquiry->executor->rerunnable && result->contrasts[DC_ERROR_AT].output)
        result->contrasts[DC_VARIED_AT].output = NULL;
    if (!inquiry->executor->rerunnable || result->contrasts[DC_ERROR_AT].output)
        return inquiry->ending == DC_RETURNED;
    if (result->pattern_count > 1)
        dc_trace_variation(inquiry, inquiry->within.seen ? &inquiry->within : &inquiry->between);
    return dc_run_field_probes(inquiry);
}
