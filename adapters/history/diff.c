/* dc_diff: which two runs, and how to show their changes. */
#include "reports/history/diff.h"
#include "adapters/api/api.h"
#include "reports/timing/timing.h"

#include <inttypes.h>

static dc_status open_runs(const dc_request *request, const char *a, const char *b,
                           dc_run_ref runs[2], dc_error *error) {
    DC_TRY(dc_open_run(a, request->db, &runs[0], error));
    if (b)
        return dc_open_run(b, request->db, &runs[1], error);
    runs[1] = runs[0];
    runs[0].id = dc_earlier_run(runs[1].store, runs[1].id);
    const char *advice = dc_is_timed_run(runs[1].store, runs[1].id)
                             ? "to compare times, use `detcheck time --against RUN`"
                             : "name two runs, as in `detcheck diff monday.db tuesday.db`";
    DC_TRY(dc_store_end_reading(runs[1].store, error));
    return runs[0].id ? DC_OK
                      : DC_BAD(error, "no earlier run in %s shares a case with run %" PRId64 "; %s",
                               dc_store_path(runs[1].store), runs[1].id, advice);
}

static dc_status show(const dc_request *request, const dc_run_ref runs[2], dc_format format,
                      uint32_t style, FILE *stream, dc_status *verdict, dc_error *error) {
    dc_changes changes;
    dc_text text = {0};
    dc_status status = dc_find_changes(runs[0], runs[1], &changes, error);
    if (status == DC_OK) {
        if (request->strict && changes.status == DC_OK &&
            (changes.uncompared.count || changes.partly))
            changes.status = DC_UNABLE;
        *verdict = changes.status;
        if (format == DC_FORMAT_JSON)
            dc_report_changes_json(&changes, &text);
        else
            dc_report_changes(&changes, style, &text);
        status = dc_emit(&text, stream, error);
    }
    dc_changes_free(&changes);
    return status;
}

dc_status dc_diff(const dc_request *request, const char *a, const char *b, dc_format format,
                  uint32_t style, FILE *stream, dc_status *verdict, dc_error *error) {
    dc_caller caller = dc_enter();
    dc_run_ref runs[2] = {{0}};
    dc_status status = format == DC_FORMAT_TEXT || format == DC_FORMAT_JSON
                           ? open_runs(request, a, b, runs, error)
                           : DC_BAD(error, "changes are shown as text or JSON");
    if (status == DC_OK)
        status = show(request, runs, format, style, stream, verdict, error);
    if (runs[1].store != runs[0].store)
        dc_store_close(runs[1].store);
    dc_store_close(runs[0].store);
    return dc_leave(&caller, status);
}
