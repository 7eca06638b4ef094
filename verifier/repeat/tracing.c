/* Reruns a kernel on a grid for fewer steps, to judge each and to find where a difference begins.
 */
#include "verifier/causes/experiments.h"
#include "verifier/fields/answers.h"
#include "verifier/fields/recheck.h"
#include "verifier/repeat/buffers.h"
#include "verifier/repeat/fields.h"

#include <inttypes.h>
#include <math.h>

typedef enum outcome { RIGHT, WRONG, NOT_RUN } outcome;

/* The first steps of a problem, on the way to its last. */
static dc_subject first_steps(const dc_subject *whole, int64_t steps) {
    const dc_problem *problem = &whole->problem;
    const dc_array *before = dc_arrays_find(&problem->inputs, "u_prev");
    const dc_array state[] = {problem->values, before ? *before : problem->values};
    return (dc_subject){.problem = dc_problem_steps(problem, state, 0, steps),
                        .oracle = whole->oracle,
                        .on_the_way = true};
}

/* Wrong cells along seams that one worker, which has none, gets right. */
static void try_one_worker(dc_inquiry *inquiry, const dc_trial *trial, dc_repetition repetition) {
    const dc_region *region = &inquiry->result->contrasts[DC_ERROR_AT].region;
    dc_contract contract = dc_inquiry_contract(inquiry, DC_PROBE);
    dc_judgement judgement;
    repetition.workers = 1;
    if (!*region->partition.text || !dc_inquiry_execute(inquiry, trial, &repetition))
        return;
    dc_judge(trial->subject, &contract, &inquiry->last.outputs, &judgement);
    if (!judgement.wrong && inquiry->error_cause.cause != DC_CAUSE_IN_PLACE)
        inquiry->error_cause =
            dc_diagnosed(DC_CAUSE_HALO,
                         "the wrong cells all lie along the seams, and one worker gets them right");
    else if (inquiry->error_cause.cause == DC_CAUSE_HALO)
        inquiry->error_cause = dc_diagnosed(
            DC_CAUSE_UNKNOWN, "the wrong cells lie along the seams, but one worker is wrong too");
}

/* After RIGHT, the last outputs are this call's. */
static outcome attempt(dc_inquiry *inquiry, const dc_trial *trial, const dc_repetition *repetition,
                       dc_judgement *judgement) {
    if (!dc_inquiry_execute(inquiry, trial, repetition))
        return NOT_RUN;
    dc_inquiry_judge(inquiry, trial, repetition, judgement);
    if (!judgement->wrong)
        return RIGHT;
    dc_inquiry_find_unwritten(inquiry, trial, repetition);
    dc_find_stray_read(inquiry, trial, repetition);
    try_one_worker(inquiry, trial, *repetition);
    return WRONG;
}

static dc_short_text label_for(const dc_trial *trial, const char *format, int64_t number) {
    dc_short_text label;
    dc_print(label.text, sizeof label.text, format, number);
    if (trial->label)
        dc_append(label.text, sizeof label.text, " of ", "%s", trial->label);
    return label;
}

/* Sets `*end` to the hash of the last outputs, unless some step could not be decided. */
static outcome walk(dc_inquiry *inquiry, const dc_trial *whole, dc_repetition repetition,
                    dc_hash *end, dc_drift *drift) {
    const dc_subject *subject = whole->subject;
    const dc_problem *problem = &subject->problem;
    dc_subject one = first_steps(subject, 1);
    dc_trajectory *t = &one.trajectory;
    dc_arrays state = {0};
    dc_judgement judgement;
    outcome result = RIGHT;
    bool decided = true;
    *t = dc_trajectory_start(problem, subject->oracle->grids, &subject->trajectory.limits);
    while (t->step < problem->grid.steps) {
        dc_short_text label = label_for(whole, "step %" PRId64 " alone", t->step + 1);
        one.problem =
            dc_problem_steps(problem, (dc_array[]){t->now.known, t->before.known}, t->step, 1);
        repetition.poison ^= DC_POISON_ALL;
        result =
            dc_inquiry_ok(inquiry, dc_recheck_sample(t, &inquiry->error))
                ? attempt(inquiry, &(dc_trial){&one, DC_PROBE, label.text}, &repetition, &judgement)
                : NOT_RUN;
        const dc_arrays *outputs = &inquiry->last.outputs;
        if (result == RIGHT && !state.count &&
            !dc_inquiry_ok(inquiry, dc_arrays_copy(&state, outputs, &inquiry->error)))
            result = NOT_RUN;
        if (result != RIGHT)
            break;
        for (int o = 0; o < state.count; o++)
            memcpy(state.items[o].data, outputs->items[o].data, dc_array_bytes(&state.items[o]));
        dc_trajectory_follow(t, &state);
        dc_drift_measure(drift, &subject->waypoints, t->step, &state.items[0]);
        decided &= !judgement.checks[DC_CHECK_ACCURACY].undecided;
        if (whole->role == DC_OWN_INPUT)
            inquiry->result->max_share = fmax(inquiry->result->max_share, judgement.max_share);
        dc_meter_tick(&subject->meter, DC_EFFORT_OF_WALK);
    }
    *end = result == RIGHT && decided ? dc_hash_arrays((dc_hash){0}, &state, true) : (dc_hash){0};
    dc_arrays_free(&state);
    return result;
}

