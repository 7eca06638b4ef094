/* From a plan to a stored run, and from there to its reports. */
#include "adapters/api/api.h"
#include "adapters/files/replace.h"
#include "reports/reports.h"
#include "verifier/suite/run.h"

struct dc_outcome {
    dc_store *store;
    int64_t run_id;
    dc_status status;
};

dc_status dc_outcome_status(const dc_outcome *outcome) {
    return outcome->status;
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

static dc_status carry_out(const dc_request *request, dc_plan *plan, dc_run_heading *heading,
                           dc_executor *recorded, dc_outcome *outcome, dc_error *error) {
    if (request->junit)
        DC_TRY(dc_check_destination(request, plan, request->junit, error));
    DC_TRY(dc_environment(&plan->pool, &plan->gpu, &heading->environment, error));
    DC_TRY(dc_store_open(request->db, true, &outcome->store, error));
    DC_TRY(dc_store_begin_run(outcome->store, heading, &outcome->run_id, error));
    DC_TRY(dc_run_plan(request, plan, recorded, outcome->store, outcome->run_id, &outcome->status,
                       error));
    /* The store has changed, so a failure now is no longer bad input. */
    return request->junit && dc_replace_file(request->junit, write_junit, outcome, error) != DC_OK
               ? DC_UNABLE
               : DC_OK;
}

dc_status dc_carry_out(const dc_request *request, dc_plan *plan, const char *command,
                       const char *suite, dc_executor *recorded, dc_outcome **outcome,
                       dc_error *error) {
    dc_text words = {0};
    dc_text_add(&words, "detcheck %s%s%s", command, dc_text_get(&request->words),
                request->flags.command.count ? " --" : "");
    for (int i = 0; i < request->flags.command.count; i++)
        dc_text_add_word(&words, ((dc_word *)request->flags.command.at[i])->text);
    dc_run_heading heading = {.command = words.failed ? NULL : dc_text_get(&words),
                              .suite = suite,
                              .seed = plan->seed,
                              .strict = request->strict};
    dc_outcome *made = calloc(1, sizeof *made);
    dc_status status = made && heading.command
                           ? carry_out(request, plan, &heading, recorded, made, error)
                           : DC_NO_MEMORY(error);
    dc_text_free(&words);
    if (status == DC_OK)
        *outcome = made;
    else
        dc_outcome_free(made);
    return status;
}
