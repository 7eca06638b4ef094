#include "verifier/sweep/ledger.h"

#include "verifier/store/database.h"
#include "verifier/suite/run.h"

#include <inttypes.h>
#include <math.h>
#include <unistd.h>

/* A report or a merge of a large store can hold it for a while, and a sweep is in no hurry. */
enum { PATIENCE_SECONDS = 600 };

/* For this long, --resume takes a sweep that ended for the one that is meant, as it may have been
 * killed just before it reported. Later it begins anew, or a nightly job that always says --resume
 * would repeat its first verdict for ever. */
#define SECONDS_OF_GRACE "3600"

static const char *host_name(char *name, size_t size) {
    return gethostname(name, size - 1) == 0 ? name : NULL;
}

/* The latest run of this shard, or 0 if there is none or it is long over. */
static int64_t find_own(dc_store *store, const dc_shard *shard) {
    dc_rows *row = dc_db_ask(
        store,
        "SELECT run_id, verdict IS NULL OR sweep_id IS NOT NULL"
        " OR (julianday('now') - julianday(updated)) * 86400 < " SECONDS_OF_GRACE " AS is_meant"
        " FROM shards JOIN sweeps USING (run_id) WHERE setup = ? AND only_shard IS NOT NULL"
        " ORDER BY started DESC, run_id DESC",
        "t", shard->setup.text);
    return dc_rows_next(row) && dc_row_int(row, "is_meant") ? dc_row_int(row, "run_id") : 0;
}

/* Says why --resume did not take up the sweep that the user may have meant. */
static void explain(dc_store *store, const dc_shard *shard, const char *suite, char *note,
                    size_t size) {
    dc_rows *row = dc_db_ask(store,
                             "SELECT run_id, finished FROM runs JOIN sweeps USING (run_id)"
                             " WHERE suite IS ? AND only_shard = ? AND shards = ?"
                             " ORDER BY started DESC, run_id DESC",
                             "tii", suite, (int64_t)shard->index, (int64_t)shard->count);
    if (dc_rows_next(row) && !dc_row_text(row, "finished"))
        dc_print(note, size,
                 "it began anew, since the unfinished run %" PRId64
                 " had other cases, options, kernels or devices",
                 dc_row_int(row, "run_id"));
}

static dc_status begin(dc_ledger *ledger, const dc_shard *shard, const dc_run_heading *heading,
                       const char *command, const char *note, dc_error *error) {
    dc_store *store = ledger->store;
    char host[256] = "";
    DC_TRY(dc_store_begin_run(store, heading, &ledger->run_id, error));
    dc_db_run(store, "INSERT INTO sweeps VALUES (?, ?, ?, ?, ?, ?)", "ittiit", ledger->run_id,
              shard->sweep_id, shard->plan.text, (int64_t)shard->count, (int64_t)shard->index,
              command);
    dc_db_run(store,
              "INSERT INTO shards SELECT run_id, ?, uuid, 0, ?, command, ?, ?, started, started,"
              " NULL, NULL, ?, ?, 0, 0, ?, 0, 0, 0 FROM runs WHERE run_id = ?",
              "itttiiri", (int64_t)shard->index, shard->setup.text, host_name(host, sizeof host),
              note, ledger->cases, ledger->cases, shard->budget > 0 ? shard->budget : NAN,
              ledger->run_id);
    dc_db_run(store,
              "INSERT INTO shard_environment SELECT run_id, ?, name, value FROM environment"
              " WHERE run_id = ? ORDER BY rowid",
              "ii", (int64_t)shard->index, ledger->run_id);
    return DC_OK;
}

