/* What the command gives at a commit, as `exec` captures it. */
#include "adapters/bisect/gauges.h"
#include "adapters/bisect/words.h"
#include "adapters/exec/locate.h"
#include "adapters/exec/program.h"

#include <unistd.h>

/* If two commits varied alike, with rare odd outputs, all of 16 flips would fall to one of them
 * once in 256 times. */
enum { FIRST_RUNS = 3, USUAL_REPS = 10, FLIPS_OF_PROOF = 16, MOST_REPS_OF_PROOF = 200 };

/* A commit's `kept`. */
typedef struct record {
    dc_hash last;
    int64_t runs;
    int64_t flips; /* runs that differed from the one before */
} record;

static record *record_of(const dc_commit *commit) {
    return commit->kept;
}

static dc_status open_watches(dc_gauges *gauges, dc_program *program, dc_error *error) {
    const dc_items *names = &gauges->request->watches;
    dc_items paths = {0};
    for (int i = 0; i < names->count; i++) {
        const char *name =
            dc_trees_fill(&gauges->trees, &program->pool, ((const dc_word *)names->at[i])->text);
        const char *path = !name || *name == '/' ? name
                                                 : dc_pool_print(&program->pool, "%s/%s",
                                                                 gauges->trees.path.text, name);
        DC_TRY(path ? dc_words_add(&program->pool, &paths, NULL, path, NULL, error)
                    : DC_NO_MEMORY(error));
    }
    return dc_watches_open(&program->pool, &paths, &program->watches, error);
}

/* The watched files end as they began. A piece's name is copied, since its watch goes. */
static dc_status capture_run(dc_gauges *gauges, dc_capture *capture, dc_execution *execution,
                             dc_error *error) {
    const dc_trees *trees = &gauges->trees;
    dc_program program = {.request = gauges->request, .filter = gauges->filter};
    dc_kernel_info kernel = {.command = trees->command, .directory = trees->path.text};
    dc_case c = {.kernel = &kernel, .regimen.timeout = trees->timeout};
    dc_status status = open_watches(gauges, &program, error);
    if (status == DC_OK) {
        dc_capture_run(&program, &c, &(dc_repetition){.workers = trees->workers}, capture,
                       execution);
        status = dc_watches_restore(&program.watches, error);
        for (int i = 0; i < program.watches.files.count; i++)
            if (!((dc_watch *)program.watches.files.at[i])->original)
                unlink(((dc_watch *)program.watches.files.at[i])->path);
    }
    size_t length = strlen(trees->path.text);
    for (int i = 0; status == DC_OK && i < capture->pieces.count; i++) {
        dc_piece *piece = capture->pieces.at[i];
        bool is_within = strncmp(piece->name, trees->path.text, length) == 0;
        piece->name =
            dc_pool_print(&capture->pool, "%s", piece->name + (is_within ? length + 1 : 0));
        status = piece->name ? DC_OK : DC_NO_MEMORY(error);
    }
    dc_pool_free(&program.pool);
    return status;
}

/* Replaces the capture with that of one more run. */
static dc_status run(dc_gauges *gauges, dc_commit *commit, dc_capture *capture, dc_error *error) {
    dc_execution execution = {0};
    record *seen = record_of(commit);
    bool is_new;
    dc_pool_free(&capture->pool);
    *capture = (dc_capture){0};
    DC_TRY(dc_trees_use(&gauges->trees, commit, &is_new, error));
    if (commit->skipped)
        return DC_OK;
    DC_TRY(capture_run(gauges, capture, &execution, error));
    if (execution.ending != DC_RETURNED)
        return dc_trees_skip(&gauges->trees, commit, "the command fails", execution.message, error);
    seen->flips += seen->runs && !dc_hash_equal(seen->last, capture->hash);
    seen->runs++;
    seen->last = capture->hash;
    gauges->has_output |= !capture->blank;
    return DC_OK;
}

static int64_t reps_of(const dc_gauges *gauges) {
    int64_t asked = gauges->request->flags.regimen.reps;
    return asked ? asked : USUAL_REPS;
}

