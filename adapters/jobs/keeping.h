/* The library's side of the keeper, which runs a job or a user's program. */
#ifndef DC_ADAPTERS_JOBS_KEEPING_H
#define DC_ADAPTERS_JOBS_KEEPING_H

#include <spawn.h>

/* What the keeper sends, once. */
typedef struct dc_keeper_report {
    int status;     /* as from wait() */
    int failure;    /* an errno value, if the program did not start */
    double seconds; /* from its start to its end */
} dc_keeper_report;

/* `words` begin with the keeper and its folder, and `actions` set up the standard streams. Returns
 * an errno value, and then leaves `*keeper` 0. */
int dc_keeper_start(char *const *words, char *const *environment,
                    posix_spawn_file_actions_t *actions, pid_t *keeper, int *socket);

/* Returns when nothing is left of what it kept. */
void dc_keeper_end(pid_t keeper, int socket);

#endif
