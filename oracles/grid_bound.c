/* How wrong one step on a grid may be, in a correct kernel and in the oracles, and their tables. */
#include "oracles/fast/lanes.h"
#include "oracles/grids.h"

#include <math.h>

static double fastest(const dc_problem *problem) {
    const dc_array *velocity = dc_arrays_find(&problem->inputs, "velocity");
    double most = 0;
    for (int64_t cell = 0; cell < velocity->count; cell++)
        if (dc_cell(velocity, cell) > most &&
            !dc_in_rim(&problem->grid, dc_grid_point(&problem->grid, cell)))
            most = dc_cell(velocity, cell);
    return most;
}

static dc_step_limits limits(const dc_problem *problem) {
    const dc_grid *grid = &problem->grid;
    double m = (double)grid->tap_count;
    double roundings = m + (grid->is_wave ? DC_WAVE_ROUNDINGS : DC_STENCIL_ROUNDINGS);
    double weights = 0;
    for (int64_t i = 0; i < grid->tap_count; i++)
        weights += fabs(grid->taps[i].weight);
    dc_step_limits step = {.growth = fmax(weights, 1),
                           .roundoff = ldexp(roundings, -dc_types[problem->dtype].precision),
                           .underflow = m};
    if (grid->is_wave) {
        /* What underflows early is then multiplied by one of these, by the form. */
        double v2 = fastest(problem);
        v2 *= v2;
        double a = v2 * grid->dt * grid->dt;
        double courant = a / grid->spacing / grid->spacing;
        step.growth = courant * weights / grid->denominator + 3;
        step.underflow = roundings * fmax(fmax(fmax(a, courant), fmax(v2, grid->dt * grid->dt)), 1);
    }
    step.flush = 2 * step.underflow + step.growth + 2;
    /* A compensated sum of m products is within (2 m^2 + 11 m + 2) 2^-106 of their size,
     * and each further operation on pairs within a few times 2^-106. */
    step.doubt = (m + 8) * (m + 8) * 0x1p-104 / step.roundoff;
    return step;
}

static void estimate(const dc_step *step, dc_stretch *stretch) {
    dc_usable_lanes(0)->estimate(step, stretch);
}

#define SHARED                                                                                     \
    .limits = limits, .decide = dc_grid_decide, .norms_open = dc_norms_open,                       \
    .norms_add = dc_norms_add, .norms_merge = dc_norms_merge, .norms_close = dc_norms_close

const dc_grid_oracle dc_mpfr_grids = {SHARED, .estimate = dc_grid_derive};
const dc_grid_oracle dc_fast_grids = {SHARED, .estimate = estimate, .authority = &dc_mpfr_grids};
