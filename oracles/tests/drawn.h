/* Seeded problems for the property tests, whose values reach every corner of their type. */
#ifndef DC_ORACLES_TESTS_DRAWN_H
#define DC_ORACLES_TESTS_DRAWN_H

#include "oracles/oracles.h"

#include <detcheck/base/random.h>
#include <detcheck/base/testing.h>

#include <stdlib.h>
#include <string.h>

typedef struct dice {
    uint64_t seed, thrown;
} dice;

static inline uint64_t word(dice *d) {
    return dc_random(d->seed, 0, d->thrown++).word[0];
}

static inline int64_t below(dice *d, int64_t limit) {
    return dc_below(word(d), limit);
}

#define ONE_OF(d, ...)                                                                             \
    ((const int64_t[]){__VA_ARGS__})[below(d, sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t))]

/* What the values of one array have in common. */
typedef struct style {
    int64_t lowest, binades; /* of the biased exponent */
    int64_t kept_bits;       /* of the fraction; few make ties */
    int64_t signs;           /* 0 for positive, 1 for negative, 2 for both */
    int64_t zero_in, special_in, cancelling_in;
} style;

static inline style draw_style(dice *d, dc_dtype dtype) {
    const dc_type *type = &dc_types[dtype];
    int64_t all = type->emax - type->emin + 2;
    int64_t p = type->precision;
    style s = {.binades = ONE_OF(d, 1, 2, 8, p, p + 3, 45, 90, 130, 170, all)};
    s.binades = s.binades < all ? s.binades : all;
    int64_t room = all - s.binades;
    s.lowest = ONE_OF(d, 0, room, room / 2, room / 2, below(d, room + 1), below(d, room + 1));
    s.kept_bits = ONE_OF(d, 0, 0, 1, 3, p - 1, p - 1, p - 1);
    s.signs = ONE_OF(d, 0, 1, 2, 2, 2);
    s.zero_in = ONE_OF(d, 0, 0, 0, 0, 1, 2, 50);
    s.special_in = ONE_OF(d, 0, 0, 0, 0, 0, 3, 3000);
    s.cancelling_in = ONE_OF(d, 0, 0, 1, 2);
    return s;
}

static inline uint64_t draw_float(dice *d, dc_dtype dtype, const style *s) {
    dc_draw r = dc_random(d->seed, 1, d->thrown++);
    int fraction_bits = dc_types[dtype].precision - 1;
    uint64_t mask = dc_smallest_normal(dtype) - 1;
    uint64_t sign = s->signs == 1 || (s->signs == 2 && r.word[0] >> 63) ? dc_sign_bit(dtype) : 0;
    const uint64_t specials[] = {dc_infinity(dtype),
                                 dc_infinity(dtype) + 1,
                                 dc_quiet_nan(dtype),
                                 dc_infinity(dtype) - 1,
                                 1,
                                 mask};
    if (s->zero_in && !dc_below(r.word[0], s->zero_in))
        return sign;
    if (s->special_in && !dc_below(r.word[1], s->special_in))
        return sign | specials[dc_below(r.word[2], DC_COUNT(specials))];
    uint64_t fraction = r.word[3] >> 60 ? r.word[3] & mask : mask;
    return sign | (uint64_t)(s->lowest + dc_below(r.word[2], s->binades)) << fraction_bits |
           (fraction & ~(mask >> s->kept_bits));
}

static inline void draw_values(dice *d, const dc_array *values) {
    dc_dtype dtype = values->dtype;
    for (int64_t i = 0; !dc_types[dtype].is_float && i < values->count; i++)
        dc_put(values, i, (uint64_t)ONE_OF(d, (int64_t)word(d), below(d, 9) - 4));
    if (!dc_types[dtype].is_float)
        return;
    style s = draw_style(d, dtype);
    /* In some, the style changes on the way, so that blocks of every kind meet in one sum. */
    int64_t stretch = ONE_OF(d, INT32_MAX, INT32_MAX, 1500);
    for (int64_t i = 0; i < values->count; i++) {
        if (i % stretch == stretch - 1)
            s = draw_style(d, dtype);
        bool cancels = i % 2 && s.cancelling_in && !below(d, s.cancelling_in);
        dc_put(values, i,
               cancels ? dc_get(values, i - 1) ^ dc_sign_bit(dtype) : draw_float(d, dtype, &s));
    }
}

