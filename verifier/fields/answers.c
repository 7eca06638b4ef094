#include "verifier/fields/answers.h"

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

dc_status dc_grid_solve(dc_subject *subject, dc_error *error) {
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
    return DC_OK;
}

int dc_ulp_exponent(dc_dtype dtype, double high, double low) {
    const dc_type *type = &dc_types[dtype];
    uint64_t bits;
    memcpy(&bits, &high, sizeof bits);
    bool is_just_below = bits << 12 == 0 && low != 0 && (low < 0) != (high < 0);
    int binade = (int)(bits << 1 >> 53) - 1023 - is_just_below;
    return (binade > type->emin ? binade : type->emin) - type->precision + 1;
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

/* Returns whether all that the oracle's doubt leaves open rounds to the same bits. */
static bool round_cell(const dc_trajectory *t, const dc_stretch *s, int i, uint64_t *bits) {
    dc_dtype dtype = t->problem->dtype;
    double high = s->high[i];
    double doubt = 2 * dc_trajectory_doubt(t, s->slack[i]);
    *bits = dc_encode(dtype, high);
    if (dtype == DC_F64)
        return high + (s->low[i] - doubt) == high && high + (s->low[i] + doubt) == high;
    doubt += fabs(high) * 0x1p-51;
    return doubt < INFINITY && dc_encode(dtype, high - doubt) == dc_encode(dtype, high + doubt);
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
    bool may_give_minus_zero;
    uint8_t *open;
} filling;

static void fill_span(void *user, dc_stretch *s, bool in_rim) {
    const filling *f = user;
    const dc_array *start = &f->t->problem->values;
    bool is_copy = in_rim || (f->is_previous && f->t->step == 0);
    dc_trajectory_read(f->t, in_rim || f->is_previous, s);
    for (int i = 0; i < s->count; i++) {
        uint64_t bits = dc_get(start, s->begin + i);
        f->open[s->begin + i] = !is_copy && (!round_cell(f->t, s, i, &bits) ||
                                             (s->high[i] == 0 && f->may_give_minus_zero));
        dc_put(f->output, s->begin + i, bits);
    }
}

/* The fast oracle gives every zero as +0, which is wrong only where all terms are -0. */
static bool may_give_minus_zero(const dc_problem *problem) {
    bool may = true;
    for (int64_t i = 0; i < problem->grid.tap_count; i++)
        may &= problem->grid.taps[i].weight < 0;
    for (int64_t cell = 0; !may && cell < problem->grid.cells; cell++)
        may = dc_get(&problem->values, cell) == dc_sign_bit(problem->dtype);
    return may;
}

static dc_status decide(const dc_subject *subject, const filling *f, int64_t count,
                        dc_error *error) {
    const dc_grid *grid = &subject->problem.grid;
    int64_t *cells = NULL;
    dc_exact *exact = NULL;
    dc_status status = dc_allocate((void **)&cells, count, sizeof *cells, "the oracle", error);
    if (status == DC_OK)
        status = dc_allocate((void **)&exact, count, sizeof *exact, "the oracle", error);
    for (int64_t cell = 0, listed = 0; status == DC_OK && listed < count; cell++)
        if (f->open[cell])
            cells[listed++] = cell;
    dc_trajectory start = dc_trajectory_start(&subject->problem, f->t->oracle, &f->t->limits);
    dc_step first = dc_trajectory_step(&start);
    if (status == DC_OK)
        f->t->oracle->decide(&first, grid->steps - f->is_previous, cells, count, exact);
    for (int64_t i = 0; status == DC_OK && i < count; i++) {
        dc_put(f->output, cells[i], exact[i].bits);
        if (exact[i].flags & DC_UNDECIDED)
            status = DC_CANNOT(
                error, "the oracle could not decide how %s[%s] rounds after so many steps",
                f->output->name, dc_point_text(grid, dc_grid_point(grid, cells[i])).text);
    }
    free(cells);
    free(exact);
    return status;
}

dc_status dc_grid_answers(const dc_subject *subject, const dc_array *output, dc_error *error) {
    filling f = {&subject->trajectory, output, strcmp(output->name, "out") != 0,
                 may_give_minus_zero(&subject->problem)};
    DC_TRY(dc_allocate((void **)&f.open, output->count, 1, "the oracle", error));
    dc_each_span(&subject->problem.grid, true, fill_span, &f);
    int64_t count = 0;
    for (int64_t cell = 0; cell < output->count; cell++)
        count += f.open[cell];
    dc_status status = decide(subject, &f, count, error);
    free(f.open);
    return status;
}
