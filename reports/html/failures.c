/* "What failed". */
#include "reports/html/parts.h"
#include "verifier/history/baseline_store.h"

enum { FEW_FAILURES = 4 };

static void add_failure(const dc_rows *row, dc_html_list *list) {
    dc_text *text = dc_html_item(list);
    if (!text)
        return;
    int64_t cases = dc_row_int(row, "cases");
    dc_text name = {0};
    dc_add_case_name(row, &name);
    if (dc_row_int(row, "round"))
        dc_text_add(&name, "%sin later round %s", name.length ? ", " : "",
                    dc_row_text(row, "round"));
    DC_HTML(text, "<span class=\"badge {}\">{}</span> <a href=\"#case/{}/{}/{}\"><b>{}</b></a>",
            dc_row_text(row, "verdict"), dc_row_text(row, "verdict"), dc_row_text(row, "case_id"),
            dc_row_text(row, "platform_id"), dc_row_text(row, "round"), dc_row_text(row, "kernel"));
    DC_HTML(text, "{} {}{}{}", dc_row_is(row, "device", "sim") ? " (simulated)" : "",
            dc_html_count(cases, "case").text, dc_row_text(row, "cause") ? ": " : "",
            dc_row_text(row, "cause"));
    DC_HTML(text, "<div class=\"quiet\">{}{}{}{}</div>", cases > 1 && name.length ? "such as " : "",
            dc_text_get(&name), name.length ? " — " : "", dc_row_text(row, "detail"));
    dc_text_free_part(&name, text);
}

static void add_missed(dc_run_ref run, dc_html_list *list, int64_t *caught, int64_t *skipped) {
    for (dc_rows *row = dc_store_query(run.store, DC_QUERY_PLANTED, run.id); dc_rows_next(row);) {
        bool is_missed = !dc_row_int(row, "caught") && !dc_row_int(row, "skipped");
        dc_text *item = is_missed ? dc_html_item(list) : NULL;
        *caught += dc_row_int(row, "caught");
        *skipped += !is_missed && !dc_row_int(row, "caught");
        if (item)
            DC_HTML(item,
                    "<span class=\"badge missed\">missed</span> the planted fault in <b>{}</b>",
                    dc_row_text(row, "kernel"));
    }
}

/* It comes first, so the list has room for it. */
static void add_baseline(dc_run_ref run, dc_html_list *list) {
    dc_baseline_summary baseline;
    if (dc_read_baseline_summary(run.store, run.id, &baseline) && baseline.verdict != DC_PASS)
        DC_HTML(dc_html_item(list), "<span class=\"badge {}\">{}</span> the baseline <b>{}</b>{}{}",
                dc_verdict_names[baseline.verdict], dc_verdict_names[baseline.verdict],
                baseline.file, *baseline.reason ? ": " : "", baseline.reason);
}

void dc_html_failures(dc_run_ref run, const dc_rows *row, dc_text *text) {
    dc_html_list list = {text, FEW_FAILURES};
    int64_t caught = 0;
    int64_t skipped = 0;
    DC_HTML(text, "<section class=\"card\" id=\"failed\"><h2>What failed</h2>\n");
    add_baseline(run, &list);
    add_missed(run, &list, &caught, &skipped);
    for (dc_rows *group = dc_query_page(run.store, DC_PAGE_FAILURES, (dc_page_scope){run.id});
         dc_rows_next(group);)
        add_failure(group, &list);
    dc_html_end(&list, "they come first among the cases below");
    if (!list.items && dc_row_is(row, "verdict", "pass"))
        DC_HTML(text, "<p>No case failed unexpectedly.\n");
    else if (!list.items)
        DC_HTML(text, "<p>No case failed unexpectedly, but this run is not a pass.\n");
    if (caught || skipped)
        DC_HTML(text, "<p class=\"quiet\">{} caught, and {} skipped.\n",
                dc_html_count(caught, "planted fault").text, dc_html_count(skipped, NULL).text);
    DC_HTML(text, "</section>\n");
}
