#include "verifier/causes/cells.h"

#include "verifier/fields/answers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Fewer wrong cells fit a formula by luck. */
enum { LEAST_TO_FIT = 6, MOST_TAPS_TO_FIT = 400, MOST_RIGHT_CELLS = 1 << 17 };

typedef struct evidence {
    const dc_subject *subject;
    const dc_grid *grid;
    const dc_array *start, *output;
    int count;
    int64_t cells[DC_SAMPLED];
} evidence;

typedef struct misfit {
    double error, slack;
} misfit;

int dc_sample_cells(const uint8_t *marks, int64_t total, int64_t marked, int64_t *cells) {
    int64_t stride = marked / DC_SAMPLED + 1;
    int count = 0;
    for (int64_t cell = 0, seen = 0; cell < total && count < DC_SAMPLED; cell++)
        if (marks[cell] && seen++ % stride == 0)
            cells[count++] = cell;
    return count;
}

static misfit misfit_at(const evidence *e, int64_t cell) {
    dc_stretch s;
    dc_grid_read_cell(e->subject, e->output->name, cell, &s);
    return (misfit){(dc_cell(e->output, cell) - s.high[0]) - s.low[0], s.slack[0]};
}

/* Whether cells took the new values of those before them, in C order or its reverse. */
static bool fits_in_place(const evidence *e, int direction) {
    int fitting = 0;
    for (int i = 0; i < e->count; i++) {
        misfit m = misfit_at(e, e->cells[i]);
        double size = 0;
        for (const dc_tap *tap = e->grid->taps; tap < e->grid->taps + e->grid->tap_count; tap++) {
            int64_t other =
                dc_grid_neighbour(e->grid, dc_grid_point(e->grid, e->cells[i]), tap->offset);
            if (other < 0 || (other - e->cells[i]) * direction >= 0)
                continue;
            m.error -= tap->weight * (dc_cell(e->output, other) - dc_cell(e->start, other));
            size += fabs(tap->weight * dc_cell(e->output, other));
        }
        fitting += fabs(m.error) <= m.slack + 2 * size * e->subject->trajectory.limits.roundoff;
    }
    /* Where one worker's cells end, the next may not have begun. */
    return 4 * fitting >= 3 * e->count;
}

/* The sum of the cells under one tap, or under all with its weight. */
static double under(const evidence *e, const dc_tap *chosen, bool alike, int64_t cell) {
    dc_point3 point = dc_grid_point(e->grid, cell);
    double sum = 0;
    for (const dc_tap *tap = e->grid->taps; tap < e->grid->taps + e->grid->tap_count; tap++) {
        bool counts = tap == chosen || (alike && tap->weight == chosen->weight);
        int64_t other = counts ? dc_grid_neighbour(e->grid, point, tap->offset) : -1;
        sum += other < 0 ? 0 : dc_cell(e->start, other);
    }
    return dc_in_rim(e->grid, point) ? 0 : sum;
}

/* Narrows down the change of the weight that puts every cell, wrong or right, within its bound.
 * Returns NaN if there is none. */
static double fit_weight(const evidence *e, const dc_tap *tap, bool alike) {
    double least = -INFINITY;
    double most = INFINITY;
    int64_t stride = e->grid->cells / MOST_RIGHT_CELLS | 1;
    for (int64_t i = 0; least <= most && i < e->count + e->grid->cells / stride; i++) {
        int64_t cell = i < e->count ? e->cells[i] : (i - e->count) * stride;
        double factor = under(e, tap, alike, cell);
        if (i >= e->count && (factor == 0 || !isfinite(dc_cell(e->output, cell))))
            continue;
        misfit m = misfit_at(e, cell);
        if (factor == 0 || !isfinite(m.error / factor))
            return NAN;
        double room =
            (m.slack + fabs(m.error) * e->subject->trajectory.limits.roundoff) / fabs(factor);
        least = fmax(least, m.error / factor - room);
        most = fmin(most, m.error / factor + room);
    }
    return least <= most ? (least + most) / 2 : NAN;
}

static dc_diagnosis blame_formula(const evidence *e) {
    const dc_grid *grid = e->grid;
    if (fits_in_place(e, 1) || fits_in_place(e, -1))
        return dc_diagnosed(DC_CAUSE_IN_PLACE, "the wrong cells are what reading the new values of "
                                               "the cells before them gives");
    for (int64_t i = 0; grid->tap_count <= MOST_TAPS_TO_FIT && i < 2 * grid->tap_count; i++) {
        const dc_tap *tap = &grid->taps[i % grid->tap_count];
        bool alike = i >= grid->tap_count;
        double change = fit_weight(e, tap, alike);
        dc_point3 place = {{0}};
        for (int axis = 0; axis < DC_AXES; axis++)
            place.at[axis] = tap->offset[axis] + grid->radius[axis];
        if (fabs(change) > fabs(tap->weight) * e->subject->trajectory.limits.roundoff)
            return dc_diagnosed(DC_CAUSE_WRONG_WEIGHT,
                                "the cells fit a weight of about %.6g in place of %.6g, at "
                                "weights[%s]%s",
                                tap->weight + change, tap->weight, dc_point_text(grid, place).text,
                                alike ? " and wherever else it stands" : "");
    }
    return (dc_diagnosis){0};
}

