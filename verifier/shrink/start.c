/* Where the search begins: the fault, and an input of which a suite can show it. */
#include "verifier/shrink/search.h"

#include <inttypes.h>
#include <math.h>

enum { FIRST_REPS = 4, MOST_REPS_OVER_STORED = 16 };

static bool came_again(const dc_search *search) {
    const dc_study *study = search->study;
    return study->fault != DC_NO_FAULT &&
           (study->result.verdict == DC_FAIL || !search->found->failed);
}

static dc_status check_with(dc_study *study, const dc_case *c, dc_error *error) {
    const dc_case *stored = study->c;
    dc_result_free(&study->result);
    dc_result_start(&study->result);
    for (int fault = 0; fault < DC_FAULTS; fault++)
        study->exhibits[fault].kept = false;
    study->c = c;
    dc_status status = dc_study_check(study, error);
    study->c = stored;
    return status;
}

/* Most faults show in a few repetitions, and a rare one may need more than the case had. */
static dc_status find_fault(dc_search *search, dc_case *c, dc_error *error) {
    dc_study *study = search->study;
    int64_t stored = c->regimen.reps;
    c->regimen.reps = stored < FIRST_REPS ? stored : FIRST_REPS;
    c->regimen.timeout = dc_search_timeout(search);
    for (;;) {
        double started = dc_now();
        DC_TRY(check_with(study, c, error));
        int64_t reps = c->regimen.reps;
        bool has_time = 5 * dc_now() - 4 * started < search->started + search->found->budget / 2;
        bool has_cause = study->result.diagnosis.cause == search->found->stored_cause;
        if (came_again(search) && (has_cause || reps >= stored || !has_time))
            return DC_OK;
        if (reps >= stored && (!has_time || reps >= MOST_REPS_OVER_STORED * stored))
            return DC_CANNOT(error,
                             "the %s did not come again in %" PRId64 " repetitions, so there is "
                             "nothing to shrink from",
                             search->found->failed ? "failure" : "violation", reps);
        c->regimen.reps = reps < stored && 4 * reps > stored ? stored : 4 * reps;
    }
}

/* Its first words name the signal or the status. The rest may hold addresses and times. */
static void note_death(dc_search *search) {
    const dc_result *result = &search->study->result;
    int length = (int)strcspn(result->reason, ":;(");
    if (result->diagnosis.cause == DC_CAUSE_HANG)
        length = (int)strcspn(result->reason, ":;(0123456789");
    search->dies = search->found->fault == DC_FAULT_DEATH;
    dc_print(search->death, sizeof search->death, "%.*s", length, result->reason);
}

static bool begin_with(dc_search *search, const dc_case *c, const dc_problem *problem) {
    dc_draft draft = dc_draft_of(c, problem);
    dc_sample *sample;
    dc_error error;
    int64_t reps = c->regimen.reps;
    draft.c.regimen.timeout = search->timeout;
    if (dc_sample_make(&draft, &sample, &error) != DC_OK)
        return false;
    search->wary = search->found->derived;
    search->wait =
        search->found->derived
            ? (double)reps / 4
            : dc_mean_wait(search, sample, 4 * reps + FIRST_REPS,
                           search->found->cause == DC_CAUSE_HANG ? 0 : search->found->budget / 50);
    search->fitful = search->wait > 1 || search->found->derived;
    int64_t more = (int64_t)(4 * fmax(search->wait, (double)reps));
    if (search->wait > 0 && (dc_confirm_shrunk(search, sample, reps, 0) ||
                             (search->fitful && dc_confirm_shrunk(search, sample, more, 0)))) {
        int launches;
        if (dc_follows_process(search))
            search->misses =
                dc_count_misses(search, sample, DC_LAUNCHES, search->found->budget / 50, &launches);
        search->best = search->confirmed = sample;
        return true;
    }
    dc_sample_free(sample);
    return false;
}

/* Where a kernel treats a NaN in one way here and in the other there, one input shows only half of
 * that, and breaks no check until the contract names a policy. */
static bool begin_with_policy(dc_search *search, dc_case c, const dc_problem *problem) {
    if (search->found->fault != DC_CHECK_NAN || c.contract.nan != DC_NAN_CONSISTENT ||
        !dc_is_extreme(problem->reduce))
        return false;
    search->found->nan_pinned = true;
    for (c.contract.nan = DC_NAN_PROPAGATE; c.contract.nan <= DC_NAN_IGNORE; c.contract.nan++)
        if (begin_with(search, &c, problem))
            return true;
    return search->found->nan_pinned = false;
}

static bool begin(dc_search *search, const dc_case *c) {
    const dc_study *study = search->study;
    const dc_problem *shown = &study->exhibit->subject.problem;
    const dc_problem *own = &study->own.problem;
    bool differ = study->exhibit->role != DC_OWN_INPUT;
    dc_case alone = *c;
    if (search->found->fault != DC_CHECK_INVARIANT)
        alone.batching = (dc_batching){0};
    search->found->derived = false;
    /* A part of a batch is no batch. */
    if (search->found->fault == DC_CHECK_INVARIANT && begin_with(search, c, own))
        return true;
    if (begin_with(search, &alone, shown) || begin_with_policy(search, alone, shown) ||
        (differ && begin_with(search, &alone, own)))
        return true;
    search->found->derived = true;
    return begin_with(search, c, own) || (differ && begin_with(search, c, shown));
}

dc_status dc_search_start(dc_search *search, dc_error *error) {
    const dc_study *study = search->study;
    dc_shrinking *found = search->found;
    dc_case c = *study->c;
    search->timeout = c.regimen.timeout;
    found->cause = found->stored_cause;
    DC_TRY(find_fault(search, &c, error));
    found->fault = study->fault;
    search->cause = found->cause = study->result.diagnosis.cause;
    note_death(search);
    if (found->fault < DC_CHECKS) {
        found->required = !dc_requires(&c.contract, (dc_check)found->fault);
        c.contract.required |= DC_BIT(found->fault);
    }
    if (begin(search, &c))
        return DC_OK;

    /* The cause may have rested on a generator's probes, or on the values of one control. */
    search->cause = DC_CAUSE_UNKNOWN;
    if (found->cause == DC_CAUSE_UNKNOWN || !begin(search, &c))
        return DC_CANNOT(error, "the fault came again, but not from the same input as a case of "
                                "its own, so no suite of files would show it");
    return DC_OK;
}
