/* Statements: preparing, binding and running them. */
#include "verifier/store/database.h"

#include <assert.h>
#include <math.h>
#include <stdarg.h>

dc_rows *dc_db_statement(dc_store *store, const char *sql) {
    dc_rows *rows = store->statements;
    while (rows->sql && rows->sql != sql)
        rows++;
    if (!rows->sql) {
        assert(store->prepared + 1 < DC_MOST_STATEMENTS);
        *rows = (dc_rows){store, sql, NULL};
        store->prepared++;
    }
    if (!rows->statement)
        dc_db_ok(store, sqlite3_prepare_v2(store->db, sql, -1, &rows->statement, NULL));
    sqlite3_reset(rows->statement);
    return rows;
}

static int bind_real(sqlite3_stmt *statement, int place, double value) {
    return isnan(value) ? sqlite3_bind_null(statement, place)
                        : sqlite3_bind_double(statement, place, value);
}

static int bind_text(sqlite3_stmt *statement, int place, const char *text) {
    return sqlite3_bind_text(statement, place, text && *text ? text : NULL, -1, SQLITE_STATIC);
}

static dc_rows *bind_all(dc_store *store, const char *sql, const char *types, va_list arguments) {
    dc_rows *rows = dc_db_statement(store, sql);
    sqlite3_stmt *statement = rows->statement;
    for (int place = 1; !store->failure && types[place - 1]; place++) {
        char type = types[place - 1];
        if (type == 'i') {
            dc_db_ok(store, sqlite3_bind_int64(statement, place, va_arg(arguments, int64_t)));
        } else if (type == 'r') {
            dc_db_ok(store, bind_real(statement, place, va_arg(arguments, double)));
        } else if (type == 't') {
            dc_db_ok(store, bind_text(statement, place, va_arg(arguments, const char *)));
        } else {
            const void *data = va_arg(arguments, const void *);
            size_t bytes = va_arg(arguments, size_t);
            dc_db_ok(store, sqlite3_bind_blob64(statement, place, data, bytes, SQLITE_STATIC));
        }
    }
    return rows;
}

dc_rows *dc_db_ask(dc_store *store, const char *sql, const char *types, ...) {
    va_list arguments;
    va_start(arguments, types);
    dc_rows *rows = bind_all(store, sql, types, arguments);
    va_end(arguments);
    return rows;
}

int64_t dc_rows_number(dc_rows *rows) {
    int64_t number = dc_rows_next(rows) ? sqlite3_column_int64(rows->statement, 0) : 0;
    sqlite3_reset(rows->statement);
    return number;
}

void dc_db_run(dc_store *store, const char *sql, const char *types, ...) {
    va_list arguments;
    va_start(arguments, types);
    sqlite3_stmt *statement = bind_all(store, sql, types, arguments)->statement;
    va_end(arguments);
    if (!store->failure)
        dc_db_ok(store, sqlite3_step(statement));
    sqlite3_reset(statement);
}

void dc_db_execute(dc_store *store, const char *sql) {
    if (!store->failure)
        dc_db_ok(store, sqlite3_exec(store->db, sql, NULL, NULL, NULL));
}
