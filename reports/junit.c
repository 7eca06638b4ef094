/* The JUnit report: a test for each case, and one for each planted fault. */
#include "reports/junit.h"

#include "reports/details.h"
#include "reports/escape.h"
#include "reports/history/baseline.h"
#include "reports/reports.h"
#include "reports/sweep.h"
#include "reports/timing/timing.h"

#include <inttypes.h>
#include <math.h>

static void add_attribute(dc_text *xml, const char *name, const char *value) {
    dc_text_add(xml, " %s=\"", name);
    dc_text_add_escaped(xml, DC_FOR_XML, value);
    dc_text_add(xml, "\"");
}

void dc_junit_add_test(dc_junit_suite *j, const char *classname, const char *name,
                       const char *element, const char *type, const char *message,
                       const char *details) {
    j->tests++;
    dc_text_add(&j->body, "    <testcase");
    add_attribute(&j->body, "classname", classname);
    add_attribute(&j->body, "name", name);
    if (!element) {
        dc_text_add(&j->body, "/>\n");
        return;
    }
    ++*(*element == 'f' ? &j->failures : *element == 'e' ? &j->errors : &j->skipped);
    dc_text_add(&j->body, ">\n      <%s", element);
    add_attribute(&j->body, "type", type);
    add_attribute(&j->body, "message", message);
    dc_text_add(&j->body, ">");
    dc_text_add_escaped(&j->body, DC_FOR_XML, details);
    dc_text_add(&j->body, "</%s>\n    </testcase>\n", element);
}

/* What would give the run a status other than 0 is a failure or an error. */
static const char *element_for(const dc_rows *row, bool strict, bool open_check) {
    if (dc_row_is(row, "verdict", "fail") || (strict && dc_row_is(row, "verdict", "xpass")))
        return "failure";
    bool unchecked = dc_row_is(row, "verdict", "skip") || dc_row_is(row, "verdict", "inconclusive");
    if (dc_row_is(row, "verdict", "error") || (strict && (unchecked || open_check)))
        return "error";
    return unchecked || dc_row_is(row, "verdict", "xfail") ? "skipped" : NULL;
}

static void add_case(dc_junit_suite *j, dc_store *store, const dc_rows *row, bool strict) {
    char message[1200] = "";
    bool open_check = false;
    dc_rows *check = dc_store_query(store, DC_QUERY_CHECKS, dc_row_int(row, "result_id"));
    while (dc_rows_next(check)) {
        bool open = dc_row_is(check, "verdict", "inconclusive");
        open_check |= open;
        if (open || dc_row_is(check, "verdict", "fail"))
            dc_append(message, sizeof message, ", ", "%s %s", dc_row_text(check, "name"),
                      open ? "is inconclusive" : "fails");
    }
    if (dc_row_text(row, "reason"))
        dc_append(message, sizeof message, "; ", "%s", dc_row_text(row, "reason"));
    if (dc_row_text(row, "cause"))
        dc_append(message, sizeof message, "; ", "cause: %s", dc_row_text(row, "cause"));

    const char *element = element_for(row, strict && !dc_row_int(row, "round"), open_check);
    dc_text name = {0};
    dc_text details = {0};
    dc_add_case_name(row, &name);
    if (!name.length)
        dc_text_add(&name, "repeats");
    if (dc_row_text(row, "model"))
        dc_text_add(&name, " on %s", dc_row_text(row, "device"));
    if (dc_row_text(row, "launcher"))
        dc_text_add(&name, " with %s, on the platform %s", dc_row_words(row, "library"),
                    dc_row_words(row, "platform_id"));
    if (dc_row_int(row, "round"))
        dc_text_add(&name, " in round %" PRId64, dc_row_int(row, "round"));
    if (element)
        dc_add_details(store, row, false, &details);
    dc_junit_add_test(j, dc_row_text(row, "kernel"), dc_text_get(&name), element,
                      dc_row_text(row, "verdict"), message, dc_text_get(&details));
    dc_text_free_part(&name, &j->body);
    dc_text_free_part(&details, &j->body);
}

static void add_planted(dc_junit_suite *j, const dc_rows *row) {
    bool skipped = dc_row_int(row, "skipped");
    dc_junit_add_test(j, dc_row_text(row, "kernel"), "the planted fault is caught",
                      dc_row_int(row, "caught") ? NULL
                      : skipped                 ? "skipped"
                                                : "failure",
                      skipped ? "skip" : "missed",
                      skipped ? "none of its cases ran" : "no case failed with the expected cause",
                      dc_row_text(row, "cause"));
}

