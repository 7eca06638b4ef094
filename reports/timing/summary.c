#include "reports/timing/summary.h"

static const dc_verdict gravity[] = {DC_FAIL,    DC_ERROR, DC_XPASS, DC_INCONCLUSIVE,
                                     DC_ALLOWED, DC_XFAIL, DC_SKIP,  DC_PASS};

static void count_verdict(const dc_rows *row, dc_timing_summary *summary) {
    for (int i = 0; i < DC_COUNT(gravity); i++)
        summary->verdicts[gravity[i]] += dc_row_is(row, "verdict", dc_verdict_names[gravity[i]]);
}

dc_timing_summary dc_summarise_timing(dc_store *store, int64_t run_id) {
    dc_timing_summary summary = {0};
    int64_t timed = 0;
    dc_rows *row;
    for (row = dc_store_query(store, DC_QUERY_TIMINGS, run_id); dc_rows_next(row);) {
        bool is_timed = dc_row_is(row, "verdict", "pass");
        if (!is_timed)
            count_verdict(row, &summary);
        timed += is_timed;
        summary.untimed += !is_timed;
        summary.broken += dc_in_list("fail,error", dc_row_words(row, "verdict"));
        summary.has_counts |= dc_row_is(row, "unit", "instructions") && dc_row_int(row, "samples");
        if (!dc_row_int(row, "checked"))
            summary.unchecked =
                dc_row_text(row, "op") ? "custom has no oracle" : "the command has no --op";
    }
    for (row = dc_store_query(store, DC_QUERY_TIMING_FINDINGS, run_id); dc_rows_next(row);) {
        count_verdict(row, &summary);
        summary.gates++;
    }
    summary.verdicts[DC_PASS] += summary.gates ? 0 : timed;
    return summary;
}

static bool visit_row(const dc_rows *row, bool is_gate, dc_entry_visitor *visit, void *user) {
    dc_text name = {0};
    dc_text detail = {0};
    dc_add_point_name(row, is_gate ? dc_row_text(row, "axis") : NULL, dc_row_text(row, "dtype"),
                      &name);
    if (is_gate) {
        dc_add_gate_detail(row, &detail);
    } else {
        dc_text_add(&name, "%s", dc_row_int(row, "rival") ? " (against)" : "");
        dc_text_add(&detail, "%s", dc_row_words(row, "reason"));
    }
    visit(user,
          &(dc_timing_entry){dc_row_words(row, "verdict"), is_gate ? dc_gate_heading(row) : NULL,
                             dc_text_get(&name), dc_text_get(&detail)});
    bool failed = name.failed || detail.failed;
    dc_text_free(&name);
    dc_text_free(&detail);
    return !failed;
}

bool dc_visit_timing(dc_store *store, int64_t run_id, bool gates, dc_entry_visitor *visit,
                     void *user) {
    dc_query query = gates ? DC_QUERY_TIMING_FINDINGS : DC_QUERY_TIMINGS;
    bool is_whole = true;
    for (int i = 0; i < DC_COUNT(gravity) && (gates || gravity[i] != DC_PASS); i++)
        for (dc_rows *row = dc_store_query(store, query, run_id); dc_rows_next(row);)
            if (dc_row_is(row, "verdict", dc_verdict_names[gravity[i]]))
                is_whole &= visit_row(row, gates, visit, user);
    return is_whole;
}