static inline const dc_array *add_array(dc_problem *problem, const char *name, dc_dtype dtype,
                                        int64_t rows, int64_t n) {
    dc_array like = dc_vector(name, dtype, n);
    const dc_array *made;
    dc_error error;
    if (rows)
        assert_int_equal(dc_array_shape(&like, name, dtype, 2, (int64_t[]){rows, n}, &error),
                         DC_OK);
    assert_int_equal(dc_arrays_make(&problem->inputs, &like, &made, &error), DC_OK);
    return made;
}

static inline void set_param(dc_problem *problem, const char *name, int64_t value) {
    dc_error error;
    assert_int_equal(dc_settings_set_int(&problem->params, name, value, &error), DC_OK);
}

static inline void draw_scatter(dice *d, dc_problem *problem, int64_t rows, int64_t n) {
    int64_t size = ONE_OF(d, 1, 7, n / 2 + 1, 3 * n + 1);
    int64_t reach = ONE_OF(d, size, size, size / 10 + 1);
    const dc_array *index = add_array(problem, "index", DC_I64, below(d, 2) ? rows : 0, n);
    for (int64_t i = 0; i < index->count; i++)
        dc_put(index, i, (uint64_t)below(d, reach));
    set_param(problem, "size", size);
    set_param(problem, "dim", rows > 0);
    if (!below(d, 4))
        draw_values(d, add_array(problem, "initial", problem->dtype, rows, size));
}

static inline dc_reduce draw_reduce(dice *d, dc_dtype dtype) {
    return (dc_reduce)(dc_types[dtype].is_float ? ONE_OF(d, DC_SUM, DC_SUM, DC_SUM, DC_SUM, DC_MEAN,
                                                         DC_MEAN, DC_PROD, DC_MIN, DC_MAX)
                                                : ONE_OF(d, DC_SUM, DC_MEAN, DC_PROD, DC_MIN,
                                                         DC_MAX, DC_AND, DC_OR, DC_XOR));
}

/* A prepared problem of about `n` values. */
static inline dc_problem draw_problem(dice *d, const char *op, int64_t n) {
    dc_problem problem = {.dtype = (dc_dtype)ONE_OF(d, DC_F16, DC_BF16, DC_F32, DC_F32, DC_F64,
                                                    DC_F64, DC_F64, DC_I32 + below(d, 4))};
    dc_error error;
    problem.reduce = draw_reduce(d, problem.dtype);
    assert_int_equal(dc_operation_find(op, &problem.op, &error), DC_OK);
    bool is_scatter = strcmp(op, "scatter") == 0;
    int64_t rows = problem.op->collective                    ? ONE_OF(d, 1, 3, 40)
                   : is_scatter || strcmp(op, "reduce") == 0 ? ONE_OF(d, 0, 0, 3)
                                                             : 0;
    n = rows ? n / rows + 1 : n;
    draw_values(d, add_array(&problem, "values", problem.dtype, rows, n));
    if (is_scatter) {
        draw_scatter(d, &problem, rows, n);
    } else if (strcmp(op, "reduce") == 0 && rows) {
        set_param(&problem, "axis", below(d, 2));
    } else if (strcmp(op, "reduce_by_key") == 0 || strcmp(op, "scan") == 0) {
        const dc_array *keys = add_array(&problem, "keys", DC_I64, 0, n);
        for (int64_t i = 1, mean = ONE_OF(d, 2, 16, 64, 3000); i < n; i++)
            dc_put(keys, i, dc_get(keys, i - 1) + !below(d, mean));
    }
    if (problem.reduce == DC_MEAN && (problem.op->collective || strcmp(op, "scan") == 0))
        problem.reduce = DC_SUM;
    if (dc_problem_prepare(&problem, NULL, &error) != DC_OK)
        fail_msg("%s", error.message);
    return problem;
}

#endif
