/* The `report` command: a stored run as files. */
#include "adapters/api/api.h"
#include "adapters/files/replace.h"
#include "reports/reports.h"
#include "reports/sheets/sheets.h"

typedef struct job {
    dc_store *store;
    int64_t run_id;
    void (*view)(dc_store *store, int64_t run_id, dc_text *report);
} job;

static dc_status write_view(const void *user, FILE *stream, dc_error *error) {
    const job *j = user;
    dc_text text = {0};
    j->view(j->store, j->run_id, &text);
    dc_status status = dc_store_end_reading(j->store, error);
    if (status == DC_OK)
        status = dc_emit(&text, stream, error);
    dc_text_free(&text);
    return status;
}

static void add_markdown(dc_store *store, int64_t run_id, dc_text *report) {
    dc_report_markdown(store, run_id, NULL, report);
}

dc_status dc_write_reports(const dc_request *request, const char *run, FILE *stream,
                           dc_error *error) {
    (void)run;
    (void)stream;
    dc_caller caller = dc_enter();
    const struct {
        const char *path;
        void (*view)(dc_store *store, int64_t run_id, dc_text *report);
    } files[] = {
        {request->junit, dc_report_junit},
        {request->csv, dc_report_csv},
        {request->markdown, add_markdown},
    };
    job j = {0};
    dc_status status = dc_store_open(request->db, false, &j.store, error);
    if (status == DC_OK)
        for (dc_rows *row = dc_store_query(j.store, DC_QUERY_RUNS, 0); dc_rows_next(row);)
            j.run_id = dc_row_int(row, "run_id");
    for (int i = 0; status == DC_OK && i < DC_COUNT(files); i++) {
        j.view = files[i].view;
        if (files[i].path)
            status = dc_replace_file(files[i].path, write_view, &j, error);
    }
    dc_store_close(j.store);
    return dc_leave(&caller, status);
}
