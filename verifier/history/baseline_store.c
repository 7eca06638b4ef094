#include "verifier/history/baseline_store.h"

#include "verifier/store/database.h"

const char *const dc_baseline_outcome_names[] = {"mismatch", "missing",    "refused", "changed",
                                                 "added",    "uncompared", "match",   NULL};

static int gravity(dc_verdict verdict) {
    return verdict == DC_FAIL ? 3 : verdict == DC_ERROR ? 2 : verdict != DC_PASS;
}

bool dc_read_baseline_summary(dc_store *store, int64_t run_id, dc_baseline_summary *summary) {
    *summary = (dc_baseline_summary){0};
    bool found = false;
    for (dc_rows *row =
             dc_db_query(store, "SELECT * FROM baselines WHERE run_id = ? ORDER BY reason", run_id);
         dc_rows_next(row); found = true) {
        dc_verdict verdict = dc_row_is(row, "verdict", "pass")    ? DC_PASS
                             : dc_row_is(row, "verdict", "fail")  ? DC_FAIL
                             : dc_row_is(row, "verdict", "error") ? DC_ERROR
                                                                  : DC_INCONCLUSIVE;
        const char *reason = dc_row_text(row, "reason");
        summary->absent += dc_row_int(row, "absent");
        if (found && gravity(verdict) < gravity(summary->verdict))
            continue;
        dc_print(summary->file, sizeof summary->file, "%s", dc_row_text(row, "file"));
        dc_print(summary->reason, sizeof summary->reason, "%s", reason ? reason : "");
        summary->updating = dc_row_int(row, "updating");
        summary->verdict = verdict;
    }
    if (!found)
        return false;
    for (dc_rows *row =
             dc_db_query(store,
                         "SELECT outcome, count(*) AS cases FROM results"
                         " JOIN baseline_checks USING (result_id) WHERE run_id = ? GROUP BY 1",
                         run_id);
         dc_rows_next(row);)
        for (int i = 0; i < DC_BASELINE_OUTCOMES; i++)
            if (dc_row_is(row, "outcome", dc_baseline_outcome_names[i]))
                summary->counts[i] = dc_row_int(row, "cases");
    /* One shard may be left with nothing that has bits, but not all of them. */
    if (summary->verdict == DC_PASS && !summary->updating && !summary->counts[DC_BASELINE_MATCH] &&
        !dc_db_number(store, "SELECT shards > 1 AND only_shard >= 0 FROM sweeps WHERE run_id = ?",
                      run_id)) {
        summary->verdict = DC_INCONCLUSIVE;
        dc_print(summary->reason, sizeof summary->reason, "no case's bits could be compared");
    }
    return true;
}

dc_rows *dc_query_baseline(dc_store *store, int64_t run_id, bool all) {
    return dc_db_ask(
        store,
        "SELECT * FROM results JOIN baseline_checks USING (result_id)"
        " JOIN platforms USING (platform_id) WHERE run_id = ?1 AND (?2 OR outcome <> 'match')"
        " ORDER BY instr('mismatch missing refused changed added uncompared match ',"
        "  iif(outcome = 'match', ' match ', outcome)), kernel, result_id",
        "ii", run_id, (int64_t)all);
}

dc_verdict dc_baseline_verdict(dc_store *store, int64_t run_id, dc_verdict verdict) {
    dc_baseline_summary summary;
    return dc_read_baseline_summary(store, run_id, &summary) &&
                   gravity(summary.verdict) > gravity(verdict)
               ? summary.verdict
               : verdict;
}

dc_status dc_store_set_baseline(dc_store *store, int64_t run_id, const dc_baseline_summary *summary,
                                const dc_items *findings, dc_error *error) {
    dc_db_begin(store);
    dc_db_run(store, "DELETE FROM baselines WHERE run_id = ?", "i", run_id);
    dc_db_run(store, "INSERT INTO baselines VALUES (?, ?, ?, ?, ?, ?, NULL)", "ititti", run_id,
              summary->file, (int64_t)summary->updating, dc_verdict_names[summary->verdict],
              summary->reason, summary->absent);
    for (int i = 0; i < findings->count; i++) {
        const dc_baseline_finding *finding = findings->at[i];
        dc_db_run(store, "INSERT OR REPLACE INTO baseline_checks VALUES (?, ?, ?)", "itt",
                  finding->result_id, dc_baseline_outcome_names[finding->outcome], finding->detail);
    }
    return dc_db_end(store, error);
}
