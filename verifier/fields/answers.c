#include "verifier/fields/answers.h"

#include "verifier/base/fpmode.h"
#include "verifier/fields/recheck.h"
#include "verifier/fields/spans.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Infinite if some element is no integer. */
static double largest_integer(const dc_array *array) {
    double largest = 0;
    for (int64_t i = 0; array && i < array->count && largest < INFINITY; i++) {
        double magnitude = fabs(dc_cell(array, i));
        largest = magnitude == floor(magnitude) ? fmax(largest, magnitude) : INFINITY;
    }
    return largest;
}

/* With ten bits to spare, so that even a form that rounds stays far within 1 of the result. */
static bool is_integral(const dc_subject *subject) {
    const dc_problem *problem = &subject->problem;
    const dc_grid *grid = &problem->grid;
    const dc_arrays *inputs = &problem->inputs;
    double velocity = largest_integer(dc_arrays_find(inputs, "velocity"));
    if (grid->is_wave ? grid->dt != 1 || grid->spacing != 1 || grid->denominator != 1 ||
                            isinf(velocity) || largest_integer(dc_arrays_find(inputs, "damp")) > 0
                      : isinf(largest_integer(dc_arrays_find(inputs, "weights"))))
        return false;
    double start = largest_integer(&problem->values) +
                   largest_integer(dc_arrays_find(inputs, "u_prev")) +
                   largest_integer(dc_arrays_find(inputs, "source")) * velocity * velocity;
    return start * pow(subject->trajectory.limits.growth, (double)grid->steps) <
           ldexp(1, dc_types[problem->dtype].precision - 10);
}

static dc_status solve(dc_subject *subject, dc_error *error) {
    dc_trajectory *t = &subject->trajectory;
    dc_trajectory_free(t);
    *t = dc_trajectory_start(&subject->problem, subject->oracle->grids, NULL);
    subject->integral = is_integral(subject);
    if (!subject->on_the_way) {
        free(subject->waypoints.values);
        DC_TRY(dc_waypoints_start(&subject->waypoints, &subject->problem.grid, error));
    }
    while (t->step + 1 < subject->problem.grid.steps) {
        DC_TRY(dc_trajectory_advance(t, error));
        dc_waypoints_pass(&subject->waypoints, t);
        dc_meter_tick(&subject->meter, DC_EFFORT_OF_ORACLE);
    }
    dc_trajectory_settle(t);
    return dc_recheck_sample(t, error);
}

dc_status dc_grid_solve(dc_subject *subject, dc_error *error) {
    fenv_t callers = dc_fp_enter();
    dc_status status = solve(subject, error);
    dc_fp_leave(&callers);
    return status;
}

bool dc_grid_read_cell(const dc_subject *subject, const char *output, int64_t cell,
                       dc_stretch *stretch) {
    const dc_grid *grid = &subject->problem.grid;
    bool unchanged = strcmp(output, "out") != 0 || dc_in_rim(grid, dc_grid_point(grid, cell));
    stretch->begin = cell;
    stretch->count = 1;
    dc_trajectory_read(&subject->trajectory, unchanged, stretch);
    return unchanged;
}

/* These round a cell, and return 0 only if all that the oracle's doubt leaves open rounds to the
 * same bits. A cell that is not finite has no bound, and so stays open. */

static inline uint32_t round_float(const dc_stretch *s, int i, dc_grid_doubt doubt,
                                   float *rounded) {
    double reach = 2 * dc_doubt_of(doubt, s->slack[i]) + fabs(s->high[i]) * 0x1p-51;
    /* Subtracting 0 keeps the sign of a zero. */
    float below = (float)(s->high[i] - reach);
    float above = -(float)(-s->high[i] - reach);
    uint32_t bits[2];
    memcpy(&bits[0], &below, sizeof below);
    memcpy(&bits[1], &above, sizeof above);
    *rounded = (float)s->high[i];
    return (bits[0] ^ bits[1]) | (above != above);
}

static inline double round_double(const dc_stretch *s, int i, dc_grid_doubt doubt,
                                  double *rounded) {
    double reach = 2 * dc_doubt_of(doubt, s->slack[i]);
    *rounded = s->high[i];
    return (s->high[i] + (s->low[i] + reach)) - (s->high[i] + (s->low[i] - reach));
}

static bool round_cell(const dc_trajectory *t, const dc_stretch *s, int i, uint64_t *bits) {
    float narrow;
    double wide;
    *bits = dc_encode(t->problem->dtype, s->high[i]);
    return t->problem->dtype == DC_F32 ? round_float(s, i, dc_trajectory_doubt(t), &narrow) == 0
                                       : round_double(s, i, dc_trajectory_doubt(t), &wide) == 0;
}

