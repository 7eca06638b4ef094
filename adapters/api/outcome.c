/* From a plan to a stored run, and from there to its reports. */
#include "adapters/api/api.h"
#include "adapters/files/replace.h"
#include "adapters/history/baseline.h"
#include "adapters/study/sources.h"
#include "reports/reports.h"
#include "verifier/suite/run.h"

#include <inttypes.h>
#include <sys/stat.h>

struct dc_outcome {
    dc_store *store;
    int64_t run_id;
    dc_status status;
};

dc_status dc_outcome_status(const dc_outcome *outcome) {
    return outcome->status;
}

int64_t dc_outcome_run(const dc_outcome *outcome) {
    return outcome->run_id;
}

dc_rows *dc_outcome_cases(const dc_outcome *outcome) {
    return dc_store_query(outcome->store, DC_QUERY_CASES, outcome->run_id);
}

void dc_outcome_free(dc_outcome *outcome) {
    if (outcome)
        dc_store_close(outcome->store);
    free(outcome);
}

static dc_status report(const dc_outcome *outcome, dc_format format, uint32_t style, FILE *stream,
                        dc_error *error) {
    dc_text text = {0};
    if (format == DC_FORMAT_TEXT)
        dc_report_terminal(outcome->store, outcome->run_id, style, &text);
    else if (format == DC_FORMAT_JSON)
        dc_report_json(outcome->store, outcome->run_id, &text);
    else if (format == DC_FORMAT_JUNIT)
        dc_report_junit(outcome->store, outcome->run_id, &text);
    else
        return DC_BAD(error, "unknown format %d", format);
    dc_status status = dc_store_end_reading(outcome->store, error);
    if (status == DC_OK)
        return dc_emit(&text, stream, error);
    dc_text_free(&text);
    return status;
}

dc_status dc_report(const dc_outcome *outcome, dc_format format, uint32_t style, FILE *stream,
                    dc_error *error) {
    dc_caller caller = dc_enter();
    return dc_leave(&caller, report(outcome, format, style, stream, error));
}

static dc_status write_junit(const void *outcome, FILE *stream, dc_error *error) {
    return report(outcome, DC_FORMAT_JUNIT, 0, stream, error);
}

void dc_void_junit(const dc_request *request, dc_store *store, int64_t run_id) {
    struct stat file;
    dc_error unused; /* a failure shows when the run ends */
    if (request->junit && lstat(request->junit, &file) == 0 && S_ISREG(file.st_mode))
        dc_replace_file(request->junit, write_junit, &(dc_outcome){store, run_id}, &unused);
}

dc_status dc_cut_short(dc_store *store, int64_t run_id, dc_status status, dc_error *error) {
    int64_t cases = 0;
    int64_t failed = 0;
    if (store && dc_store_has_changed(store)) {
        dc_store_count_kept(store, run_id, &cases, &failed);
        status = failed ? DC_BROKEN : DC_UNABLE;
    }
    if (cases)
        dc_append(error->message, sizeof error->message, ". ",
                  "Run %" PRId64 " in %s keeps %" PRId64 " finished case%s, of which %" PRId64
                  " failed",
                  run_id, dc_store_path(store), cases, dc_plural(cases), failed);
    dc_store_close(store);
    return status;
}

dc_status dc_make_outcome(const dc_request *request, dc_store *store, int64_t run_id,
                          dc_outcome **outcome, dc_error *error) {
    dc_outcome made = {store, run_id, DC_UNABLE};
    dc_rows *run = dc_store_query(store, DC_QUERY_RUNS, run_id);
    if (dc_rows_next(run) && dc_row_text(run, "verdict"))
        made.status = (dc_status)dc_row_int(run, "exit_status");
    dc_status status = dc_store_end_reading(store, error);
    if (status == DC_OK && request->junit)
        status = dc_replace_file(request->junit, write_junit, &made, error);
    *outcome = status == DC_OK ? malloc(sizeof made) : NULL;
    if (!*outcome) {
        status = dc_cut_short(store, run_id, status ? status : DC_NO_MEMORY(error), error);
        return made.status == DC_BROKEN ? DC_BROKEN : status;
    }
    **outcome = made;
    return DC_OK;
}

