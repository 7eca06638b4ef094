/* The operations whose groups are stretches of a one-dimensional array: segmented_reduce,
 * reduce_by_key and scan. */
#include "verifier/operations/grouping.h"

#include <inttypes.h>

/* A scalar counts as one element. */
static dc_status check_flat(const dc_problem *problem, const dc_array *array, dc_error *error) {
    if (array->rank > 1)
        return DC_BAD(error, "%s has the shape %s, but %s takes one dimension", array->name,
                      dc_array_shape_text(array).text, problem->op->name);
    return DC_OK;
}

static dc_status check_offsets(const dc_array *offsets, int64_t length, dc_error *error) {
    const int64_t *at = offsets->data;
    int64_t last = offsets->count - 1;
    if (last < 0)
        return DC_BAD(error, "offsets is empty; it needs one element more than there are segments");
    for (int64_t i = 1; i <= last; i++)
        if (at[i] < at[i - 1])
            return DC_BAD(error,
                          "offsets[%" PRId64 "] is %" PRId64 ", after %" PRId64
                          ": offsets must not decrease",
                          i, at[i], at[i - 1]);
    if (at[0] != 0)
        return DC_BAD(error, "offsets[0] is %" PRId64 ", but offsets must start at 0", at[0]);
    if (at[last] != length)
        return DC_BAD(error,
                      "offsets[%" PRId64 "] is %" PRId64
                      ", but the last offset must be the number of values, %" PRId64,
                      last, at[last], length);
    return DC_OK;
}

static dc_status group_by_offsets(dc_problem *problem, dc_error *error) {
    const dc_array *offsets = dc_arrays_find(&problem->inputs, "offsets");
    DC_TRY(check_flat(problem, &problem->values, error));
    DC_TRY(check_flat(problem, offsets, error));
    DC_TRY(check_offsets(offsets, problem->values.count, error));
    int64_t segments = offsets->count - 1;
    problem->groups.adjoining = true;
    DC_TRY(dc_groups_start(problem, 1, &segments, error));
    for (int64_t g = 0; g < segments; g++)
        dc_set_place(problem->groups.end, g, (int64_t)dc_get(offsets, g + 1));
    return DC_OK;
}

static bool first_segment(const dc_problem *whole, dc_arrays *inputs) {
    int64_t g = 0;
    while (g < whole->groups.count && dc_place(whole->groups.end, g) == 0)
        g++;
    bool exists = g + 1 < whole->groups.count;
    if (exists) {
        dc_arrays_cut(inputs, "values", dc_place(whole->groups.end, g));
        dc_arrays_cut(inputs, "offsets", g + 2);
    }
    return exists;
}

static dc_status check_keys(const dc_problem *problem, const dc_array *keys, dc_error *error) {
    DC_TRY(check_flat(problem, &problem->values, error));
    if (!keys)
        return DC_OK;
    DC_TRY(check_flat(problem, keys, error));
    if (keys->count != problem->values.count)
        return DC_BAD(error, "keys has %" PRId64 " elements, but values has %" PRId64, keys->count,
                      problem->values.count);
    return DC_OK;
}

static bool starts_run(const dc_array *keys, int64_t i) {
    return i == 0 || (keys && dc_get(keys, i) != dc_get(keys, i - 1));
}

static dc_status group_by_keys(dc_problem *problem, dc_error *error) {
    const dc_array *keys = dc_arrays_find(&problem->inputs, "keys");
    DC_TRY(check_keys(problem, keys, error));
    int64_t runs = 0;
    for (int64_t i = 0; i < keys->count; i++)
        runs += starts_run(keys, i);
    problem->groups.adjoining = true;
    DC_TRY(dc_groups_start(problem, 1, &runs, error));
    dc_array like = dc_vector("unique_keys", DC_I64, runs);
    const dc_array *unique;
    DC_TRY(dc_arrays_make(&problem->outputs, &like, &unique, error));
    for (int64_t i = 0, g = -1; i < keys->count; i++) {
        if (starts_run(keys, i))
            dc_put(unique, ++g, dc_get(keys, i));
        dc_set_place(problem->groups.end, g, i + 1);
    }
    problem->capacity = keys->count;
    return DC_OK;
}

static dc_status group_prefixes(dc_problem *problem, dc_error *error) {
    const dc_array *keys = dc_arrays_find(&problem->inputs, "keys");
    DC_TRY(check_keys(problem, keys, error));
    DC_TRY(dc_groups_start(problem, 1, &problem->values.count, error));
    bool exclusive = dc_param_is(problem, "exclusive", "true");
    problem->groups.nested = true;
    for (int64_t i = 0; i < problem->values.count; i++) {
        dc_set_place(problem->groups.begin, i,
                     starts_run(keys, i) ? i : dc_place(problem->groups.begin, i - 1));
        dc_set_place(problem->groups.end, i, exclusive ? i : i + 1);
    }
    return DC_OK;
}

static bool first_run(const dc_problem *whole, dc_arrays *inputs) {
    const dc_array *keys = dc_arrays_find(inputs, "keys");
    int64_t end = 1;
    while (end < whole->values.count && !starts_run(keys, end))
        end++;
    bool exists = end < whole->values.count;
    if (exists) {
        dc_arrays_cut(inputs, "values", end);
        dc_arrays_cut(inputs, "keys", end);
    }
    return exists;
}

const dc_operation dc_op_segmented_reduce = {
    .name = "segmented_reduce",
    .summary = "reduces each stretch of values between two offsets",
    .arrays = {{.name = "values"}, {.name = "offsets", .integers = true}},
    .params = {{"empty", DC_PARAM_WORD, "identity", .optional = true, .words = dc_empty_words}},
    .outputs = {{.name = "out"}},
    .group = group_by_offsets,
    .first_row = first_segment,
};

const dc_operation dc_op_reduce_by_key = {
    .name = "reduce_by_key",
    .summary = "reduces each run of equal keys",
    .arrays = {{.name = "values"}, {.name = "keys", .integers = true}},
    .outputs = {{.name = "out"}, {.name = "unique_keys", .integers = true}},
    .group = group_by_keys,
    .first_row = first_run,
};

const dc_operation dc_op_scan = {
    .name = "scan",
    .summary = "reduces every prefix, starting afresh at each run of keys",
    .arrays = {{.name = "values"}, {.name = "keys", .optional = true, .integers = true}},
    .params = {{"exclusive", DC_PARAM_BOOL, "false", .optional = true}},
    .outputs = {{.name = "out"}},
    .group = group_prefixes,
    .first_row = first_run,
};
