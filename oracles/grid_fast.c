/* One step on a grid in double-double, with the bound that a correct kernel keeps. It is compiled
 * once for each set of instructions. */
#include "oracles/grid_pairs.h"
#include "oracles/grids.h"

#include <stdlib.h>

/* A block of vectors keeps its sums in registers through all the taps, and hides their latency.
 * FOR_VECTORS counts them in `j`. */
enum { BLOCK = 4, FEW_TAPS = 128 };
#define FOR_VECTORS(m) _Pragma("GCC unroll 4") for (int j = 0; j < (m).vectors; j++)

typedef enum kind { FLOATS, DOUBLES, ENCLOSED } kind;

/* Constants, for which the functions below are specialised. */
typedef struct mode {
    kind kind;
    int width;   /* in cells: 1, LANES or BLOCK * LANES */
    int vectors; /* that those take */
} mode;

typedef struct term {
    int64_t distance;
    double weight, magnitude;
    double carries; /* this much of its cell's slack */
} term;

/* For cells in a row whose terms lie at the same distances. */
typedef struct plan {
    const dc_step *step;
    dc_stretch *s;
    term *terms, *end;
    double empty_sum; /* -0, or +0 if a term beyond the edge is */
    bool keeps_zero;  /* terms of +0 give +0 */
    double roundoff, underflow;
    words irregular; /* some bit is set once a result is not finite */

    const dc_array *velocity, *damp;
    pair scale; /* (dt / spacing)^2 / denominator */
} plan;

typedef struct sum {
    pair value;
    reals size, carried;
    words live; /* some term is not 0, even if its product underflows */
} sum;

DC_INLINE kind kind_of(const dc_level *level) {
    return !level->known.data ? ENCLOSED : level->known.dtype == DC_F32 ? FLOATS : DOUBLES;
}

DC_INLINE reals load(mode m, const void *cells, int64_t cell) {
    const float *floats = cells;
    const double *doubles = cells;
    if (m.width == 1)
        return spread(m.kind == FLOATS ? floats[cell] : doubles[cell]);
    return m.kind == FLOATS ? floats_at(floats + cell) : doubles_at(doubles + cell);
}

DC_INLINE const void *highs(kind k, const dc_level *level) {
    return k == ENCLOSED ? level->high : level->known.data;
}

DC_INLINE void store(int width, double *cells, reals x) {
    memcpy(cells, &x, width == 1 ? sizeof(double) : sizeof x);
}

/* A product of floats is exact, and so needs no FMA. */
DC_INLINE reals add_product(mode m, reals a, reals b, reals c) {
    return m.kind == FLOATS ? times_plus(a, b, c) : fused(a, b, c);
}

/* The bits of a block's cells, and of their slack, or-ed together. */
DC_INLINE words bits_of(kind k, const dc_level *level, int64_t cell) {
    const char *bytes = (const char *)highs(k, level) + cell * (k == FLOATS ? 4 : 8);
    int vectors = k == FLOATS ? BLOCK / 2 : BLOCK;
    words bits = {0};
#pragma GCC unroll 4
    for (int64_t j = 0; j < vectors; j++) {
        words part;
        memcpy(&part, bytes + j * VECTOR_BYTES, sizeof part);
        bits |= k == ENCLOSED ? part | (words)doubles_at(level->slack + cell + j * LANES) : part;
    }
    return bits;
}

/* Fields are often +0 nearly everywhere. */
DC_INLINE bool stays_zero(const plan *p, kind k, int64_t cell) {
    const dc_level *before = p->step->before;
    words bits = bits_of(k, p->step->now, cell);
    if (any_bit(bits) || !p->keeps_zero)
        return false;
    for (const term *t = p->terms; t < p->end; t++)
        bits |= bits_of(k, p->step->now, cell + t->distance);
    return !any_bit(p->velocity ? bits | bits_of(kind_of(before), before, cell) : bits);
}

