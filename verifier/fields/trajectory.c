#include "verifier/fields/trajectory.h"

#include "verifier/fields/recheck.h"
#include "verifier/fields/spans.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void know(dc_level *level, const dc_array *array) {
    level->known = *array;
    level->flush = level->floor = 0;
}

dc_trajectory dc_trajectory_start(const dc_problem *problem, const dc_grid_oracle *oracle,
                                  const dc_step_limits *limits) {
    dc_trajectory t = {problem, oracle, limits ? *limits : oracle->limits(problem)};
    know(&t.now, &problem->values);
    if (problem->grid.is_wave)
        know(&t.before, dc_arrays_find(&problem->inputs, "u_prev"));
    return t;
}

static void move_on(dc_trajectory *t) {
    dc_level next = t->before;
    t->before = t->now;
    t->now = next;
    t->step++;
}

void dc_trajectory_follow(dc_trajectory *t, const dc_arrays *outputs) {
    move_on(t);
    know(&t->now, &outputs->items[0]);
    if (outputs->count > 1)
        know(&t->before, &outputs->items[1]);
    t->since = t->step;
}

bool dc_trajectory_is_known(const dc_trajectory *t) {
    return t->now.known.data && (t->before.known.data || !t->problem->grid.is_wave);
}

dc_step dc_trajectory_step(const dc_trajectory *t) {
    return (dc_step){t->problem, &t->limits, &t->now, &t->before, t->step};
}

void dc_trajectory_read(const dc_trajectory *t, bool unchanged, dc_stretch *s) {
    const dc_level *now = &t->now;
    dc_step step = dc_trajectory_step(t);
    s->is_zero = false;
    if (!unchanged)
        t->oracle->estimate(&step, s);
    for (int i = 0; unchanged && i < s->count; i++) {
        s->high[i] = now->known.data ? dc_cell(&now->known, s->begin + i) : now->high[s->begin + i];
        s->low[i] = now->known.data ? 0 : now->low[s->begin + i];
        s->slack[i] = now->known.data ? 0 : now->slack[s->begin + i];
        s->size[i] = 0;
    }
}

static double carry(const dc_trajectory *t, double now, double before, double fresh) {
    double most = t->problem->grid.is_wave && before > now ? before : now;
    /* The growth may be infinite. */
    return most > 0 ? t->limits.growth * most + fresh : fresh;
}

/* Below 2^-1022 the low parts of products are lost, each by less than 2^-1074. */
static double next_floor(const dc_trajectory *t) {
    return carry(t, t->now.floor, t->before.floor, (t->limits.underflow + 8) * 0x1p-1070);
}

dc_grid_doubt dc_trajectory_doubt(const dc_trajectory *t) {
    return (dc_grid_doubt){t->limits.doubt, next_floor(t)};
}

double dc_trajectory_flush(const dc_trajectory *t) {
    return carry(t, t->now.flush, t->before.flush,
                 ldexp(t->limits.flush, dc_types[t->problem->dtype].emin));
}

/* Forms scale their terms, as by 1 / dt. */
static bool is_huge(const dc_trajectory *t, double size) {
    return !(size < (t->problem->dtype == DC_F32 ? 0x1p100 : 0x1p960));
}

/* A size holds the carried bound too, which outgrows any type while the field stays small. */
static bool sizes_count(const dc_trajectory *t) {
    return dc_trajectory_is_known(t) || is_huge(t, t->largest * t->limits.growth);
}

bool dc_may_overflow(const dc_trajectory *t, const dc_stretch *s, int i) {
    return is_huge(t, fabs(s->high[i])) || (sizes_count(t) && is_huge(t, s->size[i]));
}

static bool is_tainted(const dc_level *level, int64_t cell) {
    return cell >= 0 &&
           (level->known.data ? !isfinite(dc_cell(&level->known, cell)) : level->tainted[cell]);
}

bool dc_trajectory_tainted(const dc_trajectory *t, bool unchanged, int64_t cell) {
    const dc_grid *grid = &t->problem->grid;
    const int64_t *radius = grid->radius;
    dc_point3 point = dc_grid_point(grid, cell);
    bool tainted = is_tainted(&t->now, cell);
    if (unchanged || tainted)
        return tainted;
    tainted = grid->is_wave && is_tainted(&t->before, cell);
    int64_t at[DC_AXES];
    for (at[0] = -radius[0]; at[0] <= radius[0] && !tainted; at[0]++)
        for (at[1] = -radius[1]; at[1] <= radius[1] && !tainted; at[1]++)
            for (at[2] = -radius[2]; at[2] <= radius[2] && !tainted; at[2]++)
                tainted = is_tainted(&t->now, dc_grid_neighbour(grid, point, at));
    return tainted;
}

