/* What is installed with the library: the runner, the shipped plugins and the suites. They lie in
 * the folder `detcheck` beside it, so an installation can move. */
#ifndef DC_ADAPTERS_API_HOME_H
#define DC_ADAPTERS_API_HOME_H

#include "verifier/base/pool.h"

#include <limits.h>

typedef struct dc_path {
    char text[PATH_MAX];
} dc_path;

dc_path dc_home(const char *name);

/* Lists, sorted, the paths in one of its folders that end in `suffix`. Fails if there is none. */
dc_status dc_home_files(dc_pool *pool, const char *folder, const char *suffix, dc_items *paths,
                        dc_error *error);

/* A file's name without its folder or suffix, in the pool. */
const char *dc_stem(dc_pool *pool, const char *path);

#endif
