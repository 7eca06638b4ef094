/* wave: the damped acoustic wave equation, of second order in time, within a fixed rim.
 *
 *     out = (a L(u) + (2 + d) u - u_prev) / (1 + d) + a source,    a = (velocity dt)^2,
 *                                                                  d = damp velocity^2 dt */
#include "verifier/operations/grouping.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_RADIUS = 8 };

static int64_t common_divisor(int64_t a, int64_t b) {
    return b > 0 ? common_divisor(b, a % b) : a > 0 ? a : 1;
}

/* The weight at the distance k is 2 (-1)^(k + 1) r!^2 / (k^2 (r - k)! (r + k)!), and all add up to
 * 0. Returns their common denominator. */
static int64_t second_derivative(int64_t radius, int64_t weights[MOST_RADIUS + 1]) {
    int64_t below[MOST_RADIUS + 1];
    int64_t denominator = 1;
    int64_t falling = 2;
    int64_t rising = 1;
    for (int64_t k = 1; k <= radius; k++) {
        falling *= radius + 1 - k;
        rising *= radius + k;
        int64_t divisor = common_divisor(falling, k * k * rising);
        weights[k] = (k % 2 ? falling : -falling) / divisor;
        below[k] = k * k * rising / divisor;
        denominator *= below[k] / common_divisor(denominator, below[k]);
    }
    weights[0] = 0;
    for (int64_t k = 1; k <= radius; k++) {
        weights[k] *= denominator / below[k];
        weights[0] -= 2 * weights[k];
    }
    return denominator;
}

static dc_status make_taps(dc_problem *problem, int64_t radius, dc_error *error) {
    dc_grid *grid = &problem->grid;
    int64_t weights[MOST_RADIUS + 1];
    int64_t side = grid->rank * radius;
    grid->denominator = (double)second_derivative(radius, weights);
    grid->tap_count = 2 * side + 1;
    DC_TRY(dc_allocate((void **)&grid->taps, grid->tap_count, sizeof(dc_tap), "the taps", error));
    grid->taps[side].weight = (double)(grid->rank * weights[0]);
    for (int64_t i = 0; i < side; i++) {
        int64_t axis = DC_AXES - grid->rank + i / radius;
        int64_t distance = radius - i % radius;
        grid->radius[axis] = radius;
        grid->taps[i].weight = grid->taps[2 * side - i].weight = (double)weights[distance];
        grid->taps[i].offset[axis] = -distance;
        grid->taps[2 * side - i].offset[axis] = distance;
    }
    return DC_OK;
}

static dc_status read_params(dc_problem *problem, dc_error *error) {
    static const char *const needed[] = {"order", "spacing", "dt"};
    const dc_settings *params = &problem->params;
    for (int i = 0; i < DC_COUNT(needed); i++)
        if (!dc_settings_get(params, needed[i]))
            return DC_BAD(error, "wave needs the parameter '%s': add --param %s=NUMBER", needed[i],
                          needed[i]);
    int64_t order = strtoll(dc_settings_get(params, "order"), NULL, 10);
    if (order % 2 || order / 2 > MOST_RADIUS)
        return DC_BAD(error, "order must be even, and at most %d", 2 * MOST_RADIUS);
    problem->grid.is_wave = true;
    problem->grid.dt = strtod(dc_settings_get(params, "dt"), NULL);
    problem->grid.spacing = strtod(dc_settings_get(params, "spacing"), NULL);
    return make_taps(problem, order / 2, error);
}

/* What lies in the rim is never used. */
static dc_status check_medium(const dc_problem *problem, dc_error *error) {
    static const char *const names[] = {"u_prev", "velocity", "damp"};
    const dc_grid *grid = &problem->grid;
    for (int i = 0; i < DC_COUNT(names); i++) {
        const dc_array *array = dc_arrays_find(&problem->inputs, names[i]);
        if (!dc_same_shape(array, &problem->values))
            return DC_BAD(error, "%s has the shape %s, but u has the shape %s", array->name,
                          dc_array_shape_text(array).text,
                          dc_array_shape_text(&problem->values).text);
        for (int64_t cell = 0; i > 0 && cell < grid->cells; cell++) {
            double value = dc_cell(array, cell);
            if (!(value >= 0 && value < 1e30) && !dc_in_rim(grid, dc_grid_point(grid, cell)))
                return DC_BAD(error, "%s[%s] is %g, but must be from 0 to 1e30", array->name,
                              dc_point_text(grid, dc_grid_point(grid, cell)).text, value);
        }
    }
    return DC_OK;
}

