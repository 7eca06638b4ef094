/* The terminal report: a table, then what needs attention, then what the passes are worth. */
#include "reports/terminal.h"

#include "reports/history/baseline.h"
#include "reports/reports.h"
#include "reports/sweep.h"
#include "reports/timing/timing.h"

/* Up to these numbers, a run shows a row for each case, and the details of each failure. */
enum { FEW_CASES = 24, FEW_FAILURES = 10, FEW_NOTES = 8 };

void dc_page_word(const dc_page *page, dc_colour colour, const char *word) {
    if (page->coloured)
        dc_text_add(page->text, "\033[1;%dm%s\033[0m", colour, word);
    else
        dc_text_add(page->text, "%s", word);
}

static void add_title(const dc_page *page, const dc_rows *row) {
    const char *verdict = dc_row_words(row, "verdict");
    const char *library = dc_row_words(row, "library");
    dc_text input = {0};
    dc_add_input_name(row, &input);
    dc_text_add(page->text, "\n");
    dc_page_word(page, dc_verdict_colour(verdict), verdict);
    dc_text_add_line(page->text, " %s%s%s%s%s%s%s%s%s%s (case %s)", dc_row_words(row, "kernel"),
                     *library ? " (" : "", library, *library ? ")" : "",
                     dc_row_text(row, "dtype") ? " " : "", dc_row_words(row, "dtype"),
                     dc_row_text(row, "reduce") ? " " : "", dc_row_words(row, "reduce"),
                     input.length ? " on " : "", dc_text_get(&input), dc_row_words(row, "case_id"));
    dc_text_free_part(&input, page->text);
}

static void add_every_case(const dc_page *page) {
    for (dc_rows *row = dc_store_query(page->store, DC_QUERY_CASES, page->run_id);
         dc_rows_next(row);) {
        add_title(page, row);
        dc_add_details(page->store, row, true, page->text);
    }
}

static bool is_grave(const dc_rows *row) {
    return dc_row_is(row, "verdict", "fail") || dc_row_is(row, "verdict", "error");
}

static void add_failures(const dc_page *page, bool each) {
    for (dc_rows *row = dc_store_query(page->store, DC_QUERY_FINDINGS, page->run_id);
         dc_rows_next(row);) {
        int64_t others = dc_row_int(row, "alike") - 1;
        if (!is_grave(row) || (!each && dc_row_int(row, "rank") > 1))
            continue;
        add_title(page, row);
        dc_add_details(page->store, row, false, page->text);
        if (!each && others)
            dc_text_add_line(page->text,
                             "  and %" PRId64
                             " more such case%s of this kernel; --verbose shows all",
                             others, dc_plural(others));
    }
}

/* Skipped, inconclusive and expected failures: a line for each kernel and reason. */
static void add_exceptions(const dc_page *page) {
    for (dc_rows *row = dc_store_query(page->store, DC_QUERY_FINDINGS, page->run_id);
         dc_rows_next(row);) {
        const char *verdict = dc_row_words(row, "verdict");
        const char *link = dc_row_words(row, "link");
        int64_t cases = dc_row_int(row, "alike");
        if (is_grave(row) || dc_row_int(row, "rank") > 1 ||
            (dc_row_int(row, "planted") && dc_row_is(row, "verdict", "xfail")))
            continue;
        dc_page_word(page, dc_verdict_colour(verdict), verdict);
        dc_text_add_line(page->text, ": %s, %" PRId64 " case%s: %s%s%s%s",
                         dc_row_words(row, "kernel"), cases, dc_plural(cases),
                         strcmp(verdict, "xpass") == 0 ? "passed, though listed as: " : "",
                         dc_row_words(row, "reason"), *link ? " " : "", link);
        if (dc_row_is(row, "verdict", "xfail"))
            dc_add_next_step(page->store, row, page->text);
    }
}

typedef struct scope {
    char text[200];
} scope;

