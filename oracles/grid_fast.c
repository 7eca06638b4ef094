/* One step on a grid in double-double, with the bound that a correct kernel keeps. */
#include "oracles/grids.h"

#include <math.h>
#include <string.h>

/* Inlined into one function for each instruction set. */
#define LANES static inline __attribute__((always_inline))

/* Covers the roundings of the bound's own arithmetic. */
#define UPWARD (1 + 0x1p-32)

typedef struct pair {
    double high, low;
} pair;

LANES pair exact_sum(double a, double b) {
    double sum = a + b;
    double part = sum - a;
    return (pair){sum, (a - (sum - part)) + (b - part)};
}

LANES pair exact_product(double a, double b) {
    double product = a * b;
    return (pair){product, __builtin_fma(a, b, -product)};
}

LANES pair add(pair a, pair b) {
    pair sum = exact_sum(a.high, b.high);
    return exact_sum(sum.high, sum.low + (a.low + b.low));
}

LANES pair multiply(pair a, pair b) {
    pair product = exact_product(a.high, b.high);
    return exact_sum(product.high, product.low + (a.high * b.low + a.low * b.high));
}

LANES pair divide(pair a, pair b) {
    double first = a.high / b.high;
    pair rest = add(a, multiply(b, (pair){-first, 0}));
    return exact_sum(first, rest.high / b.high);
}

/* Cells of a level, side by side. `low` and `slack` are NULL for a known level. */
typedef struct run {
    const double *high, *low, *slack;
} run;

typedef struct buffer {
    _Alignas(64) double high[DC_STRETCH], low[DC_STRETCH], slack[DC_STRETCH];
} buffer;

typedef struct sums {
    _Alignas(64) double carried[DC_STRETCH]; /* the slack of the terms */
    double live[DC_STRETCH]; /* 0 only if every term is, even where products underflow */
} sums;

LANES const double *widen(const dc_array *array, int64_t begin, int count, double *room) {
    if (array->dtype == DC_F64)
        return (const double *)array->data + begin;
    const float *narrow = (const float *)array->data + begin;
#pragma omp simd
    for (int i = 0; i < count; i++)
        room[i] = narrow[i];
    return room;
}

LANES run run_of(const dc_level *level, int64_t begin, int count, double *room) {
    return level->known.data ? (run){widen(&level->known, begin, count, room)}
                             : (run){level->high + begin, level->low + begin, level->slack + begin};
}

/* A row's cells from the column `x`, which may lie beyond either end. */
LANES run gather(const dc_step *step, int64_t row, int64_t x, int count, buffer *room) {
    const dc_grid *grid = &step->problem->grid;
    const dc_level *now = step->now;
    if (x >= 0 && x + count <= grid->shape[2])
        return run_of(now, row + x, count, room->high);
    for (int i = 0; i < count; i++) {
        int64_t at = dc_grid_wrap(grid, 2, x + i);
        bool enclosed = at >= 0 && !now->known.data;
        room->high[i] = at < 0     ? 0
                        : enclosed ? now->high[row + at]
                                   : dc_cell(&now->known, row + at);
        room->low[i] = enclosed ? now->low[row + at] : 0;
        room->slack[i] = enclosed ? now->slack[row + at] : 0;
    }
    return (run){room->high, room->low, room->slack};
}

static const double zeros[DC_STRETCH];

/* Fields are often +0 nearly everywhere. */
LANES bool is_zero(const dc_level *level, int64_t begin, int count) {
    size_t width = level->known.data ? (size_t)dc_types[level->known.dtype].bytes : sizeof(double);
    size_t bytes = width * (size_t)count;
    return level->known.data
               ? memcmp((char *)level->known.data + (size_t)begin * width, zeros, bytes) == 0
               : memcmp(level->slack + begin, zeros, bytes) == 0 &&
                     memcmp(level->high + begin, zeros, bytes) == 0;
}

/* Taps go in fours, which keeps the sums in registers and several rows on their way from memory. */
enum { BATCH = 4 };

typedef struct batch {
    int count;
    run cells[BATCH];
    double weights[BATCH], carried_weights[BATCH];
    buffer rooms[BATCH];
} batch;

