/* Builds the arrays of a design. */
#include "corpus/generators/design.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* After a probe for each other place, three put the special term into a group of three, which
 * no kernel's vector loop reaches. */
enum { SHORT_PROBES = 3, SHORT_LENGTH = 3 };
enum { GROUP_STREAM, VALUE_STREAM, INITIAL_STREAM, GROUP_SEED_STREAM };

/* Of a group of the current line. */
typedef struct tally {
    int64_t length, turn, filled;
} tally;

/* A scatter's groups come in no order, so their tallies are fetched this many values early. */
enum { FETCHED_AHEAD = 8 };

typedef struct builder {
    dc_design design;
    int64_t turn;
    bool scatters;
    const dc_array *values, *initial, *index, *offsets, *keys; /* NULL where the input has none */
    tally *groups;
} builder;

static int64_t or_one(int64_t side) {
    return side ? side : 1;
}

static dc_status make(dc_generated *generated, const char *name, dc_dtype dtype,
                      const dc_design *design, int64_t length, const dc_array **made,
                      dc_error *error) {
    int64_t shape[3];
    int rank = 0;
    dc_array like;
    if (design && design->has_batch)
        shape[rank++] = design->batch;
    shape[rank++] = length;
    if (design && design->inner)
        shape[rank++] = design->inner;
    DC_TRY(dc_array_shape(&like, name, dtype, rank, shape, error));
    return dc_arrays_make(&generated->arrays, &like, made, error);
}

static dc_status make_arrays(builder *b, dc_generated *generated, dc_error *error) {
    const dc_design *d = &b->design;
    DC_TRY(make(generated, "values", d->dtype, d, d->n, &b->values, error));
    if (b->scatters) {
        DC_TRY(
            make(generated, "index", DC_I64, d->shared_index ? NULL : d, d->n, &b->index, error));
        DC_TRY(dc_settings_set_int(&generated->params, "size", d->groups, error));
    } else if (strcmp(d->op, "segmented_reduce") == 0) {
        DC_TRY(make(generated, "offsets", DC_I64, NULL, d->groups + 1, &b->offsets, error));
    } else if (d->layout) {
        DC_TRY(make(generated, "keys", DC_I64, NULL, d->n, &b->keys, error));
    }
    if (d->initial)
        DC_TRY(make(generated, "initial", d->dtype, d, d->groups, &b->initial, error));
    if (d->has_batch || d->inner)
        DC_TRY(dc_settings_set_int(&generated->params, b->scatters ? "dim" : "axis", d->has_batch,
                                   error));
    return dc_allocate((void **)&b->groups, d->groups, sizeof(tally), "the input", error);
}

/* Where item `i` of a line lies in an array whose lines have `length` items. */
static int64_t element_of(const dc_design *d, int64_t line, int64_t length, int64_t i) {
    if (d->inner < 2)
        return line * length + i;
    return (line / d->inner * length + i) * d->inner + line % d->inner;
}

static int64_t group_of(const dc_design *d, int64_t line, int64_t i) {
    uint64_t element = (uint64_t)(d->shared_index ? i : line * d->n + i);
    return d->layout ? d->layout->group(d, i, dc_random(d->seed, GROUP_STREAM, element)) : 0;
}

static uint64_t term(const builder *b, int64_t group, int64_t position, int64_t length,
                     uint64_t stream, int64_t element) {
    const dc_design *d = &b->design;
    dc_spot spot = {b->groups[group].turn, position, length,
                    d->seed + GROUP_SEED_STREAM + (uint64_t)b->groups[group].turn,
                    dc_random(d->seed, stream, (uint64_t)element)};
    return d->values->term(d, &spot);
}

/* Keys come back after other runs. Neighbours may differ in their high half alone, or by 1 beyond
 * what a double holds. The first is 0 or -1, the usual marks for "no key yet". */
static uint64_t key_of(const dc_design *d, int64_t turn) {
    uint64_t key = turn / 10 % 2 ? (UINT64_C(1) << 60) + (uint64_t)(turn % 5)
                                 : (uint64_t)(turn % 2) << 32 | (uint64_t)(turn / 2 % 5);
    return key - (uint64_t)(d->n % 2);
}

static int64_t *target_of(const builder *b, int64_t line, int64_t i) {
    const dc_design *d = &b->design;
    return (int64_t *)b->index->data + (d->shared_index ? i : element_of(d, line, d->n, i));
}

static void count_groups(const builder *b, int64_t line) {
    const dc_design *d = &b->design;
    memset(b->groups, 0, sizeof(tally) * (size_t)d->groups);
    for (int64_t i = 0; b->scatters && i < d->n; i++)
        *target_of(b, line, i) = group_of(d, line, i);
    for (int64_t i = 0; i < d->n; i++)
        b->groups[b->scatters ? *target_of(b, line, i) : group_of(d, line, i)].length++;
}

