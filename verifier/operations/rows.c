#include "verifier/operations/rows.h"

#include "verifier/operations/grouping.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

dc_status dc_batching_add(dc_batching *batching, const char *word, dc_error *error) {
    const char *colon = strrchr(word, ':');
    char name[128];
    int64_t axis;
    if (!colon)
        return DC_BAD(error, "'%s' should read ARRAY:AXIS, such as values:0", word);
    dc_print(name, sizeof name, "%.*s", (int)(colon - word), word);
    DC_TRY(dc_check_array_name(name, error));
    DC_TRY(dc_parse_int("the axis", colon + 1, -DC_MAX_RANK, DC_MAX_RANK - 1, &axis, error));
    for (int i = 0; i < batching->count; i++)
        if (strcmp(batching->along[i].array, name) == 0)
            return DC_BAD(error, "'%s' is given twice, and an array has one batch axis", name);
    if (batching->count == DC_COUNT(batching->along))
        return DC_BAD(error, "a batch has at most %d arrays", batching->count);
    dc_print(batching->along[batching->count].array, DC_MAX_NAME + 1, "%s", name);
    batching->along[batching->count++].axis = (int)axis;
    return DC_OK;
}

int dc_batching_axis(const dc_batching *batching, const dc_array *array) {
    for (int i = 0; i < batching->count; i++)
        if (strcmp(batching->along[i].array, array->name) == 0)
            return batching->along[i].axis + (batching->along[i].axis < 0 ? array->rank : 0);
    return DC_NO_AXIS;
}

/* Slices the inputs that the user named, and returns the last of them in `*named`. */
static dc_status slice_named(const dc_problem *problem, const dc_batching *batching,
                             dc_row_layout *layout, int *named, dc_error *error) {
    const char *names[DC_MAX_ARRAYS + 1] = {0};
    for (int i = 0; i < problem->inputs.count; i++) {
        const dc_array *array = &problem->inputs.items[i];
        int axis = layout->inputs[i].axis = dc_batching_axis(batching, array);
        names[i] = array->name;
        if (axis == DC_NO_AXIS)
            continue;
        if (axis < 0 || axis >= array->rank)
            return DC_BAD(error, "%s has the shape %s, and no such axis", array->name,
                          dc_array_shape_text(array).text);
        if (*named >= 0 && problem->op->opaque && array->shape[axis] != layout->count)
            return DC_BAD(error, "%s has %" PRId64 " rows, but %s has %" PRId64, array->name,
                          array->shape[axis], names[*named], layout->count);
        if (*named >= 0 && !problem->op->opaque && axis != layout->inputs[*named].axis)
            return DC_BAD(error, "%s and %s need the same axis", array->name, names[*named]);
        layout->count = array->shape[axis];
        *named = i;
    }
    /* Any other name is that of an output of `custom`. */
    for (int i = 0, unused; i < batching->count && (*named < 0 || !problem->op->opaque); i++)
        DC_TRY(dc_parse_name("array", batching->along[i].array, names, &unused, error));
    return DC_OK;
}

/* The rows are segments, or runs of keys. */
static dc_status slice_stretches(const dc_problem *problem, dc_row_layout *layout,
                                 dc_error *error) {
    const dc_groups *groups = &problem->groups;
    DC_TRY(dc_allocate((void **)&layout->starts, groups->count + 1, sizeof(int64_t), "the rows",
                       error));
    layout->count = 0;
    for (int64_t g = 0; g < groups->count; g++)
        if (!dc_group_extends(groups, g))
            layout->starts[layout->count++] = dc_place(groups->begin, g);
    layout->starts[layout->count] = problem->values.count;
    for (int i = 0; i < problem->inputs.count; i++) {
        const dc_array *array = &problem->inputs.items[i];
        bool is_offsets = strcmp(array->name, "offsets") == 0;
        if (array->rank != 1)
            return DC_BAD(error, "%s is a scalar", array->name);
        layout->inputs[i] = (dc_slicing){is_offsets ? DC_NO_AXIS : 0, layout->starts};
    }
    layout->out = (dc_slicing){0, groups->nested ? layout->starts : NULL};
    return DC_OK;
}

static bool is_independent(const dc_problem *problem, int axis) {
    const dc_array *weights = dc_arrays_find(&problem->inputs, "weights");
    const char *reduced = dc_settings_get(
        &problem->params, dc_operation_has_param(problem->op, "dim") ? "dim" : "axis");
    if (problem->op->on_grid)
        return weights && weights->shape[axis] == 1;
    if (problem->op->collective)
        return axis > 0 && axis == problem->values.rank - 1;
    return reduced && strtol(reduced, NULL, 10) != axis;
}

/* Every array of the rank of `values` has the rows, but for a stencil's weights. */
static dc_status slice_along(const dc_problem *problem, int named, dc_row_layout *layout,
                             dc_error *error) {
    const dc_array *values = &problem->values;
    int axis = layout->inputs[named].axis;
    if (problem->inputs.items[named].rank != values->rank || !is_independent(problem, axis))
        return DC_BAD(error, "%s combines the elements along axis %d of %s, so they are no batch",
                      problem->op->name, axis, problem->inputs.items[named].name);
    for (int i = 0; i < problem->inputs.count; i++) {
        const dc_array *array = &problem->inputs.items[i];
        bool has_rows = array->rank == values->rank && strcmp(array->name, "weights") != 0;
        layout->inputs[i].axis = has_rows ? axis : DC_NO_AXIS;
    }
    const char *dropped = dc_settings_get(&problem->params, "axis");
    layout->out.axis = axis - (dropped && strtol(dropped, NULL, 10) < axis);
    layout->count = values->shape[axis];
    return DC_OK;
}

