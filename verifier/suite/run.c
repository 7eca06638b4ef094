/* Works through an agenda. With several jobs, threads run the cases, and the caller's own stores
 * their results and reports the progress. */
#include "verifier/suite/run.h"

#include "verifier/base/cores.h"
#include "verifier/suite/agenda.h"
#include "verifier/suite/rerun.h"

#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

enum { STACK_BYTES = 16 << 20, MICROSECONDS_TO_DIE = 1000000 };

typedef struct run {
    const dc_round *round;
    dc_agenda agenda;
    pthread_mutex_t lock; /* of the agenda, and of `current` */
    pthread_cond_t can_start, can_store;
    locale_t locale;
    const dc_case *current;

    /* Only the caller's thread uses the rest. */
    int64_t done;
    double work, work_done, effort; /* of all cases, of the finished ones, and in the current one */
} run;

bool dc_is_very_large(const dc_case *c) {
    return c->source->recipe.bytes >= 0x1p30;
}

/* Of a case on a grid, as dc_meter counts it. */
static double effort_of(const dc_case *c) {
    double calls = (double)c->regimen.reps * c->regimen.configurations;
    return c->source->recipe.steps *
           (DC_EFFORT_OF_ORACLE + DC_EFFORT_OF_WALK + DC_EFFORT_OF_CALL * (calls + 1));
}

/* A small case counts as 1. */
static double work_of(const dc_case *c) {
    const dc_recipe *recipe = &c->source->recipe;
    return 1 + (recipe->steps ? recipe->updates / recipe->steps * effort_of(c) / 1e6 : 0);
}

static void report_progress(const run *r, const dc_case *c) {
    const dc_request *request = r->round->request;
    double part = c && r->effort > 0 ? work_of(c) * fmin(r->effort / effort_of(c), 0.99) : 0;
    if (request->progress)
        request->progress(request->progress_user, c ? r->done : r->agenda.count, r->agenda.count,
                          c ? (r->work_done + part) / r->work : 1, c ? c->kernel->name : NULL);
}

static void tick(void *user, double effort) {
    run *r = user;
    r->effort += effort;
    if (effort > 0)
        report_progress(r, r->current);
}

static dc_status record(const dc_round *round, const dc_case *c, dc_result *result,
                        dc_error *error) {
    /* A budget would fill a disk with the outputs of passes. */
    for (int64_t i = 0; c->round && result->verdict != DC_FAIL && i < result->pattern_count; i++) {
        if (result->patterns[i].outputs)
            dc_arrays_free(result->patterns[i].outputs);
        free(result->patterns[i].outputs);
        result->patterns[i].outputs = NULL;
    }
    dc_text command = {0};
    dc_rerun_command(round->request, c, &command);
    dc_status status =
        command.failed ? DC_NO_MEMORY(error)
                       : dc_store_add_case(round->store, round->run_id, c, round->request->label,
                                           result, dc_text_get(&command) + 1, error);
    dc_text_free(&command);
    return status;
}

static dc_status store_turn(run *r, const dc_turn *turn, dc_error *error) {
    const dc_round *round = r->round;
    dc_attempt *attempt = turn->attempt;
    if (attempt->stopped)
        return DC_CANNOT(error, "the run was stopped");
    /* What it had found by then is a finding all the same, unless it was expected. */
    if (attempt->abandoned && (attempt->result.verdict != DC_FAIL || turn->c->xfails.count))
        return DC_OK;
    dc_result *result = attempt->left_out ? NULL : &attempt->result;
    if ((!round->tally || round->tally(round->user, turn->c, result)) && result)
        DC_TRY(record(round, turn->c, result, error));
    r->done++;
    r->work_done += work_of(turn->c);
    r->effort = 0;
    return DC_OK;
}

/* One transaction for all that ended during the last, so that the disk does not limit the jobs. */
static dc_status store_turns(run *r, dc_turn *turn, dc_error *error) {
    dc_status status = DC_OK;
    dc_error of_commit;
    if (!turn)
        return DC_OK;
    dc_store_begin_writing(r->round->store);
    for (; turn; turn = turn->next_over) {
        status = status == DC_OK ? store_turn(r, turn, error) : status;
        dc_turn_free_attempts(turn);
    }
    dc_status committed = dc_store_end_writing(r->round->store, status ? &of_commit : error);
    return status ? status : committed;
}

