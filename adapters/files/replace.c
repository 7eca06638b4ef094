#include "adapters/files/replace.h"

#include "verifier/base/interrupts.h"
#include "verifier/base/system.h"

#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct draft {
    char target[PATH_MAX];
    char temporary[PATH_MAX + 32]; /* beside the target */
    bool replaces, is_named;
    int file;
    dc_hold hold; /* while it has the temporary name */
} draft;

bool dc_same_file(const char *a, const char *b) {
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static void resolve(const char *path, char target[PATH_MAX]) {
    if (!realpath(path, target))
        dc_print(target, PATH_MAX, "%s", path);
}

dc_status dc_check_writable(const char *path, dc_error *error) {
    struct stat facts;
    char target[PATH_MAX];
    resolve(path, target);
    bool exists = stat(path, &facts) == 0;
    if (exists && S_ISDIR(facts.st_mode))
        errno = EISDIR;
    else if ((exists ? access(path, W_OK) == 0 : errno == ENOENT) &&
             ((exists && !S_ISREG(facts.st_mode)) || access(dirname(target), W_OK | X_OK) == 0))
        return DC_OK;
    return DC_BECAUSE(error, errno, "cannot write %s", path);
}

/* Even kill -9 leaves nothing of a file without a name. Network file systems have none, and it can
 * only be named through /proc. */
static bool open_draft(draft *d) {
    char copy[PATH_MAX];
    uint64_t unique = (uint64_t)getpid();
    dc_print(copy, sizeof copy, "%s", d->target);
    const char *folder = dirname(copy);
    /* Containers that share a folder also share process ids. */
    if (getrandom(&unique, sizeof unique, 0) < 0)
        unique = (uint64_t)getpid();
    dc_print(d->temporary, sizeof d->temporary, "%s/.detcheck-%016" PRIx64, folder, unique);
    d->file = access("/proc/self/fd", F_OK) == 0
                  ? open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666)
                  : -1;
    if (d->file < 0) {
        d->hold = dc_hold_interrupts();
        d->file = open(d->temporary, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
        d->is_named = d->file >= 0;
    }
    return d->file >= 0;
}

/* The old content goes only once the new is on the disk. */
static bool publish(draft *d) {
    char self[32];
    dc_print(self, sizeof self, "/proc/self/fd/%d", d->file);
    if (d->replaces && fdatasync(d->file) != 0 && errno != EINVAL)
        return false;
    if (!d->is_named) {
        if (!d->replaces && linkat(AT_FDCWD, self, AT_FDCWD, d->target, AT_SYMLINK_FOLLOW) == 0)
            return true;
        d->hold = dc_hold_interrupts();
        d->is_named = linkat(AT_FDCWD, self, AT_FDCWD, d->temporary, AT_SYMLINK_FOLLOW) == 0;
    }
    if (!d->is_named || rename(d->temporary, d->target) != 0)
        return false;
    d->is_named = false;
    return true;
}

/* Closes `file`, which may be -1 after a failure. */
static dc_status fill(int file, const char *path, dc_writer writer, const void *user,
                      dc_error *error) {
    FILE *stream = file < 0 ? NULL : fdopen(file, "wb");
    if (!stream) {
        dc_status status = DC_BECAUSE(error, errno, "cannot write %s", path);
        if (file >= 0)
            close(file);
        return status;
    }
    dc_status status = writer(user, stream, error);
    bool failed = ferror(stream);
    int cause = errno;
    if (fclose(stream) != 0) {
        failed = true;
        cause = errno;
    }
    return failed ? DC_CANNOT(error, "cannot write %s: %s", path, strerror(cause)) : status;
}

dc_status dc_replace_file(const char *path, dc_writer writer, const void *user, dc_error *error) {
    DC_TRY(dc_check_writable(path, error));
    struct stat old;
    draft d = {.replaces = stat(path, &old) == 0};
    if (d.replaces && !S_ISREG(old.st_mode))
        return fill(open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY), path, writer, user, error);
    resolve(path, d.target);
    bool is_open = open_draft(&d);
    if (is_open && d.replaces)
        fchmod(d.file, old.st_mode & 0777);
    dc_status status =
        fill(is_open ? fcntl(d.file, F_DUPFD_CLOEXEC, 0) : -1, path, writer, user, error);
    if (status == DC_OK && !publish(&d))
        status = DC_CANNOT(error, "cannot write %s: %s", path, strerror(errno));
    if (is_open)
        close(d.file);
    if (d.is_named)
        unlink(d.temporary);
    dc_hold_release(&d.hold);
    return status;
}

static dc_status write_text(const void *user, FILE *stream, dc_error *error) {
    const dc_text *text = user;
    (void)error;
    fwrite(dc_text_get(text), 1, text->length, stream);
    return DC_OK;
}

dc_status dc_replace_with_text(const char *path, const dc_text *text, dc_error *error) {
    return text->failed ? DC_NO_MEMORY(error) : dc_replace_file(path, write_text, text, error);
}
