/* The cheap test of a sample: its own input, round after round, until the fault shows. */
#include "verifier/causes/experiments.h"
#include "verifier/shrink/search.h"

#include <math.h>

/* A steady fault may still need one poison, or one alignment. */
enum { STEADY_ROUNDS = 4, FEWEST_ROUNDS = 6, MOST_ROUNDS = 48, TRIALS_IN_A_BUDGET = 1000 };
enum { STRETCHES = 6 };

bool dc_search_is_over(dc_search *search) {
    search->halted |= search->deadline > 0 && dc_now() >= search->deadline;
    return search->halted;
}

dc_executor *dc_search_executor(dc_search *search, dc_sample *sample) {
    dc_held_input *input = &sample->input;
    dc_executor *executor;
    if (!input->ready)
        input->ready = dc_subject_solve(&input->subject, search->study->registry->oracle,
                                        &input->error) == DC_OK;
    return input->ready &&
                   dc_study_executor(search->study, &sample->c, &executor, &input->error) == DC_OK
               ? executor
               : NULL;
}

double dc_search_timeout(const dc_search *search) {
    bool hangs = search->found->cause == DC_CAUSE_HANG;
    if (search->slowest > 0)
        return fmin(search->timeout, fmax(10 * search->slowest, hangs ? 0.25 : 2));
    return hangs ? fmin(search->timeout, fmax(search->found->budget / 30, 1)) : search->timeout;
}

bool dc_dies_alike(const dc_search *search, const char *message) {
    return strncmp(message, search->death, strlen(search->death)) == 0;
}

/* Stands between an inquiry and the kernel's executor, to time the calls. */
typedef struct stopwatch {
    dc_executor executor;
    dc_executor *timed;
    dc_search *search;
} stopwatch;

static void execute(dc_executor *self, const dc_case *c, const dc_problem *problem,
                    const dc_repetition *repetition, dc_execution *execution) {
    stopwatch *watch = (stopwatch *)self;
    dc_search *search = watch->search;
    double started = dc_now();
    if (dc_search_is_over(search)) {
        execution->ending = DC_FAILED;
        return;
    }
    watch->timed->execute(watch->timed, c, problem, repetition, execution);
    search->halted |= watch->timed->stopped;
    double seconds = dc_now() - started;
    /* The first call of a process is far slower than the next, so a fall counts at once. */
    search->call_time = search->call_time > 0 && seconds > search->call_time
                            ? (7 * search->call_time + seconds) / 8
                            : seconds;
    if (execution->ending == DC_RETURNED)
        search->slowest = fmax(search->slowest, seconds);
}

static bool is_violated(const dc_inquiry *inquiry, int fault) {
    const dc_finding *findings = inquiry->result->findings;
    /* Where this is all that an input shows, its controls may still break `exact`. */
    return fault < DC_CHECKS && (findings[fault].violated ||
                                 (fault == DC_CHECK_EXACT && findings[DC_CHECK_ACCURACY].violated));
}

/* Returns whether the output differs from the one before. */
static bool repeat(dc_inquiry *inquiry, int fault, const dc_repetition *repetition,
                   dc_trial_state *state) {
    dc_trial own = dc_own_trial(inquiry);
    dc_hash before = state->previous;
    dc_judgement judgement;
    if (fault == DC_CHECK_MEMORY) {
        if (!dc_try_once(inquiry, &own, repetition, state))
            return false;
    } else {
        if (!dc_inquiry_execute(inquiry, &own, repetition))
            return false;
        state->previous = dc_inquiry_hash(inquiry);
        if (fault != DC_CHECK_REPEATABLE && !dc_hash_equal(before, state->previous))
            dc_inquiry_judge(inquiry, &own, repetition, &judgement);
    }
    bool varies = !dc_hash_equal(before, (dc_hash){0}) && !dc_hash_equal(before, state->previous);
    if (varies && fault == DC_CHECK_MEMORY)
        dc_find_stray_read(inquiry, &own, repetition);
    return varies;
}

static bool play_round(dc_inquiry *inquiry, int fault, int64_t round, dc_trial_state *states) {
    for (int i = 0; i < inquiry->c->regimen.configurations; i++) {
        dc_repetition repetition = dc_inquiry_repetition(inquiry, i, round);
        bool varies = repeat(inquiry, fault, &repetition, &states[i]);
        if (fault == DC_CHECK_REPEATABLE ? varies : is_violated(inquiry, fault))
            return true;
    }
    return false;
}

/* Invariance is a matter of a census. Another hash gives it other schedules. */
static bool compare_round(dc_inquiry *inquiry, int64_t round) {
    dc_case c = *inquiry->c;
    dc_result result;
    dc_inquiry fresh = {
        .c = &c, .subject = inquiry->subject, .executor = inquiry->executor, .result = &result};
    c.hash.low += (uint64_t)round;
    c.regimen.reps = 1;
    dc_result_start(&result);
    bool shows = dc_take_census(&fresh) && dc_check_invariance(&fresh) &&
                 is_violated(&fresh, DC_CHECK_INVARIANT);
    inquiry->ending = fresh.ending;
    dc_arrays_free(&fresh.reference);
    dc_result_free(&result);
    return shows;
}

