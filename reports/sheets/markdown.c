/* The Markdown report: the verdict, what failed and what changed, then the rest folded away. */
#include "reports/sheets/comment.h"

/* The headings have a few spans of users' text, each of under 600 bytes. */
enum { ROOM_FOR_HEADINGS = 5000, LISTS = 11, GITHUB_LIMIT = 65536, ROOM_FOR_THE_POSTER = 4000 };

_Static_assert(ROOM_FOR_HEADINGS + LISTS * DC_MD_FOOTNOTE + DC_ROOM_FOR_SHARDS +
                       DC_ROOM_FOR_MISSED + DC_ROOM_FOR_FAILURES + DC_ROOM_FOR_BASELINE +
                       DC_ROOM_FOR_CHANGES + DC_ROOM_FOR_DIFFERENCES + DC_ROOM_FOR_EXAMPLES +
                       DC_ROOM_FOR_EXCEPTIONS + DC_ROOM_FOR_REMARKS + DC_ROOM_FOR_KERNELS +
                       DC_ROOM_FOR_ENVIRONMENT <=
                   GITHUB_LIMIT - ROOM_FOR_THE_POSTER,
               "the report fits a comment");
_Static_assert(DC_ROOM_FOR_GATES + DC_ROOM_FOR_UNTIMED + DC_ROOM_FOR_POINTS <=
                   DC_ROOM_FOR_SHARDS + DC_ROOM_FOR_BASELINE + DC_ROOM_FOR_KERNELS,
               "that of a timed run does too");

static const dc_verdict counts[] = {DC_FAIL,  DC_ERROR, DC_PASS,        DC_XFAIL,
                                    DC_XPASS, DC_SKIP,  DC_INCONCLUSIVE};

static void add_counts(const dc_rows *row, dc_text *text) {
    const char *separator = "";
    for (int i = 0; i < DC_COUNT(counts); i++) {
        int64_t count = dc_row_int(row, dc_verdict_names[counts[i]]);
        const char *bold = counts[i] == DC_FAIL || counts[i] == DC_ERROR ? "**" : "";
        if (!count)
            continue;
        dc_text_add(text, "%s%s%" PRId64 " %s%s", separator, bold, count,
                    dc_verdict_words(counts[i]), bold);
        separator = ", ";
    }
    if (!*separator)
        dc_text_add(text, "No case ran");
}

static void add_headline(dc_store *store, const dc_rows *run, dc_text *text) {
    int64_t run_id = dc_row_int(run, "run_id");
    int64_t simulated = 0;
    dc_text_add(text, "## detcheck%s", dc_row_text(run, "suite") ? " " : "");
    dc_md_code(text, dc_row_words(run, "suite"));
    dc_text_add(text, ": %s\n\n", dc_run_word(run));
    dc_rows *row = dc_store_query(store, DC_QUERY_TOTALS, run_id);
    char tally[256] = "";
    int64_t broken = dc_summarise_timing(store, run_id).broken;
    if (broken)
        dc_print(tally, sizeof tally, "**%" PRId64 " point%s failed**", broken, dc_plural(broken));
    dc_timing_tally(store, run_id, tally, sizeof tally);
    if (dc_rows_next(row) && (!*tally || dc_row_int(row, "cases"))) {
        dc_text_add(text, "%s%s", tally, *tally ? ". Cases checked before timing: " : "");
        add_counts(row, text);
    } else {
        dc_text_add(text, "%s", tally);
    }
    dc_text_add(text, "%s.", dc_row_int(run, "strict") ? ", under `--strict`" : "");
    for (row = dc_store_query(store, DC_QUERY_GPUS, run_id); dc_rows_next(row);)
        simulated += dc_row_is(row, "device", "sim") ? dc_row_int(row, "cases") : 0;
    if (simulated)
        dc_text_add(text, " %" PRId64 " ran on a simulated GPU.", simulated);
    dc_text_add(text, "\n\n");
    if (!dc_row_text(run, "verdict"))
        dc_text_add(text, "**The run did not finish.** The cases that it did not reach were not "
                          "checked.\n\n");
}

static void add_gaps(dc_store *store, int64_t run_id, dc_text *text) {
    dc_md_list list = {"| Shard | State | Cases left | Host | Note |\n|--:|---|--:|---|---|\n",
                       "shard", DC_ROOM_FOR_SHARDS};
    for (dc_rows *row = dc_store_query(store, DC_QUERY_SHARDS, run_id); dc_rows_next(row);) {
        if (dc_row_is(row, "state", "finished") || dc_row_int(row, "shards") == 1)
            continue;
        dc_text_add(&list.entry, "| %" PRId64 " | %s | %s ", dc_row_int(row, "shard"),
                    dc_row_words(row, "state"),
                    dc_row_text(row, "cases_left") ? dc_row_text(row, "cases_left") : "all");
        dc_md_cell(&list.entry, dc_row_words(row, "host"));
        dc_md_cell(&list.entry, dc_row_words(row, "note"));
        dc_text_add(&list.entry, "|\n");
        dc_md_keep(&list, 1);
    }
    dc_md_end(&list, text);
}

