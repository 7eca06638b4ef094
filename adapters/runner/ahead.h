/* Calls that start before they are asked for, so that a case on the simulated GPU uses more cores.
 *
 * A kernel may keep state in its process, so each call still goes to the runner that it names, and
 * in its order there. That allows as many at a time as a case has runners. */
#ifndef DC_ADAPTERS_RUNNER_AHEAD_H
#define DC_ADAPTERS_RUNNER_AHEAD_H

#include "adapters/runner/process.h"

/* Of a call's arrays and workspace. No call begins while a larger one runs. */
enum { DC_MOST_BYTES_AHEAD = 32 << 20 };

/* One call, whose execution starts zeroed. */
typedef struct dc_errand {
    const dc_case *c;
    const dc_problem *problem;
    dc_repetition repetition;
    dc_execution execution;
    dc_process *process; /* while it runs */
    double waited;       /* since it was asked for, in seconds */
    size_t bytes;
} dc_errand;

/* Starts zeroed, but for the first group. */
typedef struct dc_ahead {
    dc_executor *executor; /* with a forecast */
    /* Sets `bytes` and `process`; or, if the call has failed already, its execution. */
    void (*begin)(dc_executor *executor, dc_errand *errand);
    /* Waits for it. Its outputs are borrowed until its runner's next call. */
    void (*end)(dc_executor *executor, dc_errand *errand);

    dc_forecast followed;
    int64_t next;                     /* the place in that of the call that is expected */
    int64_t unstarted[DC_MAX_MODELS]; /* the first of each model's calls that may be */
    int64_t resumes[DC_MAX_MODELS];   /* the model's calls wait for the one before this */
    struct dc_early *first, *last;    /* that have begun, and are not handed over */
    struct dc_early *handed;
    size_t kept_bytes;
} dc_ahead;

/* As an executor's `execute`. */
void dc_ahead_execute(dc_ahead *ahead, const dc_case *c, const dc_problem *problem,
                      const dc_repetition *repetition, dc_execution *execution);

/* Drops the calls that nobody has asked for, and stops their runners. */
void dc_ahead_drop(dc_ahead *ahead);

/* The same, and frees the last outputs. */
void dc_ahead_close(dc_ahead *ahead);

#endif
