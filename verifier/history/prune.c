#include "verifier/history/prune.h"

#include "verifier/store/database.h"

/* The pause is longer than SQLite's between two tries for a lock. */
enum { CASES_AT_ONCE = 10000, PAUSE_MILLISECONDS = 120 };

static int64_t bytes_of(dc_store *store) {
    return dc_rows_number(dc_db_statement(
        store, "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"));
}

static dc_status find_old(dc_store *store, const dc_retention *retention, dc_pool *pool,
                          dc_items *old, dc_error *error) {
    dc_rows *row = dc_db_ask(
        store,
        "SELECT *, (SELECT count(*) FROM results WHERE results.run_id = r.run_id) AS cases FROM ("
        " SELECT runs.*, total(finished IS NOT NULL AND run_id NOT IN (SELECT run_id"
        "   FROM sweep_shards WHERE state IN ('missing', 'unfinished')))"
        "  OVER (PARTITION BY suite, iif(shards > 1, only_shard, NULL),"
        "   run_id IN " DC_SQL_TIMED_RUNS " ORDER BY started DESC, run_id DESC"
        "  ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS newer"
        " FROM runs LEFT JOIN sweeps USING (run_id)) AS r"
        " WHERE newer >= ?1 AND (?1 = 0 OR run_id <> (" DC_SQL_LAST_RUN ")) AND (?2 = 0 OR"
        "  (julianday('now') - julianday(coalesce(finished, started))) * 86400 > ?2)"
        " ORDER BY started, run_id",
        "ir", retention->keep, retention->seconds);
    while (dc_rows_next(row)) {
        dc_old_run run = {dc_row_int(row, "run_id"), dc_row_int(row, "cases"),
                          dc_row_copy(pool, row, "suite"), dc_row_copy(pool, row, "started"),
                          dc_row_copy(pool, row, "verdict")};
        DC_TRY(dc_items_add(pool, old, dc_pool_copy(pool, &run, sizeof run), error));
    }
    return dc_store_end_reading(store, error);
}

static bool has_live_run(dc_store *store) {
    bool live = false;
    for (dc_rows *row = dc_db_statement(store, "SELECT run_id FROM runs WHERE finished IS NULL");
         !live && dc_rows_next(row);)
        live = dc_run_is_live(store, dc_row_int(row, "run_id"));
    return live;
}

/* A large run goes in parts, so that no writer waits long. In between it reads as interrupted, and
 * as no sweep that could be resumed. */
static dc_status remove_run(dc_store *store, int64_t run_id, bool *live, dc_error *error) {
    dc_db_begin(store);
    *live = dc_run_is_live(store, run_id);
    while (!*live) {
        dc_db_run(store,
                  "DELETE FROM results WHERE result_id IN"
                  " (SELECT result_id FROM results WHERE run_id = ? ORDER BY 1 LIMIT ?)",
                  "ii", run_id, (int64_t)CASES_AT_ONCE);
        if (store->failure || sqlite3_changes(store->db) < CASES_AT_ONCE) {
            dc_db_run(store, "DELETE FROM runs WHERE run_id = ?", "i", run_id);
            break;
        }
        dc_db_run(store, "DELETE FROM sweeps WHERE run_id = ?", "i", run_id);
        dc_db_run(store,
                  "UPDATE runs SET finished = NULL, verdict = NULL, exit_status = NULL"
                  " WHERE run_id = ?",
                  "i", run_id);
        DC_TRY(dc_db_end(store, error));
        sqlite3_sleep(PAUSE_MILLISECONDS);
        dc_db_begin(store);
    }
    return dc_db_end(store, error);
}

/* Rewriting a large file can take longer than a writer waits for it. */
static dc_status shrink(dc_store *store, dc_pruning *pruning, dc_error *error) {
    dc_db_begin(store);
    dc_db_run(store,
              "DELETE FROM outputs WHERE hash IN"
              " (SELECT hash FROM outputs EXCEPT SELECT output_hash FROM patterns)",
              "");
    dc_db_run(store,
              "DELETE FROM platforms WHERE platform_id NOT IN (SELECT platform_id FROM results)",
              "");
    DC_TRY(dc_db_end(store, error));
    bool worthwhile =
        pruning->removed.count || dc_rows_number(dc_db_statement(store, "PRAGMA freelist_count"));
    bool in_use = worthwhile && has_live_run(store);
    DC_TRY(dc_store_end_reading(store, error));
    dc_error why_not;
    if (in_use)
        dc_print(pruning->unshrunk, sizeof pruning->unshrunk, "a run is being written to it");
    else if (worthwhile && dc_db_vacuum(store, &why_not) != DC_OK)
        dc_print(pruning->unshrunk, sizeof pruning->unshrunk, "%s", why_not.message);
    return DC_OK;
}

dc_status dc_prune_store(dc_store *store, const dc_retention *retention, dc_pruning *pruning,
                         dc_error *error) {
    dc_items old = {0};
    *pruning = (dc_pruning){.bytes_before = bytes_of(store)};
    DC_TRY(find_old(store, retention, &pruning->pool, &old, error));
    for (int i = 0; i < old.count; i++) {
        dc_old_run *run = old.at[i];
        bool live = retention->dry_run && dc_run_is_live(store, run->id);
        DC_TRY(retention->dry_run ? dc_store_end_reading(store, error)
                                  : remove_run(store, run->id, &live, error));
        DC_TRY(
            dc_items_add(&pruning->pool, live ? &pruning->spared : &pruning->removed, run, error));
    }
    if (!retention->dry_run)
        DC_TRY(shrink(store, pruning, error));
    pruning->kept = dc_rows_number(dc_db_statement(store, "SELECT count(*) FROM runs")) -
                    (retention->dry_run ? pruning->removed.count : 0);
    pruning->bytes_after = bytes_of(store);
    return dc_store_end_reading(store, error);
}
