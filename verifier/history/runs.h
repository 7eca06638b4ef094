/* Naming a stored run, and finding the one to compare it with. */
#ifndef DC_VERIFIER_HISTORY_RUNS_H
#define DC_VERIFIER_HISTORY_RUNS_H

#include "verifier/store/store.h"

typedef struct dc_run_ref {
    dc_store *store;
    int64_t id;
} dc_run_ref;

/* `name` is a store, "STORE:RUN", the number of a run in `db`, or NULL for `db`. A store stands for
 * the run that was last begun, ended or merged. The caller closes `run->store`, which is NULL on
 * failure. */
dc_status dc_open_run(const char *name, const char *db, dc_run_ref *run, dc_error *error);

/* The run of the same store to show changes from, or 0 if no earlier one shares a case. It is the
 * latest of those that fit best: complete, with the same cases, on the same platforms. `time`
 * checks with too few repetitions to stand for another run, so its runs fit only each other. A
 * failure shows in dc_store_end_reading. */
int64_t dc_earlier_run(dc_store *store, int64_t run_id);

#endif