const char *dc_request_words(dc_pool *pool, const dc_request *request, const char *omitted) {
    dc_request *kept = dc_request_new();
    dc_error unused;
    bool whole = kept != NULL;
    for (int i = 0; whole && *omitted && i < request->options.count; i++) {
        const dc_word *option = request->options.at[i];
        if (!dc_in_list(omitted, option->name))
            whole = dc_request_apply(kept, option->name, option->text, &unused) == DC_OK;
    }
    dc_text words = {0};
    dc_text_add(&words, "%s%s", dc_text_get(whole && *omitted ? &kept->words : &request->words),
                request->flags.command.count ? " --" : "");
    for (int i = 0; i < request->flags.command.count; i++)
        dc_text_add_word(&words, ((dc_word *)request->flags.command.at[i])->text);
    const char *line =
        whole && !words.failed ? dc_pool_print(pool, "%s", dc_text_get(&words)) : NULL;
    dc_text_free(&words);
    dc_request_free(kept);
    return line;
}

const char *dc_command_line(dc_pool *pool, const dc_request *request, const char *command,
                            const char *omitted) {
    const char *words = dc_request_words(pool, request, omitted);
    return words ? dc_pool_print(pool, "detcheck %s%s", command, words) : NULL;
}

dc_status dc_prepare_run(const dc_request *request, dc_plan *plan, const char *command,
                         const char *suite, dc_run_heading *heading, dc_error *error) {
    *heading = (dc_run_heading){.command = dc_command_line(&plan->pool, request, command, ""),
                                .suite = suite,
                                .seed = plan->seed,
                                .strict = request->strict};
    if (!heading->command)
        return DC_NO_MEMORY(error);
    if (request->junit)
        DC_TRY(dc_check_destination(request, plan, request->junit, error));
    DC_TRY(dc_baseline_check(request, plan, error));
    DC_TRY(dc_describe_files(request, plan, heading, error));
    return dc_environment(&plan->pool, &plan->gpu, &heading->environment, error);
}

dc_status dc_judge_run(const dc_request *request, dc_store *store, int64_t run_id,
                       const dc_items *planted, dc_verdict *verdict, dc_error *error) {
    *verdict = dc_run_verdict(store, run_id, planted);
    DC_TRY(dc_store_end_reading(store, error));
    return dc_baseline_settle(request, store, run_id, verdict, error);
}

static dc_status carry_out(const dc_run_heading *heading, dc_round *round, dc_error *error) {
    const dc_items *planted = &round->plan->planted;
    dc_verdict verdict;
    DC_TRY(dc_store_begin_run(round->store, heading, &round->run_id, error));
    dc_void_junit(round->request, round->store, round->run_id);
    DC_TRY(dc_run_round(round, error));
    DC_TRY(dc_judge_run(round->request, round->store, round->run_id, planted, &verdict, error));
    return dc_store_end_run(round->store, round->run_id, planted, verdict, dc_exit_status(verdict),
                            error);
}

dc_status dc_carry_out(const dc_request *request, dc_plan *plan, const char *command,
                       const char *suite, dc_executor *recorded, dc_outcome **outcome,
                       dc_error *error) {
    dc_run_heading heading;
    dc_round round = {.request = request, .plan = plan, .recorded = recorded, .jobs = 1};
    if (request->jobs || request->budget || request->shard || request->resume || request->sweep_id)
        return DC_BAD(error, "'jobs', 'budget', 'shard', 'resume' and 'sweep-id' are options of "
                             "`sweep`");
    DC_TRY(dc_prepare_run(request, plan, command, suite, &heading, error));
    DC_TRY(dc_store_open(request->db, true, &round.store, error));
    dc_status status = carry_out(&heading, &round, error);
    if (status == DC_OK)
        return dc_make_outcome(request, round.store, round.run_id, outcome, error);
    return dc_cut_short(round.store, round.run_id, status, error);
}
