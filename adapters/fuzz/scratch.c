/* The readers take paths, so each input becomes a file. */
#include "adapters/fuzz/fuzz.h"

#include <detcheck/base/text.h>

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char folder[PATH_MAX];
static char path[PATH_MAX];
static int file = -1;

static void remove_file(void) {
    if (file < 0)
        return;
    close(file);
    unlink(path);
}

static void remove_folder(void) {
    remove_file();
    rmdir(folder);
}

const char *fuzz_folder(void) {
    if (!*folder) {
        const char *parent = getenv("TMPDIR");
        dc_print(folder, sizeof folder, "%s/detcheck-fuzz-XXXXXX", parent ? parent : "/tmp");
        fuzz_require(mkdtemp(folder) && atexit(remove_folder) == 0, "there is a scratch folder");
    }
    return folder;
}

const char *fuzz_file(const char *name, const uint8_t *data, size_t bytes) {
    if (file < 0 || strcmp(strrchr(path, '/') + 1, name) != 0) {
        remove_file();
        dc_print(path, sizeof path, "%s/%s", fuzz_folder(), name);
        file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    }
    fuzz_require(pwrite(file, data, bytes, 0) == (ssize_t)bytes &&
                     ftruncate(file, (off_t)bytes) == 0,
                 "the input can be written");
    return path;
}
