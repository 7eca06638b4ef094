/* scatter: each value goes to the target that its index names, along one dimension. */
#include "verifier/operations/grouping.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static dc_status check_index(const dc_problem *problem, const dc_array *index, int dim,
                             int64_t size, dc_error *error) {
    if (!dc_same_shape(index, &problem->values) &&
        (index->rank != 1 || index->count != problem->groups.length))
        return DC_BAD(error,
                      "index has the shape %s; it must have the shape of values, %s, or be "
                      "one-dimensional with the length of dimension %d",
                      dc_array_shape_text(index).text, dc_array_shape_text(&problem->values).text,
                      dim);
    const int64_t *targets = index->data;
    for (int64_t i = 0; i < index->count; i++)
        if (targets[i] < 0 || targets[i] >= size)
            return DC_BAD(error,
                          "index[%" PRId64 "] is %" PRId64 ", out of range for size=%" PRId64, i,
                          targets[i], size);
    return DC_OK;
}

static dc_status find_size(dc_problem *problem, int dim, int64_t *size, dc_error *error) {
    const char *given = dc_settings_get(&problem->params, "size");
    if (!given && !problem->initial.data)
        return DC_BAD(error, "scatter needs the number of targets: add --param size=N");
    *size = given ? strtoll(given, NULL, 10) : problem->initial.shape[dim];
    return dc_settings_set_int(&problem->params, "size", *size, error);
}

/* Moves each element's group on by one place, and with `places` puts the element there. */
static void deal(const dc_problem *problem, const dc_array *index, int64_t size, bool places) {
    const dc_groups groups = problem->groups;
    const int64_t *targets = index->data;
    int64_t element = 0;
    for (int64_t row = 0; element < problem->values.count; row++)
        for (int64_t along = 0; along < groups.length; along++)
            for (int64_t inner = 0; inner < groups.inner; inner++, element++) {
                int64_t target = targets[index->rank == 1 ? along : element];
                int64_t group = (row * size + target) * groups.inner + inner;
                int64_t place = dc_place(groups.end, group);
                dc_set_place(groups.end, group, place + 1);
                if (places)
                    dc_set_place(groups.order, place, element);
            }
}

/* A counting sort, which keeps each group's elements in their order. */
static dc_status sort_by_target(dc_problem *problem, const dc_array *index, int64_t size,
                                dc_error *error) {
    const dc_places ends = problem->groups.end;
    DC_TRY(dc_groups_reorder(problem, error));
    deal(problem, index, size, false);
    for (int64_t g = 0, start = 0, count = problem->groups.count; g < count; g++) {
        int64_t length = dc_place(ends, g);
        dc_set_place(ends, g, start);
        start += length;
    }
    deal(problem, index, size, true);
    return DC_OK;
}

static dc_status group(dc_problem *problem, dc_error *error) {
    const dc_array *index = dc_arrays_find(&problem->inputs, "index");
    int dim;
    int64_t size;
    DC_TRY(dc_groups_axis(problem, "dim", &dim, error));
    DC_TRY(find_size(problem, dim, &size, error));
    dc_array out = problem->values;
    out.shape[dim] = size;
    if (problem->initial.data && !dc_same_shape(&problem->initial, &out))
        return DC_BAD(error, "initial has the shape %s, but the output has the shape %s",
                      dc_array_shape_text(&problem->initial).text, dc_array_shape_text(&out).text);
    DC_TRY(check_index(problem, index, dim, size, error));
    problem->groups.adjoining = true;
    DC_TRY(dc_groups_start(problem, out.rank, out.shape, error));
    if (dc_is_extreme(problem->reduce)) {
        dc_array arg = problem->outputs.items[0];
        arg.name = "arg";
        arg.dtype = DC_I64;
        dc_arrays_put(&problem->outputs, &arg, false);
    }
    return sort_by_target(problem, index, size, error);
}

static bool first_row(const dc_problem *whole, dc_arrays *inputs) {
    if (dc_param_is(whole, "dim", "0") || whole->values.shape[0] <= 1)
        return false;
    if (dc_arrays_find(inputs, "index")->rank > 1)
        dc_arrays_cut(inputs, "index", 1);
    dc_arrays_cut(inputs, "values", 1);
    dc_arrays_cut(inputs, "initial", 1);
    return true;
}

const dc_operation dc_op_scatter = {
    .name = "scatter",
    .summary = "reduces the values that an index sends to each target",
    .arrays = {{.name = "values"},
               {.name = "index", .integers = true},
               {.name = "initial", .optional = true}},
    .params = {{.name = "size"},
               {"dim", DC_PARAM_INT, "0", .optional = true, .least = -DC_MAX_RANK},
               {"empty", DC_PARAM_WORD, "identity", .optional = true, .words = dc_empty_words},
               {"include_self", DC_PARAM_BOOL, "true", .optional = true}},
    .outputs = {{.name = "out"}, {.name = "arg", .optional = true, .integers = true}},
    .group = group,
    .first_row = first_row,
};
