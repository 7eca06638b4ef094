/* Reading the rows of a query. */
#include "verifier/store/database.h"

#include <math.h>

bool dc_rows_next(dc_rows *rows) {
    int code = rows->store->failure ? SQLITE_DONE : sqlite3_step(rows->statement);
    return dc_db_ok(rows->store, code) && code == SQLITE_ROW;
}

/* A column can be missing only from a file that something else has altered. */
static int column_of(const dc_rows *rows, const char *name) {
    int count = sqlite3_column_count(rows->statement);
    for (int column = 0; column < count; column++) {
        const char *own = sqlite3_column_name(rows->statement, column);
        if (!own)
            dc_db_ok(rows->store, SQLITE_NOMEM);
        else if (strcmp(own, name) == 0)
            return column;
    }
    if (!rows->store->failure) {
        dc_db_ok(rows->store, SQLITE_CORRUPT);
        dc_print(rows->store->message, sizeof rows->store->message, "it has no column %s", name);
    }
    return -1;
}

/* A text that cannot be had is empty, since callers rely on NOT NULL until the failure shows. */
const char *dc_row_text(const dc_rows *rows, const char *column) {
    int place = column_of(rows, column);
    if (place >= 0 && sqlite3_column_type(rows->statement, place) == SQLITE_NULL)
        return NULL;
    const char *text = (const char *)sqlite3_column_text(rows->statement, place);
    dc_db_ok(rows->store, text ? SQLITE_OK : SQLITE_NOMEM);
    return text ? text : "";
}

const char *dc_row_copy(dc_pool *pool, const dc_rows *row, const char *column) {
    const char *text = dc_row_text(row, column);
    const char *kept = text ? dc_pool_print(pool, "%s", text) : NULL;
    dc_db_ok(row->store, text && !kept ? SQLITE_NOMEM : SQLITE_OK);
    return kept;
}

int64_t dc_row_int(const dc_rows *rows, const char *column) {
    return sqlite3_column_int64(rows->statement, column_of(rows, column));
}

double dc_row_real(const dc_rows *rows, const char *column) {
    int place = column_of(rows, column);
    return sqlite3_column_type(rows->statement, place) == SQLITE_NULL
               ? NAN
               : sqlite3_column_double(rows->statement, place);
}

bool dc_row_is(const dc_rows *rows, const char *column, const char *text) {
    const char *held = dc_row_text(rows, column);
    return held && strcmp(held, text) == 0;
}
