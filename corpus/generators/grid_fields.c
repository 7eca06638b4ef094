/* Builds the arrays of a design on a grid. Like all generators, it uses no libm. */
#include "corpus/generators/grid.h"

#include <detcheck/base/random.h>
#include <detcheck/plugin.h>

#define PI 0x1.921fb54442d18p+1
#define LOG_1000 0x1.ba18a998fffap+2

enum { BLOCK = 20, DAMPING_CELLS = 10 };
enum { FIELD, PREVIOUS, WEIGHTS, VELOCITY, DAMP, SOURCE, PLACES };

typedef struct cell {
    int64_t flat, at[3];
} cell;

typedef double (*formula)(const dc_grid_design *d, const cell *c);

static double sine_of_turns(double turns) {
    double x = 2 * PI * (turns - (double)(int64_t)(turns + 0.5));
    double sum = 0;
    for (int k = 31; k > 1; k -= 2)
        sum = -(1 + sum) * x * x / (k * (k - 1));
    return x * (1 + sum);
}

static double decay(double x) {
    double sum = 1;
    if (x > 64)
        return 0;
    for (int k = 20; k > 0; k--)
        sum = 1 - sum * x / (64 * k);
    for (int halvings = 0; halvings < 6; halvings++)
        sum *= sum;
    return sum;
}

/* From -1 to 1. */
static double noise(const dc_grid_design *d, int stream, int64_t index) {
    return 2 * dc_unit(dc_random(d->seed, (uint64_t)stream, (uint64_t)index).word[0]) - 1;
}

static double block_of_ones(const dc_grid_design *d, const cell *c) {
    for (int axis = 0; axis < d->rank; axis++) {
        int64_t n = d->shape[axis];
        int64_t side = n / 4 < BLOCK ? n / 4 + 1 : BLOCK;
        int64_t from = (axis ? n / 2 : 3 * n / 4) - side / 2;
        if (c->at[axis] < from || c->at[axis] >= from + side)
            return 0;
    }
    return 1;
}

static double sines(const dc_grid_design *d, const cell *c) {
    double product = 1;
    for (int axis = 0; axis < d->rank; axis++)
        product *= sine_of_turns(((double)c->at[axis] + 0.25) / (double)d->shape[axis]);
    return product;
}

static double field_of(const dc_grid_design *d, const cell *c, int stream) {
    switch (d->field) {
    case DC_DIFFUSION:
        return block_of_ones(d, c);
    case DC_HEAT:
        return c->at[0] ? 20 + 5 * sines(d, c) : 100;
    case DC_SMOOTH:
        return sines(d, c);
    case DC_ACOUSTIC:
    case DC_IMPULSES:
        return 0;
    case DC_INTEGER_FIELD:
        return (double)(int64_t)(5 * noise(d, stream, c->flat));
    case DC_SUBNORMAL_FIELD:
        return noise(d, stream, c->flat) * (d->dtype == DC_F32 ? 0x1p-127 : 0x1p-1023);
    default:
        return noise(d, stream, c->flat);
    }
}

static double field(const dc_grid_design *d, const cell *c) {
    return field_of(d, c, FIELD);
}

static double previous(const dc_grid_design *d, const cell *c) {
    return field_of(d, c, PREVIOUS);
}

/* The weight of a second derivative at a distance. */
static double curvature(int64_t radius, int64_t distance) {
    double centre = 0;
    double ratio = -2;
    for (int64_t k = 1; k <= radius; k++) {
        ratio *= (double)(k - 1 - radius) / (double)(radius + k);
        if (k == distance)
            return ratio / (double)(k * k);
        centre -= 2 * ratio / (double)(k * k);
    }
    return centre;
}

