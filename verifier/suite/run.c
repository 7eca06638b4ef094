#include "verifier/suite/run.h"

#include "verifier/repeat/check.h"
#include "verifier/suite/rerun.h"

#include <math.h>

/* An executor lives from its first case to its last. It serves one kernel, or on a GPU, where a
 * process is dear, all those of a plugin. A job serves one number of PEs. */
typedef struct engine {
    const dc_case *first;
    dc_executor *executor;
    int64_t cases_left;
} engine;

typedef struct run {
    const dc_request *request;
    dc_plan *plan;
    dc_executor *recorded;
    dc_store *store;
    int64_t id;
    dc_items engines;
    int64_t done;
    const dc_case *current;
    double work, work_done, effort; /* of all cases, of the finished ones, and in the current one */

    int64_t verdicts[DC_VERDICTS];
    bool inconclusive_check;
} run;

/* A batch's problem, made when its first case needs it. */
typedef struct lazy_subject {
    dc_subject subject;
    bool made;
    dc_status status;
    dc_error error;
} lazy_subject;

static bool share_a_job(const dc_case *a, const dc_case *b) {
    return a->source->pes == b->source->pes && a->regimen.launches == b->regimen.launches &&
           b->site.job.program && a->site.job.program &&
           strcmp(a->site.job.program, b->site.job.program) == 0 &&
           strcmp(a->site.job.launcher, b->site.job.launcher) == 0 &&
           strcmp(a->site.job.scratch, b->site.job.scratch) == 0;
}

static bool share_an_engine(const dc_case *a, const dc_case *b) {
    if (a->site.job.program || b->site.job.program)
        return share_a_job(a, b);
    return strcmp(a->site.device, b->site.device) == 0 &&
           (a->site.model_count && a->kernel->plugin ? a->kernel->plugin == b->kernel->plugin
                                                     : a->kernel == b->kernel);
}

static engine *engine_of(const run *r, const dc_case *c) {
    for (int i = 0; i < r->engines.count; i++)
        if (share_an_engine(((engine *)r->engines.at[i])->first, c))
            return r->engines.at[i];
    return NULL;
}

