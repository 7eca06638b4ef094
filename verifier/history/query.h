/* What this folder's SQL shares. */
#ifndef DC_VERIFIER_HISTORY_QUERY_H
#define DC_VERIFIER_HISTORY_QUERY_H

#include "verifier/store/database.h"

/* Starts a statement whose first parameter is an id. */
static inline dc_rows *dc_db_query(dc_store *store, const char *sql, int64_t id) {
    dc_rows *rows = dc_db_statement(store, sql);
    if (!store->failure)
        dc_db_ok(store, sqlite3_bind_int64(rows->statement, 1, id));
    return rows;
}

/* The same, for the first column of its first row, or 0. */
static inline int64_t dc_db_number(dc_store *store, const char *sql, int64_t id) {
    dc_rows *rows = dc_db_query(store, sql, id);
    int64_t number = dc_rows_next(rows) ? sqlite3_column_int64(rows->statement, 0) : 0;
    sqlite3_reset(rows->statement);
    return number;
}

#endif
