#include "corpus/scoring/orders.h"

#include <math.h>

int64_t draw_below(orderer *o, int64_t limit) {
    o->state = o->state * UINT64_C(6364136223846793005) + 1;
    return (int64_t)((o->state >> 33) % (uint64_t)limit);
}

orderer orderer_for(const dc_call *call) {
    orderer o = {reducer_for(call), *(const habits *)call->kernel->data};
    o.state = o.habits.repeats ? (uint64_t)dc_setting_int(call->options, "seed", 0) : call->seed;
    draw_below(&o, 1);
    o.wide = o.r.accumulator == DC_F32 && !o.habits.narrow && draw_below(&o, 4) == 0;
    o.reciprocal = draw_below(&o, 2);
    if (o.wide)
        o.r.accumulator = DC_F64;
    return o;
}

static double value_of(const orderer *o, uint64_t partial) {
    return o->r.accumulator == DC_F32 ? as_f32(partial) : as_f64(partial);
}

uint64_t lift(const orderer *o, const dc_array *array, int64_t index) {
    return o->wide ? f64_bits(as_f32(term_at(array, index))) : term_at(array, index);
}

uint64_t merge(orderer *o, uint64_t a, uint64_t b) {
    bool picks = is_float(o->r.dtype) && (o->r.reduce == DC_MIN || o->r.reduce == DC_MAX);
    if (picks && o->habits.ignores_nan && (isnan(value_of(o, a)) || isnan(value_of(o, b))))
        return isnan(value_of(o, a)) ? b : a;
    if (picks && value_of(o, a) == value_of(o, b) && o->habits.ignores_nan)
        return a; /* either zero, as fmin may give */
    uint64_t merged = draw_below(o, 2) ? combine(&o->r, a, b) : combine(&o->r, b, a);
    if (!o->habits.narrow || width_of(o->r.dtype) > 2)
        return merged;
    uint16_t half = (uint16_t)round_double(o->r.dtype, as_f32(merged));
    return term_at(&(dc_array){.data = &half, .dtype = o->r.dtype}, 0);
}

uint64_t lower(const orderer *o, uint64_t partial, int64_t count) {
    if (!count || o->r.reduce != DC_MEAN || !is_float(o->r.dtype) || !o->reciprocal)
        return finish(&o->r, partial, count);
    double mean = o->r.accumulator == DC_F32 ? as_f32(partial) * (1.0F / (float)count)
                                             : as_f64(partial) * (1.0 / (double)count);
    return round_double(o->r.dtype, mean);
}

/* As bits, floats are in order of magnitude within each sign. */
static int by_bits(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

static void swap(uint64_t *partials, int64_t i, int64_t j) {
    uint64_t kept = partials[i];
    partials[i] = partials[j];
    partials[j] = kept;
}

enum shape { CHAIN, HALVES, RANDOM_CUTS, LANES, SHAPES };

static uint64_t fold(orderer *o, enum shape shape, uint64_t *partials, int64_t count) {
    if (count == 1)
        return partials[0];
    if (shape == HALVES || shape == RANDOM_CUTS) {
        int64_t cut = shape == HALVES ? count / 2 : 1 + draw_below(o, count - 1);
        uint64_t left = fold(o, shape, partials, cut);
        return merge(o, left, fold(o, shape, partials + cut, count - cut));
    }
    int64_t lanes = shape == CHAIN ? 1 : smaller(count, 2 + draw_below(o, 63));
    for (int64_t i = lanes; i < count; i++)
        partials[i % lanes] = merge(o, partials[i % lanes], partials[i]);
    return fold(o, HALVES, partials, lanes);
}

/* Sorted terms make the largest partial sums, and absorb the most. */
uint64_t reduce_somehow(orderer *o, uint64_t *partials, int64_t count) {
    enum { AS_GIVEN, REVERSED, RISING, FALLING, SHUFFLED, ARRANGEMENTS };
    if (!count)
        return lower(o, 0, 0);
    int64_t arrangement = draw_below(o, ARRANGEMENTS);
    if (arrangement == RISING || arrangement == FALLING)
        qsort(partials, (size_t)count, sizeof *partials, by_bits);
    for (int64_t i = 0; (arrangement == REVERSED || arrangement == FALLING) && i < count / 2; i++)
        swap(partials, i, count - 1 - i);
    for (int64_t i = 1; arrangement == SHUFFLED && i < count; i++)
        swap(partials, i, draw_below(o, i + 1));
    return lower(o, fold(o, (enum shape)draw_below(o, SHAPES), partials, count), count);
}