static scope scope_of(const dc_rows *row) {
    scope s;
    int64_t cases = dc_row_int(row, "cases");
    dc_print(s.text, sizeof s.text, "%" PRId64 " case%s of", cases, dc_plural(cases));
    if (dc_row_int(row, "kernels") == 1)
        dc_append(s.text, sizeof s.text, " ", "%s", dc_row_words(row, "kernel"));
    else
        dc_append(s.text, sizeof s.text, " ", "%" PRId64 " kernels", dc_row_int(row, "kernels"));
    return s;
}

static void add_remarks(const dc_page *page) {
    dc_rows *row;
    for (row = dc_store_query(page->store, DC_QUERY_GPUS, page->run_id); dc_rows_next(row);)
        dc_text_add_line(page->text, "%s, %s: ran on %s (%s)%s%s%s%s", dc_row_words(row, "device"),
                         scope_of(row).text,
                         dc_row_is(row, "device", "sim") ? "a simulated GPU" : "a real GPU",
                         dc_row_words(row, "model"), dc_row_text(row, "versions") ? ", with " : "",
                         dc_row_words(row, "versions"),
                         dc_row_text(row, "versions") && dc_row_text(row, "plugin") ? " from " : "",
                         dc_row_text(row, "versions") ? dc_row_words(row, "plugin") : "");
    for (row = dc_store_query(page->store, DC_QUERY_JOBS, page->run_id); dc_rows_next(row);)
        dc_text_add_line(page->text, "%s, %s: ran with %s on %" PRId64 " node%s, under %s",
                         dc_job_name(row, "job").text, scope_of(row).text,
                         dc_row_words(row, "versions"), dc_row_int(row, "nodes"),
                         dc_plural(dc_row_int(row, "nodes")), dc_row_words(row, "launcher"));
    for (row = dc_store_query(page->store, DC_QUERY_STRENGTHS, page->run_id); dc_rows_next(row);)
        dc_text_add_line(page->text, "repeatable, %s: %s", scope_of(row).text,
                         dc_row_words(row, "detail"));
    for (row = dc_store_query(page->store, DC_QUERY_ALLOWED, page->run_id); dc_rows_next(row);)
        dc_text_add_line(page->text, "allowed, %s: %s is violated but not in the contract (%s)",
                         scope_of(row).text, dc_row_words(row, "name"),
                         dc_row_words(row, "causes"));
    for (row = dc_store_query(page->store, DC_QUERY_OPEN_CHECKS, page->run_id); dc_rows_next(row);)
        dc_text_add_line(
            page->text, "inconclusive, %s: %s%s%s", scope_of(row).text, dc_row_words(row, "name"),
            dc_row_int(row, "cases") > 1 ? ", as where " : ": ", dc_row_words(row, "detail"));
    int shown = 0;
    for (row = dc_store_query(page->store, DC_QUERY_NOTES, page->run_id); dc_rows_next(row);
         shown++) {
        if (shown == FEW_NOTES && !page->verbose) {
            dc_text_add_line(page->text, "note: there are more notes; --verbose shows all");
            break;
        }
        dc_text_add_line(page->text, "note, %s: %s", scope_of(row).text, dc_row_words(row, "note"));
    }
}

