/* A temporary folder that goes however detcheck ends. Until the keeper of a program or a job takes
 * it over, a keeper with nothing to run guards it. */
#ifndef DC_ADAPTERS_JOBS_SCRATCH_H
#define DC_ADAPTERS_JOBS_SCRATCH_H

#include "adapters/api/home.h"

#include <sys/types.h>

/* A zeroed one guards nothing. */
typedef struct dc_guard {
    pid_t keeper;
    int socket;
} dc_guard;

/* Makes a new folder in `parent`, whose name starts with `prefix`. After a failure there is no
 * guard, and `folder` is empty. */
dc_status dc_scratch_make(const char *parent, const char *prefix, dc_path *folder, dc_guard *guard,
                          dc_error *error);

/* The folder stays, for another keeper or the caller to remove. */
void dc_guard_dismiss(dc_guard *guard);

#endif