LANES void add_taps(dc_stretch *s, sums *t, const batch *b, int count, bool enclosed) {
#pragma omp simd
    for (int i = 0; i < s->count; i++) {
        double high = s->high[i];
        double low = s->low[i];
        double size = s->size[i];
        double live = t->live[i];
        double carried = t->carried[i];
#pragma GCC unroll 4
        for (int k = 0; k < count; k++) {
            pair product = exact_product(b->weights[k], b->cells[k].high[i]);
            pair sum = exact_sum(high, product.high);
            double most = fabs(b->cells[k].high[i]);
            if (enclosed) {
                product.low = __builtin_fma(b->weights[k], b->cells[k].low[i], product.low);
                carried = __builtin_fma(b->carried_weights[k], b->cells[k].slack[i], carried);
                most += b->cells[k].slack[i];
            }
            high = sum.high;
            low += sum.low + product.low;
            size = __builtin_fma(fabs(b->weights[k]), most, size);
            live += most;
        }
        s->high[i] = high;
        s->low[i] = low;
        s->size[i] = size;
        t->live[i] = live;
        t->carried[i] = carried;
    }
}

LANES void add_batch(dc_stretch *s, sums *t, batch *b, bool enclosed) {
    for (; b->count > 1 && b->count < BATCH; b->count++) {
        b->cells[b->count] = (run){zeros, zeros, zeros};
        b->weights[b->count] = b->carried_weights[b->count] = 0;
    }
    if (b->count == 1)
        enclosed ? add_taps(s, t, b, 1, true) : add_taps(s, t, b, 1, false);
    else if (b->count)
        enclosed ? add_taps(s, t, b, BATCH, true) : add_taps(s, t, b, BATCH, false);
    b->count = 0;
}

LANES run whole(run cells) {
    return cells.low ? cells : (run){cells.high, zeros, zeros};
}

/* The bound is (m + 4) u (sum |w u| + 2 |u_centre|) + m eta, on the kernel's own values. */
LANES void end_stencil(const dc_step *step, dc_stretch *s) {
    double room[DC_STRETCH];
    run centre = whole(run_of(step->now, s->begin, s->count, room));
#pragma omp simd
    for (int i = 0; i < s->count; i++) {
        /* An infinity leaves NaN in the low part. */
        double low = fabs(s->low[i]) < INFINITY ? s->low[i] : 0;
        pair sum = exact_sum(s->high[i], low);
        double own = fabs(centre.high[i]) + centre.slack[i];
        s->high[i] = sum.high;
        s->low[i] = sum.low;
        s->size[i] += own == own ? 2 * own : 0;
    }
}

LANES bool has_source(const dc_step *step, const dc_stretch *s) {
    const dc_array *index = dc_arrays_find(&step->problem->inputs, "source_index");
    bool has = false;
    for (int64_t p = 0; index && p < index->count; p++)
        has |= dc_get(index, p) - (uint64_t)s->begin < (uint64_t)s->count;
    return has;
}

LANES void add_sources(const dc_step *step, dc_stretch *s, sums *t, const double *velocity) {
    const dc_array *source = dc_arrays_find(&step->problem->inputs, "source");
    const dc_array *index = dc_arrays_find(&step->problem->inputs, "source_index");
    for (int64_t p = 0; source && p < index->count; p++) {
        int64_t i = (int64_t)dc_get(index, p) - s->begin;
        if (i < 0 || i >= s->count)
            continue;
        pair root = exact_product(velocity[i], step->problem->grid.dt);
        double amount = dc_cell(source, step->number * index->count + p);
        pair term = multiply(multiply(root, root), (pair){amount, 0});
        pair sum = add((pair){s->high[i], s->low[i]}, term);
        s->high[i] = sum.high;
        s->low[i] = sum.low;
        s->size[i] += fabs(term.high);
        t->live[i] += fabs(amount);
    }
}

