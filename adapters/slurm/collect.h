/* Where a submitted sweep stands: by its shards' stores, which decide, and by Slurm's queue, which
 * only explains. */
#ifndef DC_ADAPTERS_SLURM_COLLECT_H
#define DC_ADAPTERS_SLURM_COLLECT_H

#include "adapters/slurm/queue.h"
#include "verifier/store/store.h"

/* A zeroed one is empty. The lists live in the submission's pool. */
typedef struct dc_standing {
    dc_store *store;
    int64_t run_id;
    dc_status verdict;
    bool *finished;       /* for each shard; one with cases in `error` is not */
    dc_job_state *states; /* as from dc_slurm_states */
    bool knows_states;    /* squeue answered */
    dc_error why_not;
} dc_standing;

/* Merges what the shards have so far into the store. The caller closes `standing->store`, also
 * after a failure. With `final`, it writes any JUnit file too. */
dc_status dc_collect(dc_submission *s, bool final, dc_standing *standing, dc_error *error);

/* Writes the HTML and Markdown reports into the folder. */
dc_status dc_collect_reports(const dc_submission *s, const dc_standing *standing, dc_error *error);

/* Returns once none of the sweep's jobs waits or runs, also if it is resubmitted meanwhile. */
dc_status dc_await_jobs(const char *folder, dc_error *error);

#endif
