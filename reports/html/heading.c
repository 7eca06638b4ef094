/* The top of the first screen: the verdict, and what the run does not show. */
#include "reports/details.h"
#include "reports/history/baseline.h"
#include "reports/html/parts.h"
#include "reports/sweep.h"

enum { FEW_REASONS = 3 };

static const dc_verdict verdicts[] = {DC_FAIL, DC_ERROR, DC_XPASS, DC_INCONCLUSIVE,
                                      DC_SKIP, DC_XFAIL, DC_PASS};

/* A timed run rests on its gates. A failed case shows as points that were not timed. */
static void count_timing(dc_run_ref run, int64_t *totals, char *line, size_t size) {
    dc_timing_summary summary = dc_summarise_timing(run.store, run.id);
    *line = '\0';
    if (summary.broken)
        dc_print(line, size, "%s failed", dc_html_count(summary.broken, "point").text);
    dc_timing_tally(run.store, run.id, line, size);
    for (int i = 0; i < DC_COUNT(verdicts); i++)
        totals[i] = summary.verdicts[verdicts[i]] +
                    (verdicts[i] == DC_XFAIL ? summary.verdicts[DC_ALLOWED] : 0);
}

static void add_totals(dc_run_ref run, dc_text *text) {
    int64_t totals[DC_COUNT(verdicts)] = {0};
    for (dc_rows *row = dc_query_page(run.store, DC_PAGE_TOTALS, (dc_page_scope){run.id});
         dc_rows_next(row);)
        for (int i = 0; i < DC_COUNT(verdicts); i++)
            if (dc_row_is(row, "verdict", dc_verdict_names[verdicts[i]]))
                totals[i] = dc_row_int(row, "cases");
    char line[512] = "";
    for (int i = 0; i < DC_COUNT(verdicts); i++) {
        int64_t cases = totals[i];
        if (cases)
            dc_append(line, sizeof line, ", ", "%s %s",
                      dc_html_count(cases, *line ? NULL : "case").text,
                      dc_verdict_words(verdicts[i]));
    }
    if (dc_is_timed_run(run.store, run.id))
        count_timing(run, totals, line, sizeof line);
    if (!*line)
        dc_print(line, sizeof line, "no case ran");
    dc_sweep_tally(run.store, run.id, line, sizeof line);
    dc_baseline_tally(run.store, run.id, line, sizeof line);
    DC_HTML(text, "{}</h1>\n<div class=\"totals\" aria-hidden=\"true\">", line);
    for (int i = 0; i < DC_COUNT(verdicts); i++)
        if (totals[i])
            dc_text_add(text, "<span class=\"%s\" style=\"flex:%" PRId64 "\"></span>",
                        dc_verdict_names[verdicts[i]], totals[i]);
    DC_HTML(text, "</div>\n");
}

static void add_banner(dc_run_ref run, const dc_rows *row, const dc_changes *changes,
                       dc_text *text) {
    const char *verdict = dc_run_word(row);
    char started[20];
    dc_print(started, sizeof started, "%s", dc_row_words(row, "started"));
    started[10] = ' ';
    DC_HTML(text, "<header class=\"banner {}\">\n<h1><b>{}</b>: ", verdict, verdict);
    add_totals(run, text);
    DC_HTML(text, "<p class=\"quiet\">detcheck run {}{}{}, seed {}, started {} UTC",
            dc_row_text(row, "run_id"), dc_row_text(row, "suite") ? " of " : "",
            dc_row_text(row, "suite"), dc_row_text(row, "seed"), started);
    double seconds = dc_row_real(row, "seconds");
    if (seconds >= 0)
        dc_text_add(text, seconds < 600 ? ", took %.1f&nbsp;s" : ", took %.0f&nbsp;min",
                    seconds < 600 ? seconds : seconds / 60);
    DC_HTML(text, "{}\n", dc_row_int(row, "strict") ? ", under --strict" : "");
    /* On a phone, "What changed" can start below the first screen. */
    if (changes && changes->changed.count)
        DC_HTML(
            text,
            "<p class=\"narrow\"><span class=\"badge changed\">changed</span> {}, listed below\n",
            dc_html_count(changes->changed.count, "case").text);
    DC_HTML(text, "</header>\n");
}

static void add_simulated(dc_run_ref run, dc_text *text) {
    for (dc_rows *row = dc_query_page(run.store, DC_PAGE_SIMULATED, (dc_page_scope){run.id});
         dc_rows_next(row);)
        DC_HTML(text,
                "<p class=\"notice simulated\"><b>Simulated:</b> {} ran on a simulated GPU ({}), "
                "not on hardware.\n",
                dc_html_count(dc_row_int(row, "cases"), "case").text, dc_row_text(row, "model"));
}

/* Most checks skip most inputs. Only `repeatable`, and `accuracy` for want of an oracle, are named
 * here when they do, since a reader takes those for granted. */
static void add_unchecked(dc_run_ref run, dc_text *text) {
    dc_html_list list = {text, FEW_REASONS};
    dc_page_scope scope = {run.id};
    dc_text *item;
    DC_HTML(text, "<div class=\"reasons\">");
    for (dc_rows *row = dc_query_page(run.store, DC_PAGE_SKIPS, scope); dc_rows_next(row);)
        if ((item = dc_html_item(&list)))
            DC_HTML(item, "<span class=\"badge {}\">{}</span> {}: {}{}",
                    dc_row_text(row, "verdict"), dc_row_text(row, "verdict"),
                    dc_html_count(dc_row_int(row, "cases"), "case").text,
                    dc_row_is(row, "verdict", "xpass") ? "listed as failing: " : "",
                    dc_row_text(row, "reason"));
    dc_html_end(&list, "filter the cases below by verdict");
    for (dc_rows *row = dc_query_page(run.store, DC_PAGE_UNCHECKED, scope); dc_rows_next(row);)
        DC_HTML(text,
                "<p><span class=\"badge {}\">{}</span> the check <b>{}</b>, in {} that passed\n",
                dc_row_text(row, "verdict"), dc_row_text(row, "verdict"), dc_row_text(row, "name"),
                dc_html_count(dc_row_int(row, "cases"), "case").text);
    DC_HTML(text, "</div>\n");
}

void dc_html_heading(dc_run_ref run, const dc_rows *row, const dc_changes *changes, dc_text *text) {
    add_banner(run, row, changes, text);
    if (!dc_row_text(row, "verdict"))
        DC_HTML(text, "<p class=\"notice\"><b>This run did not finish.</b> It was interrupted, or "
                      "is still going. The cases that it did not reach are not on this page.\n");
    dc_html_sweep(run, text);
    add_simulated(run, text);
    add_unchecked(run, text);
}
