#include "adapters/slurm/collect.h"

#include "adapters/api/api.h"
#include "adapters/api/command.h"

#include <inttypes.h>
#include <math.h>
#include <poll.h>

/* In seconds. Asking often would burden a shared controller, which may also restart. */
enum { LONGEST_PAUSE = 30, PATIENCE_WITH_SQUEUE = 900 };

/* `pairs` alternates options and values, of which a NULL one is left out. */
static dc_status make_request(const char *const *pairs, dc_request **request, dc_error *error) {
    if (!(*request = dc_request_new()))
        return DC_NO_MEMORY(error);
    for (; *pairs; pairs += 2)
        if (pairs[1])
            DC_TRY(dc_request_apply(*request, pairs[0], pairs[1], error));
    return DC_OK;
}

static dc_status merge(dc_submission *s, const char *junit, dc_standing *standing,
                       dc_error *error) {
    char shards[16];
    dc_items stores = {0};
    dc_print(shards, sizeof shards, "%d", s->shards);
    for (int i = 0; i < s->shards; i++)
        DC_TRY(dc_items_add(&s->pool, &stores,
                            dc_pool_print(&s->pool, "%s", dc_shard_file(s, i, "db").text), error));
    char **inputs = dc_command_vector(&s->pool, &stores);
    if (!inputs)
        return DC_NO_MEMORY(error);
    dc_request *request;
    dc_outcome *outcome = NULL;
    dc_status status = make_request((const char *[]){"sweep-id", s->id, "shards", shards, "suite",
                                                     s->suite, "junit", junit, NULL},
                                    &request, error);
    if (status == DC_OK)
        status = dc_merge(request, s->db, (const char *const *)inputs, &outcome, error);
    if (status == DC_OK) {
        standing->verdict = dc_outcome_status(outcome);
        standing->run_id = dc_outcome_run(outcome);
    }
    dc_outcome_free(outcome);
    dc_request_free(request);
    return status;
}

static dc_status read_shards(const dc_submission *s, dc_standing *standing, dc_error *error) {
    dc_store *store = standing->store;
    for (dc_rows *row = dc_store_query(store, DC_QUERY_SHARDS, standing->run_id);
         dc_rows_next(row);)
        if (dc_row_int(row, "shard") < s->shards)
            standing->finished[dc_row_int(row, "shard")] = dc_row_is(row, "state", "finished");
    return dc_store_end_reading(store, error);
}

dc_status dc_collect(dc_submission *s, bool final, dc_standing *standing, dc_error *error) {
    standing->finished = dc_pool_new(&s->pool, (size_t)s->shards * sizeof(bool));
    standing->states = dc_pool_new(&s->pool, ((size_t)s->shards + 1) * sizeof(dc_job_state));
    if (!standing->finished || !standing->states)
        return DC_NO_MEMORY(error);
    /* In this order, a shard that ends in between does not look abandoned. */
    standing->knows_states = dc_slurm_states(s, standing->states, &standing->why_not) == DC_OK;
    DC_TRY(merge(s, final ? s->junit : NULL, standing, error));
    DC_TRY(dc_store_open(s->db, false, &standing->store, error));
    return read_shards(s, standing, error);
}

dc_status dc_collect_reports(const dc_submission *s, const dc_standing *standing, dc_error *error) {
    char run[24];
    dc_path html = dc_submission_file(s, "report.html");
    dc_path markdown = dc_submission_file(s, "report.md");
    dc_request *request;
    dc_print(run, sizeof run, "%" PRId64, standing->run_id);
    dc_status status = make_request(
        (const char *[]){"db", s->db, "html", html.text, "markdown", markdown.text, NULL}, &request,
        error);
    if (status == DC_OK)
        status = dc_write_reports(request, run, NULL, error);
    dc_request_free(request);
    return status;
}

static dc_status is_active(dc_submission *s, const char *folder, bool *active, dc_error *error) {
    DC_TRY(dc_submission_load(s, folder, error));
    if (!s->folder)
        return DC_BAD(error, "%s has gone", folder);
    dc_job_state *states = dc_pool_new(&s->pool, ((size_t)s->shards + 1) * sizeof *states);
    DC_TRY(states ? dc_slurm_states(s, states, error) : DC_NO_MEMORY(error));
    for (int i = 0; i <= s->shards; i++)
        *active |= states[i].active;
    return DC_OK;
}

dc_status dc_await_jobs(const char *folder, dc_error *error) {
    double waited = 0;
    for (double answered = -PATIENCE_WITH_SQUEUE;;) {
        dc_submission s = {0};
        bool active = false;
        dc_status status = is_active(&s, folder, &active, error);
        dc_pool_free(&s.pool);
        answered = status == DC_OK ? waited : answered;
        if (status == DC_OK ? !active
                            : status != DC_UNABLE || waited - answered >= PATIENCE_WITH_SQUEUE)
            return status;
        double pause = fmin(0.25 + waited / 10, LONGEST_PAUSE);
        poll(NULL, 0, (int)(1000 * pause));
        waited += pause;
    }
}