static bool meets_nan_policy(dc_inquiry *inquiry, int64_t places) {
    const dc_problem *problem = &inquiry->subject->problem;
    dc_subject rolled = {0};
    dc_trial trial = {&rolled, DC_VARIATION, NULL};
    dc_repetition repetition = dc_inquiry_repetition(inquiry, 0, 0);
    dc_judgement judgement = {0};
    if (dc_inquiry_ok(inquiry, dc_problem_derive(problem, &rolled.problem, &inquiry->error))) {
        for (int64_t i = 0; i < problem->values.count; i++)
            dc_put(&rolled.problem.values, (i + places) % problem->values.count,
                   dc_get(&problem->values, i));
        if (problem->initial.data)
            memcpy(rolled.problem.initial.data, problem->initial.data,
                   dc_array_bytes(&problem->initial));
    }
    if (inquiry->ending == DC_RETURNED &&
        dc_inquiry_ok(inquiry,
                      dc_subject_solve(&rolled, inquiry->subject->oracle, &inquiry->error)) &&
        dc_inquiry_execute(inquiry, &trial, &repetition))
        dc_judge(&rolled, &inquiry->c->contract, &inquiry->last.outputs, &judgement);
    dc_subject_free(&rolled);
    return judgement.nan_seen ==
           (inquiry->c->contract.nan == DC_NAN_PROPAGATE ? DC_PROPAGATED : DC_IGNORED);
}

/* To break a policy that the case did not ask for is no fault, unless the kernel meets it when the
 * NaN lies elsewhere. Returns a rotation that shows this, or 0. */
static int64_t find_rotation(dc_inquiry *inquiry) {
    const dc_array *values = &inquiry->subject->problem.values;
    int64_t nan = 0;
    while (nan < values->count && !dc_is_nan(values->dtype, dc_get(values, nan)))
        nan++;
    const int64_t targets[] = {0, values->count - 1, 1, values->count / 2};
    for (int i = 0; nan < values->count && i < DC_COUNT(targets); i++) {
        int64_t places = (targets[i] - nan + values->count) % values->count;
        if (places && meets_nan_policy(inquiry, places))
            return places;
    }
    return 0;
}

static bool has_died(const dc_inquiry *inquiry) {
    return inquiry->ending == DC_CRASHED || inquiry->ending == DC_HUNG;
}

int64_t dc_rounds_to_show(dc_search *search, dc_sample *sample, int64_t first, int64_t limit) {
    int fault = search->found->fault;
    dc_executor *executor = dc_search_executor(search, sample);
    if (!executor)
        return 0;
    stopwatch watch = {*executor, executor, search};
    dc_case c = sample->c;
    dc_result result;
    dc_inquiry inquiry = {
        .c = &c, .subject = &sample->input.subject, .executor = &watch.executor, .result = &result};
    dc_trial_state states[DC_MAX_CONFIGURATIONS] = {0};
    watch.executor.execute = execute;
    c.regimen.timeout = dc_search_timeout(search);
    dc_result_start(&result);

    int64_t rounds = 0;
    bool shows = false;
    for (; !shows && rounds < limit && inquiry.ending == DC_RETURNED; rounds++)
        shows = fault == DC_CHECK_INVARIANT ? compare_round(&inquiry, first + rounds)
                                            : play_round(&inquiry, fault, first + rounds, states);
    if (shows && search->found->nan_pinned)
        shows = (sample->rotation = find_rotation(&inquiry)) != 0;
    inquiry.executor = executor;
    dc_inquiry_finish(&inquiry, result.findings[DC_CHECK_MEMORY].violated ||
                                    inquiry.ending == DC_FAILED || dc_follows_process(search));
    if (fault == DC_FAULT_DEATH)
        shows = has_died(&inquiry) && dc_dies_alike(search, result.reason);
    else if (has_died(&inquiry) && fault != DC_CHECK_MEMORY)
        shows = false;
    dc_result_free(&result);
    return shows ? rounds : 0;
}

double dc_mean_wait(dc_search *search, dc_sample *sample, int64_t limit, double seconds) {
    double until = dc_now() + seconds;
    int64_t rounds = 0;
    int shown = 0;
    for (int stretch = 0; stretch < STRETCHES && (!stretch || dc_now() < until); stretch++) {
        int64_t took = dc_rounds_to_show(search, sample, rounds, limit);
        if (search->halted || (!took && !shown))
            break;
        rounds += took ? took : limit;
        shown += took > 0;
    }
    return shown ? (double)rounds / shown : 0;
}

bool dc_follows_process(const dc_search *search) {
    const dc_case *c = search->study->c;
    return search->found->cause == DC_CAUSE_PROCESS && !search->found->derived &&
           c->kernel->plugin && !c->site.job.program;
}

int dc_count_misses(dc_search *search, dc_sample *sample, int most, double seconds, int *launches) {
    double until = dc_now() + seconds;
    int misses = 0;
    for (*launches = 0; *launches < DC_LAUNCHES && misses <= most && dc_now() < until; ++*launches)
        misses += !dc_rounds_to_show(search, sample, 0, DC_RUNNERS);
    return misses;
}

int64_t dc_search_patience(const dc_search *search, const dc_sample *sample) {
    double round = search->call_time * sample->c.regimen.configurations;
    double affordable = search->found->budget / TRIALS_IN_A_BUDGET / fmax(round, 1e-6);
    if (!search->fitful)
        return (int64_t)fmax(fmin(affordable, STEADY_ROUNDS), 1);
    return (int64_t)fmax(fmax(fmin(affordable, MOST_ROUNDS), FEWEST_ROUNDS), 3 * search->wait);
}