static void build_line(builder *b, int64_t line) {
    const dc_design *d = &b->design;
    count_groups(b, line);
    for (int64_t group = 0; group < d->groups; group++) {
        int64_t at = element_of(d, line, d->groups, group);
        int64_t length = b->groups[group].length;
        b->groups[group].turn = b->turn;
        b->turn += length > 0;
        if (b->offsets)
            dc_put(b->offsets, group + 1, dc_get(b->offsets, group) + (uint64_t)length);
        if (b->initial)
            dc_put(b->initial, at, term(b, group, 0, length + 1, INITIAL_STREAM, at));
    }
    for (int64_t i = 0, group = 0; i < d->n; i++) {
        int64_t at = element_of(d, line, d->n, i);
        if (b->scatters)
            group = *target_of(b, line, i);
        if (b->scatters && i + FETCHED_AHEAD < d->n) {
            const tally *later = &b->groups[*target_of(b, line, i + FETCHED_AHEAD)];
            __builtin_prefetch(&later->length);
            __builtin_prefetch(&later->filled);
        }
        while (b->groups[group].filled == b->groups[group].length)
            group++;
        tally *own = &b->groups[group];
        if (b->keys)
            dc_put(b->keys, at, key_of(d, own->turn));
        dc_put(b->values, at, term(b, group, own->filled++, own->length, VALUE_STREAM, at));
    }
}

static void vary(builder *b, int probe, dc_generated *generated) {
    dc_design *d = &b->design;
    int places = dc_places_in(d->n);
    if (d->values->placed && d->at < 0 && d->n > 0)
        generated->probes = places - 1 + SHORT_PROBES;
    b->turn = probe % places;
    if (probe >= places) {
        d->n = SHORT_LENGTH;
        if (d->layout)
            d->layout = dc_layout_named("all-equal");
    }
    if (probe >= places || (probe && !d->layout))
        dc_print(generated->label.text, sizeof generated->label.text,
                 "a probe with n=%" PRId64 ", at=%" PRId64, d->n,
                 dc_special_position(d, b->turn, d->n));
    else
        dc_print(generated->label.text, sizeof generated->label.text,
                 "probe %d, with the special terms moved", probe);
}

/* A PE outside the team gets ordinary values, which would show in any result. */
static uint64_t term_on_pe(const dc_design *d, int64_t pe, int64_t turn, int64_t element) {
    int64_t offset = pe - d->team.start;
    bool in_team =
        offset >= 0 && offset % d->team.stride == 0 && offset / d->team.stride < d->team.size;
    dc_spot spot = {turn, in_team ? offset / d->team.stride : 0, d->team.size,
                    d->seed + GROUP_SEED_STREAM + (uint64_t)turn,
                    dc_random(d->seed, VALUE_STREAM, (uint64_t)element)};
    return in_team ? d->values->term(d, &spot)
                   : dc_encode(d->dtype, (double)(100 + spot.draw.word[0] % 100));
}

static dc_status build_collective(dc_design *d, int probe, dc_generated *generated,
                                  dc_error *error) {
    int64_t turn = probe ? dc_special_probe(d, probe, &generated->label) : 0;
    int64_t shape[3] = {d->batch, d->pes, d->n};
    const dc_array *values;
    dc_array like;
    if (d->values->term == dc_special_term && d->n > 0)
        generated->probes = dc_special_probes(d->team.size);
    DC_TRY(dc_array_shape(&like, "values", d->dtype, d->batch ? 3 : 2, shape + !d->batch, error));
    DC_TRY(dc_arrays_make(&generated->arrays, &like, &values, error));
    for (int64_t i = 0; i < values->count; i++) {
        int64_t column = i / d->n / d->pes * d->n + i % d->n;
        dc_put(values, i, term_on_pe(d, i / d->n % d->pes, probe ? turn : column, i));
    }
    return DC_OK;
}

dc_status dc_inputs_generate(const dc_recipe *recipe, int probe, dc_generated *generated,
                             dc_error *error) {
    dc_recipe copy = *recipe;
    builder b = {.scatters = strcmp(recipe->op, "scatter") == 0};
    bool applies;
    DC_TRY(dc_design_read(&copy, &b.design, &applies, error));

    generated->overflows =
        strcmp(b.design.values->name, "overflow") == 0 && !dc_is_extreme(recipe->reduce);
    if (b.design.pes)
        return build_collective(&b.design, probe, generated, error);
    vary(&b, probe, generated);
    dc_status status = make_arrays(&b, generated, error);
    int64_t lines = (b.design.has_batch ? b.design.batch : 1) * or_one(b.design.inner);
    for (int64_t line = 0; status == DC_OK && line < lines; line++)
        build_line(&b, line);
    free(b.groups);
    return status;
}