/* Returns whether every cell is decided. */
static bool round_span(const dc_stretch *s, dc_grid_doubt doubt, const dc_array *output) {
    if (output->dtype == DC_F32) {
        float *rounded = (float *)output->data + s->begin;
        uint32_t open = 0;
#pragma omp simd reduction(| : open)
        for (int i = 0; i < s->count; i++)
            open |= round_float(s, i, doubt, &rounded[i]);
        return !open;
    }
    double *rounded = (double *)output->data + s->begin;
    double open = 0;
#pragma omp simd reduction(+ : open)
    for (int i = 0; i < s->count; i++)
        open += round_double(s, i, doubt, &rounded[i]);
    return open == 0;
}

uint64_t dc_grid_answer(const dc_subject *subject, const char *output, int64_t cell) {
    const dc_trajectory *t = &subject->trajectory;
    dc_stretch s;
    uint64_t bits;
    bool unchanged = dc_grid_read_cell(subject, output, cell, &s);
    if (round_cell(t, &s, 0, &bits) || unchanged || !dc_trajectory_is_known(t))
        return bits;
    dc_step step = dc_trajectory_step(t);
    dc_exact exact;
    t->oracle->decide(&step, 1, &cell, 1, &exact);
    return exact.bits;
}

typedef struct filling {
    const dc_trajectory *t;
    const dc_array *output;
    bool is_previous;
    dc_grid_doubt doubt;
    uint8_t *open; /* for each cell, or NULL after a single step */
    int64_t open_count, last_open;
} filling;

/* After one step a cell shares no work with others, so its own thread asks MPFR. */
static bool decide_at_once(const filling *f, int64_t cell) {
    dc_step step = dc_trajectory_step(f->t);
    dc_exact exact;
    f->t->oracle->decide(&step, 1, &cell, 1, &exact);
    dc_put(f->output, cell, exact.bits);
    return !(exact.flags & DC_UNDECIDED);
}

static void fill_span(void *user, dc_stretch *s, bool in_rim) {
    filling *f = user;
    int64_t width = dc_types[f->output->dtype].bytes;
    if (in_rim || (f->is_previous && f->t->step == 0)) {
        memcpy((char *)f->output->data + s->begin * width,
               (const char *)f->t->problem->values.data + s->begin * width,
               (size_t)(s->count * width));
        return;
    }
    dc_trajectory_read(f->t, f->is_previous, s);
    if (round_span(s, f->doubt, f->output))
        return;
    for (int i = 0; i < s->count; i++) {
        uint64_t bits;
        if (round_cell(f->t, s, i, &bits) || (!f->open && decide_at_once(f, s->begin + i)))
            continue;
        if (f->open)
            f->open[s->begin + i] = true;
        f->last_open = s->begin + i;
        f->open_count++;
    }
}

static dc_status give_up(const filling *f, int64_t cell, dc_error *error) {
    const dc_grid *grid = &f->t->problem->grid;
    return DC_CANNOT(error, "the oracle could not decide how %s[%s] rounds after so many steps",
                     f->output->name, dc_point_text(grid, dc_grid_point(grid, cell)).text);
}

static dc_status decide(const filling *f, int64_t count, dc_error *error) {
    const dc_grid *grid = &f->t->problem->grid;
    int64_t *cells = NULL;
    dc_exact *exact = NULL;
    dc_status status = dc_allocate((void **)&cells, count, sizeof *cells, "the oracle", error);
    if (status == DC_OK)
        status = dc_allocate((void **)&exact, count, sizeof *exact, "the oracle", error);
    for (int64_t cell = 0, listed = 0; status == DC_OK && listed < count; cell++)
        if (f->open[cell])
            cells[listed++] = cell;
    dc_trajectory start = dc_trajectory_start(f->t->problem, f->t->oracle, &f->t->limits);
    dc_step first = dc_trajectory_step(&start);
    if (status == DC_OK)
        f->t->oracle->decide(&first, grid->steps - f->is_previous, cells, count, exact);
    for (int64_t i = 0; status == DC_OK && i < count; i++) {
        dc_put(f->output, cells[i], exact[i].bits);
        if (exact[i].flags & DC_UNDECIDED)
            status = give_up(f, cells[i], error);
    }
    free(cells);
    free(exact);
    return status;
}

dc_status dc_grid_answers(const dc_subject *subject, const dc_array *output, dc_error *error) {
    const dc_trajectory *t = &subject->trajectory;
    uint8_t *open = NULL;
    int64_t count = 0;
    int64_t last = 0;
    if (!dc_trajectory_is_known(t))
        DC_TRY(dc_allocate((void **)&open, output->count, 1, "the oracle", error));
    fenv_t callers = dc_fp_enter();
    filling f = {t, output, strcmp(output->name, "out") != 0, dc_trajectory_doubt(t), open};
#pragma omp parallel num_threads(dc_grid_threads(&t->problem->grid)) reduction(+ : count) reduction(max : last)
    {
        filling own = f;
        dc_each_span(&t->problem->grid, fill_span, &own);
        count = own.open_count;
        last = own.last_open;
    }
    dc_status status = !count ? DC_OK : open ? decide(&f, count, error) : give_up(&f, last, error);
    if (status == DC_OK && !f.is_previous)
        status = dc_recheck_rounded(t, output, error);
    dc_fp_leave(&callers);
    free(open);
    return status;
}
