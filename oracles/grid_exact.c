/* The authority on grids: a cell's value in MPFR, from the cells that it depends on.
 *
 * Each value is a ball. The precision doubles until all of the ball rounds alike, which for a tie
 * takes a radius of 0. */
#include "oracles/fold.h"
#include "oracles/grids.h"
#include "verifier/base/index.h"

#include <math.h>
#include <stdlib.h>

enum { FIRST_PRECISION = 256, LAST_PRECISION = 1 << 13, MOST_BYTES = 1 << 30 };
enum { FEW_STEPS = 3, MOST_STEPS = 2000 };

typedef struct ball {
    mpfr_t middle;
    long double radius;
} ball;

typedef struct cone {
    const dc_step *first;
    const dc_problem *problem;
    mpfr_prec_t precision;
    bool failed;
    /* The cells of later steps that have been worked out. */
    dc_index numbers;
    ball **balls;
    int64_t count;
} cone;

static void open_ball(const cone *c, ball *b, double value) {
    mpfr_init2(b->middle, c->precision);
    mpfr_set_d(b->middle, value, MPFR_RNDN);
    b->radius = 0;
}

/* An upper bound on the magnitude. */
static long double reach(const ball *b) {
    return mpfr_regular_p(b->middle) ? ldexpl(1, (int)mpfr_get_exp(b->middle)) : 0;
}

/* The factor covers the roundings of the radii themselves. */
static void widen(const cone *c, ball *b, int inexact) {
    b->radius = (b->radius + (inexact ? ldexpl(reach(b), -(int)c->precision) : 0)) * (1 + 0x1p-60L);
}

static void scale(const cone *c, ball *b, double factor) {
    b->radius *= fabs(factor);
    widen(c, b, mpfr_mul_d(b->middle, b->middle, factor, MPFR_RNDN));
}

static void add(const cone *c, ball *b, const ball *term) {
    b->radius += term->radius;
    widen(c, b, mpfr_add(b->middle, b->middle, term->middle, MPFR_RNDN));
}

static void evaluate(cone *c, int64_t step, int64_t cell, ball *result);

static const ball *remember(cone *c, int64_t step, int64_t cell) {
    dc_hash key = dc_hash_bytes((dc_hash){0}, (int64_t[]){step, cell}, 2 * sizeof(int64_t));
    int64_t number = dc_index_find(&c->numbers, key);
    if (number >= 0 && c->balls)
        return c->balls[number];
    if ((c->count & (c->count - 1)) == 0) {
        ball **more = reallocarray(c->balls, 2 * (size_t)c->count + 1, sizeof(ball *));
        c->balls = more ? more : c->balls;
        c->failed |= !more;
    }
    dc_error error;
    c->failed |= c->count * (c->precision / 8 + 160) > MOST_BYTES;
    ball *b = c->failed ? NULL : malloc(sizeof *b);
    if (!b || dc_index_intern(&c->numbers, key, c->count, &number, &error) != DC_OK) {
        free(b);
        c->failed = true;
        return NULL;
    }
    c->balls[c->count++] = b;
    open_ball(c, b, 0);
    evaluate(c, step, cell, b);
    return b;
}

/* A cell after `step` steps, where -1 is the level before the first. A cell of -1 lies outside. */
static void fetch(cone *c, int64_t step, int64_t cell, ball *into) {
    const dc_grid *grid = &c->problem->grid;
    bool is_given = step <= 0 || cell < 0 || dc_in_rim(grid, dc_grid_point(grid, cell));
    const ball *known = is_given ? NULL : remember(c, step, cell);
    const dc_level *level = step < 0 ? c->first->before : c->first->now;
    into->radius = known ? known->radius : 0;
    if (known) {
        mpfr_set(into->middle, known->middle, MPFR_RNDN);
    } else if (cell < 0 || level->known.data) {
        mpfr_set_d(into->middle, cell < 0 ? 0 : dc_cell(&level->known, cell), MPFR_RNDN);
    } else {
        mpfr_set_d(into->middle, level->high[cell], MPFR_RNDN);
        if (level->low[cell] != 0)
            widen(c, into, mpfr_add_d(into->middle, into->middle, level->low[cell], MPFR_RNDN));
    }
}