/* Diffusion has h = 2 / (n - 1) and nu dt = hx hy hz / 4, or h^2 / 8 in fewer dimensions. */
static double rate(const dc_grid_design *d, int axis) {
    double h[3] = {1, 1, 1};
    double least = 2;
    if (d->field != DC_DIFFUSION)
        return d->field == DC_HEAT ? 0.1 : 0.07;
    for (int i = 0; i < d->rank; i++) {
        h[i] = 2 / (double)(d->shape[i] > 1 ? d->shape[i] - 1 : 1);
        least = h[i] < least ? h[i] : least;
    }
    return (d->rank == 3 ? h[0] * h[1] * h[2] / 4 : least * least / 8) / (h[axis] * h[axis]);
}

static double weight(const dc_grid_design *d, const cell *c) {
    int axes_off_centre = 0;
    bool is_ahead = false;
    double box = 1;
    double star = 0;
    double centre = 1;
    for (int axis = 0; axis < d->rank; axis++) {
        int64_t offset = c->at[axis] - d->radius[axis];
        axes_off_centre += offset != 0;
        is_ahead |= axis % 2 ? offset < 0 : offset > 0;
        box *= (double)(2 * d->radius[axis] + 1);
        centre += rate(d, axis) * curvature(d->radius[axis], 0);
        star += offset ? rate(d, axis) * curvature(d->radius[axis], llabs(offset)) : 0;
    }
    double random = noise(d, WEIGHTS, c->flat);
    if (d->weights == DC_STAR ? axes_off_centre > 1 : d->weights == DC_SKEW && is_ahead)
        return 0;
    if (d->field == DC_INTEGER_FIELD)
        return (double)(int64_t)(2 * random + (random < 0 ? -1 : 1));
    return d->weights != DC_STAR ? (0.5 + random) * 1.6 / box : axes_off_centre ? star : centre;
}

static double velocity(const dc_grid_design *d, const cell *c) {
    if (d->field == DC_ACOUSTIC)
        return 2 * c->at[d->rank - 1] < d->shape[d->rank - 1] ? 1.5 : 2.5;
    return d->field == DC_INTEGER_FIELD ? 1 : 2 + noise(d, VELOCITY, c->flat) / 2;
}

static double damp(const dc_grid_design *d, const cell *c) {
    double sum = 0;
    if (d->field != DC_ACOUSTIC)
        return d->field == DC_INTEGER_FIELD ? 0 : (1 + noise(d, DAMP, c->flat)) / 20;
    for (int axis = 0; axis < d->rank; axis++) {
        int64_t inner = d->shape[axis] - d->order;
        int64_t layer = inner / 4 < DAMPING_CELLS ? inner / 4 : DAMPING_CELLS;
        int64_t at = c->at[axis] - d->radius[axis];
        int64_t depth = layer - (at < inner - 1 - at ? at : inner - 1 - at);
        double p = depth <= 0 || !layer ? 0 : depth > layer ? 1 : (double)depth / (double)layer;
        if (p > 0)
            sum += 1.5 * LOG_1000 / DAMPING_CELLS * (p - sine_of_turns(p) / (2 * PI)) / d->spacing;
    }
    return sum;
}

/* A Ricker wavelet of 10 Hz, which peaks after one period. Time is in milliseconds. */
static double source(const dc_grid_design *d, const cell *c) {
    double r = PI * (0.01 * d->dt * (double)c->at[0] - 1);
    double random = noise(d, SOURCE, c->flat);
    return d->field == DC_ACOUSTIC        ? (1 - 2 * r * r) * decay(r * r)
           : d->field == DC_INTEGER_FIELD ? (double)(int64_t)(4 * random)
                                          : random;
}

static dc_status make(const dc_grid_design *d, const char *name, int rank, const int64_t *shape,
                      formula value, dc_generated *generated, dc_error *error) {
    const dc_array *array;
    dc_array like;
    DC_TRY(dc_array_shape(&like, name, d->dtype, rank, shape, error));
    DC_TRY(dc_arrays_make(&generated->arrays, &like, &array, error));
    for (cell c = {0}; c.flat < array->count; c.flat++) {
        double number = value(d, &c);
        if (number != 0)
            dc_put(array, c.flat, dc_encode(d->dtype, number));
        for (int axis = DC_COUNT(c.at) - 1;
             axis >= 0 && (axis >= rank || ++c.at[axis] == array->shape[axis]); axis--)
            c.at[axis] = 0;
    }
    return DC_OK;
}

