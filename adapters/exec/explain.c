/* Where two repetitions of a program part, and what the evidence says of why. */
#include "adapters/exec/blame.h"
#include "adapters/exec/locate.h"
#include "adapters/exec/program.h"

#include <inttypes.h>

typedef struct dispute {
    dc_inquiry *inquiry;
    const dc_program *program;
    const dc_capture *a, *b;
    dc_items others; /* the patterns that the spread is also taken over */
    dc_pool pool;
    dc_blame blame;
    bool in_text, same_lines;
} dispute;

static dc_status add_piece(dispute *d, dc_items *pieces, const dc_piece *piece) {
    return piece ? dc_items_add(&d->pool, pieces, (void *)piece, &d->inquiry->error) : DC_OK;
}

static void name_missing(const dc_piece *piece, bool in_first, dc_divergence *divergence) {
    dc_print(divergence->output, sizeof divergence->output, "%s", piece->name);
    dc_print(divergence->first, sizeof divergence->first, in_first ? "(written)" : "(not written)");
    dc_print(divergence->second, sizeof divergence->second,
             in_first ? "(not written)" : "(written)");
}

static dc_status locate_in_pieces(dispute *d, dc_divergence *divergence) {
    for (int i = 0; i < d->a->pieces.count; i++) {
        const dc_piece *piece = d->a->pieces.at[i];
        const dc_piece *other = dc_pieces_find(&d->b->pieces, piece->name);
        dc_items pieces = {0};
        if (!other) {
            name_missing(piece, true, divergence);
            return DC_OK;
        }
        if (dc_hash_equal(piece->hash, other->hash))
            continue;
        DC_TRY(add_piece(d, &pieces, piece));
        DC_TRY(add_piece(d, &pieces, other));
        for (int j = 0; j < d->others.count; j++)
            DC_TRY(add_piece(
                d, &pieces, dc_pieces_find(&((dc_capture *)d->others.at[j])->pieces, piece->name)));
        dc_print(divergence->output, sizeof divergence->output, "%s", piece->name);
        dc_locate(&pieces, divergence);
        d->in_text = divergence->line > 0;
        d->same_lines = dc_same_lines(piece, other);
        return DC_OK;
    }
    for (int i = 0; i < d->b->pieces.count && !*divergence->output; i++)
        if (!dc_pieces_find(&d->a->pieces, ((dc_piece *)d->b->pieces.at[i])->name))
            name_missing(d->b->pieces.at[i], false, divergence);
    return DC_OK;
}

/* NULL unless the journal has the bytes of the same extent as `like`. */
static const dc_piece *piece_of(dispute *d, const dc_entry *entry, const dc_entry *like) {
    if (!entry || !entry->rest_bytes || entry->is.kind != like->is.kind ||
        entry->is.low != like->is.low || entry->is.high != like->is.high)
        return NULL;
    dc_dtype dtype = like->is.dtype > 0 && like->is.dtype <= DC_U64 ? (dc_dtype)like->is.dtype : 0;
    uint64_t width = dtype ? (uint64_t)dc_types[dtype].bytes : 0;
    dc_piece piece = {entry->name, DC_PIECE_BYTES, entry->rest, entry->rest_bytes,
                      (int64_t)entry->is.low};
    if (dtype && entry->is.low % width == 0 && entry->is.high % width == 0) {
        piece.kind = DC_PIECE_ARRAY;
        piece.array = dc_vector(entry->name, dtype, (int64_t)(entry->rest_bytes / width));
    }
    return dc_pool_copy(&d->pool, &piece, sizeof piece);
}

static dc_status locate_on_device(dispute *d, dc_divergence *divergence) {
    const dc_entry *result = d->blame.result;
    dc_items pieces = {0};
    dc_print(divergence->output, sizeof divergence->output, "%s", result->name);
    if (result->is.kind == SIM_ENTRY_DELIVERY)
        dc_append(divergence->output, sizeof divergence->output, " ", "as %s fetched it",
                  result->step->name);
    DC_TRY(add_piece(d, &pieces, piece_of(d, result, result)));
    DC_TRY(add_piece(d, &pieces, piece_of(d, d->blame.other, result)));
    if (pieces.count < 2 || memcmp(result->rest, d->blame.other->rest, result->rest_bytes) == 0)
        return DC_OK;
    for (int i = 0; i < d->others.count; i++) {
        const dc_items *diaries = &((dc_capture *)d->others.at[i])->journal.diaries;
        const dc_diary *diary =
            d->blame.process < diaries->count ? diaries->at[d->blame.process] : NULL;
        if (diary)
            DC_TRY(add_piece(d, &pieces, piece_of(d, dc_diary_counterpart(diary, result), result)));
    }
    dc_locate(&pieces, divergence);
    return DC_OK;
}

static dc_status locate(dispute *d, dc_divergence *divergence) {
    dc_error *error = &d->inquiry->error;
    const dc_items *patterns = &d->program->patterns;
    uint32_t shared = d->a->configurations & d->b->configurations;
    *divergence = (dc_divergence){.element = -1, .byte = -1};
    for (int i = 0; i < patterns->count; i++)
        if (!shared || ((dc_capture *)patterns->at[i])->configurations & shared)
            DC_TRY(dc_items_add(&d->pool, &d->others, patterns->at[i], error));
    DC_TRY(dc_find_blame(&d->a->journal, &d->b->journal, &d->blame, error));
    /* One repetition's results may be the other's, and then some more. */
    if (!d->blame.result && !dc_hash_equal(d->a->journal.hash, d->b->journal.hash)) {
        const dc_capture *longer = d->b;
        d->b = d->a;
        d->a = longer;
        DC_TRY(dc_find_blame(&d->a->journal, &d->b->journal, &d->blame, error));
    }
    DC_TRY(locate_in_pieces(d, divergence));
    if (d->blame.origin) {
        divergence->launch = d->blame.origin->step->launch;
        dc_print(divergence->kernel, sizeof divergence->kernel, "%s", d->blame.origin->step->name);
    }
    return d->blame.result && !*divergence->output ? locate_on_device(d, divergence) : DC_OK;
}

