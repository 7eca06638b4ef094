#include "verifier/sweep/shard.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { MOST_BYTES_HASHED = 256 << 20 };

static dc_hash with_number(dc_hash hash, int64_t number) {
    return dc_hash_bytes(hash, &number, sizeof number);
}

static dc_hash with_hash(dc_hash hash, dc_hash other) {
    return dc_hash_bytes(hash, &other, sizeof other);
}

static dc_hash with_text(dc_hash hash, const char *text) {
    return dc_hash_text(hash, text ? text : "");
}

static dc_hash with_contract(dc_hash hash, const dc_case *c) {
    const dc_contract *contract = &c->contract;
    const int64_t numbers[] = {contract->required, contract->accumulator, contract->nan,
                               c->planted ? 1 + c->planted->cause : 0};
    hash = dc_hash_bytes(hash, numbers, sizeof numbers);
    hash = dc_hash_bytes(hash, &contract->max_ulp, sizeof contract->max_ulp);
    for (int i = 0; i < c->xfails.count; i++) {
        const dc_xfail *xfail = c->xfails.at[i];
        hash = with_number(with_number(hash, xfail->checks), xfail->cause);
    }
    for (int i = 0; i < c->batching.count; i++)
        hash = with_number(with_text(hash, c->batching.along[i].array), c->batching.along[i].axis);
    return hash;
}

/* Worker counts repeat for each simulated model, and another shard may have a real GPU. */
static dc_hash with_regimen(dc_hash hash, const dc_regimen *regimen) {
    for (int i = 0; i < regimen->configurations; i++) {
        int first = 0;
        while (regimen->workers[first] != regimen->workers[i])
            first++;
        hash = first == i ? with_number(hash, regimen->workers[i]) : hash;
    }
    const int64_t numbers[] = {regimen->reps, regimen->schedule, regimen->launches};
    return dc_hash_bytes(hash, numbers, sizeof numbers);
}

/* Returns whether there is such a file. Its size and its start tell it from another. */
static bool add_file(dc_hash *hash, const char *folder, int length, const char *name) {
    char path[4096];
    char block[1 << 14];
    struct stat facts;
    dc_print(path, sizeof path, "%.*s%s%s", length, folder, length ? "/" : "", name);
    FILE *file = stat(path, &facts) == 0 && S_ISREG(facts.st_mode) ? fopen(path, "rbe") : NULL;
    if (!file)
        return false;
    *hash = with_number(*hash, facts.st_size);
    for (int i = 0; i < MOST_BYTES_HASHED / (int)sizeof block && !feof(file) && !ferror(file); i++)
        *hash = dc_hash_bytes(*hash, block, fread(block, 1, sizeof block, file));
    fclose(file);
    return true;
}

/* A command's program and scripts, which stand before any option or placeholder. One from the PATH
 * may differ from node to node, so it is only the shard's own. */
static void add_command(dc_hash *common, dc_hash *own, const dc_kernel_info *kernel) {
    const char *const *word = kernel->command;
    if (word && !strchr(*word, '/')) {
        for (const char *at = getenv("PATH"); at; at = strchr(at, ':') ? strchr(at, ':') + 1 : NULL)
            if (add_file(own, at, (int)strcspn(at, ":"), *word))
                break;
        word++;
    }
    for (; word && *word && **word != '-' && !strchr(*word, '{'); word++) {
        const char *folder = kernel->directory && **word != '/' ? kernel->directory : "";
        add_file(common, folder, (int)strlen(folder), *word);
    }
}

static void identify(const dc_request *request, const dc_plan *plan, const char *version,
                     dc_shard *shard) {
    const int64_t numbers[] = {shard->count, request->strict, request->baseline != NULL,
                               request->update_baseline};
    dc_hash common = dc_hash_bytes(with_text((dc_hash){0}, version), numbers, sizeof numbers);
    common = dc_hash_bytes(common, &plan->seed, sizeof plan->seed);
    common = with_text(common, request->label);
    dc_hash own = with_text(with_number((dc_hash){0}, shard->index), shard->sweep_id);
    const dc_kernel_info *last = NULL;
    for (int i = 0; i < plan->cases.count; i++) {
        const dc_case *c = plan->cases.at[i];
        common = with_regimen(with_contract(with_hash(common, c->hash), c), &c->regimen);
        common = c->kernel->shipped ? common : with_hash(common, c->kernel->plugin_hash);
        own = with_hash(with_hash(own, dc_site_hash(&c->site)), c->kernel->plugin_hash);
        own = with_hash(own, c->site.job.program_hash);
        own = dc_hash_bytes(own, &c->regimen.timeout, sizeof c->regimen.timeout);
        if (c->kernel != last)
            add_command(&common, &own, c->kernel);
        last = c->kernel;
    }
    shard->plan = dc_hash_hex(common);
    shard->setup = dc_hash_hex(with_hash(own, common));
}

dc_status dc_read_shard(const char *text, dc_shard *shard, dc_error *error) {
    const char *slash = strchr(text, '/');
    char before[32];
    int64_t index;
    int64_t count;
    if (!slash)
        return DC_BAD(error, "--shard takes I/N, such as 0/4, and not '%s'", text);
    dc_print(before, sizeof before, "%.*s", (int)(slash - text), text);
    DC_TRY(dc_parse_int("N in --shard I/N", slash + 1, 1, DC_MOST_SHARDS, &count, error));
    DC_TRY(dc_parse_int("I in --shard I/N, which counts from 0,", before, 0, count - 1, &index,
                        error));
    shard->index = (int)index;
    shard->count = (int)count;
    return DC_OK;
}

dc_status dc_shard_describe(const dc_request *request, const dc_plan *plan, const char *version,
                            dc_shard *shard, dc_error *error) {
    int64_t jobs = 1;
    *shard = (dc_shard){.count = 1, .sweep_id = request->sweep_id};
    if (request->jobs)
        DC_TRY(dc_parse_int("--jobs", request->jobs, 1, DC_MOST_JOBS, &jobs, error));
    if (jobs > 1 && request->flags.function)
        return DC_BAD(error, "a function runs on its caller's thread, so it takes only one job");
    if (request->budget)
        DC_TRY(dc_parse_duration("--budget", request->budget, &shard->budget, error));
    if (request->shard)
        DC_TRY(dc_read_shard(request->shard, shard, error));
    shard->jobs = (int)jobs;
    identify(request, plan, version, shard);
    return DC_OK;
}

/* Any one of a planted fault's cases may be the one that catches it, so they stay together. */
bool dc_shard_has_planted(const dc_shard *shard, const dc_planted *planted) {
    uint64_t number = dc_hash_text((dc_hash){0}, planted->kernel->name).low;
    return number % (uint64_t)shard->count == (uint64_t)shard->index;
}

int dc_shard_of(const char *case_id, int shards) {
    return (int)(strtoull(case_id, NULL, 16) % (uint64_t)shards);
}

bool dc_shard_has(const dc_shard *shard, const dc_case *c) {
    return c->planted ? dc_shard_has_planted(shard, c->planted)
                      : dc_shard_of(c->id, shard->count) == shard->index;
}
