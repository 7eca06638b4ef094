/* stencil: each step replaces a cell with a weighted sum of the cells around it. */
#include "verifier/operations/grouping.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

dc_grid dc_grid_of(const dc_array *array) {
    dc_grid grid = {.rank = array->rank, .shape = {1, 1, 1}, .cells = array->count};
    for (int axis = 0; axis < array->rank; axis++)
        grid.shape[DC_AXES - array->rank + axis] = array->shape[axis];
    return grid;
}

dc_short_text dc_point_text(const dc_grid *grid, dc_point3 point) {
    dc_short_text text = {""};
    for (int axis = DC_AXES - grid->rank; axis < DC_AXES; axis++)
        dc_append(text.text, sizeof text.text, ",", "%" PRId64, point.at[axis]);
    return text;
}

dc_status dc_grid_start(dc_problem *problem, dc_error *error) {
    const dc_array *u = &problem->values;
    if (problem->dtype != DC_F32 && problem->dtype != DC_F64)
        return DC_BAD(error, "u has the type %s, but %s takes f32 or f64",
                      dc_dtype_names[problem->dtype], problem->op->name);
    if (problem->reduce != DC_SUM)
        return DC_BAD(error, "%s is a weighted sum, and takes no other reduction",
                      problem->op->name);
    if (u->rank < 1 || u->rank > DC_AXES || !u->count)
        return DC_BAD(error, "u has the shape %s, but %s takes 1 to 3 dimensions, none empty",
                      dc_array_shape_text(u).text, problem->op->name);
    problem->grid = dc_grid_of(u);
    problem->groups.count = u->count;
    for (const dc_array_schema *output = problem->op->outputs; output->name; output++) {
        dc_array like = *u;
        like.name = output->name;
        like.data = NULL;
        dc_arrays_put(&problem->outputs, &like, false);
    }
    return DC_OK;
}

dc_status dc_grid_check_rim(const dc_problem *problem, dc_error *error) {
    const dc_grid *grid = &problem->grid;
    for (int axis = 0; grid->boundary == DC_FIXED && axis < DC_AXES; axis++)
        if (grid->shape[axis] <= 2 * grid->radius[axis])
            return DC_BAD(error,
                          "u has the shape %s, which a fixed rim of %" PRId64
                          " leaves no cell to update",
                          dc_array_shape_text(&problem->values).text, grid->radius[axis]);
    return DC_OK;
}

static dc_status read_weights(dc_problem *problem, dc_error *error) {
    const dc_array *weights = dc_arrays_find(&problem->inputs, "weights");
    dc_grid *grid = &problem->grid;
    bool fits = weights->rank == grid->rank;
    for (int axis = 0; axis < weights->rank; axis++)
        fits &= weights->shape[axis] % 2 == 1;
    if (!fits)
        return DC_BAD(error,
                      "weights has the shape %s, but needs %d odd side%s, as u has the shape %s",
                      dc_array_shape_text(weights).text, grid->rank, dc_plural(grid->rank),
                      dc_array_shape_text(&problem->values).text);
    dc_grid box = dc_grid_of(weights);
    DC_TRY(dc_allocate((void **)&grid->taps, box.cells, sizeof(dc_tap), "the weights", error));
    for (int axis = 0; axis < DC_AXES; axis++)
        grid->radius[axis] = box.shape[axis] / 2;
    for (int64_t i = 0; i < box.cells; i++) {
        dc_point3 point = dc_grid_point(&box, i);
        dc_tap tap = {.weight = dc_cell(weights, i)};
        if (!isfinite(tap.weight))
            return DC_BAD(error, "weights[%s] is not finite", dc_point_text(&box, point).text);
        for (int axis = 0; axis < DC_AXES; axis++)
            tap.offset[axis] = point.at[axis] - grid->radius[axis];
        if (tap.weight != 0)
            grid->taps[grid->tap_count++] = tap;
    }
    return grid->tap_count ? DC_OK : DC_BAD(error, "weights holds only zeros");
}

static dc_status describe(dc_problem *problem, dc_error *error) {
    dc_grid *grid = &problem->grid;
    DC_TRY(dc_grid_start(problem, error));
    grid->steps = strtoll(dc_settings_get(&problem->params, "steps"), NULL, 10);
    grid->boundary = dc_param_is(problem, "boundary", "zero")       ? DC_ZERO
                     : dc_param_is(problem, "boundary", "periodic") ? DC_PERIODIC
                                                                    : DC_FIXED;
    DC_TRY(read_weights(problem, error));
    return dc_grid_check_rim(problem, error);
}

const dc_operation dc_op_stencil = {
    .name = "stencil",
    .summary = "replaces each cell with a weighted sum of those around it, step by step",
    .arrays = {{.name = "u"}, {.name = "weights"}},
    .params = {{.name = "steps", .preset = "1", .optional = true, .least = 1},
               {.name = "boundary",
                .kind = DC_PARAM_WORD,
                .preset = "fixed",
                .optional = true,
                .words = (const char *const[]){"fixed", "zero", "periodic", NULL}}},
    .outputs = {{.name = "out"}},
    .on_grid = true,
    .group = describe,
};