/* Whether each of the two schedules, run again, gives what it gave. */
static bool schedule_decides(const dispute *d) {
    const dc_variation *within = &d->inquiry->within;
    const dc_capture *const *pair = d->program->within;
    dc_trial trial = dc_own_trial(d->inquiry);
    /* A time in the output must not hide what the device does. */
    bool on_device = !dc_hash_equal(pair[0]->journal.hash, pair[1]->journal.hash);
    for (int i = 0; i < 2; i++)
        if (!dc_inquiry_execute(d->inquiry, &trial, i ? &within->second : &within->first) ||
            !(on_device ? dc_hash_equal(d->program->journal_hash, pair[i]->journal.hash)
                        : dc_hash_equal(d->program->hash, pair[i]->hash)))
            return false;
    return true;
}

static dc_diagnosis blame_schedule(const dispute *d) {
    const dc_entry *origin = d->blame.origin;
    const dc_entry *launch = origin ? origin->step : NULL;
    dc_diagnosis diagnosis = {DC_CAUSE_REORDERING};
    char *text = diagnosis.evidence;
    size_t size = sizeof diagnosis.evidence;
    dc_print(text, size, "each schedule repeats its own result");
    if (origin && origin->is.flags & SIM_FLOAT_ATOMICS)
        dc_append(text, size, ", and ", "%.400s adds floats atomically%s%.*s", launch->name,
                  *launch->rest ? " at " : "", (int)launch->rest_bytes, launch->rest);
    else if (origin && d->blame.permuted)
        dc_append(text, size, ", and ",
                  "%.400s writes the same words in another order; if that is meant, leave it out "
                  "with --ignore-kernel",
                  launch->name);
    else if (d->same_lines)
        dc_append(text, size, ", and ", "the same lines come in another order");
    else
        diagnosis.cause = DC_CAUSE_UNKNOWN;
    if (diagnosis.cause == DC_CAUSE_UNKNOWN && origin)
        dc_append(
            text, size, ", so ",
            "%.400s has a race, or depends on the order in which warps, blocks or streams run",
            launch->name);
    else if (diagnosis.cause == DC_CAUSE_UNKNOWN)
        dc_append(text, size, ", ", "though no launch differs; a wait for one may be missing");
    return diagnosis;
}

static dc_diagnosis diagnose(const dispute *d) {
    bool seeded = d->inquiry->result->configurations[0].seeded_reps;
    if (seeded && schedule_decides(d))
        return blame_schedule(d);
    if (d->same_lines)
        return dc_diagnosed(DC_CAUSE_REORDERING, "the same lines come in another order");
    dc_diagnosis diagnosis = {DC_CAUSE_UNKNOWN};
    if (seeded && d->inquiry->ending == DC_RETURNED)
        dc_print(diagnosis.evidence, sizeof diagnosis.evidence,
                 "it differs even under one schedule, so look on the host, as at a seed, a clock "
                 "or a thread");
    if (d->in_text)
        dc_append(diagnosis.evidence, sizeof diagnosis.evidence, "; ",
                  "if that line may vary, as a time does, leave it out with --ignore");
    return diagnosis;
}

/* The judge has seen only hashes, and what it says of their bits would mislead. */
static void forget_hashes(dc_result *result) {
    for (int64_t i = 0; i < result->pattern_count; i++) {
        dc_pattern *pattern = &result->patterns[i];
        if (pattern->outputs)
            dc_arrays_free(pattern->outputs);
        free(pattern->outputs);
        pattern->outputs = NULL;
        pattern->kept = 0;
    }
    dc_finding *repeatable = &result->findings[DC_CHECK_REPEATABLE];
    if (repeatable->witness.output)
        repeatable->detail[strcspn(repeatable->detail, ";")] = '\0';
    repeatable->witness = (dc_witness){0};
}

void dc_program_explain(dc_executor *self, dc_inquiry *inquiry) {
    const dc_program *program = (const dc_program *)self;
    dc_finding *findings = inquiry->result->findings;
    const dc_variation *within = &inquiry->within;
    const dc_capture *const *pair = within->seen ? program->within : program->between;
    dispute d = {inquiry, program, pair[0], pair[1]};
    forget_hashes(inquiry->result);
    dc_program_remark(program, inquiry);
    if (inquiry->result->pattern_count > 1 && d.a &&
        dc_inquiry_ok(inquiry, locate(&d, &inquiry->result->divergence)) && within->seen) {
        dc_finding *finding = &findings[DC_CHECK_REPEATABLE];
        finding->diagnosis = diagnose(&d);
        if (inquiry->result->configurations[0].seeded_reps)
            dc_print(finding->seen_in, sizeof finding->seen_in,
                     "the schedules 0x%016" PRIx64 " and 0x%016" PRIx64
                     ", which `detcheck sim --seed` repeats",
                     within->first.seed, within->second.seed);
        if (findings[DC_CHECK_INVARIANT].violated)
            findings[DC_CHECK_INVARIANT].diagnosis = finding->diagnosis;
    }
    dc_pool_free(&d.pool);
}
