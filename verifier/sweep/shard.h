/* A shard of a sweep: which cases it has, and what makes two shards parts of one sweep. A sweep
 * that is not split is its own shard 0 of 1. */
#ifndef DC_VERIFIER_SWEEP_SHARD_H
#define DC_VERIFIER_SWEEP_SHARD_H

#include "verifier/suite/plan.h"
#include "verifier/suite/request.h"

enum { DC_MOST_JOBS = 1024, DC_MOST_SHARDS = 100000 };

typedef struct dc_shard {
    int index, count;
    int jobs;
    double budget;        /* seconds, or 0 */
    const char *sweep_id; /* or NULL */
    dc_short_text plan;   /* a hash of what all the sweep's shards have in common */
    dc_short_text setup;  /* a hash of all that must be the same for this one to be resumed */
} dc_shard;

/* Reads and checks a request's options. `version` is detcheck's own. */
dc_status dc_shard_describe(const dc_request *request, const dc_plan *plan, const char *version,
                            dc_shard *shard, dc_error *error);

/* Sets `index` and `count` from "I/N". */
dc_status dc_read_shard(const char *text, dc_shard *shard, dc_error *error);

/* Of a case that is no planted fault's. */
int dc_shard_of(const char *case_id, int shards);

/* Ask before the plan is reseeded, which changes the ids. */
bool dc_shard_has(const dc_shard *shard, const dc_case *c);
bool dc_shard_has_planted(const dc_shard *shard, const dc_planted *planted);

#endif