static void stop(engine *e) {
    if (e->executor)
        e->executor->close(e->executor);
    e->executor = NULL;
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

static void report_progress(const run *r) {
    const dc_case *c = r->current;
    double part = c && r->effort > 0 ? work_of(c) * fmin(r->effort / effort_of(c), 0.99) : 0;
    if (r->request->progress)
        r->request->progress(r->request->progress_user, r->done, r->plan->cases.count,
                             c ? (r->work_done + part) / r->work : 1, c ? c->kernel->name : NULL);
}

static void tick(void *user, double effort) {
    run *r = user;
    r->effort += effort;
    if (effort > 0)
        report_progress(r);
}

static dc_status count_cases(run *r, dc_error *error) {
    dc_pool *pool = &r->plan->pool;
    for (int i = 0; i < r->plan->cases.count; i++) {
        engine fresh = {.first = r->plan->cases.at[i], .cases_left = 1};
        engine *known = engine_of(r, fresh.first);
        r->work += work_of(fresh.first);
        if (known)
            known->cases_left++;
        else
            DC_TRY(
                dc_items_add(pool, &r->engines, dc_pool_copy(pool, &fresh, sizeof fresh), error));
    }
    return DC_OK;
}

static bool is_refused(const dc_case *c, dc_result *result) {
    const dc_kernel_info *kernel = c->kernel;
    const dc_recipe *recipe = &c->source->recipe;
    const char *lacks = NULL;
    if (!c->source->op->opaque && kernel->reductions &&
        !(kernel->reductions & DC_BIT(recipe->reduce)))
        lacks = dc_reduce_names[recipe->reduce];
    if (kernel->dtypes && !(kernel->dtypes & DC_BIT(recipe->dtype)))
        lacks = dc_dtype_names[recipe->dtype];
    if (lacks)
        dc_print(result->reason, sizeof result->reason, "the kernel does not take %s", lacks);
    else if (c->site.missing)
        dc_print(result->reason, sizeof result->reason, "%s", c->site.missing);
    return *result->reason;
}

/* Returns false if the case is left out of the run. */
static bool check(run *r, const dc_case *c, engine *e, lazy_subject *lazy, dc_result *result) {
    dc_subject *subject = &lazy->subject;
    if (c->planted && c->planted->caught)
        return false;
    if (is_refused(c, result))
        return true;
    if (!lazy->made)
        lazy->status = dc_source_make(c->source, 0, subject, NULL, &lazy->error);
    lazy->made = true;
    bool is_given = c->kernel->form == DC_FORM_RECORDED || c->kernel->form == DC_FORM_PROGRAM;
    const char *unhandled = lazy->status == DC_OK && !is_given
                                ? dc_problem_unhandled(&subject->problem, c->kernel->handles)
                                : NULL;
    if (unhandled) {
        dc_print(result->reason, sizeof result->reason,
                 c->kernel->command    ? "the command does not name {%s}"
                 : c->kernel->function ? "the function does not take '%s'"
                                       : "the kernel does not list '%s' among what it handles",
                 unhandled);
        return !c->optional;
    }
    subject->meter = (dc_meter){tick, r};
    if (lazy->status == DC_OK && !subject->oracle)
        lazy->status = dc_subject_solve(subject, r->plan->registry->oracle, &lazy->error);

    dc_error error = lazy->error;
    if (lazy->status != DC_OK ||
        (!is_given && !e->executor &&
         r->plan->registry->open_executor(c, &e->executor, &error) != DC_OK)) {
        result->verdict = DC_ERROR;
        dc_print(result->reason, sizeof result->reason, "%s", error.message);
    } else {
        dc_check_case(c, subject, is_given ? r->recorded : e->executor, result);
    }
    return true;
}

static dc_status record(run *r, const dc_case *c, const dc_result *result, dc_error *error) {
    dc_planted *planted = c->planted;
    if (planted)
        planted->tried |= result->verdict != DC_SKIP || c->kernel->device == DC_DEVICE_CPU;
    if (planted && result->verdict == DC_XFAIL)
        planted->caught |= !planted->cause || planted->cause == result->diagnosis.cause;
    r->verdicts[result->verdict]++;
    for (int check = 0; check < DC_CHECKS; check++)
        r->inconclusive_check |= result->findings[check].verdict == DC_INCONCLUSIVE;

    dc_text command = {0};
    dc_rerun_command(r->request, c, &command);

    dc_status status = command.failed ? DC_NO_MEMORY(error)
                                      : dc_store_add_case(r->store, r->id, c, r->request->label,
                                                          result, dc_text_get(&command) + 1, error);
    dc_text_free(&command);
    return status;
}

/* Runs the cases of one job, or with NULL those of none. */
static dc_status run_batch(run *r, const dc_batch *batch, const engine *job, dc_error *error) {
    lazy_subject lazy = {0};
    dc_status status = DC_OK;
    for (int i = 0; status == DC_OK && i < batch->cases.count; i++) {
        const dc_case *c = batch->cases.at[i];
        engine *e = engine_of(r, c);
        if (job ? e != job : c->site.job.program != NULL)
            continue;
        dc_result result;
        dc_result_start(&result);
        r->current = c;
        report_progress(r);
        if (check(r, c, e, &lazy, &result))
            status = e->executor && e->executor->stopped ? DC_CANNOT(error, "the run was stopped")
                                                         : record(r, c, &result, error);
        dc_result_free(&result);
        r->done++;
        r->work_done += work_of(c);
        r->effort = 0;
        if (--e->cases_left == 0 || (c->planted && c->planted->caught))
            stop(e);
    }
    dc_subject_free(&lazy.subject);
    return status;
}

static dc_verdict conclude(const run *r) {
    const int64_t *count = r->verdicts;
    bool strict = r->request->strict;
    bool missed = false;
    for (int i = 0; i < r->plan->planted.count; i++) {
        const dc_planted *planted = r->plan->planted.at[i];
        missed |= planted->tried && !planted->caught;
    }
    if (count[DC_FAIL] || missed || (strict && count[DC_XPASS]))
        return DC_FAIL;
    if (count[DC_ERROR])
        return DC_ERROR;
    if (count[DC_PASS] + count[DC_XFAIL] + count[DC_XPASS] == 0 ||
        (strict && (count[DC_SKIP] || count[DC_INCONCLUSIVE] || r->inconclusive_check)))
        return DC_INCONCLUSIVE;
    return DC_PASS;
}

dc_status dc_run_plan(const dc_request *request, dc_plan *plan, dc_executor *recorded,
                      dc_store *store, int64_t run_id, dc_status *exit_status, dc_error *error) {
    run r = {.request = request, .plan = plan, .recorded = recorded, .store = store, .id = run_id};
    dc_status status = count_cases(&r, error);
    for (int i = 0; status == DC_OK && i < plan->batches.count; i++)
        status = run_batch(&r, plan->batches.at[i], NULL, error);
    /* One job at a time: a cluster's launcher would make the next wait for the same nodes. */
    for (int j = 0; j < r.engines.count; j++) {
        const engine *job = r.engines.at[j];
        for (int i = 0; status == DC_OK && job->first->site.job.program && i < plan->batches.count;
             i++)
            status = run_batch(&r, plan->batches.at[i], job, error);
    }
    for (int i = 0; i < r.engines.count; i++)
        stop(r.engines.at[i]);
    r.done = plan->cases.count;
    r.current = NULL;
    report_progress(&r);
    DC_TRY(status);
    dc_verdict verdict = conclude(&r);
    *exit_status = verdict == DC_PASS ? DC_OK : verdict == DC_FAIL ? DC_BROKEN : DC_UNABLE;
    return dc_store_end_run(store, run_id, &plan->planted, verdict, *exit_status, error);
}
