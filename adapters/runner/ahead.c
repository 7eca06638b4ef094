#include "adapters/runner/ahead.h"

#include "verifier/base/clock.h"
#include "verifier/repeat/inquiry.h"

#include <math.h>
#include <omp.h>

enum { MOST_RUNNING = DC_MAX_MODELS * DC_RUNNERS, MOST_KEPT = 1024, MOST_KEPT_BYTES = 64 << 20 };

typedef struct dc_early {
    dc_errand errand;
    dc_process *runner; /* also after its end; NULL if it never ran */
    int64_t place;      /* in the forecast */
    dc_arrays outputs;  /* a copy, if it ended before it was asked for */
    size_t bytes;
    struct dc_early *next;
} early;

static dc_repetition repetition_at(const dc_ahead *a, int64_t place) {
    const dc_forecast *f = &a->followed;
    return dc_inquiry_repetition(f->inquiry, (int)(place / f->reps), f->first + place % f->reps);
}

static int64_t places(const dc_ahead *a) {
    return a->followed.reps * a->followed.inquiry->c->regimen.configurations;
}

static int model_at(const dc_ahead *a, int64_t place) {
    return (int)(place / a->followed.reps % a->followed.inquiry->c->site.model_count);
}

static bool share_a_runner(const dc_repetition *x, const dc_repetition *y) {
    return x->model == y->model && x->runner == y->runner;
}

static bool are_same(const dc_repetition *x, const dc_repetition *y) {
    return share_a_runner(x, y) && x->index == y->index && x->seed == y->seed &&
           x->placement == y->placement && x->workers == y->workers && x->seeded == y->seeded &&
           x->poison == y->poison && x->trace == y->trace && x->timed == y->timed;
}

/* -1 unless it is among the calls that are still to come. */
static int64_t place_of(const dc_ahead *a, const dc_repetition *repetition) {
    const dc_forecast *f = &a->followed;
    int64_t place = repetition->index - f->first;
    if (!f->inquiry || place < 0 || place >= f->reps)
        return -1;
    for (; place < places(a); place += f->reps) {
        dc_repetition foreseen = repetition_at(a, place);
        if (place >= a->next && are_same(&foreseen, repetition))
            return place;
    }
    return -1;
}

static void release(early *e) {
    if (e)
        dc_arrays_free(&e->outputs);
    free(e);
}

void dc_ahead_drop(dc_ahead *a) {
    for (early *e; (e = a->first); release(e)) {
        a->first = e->next;
        if (e->runner)
            dc_process_stop(e->runner);
    }
    a->followed = (dc_forecast){0};
    a->next = 0;
    a->kept_bytes = 0;
    memset(a->unstarted, 0, sizeof a->unstarted);
    memset(a->resumes, 0, sizeof a->resumes);
}

void dc_ahead_close(dc_ahead *a) {
    dc_ahead_drop(a);
    release(a->handed);
}

static void follow(dc_ahead *a, const dc_problem *problem) {
    const dc_forecast *f = a->executor->forecast;
    bool applies = f->inquiry && f->serial == problem->serial;
    if (applies && a->followed.number == f->number)
        return;
    dc_ahead_drop(a);
    if (applies)
        a->followed = *f;
}

static bool is_large(const dc_errand *errand) {
    return errand->bytes > DC_MOST_BYTES_AHEAD;
}

/* No more of its model's calls start early until it is asked for. What follows a failure depends on
 * what the inquiry makes of it, and what follows a large call is large too. */
static void halt_if_due(dc_ahead *a, const early *e) {
    int64_t *resumes = &a->resumes[model_at(a, e->place)];
    if ((e->errand.execution.ending != DC_RETURNED || is_large(&e->errand)) && *resumes <= e->place)
        *resumes = e->place + 1;
}

static void end(dc_ahead *a, dc_errand *errand) {
    if (errand->process)
        a->end(a->executor, errand);
    errand->process = NULL;
}

/* Frees its runner for another call. */
static void end_and_keep(dc_ahead *a, early *e) {
    dc_execution *execution = &e->errand.execution;
    dc_error error;
    end(a, &e->errand);
    if (dc_arrays_copy(&e->outputs, &execution->outputs, &error) != DC_OK) {
        execution->ending = DC_FAILED;
        dc_print(execution->message, sizeof execution->message, "%s", error.message);
    }
    execution->outputs = e->outputs;
    for (int i = 0; i < e->outputs.count; i++)
        e->bytes += dc_array_bytes(&e->outputs.items[i]);
    a->kept_bytes += e->bytes;
    halt_if_due(a, e);
}

/* An output can lead to experiments on its runner. So among the runners of the model whose outputs
 * are being judged, one gets its next call only when the inquiry has gone past its last. */
