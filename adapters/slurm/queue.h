/* Talking to Slurm, through sbatch, squeue and scancel. */
#ifndef DC_ADAPTERS_SLURM_QUEUE_H
#define DC_ADAPTERS_SLURM_QUEUE_H

#include "adapters/slurm/submission.h"

/* Runs an sbatch command, and takes note of the cluster that it names. What Slurm refuses is bad
 * input, and a Slurm that cannot be reached is DC_UNABLE. */
dc_status dc_slurm_submit(dc_submission *s, const dc_items *words, int64_t *job, dc_error *error);

/* Does its best. */
void dc_slurm_cancel(const dc_submission *s, int64_t job);

typedef struct dc_job_state {
    char name[24]; /* as "TIMEOUT"; empty once Slurm has forgotten the job, within minutes */
    bool active;   /* it waits or runs */
} dc_job_state;

/* Fills in a state for each shard, and after them that of the merge. */
dc_status dc_slurm_states(const dc_submission *s, dc_job_state *states, dc_error *error);

#endif
