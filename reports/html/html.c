#include "reports/details.h"
#include "reports/html/assets.h"
#include "reports/html/parts.h"

/* The policy holds the page to its promise of loading nothing. */
static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none';"
    " style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:\">\n"
    "<link rel=\"icon\" href=\"data:,\">\n"
    "<title>detcheck: {}, {}{}run {}</title>\n";

static void add_environment(dc_run_ref run, const dc_rows *row, dc_text *text) {
    DC_HTML(text,
            "<details id=\"environment\"><summary>Command and environment</summary>\n"
            "<dl class=\"facts\"><dt>command<dd><code>{}</code>\n",
            dc_row_text(row, "command"));
    for (dc_rows *fact = dc_store_query(run.store, DC_QUERY_ENVIRONMENT, run.id);
         dc_rows_next(fact);)
        if (dc_row_text(fact, "value"))
            DC_HTML(text, "<dt>{}<dd>{}\n", dc_row_text(fact, "name"), dc_row_text(fact, "value"));
    DC_HTML(text, "</dl></details>\n");
}

static void add_cases(dc_run_ref run, const dc_rows *row, const dc_changes *changes,
                      dc_text *text) {
    DC_HTML(text, "<div class=\"columns\">\n");
    dc_html_failures(run, row, text);
    dc_html_changes(run, changes, text);
    DC_HTML(text, "</div>\n<noscript><p class=\"notice\">The matrix, the cases and their plots "
                  "need JavaScript.</noscript>\n<div id=\"explorer\"></div>\n");
}

static void add_body(dc_run_ref run, const dc_rows *row, const dc_changes *changes, dc_text *text) {
    bool is_timed = dc_is_timed_run(run.store, run.id);
    DC_HTML(text, "<main>\n<div id=\"case\"></div>\n<div id=\"overview\">\n");
    dc_html_heading(run, row, changes, text);
    if (is_timed)
        dc_html_timing(run, text);
    if (is_timed && dc_row_int(row, "cases"))
        DC_HTML(text, "<h2>The check of outputs, before timing</h2>\n");
    if (!is_timed || dc_row_int(row, "cases"))
        add_cases(run, row, changes, text);
    add_environment(run, row, text);
    DC_HTML(text, "</div>\n</main>\n");
}

dc_status dc_report_html(dc_run_ref run, const dc_changes *changes, FILE *stream, dc_error *error) {
    dc_page_make_room(run.store);
    /* While this query is open, no other process can add to the run. */
    dc_rows *row = dc_store_query(run.store, DC_QUERY_RUNS, run.id);
    if (!dc_rows_next(row))
        return DC_CANNOT(error, "the run is no longer in %s", dc_store_path(run.store));
    dc_text text = {0};
    DC_HTML(&text, head, dc_run_word(row), dc_row_text(row, "suite"),
            dc_row_text(row, "suite") ? ", " : "", dc_row_text(row, "run_id"));
    /* A file that is cut short still has the script, which then says so. */
    dc_text_add(&text, "<style>\n%s</style>\n<script type=\"module\">\n%s</script>\n",
                (const char *)dc_page_style, (const char *)dc_page_script);
    add_body(run, row, changes, &text);
    fputs(dc_text_get(&text), stream);
    bool failed = text.failed;
    dc_text_free(&text);
    return failed ? DC_NO_MEMORY(error)
                  : dc_html_data(run, changes, dc_row_int(row, "cases"), stream, error);
}
