/* What a run of `time` found and measured, as Markdown. */
#include "reports/sheets/comment.h"

#define GATE_HEADING "### Findings\n\n| Verdict | Gate | Of | Measured |\n|---|---|---|---|\n"
#define UNTIMED_HEADING "### Not timed\n\n| Verdict | Point | Reason |\n|---|---|---|\n"
#define POINT_COLUMNS "| Point | Median | 95% interval | Speed-up | Relative |"
#define TIME_HEADING POINT_COLUMNS "\n|---|--:|--:|--:|--:|\n"
#define COUNT_HEADING POINT_COLUMNS " Simulated CAS retries |\n|---|--:|--:|--:|--:|--:|\n"

static void add_entry(void *user, const dc_timing_entry *entry) {
    dc_md_list *list = user;
    const char *bold = dc_in_list("fail,error", entry->verdict) ? "**" : "";
    dc_text_add(&list->entry, "| %s%s%s ", bold, entry->verdict, bold);
    if (entry->heading)
        dc_text_add(&list->entry, "| %s ", entry->heading);
    dc_md_cell(&list->entry, entry->name);
    dc_md_cell(&list->entry, entry->detail);
    dc_text_add(&list->entry, "|\n");
    dc_md_keep(list, 1);
}

static void add_entries(dc_store *store, int64_t run_id, bool gates, dc_text *text) {
    dc_md_list list = {gates ? GATE_HEADING : UNTIMED_HEADING, gates ? "gate" : "point",
                       gates ? DC_ROOM_FOR_GATES : DC_ROOM_FOR_UNTIMED};
    text->failed |= !dc_visit_timing(store, run_id, gates, add_entry, &list);
    dc_md_end(&list, text);
}

static void add_point(const dc_rows *row, bool with_counts, dc_md_list *list) {
    const char *unit = dc_row_words(row, "unit");
    dc_text name = {0};
    dc_add_point_name(row, NULL, dc_row_text(row, "op"), &name);
    dc_md_cell(&list->entry, dc_text_get(&name));
    dc_text_add(&list->entry, "%s| %s%s | ", dc_row_int(row, "rival") ? "(against) " : "",
                dc_amount_text(dc_row_real(row, "median"), unit).text,
                dc_row_is(row, "unit", "instructions") ? " simulated instructions"
                : dc_row_is(row, "unit", "metric")     ? " as printed"
                                                       : "");
    if (dc_row_text(row, "low"))
        dc_text_add(&list->entry, "%s to %s", dc_amount_text(dc_row_real(row, "low"), unit).text,
                    dc_amount_text(dc_row_real(row, "high"), unit).text);
    dc_text_add(&list->entry, " | %s | %s |%s%s\n",
                dc_amount_text(dc_row_real(row, "speedup"), NULL).text,
                dc_amount_text(dc_row_real(row, "cost"), NULL).text, dc_row_words(row, "retries"),
                with_counts ? "|" : "");
    dc_text_free_part(&name, &list->entry);
    dc_md_keep(list, 1);
}

void dc_md_timing(dc_store *store, int64_t run_id, dc_text *text) {
    dc_timing_summary summary = dc_summarise_timing(store, run_id);
    dc_md_list points = {summary.has_counts ? COUNT_HEADING : TIME_HEADING, "point",
                         DC_ROOM_FOR_POINTS};
    dc_text body = {0};
    if (summary.unchecked)
        dc_text_add(text, "**The outputs were not checked**, since %s.\n\n", summary.unchecked);
    if (summary.has_counts)
        dc_text_add(text, "The simulated GPU gives counts, which are not times.\n\n");
    if (!summary.gates)
        dc_text_add(text, "No gate was judged.\n\n");
    /* A wrong result comes before any finding about speed. */
    add_entries(store, run_id, !summary.broken, text);
    add_entries(store, run_id, summary.broken, text);
    for (dc_rows *row = dc_store_query(store, DC_QUERY_TIMINGS, run_id); dc_rows_next(row);)
        if (dc_row_int(row, "samples"))
            add_point(row, summary.has_counts, &points);
    dc_md_end(&points, &body);
    dc_md_fold(text, "The points", &body);
}
