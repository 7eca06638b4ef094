/* What failed, and what was not checked, as Markdown. */
#include "reports/sheets/comment.h"

static void add_group(dc_md_list *list, const dc_rows *row, const char *why, const char *last) {
    dc_text_add(&list->entry, "| %s ", dc_row_words(row, "verdict"));
    dc_md_cell(&list->entry, dc_row_words(row, "kernel"));
    dc_text_add(&list->entry, "| %" PRId64 " ", dc_row_int(row, "alike"));
    dc_md_cell(&list->entry, why);
    dc_md_cell(&list->entry, last);
    dc_text_add(&list->entry, "|\n");
    dc_md_keep(list, dc_row_int(row, "alike"));
}

static void add_example(dc_store *store, dc_md_list *list, const dc_rows *row, const char *name) {
    dc_text details = {0};
    if (!dc_md_is_full(list)) {
        dc_text_add(&list->entry, "**%s** ", dc_row_words(row, "verdict"));
        dc_md_code(&list->entry, dc_row_words(row, "kernel"));
        dc_text_add(&list->entry, "%s", *name ? " on " : "");
        dc_md_code(&list->entry, name);
        dc_text_add(&list->entry, ", case ");
        dc_md_code(&list->entry, dc_row_words(row, "case_id"));
        dc_text_add(&list->entry, "\n");
        dc_add_details(store, row, false, &details);
        dc_md_block(&list->entry, dc_text_get(&details));
    }
    dc_text_free_part(&details, &list->entry);
    dc_md_keep(list, 1);
}

static void add_failure(dc_store *store, dc_md_findings *found, const dc_rows *row) {
    dc_text name = {0};
    dc_add_case_name(row, &name);
    if (dc_row_text(row, "model") || dc_row_text(row, "library"))
        dc_text_add(&name, " (%s)",
                    dc_row_text(row, dc_row_text(row, "library") ? "library" : "device"));
    add_group(&found->failures, row,
              dc_row_words(row, dc_row_text(row, "cause") ? "cause" : "reason"),
              dc_text_get(&name));
    add_example(store, &found->examples, row, dc_text_get(&name));
    dc_text_free_part(&name, &found->failures.kept);
}

static void add_missed(dc_store *store, int64_t run_id, dc_md_list *list) {
    for (dc_rows *row = dc_store_query(store, DC_QUERY_PLANTED, run_id); dc_rows_next(row);) {
        if (dc_row_int(row, "caught") || dc_row_int(row, "skipped"))
            continue;
        dc_md_cell(&list->entry, dc_row_words(row, "kernel"));
        dc_md_cell(&list->entry, dc_row_text(row, "cause") ? dc_row_text(row, "cause") : "any");
        dc_md_cell(&list->entry, dc_row_words(row, "found"));
        dc_text_add(&list->entry, "|\n");
        dc_md_keep(list, 1);
    }
}

dc_md_findings dc_md_find(dc_store *store, int64_t run_id, bool strict) {
    dc_md_findings found = {
        {"| Planted fault that was missed | Expected cause | Causes found |\n|---|---|---|\n",
         "planted fault", DC_ROOM_FOR_MISSED},
        {"| Verdict | Kernel | Cases | Cause | First case |\n|---|---|--:|---|---|\n", "case",
         DC_ROOM_FOR_FAILURES},
        {"", "example", DC_ROOM_FOR_EXAMPLES},
        {"| Verdict | Kernel | Cases | Reason | Link |\n|---|---|--:|---|---|\n", "case",
         DC_ROOM_FOR_EXCEPTIONS}};
    add_missed(store, run_id, &found.missed);
    for (dc_rows *row = dc_store_query(store, DC_QUERY_FINDINGS, run_id); dc_rows_next(row);) {
        if (dc_row_int(row, "rank") > 1)
            continue;
        if (dc_in_list(strict ? "fail,error,xpass" : "fail,error", dc_row_words(row, "verdict")))
            add_failure(store, &found, row);
        else
            add_group(&found.exceptions, row,
                      dc_row_words(row, dc_row_text(row, "reason") ? "reason" : "cause"),
                      dc_row_words(row, "link"));
    }
    return found;
}