static void scale_by_all(const cone *c, ball *b, const double *factors, int count) {
    for (int i = 0; i < count; i++)
        scale(c, b, factors[i]);
}

/* With q = spacing^2 denominator, and `x` the taps' sum:
 *     (a x + q (2 u + d u - u_prev + a source + d a source)) / (q + q d)
 * One division, at the end, keeps an exact result exact. */
static void end_wave(cone *c, int64_t step, int64_t cell, ball *x, ball *term) {
    const dc_grid *grid = &c->problem->grid;
    const dc_array *source = dc_arrays_find(&c->problem->inputs, "source");
    const dc_array *index = dc_arrays_find(&c->problem->inputs, "source_index");
    double v = dc_cell(dc_arrays_find(&c->problem->inputs, "velocity"), cell);
    const double a[] = {v, v, grid->dt, grid->dt};
    const double d[] = {dc_cell(dc_arrays_find(&c->problem->inputs, "damp"), cell), v, v, grid->dt};
    const double q[] = {grid->spacing, grid->spacing, grid->denominator};
    ball rest;
    open_ball(c, &rest, 0);
    fetch(c, step - 2, cell, &rest);
    scale(c, &rest, -1);
    fetch(c, step - 1, cell, term);
    add(c, &rest, term);
    for (int64_t p = -1; p < (source ? index->count : 0); p++) {
        if (p >= 0 && (int64_t)dc_get(index, p) != cell)
            continue;
        if (p >= 0) {
            int64_t row = c->first->number + step - 1;
            mpfr_set_d(term->middle, dc_cell(source, row * index->count + p), MPFR_RNDN);
            term->radius = 0;
            scale_by_all(c, term, a, DC_COUNT(a));
        }
        add(c, &rest, term);
        scale_by_all(c, term, d, DC_COUNT(d));
        add(c, &rest, term);
    }
    scale_by_all(c, &rest, q, DC_COUNT(q));
    scale_by_all(c, x, a, DC_COUNT(a));
    add(c, x, &rest);

    mpfr_set_ui(rest.middle, 1, MPFR_RNDN);
    mpfr_set_ui(term->middle, 1, MPFR_RNDN);
    rest.radius = term->radius = 0;
    scale_by_all(c, term, d, DC_COUNT(d));
    add(c, &rest, term);
    scale_by_all(c, &rest, q, DC_COUNT(q));
    int inexact = mpfr_div(x->middle, x->middle, rest.middle, MPFR_RNDN);
    /* The divisor is positive, and its radius is far below 2^-60 of it. */
    x->radius = (x->radius + reach(x) * rest.radius) / mpfr_get_ld(rest.middle, MPFR_RNDD);
    widen(c, x, inexact);
    mpfr_clear(rest.middle);
}

static void evaluate(cone *c, int64_t step, int64_t cell, ball *result) {
    const dc_grid *grid = &c->problem->grid;
    dc_point3 point = dc_grid_point(grid, cell);
    if (dc_in_rim(grid, point)) {
        fetch(c, 0, cell, result);
        return;
    }
    ball term;
    open_ball(c, &term, 0);
    mpfr_set_zero(result->middle, -1);
    result->radius = 0;
    for (int64_t i = 0; i < grid->tap_count && !c->failed; i++) {
        fetch(c, step - 1, dc_grid_neighbour(grid, point, grid->taps[i].offset), &term);
        scale(c, &term, grid->taps[i].weight);
        add(c, result, &term);
    }
    if (grid->is_wave)
        end_wave(c, step, cell, result, &term);
    mpfr_clear(term.middle);
}

