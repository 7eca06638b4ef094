/* What a job needs when Slurm's srun is its launcher. */
#ifndef DC_ADAPTERS_JOBS_SRUN_H
#define DC_ADAPTERS_JOBS_SRUN_H

#include "verifier/base/pool.h"

/* This process's environment, with what makes srun end a job once a PE has died. Otherwise the
 * others would wait for it, and a crash would show as a hang. NULL if memory runs out. */
char **dc_srun_environment(dc_pool *pool);

/* Whether a job was ended from outside, as by scancel or a time limit, and not by one of its PEs.
 * `status` is the launcher's, as from wait(), and `log` the file of what it printed. */
bool dc_job_was_cancelled(int status, const char *log);

/* What to try after a launcher failed to start a job, or NULL. */
const char *dc_srun_advice(const char *launcher);

#endif
