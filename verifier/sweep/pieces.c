#include "verifier/sweep/pieces.h"

#include "verifier/base/sorting.h"
#include "verifier/store/database.h"

#include <stdlib.h>

#define COMMON                                                                                     \
    "SELECT run_id, suite, seed, strict, finished, runs.verdict, runs.exit_status, sweep_id, "     \
    "plan,"                                                                                        \
    " run_id = (" DC_SQL_LAST_RUN ") AS is_last,"
#define IS_SPLIT "coalesce(sweeps.shards > 1 OR sweep_id IS NOT NULL, 0)"

dc_status dc_list_pieces(dc_pool *pool, dc_store *store, dc_items *pieces, dc_error *error) {
    const char *path = dc_pool_print(pool, "%s", store->path);
    dc_db_ok(store, path ? SQLITE_OK : SQLITE_NOMEM);
    dc_rows *row = dc_db_statement(
        store, COMMON " uuid, " DC_SQL_REVISION " AS revision, runs.command, started, 0 AS shards,"
                      " 0 AS shard, NULL AS updated, 0 AS is_lone, 0 AS rank"
                      " FROM runs LEFT JOIN sweeps USING (run_id) WHERE NOT " IS_SPLIT
                      " UNION ALL " COMMON " shards.uuid, revision, sweeps.command,"
                      " coalesce(shards.started, runs.started), sweeps.shards, shard, updated,"
                      " only_shard IS NOT NULL, " DC_SQL_RANK
                      " FROM runs JOIN sweeps USING (run_id) LEFT JOIN shards USING (run_id)"
                      " WHERE " IS_SPLIT);
    while (dc_rows_next(row)) {
        dc_piece piece = {.path = path,
                          .run_id = dc_row_int(row, "run_id"),
                          .is_last = dc_row_int(row, "is_last"),
                          .uuid = dc_row_copy(pool, row, "uuid"),
                          .revision = dc_row_int(row, "revision"),
                          .command = dc_row_copy(pool, row, "command"),
                          .suite = dc_row_copy(pool, row, "suite"),
                          .seed = dc_row_copy(pool, row, "seed"),
                          .started = dc_row_copy(pool, row, "started"),
                          .finished = dc_row_copy(pool, row, "finished"),
                          .verdict = dc_row_copy(pool, row, "verdict"),
                          .strict = dc_row_int(row, "strict"),
                          .exit_status = dc_row_int(row, "exit_status"),
                          .shards = dc_row_int(row, "shards"),
                          .shard = dc_row_int(row, "shard"),
                          .sweep_id = dc_row_copy(pool, row, "sweep_id"),
                          .plan = dc_row_copy(pool, row, "plan"),
                          .updated = dc_row_copy(pool, row, "updated"),
                          .is_lone = dc_row_int(row, "is_lone"),
                          .rank = dc_row_int(row, "rank")};
        DC_TRY(dc_items_add(pool, pieces, dc_pool_copy(pool, &piece, sizeof piece), error));
    }
    return dc_store_end_reading(store, error);
}

static int by_start(const void *left, const void *right) {
    const dc_piece *a = *(void *const *)left;
    const dc_piece *b = *(void *const *)right;
    int order = strcmp(a->started, b->started);
    order = order ? order : strcmp(a->uuid ? a->uuid : "", b->uuid ? b->uuid : "");
    return order ? order : (a->revision < b->revision) - (a->revision > b->revision);
}

void dc_sort_pieces(dc_items *pieces) {
    dc_items_sort(pieces, by_start);
}
