#include "verifier/store/database.h"

#include <assert.h>
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <unistd.h>

enum { APPLICATION_ID = 0x64657463 /* "detc" */, BUSY_MILLISECONDS = 30000 };

const char *dc_sqlite_version(void) {
    return sqlite3_libversion();
}

const char *dc_zstd_version(void) {
    return ZSTD_versionString();
}

bool dc_db_ok(dc_store *store, int code) {
    if (!store->failure && code != SQLITE_OK && code != SQLITE_ROW && code != SQLITE_DONE) {
        store->failure = code;
        dc_print(store->message, sizeof store->message, "%s",
                 code == sqlite3_errcode(store->db) ? sqlite3_errmsg(store->db)
                                                    : sqlite3_errstr(code));
    }
    return !store->failure;
}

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

/* IMMEDIATE, because a transaction that turns into a write halfway cannot wait for the lock. */
void dc_db_begin(dc_store *store) {
    if (store->depth++ == 0)
        dc_db_execute(store, "BEGIN IMMEDIATE");
}

static dc_status describe_failure(const dc_store *store, dc_error *error) {
    if (store->failure == SQLITE_NOTADB)
        return DC_BAD(error, "%s is not a detcheck store; name another file with --db",
                      store->path);
    return store->failure ? DC_CANNOT(error, "the store %s: %s", store->path, store->message)
                          : DC_OK;
}

dc_status dc_store_end_reading(dc_store *store, dc_error *error) {
    for (int i = 0; i < store->prepared; i++)
        sqlite3_reset(store->statements[i].statement);
    dc_status status = describe_failure(store, error);
    /* Within a transaction, a failure must last until it has been rolled back. */
    if (!store->depth)
        store->failure = SQLITE_OK;
    return status;
}

dc_status dc_db_end(dc_store *store, dc_error *error) {
    if (store->depth > 1) {
        store->depth--;
        return describe_failure(store, error);
    }
    store->depth = 0;
    for (int i = 0; i < store->prepared; i++)
        sqlite3_reset(store->statements[i].statement);
    dc_db_execute(store, "COMMIT");
    if (!sqlite3_get_autocommit(store->db))
        sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
    return dc_store_end_reading(store, error);
}

void dc_store_begin_writing(dc_store *store) {
    dc_db_begin(store);
}

dc_status dc_store_end_writing(dc_store *store, dc_error *error) {
    return dc_db_end(store, error);
}

/* Sets the schema's version, which is 0 for an empty file. */
static dc_status identify(dc_store *store, int64_t *version, dc_error *error) {
    int64_t application = dc_rows_number(dc_db_statement(store, "PRAGMA application_id"));
    int64_t objects = dc_rows_number(dc_db_statement(store, "SELECT count(*) FROM sqlite_schema"));
    *version = dc_rows_number(dc_db_statement(store, "PRAGMA user_version"));
    if (application != APPLICATION_ID && (application || objects || *version))
        dc_db_ok(store, SQLITE_NOTADB);
    if (!store->failure && *version > dc_schema_version)
        return DC_BAD(error,
                      "%s was written by a newer detcheck (schema %d; this one reads up to %d)",
                      store->path, (int)*version, dc_schema_version);
    return DC_OK;
}

/* Under the write lock, since several processes may find the same empty file. */
static dc_status migrate(dc_store *store, dc_error *error) {
    int64_t version;
    dc_db_begin(store);
    DC_TRY(identify(store, &version, error));
    for (; version >= 0 && version < dc_schema_version; version++) {
        char stamp[96];
        dc_print(stamp, sizeof stamp, "PRAGMA application_id = %d; PRAGMA user_version = %d",
                 APPLICATION_ID, (int)version + 1);
        dc_db_execute(store, dc_migrations[version]);
        dc_db_execute(store, stamp);
    }
    return dc_db_end(store, error);
}

static dc_status attach(dc_store *store, bool create, dc_error *error) {
    if (!create && access(store->path, F_OK) != 0)
        return DC_BAD(error, "there is no store at %s: %s", store->path, strerror(errno));
    /* SQLite may be built to read a name that starts with "file:" as a URI. */
    char *name = sqlite3_mprintf("%s%s", strncmp(store->path, "file:", 5) ? "" : "./", store->path);
    int code =
        name ? sqlite3_open_v2(name, &store->db,
                               SQLITE_OPEN_READWRITE | (create ? SQLITE_OPEN_CREATE : 0), NULL)
             : SQLITE_NOMEM;
    sqlite3_free(name);
    if (code != SQLITE_OK) {
        int cause = sqlite3_system_errno(store->db);
        return DC_BAD(error, "cannot open the store %s: %s", store->path,
                      cause ? strerror(cause) : sqlite3_errstr(code));
    }
    sqlite3_busy_timeout(store->db, BUSY_MILLISECONDS);
    dc_db_execute(store, "PRAGMA foreign_keys = ON");
    int64_t version;
    dc_db_execute(store, "BEGIN");
    DC_TRY(identify(store, &version, error));
    DC_TRY(dc_db_end(store, error));
    if (!create && version == 0)
        return DC_BAD(error, "%s is empty, and not a detcheck store", store->path);
    return version == dc_schema_version ? DC_OK : migrate(store, error);
}

dc_status dc_store_open(const char *path, bool create, dc_store **store, dc_error *error) {
    *store = calloc(1, sizeof **store);
    if (!*store)
        return DC_NO_MEMORY(error);
    (*store)->claim = -1;
    (*store)->path = strdup(path);
    (*store)->compressor = ZSTD_createCCtx();
    dc_status status = (*store)->path && (*store)->compressor ? attach(*store, create, error)
                                                              : DC_NO_MEMORY(error);
    if (status != DC_OK) {
        dc_store_close(*store);
        *store = NULL;
    }
    return status;
}

const char *dc_store_path(const dc_store *store) {
    return store->path;
}

void dc_store_close(dc_store *store) {
    if (!store)
        return;
    for (int i = 0; i < store->prepared; i++)
        sqlite3_finalize(store->statements[i].statement);
    sqlite3_close(store->db);
    dc_db_release(store);
    ZSTD_freeCCtx(store->compressor);
    free(store->path);
    free(store);
}
