/* dc_submit_sweep: a job array of shards and a merge that follows it, for a new sweep or for what
 * an earlier one left unfinished. */
#include "adapters/api/api.h"
#include "adapters/jobs/folder.h"
#include "adapters/slurm/describe.h"
#include "adapters/slurm/options.h"
#include "adapters/slurm/summary.h"
#include "verifier/base/interrupts.h"

#include <inttypes.h>

typedef struct errand {
    const dc_request *request;
    const char *out;
    dc_format format;
    FILE *stream;
    dc_submission fresh, earlier;
    dc_submission *sweep; /* one of these, once it is chosen */
    dc_standing standing;
    bool conclude; /* the verdict is to be given */
} errand;

static dc_status collect(errand *e, dc_submission *s, bool final, dc_error *error) {
    dc_store_close(e->standing.store);
    e->standing = (dc_standing){0};
    return dc_collect(s, final, &e->standing, error);
}

static dc_status submit_array(dc_submission *s, const bool *wanted, int64_t *job, dc_error *error) {
    dc_text list = {0};
    dc_items words = {0};
    if (!dc_list_shards(wanted, s->shards, &list))
        return DC_OK;
    dc_status status =
        list.failed ? DC_NO_MEMORY(error) : dc_array_command(s, dc_text_get(&list), &words, error);
    dc_text_free(&list);
    DC_TRY(status);
    DC_TRY(dc_slurm_submit(s, &words, job, error));
    for (int i = 0; i < s->shards; i++)
        s->arrays[i] = wanted[i] ? *job : s->arrays[i];
    return DC_OK;
}

/* It follows the new array, and any older one that still has a shard in the queue. */
static dc_status submit_merge(dc_submission *s, const bool *awaited, dc_error *error) {
    dc_text jobs = {0};
    dc_items words = {0};
    for (int i = 0; i < s->shards; i++) {
        int first = 0;
        while (awaited[i] && !(awaited[first] && s->arrays[first] == s->arrays[i]))
            first++;
        if (awaited[i] && first == i)
            dc_text_add(&jobs, ":%" PRId64, s->arrays[i]);
    }
    dc_status status =
        jobs.failed ? DC_NO_MEMORY(error) : dc_merge_command(s, dc_text_get(&jobs), &words, error);
    dc_text_free(&jobs);
    DC_TRY(status);
    return dc_at("the merge, whose options --merge-sbatch adds to",
                 dc_slurm_submit(s, &words, &s->merge_job, error), error);
}

/* Leaves both new jobs in the queue and on record, or neither. Until Slurm has answered once it may
 * be down, so Ctrl-C must still work. */
static dc_status submit(dc_submission *s, const bool *wanted, const bool *awaited,
                        dc_error *error) {
    int64_t array = 0;
    int64_t old_merge = s->merge_job;
    dc_status status = submit_array(s, wanted, &array, error);
    dc_hold hold = dc_hold_interrupts();
    if (status == DC_OK)
        status = submit_merge(s, awaited, error);
    if (status == DC_OK)
        status = dc_submission_save(s, error);
    if (status == DC_OK && !old_merge)
        status = dc_submission_mark_latest(s, error);
    if (status != DC_OK && array)
        dc_slurm_cancel(s, array);
    if (status != DC_OK && s->merge_job && s->merge_job != old_merge)
        dc_slurm_cancel(s, s->merge_job);
    dc_hold_release(&hold);
    return status;
}

static dc_status tell(const errand *e, const bool *submitted, int queued, dc_error *error) {
    dc_text text = {0};
    /* JSON is one document. */
    if (e->request->wait && e->format != DC_FORMAT_TEXT)
        return DC_OK;
    dc_tell_submission(e->sweep, submitted, queued, e->format, &text);
    return dc_emit(&text, e->stream, error);
}

static dc_status fill_and_submit(dc_submission *s, const bool *all, dc_error *error) {
    DC_TRY(dc_submission_write_scripts(s, error));
    DC_TRY(dc_submission_save(s, error));
    return submit(s, all, all, error);
}

static dc_status start(errand *e, dc_error *error) {
    dc_submission *s = e->sweep = &e->fresh;
    bool *all = dc_pool_new(&s->pool, (size_t)s->shards * sizeof *all);
    if (!all)
        return DC_NO_MEMORY(error);
    for (int i = 0; i < s->shards; i++)
        all[i] = true;
    DC_TRY(dc_submission_start(s, e->out, error));
    dc_status status = fill_and_submit(s, all, error);
    if (status != DC_OK) {
        dc_remove_folder(s->folder);
        return status;
    }
    DC_TRY(tell(e, all, 0, error));
    /* From now on the store's last run is this one, even if none of its jobs ever starts. */
    return collect(e, s, false, error) == DC_OK ? DC_OK : DC_UNABLE;
}

