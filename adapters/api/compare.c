/* dc_compare_files: two arrays, with no oracle. */
#include "adapters/api/api.h"
#include "adapters/files/forms.h"
#include "reports/comparison.h"

#include <inttypes.h>
#include <math.h>

/* In values of the type: neighbours are 1 apart, and +0 and -0 are the same value. */
static double ulps_apart(dc_dtype dtype, uint64_t a, uint64_t b) {
    if (!dc_is_finite(dtype, a) || !dc_is_finite(dtype, b))
        return INFINITY;
    uint64_t keys[] = {dc_order_key(dtype, a), dc_order_key(dtype, b)};
    uint64_t apart = keys[0] > keys[1] ? keys[0] - keys[1] : keys[1] - keys[0];
    return (double)(apart - (dc_types[dtype].is_float && (a ^ b) & dc_sign_bit(dtype)));
}

static dc_short_text place_of(const dc_array *array, int64_t index) {
    dc_short_text place = {""};
    int64_t stride = array->count;
    for (int axis = 0; axis < array->rank; axis++) {
        stride /= array->shape[axis];
        dc_append(place.text, sizeof place.text, ",", "%" PRId64,
                  index / stride % array->shape[axis]);
    }
    return place;
}

static dc_pair pair_at(const dc_array arrays[2], int64_t index) {
    dc_pair pair = {
        index, place_of(arrays, index), {dc_get(arrays, index), dc_get(arrays + 1, index)}};
    pair.ulps = ulps_apart(arrays->dtype, pair.bits[0], pair.bits[1]);
    return pair;
}

static void count_differences(const dc_array arrays[2], const uint8_t *marks, dc_comparison *c) {
    dc_dtype dtype = arrays->dtype;
    c->first.index = c->widest.index = -1;
    for (int64_t i = 0; i < arrays->count; i++) {
        uint64_t a = dc_get(arrays, i);
        uint64_t b = dc_get(arrays + 1, i);
        c->not_finite += !dc_is_finite(dtype, a) || !dc_is_finite(dtype, b);
        if (!marks[i])
            continue;
        double ulps = ulps_apart(dtype, a, b);
        if (c->first.index < 0)
            c->first = c->widest = pair_at(arrays, i);
        if (ulps > c->widest.ulps)
            c->widest = pair_at(arrays, i);
        c->in_special += isinf(ulps) != 0;
        if (isfinite(ulps))
            c->histogram[dc_ulp_bin(ulps)]++;
    }
}

/* Beyond three dimensions, the last ones are taken as one. */
static dc_grid grid_of(dc_array array) {
    for (; array.rank > DC_AXES; array.rank--)
        array.shape[array.rank - 2] *= array.shape[array.rank - 1];
    return dc_grid_of(&array);
}

static dc_status compare(const dc_request *request, const dc_array arrays[2], uint8_t *marks,
                         dc_comparison *c, dc_error *error) {
    const dc_clauses *clauses = &request->flags.clauses;
    dc_grid grid = grid_of(arrays[0]);
    dc_mark_differences(arrays, arrays + 1, marks);
    count_differences(arrays, marks, c);
    c->region = dc_region_of(&grid, marks, 0);
    if (arrays->rank > DC_AXES) {
        c->region.first = c->first.place;
        c->region.extent.text[0] = 0;
    }
    if (request->partition && arrays->count)
        DC_TRY(dc_region_seams(&grid, marks, 0, request->partition, &c->region, error));
    c->norms = dc_norms_between(dc_registered.oracle->grids, arrays, arrays + 1);
    DC_TRY(dc_check_norms(&c->norms, error));
    c->flushing =
        dc_types[arrays->dtype].is_float && dc_flushing_explains(arrays, arrays + 1, marks);
    c->limit = clauses->has_max_ulp ? clauses->max_ulp : NAN;
    c->verdict = !arrays->count                                     ? DC_UNABLE
                 : c->region.cells && !(c->widest.ulps <= c->limit) ? DC_BROKEN
                                                                    : DC_OK;
    return DC_OK;
}

/* Two files, and the arrays in them. */
typedef struct sides {
    dc_file files[2];
    dc_array arrays[2];
    dc_digits digits[2];
    char warning[400];
} sides;

static const char *const side_names[] = {"A", "B", NULL};

