#include "adapters/jobs/scratch.h"

#include "adapters/jobs/keeping.h"

#include <detcheck/base/text.h>

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

static int post_guard(const char *keeper, const char *folder, dc_guard *guard) {
    char *words[] = {(char *)keeper, (char *)folder, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int code = dc_keeper_start(words, environ, &actions, &guard->keeper, &guard->socket);
    posix_spawn_file_actions_destroy(&actions);
    return code;
}

/* The guard comes first, so the name is drawn here and not by mkdtemp. */
dc_status dc_scratch_make(const char *parent, const char *prefix, dc_path *folder, dc_guard *guard,
                          dc_error *error) {
    dc_path keeper = dc_home("keeper");
    dc_path path;
    uint64_t unique;
    *guard = (dc_guard){0};
    folder->text[0] = '\0';
    if (getrandom(&unique, sizeof unique, 0) < 0)
        return DC_CANNOT(error, "cannot draw a name for a folder: %s", strerror(errno));
    dc_print(path.text, sizeof path.text, "%s/%s-%012" PRIx64, parent, prefix, unique >> 16);
    int code = post_guard(keeper.text, path.text, guard);
    if (code)
        return DC_CANNOT(error, "cannot start %s: %s", keeper.text, strerror(code));
    if (mkdir(path.text, 0700) != 0) {
        dc_error_set(error, "cannot make a folder in %s: %s", parent, strerror(errno));
        dc_guard_dismiss(guard);
        return DC_UNABLE;
    }
    *folder = path;
    return DC_OK;
}

void dc_guard_dismiss(dc_guard *guard) {
    if (!guard->keeper)
        return;
    kill(guard->keeper, SIGKILL);
    dc_keeper_end(guard->keeper, guard->socket);
    *guard = (dc_guard){0};
}