static dc_status take_up(dc_ledger *ledger, const dc_shard *shard, dc_error *error) {
    dc_store *store = ledger->store;
    int64_t id = ledger->run_id;
    char host[256] = "";
    if (dc_run_is_live(store, id))
        return DC_CANNOT(error, "the sweep is still running, as run %" PRId64 " in %s", id,
                         store->path);
    dc_rows *row =
        dc_db_ask(store,
                  "SELECT 1 FROM shards WHERE run_id = ?1 AND verdict IS NOT NULL"
                  " AND (budget IS ?2 OR seconds >= ?2) AND NOT EXISTS"
                  " (SELECT 1 FROM results WHERE run_id = ?1 AND round = 0 AND verdict = 'error')"
                  " AND NOT EXISTS (SELECT 1 FROM baselines WHERE run_id = ?1)",
                  "ir", id, shard->budget);
    ledger->is_over = dc_rows_next(row);
    if (ledger->is_over) {
        dc_db_run(store,
                  "UPDATE shards SET revision = revision + 1, note = 'it had already ended, so"
                  " --resume ran nothing' WHERE run_id = ?",
                  "i", id);
        return DC_OK;
    }
    dc_db_claim(store, id);
    dc_db_run(store, "DELETE FROM results WHERE run_id = ? AND round = 0 AND verdict = 'error'",
              "i", id);
    dc_db_run(store, "DELETE FROM planted_faults WHERE run_id = ?", "i", id);
    dc_db_run(store,
              "UPDATE runs SET finished = NULL, verdict = NULL, exit_status = NULL"
              " WHERE run_id = ?",
              "i", id);
    dc_db_run(store,
              "UPDATE shards SET revision = revision + 1, resumes = resumes + 1, verdict = NULL,"
              " exit_status = NULL, host = ?, budget = ?, note = NULL WHERE run_id = ?",
              "tri", host_name(host, sizeof host), shard->budget > 0 ? shard->budget : NAN, id);
    return DC_OK;
}

static void read_row(dc_ledger *ledger) {
    dc_rows *row =
        dc_db_query(ledger->store, "SELECT * FROM shards WHERE run_id = ?", ledger->run_id);
    if (!dc_rows_next(row))
        return;
    ledger->fresh = dc_hash_text((dc_hash){0}, dc_row_text(row, "uuid")).low;
    ledger->resumes = dc_row_int(row, "resumes");
    ledger->seconds = dc_row_real(row, "seconds");
    ledger->rounds = dc_row_int(row, "rounds");
    ledger->extra_cases = dc_row_int(row, "extra_cases");
    ledger->extra_reps = dc_row_int(row, "extra_reps");
}

dc_status dc_ledger_open(dc_ledger *ledger, const dc_shard *shard, const dc_run_heading *heading,
                         const char *command, bool resume, dc_error *error) {
    dc_store *store = ledger->store;
    char note[200] = "";
    dc_error of_commit;
    dc_db_set_patience(store, PATIENCE_SECONDS);
    dc_db_begin(store);
    ledger->run_id = resume ? find_own(store, shard) : 0;
    if (resume && !ledger->run_id)
        explain(store, shard, heading->suite, note, sizeof note);
    dc_status status = ledger->run_id ? take_up(ledger, shard, error)
                                      : begin(ledger, shard, heading, command, note, error);
    dc_store_make_last(store, ledger->run_id);
    read_row(ledger);
    dc_status committed = dc_db_end(store, status ? &of_commit : error);
    return status ? status : committed;
}

void dc_ledger_save(const dc_ledger *ledger) {
    dc_store *store = ledger->store;
    dc_db_run(store,
              "UPDATE shards SET revision = revision + 1, updated = " DC_SQL_NOW ", cases_left = ?,"
              " seconds = ?, rounds = ?, extra_cases = ?, extra_reps = ?"
              " WHERE run_id = ? AND resumes = ?",
              "iriiiii", ledger->cases_left, ledger->seconds, ledger->rounds, ledger->extra_cases,
              ledger->extra_reps, ledger->run_id, ledger->resumes);
    if (store->failure || sqlite3_changes(store->db))
        return;
    store->failure = SQLITE_ABORT;
    dc_print(store->message, sizeof store->message,
             "another process has resumed or removed this sweep");
}

dc_rows *dc_ledger_cases(const dc_ledger *ledger) {
    return dc_db_query(ledger->store,
                       "SELECT round, ordinal, verdict, cause FROM results WHERE run_id = ?"
                       " ORDER BY round",
                       ledger->run_id);
}

dc_status dc_ledger_close(const dc_ledger *ledger, const dc_items *planted, dc_verdict verdict,
                          dc_error *error) {
    dc_store *store = ledger->store;
    dc_db_begin(store);
    dc_ledger_save(ledger);
    dc_db_run(store, "UPDATE shards SET verdict = ?, exit_status = ? WHERE run_id = ?", "tii",
              dc_verdict_names[verdict], (int64_t)dc_exit_status(verdict), ledger->run_id);
    dc_store_end_run(store, ledger->run_id, planted, verdict, dc_exit_status(verdict), error);
    return dc_db_end(store, error);
}
