/* A sweep that was given to Slurm, and the folder that holds all of it. Each sweep has a new
 * folder, so that no shard of another can stand in for one of its own. */
#ifndef DC_ADAPTERS_SLURM_SUBMISSION_H
#define DC_ADAPTERS_SLURM_SUBMISSION_H

#include "adapters/api/home.h"
#include "verifier/sweep/shard.h"

#include <detcheck/base/text.h>

/* Paths are absolute. All of it lives in the pool, which the caller frees. */
typedef struct dc_submission {
    dc_pool pool;
    const char *folder;
    const char *id;        /* for --sweep-id */
    const char *directory; /* where the jobs start */
    const char *program, *db;
    const char *suite, *junit;     /* or NULL */
    const char *words;             /* the suite, its options and any command, quoted for a shell */
    dc_items sbatch, merge_sbatch; /* the user's options, as split words */
    int shards;
    int cpus;            /* that a shard can keep busy */
    const char *cluster; /* if sbatch named one */
    int64_t *arrays;     /* for each shard, the last job array that had it, or 0 */
    int64_t merge_job;
} dc_submission;

dc_path dc_submission_file(const dc_submission *s, const char *name);

/* `suffix` is "db" or "log". */
dc_path dc_shard_file(const dc_submission *s, int shard, const char *suffix);

/* Makes an id and a new folder in `parent`, and that too if need be. */
dc_status dc_submission_start(dc_submission *s, const char *parent, dc_error *error);

/* Writes the record, whole or not at all. */
dc_status dc_submission_save(const dc_submission *s, dc_error *error);

/* Points the link `latest`, beside the folder, at it. */
dc_status dc_submission_mark_latest(const dc_submission *s, dc_error *error);

/* Reads the sweep in `path`, or else the latest of those in it. Leaves `folder` NULL if there is
 * none. */
dc_status dc_submission_load(dc_submission *s, const char *path, dc_error *error);

/* Appends the command that acts on this sweep with an option such as "--resume". */
void dc_submission_command(const dc_submission *s, const char *option, dc_text *text);

/* Writes shard.sh and merge.sh. */
dc_status dc_submission_write_scripts(dc_submission *s, dc_error *error);

#endif
