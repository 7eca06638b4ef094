/* One runner, seen from the library: starting it, asking it, and finding out how it died. */
#ifndef DC_ADAPTERS_RUNNER_PROCESS_H
#define DC_ADAPTERS_RUNNER_PROCESS_H

#include "adapters/runner/protocol.h"

#include <sys/types.h>

/* A zeroed one is not running. */
typedef struct dc_process {
    pid_t pid;
    int socket;
} dc_process;

/* These return whether the answer's ending is DC_RETURNED. A runner that crashed or ran past
 * `timeout` seconds is stopped, and the answer's message says what happened. */

/* `arena` is a file descriptor, or -1. */
bool dc_process_start(dc_process *process, const char *plugin, const char *place, int arena,
                      double timeout, dc_answer *answer);
bool dc_process_ask(dc_process *process, const dc_order *order, double timeout, dc_answer *answer);

/* Kills it, with any processes that the kernel started. */
void dc_process_stop(dc_process *process);

/* Moves a descriptor above those that a runner is given, which it would clash with. Passes -1 on.
 */
int dc_private_descriptor(int descriptor);

#endif