/* Is called with the lock held, and lets go of it for the work itself. */
static void play(run *r, dc_turn *turn) {
    dc_attempt *attempt = turn->attempt;
    r->current = turn->c;
    pthread_mutex_unlock(&r->lock);
    bool goes_on = dc_attempt_prepare(attempt);
    pthread_mutex_lock(&r->lock);
    dc_agenda_prepared(turn);
    pthread_cond_signal(&r->can_start);
    pthread_mutex_unlock(&r->lock);
    if (goes_on)
        dc_attempt_judge(attempt);
    /* A scheduler that ends a sweep signals all its processes, perhaps a runner first. That must
     * not be stored as a crash, for --resume to keep. */
    if (attempt->killed && r->round->tally)
        usleep(MICROSECONDS_TO_DIE);
    pthread_mutex_lock(&r->lock);
    dc_agenda_finish(&r->agenda, turn);
}

static dc_status work_alone(run *r, dc_error *error) {
    dc_status status = DC_OK;
    for (dc_turn *turn; status == DC_OK && (turn = dc_agenda_take(&r->agenda));) {
        turn->attempt->meter = (dc_meter){tick, r};
        report_progress(r, turn->c);
        play(r, turn);
        status = store_turns(r, dc_agenda_collect(&r->agenda), error);
    }
    return status;
}

/* A runner dies with the thread that started it, and passes from thread to thread. So none ends
 * while any case runs. A new thread has its maker's floating-point mode, but not its locale. */
static void *work(void *user) {
    run *r = user;
    uselocale(r->locale);
    (void)dc_cores_enter();
    pthread_mutex_lock(&r->lock);
    for (dc_turn *turn; (turn = dc_agenda_take(&r->agenda)) || !dc_agenda_is_done(&r->agenda);) {
        if (!turn) {
            pthread_cond_wait(&r->can_start, &r->lock);
            continue;
        }
        pthread_cond_signal(&r->can_start);
        play(r, turn);
        pthread_cond_signal(&r->can_store);
    }
    pthread_cond_broadcast(&r->can_start);
    pthread_cond_signal(&r->can_store);
    pthread_mutex_unlock(&r->lock);
    if (r->round->plan->registry->end_thread)
        r->round->plan->registry->end_thread();
    return NULL;
}

static dc_status keep_store(run *r, dc_error *error) {
    dc_status status = DC_OK;
    while (r->agenda.unstored || !dc_agenda_is_done(&r->agenda)) {
        dc_turn *turns = dc_agenda_collect(&r->agenda);
        const dc_case *current = r->current;
        if (!turns) {
            pthread_cond_wait(&r->can_store, &r->lock);
            continue;
        }
        pthread_cond_signal(&r->can_start);
        pthread_mutex_unlock(&r->lock);
        status = status == DC_OK ? store_turns(r, turns, error) : status;
        report_progress(r, current);
        pthread_mutex_lock(&r->lock);
        r->agenda.closed |= status != DC_OK;
    }
    pthread_cond_broadcast(&r->can_start);
    return status;
}

static dc_status work_side_by_side(run *r, dc_error *error) {
    int wanted = r->round->jobs < r->agenda.count ? r->round->jobs : r->agenda.count;
    pthread_t *threads = dc_pool_new(&r->agenda.pool, sizeof *threads * (size_t)wanted);
    pthread_attr_t attributes;
    int started = 0;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    while (threads && started < wanted &&
           pthread_create(&threads[started], &attributes, work, r) == 0)
        started++;
    pthread_attr_destroy(&attributes);
    if (!started)
        return work_alone(r, error);
    report_progress(r, r->agenda.turns->c);
    dc_status status = keep_store(r, error);
    pthread_mutex_unlock(&r->lock);
    for (int i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
    pthread_mutex_lock(&r->lock);
    return status;
}

dc_status dc_run_round(const dc_round *round, dc_error *error) {
    run r = {.round = round,
             .lock = PTHREAD_MUTEX_INITIALIZER,
             .can_start = PTHREAD_COND_INITIALIZER,
             .can_store = PTHREAD_COND_INITIALIZER,
             .locale = uselocale((locale_t)0)};
    dc_status status = dc_agenda_make(&r.agenda, round, error);
    for (int i = 0; i < r.agenda.count; i++)
        r.work += work_of(r.agenda.turns[i].c);
    pthread_mutex_lock(&r.lock);
    if (status == DC_OK)
        status = round->jobs > 1 ? work_side_by_side(&r, error) : work_alone(&r, error);
    pthread_mutex_unlock(&r.lock);
    if (status == DC_OK && r.agenda.out_of_memory)
        status = DC_NO_MEMORY(error);
    dc_agenda_free(&r.agenda);
    report_progress(&r, NULL);
    return status;
}
