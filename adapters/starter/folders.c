#include "adapters/starter/folders.h"

#include "verifier/base/system.h"

#include <detcheck/base/text.h>

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

static dc_status make_folder(const char *path, dc_error *error) {
    struct stat facts;
    if (mkdir(path, 0777) == 0)
        return DC_OK;
    int cause = errno;
    if (stat(path, &facts) == 0 && S_ISDIR(facts.st_mode))
        return DC_OK;
    return cause == EEXIST ? DC_BAD(error, "cannot make the folder %s: a file has that name", path)
                           : DC_BECAUSE(error, cause, "cannot make the folder %s", path);
}

dc_status dc_make_folders(const char *path, dc_error *error) {
    char part[PATH_MAX];
    if (strlen(path) >= sizeof part)
        return DC_BAD(error, "cannot make the folder %.80s...: %s", path, strerror(ENAMETOOLONG));
    for (size_t end = strspn(path, "/"); path[end]; end += strspn(path + end, "/")) {
        end += strcspn(path + end, "/");
        dc_print(part, sizeof part, "%.*s", (int)end, path);
        DC_TRY(make_folder(part, error));
    }
    return DC_OK;
}
