/* The connection that the store's files share. The first failure sticks until it is reported, so
 * that a series of statements needs one check. */
#ifndef DC_VERIFIER_STORE_DATABASE_H
#define DC_VERIFIER_STORE_DATABASE_H

#include "verifier/base/interrupts.h"
#include "verifier/store/store.h"

#include <sqlite3.h>
#include <zstd.h>

#define DC_SQL_NOW "strftime('%Y-%m-%dT%H:%M:%fZ', 'now')"
#define DC_SQL_LAST_RUN "SELECT run_id FROM runs ORDER BY recency DESC, started DESC LIMIT 1"
#define DC_SQL_TIMED_RUNS "(SELECT run_id FROM timed_points)"

enum { DC_MOST_STATEMENTS = 192, DC_USUAL_PATIENCE_SECONDS = 30 };

struct dc_rows {
    dc_store *store;
    const char *sql;
    sqlite3_stmt *statement;
};

struct dc_store {
    sqlite3 *db;
    char *path;
    ZSTD_CCtx *compressor;
    int failure; /* SQLite's code */
    int cause;   /* the errno value behind it, or 0 */
    char message[256];
    int depth;    /* of dc_db_begin */
    dc_hold hold; /* during a write */
    double began; /* when that did */
    int patience; /* seconds */
    bool has_changed;
    int claim; /* the descriptor that holds dc_db_claim's lock, or -1 */
    int prepared;
    dc_rows statements[DC_MOST_STATEMENTS];
};

/* One statement for each version of the schema, which takes the version before to that one. */
extern const char *const dc_migrations[];
extern const int dc_schema_version;

/* Takes note of a failure. Returns whether there has been none. */
bool dc_db_ok(dc_store *store, int code);

/* The errno value for which SQLite could not open the store or its journal. */
int dc_db_why_not_opened(const dc_store *store);

/* DC_OK if there has been none. A file at fault is bad input, until it has been written to. */
dc_status dc_db_describe_failure(const dc_store *store, dc_error *error);

/* How long to wait for another process's lock. */
void dc_db_set_patience(dc_store *store, int seconds);

/* The statement of a string constant, prepared once and reset. */
dc_rows *dc_db_statement(dc_store *store, const char *sql);

/* Runs a statement. `types` has a letter for each argument: i for int64_t, r for double, with NaN
 * as NULL, t for text, with NULL and "" as NULL, and b for a pointer and a size_t. */
void dc_db_run(dc_store *store, const char *sql, const char *types, ...);

/* Starts a query, with arguments as for dc_db_run. Texts must last as long as its rows are read. */
dc_rows *dc_db_ask(dc_store *store, const char *sql, const char *types, ...);

static inline dc_rows *dc_db_query(dc_store *store, const char *sql, int64_t id) {
    return dc_db_ask(store, sql, "i", id);
}

/* Ends a query, and gives the first column of its first row, or 0. */
int64_t dc_rows_number(dc_rows *rows);

static inline int64_t dc_db_number(dc_store *store, const char *sql, int64_t id) {
    return dc_rows_number(dc_db_query(store, sql, id));
}

/* A column's text in a pool, or NULL. A lack of memory is the store's failure. */
const char *dc_row_copy(dc_pool *pool, const dc_rows *row, const char *column);

/* Marks a run as being written, until it is released or the store is closed. */
void dc_db_claim(dc_store *store, int64_t run_id);
void dc_db_release(dc_store *store);
bool dc_run_is_live(dc_store *store, int64_t run_id);

/* Runs statements that are no string constants, and take no arguments. */
void dc_db_execute(dc_store *store, const char *sql);

/* These nest, and only the outermost pair is a transaction. */
void dc_db_begin(dc_store *store);

/* Commits, or after a failure rolls back and reports it. */
dc_status dc_db_end(dc_store *store, dc_error *error);

/* Rewrites the file without its free pages. Not within a transaction. */
dc_status dc_db_vacuum(dc_store *store, dc_error *error);

#endif
