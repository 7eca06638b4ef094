/* A stored run in memory: as much of each case as it takes to compare it. */
#ifndef DC_VERIFIER_HISTORY_OUTLINE_H
#define DC_VERIFIER_HISTORY_OUTLINE_H

#include "verifier/history/fingerprint.h"
#include "verifier/history/runs.h"

/* Text is raw, and "" where there is none. */

typedef struct dc_platform {
    const char *id, *device, *model, *library, *launcher, *label;
} dc_platform;

/* A configuration's dc_fingerprint, as it is stored. A hash is 0 where there is none. */
typedef struct dc_bits {
    int workers; /* 0 where the kernel chose */
    bool free;   /* some repetition had a free schedule */
    const char *model;
    uint64_t steady; /* the pattern, if there was only one */
    uint64_t first_schedule, first_seeded, schedules;
    uint64_t seeded; /* the one pattern of those schedules, or a hash of all in their order */
    double max_ulp, seeded_max_ulp;
} dc_bits;

typedef struct dc_outline_case {
    int64_t result_id; /* as the queries of store.h take it */
    const char *id, *kernel;
    const char *name; /* type, reduction, input, parameters and options */
    const dc_platform *platform;
    const char *version, *nan_behaviour, *cause;
    dc_verdict verdict, repeatable;
    bool must_repeat, must_keep_nan, must_be_invariant; /* by its contract */
    bool planted;
    int64_t patterns;
    double max_ulp;
    int configurations;
    dc_bits *bits;
} dc_outline_case;

typedef struct dc_outline {
    dc_run_ref run;
    const char *suite, *seed, *started, *verdict;
    const char *lacks;    /* why it may not hold all its cases, as in "did not finish" */
    const char *shard;    /* "0/4" if it is only that */
    dc_items environment; /* dc_facts */
    dc_items platforms;
    dc_items cases;      /* without the extra rounds of a sweep */
    int64_t extra_cases; /* in those rounds */
    int64_t extra_failures;
    bool is_timed;
} dc_outline;

/* All of it lives in the pool. */
dc_status dc_read_outline(dc_pool *pool, dc_run_ref run, dc_outline *outline, dc_error *error);

/* The value of a fact of its environment, or "". */
const char *dc_outline_fact(const dc_outline *outline, const char *name);

/* Part of the transaction that adds a case. Recorded outputs have not `ran`. */
void dc_store_add_fingerprint(dc_store *store, int64_t result_id, int position, bool ran,
                              const dc_configuration *configuration,
                              const dc_fingerprint *fingerprint);

#endif
