/* What changed, against a baseline and against an earlier run, as Markdown. */
#include "reports/history/words.h"
#include "reports/sheets/comment.h"

static void add_change(dc_md_list *list, const char *kernel, const char *name, const char *id,
                       const char *change) {
    const char *cells[] = {kernel, name, id, change};
    for (int i = 0; i < DC_COUNT(cells); i++)
        dc_md_cell(&list->entry, cells[i]);
    dc_text_add(&list->entry, "|\n");
    dc_md_keep(list, 1);
}

#define CHANGE_HEADING "| Kernel | Case | Id | Change |\n|---|---|---|---|\n"

void dc_md_baseline(dc_store *store, int64_t run_id, dc_text *text) {
    dc_baseline_summary summary;
    dc_md_list list = {CHANGE_HEADING, "case", DC_ROOM_FOR_BASELINE};
    if (!dc_read_baseline_summary(store, run_id, &summary))
        return;
    dc_text_add(text, "### Baseline ");
    dc_md_code(text, summary.file);
    dc_text_add(text, ": %s\n\n", dc_baseline_word(&summary));
    dc_add_baseline_summary(&summary, text);
    dc_text_add(text, ". ");
    dc_md_code(text, summary.reason);
    dc_text_add(text, "\n\n");
    for (dc_rows *row = dc_query_baseline(store, run_id, false); dc_rows_next(row);) {
        dc_text name = {0};
        dc_text change = {0};
        if (dc_row_is(row, "outcome", "uncompared") || dc_row_is(row, "outcome", "added"))
            continue;
        dc_add_case_name(row, &name);
        dc_text_add(&change, "%s%s%s", dc_row_words(row, "outcome"),
                    dc_row_text(row, "detail") ? ": " : "", dc_row_words(row, "detail"));
        add_change(&list, dc_row_words(row, "kernel"), dc_text_get(&name),
                   dc_row_words(row, "case_id"), dc_text_get(&change));
        dc_text_free_part(&name, text);
        dc_text_free_part(&change, text);
    }
    dc_md_end(&list, text);
}

static void add_circumstances(const dc_changes *changes, dc_text *text) {
    dc_md_list list = {"", "remark", DC_ROOM_FOR_DIFFERENCES};
    for (int i = 0; i < changes->notes.count; i++) {
        dc_text_add(&list.entry, "- ");
        dc_md_code(&list.entry, changes->notes.at[i]);
        dc_text_add(&list.entry, "\n");
        dc_md_keep(&list, 1);
    }
    for (int i = 0; i < changes->environment.count; i++) {
        const dc_shift *shift = changes->environment.at[i];
        dc_text_add(&list.entry, "- ");
        dc_md_code(&list.entry, shift->name);
        dc_text_add(&list.entry, " was %s", *shift->before ? "" : "absent");
        dc_md_code(&list.entry, shift->before);
        dc_text_add(&list.entry, ", and is %s", *shift->after ? "" : "absent");
        dc_md_code(&list.entry, shift->after);
        dc_text_add(&list.entry, "\n");
        dc_md_keep(&list, 1);
    }
    dc_md_end(&list, text);
}

void dc_md_changes(const dc_changes *changes, dc_text *text) {
    dc_md_list list = {CHANGE_HEADING, "changed case", DC_ROOM_FOR_CHANGES};
    if (!changes) {
        dc_text_add(text, "There is no earlier run to compare with.\n\n");
        return;
    }
    dc_text_add(text, "### What changed\n\nSince the run of ");
    dc_md_code(text, changes->before.started);
    dc_text_add(text, ": ");
    dc_add_changes_summary(changes, text);
    dc_text_add(text, ".%s\n\n",
                changes->status == DC_UNABLE ? " **The comparison is inconclusive.**" : "");
    for (int i = 0; i < changes->changed.count; i++) {
        const dc_change *change = changes->changed.at[i];
        const dc_outline_case *c = dc_change_case(change);
        dc_text words = {0};
        dc_add_change_text(change, &words);
        add_change(&list, c->kernel, c->name, c->id, dc_text_get(&words));
        dc_text_free_part(&words, text);
    }
    dc_md_end(&list, text);
    add_circumstances(changes, text);
}
