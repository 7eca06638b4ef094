/* Installed MPI and OpenSHMEM libraries, whose kernels run as jobs under a launcher. */
#ifndef DC_ADAPTERS_JOBS_JOBS_H
#define DC_ADAPTERS_JOBS_JOBS_H

#include "verifier/repeat/executor.h"

/* What a PE's program says of itself, without being run. */
typedef struct dc_pe_program {
    const char *path;
    dc_hash hash;
    char interface[16], library[16];
    bool has_teams;
    bool has_orte;        /* the launcher of Open MPI before 5 */
    const char *launcher; /* the path that came with its compiler */
} dc_pe_program;

/* Leaves `path` NULL for any other kind of file. */
dc_status dc_pe_program_read(dc_pool *pool, const char *path, dc_pe_program *program,
                             dc_error *error);

/* Lists the dc_pe_programs that came with detcheck, the default of each interface first. */
dc_status dc_pe_programs_shipped(dc_pool *pool, dc_items *programs, dc_error *error);

/* Adds the dc_kernel_infos of a user's program, or with NULL those of the shipped ones. */
dc_status dc_job_kernels(dc_pool *pool, const dc_pe_program *program, dc_items *kernels,
                         dc_error *error);

/* Whether one of those uses OpenSHMEM's team calls. */
bool dc_job_uses_teams(const dc_kernel_info *kernel);

/* See dc_registry for these two. */
dc_status dc_find_job(dc_pool *pool, const dc_kernel_info *kernel, const dc_regimen *regimen,
                      dc_site *site, dc_error *error);
dc_status dc_jobs_open(dc_executor **executor, dc_error *error);

#endif
