/* Seeded stencils and waves for the property tests. */
#ifndef DC_ORACLES_TESTS_DRAWN_GRIDS_H
#define DC_ORACLES_TESTS_DRAWN_GRIDS_H

#include "oracles/tests/drawn.h"
#include "verifier/judge/subject.h"

static dc_error error;

#define MUST(call)                                                                                 \
    do {                                                                                           \
        if ((call) != DC_OK)                                                                       \
            fail_msg("%s", error.message);                                                         \
    } while (0)

static inline const dc_array *add_field(dc_problem *problem, const char *name, int rank,
                                        const int64_t *shape) {
    dc_array like;
    const dc_array *made;
    MUST(dc_array_shape(&like, name, problem->dtype, rank, shape, &error));
    MUST(dc_arrays_make(&problem->inputs, &like, &made, &error));
    return made;
}

static inline void fill_uniformly(dice *d, const dc_array *array, double least, double most) {
    for (int64_t i = 0; i < array->count; i++)
        dc_put(array, i, dc_encode(array->dtype, least + (most - least) * dc_unit(word(d))));
}

/* Some have long runs of one zero, which the fast oracle skips. */
static inline void draw_field(dice *d, const dc_array *field) {
    draw_values(d, field);
    uint64_t zero = below(d, 3) ? 0 : dc_sign_bit(field->dtype);
    for (int64_t i = below(d, 3) ? field->count : below(d, 9); i < field->count; i++)
        if (below(d, 100))
            dc_put(field, i, zero);
}

static inline void draw_finite(dice *d, const dc_array *array) {
    draw_values(d, array);
    for (int64_t i = 0; i < array->count; i++)
        if (!dc_is_finite(array->dtype, dc_get(array, i)))
            dc_put(array, i, 0);
}

static inline void draw_weights(dice *d, dc_problem *problem, int rank, const int64_t *radius) {
    int64_t sides[DC_AXES];
    for (int axis = 0; axis < rank; axis++)
        sides[axis] = 2 * radius[axis] + 1;
    const dc_array *weights = add_field(problem, "weights", rank, sides);
    int64_t manner = below(d, 4);
    draw_finite(d, weights);
    if (manner == 0)
        fill_uniformly(d, weights, -1, 1);
    /* Powers of two make ties, and sums that cancel. */
    for (int64_t i = 0; manner == 1 && i < weights->count; i++)
        dc_put(weights, i, dc_encode(problem->dtype, (double)ONE_OF(d, -2, -1, 0, 1, 2) / 2));
    int64_t some = below(d, weights->count);
    if (dc_cell(weights, some) == 0)
        dc_put(weights, some, dc_encode(problem->dtype, (double)ONE_OF(d, -1, 1)));
}

static inline void draw_medium(dice *d, const dc_array *array) {
    int64_t manner = below(d, 4);
    if (manner == 0)
        draw_values(d, array);
    else
        fill_uniformly(d, array, manner == 1 ? -30 : 0, 2);
    for (int64_t i = 0; i < array->count; i++)
        if (!(dc_cell(array, i) >= 0 && dc_cell(array, i) < 1e29))
            dc_put(array, i, 0);
}

static inline void set_word(dc_problem *problem, const char *name, const char *text) {
    MUST(dc_settings_set(&problem->params, name, text, &error));
}

static inline void draw_wave(dice *d, dc_problem *problem, int rank, const int64_t *shape,
                             int64_t steps) {
    static const char *const lengths[] = {"1", "1", "0.5", "1.81", "10", "1e-9", "3e-30", "7e29"};
    draw_field(d, add_field(problem, "u_prev", rank, shape));
    draw_medium(d, add_field(problem, "velocity", rank, shape));
    draw_medium(d, add_field(problem, "damp", rank, shape));
    set_word(problem, "dt", lengths[below(d, DC_COUNT(lengths))]);
    set_word(problem, "spacing", lengths[below(d, DC_COUNT(lengths))]);
    if (below(d, 2))
        return;
    int64_t middle = 0;
    for (int axis = 0; axis < rank; axis++)
        middle = middle * shape[axis] + shape[axis] / 2;
    draw_finite(d, add_array(problem, "source", problem->dtype, steps, 2));
    dc_array_fill(add_array(problem, "source_index", DC_I64, 0, 2), (uint64_t)middle);
}

/* Rows have lengths around those of a vector, a block and a stretch. */
static inline dc_subject draw_grid(dice *d, bool is_wave, int64_t steps) {
    static const char *const boundaries[] = {"fixed", "zero", "periodic"};
    dc_problem problem = {.dtype = (dc_dtype)ONE_OF(d, DC_F32, DC_F64), .reduce = DC_SUM};
    int rank = (int)ONE_OF(d, 1, 1, 1, 2, 2, 3);
    int64_t boundary = is_wave ? DC_FIXED : below(d, 3);
    int64_t reach = rank > 1 ? ONE_OF(d, 1, 1, 2) : ONE_OF(d, 1, 1, 1, 2, 2, 8);
    int64_t shape[DC_AXES];
    int64_t radius[DC_AXES];
    for (int axis = 0; axis < rank; axis++) {
        radius[axis] = is_wave ? reach : rank == 1 && !below(d, 40) ? 70 : below(d, reach + 1);
        shape[axis] = axis < rank - 1 ? 1 + below(d, 2) : 1 + below(d, ONE_OF(d, 9, 50, 50));
        shape[axis] += rank == 1 && !below(d, 20) ? DC_STRETCH - 20 : 0;
        shape[axis] += boundary == DC_FIXED ? 2 * radius[axis] : 0;
    }
    MUST(dc_operation_find(is_wave ? "wave" : "stencil", &problem.op, &error));
    draw_field(d, add_field(&problem, "u", rank, shape));
    set_param(&problem, "steps", steps);
    if (is_wave) {
        set_param(&problem, "order", 2 * reach);
        draw_wave(d, &problem, rank, shape, steps);
    } else {
        set_word(&problem, "boundary", boundaries[boundary]);
        draw_weights(d, &problem, rank, radius);
    }
    MUST(dc_problem_prepare(&problem, NULL, &error));
    return (dc_subject){problem};
}

/* A 3 x 3 stencil on random values. */
static inline dc_subject plain_grid(dice *d, dc_dtype dtype, int64_t rows, int64_t side,
                                    int64_t steps) {
    dc_problem problem = {.dtype = dtype, .reduce = DC_SUM};
    MUST(dc_operation_find("stencil", &problem.op, &error));
    fill_uniformly(d, add_field(&problem, "u", 2, (int64_t[]){rows, side}), -1, 1);
    fill_uniformly(d, add_field(&problem, "weights", 2, (int64_t[]){3, 3}), -0.3, 0.3);
    set_param(&problem, "steps", steps);
    MUST(dc_problem_prepare(&problem, NULL, &error));
    return (dc_subject){problem};
}

#endif