/* The middle of the grid, or with `corner` the first cell outside the rim. */
static int64_t landmark(const dc_grid_design *d, bool corner) {
    int64_t flat = 0;
    for (int axis = 0; axis < d->rank; axis++)
        flat = flat * d->shape[axis] +
               (corner ? d->radius[axis] : d->shape[axis] / 2) % d->shape[axis];
    return flat;
}

static void place_impulses(const dc_grid_design *d, const dc_array *u) {
    static const int32_t counts[] = {2, 3, 4, 8};
    int64_t turn = 0;
    dc_put(u, landmark(d, false), dc_encode(d->dtype, 1));
    dc_put(u, landmark(d, true), dc_encode(d->dtype, -1));
    for (int across = 0; across < d->rank; across++)
        for (int i = 0; i < DC_COUNT(counts); i++)
            for (int32_t part = 1; part < counts[i]; part++, turn++) {
                dc_draw draw = dc_random(d->seed, PLACES, (uint64_t)turn);
                int64_t flat = 0;
                for (int axis = 0; axis < d->rank; axis++) {
                    int64_t side = d->shape[axis];
                    int64_t seam = dc_share(side, part, counts[i]) - turn % 2;
                    flat = flat * side +
                           (axis == across ? seam % side : dc_below(draw.word[axis], side));
                }
                dc_put(u, flat, dc_encode(d->dtype, 1 + dc_unit(draw.word[3])));
            }
}

/* Fields without a source also reach the kernels that do not handle one. */
static dc_status make_sources(const dc_grid_design *d, dc_generated *generated, dc_error *error) {
    bool has_several = (d->field == DC_ROUGH || d->field == DC_INTEGER_FIELD) && d->steps > 1;
    int64_t points = d->sources ? d->sources : has_several ? 3 : d->field == DC_ACOUSTIC;
    dc_array like = dc_vector("source_index", DC_I64, points);
    const dc_array *index;
    if (!points)
        return DC_OK;
    DC_TRY(make(d, "source", 2, (int64_t[]){d->steps, points}, source, generated, error));
    DC_TRY(dc_arrays_make(&generated->arrays, &like, &index, error));
    for (int64_t p = 0; p < points; p++)
        dc_put(index, p, (uint64_t)landmark(d, p % 2));
    return DC_OK;
}

dc_status dc_grid_generate(const dc_recipe *recipe, dc_generated *generated, dc_error *error) {
    dc_recipe copy = *recipe;
    dc_grid_design d;
    bool applies;
    DC_TRY(dc_grid_read(&copy, &d, &applies, error));
    DC_TRY(make(&d, "u", d.rank, d.shape, field, generated, error));
    const dc_array *u = dc_arrays_find(&generated->arrays, "u");
    if (d.field == DC_IMPULSES)
        place_impulses(&d, u);
    for (int corner = 0; corner < 2 && (d.field == DC_NAN_FIELD || d.field == DC_INF_FIELD);
         corner++)
        dc_put(u, landmark(&d, corner),
               (d.field == DC_NAN_FIELD ? dc_quiet_nan(d.dtype) : dc_infinity(d.dtype)) |
                   (corner ? dc_sign_bit(d.dtype) : 0));
    if (!d.is_wave) {
        const int64_t sides[] = {2 * d.radius[0] + 1, 2 * d.radius[1] + 1, 2 * d.radius[2] + 1};
        return make(&d, "weights", d.rank, sides, weight, generated, error);
    }
    DC_TRY(make(&d, "u_prev", d.rank, d.shape, previous, generated, error));
    DC_TRY(make(&d, "velocity", d.rank, d.shape, velocity, generated, error));
    DC_TRY(make(&d, "damp", d.rank, d.shape, damp, generated, error));
    return make_sources(&d, generated, error);
}