/* The second to be read can take its type and shape from the first. */
static dc_status read_pair(const dc_selection *flags, sides *s, int first, bool crops_first,
                           dc_error *error) {
    dc_array *a = s->arrays;
    for (int turn = 0; turn < 2; turn++) {
        int i = turn ? !first : first;
        dc_wanted wanted = {.name = "out",
                            .dtype = flags->dtypes ? __builtin_ctz(flags->dtypes) : DC_DTYPE_NONE,
                            .assumed = turn ? a[first].dtype : DC_DTYPE_NONE,
                            .selection = flags,
                            .alias = side_names[i],
                            .auxiliary = !turn && !crops_first,
                            .like = turn ? &a[first] : NULL};
        free(a[i].data);
        a[i].data = NULL;
        DC_TRY(dc_file_read(&s->files[i], &wanted, &a[i], &s->digits[i], error));
        a[i].name = side_names[i];
    }
    const char *files[] = {s->files[0].source, s->files[1].source};
    if (a[0].dtype != a[1].dtype)
        return DC_BAD(error, "%s has the type %s, but %s has the type %s", files[0],
                      dc_dtype_names[a[0].dtype], files[1], dc_dtype_names[a[1].dtype]);
    /* A flat dump takes the other's shape. */
    if (!dc_same_shape(a, a + 1) && (a[0].count != a[1].count || (a[0].rank > 1 && a[1].rank > 1)))
        return DC_BAD(error, "%s has the shape %s, but %s has the shape %s", files[0],
                      dc_array_shape_text(a).text, files[1], dc_array_shape_text(a + 1).text);
    if (a[0].rank < a[1].rank) {
        a[0].rank = a[1].rank;
        memcpy(a[0].shape, a[1].shape, sizeof a->shape);
    }
    return DC_OK;
}

static dc_status check_layout_names(const dc_items *words, dc_error *error) {
    for (int i = 0; i < words->count; i++) {
        const char *name = ((const dc_word *)words->at[i])->name;
        if (name && !dc_in_list("A,B,a,b", name))
            return DC_BAD(error, "the arrays here are A and B, and there is no '%s'", name);
    }
    return DC_OK;
}

static dc_status read_both(const dc_selection *flags, const char *const files[2], sides *s,
                           dc_error *error) {
    if (!files[0] || !files[1])
        return DC_BAD(error, "name two files, as in `detcheck compare a.npy b.npy`");
    if (flags->dtypes & (flags->dtypes - 1))
        return DC_BAD(error, "arrays have one data type, but several are given");
    DC_TRY(check_layout_names(&flags->shapes, error));
    DC_TRY(check_layout_names(&flags->orders, error));
    DC_TRY(check_layout_names(&flags->crops, error));
    for (int i = 0; i < 2; i++)
        DC_TRY(dc_file_open(&s->files[i], files[i], error));
    int first = s->files[1].form->describes_itself && !s->files[0].form->describes_itself;
    dc_status status = read_pair(flags, s, first, true, error);
    /* It may be the other that has the shape, or that alone has the halo. */
    dc_error again;
    if (status == DC_BAD_INPUT && !s->files[first].form->describes_itself)
        status = read_pair(flags, s, !first, true, &again) == DC_OK ? DC_OK : status;
    for (int i = 0; status == DC_BAD_INPUT && flags->crops.count && i < 2; i++)
        status = read_pair(flags, s, i, false, &again) == DC_OK ? DC_OK : status;
    return status;
}

/* Differences that printing alone can account for are no reason to fail. */
static void allow_for_printing(sides *s, const uint8_t *marks, dc_comparison *c) {
    const dc_array *a = s->arrays;
    dc_digits *digits = s->digits;
    dc_dtype dtype = a->dtype;
    for (int i = 0; i < 2; i++)
        dc_lend_digits(digits[!i], &digits[i]);
    for (int i = 1; i >= 0; i--)
        if (dc_is_blurred(digits[i], a + i) && (!digits[i].is_round || c->region.cells)) {
            dc_warn_of_digits(c->files[i], digits[i], dtype, s->warning, sizeof s->warning);
            c->note = s->warning;
        }
    if (!c->note || c->verdict != DC_BROKEN ||
        (isnan(c->limit) && dc_printed_alike(digits[0], digits[1])))
        return;
    for (int64_t i = 0; i < a->count; i++) {
        if (!marks[i])
            continue;
        uint64_t x = dc_printed_nearest(digits[0], dtype, dc_get(a, i), dc_get(a + 1, i));
        uint64_t y = dc_printed_nearest(digits[1], dtype, dc_get(a + 1, i), x);
        if (x != y && !(ulps_apart(dtype, x, y) <= c->limit))
            return;
    }
    c->verdict = DC_UNABLE;
}

dc_status dc_compare_files(const dc_request *request, const char *a, const char *b,
                           dc_format format, FILE *stream, dc_status *verdict, dc_error *error) {
    dc_caller caller = dc_enter();
    sides s = {0};
    dc_comparison comparison = {.files = {a, b}, .array = s.arrays, .verdict = DC_UNABLE};
    uint8_t *marks = NULL;
    dc_status status = read_both(&request->flags, comparison.files, &s, error);
    if (status == DC_OK)
        status = dc_allocate((void **)&marks, s.arrays->count, 1, "the comparison", error);
    if (status == DC_OK)
        status = compare(request, s.arrays, marks, &comparison, error);
    if (status == DC_OK) {
        dc_text text = {0};
        allow_for_printing(&s, marks, &comparison);
        (format == DC_FORMAT_JSON ? dc_comparison_json : dc_comparison_text)(&comparison, &text);
        status = dc_emit(&text, stream, error);
    }
    *verdict = comparison.verdict;
    free(marks);
    for (int i = 0; i < 2; i++) {
        free(s.arrays[i].data);
        dc_file_close(&s.files[i]);
    }
    return dc_leave(&caller, status);
}
