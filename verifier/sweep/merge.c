#include "verifier/sweep/merge.h"

#include "verifier/history/baseline_store.h"
#include "verifier/store/database.h"
#include "verifier/suite/run.h"
#include "verifier/sweep/copy.h"

/* Without an id, shards further apart than this are of different nights. */
#define DAYS_BETWEEN_SHARDS "0.5"

#define MERGED " FROM sweeps WHERE only_shard IS NULL"

static int64_t add_run(dc_store *store, const dc_piece *piece, const char *uuid) {
    dc_db_run(store,
              "INSERT INTO runs (uuid, command, suite, seed, strict, started)"
              " VALUES (?, ?, ?, ?, ?, coalesce(?, " DC_SQL_NOW "))",
              "ttttit", uuid, piece->command, piece->suite, piece->seed, piece->strict,
              piece->started);
    return sqlite3_last_insert_rowid(store->db);
}

static int64_t merge_whole(dc_store *store, dc_store *from, const dc_piece *piece) {
    dc_rows *row =
        dc_db_ask(store, "SELECT run_id, " DC_SQL_REVISION " AS revision FROM runs WHERE uuid = ?",
                  "t", piece->uuid);
    int64_t run_id = dc_rows_next(row) ? dc_row_int(row, "run_id") : 0;
    if (run_id && (dc_row_int(row, "revision") >= piece->revision || dc_run_is_live(store, run_id)))
        return run_id;
    run_id = run_id ? run_id : add_run(store, piece, piece->uuid);
    dc_db_run(store,
              "UPDATE runs SET finished = ?1, verdict = ?2, exit_status = iif(?2 IS NULL, NULL, ?3)"
              " WHERE run_id = ?4",
              "ttii", piece->finished, piece->verdict, piece->exit_status, run_id);
    dc_copy_rows((dc_run_ref){from, piece->run_id}, (dc_run_ref){store, run_id}, DC_WHOLE_RUN);
    return run_id;
}

/* A run has room for a shard if it lacks that one, or if the earlier of the two did not finish.
 * One with a failure is filled first, or a lucky second try would leave it behind. */
static int64_t find_by_time(dc_store *store, const dc_piece *piece) {
    return dc_rows_number(dc_db_ask(
        store,
        "SELECT run_id, (SELECT min(max(julianday(?1) - julianday(updated),"
        "  julianday(started) - julianday(?2), 0)) FROM shards WHERE run_id = sweeps.run_id)"
        "  AS days" MERGED " AND sweep_id IS NULL AND plan = ?3 AND days < " DAYS_BETWEEN_SHARDS
        " AND NOT EXISTS (SELECT 1 FROM shards WHERE run_id = sweeps.run_id AND shard = ?4"
        "  AND iif(started < ?1, " DC_SQL_RANK ", ?5) % 2) ORDER BY"
        " (SELECT max(" DC_SQL_RANK ") > 1 FROM shards WHERE run_id = sweeps.run_id) DESC,"
        " days, run_id DESC",
        "tttii", piece->started, piece->updated, piece->plan, piece->shard, piece->rank));
}

static int64_t find_sweep(dc_store *store, const dc_piece *piece) {
    int64_t run_id = dc_rows_number(dc_db_ask(
        store, "SELECT run_id" MERGED " AND run_id IN (SELECT run_id FROM shards WHERE uuid = ?)",
        "t", piece->uuid));
    if (run_id || !piece->sweep_id)
        return run_id ? run_id : find_by_time(store, piece);
    return dc_rows_number(dc_db_ask(store,
                                    "SELECT run_id" MERGED " AND sweep_id = ? AND shards = ?"
                                    " AND coalesce(plan = ?, 1) ORDER BY run_id DESC",
                                    "tit", piece->sweep_id, piece->shards, piece->plan));
}

static int64_t add_sweep(dc_store *store, const dc_piece *piece) {
    dc_hash name = dc_hash_text(dc_hash_bytes((dc_hash){0}, &piece->shards, sizeof piece->shards),
                                piece->uuid ? piece->uuid : piece->sweep_id);
    int64_t run_id = add_run(store, piece, dc_hash_hex(name).text);
    dc_db_run(store, "INSERT INTO sweeps VALUES (?, ?, NULL, ?, NULL, ?)", "itit", run_id,
              piece->sweep_id, piece->shards, piece->command);
    return run_id;
}

/* Of two attempts at a shard, one that found a failure counts, since a lucky second try disproves
 * nothing. Then comes one that finished, and then the later. */
