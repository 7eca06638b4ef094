/* The user's options for sbatch, and what each of the two jobs gets of them. */
#ifndef DC_ADAPTERS_SLURM_OPTIONS_H
#define DC_ADAPTERS_SLURM_OPTIONS_H

#include "adapters/slurm/submission.h"

/* Splits dc_words as a shell does, and adds the results to `words`. Fails on an option that
 * detcheck must set itself. */
dc_status dc_sbatch_options(dc_pool *pool, const dc_items *given, bool for_merge, dc_items *words,
                            dc_error *error);

/* These list the words of an sbatch command: for the shards in a list such as "0-2,5", and for the
 * merge that waits for the jobs in one such as ":7:9". */
dc_status dc_array_command(dc_submission *s, const char *shards, dc_items *words, dc_error *error);
dc_status dc_merge_command(dc_submission *s, const char *jobs, dc_items *words, dc_error *error);

#endif