/* A kernel gets flat indices, whichever way they were given. */
static dc_status locate_sources(dc_problem *problem, int64_t points, dc_error *error) {
    const dc_grid *grid = &problem->grid;
    dc_array given = *dc_arrays_find(&problem->inputs, "source_index");
    int sides = given.count == points ? 1 : grid->rank;
    if (given.count != points * sides || (sides > 1 && given.shape[given.rank - 1] != sides))
        return DC_BAD(error,
                      "source_index has the shape %s, but source has %" PRId64
                      " point%s: give a flat index or a row of %d coordinates for each",
                      dc_array_shape_text(&given).text, points, dc_plural(points), grid->rank);
    dc_array flat = dc_vector(given.name, DC_I64, points);
    DC_TRY(dc_allocate(&flat.data, points, sizeof(int64_t), flat.name, error));
    for (int64_t p = 0; p < points; p++) {
        int64_t cell = 0;
        for (int axis = 0; axis < sides; axis++) {
            int64_t at = (int64_t)dc_get(&given, p * sides + axis);
            int64_t side = sides == 1 ? grid->cells : problem->values.shape[axis];
            cell = cell >= 0 && at >= 0 && at < side ? cell * side + at : -1;
        }
        if (cell < 0 || dc_in_rim(grid, dc_grid_point(grid, cell))) {
            free(flat.data);
            return DC_BAD(error, "source_index[%" PRId64 "] lies %s", p,
                          cell < 0 ? "outside the grid" : "in the rim, which stays fixed");
        }
        dc_put(&flat, p, (uint64_t)cell);
    }
    dc_arrays_put(&problem->inputs, &flat, true);
    return DC_OK;
}

static dc_status read_source(dc_problem *problem, dc_error *error) {
    dc_array *source = (dc_array *)dc_arrays_find(&problem->inputs, "source");
    const char *steps = dc_settings_get(&problem->params, "steps");
    dc_grid *grid = &problem->grid;
    if (!source != !dc_arrays_find(&problem->inputs, "source_index"))
        return DC_BAD(error, "source and source_index go together, and one is missing");
    grid->steps = steps ? strtoll(steps, NULL, 10) : source && source->rank ? source->shape[0] : 1;
    if (!source)
        return DC_OK;
    if (source->rank < 1 || source->rank > 2 || source->shape[0] < grid->steps || !source->count)
        return DC_BAD(error,
                      "source has the shape %s, but needs a row for each of %" PRId64 " steps",
                      dc_array_shape_text(source).text, grid->steps ? grid->steps : 1);
    int64_t points = source->count / source->shape[0];
    source->rank = 2;
    source->shape[0] = grid->steps;
    source->shape[1] = points;
    source->count = grid->steps * points;
    for (int64_t i = 0; i < source->count; i++)
        if (!isfinite(dc_cell(source, i)))
            return DC_BAD(error, "source[%" PRId64 ",%" PRId64 "] is not finite", i / points,
                          i % points);
    return locate_sources(problem, points, error);
}

static dc_status describe(dc_problem *problem, dc_error *error) {
    DC_TRY(dc_grid_start(problem, error));
    DC_TRY(read_params(problem, error));
    DC_TRY(dc_grid_check_rim(problem, error));
    DC_TRY(check_medium(problem, error));
    DC_TRY(read_source(problem, error));
    return dc_settings_set_int(&problem->params, "steps", problem->grid.steps, error);
}

const dc_operation dc_op_wave = {
    .name = "wave",
    .summary = "advances the damped acoustic wave equation, step by step",
    .arrays = {{.name = "u"},
               {.name = "u_prev"},
               {.name = "velocity"},
               {.name = "damp"},
               {.name = "source", .optional = true},
               {.name = "source_index", .optional = true, .integers = true}},
    .params = {{.name = "order", .least = 2},
               {.name = "spacing", .kind = DC_PARAM_REAL},
               {.name = "dt", .kind = DC_PARAM_REAL},
               {.name = "steps", .least = 1}},
    .outputs = {{.name = "out"}, {.name = "out_prev"}},
    .on_grid = true,
    .group = describe,
};