LANES void end_wave(const dc_step *step, dc_stretch *s, sums *t) {
    const dc_grid *grid = &step->problem->grid;
    const dc_arrays *inputs = &step->problem->inputs;
    double room[4][DC_STRETCH];
    run u = whole(run_of(step->now, s->begin, s->count, room[0]));
    run before = whole(run_of(step->before, s->begin, s->count, room[1]));
    const double *velocity = widen(dc_arrays_find(inputs, "velocity"), s->begin, s->count, room[2]);
    const double *damp = widen(dc_arrays_find(inputs, "damp"), s->begin, s->count, room[3]);
    pair ratio = divide((pair){grid->dt, 0}, (pair){grid->spacing, 0});
    pair scale = divide(multiply(ratio, ratio), (pair){grid->denominator, 0});
    double centre = grid->taps[grid->tap_count / 2].weight;
    double dt = grid->dt;
#pragma omp simd
    for (int i = 0; i < s->count; i++) {
        pair v2 = exact_product(velocity[i], velocity[i]);
        pair a = multiply(v2, scale);
        pair d = multiply(v2, exact_product(damp[i], dt));
        pair one_d = add(d, (pair){1, 0});
        pair two_d = add(d, (pair){2, 0});
        pair x = multiply(a, exact_sum(s->high[i], s->low[i]));
        x = add(x, multiply(two_d, (pair){u.high[i], u.low[i]}));
        x = divide(add(x, (pair){-before.high[i], -before.low[i]}), one_d);
        double earlier = fabs(before.high[i]) + before.slack[i];
        double own = two_d.high * (fabs(u.high[i]) + u.slack[i]);
        s->high[i] = x.high;
        s->low[i] = x.low;
        s->size[i] = (a.high * s->size[i] + own + earlier) / one_d.high;
        /* The centre's two weights partly cancel. */
        t->carried[i] = (a.high * t->carried[i] + fabs(a.high * centre + two_d.high) * u.slack[i] +
                         before.slack[i]) /
                        one_d.high;
        t->live[i] += earlier;
    }
    add_sources(step, s, t, velocity);
}

LANES void estimate(const dc_step *step, dc_stretch *s) {
    const dc_grid *grid = &step->problem->grid;
    const dc_type *type = &dc_types[step->problem->dtype];
    dc_point3 first = dc_grid_point(grid, s->begin);
    batch b;
    sums t;
    b.count = 0;
    double *cleared[] = {s->high, s->low, s->size, s->slack, t.carried, t.live};
    for (int i = 0; i < DC_COUNT(cleared); i++)
        memset(cleared[i], 0, sizeof(double) * (size_t)s->count);
    s->is_zero = is_zero(step->now, s->begin, s->count);
    for (const dc_tap *tap = grid->taps; tap < grid->taps + grid->tap_count; tap++) {
        int64_t to_row[DC_AXES] = {tap->offset[0], tap->offset[1], -first.at[2]};
        int64_t row = dc_grid_neighbour(grid, first, to_row);
        int64_t x = first.at[2] + tap->offset[2];
        if (row < 0 ||
            (x >= 0 && x + s->count <= grid->shape[2] && is_zero(step->now, row + x, s->count)))
            continue;
        s->is_zero = false;
        b.cells[b.count] = gather(step, row, x, s->count, &b.rooms[b.count]);
        b.weights[b.count] = tap->weight;
        b.carried_weights[b.count++] = grid->is_wave && dc_is_centre(tap) ? 0 : fabs(tap->weight);
        if (b.count == BATCH)
            add_batch(s, &t, &b, !step->now->known.data);
    }
    add_batch(s, &t, &b, !step->now->known.data);
    if (grid->is_wave)
        s->is_zero =
            s->is_zero && is_zero(step->before, s->begin, s->count) && !has_source(step, s);
    if (s->is_zero)
        return;
    if (grid->is_wave)
        end_wave(step, s, &t);
    else
        end_stencil(step, s);
    double roundoff = step->limits->roundoff;
    double underflow = ldexp(step->limits->underflow, type->emin - type->precision + 1);
#pragma omp simd
    for (int i = 0; i < s->count; i++) {
        double slack = (t.carried[i] + roundoff * s->size[i]) * UPWARD +
                       (t.live[i] + s->size[i] != 0 ? underflow : 0);
        s->slack[i] = slack == slack ? slack : INFINITY;
    }
}

#ifdef __x86_64__
__attribute__((target("avx2,fma"))) static void estimate_avx2(const dc_step *step, dc_stretch *s) {
    estimate(step, s);
}

__attribute__((target("avx512f,avx512dq,fma"))) static void estimate_avx512(const dc_step *step,
                                                                            dc_stretch *s) {
    estimate(step, s);
}
#endif

void dc_grid_estimate(const dc_step *step, dc_stretch *stretch) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512dq")) {
        estimate_avx512(step, stretch);
        return;
    }
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        estimate_avx2(step, stretch);
        return;
    }
#endif
    estimate(step, stretch);
}
