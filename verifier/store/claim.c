/* Tells a run that is being written from one that was killed.
 *
 * Its writer locks one byte of the store's folder, which the system unlocks however the process
 * ends. Closing a second descriptor of the file itself would drop SQLite's own locks. A network
 * file system may not show the lock to other machines. */
#include "verifier/base/hash.h"
#include "verifier/store/database.h"

#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

/* Returns the folder, or -1, and fills in which byte stands for the run. */
static int open_folder(const dc_store *store, int64_t run_id, struct flock *lock) {
    char path[PATH_MAX];
    struct stat file;
    dc_print(path, sizeof path, "%s", sqlite3_db_filename(store->db, "main"));
    if (stat(path, &file) != 0)
        return -1;
    const uint64_t key[] = {file.st_ino, (uint64_t)run_id};
    lock->l_start = (off_t)(dc_hash_bytes((dc_hash){0}, key, sizeof key).low >> 2);
    lock->l_len = 1;
    return open(dirname(path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

void dc_db_release(dc_store *store) {
    if (store->claim >= 0)
        close(store->claim);
    store->claim = -1;
}

void dc_db_claim(dc_store *store, int64_t run_id) {
    struct flock lock = {.l_type = F_RDLCK};
    dc_db_release(store);
    store->claim = open_folder(store, run_id, &lock);
    if (store->claim >= 0)
        fcntl(store->claim, F_OFD_SETLK, &lock);
}

bool dc_run_is_live(dc_store *store, int64_t run_id) {
    struct flock lock = {.l_type = F_WRLCK};
    int folder = open_folder(store, run_id, &lock);
    if (folder < 0)
        return false;
    bool locked = fcntl(folder, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    close(folder);
    return locked;
}
