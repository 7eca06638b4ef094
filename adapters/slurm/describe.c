#include "adapters/slurm/describe.h"

#include "adapters/api/api.h"
#include "adapters/api/command.h"
#include "adapters/files/replace.h"
#include "adapters/slurm/options.h"
#include "adapters/sweep/sweep.h"
#include "verifier/base/system.h"

#include <errno.h>
#include <unistd.h>

/* Options that the shards do not get. */
#define OF_SLURM "program,out,sbatch,merge-sbatch,wait,collect,resume"
#define OF_THE_MERGE "shards,db,junit"

bool dc_describes_a_sweep(const dc_request *request) {
    for (int i = 0; i < request->options.count; i++)
        if (!dc_in_list(OF_SLURM, ((dc_word *)request->options.at[i])->name))
            return true;
    return request->flags.command.count;
}

dc_status dc_add_sbatch_options(const dc_request *request, dc_submission *s, dc_error *error) {
    DC_TRY(dc_sbatch_options(&s->pool, &request->sbatch, false, &s->sbatch, error));
    return dc_sbatch_options(&s->pool, &request->merge_sbatch, true, &s->merge_sbatch, error);
}

static dc_status check_options(const dc_request *request, dc_error *error) {
    bool in_memory = request->flags.function;
    for (int i = 0; i < request->flags.arrays.count; i++)
        in_memory |= ((dc_word *)request->flags.arrays.at[i])->held != NULL;
    if (in_memory)
        return DC_BAD(error, "a function, or an array in memory, cannot travel to a Slurm job");
    if (request->shard || request->sweep_id)
        return DC_BAD(error, "--slurm gives each job its --shard and --sweep-id by itself");
    if (!request->shards)
        return DC_BAD(error,
                      "--slurm needs --shards N, the number of jobs to split the sweep into");
    if (request->update_baseline)
        return DC_BAD(error, "--update-baseline needs the whole sweep in one job, without --slurm");
    if (strcmp(request->db, ":memory:") == 0)
        return DC_BAD(error, "with --slurm, --db must be a file for the merge to write");
    return DC_OK;
}

static const char *absolute(dc_submission *s, const char *path) {
    return *path == '/' ? dc_pool_print(&s->pool, "%s", path)
                        : dc_pool_print(&s->pool, "%s/%s", s->directory, path);
}

static dc_status find_paths(const dc_request *request, dc_submission *s, dc_error *error) {
    dc_path path;
    if (!getcwd(path.text, sizeof path.text))
        return DC_BECAUSE(error, errno, "the working folder");
    if (!(s->directory = dc_pool_print(&s->pool, "%s", path.text)))
        return DC_NO_MEMORY(error);
    if (!dc_find_program(request->program, &path))
        return DC_BAD(error, "the jobs need the program '%s', which is not on the PATH",
                      request->program);
    s->program = absolute(s, path.text);
    s->db = absolute(s, request->db);
    s->junit = request->junit ? absolute(s, request->junit) : NULL;
    return s->program && s->db && (s->junit || !request->junit) ? DC_OK : DC_NO_MEMORY(error);
}

static dc_status check_store(const char *path, dc_error *error) {
    dc_store *store = NULL;
    DC_TRY(dc_check_writable(path, error));
    dc_status status = access(path, F_OK) == 0 ? dc_store_open(path, true, &store, error) : DC_OK;
    dc_store_close(store);
    return status;
}

dc_status dc_describe_sweep(const dc_request *request, dc_submission *s, dc_error *error) {
    int64_t shards;
    int64_t cpus = 1;
    DC_TRY(check_options(request, error));
    DC_TRY(dc_parse_int("--shards", request->shards, 1, DC_MOST_SHARDS, &shards, error));
    DC_TRY(dc_add_sbatch_options(request, s, error));
    /* A login node often lacks the GPU that the jobs will have. */
    if (dc_check_sweep(request, error) == DC_BAD_INPUT)
        return DC_BAD_INPUT;
    if (request->jobs)
        DC_TRY(dc_parse_int("--jobs", request->jobs, 1, INT_MAX, &cpus, error));
    DC_TRY(check_store(request->db, error));
    s->shards = (int)shards;
    s->cpus = (int)cpus;
    s->suite = request->suite;
    if (!(s->arrays = dc_pool_new(&s->pool, (size_t)shards * sizeof *s->arrays)))
        return DC_NO_MEMORY(error);
    DC_TRY(find_paths(request, s, error));
    s->words = dc_request_words(&s->pool, request, OF_SLURM "," OF_THE_MERGE);
    return s->words ? DC_OK : DC_NO_MEMORY(error);
}

bool dc_same_sweep(const dc_submission *a, const dc_submission *b) {
    return a->shards == b->shards && strcmp(a->words, b->words) == 0 && strcmp(a->db, b->db) == 0 &&
           strcmp(a->directory, b->directory) == 0;
}
