/* "What changed": since an earlier run, and against a baseline. */
#include "reports/history/words.h"
#include "reports/html/parts.h"

enum { FEW_CHANGES = 4 };

/* A case that this run lacks has nowhere to link to. */
static void add_change(const dc_change *change, dc_html_list *list) {
    dc_text *text = dc_html_item(list);
    if (!text)
        return;
    const dc_outline_case *c = dc_change_case(change);
    dc_text words = {0};
    if (change->after)
        DC_HTML(text, "<a href=\"#case/{}/{}\"><b>{}</b></a>", c->id, c->platform->id, c->kernel);
    else
        DC_HTML(text, "<b>{}</b>", c->kernel);
    DC_HTML(text, " {}", c->name);
    dc_add_change_text(change, &words);
    dc_html_words(text, "<div class=\"quiet\">{}</div>", &words);
}

static void add_circumstances(const dc_changes *changes, dc_text *text) {
    for (int i = 0; i < changes->notes.count; i++)
        DC_HTML(text, "<p class=\"quiet\">Note: {}\n", changes->notes.at[i]);
    for (dc_gap gap = DC_NO_GAP + 1; gap < DC_GAPS; gap++)
        if (changes->gaps[gap])
            DC_HTML(text, "<p class=\"quiet\">{} not compared: {}\n",
                    dc_html_count(changes->gaps[gap], "case").text, dc_gap_words[gap]);
    if (!changes->environment.count)
        return;
    DC_HTML(text, "<details><summary>{} in the environment</summary><dl class=\"facts\">\n",
            dc_html_count(changes->environment.count, "difference").text);
    for (int i = 0; i < changes->environment.count; i++) {
        const dc_shift *shift = changes->environment.at[i];
        DC_HTML(text, "<dt>{}<dd>{} → {}\n", shift->name, *shift->before ? shift->before : "none",
                *shift->after ? shift->after : "none");
    }
    DC_HTML(text, "</dl></details>\n");
}

static void add_comparison(const dc_changes *changes, dc_text *text) {
    const dc_run_ref *before = &changes->before.run;
    const char *store = dc_store_path(before->store);
    bool is_elsewhere = strcmp(store, dc_store_path(changes->after.run.store)) != 0;
    const char *verdict = dc_changes_verdict(changes);
    dc_html_list list = {text, FEW_CHANGES};
    dc_text words = {0};
    dc_text_add(&words, "since run %lld%s%s, of %.10s: ", (long long)before->id,
                is_elsewhere ? " in " : "", is_elsewhere ? store : "", changes->before.started);
    dc_add_changes_summary(changes, &words);
    DC_HTML(text, "<p><span class=\"badge {}\">{}</span> ", verdict, verdict);
    dc_html_words(text, "{}\n", &words);
    for (int i = 0; i < changes->changed.count; i++)
        add_change(changes->changed.at[i], &list);
    dc_html_end(&list, "choose the verdict “changed” below, or run detcheck diff");
    add_circumstances(changes, text);
}

static void add_baseline(dc_run_ref run, const dc_baseline_summary *summary, dc_text *text) {
    dc_html_list list = {text, FEW_CHANGES};
    dc_text words = {0};
    const char *verdict = dc_baseline_word(summary);
    DC_HTML(text, "<p><span class=\"badge {}\">{}</span> baseline <b>{}</b>: ", verdict, verdict,
            summary->file);
    dc_add_baseline_summary(summary, &words);
    dc_html_words(text, "{}\n", &words);
    for (dc_rows *row = dc_query_baseline(run.store, run.id, false); dc_rows_next(row);) {
        dc_text *item = dc_row_is(row, "outcome", "uncompared") ? NULL : dc_html_item(&list);
        if (!item)
            continue;
        DC_HTML(item, "<a href=\"#case/{}/{}\"><b>{}</b></a> ", dc_row_text(row, "case_id"),
                dc_row_text(row, "platform_id"), dc_row_text(row, "kernel"));
        dc_add_case_name(row, &words);
        dc_html_words(item, "{}", &words);
        DC_HTML(item, "<div class=\"quiet\">{}{}{}</div>", dc_row_text(row, "outcome"),
                dc_row_text(row, "detail") ? ": " : "", dc_row_text(row, "detail"));
    }
    dc_html_end(&list, "choose the verdict “changed” below");
}

void dc_html_changes(dc_run_ref run, const dc_changes *changes, dc_text *text) {
    dc_baseline_summary baseline;
    DC_HTML(text, "<section class=\"card\" id=\"changed\"><h2>What changed</h2>\n");
    if (dc_read_baseline_summary(run.store, run.id, &baseline))
        add_baseline(run, &baseline, text);
    if (changes)
        add_comparison(changes, text);
    else
        DC_HTML(text, "<p>The store has no earlier run of these cases to compare with.\n");
    DC_HTML(text, "</section>\n");
}
