/* The whole judge on a sample, as `run` would call it for the suite. */
#include "verifier/repeat/exhibit.h"
#include "verifier/shrink/search.h"

#include <math.h>

/* A fault that takes w rounds on average stays away for 20 w with a chance of e^-20. Six measured
 * waits can put w at half its value, and e^-10 is still rare. */
enum { WAITS_FOR_CERTAINTY = 20, WAITS_AT_LEAST = 6, LAST_TRIES = 3 };

/* Each repetition of the input brings one of a control, and one where these two take turns. */
enum { CALLS_IN_A_REPETITION = 3 };

static bool has_the_fault(const dc_search *search, const dc_result *result) {
    int fault = search->found->fault;
    dc_cause cause = result->diagnosis.cause;
    if (result->verdict != DC_FAIL || (fault < DC_CHECKS && !result->findings[fault].violated))
        return false;
    if (fault == DC_FAULT_DEATH && !dc_dies_alike(search, result->reason))
        return false;
    return search->cause == DC_CAUSE_UNKNOWN ? dc_gravest_fault(result) == fault
                                             : cause == search->cause;
}

static bool judge(dc_search *search, dc_sample *sample, const dc_case *c, double deadline) {
    dc_attempt attempt = {.c = c,
                          .registry = search->study->registry,
                          .input = &sample->input,
                          .executor = dc_search_executor(search, sample),
                          .deadline = deadline};
    double started = dc_now();
    dc_result_start(&attempt.result);
    if (attempt.executor)
        dc_attempt_judge(&attempt);
    if (attempt.executor && dc_follows_process(search))
        attempt.executor->finish(attempt.executor, c, true, &(dc_execution){0});
    search->halted |= attempt.stopped || attempt.abandoned;
    search->confirmed_at = dc_now();
    search->confirm_time = search->confirmed_at - started;
    bool confirms = !attempt.abandoned && has_the_fault(search, &attempt.result);
    dc_result_free(confirms ? &sample->result : &attempt.result);
    dc_pool_free(confirms ? &sample->names : &attempt.names);
    if (!confirms)
        return false;
    sample->result = attempt.result;
    sample->names = attempt.names;
    sample->c.regimen.reps = c->regimen.reps;
    if (attempt.timed_out)
        sample->c.regimen.timeout = c->regimen.timeout;
    return true;
}

bool dc_confirm_shrunk(dc_search *search, dc_sample *sample, int64_t reps, double deadline) {
    dc_case c = sample->c;
    c.regimen.reps = reps;
    c.regimen.timeout = dc_search_timeout(search);
    return judge(search, sample, &c, deadline);
}

int64_t dc_confirming_reps(const dc_search *search, const dc_sample *sample) {
    return 2 * dc_search_patience(search, sample);
}

static int64_t choose_reps(dc_search *search, dc_sample *sample, double seconds) {
    double round = search->call_time * sample->c.regimen.configurations * CALLS_IN_A_REPETITION;
    double affordable = seconds / fmax(round, 1e-6);
    double reps = fmax(fmin((double)search->study->c->regimen.reps, affordable), 2);
    if (search->found->derived)
        return (int64_t)fmax(reps, 4 * (double)sample->c.regimen.reps);
    if (search->found->cause == DC_CAUSE_HANG && !search->fitful)
        return (int64_t)reps;
    int64_t limit = 4 * sample->c.regimen.reps;
    double wait = dc_mean_wait(search, sample, limit, seconds / 2);
    if (wait == 1 && !search->fitful)
        return (int64_t)reps;
    wait = wait > 0 ? wait : (double)limit;
    double needed = fmin(WAITS_FOR_CERTAINTY * wait, fmax(affordable, WAITS_AT_LEAST * wait));
    return (int64_t)ceil(fmax(reps, needed));
}

/* In a whole check, what the input itself does to `exact` would hide them. */
static void run_controls(dc_search *search, dc_sample *sample) {
    const dc_operation *op = sample->source.op;
    dc_result result;
    dc_inquiry inquiry = {.c = &sample->c,
                          .subject = &sample->input.subject,
                          .executor = dc_search_executor(search, sample),
                          .result = &result,
                          .own_input_wrong = true /* so that it takes no turns with them */};
    if (!dc_takes_reduction(op) || search->dies || !inquiry.executor)
        return;
    dc_result_start(&result);
    if (dc_run_controls(&inquiry))
        search->found->controls = result.findings[DC_CHECK_EXACT];
    if (search->found->controls.witness.output)
        dc_items_intern(&sample->names, &(dc_items){0}, &search->found->controls.witness.output,
                        &inquiry.error);
    dc_inquiry_finish(&inquiry, true);
    dc_result_free(&result);
}

/* Returns 0, or the number of checks if none had the fault. */
static int judge_at_last(dc_search *search, dc_sample *sample, dc_case c) {
    int checks = 0;
    while (!judge(search, sample, &c, 0)) {
        bool has_time =
            dc_now() + 3 * search->confirm_time < search->started + search->found->budget;
        if (++checks == LAST_TRIES || search->halted || (checks > 1 && !has_time))
            return checks;
        /* More repetitions can also have settled the cause. */
        search->cause = search->dies ? search->cause : DC_CAUSE_UNKNOWN;
        c.regimen.reps *= has_time ? 3 : 1;
    }
    return 0;
}

dc_status dc_confirm_for_good(dc_search *search, dc_error *error) {
    dc_shrinking *found = search->found;
    dc_sample *sample = search->confirmed;
    double budget = search->found->budget;
    bool hangs = search->found->cause == DC_CAUSE_HANG;
    search->halted = false;
    search->deadline = 0;
    dc_case c = sample->c;
    c.regimen.reps = choose_reps(search, sample, budget / 12);
    /* Longer than in the search, in case the kernel is only slow. */
    c.regimen.timeout =
        hangs ? fmin(search->timeout, ceil(fmax(budget / 12, 2 * dc_search_timeout(search))))
              : search->timeout;
    int misses = judge_at_last(search, sample, c);
    if (search->halted)
        return DC_CANNOT(error, "the run was stopped");
    if (misses && hangs)
        return DC_CANNOT(error, "the shrunk input does not hang with a longer timeout; a larger "
                                "--budget makes the search wait longer");
    /* The result of its earlier check then stands. */
    found->misses = misses;
    found->tries = misses + 1;
    if (dc_follows_process(search) && !misses)
        found->misses = dc_count_misses(search, sample, DC_LAUNCHES, budget / 25, &found->tries);
    run_controls(search, sample);
    return DC_OK;
}
