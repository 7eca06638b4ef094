/* One launch of a job: starting it, a round of messages with its PEs, and ending it. */
#ifndef DC_ADAPTERS_JOBS_LAUNCH_H
#define DC_ADAPTERS_JOBS_LAUNCH_H

#include "adapters/api/home.h"
#include "adapters/jobs/pe/wire.h"
#include "verifier/repeat/executor.h"

#include <sys/types.h>

/* A zeroed one is not running. */
typedef struct dc_running_job {
    pid_t keeper;
    int socket;
    dc_path folder;
    int pes;
    uint64_t number; /* of the last round */
    bool cancelled;  /* its launcher has ended, and not through a PE */
    dc_launch launch;
    dc_wire_message *messages; /* one for each PE: its order, and then its answer */
} dc_running_job;

/* These return whether all PEs answered. Otherwise the job has been ended, and the execution's
 * ending and message say why. */
bool dc_job_start(dc_running_job *job, const dc_job *how, int pes, double timeout,
                  dc_execution *execution);
bool dc_job_ask(dc_running_job *job, double timeout, dc_execution *execution);

/* Lets the PEs finish, and ends whatever remains. */
void dc_job_stop(dc_running_job *job);

#endif