DC_INLINE void add_sizes(const plan *p, mode m, int64_t cell, sum *sums) {
    const dc_level *now = p->step->now;
    const void *high = highs(m.kind, now);
    FOR_VECTORS (m)
        sums[j].size = sums[j].carried = spread(0);
    for (const term *t = p->terms; t < p->end; t++)
        FOR_VECTORS (m) {
            int64_t at = cell + t->distance + (int64_t)j * LANES;
            sums[j].size =
                add_product(m, spread(t->magnitude), magnitude(load(m, high, at)), sums[j].size);
            if (m.kind == ENCLOSED)
                sums[j].carried =
                    fused(spread(t->carries), load(m, now->slack, at), sums[j].carried);
        }
}

/* Starting from -3 size keeps every partial sum between -4 and -2 sizes. The difference of two is
 * then exact (Sterbenz), and one more FMA gives what a step lost: at most 4 u size, for u = 2^-53.
 * Adding up m such losses, with the low parts' products, errs by (2 m^2 + 11 m + 2) u^2 size at
 * most. Where all terms are zeros the start is one too, and the sum gets the sign that is due. */
DC_INLINE void add_values(const plan *p, mode m, int64_t cell, sum *sums) {
    const dc_level *now = p->step->now;
    const void *high = highs(m.kind, now);
    pair running[BLOCK];
    FOR_VECTORS (m)
        running[j] = (pair){p->empty_sum - 3 * sums[j].size, spread(0)};
    for (const term *t = p->terms; t < p->end; t++)
        FOR_VECTORS (m) {
            int64_t at = cell + t->distance + (int64_t)j * LANES;
            reals weight = spread(t->weight);
            reals x = load(m, high, at);
            reals next = add_product(m, weight, x, running[j].high);
            reals lost = add_product(m, weight, x, running[j].high - next);
            if (m.kind == ENCLOSED)
                lost = fused(weight, load(m, now->low, at), lost);
            running[j] = (pair){next, running[j].low + lost};
        }
    FOR_VECTORS (m) {
        words is_zero = (words)(sums[j].size == 0);
        pair x = exact_sum(running[j].high + 3 * sums[j].size, running[j].low);
        x.high = (reals)((words)x.high | (is_zero & (words)running[j].high));
        sums[j].value = x;
    }
}

DC_INLINE void find_live(const plan *p, mode m, int64_t cell, sum *sums) {
    const dc_level *now = p->step->now;
    words doubtful = {0};
    FOR_VECTORS (m) {
        sums[j].live = (words)(sums[j].size != 0);
        doubtful |= ~sums[j].live;
    }
    if (m.kind == FLOATS || !any_bit(doubtful))
        return;
    for (const term *t = p->terms; t < p->end; t++)
        FOR_VECTORS (m) {
            int64_t at = cell + t->distance + (int64_t)j * LANES;
            sums[j].live |= (words)(load(m, highs(m.kind, now), at) != 0);
            if (m.kind == ENCLOSED)
                sums[j].live |= (words)(load(m, now->slack, at) != 0);
        }
}

DC_INLINE void put(plan *p, int width, int64_t cell, sum x) {
    dc_stretch *s = p->s;
    int64_t i = cell - s->begin;
    reals slack = (x.carried + p->roundoff * x.size) * DC_UPWARD +
                  where(x.live | (words)(x.size != 0), spread(p->underflow));
    p->irregular |= (words)(x.value.low * 0 != 0);
    store(width, s->high + i, x.value.high);
    store(width, s->low + i, x.value.low);
    store(width, s->size + i, x.size);
    store(width, s->slack + i, smaller(slack, spread(INFINITY)));
}

/* The bound is (m + 4) u (sum |w u| + 2 |u_centre|) + m eta, on the kernel's own values. */
DC_INLINE void end_stencil(plan *p, mode m, int64_t cell, sum x) {
    const dc_level *now = p->step->now;
    reals own = magnitude(load(m, highs(m.kind, now), cell));
    if (m.kind == ENCLOSED) {
        own += load(m, now->slack, cell);
        x.size += x.carried;
    }
    x.size += where((words)(own >= 0), own + own);
    put(p, m.width, cell, x);
}

typedef struct enclosure {
    pair value;
    reals slack;
} enclosure;

