#include "reports/history/baseline.h"

#include "reports/history/words.h"

enum { FEW_FINDINGS = 10 };

static void add_name(const dc_rows *row, dc_text *text) {
    dc_text_add(text, "%s ", dc_row_words(row, "kernel"));
    size_t before = text->length;
    dc_add_case_name(row, text);
    dc_text_add(text, "%s(case %s)", text->length > before ? " " : "",
                dc_row_words(row, "case_id"));
}

static void add_findings(const dc_page *page, const dc_baseline_summary *summary) {
    int64_t shown[DC_BASELINE_OUTCOMES] = {0};
    for (dc_rows *row = dc_query_baseline(page->store, page->run_id, false); dc_rows_next(row);) {
        int outcome = 0;
        while (outcome < DC_BASELINE_MATCH &&
               !dc_row_is(row, "outcome", dc_baseline_outcome_names[outcome]))
            outcome++;
        const char *name = dc_baseline_outcome_names[outcome];
        int64_t most = page->verbose ? INT64_MAX : outcome == DC_BASELINE_ADDED ? 0 : FEW_FINDINGS;
        if (most > 1 && !page->verbose && (outcome == DC_BASELINE_UNCOMPARED || *summary->reason))
            most = 3;
        int64_t rank = shown[outcome]++;
        if (most && rank == most)
            dc_text_add_line(page->text, "%s: and %" PRId64 " more; --verbose shows all", name,
                             summary->counts[outcome] - most);
        if (rank >= most)
            continue;
        dc_text words = {0};
        add_name(row, &words);
        dc_page_word(page, outcome == DC_BASELINE_MISMATCH ? DC_RED : DC_YELLOW, name);
        dc_text_add_line(page->text, ": %s%s%s", dc_text_get(&words),
                         dc_row_text(row, "detail") ? ": " : "", dc_row_words(row, "detail"));
        dc_text_free_part(&words, page->text);
    }
}

void dc_page_baseline(const dc_page *page) {
    dc_baseline_summary summary;
    dc_text counts = {0};
    if (!dc_read_baseline_summary(page->store, page->run_id, &summary))
        return;
    add_findings(page, &summary);
    dc_add_baseline_summary(&summary, &counts);
    dc_text_add_line(page->text, "baseline %s: %s", summary.file, dc_text_get(&counts));
    if (*summary.reason)
        dc_text_add_line(page->text, "  %s", summary.reason);
    if (!summary.updating && (summary.counts[DC_BASELINE_MISMATCH] ||
                              summary.counts[DC_BASELINE_MISSING] || summary.absent))
        dc_text_add_line(page->text, "  if that is intended, run again with --update-baseline");
    dc_text_add(page->text, "\n");
    dc_text_free_part(&counts, page->text);
}

void dc_baseline_tally(dc_store *store, int64_t run_id, char *line, size_t size) {
    dc_baseline_summary summary;
    if (!dc_read_baseline_summary(store, run_id, &summary) || summary.verdict == DC_PASS)
        return;
    int64_t mismatches = summary.counts[DC_BASELINE_MISMATCH];
    if (mismatches)
        dc_append(line, size, ", ", "%" PRId64 " differ%s from the baseline", mismatches,
                  mismatches == 1 ? "s" : "");
    else
        dc_append(line, size, ", ", "the baseline was not %s",
                  summary.updating ? "written" : "checked in full");
}

json_t *dc_json_baseline(dc_store *store, int64_t run_id) {
    dc_baseline_summary summary;
    if (!dc_read_baseline_summary(store, run_id, &summary))
        return json_null();
    json_t *totals = json_object();
    json_t *cases = json_array();
    for (int i = 0; i < DC_BASELINE_OUTCOMES; i++)
        dc_json_set(&totals, dc_baseline_outcome_names[i], json_integer(summary.counts[i]));
    dc_json_set(&totals, "absent", json_integer(summary.absent));
    for (dc_rows *row = dc_query_baseline(store, run_id, false); dc_rows_next(row);)
        dc_json_append(&cases, json_pack("{so so so so so}", "id",
                                         dc_json_text(dc_row_text(row, "case_id")), "kernel",
                                         dc_json_text(dc_row_text(row, "kernel")), "device",
                                         dc_json_text(dc_row_text(row, "device")), "outcome",
                                         dc_json_text(dc_row_text(row, "outcome")), "detail",
                                         dc_json_text(dc_row_text(row, "detail"))));
    return json_pack("{so sb ss so so so}", "file", dc_json_text(summary.file), "updating",
                     summary.updating, "verdict", dc_verdict_names[summary.verdict], "reason",
                     dc_json_filled(summary.reason), "totals", totals, "cases", cases);
}

static const char *element_for(const dc_rows *row) {
    if (dc_row_is(row, "outcome", "mismatch"))
        return "failure";
    if (dc_row_is(row, "outcome", "missing"))
        return "error";
    return dc_row_is(row, "outcome", "refused") || dc_row_is(row, "outcome", "uncompared")
               ? "skipped"
               : NULL;
}

dc_junit_suite dc_junit_baseline(dc_store *store, int64_t run_id, dc_text *xml) {
    dc_junit_suite suite = {0};
    dc_baseline_summary summary;
    if (!dc_read_baseline_summary(store, run_id, &summary))
        return suite;
    for (dc_rows *row = dc_query_baseline(store, run_id, true); dc_rows_next(row);) {
        dc_text name = {0};
        add_name(row, &name);
        if (dc_row_text(row, "model") || dc_row_text(row, "launcher"))
            dc_text_add(&name, " on the platform %s", dc_row_words(row, "platform_id"));
        dc_junit_add_test(&suite, "baseline", dc_text_get(&name), element_for(row), "baseline",
                          dc_row_text(row, "detail"), NULL);
        dc_text_free_part(&name, &suite.body);
    }
    if (*summary.reason)
        dc_junit_add_test(&suite, "baseline", summary.file, "error", "baseline", summary.reason,
                          NULL);
    dc_text_add(xml,
                "  <testsuite name=\"baseline\" tests=\"%" PRId64 "\" failures=\"%" PRId64
                "\" errors=\"%" PRId64 "\" skipped=\"%" PRId64 "\">\n%s  </testsuite>\n",
                suite.tests, suite.failures, suite.errors, suite.skipped, dc_text_get(&suite.body));
    dc_text_free_part(&suite.body, xml);
    return suite;
}
