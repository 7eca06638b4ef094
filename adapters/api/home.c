#include "adapters/api/home.h"

#include <detcheck/base/text.h>

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

static char library_folder[PATH_MAX];

/* At load time, since the loader's path may be relative to a working folder that changes. */
__attribute__((constructor)) static void find_library(void) {
    Dl_info info;
    char path[PATH_MAX];
    if (dladdr(library_folder, &info) && realpath(info.dli_fname, path))
        dc_print(library_folder, sizeof library_folder, "%s", dirname(path));
}

dc_path dc_home(const char *name) {
    dc_path path;
    dc_print(path.text, sizeof path.text, "%s/detcheck/%s", library_folder, name);
    return path;
}

dc_status dc_home_files(dc_pool *pool, const char *folder, const char *suffix, dc_items *paths,
                        dc_error *error) {
    dc_path home = dc_home(folder);
    struct dirent **entries = NULL;
    int count = scandir(home.text, &entries, NULL, alphasort);
    dc_status status = count < 0 && errno == ENOMEM ? DC_NO_MEMORY(error) : DC_OK;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        const char *dot = strrchr(name, '.');
        if (status == DC_OK && *name != '.' && dot && strcmp(dot, suffix) == 0)
            status =
                dc_items_add(pool, paths, dc_pool_print(pool, "%s/%s", home.text, name), error);
        free(entries[i]);
    }
    free(entries);
    if (status == DC_OK && !paths->count)
        return DC_CANNOT(error, "the installation is incomplete: there is nothing in %s",
                         home.text);
    return status;
}

const char *dc_stem(dc_pool *pool, const char *path) {
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    const char *stem = dc_pool_print(pool, "%.*s", (int)strcspn(name, "."), name);
    return stem ? stem : name;
}
