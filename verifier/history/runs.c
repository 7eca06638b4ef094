#include "verifier/history/runs.h"

#include "verifier/store/database.h"

#include <inttypes.h>
#include <unistd.h>

/* The earlier runs that are examined for a better fit, once one shares a case. */
enum { MOST_CANDIDATES = 8 };

static bool is_number(const char *word) {
    return *word && !word[strspn(word, "0123456789")];
}

static dc_status find_run(dc_run_ref *run, const char *number, dc_error *error) {
    dc_store *store = run->store;
    int64_t asked = 0;
    if (number)
        DC_TRY(dc_parse_int("the number of a run", number, 1, INT64_MAX, &asked, error));
    run->id = dc_db_number(
        store, "SELECT run_id FROM runs WHERE run_id = iif(?1, ?1, (" DC_SQL_LAST_RUN "))", asked);
    DC_TRY(dc_store_end_reading(store, error));
    if (run->id)
        return DC_OK;
    return number ? DC_BAD(error, "%s has no run %" PRId64 "; `detcheck list runs` shows its runs",
                           store->path, asked)
                  : DC_BAD(error, "%s holds no run", store->path);
}

dc_status dc_open_run(const char *name, const char *db, dc_run_ref *run, dc_error *error) {
    *run = (dc_run_ref){0};
    if (name && !*name)
        return DC_BAD(error, "a run is named by a store, STORE:RUN or a number, not by ''");
    const char *number = name && is_number(name) ? name : NULL;
    char *path = strdup(name && !number ? name : db);
    if (!path)
        return DC_NO_MEMORY(error);
    char *colon = name && !number && access(path, F_OK) != 0 ? strrchr(path, ':') : NULL;
    if (colon) {
        *colon = '\0';
        if (is_number(colon + 1) || access(path, F_OK) == 0)
            number = colon + 1;
        else
            *colon = ':';
    }
    dc_status status = dc_store_open(path, false, &run->store, error);
    if (status == DC_OK)
        status = find_run(run, number, error);
    if (status != DC_OK) {
        dc_store_close(run->store);
        run->store = NULL;
    }
    free(path);
    return status;
}

/* From 0, where they share no case, to 15. */
static int64_t fit_of(dc_store *store, int64_t run_id, int64_t cases, int64_t other) {
    dc_rows *row = dc_db_ask(
        store,
        "SELECT count(*) AS shared, total(a.platform_id = b.platform_id) AS alike,"
        " (SELECT verdict IS NOT NULL FROM runs WHERE run_id = ?2) AND NOT EXISTS (SELECT 1"
        "  FROM sweep_shards WHERE run_id = ?2 AND state IN ('missing', 'unfinished')) AS complete"
        " FROM results AS a JOIN results AS b USING (round, case_id)"
        " WHERE a.run_id = ?1 AND b.run_id = ?2 AND round = 0",
        "ii", run_id, other);
    if (!dc_rows_next(row) || !dc_row_int(row, "shared"))
        return 0;
    return 1 + 8 * (2 * dc_row_int(row, "shared") > cases) + 4 * dc_row_int(row, "complete") +
           (dc_row_int(row, "alike") ? 2 : 0);
}

int64_t dc_earlier_run(dc_store *store, int64_t run_id) {
    int64_t cases =
        dc_db_number(store, "SELECT count(*) FROM results WHERE run_id = ? AND round = 0", run_id);
    int64_t best = 0;
    int64_t best_fit = 0;
    dc_rows *row = dc_db_query(store,
                               "SELECT a.run_id FROM runs AS a, runs AS b WHERE b.run_id = ?"
                               " AND (a.started, a.run_id) < (b.started, b.run_id)"
                               " AND (a.run_id IN " DC_SQL_TIMED_RUNS ") ="
                               "  (b.run_id IN " DC_SQL_TIMED_RUNS ")"
                               " ORDER BY a.suite IS b.suite DESC, a.started DESC, a.run_id DESC",
                               run_id);
    for (int tried = 0; best_fit < 15 && tried < MOST_CANDIDATES && dc_rows_next(row);
         tried += best > 0) {
        int64_t other = dc_row_int(row, "run_id");
        int64_t fit = fit_of(store, run_id, cases, other);
        best = fit > best_fit ? other : best;
        best_fit = fit > best_fit ? fit : best_fit;
    }
    return best;
}
