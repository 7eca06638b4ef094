/* What `merge` takes from a store: whole runs, and the shards of sweeps. */
#ifndef DC_VERIFIER_SWEEP_PIECES_H
#define DC_VERIFIER_SWEEP_PIECES_H

#include "verifier/store/store.h"

typedef struct dc_piece {
    const char *path; /* of its store */
    int64_t run_id;
    bool is_last;     /* its run is the last of that store */
    const char *uuid; /* NULL for a sweep of which no shard had come */
    int64_t revision; /* of two copies, the later has the greater */
    const char *command, *suite, *seed, *started, *finished, *verdict;
    int64_t strict, exit_status;

    /* A sweep with one shard and no id counts as a whole run. */
    int64_t shards; /* 0 for a whole run */
    int64_t shard;
    const char *sweep_id, *plan, *updated;
    bool is_lone; /* its run is that shard alone, not yet merged */
    int64_t rank; /* as DC_SQL_RANK gives it */
} dc_piece;

/* Of a row of `shards`: 2 or more if it shows a failure, and odd if it finished. */
#define DC_SQL_RANK                                                                                \
    "(2 * (shards.verdict IS 'fail' OR EXISTS (SELECT 1 FROM results"                              \
    "   WHERE results.run_id = shards.run_id AND results.verdict = 'fail'"                         \
    "   AND coalesce(results.shard, shards.shard) = shards.shard))"                                \
    " + (coalesce(shards.verdict, 'error') <> 'error'))"

/* Of a row of `runs`. */
#define DC_SQL_REVISION                                                                            \
    "coalesce((SELECT revision FROM shards WHERE shards.run_id = runs.run_id),"                    \
    " (SELECT count(*) FROM results WHERE results.run_id = runs.run_id)"                           \
    " + (runs.finished IS NOT NULL))"

/* Adds a store's dc_pieces. */
dc_status dc_list_pieces(dc_pool *pool, dc_store *store, dc_items *pieces, dc_error *error);

/* By the time they started. */
void dc_sort_pieces(dc_items *pieces);

#endif
