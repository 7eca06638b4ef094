/* dc_merge: which pieces of which stores, and which run to report. */
#include "verifier/sweep/merge.h"

#include "adapters/api/api.h"
#include "adapters/files/replace.h"
#include "verifier/sweep/shard.h"

#include <inttypes.h>
#include <sys/stat.h>

typedef struct merging {
    const dc_request *request;
    const char *out;
    int64_t shards; /* that the sweep of --sweep-id must have, or 0 */
    dc_pool pool;
    dc_items pieces;
    dc_store *store;
} merging;

static bool is_wanted(const merging *m, const dc_piece *piece) {
    const char *id = m->request->sweep_id;
    return !id || (piece->sweep_id && strcmp(piece->sweep_id, id) == 0);
}

static dc_status check_options(merging *m, const char *const *inputs, dc_error *error) {
    const dc_request *request = m->request;
    if (!m->out || !*m->out || !inputs || !*inputs)
        return DC_BAD(error, "`merge` takes the store to write, and then those to read");
    if (request->shards && !request->sweep_id)
        return DC_BAD(error, "--shards needs the --sweep-id that the shards were given");
    if (request->shards)
        DC_TRY(dc_parse_int("--shards", request->shards, 1, DC_MOST_SHARDS, &m->shards, error));
    if (!request->junit)
        return DC_OK;
    bool in_use = strcmp(request->junit, m->out) == 0 || dc_same_file(request->junit, m->out);
    for (; *inputs; inputs++)
        in_use |= dc_same_file(request->junit, *inputs);
    return in_use ? DC_BAD(error, "will not write over %s, which this command also uses",
                           request->junit)
                  : dc_check_writable(request->junit, error);
}

/* A job that dies early leaves no file, or an empty one. */
static bool is_blank(const char *path) {
    struct stat file;
    return stat(path, &file) != 0 || file.st_size == 0;
}

static dc_status read_input(merging *m, const char *path, dc_error *error) {
    dc_store *store;
    dc_items found = {0};
    bool has_last = false;
    dc_status status = dc_store_open(path, false, &store, error);
    if (status != DC_OK)
        return m->shards && is_blank(path) ? DC_OK : status;
    status = dc_list_pieces(&m->pool, store, &found, error);
    dc_store_close(store);
    DC_TRY(status);
    if (!found.count && !m->shards)
        return DC_BAD(error, "%s holds no run", path);
    for (int i = 0; i < found.count; i++) {
        dc_piece *piece = found.at[i];
        if (!is_wanted(m, piece))
            continue;
        if (m->shards && piece->shards != m->shards)
            return DC_BAD(error, "%s has a shard of %" PRId64 ", but --shards says %" PRId64, path,
                          piece->shards, m->shards);
        DC_TRY(dc_items_add(&m->pool, &m->pieces, piece, error));
        has_last |= piece->is_last;
    }
    /* The sweep that was asked for need not be the store's last run. */
    for (int i = 0; !has_last && i < found.count; i++)
        ((dc_piece *)found.at[i])->is_last = true;
    return DC_OK;
}

/* Shards that were written straight to OUT join those of their sweep. */
static dc_status add_own_shards(merging *m, dc_error *error) {
    dc_items found = {0};
    int given = m->pieces.count;
    DC_TRY(dc_list_pieces(&m->pool, m->store, &found, error));
    for (int i = 0; i < found.count; i++) {
        dc_piece *piece = found.at[i];
        bool has_kin = false;
        for (int j = 0; piece->is_lone && j < given && !has_kin; j++) {
            const dc_piece *other = m->pieces.at[j];
            has_kin = other->shards && other->plan && strcmp(other->plan, piece->plan) == 0;
        }
        piece->is_last = false;
        if (has_kin && is_wanted(m, piece))
            DC_TRY(dc_items_add(&m->pool, &m->pieces, piece, error));
    }
    return DC_OK;
}