static void add_gaps(dc_junit_suite *j, dc_store *store, int64_t run_id) {
    for (dc_rows *row = dc_store_query(store, DC_QUERY_SHARDS, run_id); dc_rows_next(row);) {
        char name[64];
        dc_text words = {0};
        if (dc_row_is(row, "state", "finished"))
            continue;
        dc_print(name, sizeof name, "shard %" PRId64 " of %" PRId64, dc_row_int(row, "shard"),
                 dc_row_int(row, "shards"));
        dc_text_add(&words, "%s ", name);
        dc_add_shard_state(row, &words);
        dc_junit_add_test(j, "detcheck", name, "error", dc_row_text(row, "state"),
                          dc_text_get(&words), NULL);
        dc_text_free_part(&words, &j->body);
    }
}

static void add_counts(dc_text *xml, dc_junit_suite counts, double seconds) {
    dc_text_add(xml,
                " tests=\"%" PRId64 "\" failures=\"%" PRId64 "\" errors=\"%" PRId64
                "\" skipped=\"%" PRId64 "\" time=\"%.3f\"",
                counts.tests, counts.failures, counts.errors, counts.skipped,
                isfinite(seconds) ? seconds : 0);
}

static void add_property(dc_text *xml, const char *name, const char *value) {
    dc_text_add(xml, "      <property");
    add_attribute(xml, "name", name);
    add_attribute(xml, "value", value);
    dc_text_add(xml, "/>\n");
}

void dc_report_junit(dc_store *store, int64_t run_id, dc_text *report) {
    dc_rows *run = dc_store_query(store, DC_QUERY_RUNS, run_id);
    if (!dc_rows_next(run))
        return;
    dc_junit_suite j = {0};
    dc_rows *row;
    for (row = dc_store_query(store, DC_QUERY_CASES, run_id); dc_rows_next(row);)
        add_case(&j, store, row, dc_row_int(run, "strict"));
    for (row = dc_store_query(store, DC_QUERY_PLANTED, run_id); dc_rows_next(row);)
        add_planted(&j, row);
    add_gaps(&j, store, run_id);
    dc_junit_timing(&j, store, run_id);
    dc_text baseline = {0};
    dc_junit_suite held = dc_junit_baseline(store, run_id, &baseline);
    /* Otherwise a run that was cut short, or checked nothing, would show green. */
    if (!dc_row_text(run, "verdict") && !j.errors)
        dc_junit_add_test(&j, "detcheck", "the run finished", "error", "interrupted",
                          "the cases that it did not reach were not checked", NULL);
    if (dc_row_int(run, "exit_status") && !j.failures && !j.errors && !held.failures &&
        !held.errors)
        dc_junit_add_test(&j, "detcheck", "something was checked", "error", "inconclusive",
                          dc_is_timed_run(store, run_id)
                              ? "a gate is inconclusive, or nothing was timed"
                              : "every case was skipped or inconclusive",
                          NULL);

    dc_text_add(report, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites");
    add_counts(report,
               (dc_junit_suite){{0},
                                j.tests + held.tests,
                                j.failures + held.failures,
                                j.errors + held.errors,
                                j.skipped + held.skipped},
               dc_row_real(run, "seconds"));
    dc_text_add(report, ">\n  <testsuite");
    add_attribute(report, "name",
                  dc_row_text(run, "suite") ? dc_row_text(run, "suite") : "detcheck");
    add_counts(report, j, dc_row_real(run, "seconds"));
    dc_text_add(report, " timestamp=\"%.19s\">\n    <properties>\n", dc_row_words(run, "started"));
    add_property(report, "seed", dc_row_text(run, "seed"));
    for (row = dc_store_query(store, DC_QUERY_ENVIRONMENT, run_id); dc_rows_next(row);)
        add_property(report, dc_row_text(row, "name"), dc_row_text(row, "value"));
    dc_text_add(report, "    </properties>\n%s  </testsuite>\n%s</testsuites>\n",
                dc_text_get(&j.body), dc_text_get(&baseline));
    dc_text_free_part(&baseline, report);
    dc_text_free_part(&j.body, report);
}
