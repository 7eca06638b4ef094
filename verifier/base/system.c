#include "verifier/base/system.h"

#include "verifier/base/interrupts.h"

#include <detcheck/base/text.h>

#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool dc_is_machine_trouble(int cause) {
    static const int troubles[] = {ENOMEM, ENOSPC, EDQUOT, EFBIG, EIO, EMFILE, ENFILE, EAGAIN};
    for (int i = 0; i < DC_COUNT(troubles); i++)
        if (cause == troubles[i])
            return true;
    return false;
}

bool dc_error_set_cause(dc_error *error, int cause, const char *format, ...) {
    dc_error what;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what.message, sizeof what.message, format, arguments);
    va_end(arguments);
    dc_error_set(error, "%s: %s", what.message, strerror(cause));
    return dc_is_machine_trouble(cause);
}

int64_t dc_kills_for_memory(void) {
    static const char key[] = "\noom_kill ";
    char text[1 << 14];
    size_t length = 0;
    int file = open("/proc/vmstat", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    for (ssize_t got; (got = read(file, text + length, sizeof text - 1 - length)) > 0;)
        length += (size_t)got;
    close(file);
    text[length] = '\0';
    const char *line = strstr(text, key);
    return line ? strtoll(line + strlen(key), NULL, 10) : 0;
}

/* For a file system that has no files without a name. */
static int open_and_unlink(const char *folder) {
    char path[PATH_MAX];
    dc_print(path, sizeof path, "%s/.detcheck-room", folder);
    dc_hold hold = dc_hold_interrupts();
    int file = open(path, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0600);
    if (file >= 0)
        unlink(path);
    dc_hold_release(&hold);
    return file;
}

/* A trial, since free blocks do not tell of a quota or of inodes. */
int dc_lack_of_room(const char *folder) {
    static const char block[4096];
    int file = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
    file = file < 0 ? open_and_unlink(folder) : file;
    int cause = file < 0 || write(file, block, sizeof block) < 0 ? errno : 0;
    if (file >= 0 && close(file) != 0)
        cause = errno;
    return cause == ENOSPC || cause == EDQUOT ? cause : 0;
}
