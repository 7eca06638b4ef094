/* One step on a grid the slow and obvious way: a cell at a time, with its value from MPFR. */
#include "oracles/grids.h"

#include <math.h>

/* What the bound needs to know of a cell's terms. */
typedef struct terms {
    double size, carried;
    double special; /* the sum of those that are not finite, or 0 */
    bool live;      /* some term is not 0, even if its product underflows */
} terms;

typedef struct enclosure {
    double high, slack;
} enclosure;

static enclosure enclosure_at(const dc_level *level, int64_t cell) {
    if (cell < 0)
        return (enclosure){0};
    return level->known.data ? (enclosure){dc_cell(&level->known, cell)}
                             : (enclosure){level->high[cell], level->slack[cell]};
}

static void note(terms *t, double weight, enclosure x) {
    t->special += isfinite(x.high) ? 0 : weight * x.high;
    t->live |= x.high != 0 || x.slack != 0;
}

static terms taps_of(const dc_step *step, int64_t cell) {
    const dc_grid *grid = &step->problem->grid;
    dc_point3 point = dc_grid_point(grid, cell);
    terms t = {0};
    for (const dc_tap *tap = grid->taps; tap < grid->taps + grid->tap_count; tap++) {
        enclosure x = enclosure_at(step->now, dc_grid_neighbour(grid, point, tap->offset));
        note(&t, tap->weight, x);
        t.size = fma(fabs(tap->weight), fabs(x.high), t.size);
        if (!grid->is_wave || !dc_is_centre(tap))
            t.carried = fma(fabs(tap->weight), x.slack, t.carried);
    }
    t.size += t.carried;
    return t;
}

static void end_stencil(const dc_step *step, int64_t cell, terms *t) {
    enclosure u = enclosure_at(step->now, cell);
    t->size += isnan(u.high) ? 0 : 2 * (fabs(u.high) + u.slack);
}

/* In long double, where no factor leaves the range. */
static void end_wave(const dc_step *step, int64_t cell, terms *t) {
    const dc_grid *grid = &step->problem->grid;
    const dc_arrays *inputs = &step->problem->inputs;
    const dc_array *source = dc_arrays_find(inputs, "source");
    const dc_array *index = dc_arrays_find(inputs, "source_index");
    enclosure u = enclosure_at(step->now, cell);
    enclosure before = enclosure_at(step->before, cell);
    long double v = dc_cell(dc_arrays_find(inputs, "velocity"), cell);
    long double d = dc_cell(dc_arrays_find(inputs, "damp"), cell) * v * v * grid->dt;
    long double a = v * v * grid->dt * grid->dt;
    long double factor = a / grid->spacing / grid->spacing / grid->denominator;
    double centre = grid->taps[grid->tap_count / 2].weight;
    long double size = factor * (t->size + fabs(centre) * u.slack) +
                       (2 + d) * (fabs(u.high) + u.slack) + fabs(before.high) + before.slack;
    long double carried =
        factor * t->carried + fabsl(factor * centre + 2 + d) * u.slack + before.slack;
    /* A numerator that overflows leaves a kernel without a bound, whatever divides it. */
    t->size = (double)((double)size / (1 + d));
    t->carried = (double)((double)carried / (1 + d));
    note(t, -1, before);
    double sources = 0;
    for (int64_t p = 0; source && p < index->count; p++)
        if ((int64_t)dc_get(index, p) == cell) {
            double amount = dc_cell(source, step->number * index->count + p);
            note(t, 1, (enclosure){amount});
            t->size += (double)(a * fabs(amount));
            sources++;
        }
    /* The step's roundoff allows for one source. Each further one is one more addition. */
    if (sources > 1) {
        double roundoff = step->limits->roundoff;
        double unit = roundoff / (double)(grid->tap_count + DC_WAVE_ROUNDINGS);
        t->carried += (sources - 1) * (unit * (1 + roundoff) * t->size + dc_step_underflow(step));
    }
    /* Legal forms differ in whether an infinity meets its opposite. */
    t->special = t->special == 0 ? 0 : NAN;
}

void dc_grid_derive_cell(const dc_step *step, dc_stretch *s, int i) {
    int64_t cell = s->begin + i;
    terms t = taps_of(step, cell);
    (step->problem->grid.is_wave ? end_wave : end_stencil)(step, cell, &t);
    double slack = (t.carried + step->limits->roundoff * t.size) * DC_UPWARD +
                   (t.live || t.size != 0 ? dc_step_underflow(step) : 0);
    s->is_zero = false;
    s->high[i] = t.special;
    s->low[i] = 0;
    s->size[i] = t.size;
    s->slack[i] = isnan(slack) ? INFINITY : slack;
    if (t.special == 0)
        dc_grid_evaluate(step, cell, &s->high[i], &s->low[i]);
}

void dc_grid_derive(const dc_step *step, dc_stretch *stretch) {
    for (int i = 0; i < stretch->count; i++)
        dc_grid_derive_cell(step, stretch, i);
}