typedef struct search {
    dc_inquiry *inquiry;
    const dc_trial *trial;
    const dc_repetition *repetition;
    const dc_variation *variation;
} search;

/* Doubles the steps from `good` until `try` is WRONG, and then bisects. Returns the most steps that
 * were right below the fewest that were wrong, or -1. */
static int64_t find_first(const search *s, int64_t good, outcome (*try)(const search *, int64_t)) {
    int64_t all = s->trial->subject->problem.grid.steps;
    int64_t bad = 0;
    while (bad ? bad - good > 1 : good < all) {
        int64_t steps = bad              ? (good + bad) / 2
                        : good < 4       ? good + 1
                        : good < all / 2 ? 2 * good
                                         : all;
        outcome result = try(s, steps);
        if (result == NOT_RUN)
            break;
        *(result == WRONG ? &bad : &good) = steps;
    }
    return bad ? good : -1;
}

static outcome call_is_wrong(const search *s, int64_t steps) {
    dc_subject part = first_steps(s->trial->subject, steps);
    dc_short_text label =
        label_for(s->trial, steps > 1 ? "a call of %" PRId64 " steps" : "step %" PRId64, steps);
    dc_judgement judgement;
    outcome result = NOT_RUN;
    if (dc_inquiry_ok(s->inquiry, dc_grid_solve(&part, &s->inquiry->error)))
        result = attempt(s->inquiry, &(dc_trial){&part, DC_PROBE, label.text}, s->repetition,
                         &judgement);
    dc_trajectory_free(&part.trajectory);
    return result;
}

bool dc_trace_steps(dc_inquiry *inquiry, const dc_trial *trial, const dc_repetition *repetition,
                    dc_hash outcome_hash, bool is_open) {
    search s = {inquiry, trial, repetition};
    dc_hash end = {0};
    dc_drift drift = {0};
    bool takes_steps = trial->subject->problem.grid.steps > 1;
    outcome walked = takes_steps ? walk(inquiry, trial, *repetition, &end, &drift) : NOT_RUN;
    if (dc_hash_equal(end, outcome_hash)) {
        /* Only now are the single steps known to be the call's own. */
        for (int i = 0; i < drift.count; i++)
            dc_drift_add(&inquiry->result->drift, drift.points[i]);
        return true;
    }
    int64_t good = is_open && walked != WRONG ? find_first(&s, walked == RIGHT, call_is_wrong) : -1;
    if (good >= 0)
        inquiry->result->contrasts[DC_ERROR_AT].after = good;
    return false;
}

static bool keep_call(const search *s, int64_t steps, const dc_repetition *repetition,
                      dc_arrays *kept) {
    dc_subject part = first_steps(s->trial->subject, steps);
    return dc_inquiry_execute(s->inquiry, &(dc_trial){&part, DC_PROBE, "a call of fewer steps"},
                              repetition) &&
           (!kept || dc_inquiry_ok(s->inquiry, dc_arrays_copy(kept, &s->inquiry->last.outputs,
                                                              &s->inquiry->error)));
}

void dc_trace_drift(dc_inquiry *inquiry, const dc_repetition *repetition) {
    static const int sixteenths[] = {1, 2, 4, 8, 12};
    const dc_waypoints *waypoints = &inquiry->subject->waypoints;
    dc_trial own = dc_own_trial(inquiry);
    search s = {inquiry, &own};
    int64_t done = 2;
    for (int i = 0; i < DC_COUNT(sixteenths); i++) {
        int64_t steps = (waypoints->count + 1) * sixteenths[i] / 16 * waypoints->spacing;
        if (steps <= done || !keep_call(&s, steps, repetition, NULL))
            continue;
        dc_drift_measure(&inquiry->result->drift, waypoints, steps,
                         &inquiry->last.outputs.items[0]);
        done = steps;
    }
}

/* Leaves the first repetition's outputs in `first`, and the second's as the last. */
static outcome compare_calls(const search *s, int64_t steps, dc_arrays *first) {
    if (!keep_call(s, steps, &s->variation->first, first) ||
        !keep_call(s, steps, &s->variation->second, NULL))
        return NOT_RUN;
    return dc_hash_equal(dc_hash_arrays((dc_hash){0}, first, true), dc_inquiry_hash(s->inquiry))
               ? RIGHT
               : WRONG;
}

static outcome calls_differ(const search *s, int64_t steps) {
    dc_arrays first = {0};
    outcome result = compare_calls(s, steps, &first);
    dc_arrays_free(&first);
    return result;
}

void dc_trace_variation(dc_inquiry *inquiry, const dc_variation *variation) {
    dc_trial own = dc_own_trial(inquiry);
    search s = {inquiry, &own, NULL, variation};
    dc_arrays start = {0};
    dc_arrays first = {0};
    int64_t same = own.subject->problem.grid.steps > 1 ? find_first(&s, 0, calls_differ) : -1;
    if (same >= 0 && (!same || keep_call(&s, same, &variation->first, &start)) &&
        compare_calls(&s, same + 1, &first) == WRONG)
        dc_note_field_variation(inquiry, &first,
                                same ? &start.items[0] : &own.subject->problem.values, same + 1, 1,
                                variation);
    dc_arrays_free(&start);
    dc_arrays_free(&first);
}
