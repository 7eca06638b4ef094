/* What a sweep left out, and what its budget added. */
#include "reports/sweep.h"
#include "reports/html/parts.h"

enum { FEW_SHARDS = 3, MOST_NAMED = 24 };

/* The list below it folds most of them away. */
static void add_numbers(dc_run_ref run, dc_text *text) {
    int64_t named = 0;
    for (dc_rows *row = dc_store_query(run.store, DC_QUERY_SHARDS, run.id); dc_rows_next(row);)
        if (!dc_row_is(row, "state", "finished") && named++ < MOST_NAMED)
            DC_HTML(text, "{}{}", named > 1 ? ", " : "", dc_row_text(row, "shard"));
    if (named > MOST_NAMED)
        DC_HTML(text, " and {} more", dc_html_count(named - MOST_NAMED, NULL).text);
}

static void add_gaps(dc_run_ref run, const dc_rows *sweep, dc_text *text) {
    dc_html_list list = {text, FEW_SHARDS};
    DC_HTML(text, "<div class=\"notice\" id=\"gaps\"><p><b>");
    if (dc_row_int(sweep, "shards") > 1 && !dc_row_text(sweep, "only_shard")) {
        DC_HTML(text, "Shard{} ", dc_plural(dc_row_int(sweep, "gaps")));
        add_numbers(run, text);
        DC_HTML(text, " of {} did not finish, so some", dc_row_text(sweep, "shards"));
    } else {
        DC_HTML(text, "Some");
    }
    DC_HTML(text, " cases may not have been checked.</b> <code>sweep --resume</code> runs what is "
                  "left.\n");
    for (dc_rows *row = dc_store_query(run.store, DC_QUERY_SHARDS, run.id); dc_rows_next(row);) {
        dc_text *item = dc_row_is(row, "state", "finished") ? NULL : dc_html_item(&list);
        dc_text words = {0};
        if (!item)
            continue;
        DC_HTML(item, "Shard {} ", dc_row_text(row, "shard"));
        dc_add_shard_state(row, &words);
        dc_html_words(item, "{}", &words);
    }
    dc_html_end(&list, "the store's view sweep_shards has all");
    DC_HTML(text, "</div>\n");
}

static void add_notes(dc_run_ref run, dc_text *text) {
    dc_html_list list = {text, FEW_SHARDS};
    for (dc_rows *row = dc_store_query(run.store, DC_QUERY_SHARDS, run.id); dc_rows_next(row);) {
        dc_text *item = dc_row_text(row, "note") ? dc_html_item(&list) : NULL;
        if (item && dc_row_int(row, "shards") > 1)
            DC_HTML(item, "Note, shard {}: {}", dc_row_text(row, "shard"),
                    dc_row_text(row, "note"));
        else if (item)
            DC_HTML(item, "Note: {}", dc_row_text(row, "note"));
    }
    dc_html_end(&list, "the store's view sweep_shards has all");
}

static void add_budget(const dc_rows *sweep, dc_text *text) {
    int64_t extra = dc_row_int(sweep, "extra_cases");
    int64_t unstored = extra - dc_row_int(sweep, "extra_stored");
    if (extra)
        DC_HTML(text, "<p>The budget added {} in later rounds, on fresh inputs and schedules.",
                dc_html_count(extra, "case").text);
    else if (dc_row_text(sweep, "budget"))
        DC_HTML(text, "<p>The budget added no case to the first round.");
    if (unstored > 0)
        DC_HTML(text, " This page and its totals leave out {} of them that did not fail.",
                dc_html_count(unstored, NULL).text);
}

void dc_html_sweep(dc_run_ref run, dc_text *text) {
    dc_rows *sweep = dc_store_query(run.store, DC_QUERY_SWEEP, run.id);
    if (!dc_rows_next(sweep))
        return;
    if (dc_row_int(sweep, "shards") > 1 && dc_row_text(sweep, "only_shard"))
        DC_HTML(text,
                "<p class=\"notice\"><b>This is only shard {} of {}.</b> It says nothing of the "
                "other shards' cases; <code>detcheck merge</code> joins them.\n",
                dc_row_text(sweep, "only_shard"), dc_row_text(sweep, "shards"));
    if (dc_row_int(sweep, "gaps"))
        add_gaps(run, sweep, text);
    DC_HTML(text, "<div class=\"reasons\">");
    add_budget(sweep, text);
    add_notes(run, text);
    DC_HTML(text, "</div>\n");
}
