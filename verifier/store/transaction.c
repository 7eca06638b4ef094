/* Transactions, and waiting for other processes' locks. An interruption is held back during a
 * write, so that the case in hand is kept and no journal is left. */
#include "verifier/base/clock.h"
#include "verifier/store/database.h"

/* A write that has taken this long is rolled back for an interruption. */
enum { SECONDS_OF_GRACE = 2, STEPS_BETWEEN_LOOKS = 100000 };

/* The first pauses between tries for a lock are 1, 2, 4 ... ms. */
enum { SHORT_PAUSES = 7, LONG_PAUSE_MILLISECONDS = 100 };

static int is_interrupted(void *user) {
    const dc_store *store = user;
    return dc_hold_is_pressed(&store->hold) && dc_now() - store->began > SECONDS_OF_GRACE;
}

/* Returns whether to try again. */
static int wait_for_lock(void *user, int tries) {
    const dc_store *store = user;
    if (!store->patience || is_interrupted(user) ||
        (tries - SHORT_PAUSES) * LONG_PAUSE_MILLISECONDS >= 1000 * store->patience)
        return false;
    sqlite3_sleep(tries < SHORT_PAUSES ? 1 << tries : LONG_PAUSE_MILLISECONDS);
    return true;
}

void dc_db_set_patience(dc_store *store, int seconds) {
    store->patience = seconds;
    sqlite3_busy_handler(store->db, wait_for_lock, store);
    sqlite3_progress_handler(store->db, STEPS_BETWEEN_LOOKS, is_interrupted, store);
}

static void hold_interrupts(dc_store *store) {
    store->hold = dc_hold_interrupts();
    store->began = dc_now();
}

/* IMMEDIATE, because a transaction that turns into a write halfway cannot wait for the lock. */
void dc_db_begin(dc_store *store) {
    if (store->depth++)
        return;
    hold_interrupts(store);
    dc_db_execute(store, "BEGIN IMMEDIATE");
}

static void end_queries(dc_store *store) {
    for (int i = 0; i < store->prepared; i++)
        sqlite3_reset(store->statements[i].statement);
}

dc_status dc_store_end_reading(dc_store *store, dc_error *error) {
    end_queries(store);
    dc_status status = dc_db_describe_failure(store, error);
    /* Within a transaction, a failure must last until it has been rolled back. */
    if (!store->depth)
        store->failure = SQLITE_OK;
    return status;
}

dc_status dc_db_end(dc_store *store, dc_error *error) {
    if (store->depth > 1) {
        store->depth--;
        return dc_db_describe_failure(store, error);
    }
    end_queries(store);
    dc_db_execute(store, "COMMIT");
    store->has_changed |= store->depth && !store->failure;
    store->depth = 0;
    if (!sqlite3_get_autocommit(store->db))
        sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
    dc_hold_release(&store->hold);
    return dc_store_end_reading(store, error);
}

void dc_store_begin_writing(dc_store *store) {
    dc_db_begin(store);
}

dc_status dc_store_end_writing(dc_store *store, dc_error *error) {
    return dc_db_end(store, error);
}

dc_status dc_db_vacuum(dc_store *store, dc_error *error) {
    hold_interrupts(store);
    dc_db_execute(store, "VACUUM");
    dc_hold_release(&store->hold);
    return dc_store_end_reading(store, error);
}

void dc_store_count_kept(dc_store *store, int64_t run_id, int64_t *cases, int64_t *failed) {
    dc_error unused;
    dc_store_end_reading(store, &unused);
    dc_db_set_patience(store, 0);
    dc_rows *totals = dc_store_query(store, DC_QUERY_TOTALS, run_id);
    bool is_read = dc_rows_next(totals);
    *cases = is_read ? dc_row_int(totals, "cases") : 0;
    *failed = is_read ? dc_row_int(totals, "fail") : 0;
    dc_store_end_reading(store, &unused);
}