static void add_summary(const dc_page *page, const dc_rows *totals, int64_t missed) {
    static const dc_verdict counts[] = {DC_PASS, DC_FAIL,         DC_XFAIL, DC_XPASS,
                                        DC_SKIP, DC_INCONCLUSIVE, DC_ERROR};
    dc_rows *run = dc_store_query(page->store, DC_QUERY_RUNS, page->run_id);
    if (!dc_rows_next(run))
        return;
    char line[400] = "";
    for (int i = 0; i < DC_COUNT(counts); i++)
        if (dc_row_int(totals, dc_verdict_names[counts[i]]))
            dc_append(line, sizeof line, ", ", "%" PRId64 " %s",
                      dc_row_int(totals, dc_verdict_names[counts[i]]), dc_verdict_words(counts[i]));
    if (missed)
        dc_append(line, sizeof line, ", ", "%" PRId64 " planted fault%s missed", missed,
                  dc_plural(missed));
    dc_timing_tally(page->store, page->run_id, line, sizeof line);
    dc_baseline_tally(page->store, page->run_id, line, sizeof line);
    dc_sweep_tally(page->store, page->run_id, line, sizeof line);
    if (dc_row_int(run, "strict") && dc_row_int(run, "exit_status") && !dc_row_int(totals, "fail"))
        dc_append(line, sizeof line, ", ", "under --strict");
    const char *verdict = dc_run_word(run);
    dc_page_word(page, dc_verdict_colour(verdict), verdict);
    dc_text_add_line(page->text, ": %s (seed %s, %.1f s, run %" PRId64 " in %s)",
                     *line ? line : "no case ran", dc_row_words(run, "seed"),
                     dc_row_real(run, "seconds"), page->run_id, dc_store_path(page->store));
}

static void add_overview(const dc_page *page, const dc_rows *totals) {
    bool one_input = dc_row_int(totals, "inputs") == 1;
    dc_rows *first = dc_store_query(page->store, DC_QUERY_CASES, page->run_id);
    if (one_input && dc_rows_next(first)) {
        dc_text input = {0};
        dc_add_input_name(first, &input);
        if (input.length) {
            dc_text_add_line(page->text, "input: %s", dc_text_get(&input));
            dc_text_add(page->text, "\n");
        }
        dc_text_free_part(&input, page->text);
    }
    if (dc_row_int(totals, "cases") <= FEW_CASES)
        dc_page_cases(page, !one_input);
    else
        dc_page_kernels(page);
}

static void add_timed_run(const dc_page *page, const dc_rows *totals) {
    dc_page_timings(page);
    size_t before = page->text->length;
    dc_page_timing_findings(page);
    add_failures(page, dc_row_int(totals, "fail") + dc_row_int(totals, "error") <= FEW_FAILURES);
    dc_text_add(page->text, "%s", page->text->length > before ? "\n" : "");
    add_summary(page, totals, 0);
}

void dc_report_terminal(dc_store *store, int64_t run_id, uint32_t style, dc_text *report) {
    dc_page page = {store, run_id, style & DC_STYLE_COLOUR, style & DC_STYLE_VERBOSE, report};
    dc_rows *totals = dc_store_query(store, DC_QUERY_TOTALS, run_id);
    if (!dc_rows_next(totals))
        return;
    if (dc_is_timed_run(store, run_id)) {
        add_timed_run(&page, totals);
        return;
    }
    page.has_gpus = dc_row_int(totals, "on_gpus");
    if (dc_row_int(totals, "cases"))
        add_overview(&page, totals);
    int64_t missed = dc_page_planted(&page);
    if (page.verbose) {
        add_every_case(&page);
    } else {
        dc_rows *only = dc_store_query(store, DC_QUERY_CASES, run_id);
        if (dc_row_int(totals, "cases") == 1 && dc_rows_next(only) && !is_grave(only)) {
            dc_add_worst(store, only, report);
            dc_add_contrasts(store, only, report);
            dc_add_divergence(store, only, report);
            if (dc_row_int(totals, "pass"))
                dc_add_unchecked(store, only, report);
        } else if (dc_row_int(totals, "cases") <= FEW_CASES) {
            dc_page_drifts(&page);
        }
        add_failures(&page,
                     dc_row_int(totals, "fail") + dc_row_int(totals, "error") <= FEW_FAILURES);
    }
    dc_page_collectives(&page);
    dc_text_add(report, "\n");
    size_t before = report->length;
    add_exceptions(&page);
    add_remarks(&page);
    dc_text_add(report, "%s", report->length > before ? "\n" : "");
    dc_page_baseline(&page);
    dc_page_sweep(&page);
    add_summary(&page, totals, missed);
}