DC_INLINE enclosure enclosure_at(const dc_level *level, int width, int64_t cell) {
    mode m = {kind_of(level), width};
    if (m.kind != ENCLOSED)
        return (enclosure){{load(m, level->known.data, cell)}};
    return (enclosure){{load(m, level->high, cell), load(m, level->low, cell)},
                       load(m, level->slack, cell)};
}

/* As u + (a lap + u - u_prev) / (1 + d), which without damping needs no division. */
DC_INLINE void end_wave(plan *p, int width, int64_t cell, sum x) {
    const dc_grid *grid = &p->step->problem->grid;
    mode medium = {p->velocity->dtype == DC_F32 ? FLOATS : DOUBLES, width};
    enclosure u = enclosure_at(p->step->now, width, cell);
    enclosure before = enclosure_at(p->step->before, width, cell);
    reals velocity = load(medium, p->velocity->data, cell);
    reals damp = load(medium, p->damp->data, cell);
    double centre = grid->taps[grid->tap_count / 2].weight;
    pair v2 = exact_product(velocity, velocity);
    pair a = multiply(v2, p->scale);
    pair change =
        add(multiply(a, x.value), add(u.value, (pair){-before.value.high, -before.value.low}));
    reals two_d = spread(2);
    reals inverse = spread(1);
    if (any_bit((words)damp)) {
        pair one_d = add(multiply(v2, exact_product(damp, spread(grid->dt))), (pair){spread(1)});
        change = divide(change, one_d);
        two_d = one_d.high + 1;
        inverse = 1 / one_d.high;
    }
    x.value = add(u.value, change);
    /* Near underflow, a pair loses its low part. All bits set are a NaN. */
    words is_tiny = (words)(velocity != 0) & ~(words)(smaller(a.high, v2.high) >= 0x1p-700);
    x.value.low = (reals)((words)x.value.low | is_tiny);

    reals earlier = magnitude(before.value.high) + before.slack;
    reals own = two_d * (magnitude(u.value.high) + u.slack);
    x.size = (a.high * (x.size + x.carried + fabs(centre) * u.slack) + own + earlier) * inverse;
    /* The centre's two weights partly cancel. */
    x.carried = (a.high * x.carried + magnitude(a.high * centre + two_d) * u.slack + before.slack) *
                inverse;
    x.live |= (words)(earlier != 0);
    put(p, width, cell, x);
}

static void end_waves(plan *p, int width, int64_t cell, const sum *sums) {
    if (width == 1)
        end_wave(p, 1, cell, *sums);
    for (int i = 0; width > 1 && i < width; i += LANES)
        end_wave(p, LANES, cell + i, sums[i / LANES]);
}

/* The last cells overlap those before them, so that nothing is read beyond the run. */
DC_INLINE void walk(plan *p, mode m, int64_t begin, int64_t end) {
    for (int64_t next = begin; next < end; next += m.width) {
        int64_t cell = next < end - m.width ? next : end - m.width;
        sum sums[BLOCK];
        if (m.width > LANES && stays_zero(p, m.kind, cell)) {
            FOR_VECTORS (m) {
                int64_t i = cell - p->s->begin + (int64_t)j * LANES;
                store(LANES, p->s->high + i, spread(0));
                store(LANES, p->s->low + i, spread(0));
                store(LANES, p->s->size + i, spread(0));
                store(LANES, p->s->slack + i, spread(0));
            }
            continue;
        }
        p->s->is_zero = false;
        add_sizes(p, m, cell, sums);
        add_values(p, m, cell, sums);
        find_live(p, m, cell, sums);
        if (p->velocity) {
            sum copies[BLOCK]; /* so that `sums` can stay in registers */
            FOR_VECTORS (m)
                copies[j] = sums[j];
            end_waves(p, m.width, cell, copies);
        } else {
            FOR_VECTORS (m)
                end_stencil(p, m, cell + (int64_t)j * LANES, sums[j]);
        }
    }
}

DC_INLINE void walk_as(plan *p, kind k, int64_t begin, int64_t end) {
    if (end - begin >= (int64_t)BLOCK * LANES)
        walk(p, (mode){k, BLOCK * LANES, BLOCK}, begin, end);
    else if (end - begin >= LANES)
        walk(p, (mode){k, LANES, 1}, begin, end);
    else
        walk(p, (mode){k, 1, 1}, begin, end);
}