/* So that a sweep of which nothing came is stored as one that lacks every shard. */
static dc_status add_expected(merging *m, dc_error *error) {
    dc_piece piece = {.is_last = true,
                      .command = "detcheck sweep",
                      .suite = m->request->suite,
                      .seed = "unknown",
                      .shards = m->shards,
                      .sweep_id = m->request->sweep_id};
    return dc_items_add(&m->pool, &m->pieces, dc_pool_copy(&m->pool, &piece, sizeof piece), error);
}

static dc_status take(merging *m, const dc_piece *piece, int64_t *run_id, dc_error *error) {
    dc_store *from = NULL;
    bool is_own = piece->path && dc_same_file(piece->path, m->out);
    if (piece->uuid && !is_own)
        DC_TRY(dc_store_open(piece->path, false, &from, error));
    dc_status status = dc_merge_piece(m->store, is_own ? m->store : from, piece, run_id, error);
    dc_store_close(from);
    return status;
}

static int gravity_of(dc_store *store, int64_t run_id) {
    dc_rows *run = dc_store_query(store, DC_QUERY_RUNS, run_id);
    return !dc_rows_next(run)                  ? 0
           : dc_row_is(run, "verdict", "fail") ? 3
           : dc_row_is(run, "verdict", "pass") ? 1
                                               : 2;
}

/* Gives the gravest of the runs that the inputs ended with, and of those the latest. */
static dc_status take_all(merging *m, int64_t *shown, dc_error *error) {
    int64_t *runs = dc_pool_new(&m->pool, sizeof *runs * (size_t)m->pieces.count);
    int gravest = -1;
    if (!runs)
        return DC_NO_MEMORY(error);
    dc_sort_pieces(&m->pieces);
    for (int i = 0; i < m->pieces.count; i++)
        DC_TRY(take(m, m->pieces.at[i], &runs[i], error));
    for (int i = 0; i < m->pieces.count; i++)
        if (i + 1 == m->pieces.count || runs[i + 1] != runs[i])
            DC_TRY(dc_settle_merged(m->store, runs[i], error));
    for (int i = 0; i < m->pieces.count; i++) {
        if (!((dc_piece *)m->pieces.at[i])->is_last || runs[i] == *shown)
            continue;
        int gravity = gravity_of(m->store, runs[i]);
        *shown = gravity >= gravest ? runs[i] : *shown;
        gravest = gravity >= gravest ? gravity : gravest;
    }
    DC_TRY(dc_store_end_reading(m->store, error));
    dc_store_begin_writing(m->store);
    dc_store_make_last(m->store, *shown);
    return dc_store_end_writing(m->store, error);
}

static dc_status merge(merging *m, const char *const *inputs, int64_t *shown, dc_error *error) {
    DC_TRY(check_options(m, inputs, error));
    /* A pattern such as *.db finds OUT too, the second time. */
    for (const char *const *input = inputs; *input; input++)
        if (!inputs[1] || !dc_same_file(*input, m->out))
            DC_TRY(read_input(m, *input, error));
    if (!m->pieces.count && !m->shards)
        return m->request->sweep_id
                   ? DC_BAD(error, "no store has a shard of the sweep '%s'", m->request->sweep_id)
                   : DC_BAD(error, "there is nothing to merge but %s itself", m->out);
    DC_TRY(dc_store_open(m->out, true, &m->store, error));
    if (!m->pieces.count)
        DC_TRY(add_expected(m, error));
    else if (inputs[1] || !dc_same_file(*inputs, m->out))
        DC_TRY(add_own_shards(m, error));
    return take_all(m, shown, error);
}

dc_status dc_merge(const dc_request *request, const char *out, const char *const *inputs,
                   dc_outcome **outcome, dc_error *error) {
    dc_caller caller = dc_enter();
    merging m = {request, out};
    int64_t shown = 0;
    *outcome = NULL;
    dc_status status = merge(&m, inputs, &shown, error);
    if (status == DC_OK)
        status = dc_make_outcome(request, m.store, shown, outcome, error);
    else
        status = dc_cut_short(m.store, shown, status, error);
    dc_pool_free(&m.pool);
    return dc_leave(&caller, status);
}