void dc_grid_evaluate(const dc_step *step, int64_t cell, double *high, double *low) {
    cone c = {.first = step, .problem = step->problem, .precision = FIRST_PRECISION};
    ball result;
    open_ball(&c, &result, 0);
    evaluate(&c, 1, cell, &result);
    *high = mpfr_get_d(result.middle, MPFR_RNDN);
    mpfr_sub_d(result.middle, result.middle, *high, MPFR_RNDN);
    *low = isfinite(*high) ? mpfr_get_d(result.middle, MPFR_RNDN) : 0;
    mpfr_clear(result.middle);
}

static dc_exact round_number(dc_dtype dtype, mpfr_srcptr x, mpfr_ptr scratch) {
    dc_exact exact = {.terms = 1};
    if (mpfr_regular_p(x)) {
        dc_round(dtype, x, scratch, &exact);
        return exact;
    }
    exact.value = mpfr_get_ld(x, MPFR_RNDN);
    exact.bits = mpfr_nan_p(x) ? dc_quiet_nan(dtype) : dc_encode(dtype, (double)exact.value);
    exact.flags = mpfr_nan_p(x) ? DC_HAS_NAN : mpfr_inf_p(x) ? DC_HAS_INFINITY : DC_IS_ZERO;
    return exact;
}

/* With `insists`, a ball that rounds to zeros of both signs is undecided. */
static dc_exact round_ball(const cone *c, const ball *b, bool insists) {
    dc_dtype dtype = c->problem->dtype;
    mpfr_t end;
    mpfr_t scratch;
    mpfr_inits2(c->precision, end, scratch, (mpfr_ptr)NULL);
    dc_exact exact = round_number(dtype, b->middle, scratch);
    for (int side = -1; side <= 1 && b->radius != 0 && mpfr_number_p(b->middle); side += 2) {
        mpfr_set_ld(end, side * b->radius, MPFR_RNDN);
        mpfr_add(end, end, b->middle, side < 0 ? MPFR_RNDD : MPFR_RNDU);
        uint64_t bits = round_number(dtype, end, scratch).bits;
        if (!(insists ? dc_same_bits : dc_same_value)(dtype, bits, exact.bits))
            exact.flags |= DC_UNDECIDED;
        /* Terms that cancel by symmetry stay within any ball around 0. */
        else if (bits != exact.bits)
            exact = (dc_exact){.terms = 1, .flags = DC_IS_ZERO | (exact.flags & DC_UNDECIDED)};
    }
    exact.flags |= c->failed ? DC_UNDECIDED : 0;
    mpfr_clears(end, scratch, (mpfr_ptr)NULL);
    return exact;
}

void dc_grid_decide(const dc_step *first, int64_t steps, const int64_t *cells, int64_t count,
                    dc_exact *exact) {
    for (int64_t i = 0; i < count; i++)
        exact[i] = (dc_exact){.flags = DC_UNDECIDED};
    bool open = steps <= MOST_STEPS;
    for (mpfr_prec_t precision = FIRST_PRECISION; open && precision <= LAST_PRECISION;
         precision *= 2) {
        cone c = {.first = first, .problem = first->problem, .precision = precision};
        ball result;
        open_ball(&c, &result, 0);
        /* A few steps without a division come out exactly, given the bits. */
        bool insists =
            precision < LAST_PRECISION && steps <= (first->problem->grid.is_wave ? 1 : FEW_STEPS);
        open = false;
        for (int64_t i = 0; i < count && !c.failed; i++)
            if (exact[i].flags & DC_UNDECIDED) {
                evaluate(&c, steps, cells[i], &result);
                exact[i] = round_ball(&c, &result, insists);
                open |= exact[i].flags & DC_UNDECIDED;
            }
        open &= !c.failed;
        mpfr_clear(result.middle);
        for (int64_t i = 0; i < c.count; i++) {
            mpfr_clear(c.balls[i]->middle);
            free(c.balls[i]);
        }
        free(c.balls);
        dc_index_free(&c.numbers);
    }
}
