/* One runner, seen from the library: starting it, asking it, and finding out how it died. */
#ifndef DC_ADAPTERS_RUNNER_PROCESS_H
#define DC_ADAPTERS_RUNNER_PROCESS_H

#include "adapters/runner/protocol.h"

#include <sys/types.h>

/* A zeroed one is not running. */
typedef struct dc_process {
    pid_t pid;
    int socket;
    int64_t kills_for_memory; /* when it started */
} dc_process;

/* These return whether the answer's ending is DC_RETURNED. A runner that crashed or ran past
 * `timeout` seconds is stopped, and the answer's message says what happened. */

/* `arena` is a file descriptor, or -1. */
bool dc_process_start(dc_process *process, const char *plugin, const char *place, int arena,
                      double timeout, dc_answer *answer);
bool dc_process_ask(dc_process *process, const dc_order *order, double timeout, dc_answer *answer);

/* The two halves of asking. The second counts `waited` seconds of the timeout as gone. */
void dc_process_send(const dc_process *process, const dc_order *order);
bool dc_process_receive(dc_process *process, double timeout, double waited, dc_answer *answer);

/* Whether it has answered or died. */
bool dc_process_is_ready(const dc_process *process);

/* Returns when one of up to a case's runners may have answered, or else after a moment. */
void dc_process_await_any(const dc_process *const *processes, int count);

/* Kills it, with any processes that the kernel started. */
void dc_process_stop(dc_process *process);

/* Moves a descriptor above those that a runner is given, which it would clash with. Passes -1 on.
 */
int dc_private_descriptor(int descriptor);

#endif