static bool is_of_single_precision(const evidence *e) {
    bool fits = e->output->dtype == DC_F64;
    int typical = 0;
    for (int i = 0; fits && i < e->count; i++) {
        misfit m = misfit_at(e, e->cells[i]);
        fits = fabs(m.error) <= 0x1p29 * m.slack + 0x1p-126;
        typical += fabs(m.error) >= 0x1p16 * m.slack;
    }
    return fits && 2 * typical > e->count;
}

static bool are_all(const uint8_t *marks, int64_t total, dc_mark one, dc_mark other) {
    for (int64_t cell = 0; cell < total; cell++)
        if (marks[cell] && marks[cell] != one && marks[cell] != other)
            return false;
    return true;
}

/* The cells that the steps have changed. A fault of any kind can show only there. */
static dc_status find_active(const evidence *e, const dc_region *wrong, int64_t steps,
                             dc_region *active, dc_error *error) {
    const dc_array *start = e->start->data ? e->start : &e->subject->trajectory.problem->values;
    int64_t radius = e->grid->radius[DC_AXES - 1] ? e->grid->radius[DC_AXES - 1] : 1;
    uint8_t *marks = malloc((size_t)e->grid->cells);
    if (!marks)
        return DC_NO_MEMORY(error);
    for (int64_t cell = 0; cell < e->grid->cells; cell++) {
        double before = dc_cell(start, cell);
        marks[cell] = !(fabs(dc_cell(e->output, cell) - before) <= 1e-4 * fabs(before));
    }
    *active = dc_region_of(e->grid, marks, steps);
    active->on_seams = active->cells;
    dc_status status = DC_OK;
    if (*wrong->partition.text)
        status = dc_region_seams(e->grid, marks, (wrong->farthest + radius - 1) / radius,
                                 wrong->partition.text, active, error);
    free(marks);
    return status;
}

/* That all the wrong cells fall into a part of the active ones must not be luck. */
static bool is_confined(int64_t inside, int64_t wrong, int64_t active_inside, int64_t active) {
    double share = active ? (double)active_inside / (double)active : 1;
    return inside == wrong && share <= 0.75 && pow(share, (double)wrong) < 0.01;
}

/* The causes that show wherever the wrong cells lie. It may find none. */
static dc_diagnosis blame_values(const evidence *e, const uint8_t *marks, const dc_region *region) {
    if (are_all(marks, e->output->count, DC_MARK_FLUSHED, DC_MARK_FLUSHED))
        return (dc_diagnosis){.cause = DC_CAUSE_SUBNORMAL_FLUSH};
    if (strcmp(e->output->name, "out") != 0)
        return dc_diagnosed(DC_CAUSE_STRUCTURE,
                            "out is right, but out_prev is not the step before");
    if (region->in_rim == region->cells)
        return dc_diagnosed(DC_CAUSE_BOUNDARY, "only cells of the fixed rim are wrong");
    if (e->count >= LEAST_TO_FIT && dc_trajectory_is_known(&e->subject->trajectory) &&
        !e->grid->is_wave)
        return blame_formula(e);
    return (dc_diagnosis){0};
}

static dc_diagnosis blame_the_rest(const evidence *e, const uint8_t *marks, const dc_region *region,
                                   const dc_region *active) {
    if (is_confined(region->on_seams, region->cells, active->on_seams, active->cells))
        return dc_diagnosed(DC_CAUSE_HALO, "the wrong cells all lie along the seams");
    if (is_confined(region->near_edge, region->cells, active->near_edge, active->cells))
        return dc_diagnosed(DC_CAUSE_BOUNDARY, "the wrong cells all lie within reach of the edge");
    if (are_all(marks, e->output->count, DC_MARK_NAN_LOST, DC_MARK_NAN_MADE))
        return (dc_diagnosis){.cause = DC_CAUSE_NAN_POLICY};
    if (e->count >= LEAST_TO_FIT && is_of_single_precision(e))
        return dc_diagnosed(DC_CAUSE_NARROW_ACCUMULATOR,
                            "the errors are of the size that f32, or constants of about nine "
                            "digits, give. If that is intended, pass --accumulate f32");
    return dc_diagnosed(DC_CAUSE_UNKNOWN, "no known fault explains every wrong cell");
}

dc_status dc_explain_error(const dc_subject *subject, const dc_array *output, const uint8_t *marks,
                           const dc_region *region, dc_diagnosis *found, dc_error *error) {
    const dc_trajectory *t = &subject->trajectory;
    evidence e = {subject, &subject->problem.grid, &t->now.known, output};
    dc_region active;
    e.count = dc_sample_cells(marks, output->count, region->cells, e.cells);
    *found = blame_values(&e, marks, region);
    if (found->cause)
        return DC_OK;
    DC_TRY(find_active(&e, region, t->step + 1 - t->since, &active, error));
    *found = blame_the_rest(&e, marks, region, &active);
    return DC_OK;
}
