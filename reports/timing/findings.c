#include "reports/timing/timing.h"

#include <math.h>

enum { FEW_PASSES = 8, FEW_UNTIMED = 8 };

void dc_add_gate_detail(const dc_rows *row, dc_text *text) {
    bool is_judged = dc_row_text(row, "value") && !dc_row_is(row, "verdict", "skip");
    const char *detail = dc_row_words(row, "detail");
    /* The interval is the value's, so it goes before a remark, which has numbers of its own. */
    const char *remark =
        is_judged && !dc_row_is(row, "kind", "regression") ? strstr(detail, "; ") : NULL;
    dc_text_add(text, "%.*s", (int)(remark ? (size_t)(remark - detail) : strlen(detail)), detail);
    if (!is_judged)
        return;
    if (dc_row_is(row, "unit", "instructions"))
        dc_text_add(text, " (");
    else if (dc_row_text(row, "high") && dc_row_text(row, "low"))
        dc_text_add(text, " (%.3f to %.3f at 99%% confidence; ", dc_row_real(row, "low"),
                    dc_row_real(row, "high"));
    else
        dc_text_add(text, " (too few samples for an interval; ");
    dc_text_add(text, "the limit is %g)%s", dc_row_real(row, "threshold"), remark ? remark : "");
}

const char *dc_gate_heading(const dc_rows *row) {
    bool holds = dc_row_is(row, "verdict", "fail") || dc_row_is(row, "verdict", "allowed");
    bool lacks = dc_row_is(row, "verdict", "pass");
    if (dc_row_is(row, "kind", "scaling"))
        return holds ? "no scaling" : "scaling";
    if (dc_row_is(row, "kind", "cliff"))
        return lacks ? "no cliff" : "cliff";
    return lacks ? "no regression" : "regression";
}

static void add_finding(const dc_page *page, const dc_rows *row) {
    const char *verdict = dc_row_words(row, "verdict");
    dc_text words = {0};
    dc_add_point_name(row, dc_row_text(row, "axis"), false, &words);
    dc_text_add(&words, ": ");
    dc_add_gate_detail(row, &words);
    dc_page_word(page, dc_verdict_colour(verdict), verdict);
    dc_text_add_line(page->text, ", %s: %s", dc_gate_heading(row), dc_text_get(&words));
    dc_text_free_part(&words, page->text);
}

static void add_untimed(const dc_page *page, const dc_rows *row) {
    const char *verdict = dc_row_words(row, "verdict");
    dc_text name = {0};
    dc_add_point_name(row, NULL, false, &name);
    dc_page_word(page, dc_verdict_colour(verdict), verdict);
    dc_text_add_line(page->text, ", not timed: %s%s: %s", dc_text_get(&name),
                     dc_row_int(row, "rival") ? " (against)" : "", dc_row_words(row, "reason"));
    dc_text_free_part(&name, page->text);
}

static void add_remarks(const dc_page *page) {
    int64_t untimed = 0;
    bool is_bare = false;
    bool lacks_oracle = false;
    bool has_costs = false;
    for (dc_rows *row = dc_store_query(page->store, DC_QUERY_TIMINGS, page->run_id);
         dc_rows_next(row);) {
        if (!dc_row_is(row, "verdict", "pass") && (untimed++ < FEW_UNTIMED || page->verbose))
            add_untimed(page, row);
        is_bare |= !dc_row_text(row, "op");
        lacks_oracle |= dc_row_text(row, "op") && !dc_row_int(row, "checked");
        has_costs |= dc_row_text(row, "cost") && !dc_is_in_row_of_curve(page, row);
    }
    if (untimed > FEW_UNTIMED && !page->verbose)
        dc_text_add_line(page->text,
                         "and %" PRId64 " more points were not timed; --verbose lists them",
                         untimed - FEW_UNTIMED);
    if (has_costs)
        dc_text_add_line(page->text, "note: `relative` is to the fastest kernel whose bits may "
                                     "vary, or without one to the fastest");
    if (is_bare || lacks_oracle)
        dc_text_add_line(page->text, "note: the outputs were not checked, since %s",
                         is_bare ? "the command has no --op" : "`custom` has no oracle");
}

/* Counts say something either way, as that one reduction retries and another does not. */
static bool is_routine(const dc_rows *row) {
    return dc_row_is(row, "verdict", "pass") && !dc_row_is(row, "unit", "instructions");
}

