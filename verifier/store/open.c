/* Opening a file as a store: telling one from other files, and migrating an older one. */
#include "verifier/base/system.h"
#include "verifier/store/database.h"

#include <unistd.h>

enum { APPLICATION_ID = 0x64657463 /* "detc" */ };

const char *dc_sqlite_version(void) {
    return sqlite3_libversion();
}

const char *dc_zstd_version(void) {
    return ZSTD_versionString();
}

/* Sets the schema's version, which is 0 for an empty file. */
static dc_status identify(dc_store *store, int64_t *version, dc_error *error) {
    int64_t application = dc_rows_number(dc_db_statement(store, "PRAGMA application_id"));
    int64_t objects = dc_rows_number(dc_db_statement(store, "SELECT count(*) FROM sqlite_schema"));
    *version = dc_rows_number(dc_db_statement(store, "PRAGMA user_version"));
    if (*version < 0 || (application != APPLICATION_ID && (application || objects || *version)))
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
    for (; version < dc_schema_version; version++) {
        char stamp[96];
        dc_print(stamp, sizeof stamp, "PRAGMA application_id = %d; PRAGMA user_version = %d",
                 APPLICATION_ID, (int)version + 1);
        dc_db_execute(store, dc_migrations[version]);
        dc_db_execute(store, stamp);
    }
    DC_TRY(dc_db_end(store, error));
    store->has_changed = false;
    return DC_OK;
}

static dc_status attach(dc_store *store, bool create, dc_error *error) {
    if (!create && access(store->path, F_OK) != 0)
        return DC_BECAUSE(error, errno, "there is no store at %s", store->path);
    /* SQLite may be built to read a name that starts with "file:" as a URI. */
    char *name = sqlite3_mprintf("%s%s", strncmp(store->path, "file:", 5) ? "" : "./", store->path);
    int code =
        name ? sqlite3_open_v2(name, &store->db,
                               SQLITE_OPEN_READWRITE | (create ? SQLITE_OPEN_CREATE : 0), NULL)
             : SQLITE_NOMEM;
    sqlite3_free(name);
    if ((code & 0xff) == SQLITE_NOMEM || code == SQLITE_IOERR_NOMEM)
        return DC_NO_MEMORY(error);
    if (code != SQLITE_OK)
        return DC_BECAUSE(error, dc_db_why_not_opened(store), "cannot open the store %s",
                          store->path);
    dc_db_set_patience(store, DC_USUAL_PATIENCE_SECONDS);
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

bool dc_store_has_changed(const dc_store *store) {
    return store->has_changed;
}

void dc_store_close(dc_store *store) {
    if (!store)
        return;
    for (int i = 0; i < store->prepared; i++)
        sqlite3_finalize(store->statements[i].statement);
    sqlite3_close(store->db);
    dc_hold_release(&store->hold);
    dc_db_release(store);
    ZSTD_freeCCtx(store->compressor);
    free(store->path);
    free(store);
}