dc_status dc_find_rows(const dc_problem *problem, const dc_batching *batching,
                       dc_row_layout *layout, dc_error *error) {
    int named = -1;
    *layout = (dc_row_layout){.out = {DC_NO_AXIS}};
    if (problem->op->sparse)
        return DC_BAD(error, "%s has one right result, so other batches can show nothing more",
                      problem->op->name);
    DC_TRY(slice_named(problem, batching, layout, &named, error));
    if (!problem->op->opaque) {
        bool in_stretches =
            dc_arrays_find(&problem->inputs, "offsets") || dc_arrays_find(&problem->inputs, "keys");
        DC_TRY(in_stretches ? slice_stretches(problem, layout, error)
                            : slice_along(problem, named, layout, error));
    }
    return layout->count ? DC_OK : DC_BAD(error, "there are no rows");
}

static int64_t start_of(dc_slicing slicing, int64_t row) {
    return slicing.starts ? slicing.starts[row] : row;
}

static int64_t length_of(dc_slicing slicing, int64_t row) {
    return start_of(slicing, row + 1) - start_of(slicing, row);
}

static int64_t product(const dc_array *array, int from, int to) {
    int64_t count = 1;
    for (int axis = from; axis < to; axis++)
        count *= array->shape[axis];
    return count;
}

dc_status dc_gather_rows(const dc_array *array, dc_slicing slicing, const dc_pick *pick,
                         dc_arrays *into, dc_error *error) {
    dc_array like = *array;
    const dc_array *made;
    like.shape[slicing.axis] = 0;
    for (int64_t i = 0; i < pick->count; i++)
        like.shape[slicing.axis] += length_of(slicing, pick->rows[i]);
    DC_TRY(dc_array_shape(&like, like.name, like.dtype, like.rank, like.shape, error));
    DC_TRY(dc_arrays_make(into, &like, &made, error));
    int64_t unit = product(array, slicing.axis + 1, array->rank) * dc_types[array->dtype].bytes;
    int64_t outer = made->count ? product(array, 0, slicing.axis) : 0;
    char *next = made->data;
    for (int64_t block = 0; block < outer; block++)
        for (int64_t i = 0; i < pick->count; i++) {
            int64_t from = block * array->shape[slicing.axis] + start_of(slicing, pick->rows[i]);
            size_t bytes = (size_t)(length_of(slicing, pick->rows[i]) * unit);
            memcpy(next, (const char *)array->data + from * unit, bytes);
            next += bytes;
        }
    return DC_OK;
}

int64_t dc_row_of(const dc_array *whole, const dc_array *gathered, dc_slicing slicing,
                  const dc_pick *pick, int64_t index, int64_t *original) {
    int64_t inner = product(whole, slicing.axis + 1, whole->rank);
    int64_t block = index / inner / gathered->shape[slicing.axis];
    int64_t along = index / inner % gathered->shape[slicing.axis];
    int64_t place = 0;
    for (; along >= length_of(slicing, pick->rows[place]); place++)
        along -= length_of(slicing, pick->rows[place]);
    along += start_of(slicing, pick->rows[place]);
    *original = (block * whole->shape[slicing.axis] + along) * inner + index % inner;
    return place;
}

/* Neighbours with equal keys would merge, so each run gets its place as its key. */
static dc_status mark_stretches(const dc_row_layout *layout, const dc_pick *pick, dc_arrays *inputs,
                                dc_error *error) {
    const dc_array *keys = dc_arrays_find(inputs, "keys");
    const dc_array *offsets = NULL;
    dc_array like = dc_vector("offsets", DC_I64, pick->count + 1);
    if (!keys)
        DC_TRY(dc_arrays_make(inputs, &like, &offsets, error));
    for (int64_t place = 0, at = 0; place < pick->count; place++) {
        int64_t end = at + length_of((dc_slicing){0, layout->starts}, pick->rows[place]);
        for (; keys && at < end; at++)
            dc_put(keys, at, (uint64_t)place);
        at = end;
        if (offsets)
            dc_put(offsets, place + 1, (uint64_t)end);
    }
    return DC_OK;
}

dc_status dc_problem_of_rows(const dc_problem *whole, const dc_row_layout *layout,
                             const dc_pick *pick, dc_problem *part, dc_error *error) {
    *part = (dc_problem){.op = whole->op,
                         .dtype = whole->dtype,
                         .reduce = whole->reduce,
                         .params = whole->params,
                         .inputs = dc_arrays_borrow(&whole->inputs)};
    for (int i = 0; i < whole->inputs.count; i++)
        if (layout->inputs[i].axis != DC_NO_AXIS)
            DC_TRY(dc_gather_rows(&whole->inputs.items[i], layout->inputs[i], pick, &part->inputs,
                                  error));
    if (layout->starts)
        DC_TRY(mark_stretches(layout, pick, &part->inputs, error));
    return dc_problem_prepare(part, NULL, error);
}
