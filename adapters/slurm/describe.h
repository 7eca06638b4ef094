/* From a request to a submission. */
#ifndef DC_ADAPTERS_SLURM_DESCRIBE_H
#define DC_ADAPTERS_SLURM_DESCRIBE_H

#include "adapters/slurm/submission.h"

/* Whether the request says what to run, and not only what to do with an earlier sweep. */
bool dc_describes_a_sweep(const dc_request *request);

/* Checks all that the shards and the merge would refuse, and fills in all but the folder, the id
 * and the jobs. It writes nothing. */
dc_status dc_describe_sweep(const dc_request *request, dc_submission *s, dc_error *error);

/* Adds the request's options for sbatch to those that the submission has. */
dc_status dc_add_sbatch_options(const dc_request *request, dc_submission *s, dc_error *error);

/* Whether both run the same command in as many shards, into one store. */
bool dc_same_sweep(const dc_submission *a, const dc_submission *b);

#endif