/* A pass rests on the bad end: if it seems to repeat the good one's bits, nothing is confirmed. */
static int64_t first_runs(const dc_gauges *gauges, const dc_commit *commit) {
    return FIRST_RUNS * (commit == gauges->line->at[gauges->line->count - 1] ? reps_of(gauges) : 1);
}

dc_status dc_prepare_bits(void *user, dc_commit *commit, dc_error *error) {
    dc_gauges *gauges = user;
    dc_capture capture = {0};
    commit->kept = dc_pool_new(gauges->trees.pool, sizeof(record));
    dc_status status = commit->kept ? DC_OK : DC_NO_MEMORY(error);
    for (int64_t i = 0; status == DC_OK && i < first_runs(gauges, commit) && !commit->skipped &&
                        !record_of(commit)->flips;
         i++)
        status = run(gauges, commit, &capture, error);
    dc_pool_free(&capture.pool);
    return status;
}

static dc_shift_kind kind_of(const record *before, const record *after) {
    return before->flips                              ? DC_SHIFT_VARYING
           : after->flips                             ? DC_SHIFT_BEGINS_TO_VARY
           : dc_hash_equal(before->last, after->last) ? DC_SHIFT_NONE
                                                      : DC_SHIFT_BITS;
}

/* Both are built again, so that a date that a build puts in shows as variation. */
static dc_status repeat(dc_gauges *gauges, dc_commit *const commits[2], dc_capture captures[2],
                        dc_shift *shift, dc_error *error) {
    const record *before = record_of(commits[0]);
    const record *after = record_of(commits[1]);
    int64_t reps = reps_of(gauges);
    for (int side = 0; side < 2; side++)
        dc_trees_drop(&gauges->trees, commits[side]);
    int64_t old_flips = after->flips;
    for (int64_t rep = 0; !before->flips && after->flips - old_flips < FLIPS_OF_PROOF &&
                          (rep < reps || (after->flips && rep < MOST_REPS_OF_PROOF));
         rep++) {
        for (int side = 0; side < 2; side++) {
            DC_TRY(run(gauges, commits[side], &captures[side], error));
            if (commits[side]->skipped)
                return DC_OK;
        }
    }
    shift->kind = kind_of(before, after);
    if (shift->kind == DC_SHIFT_BEGINS_TO_VARY && after->flips - old_flips < FLIPS_OF_PROOF)
        shift->kind = DC_SHIFT_VARYING;
    return DC_OK;
}

/* NULL if the two have no differing piece of one name, or memory runs out. */
static const dc_divergence *locate(dc_pool *pool, const dc_capture captures[2]) {
    for (int i = 0; i < captures[0].pieces.count; i++) {
        const dc_piece *pieces[2] = {captures[0].pieces.at[i]};
        pieces[1] = dc_pieces_find(&captures[1].pieces, pieces[0]->name);
        if (!pieces[1] || dc_hash_equal(pieces[0]->hash, pieces[1]->hash))
            continue;
        dc_divergence divergence = {.element = -1, .byte = -1};
        dc_locate(&(dc_items){(void **)pieces, 2}, &divergence);
        dc_print(divergence.output, sizeof divergence.output, "%s", pieces[0]->name);
        return dc_pool_copy(pool, &divergence, sizeof divergence);
    }
    return NULL;
}

dc_status dc_compare_bits(void *user, dc_commit *before, dc_commit *after, bool thorough,
                          dc_shift *shift, dc_error *error) {
    dc_gauges *gauges = user;
    dc_capture captures[2] = {0};
    *shift = (dc_shift){kind_of(record_of(before), record_of(after))};
    if (!thorough)
        return DC_OK;
    dc_status status = repeat(gauges, (dc_commit *const[]){before, after}, captures, shift, error);
    if (status == DC_OK && shift->kind == DC_SHIFT_BITS)
        shift->divergence = locate(gauges->trees.pool, captures);
    for (int side = 0; side < 2; side++)
        dc_pool_free(&captures[side].pool);
    return status;
}
