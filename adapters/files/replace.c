#include "adapters/files/replace.h"

#include <detcheck/base/text.h>

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool dc_same_file(const char *a, const char *b) {
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

dc_status dc_check_writable(const char *path, dc_error *error) {
    struct stat facts;
    char copy[PATH_MAX];
    dc_print(copy, sizeof copy, "%s", path);
    bool exists = stat(path, &facts) == 0;
    if (exists && S_ISDIR(facts.st_mode))
        errno = EISDIR;
    else if (exists ? access(path, W_OK) == 0
                    : errno == ENOENT && access(dirname(copy), W_OK | X_OK) == 0)
        return DC_OK;
    return DC_BAD(error, "cannot write %s: %s", path, strerror(errno));
}

dc_status dc_replace_file(const char *path, dc_writer writer, const void *user, dc_error *error) {
    DC_TRY(dc_check_writable(path, error));
    struct stat old;
    char target[PATH_MAX];
    char temporary[PATH_MAX + 32];
    bool exists = stat(path, &old) == 0;
    bool direct = exists && !S_ISREG(old.st_mode);
    if (!realpath(path, target))
        dc_print(target, sizeof target, "%s", path);
    dc_print(temporary, sizeof temporary, "%s.%ld.tmp", target, (long)getpid());
    FILE *stream = fopen(direct ? path : temporary, direct ? "wbe" : "wbxe");
    if (!stream)
        return DC_BAD(error, "cannot write %s: %s", path, strerror(errno));
    if (exists && !direct)
        fchmod(fileno(stream), old.st_mode & 0777);

    dc_status status = writer(user, stream, error);
    bool failed = ferror(stream);
    failed |= fclose(stream) != 0;
    if (status == DC_OK && (failed || (!direct && rename(temporary, target) != 0)))
        status = DC_CANNOT(error, "cannot write %s: %s", path, strerror(errno));
    if (status != DC_OK && !direct)
        unlink(temporary);
    return status;
}
