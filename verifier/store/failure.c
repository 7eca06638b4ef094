/* A store's failures, in the user's terms. */
#include "verifier/base/system.h"
#include "verifier/store/database.h"

#include <libgen.h>
#include <limits.h>
#include <unistd.h>

/* SQLite goes on to read a file that it cannot make, and so reports only that there is none. */
int dc_db_why_not_opened(const dc_store *store) {
    char path[PATH_MAX];
    int cause = sqlite3_system_errno(store->db);
    if (cause && cause != ENOENT)
        return cause;
    dc_print(path, sizeof path, "%s", store->path);
    const char *folder = dirname(path);
    if (access(folder, W_OK | X_OK) != 0)
        return errno;
    cause = dc_lack_of_room(folder);
    return cause ? cause : EIO;
}

bool dc_db_ok(dc_store *store, int code) {
    if (store->failure || code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE)
        return !store->failure;
    bool is_sqlites = code == sqlite3_errcode(store->db);
    store->failure = code;
    store->cause = code == SQLITE_CANTOPEN              ? dc_db_why_not_opened(store)
                   : is_sqlites && code == SQLITE_IOERR ? sqlite3_system_errno(store->db)
                                                        : 0;
    dc_print(store->message, sizeof store->message, "%s",
             is_sqlites ? sqlite3_errmsg(store->db) : sqlite3_errstr(code));
    return false;
}

dc_status dc_db_describe_failure(const dc_store *store, dc_error *error) {
    const char *path = store->path;
    switch (store->failure) {
    case SQLITE_OK:
        return DC_OK;
    case SQLITE_NOMEM:
        return DC_NO_MEMORY(error);
    case SQLITE_FULL:
        return DC_BECAUSE(error, ENOSPC, "cannot write the store %s", path);
    case SQLITE_BUSY:
        return DC_CANNOT(error,
                         "the store %s is locked by another process, and still was after %d s",
                         path, store->patience);
    case SQLITE_NOTADB:
        dc_error_set(error, "%s is not a detcheck store; name another file with --db", path);
        break;
    case SQLITE_CORRUPT:
        dc_error_set(error,
                     "the store %s is damaged (%s); move it aside, or name another with --db", path,
                     store->message);
        break;
    case SQLITE_READONLY:
        dc_error_set(error,
                     "cannot write the store %s: it or its folder is read-only; name another with "
                     "--db",
                     path);
        break;
    default:
        if (!store->cause)
            return DC_CANNOT(error, "the store %s: %s", path, store->message);
        dc_error_set_cause(error, store->cause, "the store %s: %s", path, store->message);
        return DC_UNABLE;
    }
    return store->has_changed ? DC_UNABLE : DC_BAD_INPUT;
}