static bool is_news(dc_store *store, int64_t run_id, const dc_piece *piece) {
    return !dc_rows_number(dc_db_ask(store,
                                     "SELECT iif(uuid = ?1, revision >= ?2,"
                                     " (" DC_SQL_RANK ", started, uuid) > (?3, ?4, ?1))"
                                     " FROM shards WHERE run_id = ?5 AND shard = ?6",
                                     "tiitii", piece->uuid, piece->revision, piece->rank,
                                     piece->started, run_id, piece->shard));
}

static int64_t merge_shard(dc_store *store, dc_store *from, const dc_piece *piece) {
    int64_t run_id = find_sweep(store, piece);
    run_id = run_id ? run_id : add_sweep(store, piece);
    if (piece->uuid && is_news(store, run_id, piece)) {
        dc_db_run(store, "UPDATE sweeps SET plan = ? WHERE run_id = ?", "ti", piece->plan, run_id);
        dc_db_run(store,
                  "UPDATE runs SET suite = ?, seed = ?, strict = ?, finished = NULL,"
                  " verdict = NULL, exit_status = NULL WHERE run_id = ?",
                  "ttii", piece->suite, piece->seed, piece->strict, run_id);
        dc_db_run(store,
                  "UPDATE sweeps SET command = ?1 WHERE run_id = ?2 AND NOT EXISTS"
                  " (SELECT 1 FROM shards WHERE run_id = ?2 AND shard < ?3)",
                  "tii", piece->command, run_id, piece->shard);
        dc_copy_rows((dc_run_ref){from, piece->run_id}, (dc_run_ref){store, run_id}, piece->shard);
    }
    /* A shard that was written to this very store moves, unless it may yet be resumed. */
    if (from == store && piece->rank % 2)
        dc_db_run(store,
                  "DELETE FROM runs WHERE run_id = ?1 AND finished IS NOT NULL AND EXISTS"
                  " (SELECT 1 FROM shards WHERE run_id = ?2 AND uuid = ?3)",
                  "iit", piece->run_id, run_id, piece->uuid);
    return run_id;
}

dc_status dc_merge_piece(dc_store *store, dc_store *from, const dc_piece *piece, int64_t *run_id,
                         dc_error *error) {
    bool is_other = from && from != store;
    dc_error of_commit;
    dc_db_begin(store);
    if (is_other)
        dc_db_execute(from, "BEGIN");
    *run_id = piece->shards ? merge_shard(store, from, piece) : merge_whole(store, from, piece);
    dc_status status = is_other ? dc_db_end(from, error) : DC_OK;
    if (status != DC_OK)
        dc_db_ok(store, SQLITE_ABORT);
    dc_status committed = dc_db_end(store, status ? &of_commit : error);
    return status ? status : committed;
}

/* Where the shards differ in a fact, it lists their values. */
static void join_environments(dc_store *store, int64_t run_id) {
    dc_db_run(store, "DELETE FROM environment WHERE run_id = ?", "i", run_id);
    dc_db_run(store,
              "INSERT INTO environment SELECT ?1, name, (SELECT group_concat(value, ' | ') FROM"
              "  (SELECT DISTINCT value FROM shard_environment WHERE run_id = ?1"
              "   AND name = facts.name ORDER BY value))"
              " FROM shard_environment AS facts WHERE run_id = ?1 GROUP BY name"
              " ORDER BY min(rowid)",
              "i", run_id);
}

dc_status dc_settle_merged(dc_store *store, int64_t run_id, dc_error *error) {
    dc_db_begin(store);
    if (dc_db_number(store, "SELECT 1" MERGED " AND run_id = ?", run_id)) {
        join_environments(store, run_id);
        dc_verdict verdict =
            dc_baseline_verdict(store, run_id, dc_run_verdict(store, run_id, &(dc_items){0}));
        dc_db_run(store,
                  "UPDATE runs SET verdict = ?2, exit_status = ?3,"
                  " command = (SELECT command FROM sweeps WHERE run_id = ?1),"
                  " (started, finished) = (SELECT coalesce(min(shards.started), runs.started),"
                  "  coalesce(max(updated), runs.started) FROM shards WHERE run_id = ?1)"
                  " WHERE run_id = ?1",
                  "iti", run_id, dc_verdict_names[verdict], (int64_t)dc_exit_status(verdict));
    }
    return dc_db_end(store, error);
}