static bool has_taint(const dc_level *level) {
    if (!level->known.data)
        return level->has_taint;
    const float *floats = level->known.dtype == DC_F32 ? level->known.data : NULL;
    const double *doubles = level->known.data;
    /* Only infinity and NaN give something else than 0. */
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int64_t cell = 0; cell < (floats ? level->known.count : 0); cell++)
        sum += floats[cell] * 0;
#pragma omp simd reduction(+ : sum)
    for (int64_t cell = 0; cell < (floats ? 0 : level->known.count); cell++)
        sum += doubles[cell] * 0;
    return sum != 0;
}

typedef struct advance {
    dc_trajectory *t;
    bool spreads_taint;
    bool has_taint;
    double largest;
} advance;

/* Whether storing an untainted span would change nothing. Pages that stay zero then take no memory.
 */
static bool holds(const dc_level *level, const dc_stretch *s) {
    size_t count = (size_t)s->count;
    const double *const own[] = {level->high, level->low, level->slack};
    const void *const wanted[] = {s->high, s->low, s->slack};
    bool same = !memchr(level->tainted + s->begin, true, count);
    for (int i = 0; same && i < DC_COUNT(own); i++)
        same = memcmp((const void *)(own[i] + s->begin), wanted[i], count * sizeof(double)) == 0;
    return same;
}

/* The next level takes the place of `before`, of which a cell needs only its own. */
static void advance_span(void *user, dc_stretch *s, bool in_rim) {
    advance *a = user;
    dc_level *next = &a->t->before;
    dc_trajectory_read(a->t, in_rim, s);
    int count = s->is_zero ? 0 : s->count;
    double largest = a->largest;
    double records = 0;
    double size = 0;
#pragma omp simd reduction(+ : records, size)
    for (int i = 0; i < count; i++) {
        records += fabs(s->high[i]) > largest ? 1 : 0;
        size += fabs(s->high[i]);
    }
    for (int i = 0; records > 0 && i < count; i++)
        if (fabs(s->high[i]) > a->largest && isfinite(s->high[i]))
            a->largest = fabs(s->high[i]);
    int sizes = sizes_count(a->t) ? count : 0;
#pragma omp simd reduction(+ : size)
    for (int i = 0; i < sizes; i++)
        size += s->size[i];
    bool is_plain = !a->spreads_taint && !is_huge(a->t, size);
    if (is_plain && (s->is_zero || in_rim) && holds(next, s))
        return;
    if (is_plain)
        memset(next->tainted + s->begin, 0, (size_t)s->count);
    for (int i = 0; !is_plain && i < s->count; i++) {
        bool overflows = dc_may_overflow(a->t, s, i);
        bool tainted = a->spreads_taint && !(overflows && isfinite(s->high[i])) &&
                       dc_trajectory_tainted(a->t, in_rim, s->begin + i);
        if (overflows)
            s->slack[i] = INFINITY;
        if (overflows && !tainted && !isfinite(s->high[i]))
            s->high[i] = s->low[i] = 0;
        a->has_taint |= next->tainted[s->begin + i] = tainted || overflows;
    }
    size_t bytes = sizeof(double) * (size_t)s->count;
    memcpy(next->high + s->begin, s->high, bytes);
    memcpy(next->low + s->begin, s->low, bytes);
    memcpy(next->slack + s->begin, s->slack, bytes);
}

dc_status dc_trajectory_advance(dc_trajectory *t, dc_error *error) {
    const dc_grid *grid = &t->problem->grid;
    dc_level *next = &t->before;
    DC_TRY(dc_recheck_sample(t, error));
    if (!next->high) {
        DC_TRY(dc_allocate((void **)&next->high, grid->cells, 3 * sizeof(double) + 1,
                           "the exact field", error));
        next->low = next->high + grid->cells;
        next->slack = next->low + grid->cells;
        next->tainted = (uint8_t *)(next->slack + grid->cells);
    }
    bool spreads_taint = has_taint(&t->now) || (grid->is_wave && has_taint(&t->before));
    bool tainted = false;
    double largest = 0;
#pragma omp parallel num_threads(dc_grid_threads(grid)) reduction(max                              \
                                                                  : largest) reduction(|           \
                                                                                       : tainted)
    {
        advance a = {t, spreads_taint};
        dc_each_span(grid, advance_span, &a);
        tainted = a.has_taint;
        largest = a.largest;
    }
    double flush = dc_trajectory_flush(t);
    next->floor = next_floor(t);
    next->flush = flush;
    next->has_taint = tainted;
    next->known.data = NULL;
    t->largest = largest;
    move_on(t);
    return DC_OK;
}

void dc_trajectory_settle(dc_trajectory *t) {
    if (t->problem->grid.is_wave)
        return;
    free(t->before.high);
    t->before = (dc_level){0};
}

void dc_trajectory_free(dc_trajectory *t) {
    free(t->now.high);
    free(t->before.high);
    *t = (dc_trajectory){0};
}
