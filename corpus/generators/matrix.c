#include "corpus/generators/matrix.h"

#include <detcheck/base/random.h>

#include <string.h>

enum { DEFAULT_ROWS = 100, DEFAULT_COLUMNS = 30, RUN_OF_ROWS = 4 };

typedef enum kind { PLAIN, EMPTY_FIRST, EMPTY_LAST, EMPTY_RUNS, RAGGED, SPECIAL, INFINITE } kind;

static const char *const kinds[][2] = {
    [PLAIN] = {"matrix", "for csr_build: ordinary values, in cells chosen at random"},
    [EMPTY_FIRST] = {"empty-first", "for csr_build: the first third of the rows is empty"},
    [EMPTY_LAST] = {"empty-last", "for csr_build: the last third of the rows is empty"},
    [EMPTY_RUNS] = {"empty-runs", "for csr_build: runs of empty rows, also at both ends"},
    [RAGGED] = {"ragged", "for csr_build: a few full rows among nearly empty ones"},
    [SPECIAL] = {"special-entries",
                 "for csr_build: zeros, subnormals, NaNs, extremes, and neighbours of `missing`"},
    [INFINITE] = {"infinite-entries", "for csr_build: +inf and -inf among ordinary values"},
};

static const char *const settings[][2] = {
    {"rows", "for csr_build: the matrix's rows (100)"},
    {"columns", "for csr_build: its columns (30)"},
    {"density", "for csr_build: the share of cells that hold a value, in rows with any (0.5)"},
};

typedef struct design {
    kind kind;
    dc_dtype dtype;
    uint64_t seed;
    int64_t shape[2];
    double density;
    bool has_missing; /* in an integer type, `missing` may be no value */
    uint64_t missing;
} design;

dc_status dc_matrix_each_name(dc_visit visit, void *user, dc_error *error) {
    for (int i = 0; i < DC_COUNT(kinds); i++)
        DC_TRY(visit(user, kinds[i][0], kinds[i][1], error));
    return DC_OK;
}

dc_status dc_matrix_each_setting(dc_visit visit, void *user, dc_error *error) {
    for (int i = 0; i < DC_COUNT(settings); i++)
        DC_TRY(visit(user, settings[i][0], settings[i][1], error));
    return DC_OK;
}

static dc_status read_settings(dc_settings *own, design *d, dc_error *error) {
    const char *names[] = {settings[0][0], settings[1][0], settings[2][0], NULL};
    for (int i = 0, index; i < own->count; i++)
        DC_TRY(dc_parse_name("setting", dc_settings_name(own, i), names, &index, error));
    for (int axis = 0; axis < 2; axis++) {
        const char *word = dc_settings_get(own, names[axis]);
        if (word)
            DC_TRY(dc_parse_int(names[axis], word, 0, INT64_C(1) << 48, &d->shape[axis], error));
        DC_TRY(dc_settings_set_int(own, names[axis], d->shape[axis], error));
    }
    const char *density = dc_settings_get(own, "density");
    if (!density)
        return DC_OK;
    DC_TRY(dc_parse_real("density", density, 0, 1, &d->density, error));
    return dc_settings_set(own, "density",
                           dc_value_text(DC_F64, dc_encode(DC_F64, d->density)).text, error);
}

static dc_status read_design(dc_recipe *recipe, design *d, dc_error *error) {
    const char *missing = dc_settings_get(&recipe->params, "missing");
    *d = (design){.dtype = recipe->dtype, .shape = {DEFAULT_ROWS, DEFAULT_COLUMNS}, .density = 0.5};
    while (d->kind < INFINITE && strcmp(kinds[d->kind][0], recipe->name) != 0)
        d->kind++;
    DC_TRY(dc_at(recipe->name, read_settings(&recipe->settings, d, error), error));
    d->has_missing = dc_number_in(d->dtype, missing ? missing : "nan", &d->missing);
    d->seed = dc_random(recipe->seed, d->kind, (uint64_t)d->shape[0]).word[0];
    return DC_OK;
}

