/* Removing old runs from a store. */
#ifndef DC_VERIFIER_HISTORY_PRUNE_H
#define DC_VERIFIER_HISTORY_PRUNE_H

#include "verifier/store/store.h"

/* A run goes only if both let it. */
typedef struct dc_retention {
    int64_t keep;   /* this many finished runs of its suite must have started after it */
    double seconds; /* it must have ended this long ago; if it never did, started */
    bool dry_run;
} dc_retention;

typedef struct dc_old_run {
    int64_t id, cases;
    const char *suite, *started, *verdict; /* the first and the last may be NULL */
} dc_old_run;

typedef struct dc_pruning {
    dc_pool pool;
    dc_items removed, spared; /* dc_old_runs; those spared are still being written */
    int64_t kept;             /* runs, with those spared */
    int64_t bytes_before, bytes_after;
    char unshrunk[400]; /* why the free space is still in the file, or empty */
} dc_pruning;

/* The caller frees the pool, also after a failure. */
dc_status dc_prune_store(dc_store *store, const dc_retention *retention, dc_pruning *pruning,
                         dc_error *error);

#endif