static bool can_start(const dc_ahead *a, const dc_errand *wanted, const dc_repetition *repetition) {
    bool is_judged = repetition->model == wanted->repetition.model;
    int kept = 0;
    if (share_a_runner(repetition, &wanted->repetition))
        return false;
    for (const early *e = a->first; e; e = e->next, kept++)
        if (share_a_runner(repetition, &e->errand.repetition) && (is_judged || e->errand.process))
            return false;
    return is_judged || (kept < MOST_KEPT && a->kept_bytes < MOST_KEPT_BYTES);
}

/* The earliest call that can start; -1 if there is none. */
static int64_t choose(dc_ahead *a, const dc_errand *wanted) {
    int64_t best = -1;
    for (int model = 0; model < wanted->c->site.model_count; model++) {
        int64_t place = a->unstarted[model] > a->next ? a->unstarted[model] : a->next;
        while (place < places(a) && model_at(a, place) != model)
            place += a->followed.reps - place % a->followed.reps;
        if (place == places(a) || a->next < a->resumes[model] || (best >= 0 && best < place))
            continue;
        dc_repetition repetition = repetition_at(a, place);
        best = can_start(a, wanted, &repetition) ? place : best;
    }
    return best;
}

static bool start_another(dc_ahead *a, const dc_errand *wanted) {
    int64_t place = choose(a, wanted);
    early *e = place < 0 ? NULL : calloc(1, sizeof *e);
    if (!e)
        return false;
    e->errand = (dc_errand){wanted->c, wanted->problem, repetition_at(a, place)};
    e->place = place;
    *(a->first ? &a->last->next : &a->first) = e;
    a->last = e;
    a->unstarted[model_at(a, place)] = place + 1;
    a->begin(a->executor, &e->errand);
    e->runner = e->errand.process;
    /* Its workspace was not known before, and the next call to begin takes its memory away. */
    if (is_large(&e->errand))
        end_and_keep(a, e);
    halt_if_due(a, e);
    return true;
}

static int list_running(const dc_ahead *a, early **running) {
    int count = 0;
    for (early *e = a->first; e; e = e->next)
        if (e->errand.process)
            running[count++] = e;
    return count;
}

/* Until the wanted call is over. Its core is then left to the judge. */
static void keep_busy(dc_ahead *a, dc_errand *wanted, int cores) {
    early *running[MOST_RUNNING];
    const dc_process *processes[MOST_RUNNING + 1];
    while (wanted->waited < wanted->c->regimen.timeout) {
        for (int i = list_running(a, running) - 1; i >= 0; i--)
            if (dc_process_is_ready(running[i]->errand.process))
                end_and_keep(a, running[i]);
        int count = list_running(a, running);
        while (count < cores - 1 && start_another(a, wanted))
            count = list_running(a, running);
        if (!wanted->process || !count || dc_process_is_ready(wanted->process))
            return;
        for (int i = 0; i < count; i++)
            processes[i] = running[i]->errand.process;
        processes[count] = wanted->process;
        double before = dc_now();
        dc_process_await_any(processes, count + 1);
        wanted->waited += fmin(dc_now() - before, 1); /* the run may have been suspended */
    }
}

/* Takes the call from the list, if it has begun. */
static early *take(dc_ahead *a, const dc_repetition *repetition) {
    early *before = NULL;
    early *e = a->first;
    for (; e && !are_same(&e->errand.repetition, repetition); e = e->next)
        before = e;
    if (!e)
        return NULL;
    *(before ? &before->next : &a->first) = e->next;
    a->last = a->last == e ? before : a->last;
    a->kept_bytes -= e->bytes;
    return e;
}

void dc_ahead_execute(dc_ahead *a, const dc_case *c, const dc_problem *problem,
                      const dc_repetition *repetition, dc_execution *execution) {
    follow(a, problem);
    release(a->handed);
    int64_t place = place_of(a, repetition);
    a->handed = place < 0 ? NULL : take(a, repetition);
    dc_errand own = {c, problem, *repetition};
    dc_errand *wanted = a->handed ? &a->handed->errand : &own;
    if (!a->handed) {
        for (early *e = a->first; e; e = e->next)
            if (e->errand.process && share_a_runner(&e->errand.repetition, repetition))
                end_and_keep(a, e);
        a->begin(a->executor, &own);
    }
    int cores = omp_get_max_threads() / (a->followed.jobs > 1 ? a->followed.jobs : 1);
    a->next = place < 0 ? a->next : place + 1;
    if (place >= 0 && cores > 1 && wanted->execution.ending == DC_RETURNED && !is_large(wanted))
        keep_busy(a, wanted, cores);
    end(a, wanted);
    *execution = wanted->execution;
}