void dc_page_timing_findings(const dc_page *page) {
    int64_t passes = 0;
    int64_t skips = 0;
    dc_rows *row;
    for (row = dc_store_query(page->store, DC_QUERY_TIMING_FINDINGS, page->run_id);
         dc_rows_next(row);)
        passes += is_routine(row);
    bool lists_passes = passes <= FEW_PASSES || page->verbose;
    for (row = dc_store_query(page->store, DC_QUERY_TIMING_FINDINGS, page->run_id);
         dc_rows_next(row);)
        if (dc_row_is(row, "verdict", "skip") ? !skips++ || page->verbose
                                              : lists_passes || !is_routine(row))
            add_finding(page, row);
    if (skips > 1 && !page->verbose)
        dc_text_add_line(page->text, "%" PRId64 " more gate%s skipped; --verbose lists them",
                         skips - 1, skips > 2 ? "s were" : " was");
    if (!lists_passes)
        dc_text_add_line(page->text, "%" PRId64 " other gates held; --verbose lists them", passes);
    add_remarks(page);
}

void dc_timing_tally(dc_store *store, int64_t run_id, char *line, size_t size) {
    static const char *const verdicts[] = {"pass", "fail", "allowed", "inconclusive"};
    static const char *const words[] = {"held", "failed", "allowed", "inconclusive"};
    int64_t points = 0;
    int64_t simulated = 0;
    int64_t timed = 0;
    int64_t counted = 0;
    int64_t gates[DC_COUNT(verdicts)] = {0};
    dc_rows *row;
    for (row = dc_store_query(store, DC_QUERY_TIMINGS, run_id); dc_rows_next(row); points++) {
        bool is_simulated = dc_row_is(row, "unit", "instructions");
        simulated += is_simulated;
        *(is_simulated ? &counted : &timed) += dc_row_int(row, "samples") > 0;
    }
    for (row = dc_store_query(store, DC_QUERY_TIMING_FINDINGS, run_id); dc_rows_next(row);)
        for (int i = 0; i < DC_COUNT(verdicts); i++)
            gates[i] += dc_row_is(row, "verdict", verdicts[i]);
    if (points)
        dc_append(line, size, "; ", "%" PRId64 " of %" PRId64 " point%s %s",
                  simulated == points ? counted : timed, points, dc_plural(points),
                  simulated == points ? "counted" : "timed");
    if (counted && simulated < points)
        dc_append(line, size, " ", "and %" PRId64 " counted", counted);
    for (int i = 0; i < DC_COUNT(verdicts); i++)
        if (gates[i])
            dc_append(line, size, ", ", "%" PRId64 " gate%s %s", gates[i], dc_plural(gates[i]),
                      words[i]);
}

static const char *element_for(const dc_rows *row) {
    return dc_row_is(row, "verdict", "fail")                                           ? "failure"
           : dc_row_is(row, "verdict", "error")                                        ? "error"
           : dc_row_is(row, "verdict", "pass") || dc_row_is(row, "verdict", "allowed") ? NULL
                                                                                       : "skipped";
}

void dc_junit_timing(dc_junit_suite *j, dc_store *store, int64_t run_id) {
    static const dc_query queries[] = {DC_QUERY_TIMINGS, DC_QUERY_TIMING_FINDINGS};
    for (int is_gate = 0; is_gate < DC_COUNT(queries); is_gate++)
        for (dc_rows *row = dc_store_query(store, queries[is_gate], run_id); dc_rows_next(row);) {
            dc_text name = {0};
            dc_text message = {0};
            dc_text_add(&name, "%s of ",
                        is_gate                    ? dc_row_words(row, "kind")
                        : dc_row_int(row, "rival") ? "time, to compare,"
                                                   : "time");
            dc_add_point_name(
                row, is_gate && dc_row_is(row, "kind", "cliff") ? dc_row_text(row, "axis") : NULL,
                true, &name);
            if (is_gate)
                dc_add_gate_detail(row, &message);
            else
                dc_text_add(&message, "%s", dc_row_words(row, "reason"));
            dc_junit_add_test(j, dc_row_words(row, "kernel"), dc_text_get(&name), element_for(row),
                              dc_row_words(row, "verdict"), dc_text_get(&message), NULL);
            dc_text_free_part(&name, &j->body);
            dc_text_free_part(&message, &j->body);
        }
}