dc_status dc_matrix_resolve(dc_recipe *recipe, bool *applies, dc_error *error) {
    design d;
    DC_TRY(read_design(recipe, &d, error));
    /* The matrix, and outputs with room for all of it. */
    recipe->bytes =
        (double)d.shape[0] *
        ((double)d.shape[1] * (2.0 * dc_types[d.dtype].bytes + sizeof(int64_t)) + sizeof(int64_t));
    if (recipe->bytes > 0x1p33)
        DC_TRY(dc_at(recipe->name, dc_check_memory(recipe->bytes, "it", error), error));
    const char *reason = recipe->reduce != DC_SUM ? "csr_build takes no reduction"
                         : d.kind == INFINITE && !dc_types[d.dtype].is_float
                             ? "its values do not exist in this data type"
                             : NULL;
    *applies = !reason;
    if (reason)
        dc_error_set(error, "%s", reason);
    return DC_OK;
}

static double density_of(const design *d, int64_t row) {
    int64_t rows = d->shape[0];
    int64_t third = (rows + 2) / 3;
    switch (d->kind) {
    case EMPTY_FIRST:
        return row < third ? 0 : d->density;
    case EMPTY_LAST:
        return row >= rows - third ? 0 : d->density;
    case EMPTY_RUNS:
        return row == 0 || row == rows - 1 ||
                       dc_random(d->seed, 1, (uint64_t)(row / RUN_OF_ROWS)).word[0] % 2
                   ? 0
                   : d->density;
    case RAGGED:
        return dc_random(d->seed, 1, (uint64_t)row).word[0] % 8 ? d->density / 16 : 1;
    default:
        return d->density;
    }
}

/* From 1 to 2 in size, so that it is no zero and no subnormal in any type, with all digits used. */
static uint64_t ordinary(dc_dtype dtype, dc_draw draw) {
    if (!dc_types[dtype].is_float)
        return draw.word[1] & dc_all_bits(dtype);
    return dc_encode(dtype, (1 + dc_unit(draw.word[1])) * (draw.word[2] % 2 ? 1 : -1));
}

/* Infinities have an input of their own, since some libraries refuse a matrix with one. */
static uint64_t special(const design *d, int64_t turn) {
    dc_dtype dtype = d->dtype;
    uint64_t sign = dc_sign_bit(dtype);
    uint64_t all = dc_all_bits(dtype);
    if (!dc_types[dtype].is_float) {
        const uint64_t values[] = {0, 1, all, sign, sign - 1, d->missing + 1, d->missing - 1};
        return values[turn % DC_COUNT(values)] & all;
    }
    uint64_t size = dc_magnitude(dtype, d->missing);
    bool has_neighbours = size && size < dc_infinity(dtype) - 1;
    const uint64_t sizes[] = {0,
                              1,
                              dc_smallest_normal(dtype) - 1,
                              dc_smallest_normal(dtype),
                              dc_infinity(dtype) - 1,
                              dc_quiet_nan(dtype),
                              dc_quiet_nan(dtype) | 1,
                              has_neighbours ? size : 0,
                              has_neighbours ? size - 1 : 0,
                              has_neighbours ? size + 1 : 0};
    return sizes[turn / 2 % DC_COUNT(sizes)] | (turn % 2 ? sign : 0);
}

static void fill(const design *d, const dc_array *dense) {
    int64_t turn = 0;
    for (int64_t row = 0; dense->count && row < d->shape[0]; row++) {
        double density = density_of(d, row);
        for (int64_t cell = row * d->shape[1]; cell < (row + 1) * d->shape[1]; cell++) {
            dc_draw draw = dc_random(d->seed, 0, (uint64_t)cell);
            bool is_unusual = draw.word[3] % 2 || !turn;
            uint64_t bits = ordinary(d->dtype, draw);
            if (d->has_missing && dc_unit(draw.word[0]) >= density)
                bits = d->missing;
            else if (d->kind == SPECIAL && is_unusual)
                bits = special(d, turn++);
            else if (d->kind == INFINITE && is_unusual)
                bits = dc_infinity(d->dtype) | (turn++ % 2 ? dc_sign_bit(d->dtype) : 0);
            dc_put(dense, cell, bits);
        }
    }
}

dc_status dc_matrix_generate(const dc_recipe *recipe, dc_generated *generated, dc_error *error) {
    dc_recipe own = *recipe;
    design d;
    dc_array like;
    const dc_array *dense;
    *generated = (dc_generated){.params = recipe->params};
    DC_TRY(read_design(&own, &d, error));
    DC_TRY(dc_array_shape(&like, "dense", d.dtype, 2, d.shape, error));
    DC_TRY(dc_arrays_make(&generated->arrays, &like, &dense, error));
    fill(&d, dense);
    return DC_OK;
}