/* Leaves `e->sweep` NULL if all its shards have finished. */
static dc_status resume(errand *e, dc_error *error) {
    dc_submission *s = &e->earlier;
    bool *wanted = dc_pool_new(&s->pool, 2 * (size_t)s->shards * sizeof *wanted);
    DC_TRY(wanted ? dc_add_sbatch_options(e->request, s, error) : DC_NO_MEMORY(error));
    DC_TRY(collect(e, s, false, error));
    if (!e->standing.knows_states)
        return DC_CANNOT(error, "%s", e->standing.why_not.message);
    const dc_job_state *states = e->standing.states;
    bool *awaited = wanted + s->shards;
    int unfinished = 0;
    int queued = 0;
    for (int i = 0; i < s->shards; i++) {
        awaited[i] = !e->standing.finished[i];
        wanted[i] = awaited[i] && !states[i].active;
        unfinished += awaited[i];
        queued += awaited[i] && states[i].active;
    }
    if (!unfinished)
        return DC_OK;
    int64_t old_merge = states[s->shards].active ? s->merge_job : 0;
    e->sweep = s;
    DC_TRY(submit(s, wanted, awaited, error));
    if (old_merge)
        dc_slurm_cancel(s, old_merge);
    return tell(e, wanted, queued, error);
}

/* As without Slurm, --resume starts a sweep anew unless there is an unfinished one like it. */
static dc_status handle_described(errand *e, dc_error *error) {
    DC_TRY(dc_describe_sweep(e->request, &e->fresh, error));
    if (e->request->resume)
        DC_TRY(dc_submission_load(&e->earlier, e->out, error));
    if (e->earlier.folder && dc_same_sweep(&e->earlier, &e->fresh)) {
        if (e->fresh.sbatch.count)
            e->earlier.sbatch = (dc_items){0};
        if (e->fresh.merge_sbatch.count)
            e->earlier.merge_sbatch = (dc_items){0};
        DC_TRY(resume(e, error));
    }
    return e->sweep ? DC_OK : start(e, error);
}

static dc_status handle_earlier(errand *e, dc_error *error) {
    if (!e->request->resume && e->request->sbatch.count + e->request->merge_sbatch.count)
        return DC_BAD(error, "--sbatch and --merge-sbatch need a suite to submit, or --resume");
    DC_TRY(dc_submission_load(&e->earlier, e->out, error));
    if (!e->earlier.folder)
        return DC_BAD(error, "%s holds no sweep; --out names the folder that one was given",
                      e->out);
    if (e->request->resume)
        DC_TRY(resume(e, error));
    e->conclude = !e->sweep;
    e->sweep = &e->earlier;
    return DC_OK;
}

static dc_status conclude(errand *e, uint32_t style, dc_status *verdict, dc_error *error) {
    dc_submission now = {0};
    dc_text text = {0};
    dc_status status = dc_submission_load(&now, e->sweep->folder, error);
    if (status == DC_OK)
        status = now.folder ? collect(e, &now, true, error)
                            : DC_CANNOT(error, "%s has gone", e->sweep->folder);
    if (status == DC_OK) {
        *verdict = e->standing.verdict;
        dc_tell_standing(&now, &e->standing, e->format, style, &text);
        status = dc_store_end_reading(e->standing.store, error);
    }
    if (status == DC_OK)
        status = dc_emit(&text, e->stream, error);
    if (status == DC_OK && dc_collect_reports(&now, &e->standing, error) != DC_OK)
        status = DC_UNABLE;
    dc_text_free(&text);
    dc_pool_free(&now.pool);
    return status;
}

static dc_status handle(errand *e, uint32_t style, dc_status *verdict, dc_error *error) {
    const dc_request *request = e->request;
    bool described = dc_describes_a_sweep(request);
    if (e->format != DC_FORMAT_TEXT && e->format != DC_FORMAT_JSON)
        return DC_BAD(error, "a submission is shown as text or JSON");
    if (request->collect && (described || request->resume || request->wait))
        return DC_BAD(error, "--collect takes only --out, whose folder records the sweep");
    DC_TRY(described || !(request->collect || request->resume || request->wait)
               ? handle_described(e, error)
               : handle_earlier(e, error));
    if (request->wait)
        DC_TRY(dc_await_jobs(e->sweep->folder, error));
    return request->wait || e->conclude ? conclude(e, style, verdict, error) : DC_OK;
}

dc_status dc_submit_sweep(const dc_request *request, dc_format format, uint32_t style, FILE *stream,
                          dc_status *verdict, dc_error *error) {
    dc_caller caller = dc_enter();
    errand e = {request, request->out ? request->out : "detcheck-sweeps", format, stream};
    *verdict = DC_OK;
    dc_status status = handle(&e, style, verdict, error);
    dc_store_close(e.standing.store);
    dc_pool_free(&e.fresh.pool);
    dc_pool_free(&e.earlier.pool);
    return dc_leave(&caller, status);
}