static void add_sweep(dc_store *store, int64_t run_id, dc_text *text) {
    dc_rows *sweep = dc_store_query(store, DC_QUERY_SWEEP, run_id);
    if (!dc_rows_next(sweep))
        return;
    int64_t shards = dc_row_int(sweep, "shards");
    int64_t extra = dc_row_int(sweep, "extra_cases");
    if (shards > 1 && dc_row_text(sweep, "only_shard"))
        dc_text_add(text, "**This is only shard %" PRId64 " of %" PRId64 ".**\n\n",
                    dc_row_int(sweep, "only_shard"), shards);
    else if (dc_row_int(sweep, "gaps"))
        dc_text_add(text,
                    "**%" PRId64 " of %" PRId64
                    " shard%s did not finish**, so some cases were not checked.\n\n",
                    dc_row_int(sweep, "gaps"), shards, dc_plural(shards));
    add_gaps(store, run_id, text);
    if (extra)
        dc_text_add(text,
                    "The budget left time for %" PRId64 " more case%s, under other seeds.\n\n",
                    extra, dc_plural(extra));
}

static void add_remark(dc_md_list *list, const dc_rows *row, const char *words, const char *why) {
    int64_t cases = dc_row_int(row, "cases");
    dc_text_add(&list->entry, "- `%s` %s in %" PRId64 " case%s: ", dc_row_words(row, "name"), words,
                cases, dc_plural(cases));
    dc_md_code(&list->entry, dc_row_words(row, why));
    dc_text_add(&list->entry, "\n");
    dc_md_keep(list, 1);
}

/* What a pass does not mean. */
static void add_remarks(dc_store *store, int64_t run_id, dc_text *text) {
    dc_md_list list = {"", "remark", DC_ROOM_FOR_REMARKS};
    dc_rows *row;
    for (row = dc_store_query(store, DC_QUERY_OPEN_CHECKS, run_id); dc_rows_next(row);)
        add_remark(&list, row, "is inconclusive", "detail");
    for (row = dc_store_query(store, DC_QUERY_ALLOWED, run_id); dc_rows_next(row);)
        add_remark(&list, row, "is violated, but not in the contract,", "causes");
    for (row = dc_store_query(store, DC_QUERY_NOTES, run_id); dc_rows_next(row);) {
        int64_t cases = dc_row_int(row, "cases");
        dc_text_add(&list.entry, "- A note on %" PRId64 " case%s: ", cases, dc_plural(cases));
        dc_md_code(&list.entry, dc_row_words(row, "note"));
        dc_text_add(&list.entry, "\n");
        dc_md_keep(&list, 1);
    }
    dc_md_end(&list, text);
}

static void add_kernels(dc_store *store, int64_t run_id, dc_text *text) {
    dc_md_list list = {"| Kernel | Device | Cases | Patterns | Max ulp |\n|---|---|---|--:|--:|\n",
                       "kernel", DC_ROOM_FOR_KERNELS};
    for (dc_rows *row = dc_store_query(store, DC_QUERY_KERNELS, run_id); dc_rows_next(row);) {
        dc_md_cell(&list.entry, dc_row_words(row, "kernel"));
        dc_text_add(&list.entry, "| %s | ", dc_row_words(row, "device"));
        add_counts(row, &list.entry);
        dc_text_add(&list.entry, " | %.0" PRId64 " | %s |\n", dc_row_int(row, "patterns"),
                    dc_ulp_text(dc_row_real(row, "max_ulp")).text);
        dc_md_keep(&list, 1);
    }
    dc_md_end(&list, text);
}

static void add_fact(dc_md_list *list, const char *name, const char *value) {
    if (!*value)
        return;
    dc_text_add(&list->entry, "- ");
    dc_md_code(&list->entry, name);
    dc_text_add(&list->entry, ": ");
    dc_md_code(&list->entry, value);
    dc_text_add(&list->entry, "\n");
    dc_md_keep(list, 1);
}

static void add_environment(dc_store *store, const dc_rows *run, dc_text *text) {
    static const char *const columns[] = {"command", "seed", "started", "run_id"};
    dc_md_list list = {"", "fact", DC_ROOM_FOR_ENVIRONMENT};
    for (int i = 0; i < DC_COUNT(columns); i++)
        add_fact(&list, columns[i], dc_row_words(run, columns[i]));
    for (dc_rows *row = dc_store_query(store, DC_QUERY_ENVIRONMENT, dc_row_int(run, "run_id"));
         dc_rows_next(row);)
        add_fact(&list, dc_row_words(row, "name"), dc_row_words(row, "value"));
    dc_md_end(&list, text);
}

void dc_report_markdown(dc_store *store, int64_t run_id, const dc_changes *changes,
                        dc_text *report) {
    dc_rows *run = dc_store_query(store, DC_QUERY_RUNS, run_id);
    if (!dc_rows_next(run))
        return;
    add_headline(store, run, report);
    bool is_timed = dc_is_timed_run(store, run_id);
    if (is_timed)
        dc_md_timing(store, run_id, report);
    add_sweep(store, run_id, report);
    dc_md_findings found = dc_md_find(store, run_id, dc_row_int(run, "strict"));
    if (found.missed.kept.length || found.failures.kept.length)
        dc_text_add(report, "### What failed\n\n");
    dc_md_end(&found.missed, report);
    dc_md_end(&found.failures, report);
    dc_md_baseline(store, run_id, report);
    if (changes || !is_timed)
        dc_md_changes(changes, report);

    dc_text body = {0};
    dc_md_end(&found.examples, &body);
    dc_md_fold(report, "The first case of each failure, and how to rerun it", &body);
    dc_md_end(&found.exceptions, &body);
    add_remarks(store, run_id, &body);
    dc_md_fold(report, "Not checked, allowed, or expected to fail", &body);
    if (!is_timed)
        add_kernels(store, run_id, &body);
    dc_md_fold(report, "Kernels", &body);
    add_environment(store, run, &body);
    dc_md_fold(report, "The run and its environment", &body);
    dc_text_add(report, "`detcheck report --html FILE` or `--csv FILE` has every %s.\n",
                is_timed ? "point" : "case");
}