static void list_terms(plan *p, dc_point3 point, int64_t cell) {
    const dc_grid *grid = &p->step->problem->grid;
    bool is_inner = !dc_near_edge(grid, 0, point.at[0]) && !dc_near_edge(grid, 1, point.at[1]) &&
                    !dc_near_edge(grid, 2, point.at[2]);
    p->end = p->terms;
    p->empty_sum = -0.0;
    p->keeps_zero = false;
    for (const dc_tap *tap = grid->taps; tap < grid->taps + grid->tap_count; tap++) {
        const int64_t *by = tap->offset;
        int64_t at = is_inner ? cell + (by[0] * grid->shape[1] + by[1]) * grid->shape[2] + by[2]
                              : dc_grid_neighbour(grid, point, by);
        double weight = tap->weight;
        p->keeps_zero |= weight > 0;
        if (at >= 0)
            *p->end++ = (term){at - cell, weight, fabs(weight),
                               grid->is_wave && at == cell ? 0 : fabs(weight)};
        else if (weight > 0)
            p->empty_sum = 0;
    }
}

/* Near either end of a row, each cell has distances of its own. */
static void walk_stretch(plan *p) {
    const dc_grid *grid = &p->step->problem->grid;
    kind k = kind_of(p->step->now);
    dc_point3 point = dc_grid_point(grid, p->s->begin);
    for (int64_t cell = p->s->begin, end = cell + p->s->count; cell < end;) {
        int64_t count =
            dc_near_edge(grid, 2, point.at[2]) ? 1 : grid->shape[2] - grid->radius[2] - point.at[2];
        count = count < end - cell ? count : end - cell;
        list_terms(p, point, cell);
        if (k == FLOATS)
            walk_as(p, FLOATS, cell, cell + count);
        else if (k == DOUBLES)
            walk_as(p, DOUBLES, cell, cell + count);
        else
            walk_as(p, ENCLOSED, cell, cell + count);
        cell += count;
        point.at[2] += count;
    }
}

static void plan_wave(plan *p) {
    const dc_problem *problem = p->step->problem;
    const dc_grid *grid = &problem->grid;
    pair ratio = divide((pair){spread(grid->dt)}, (pair){spread(grid->spacing)});
    p->velocity = dc_arrays_find(&problem->inputs, "velocity");
    p->damp = dc_arrays_find(&problem->inputs, "damp");
    p->scale = divide(multiply(ratio, ratio), (pair){spread(grid->denominator)});
}

/* Each cell once, however many sources share it. */
static void derive_sources(const dc_step *step, const dc_array *index, dc_stretch *s) {
    bool done[DC_STRETCH] = {0};
    for (int64_t point = 0; point < index->count; point++) {
        uint64_t i = dc_get(index, point) - (uint64_t)s->begin;
        if (i < (uint64_t)s->count && !done[i]) {
            dc_grid_derive_cell(step, s, (int)i);
            done[i] = true;
        }
    }
}

/* MPFR takes the cells with a source, and those beyond the range of pairs. */
void DC_GRID_ESTIMATE(const dc_step *step, dc_stretch *s) {
    const dc_problem *problem = step->problem;
    size_t taps = (size_t)problem->grid.tap_count;
    term few[FEW_TAPS];
    plan p;
    p.terms = taps <= FEW_TAPS ? few : malloc(taps * sizeof(term));
    if (!p.terms) {
        dc_grid_derive(step, s);
        return;
    }
    p.step = step;
    p.s = s;
    p.roundoff = step->limits->roundoff;
    p.underflow = dc_step_underflow(step);
    p.irregular = (words){0};
    p.velocity = NULL;
    if (problem->grid.is_wave)
        plan_wave(&p);
    s->is_zero = true;
    walk_stretch(&p);
    if (p.terms != few)
        free(p.terms);
    for (int i = 0; any_bit(p.irregular) && i < s->count; i++)
        if (!isfinite(s->low[i]))
            dc_grid_derive_cell(step, s, i);
    const dc_array *index = p.velocity ? dc_arrays_find(&problem->inputs, "source_index") : NULL;
    if (index)
        derive_sources(step, index, s);
}
