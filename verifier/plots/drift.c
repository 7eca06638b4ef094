#include "verifier/plots/drift.h"

#include <detcheck/base/array.h>

#include <math.h>
#include <string.h>

/* Over all waypoints: 4 MiB. */
enum { MOST_CELLS = 1 << 18 };

static int64_t common_divisor(int64_t a, int64_t b) {
    return b ? common_divisor(b, a % b) : a;
}

/* 1, 2, 5, 10, 20 ..., since snapshots tend to be of round steps. */
static int64_t round_spacing(int64_t steps) {
    for (int64_t decade = 1;; decade *= 10)
        for (const char *digit = "125"; *digit; digit++)
            if (steps / (decade * (*digit - '0')) <= DC_MOST_WAYPOINTS)
                return decade * (*digit - '0');
}

dc_status dc_waypoints_start(dc_waypoints *waypoints, const dc_grid *grid, dc_error *error) {
    dc_waypoints w = {0};
    *waypoints = w;
    if (grid->steps < 2 || !grid->cells)
        return DC_OK;
    w.spacing = round_spacing(grid->steps - 1);
    w.count = (grid->steps - 1) / w.spacing;
    w.stride = (grid->cells - 1) / (MOST_CELLS / w.count) + 1;
    /* A stride that divides the rows would never meet most columns. */
    while (common_divisor(w.stride, grid->shape[1] * grid->shape[2]) > 1)
        w.stride++;
    w.cells = (grid->cells - 1) / w.stride + 1;
    DC_TRY(dc_allocate((void **)&w.values, w.count * w.cells, 2 * sizeof(double), "the exact field",
                       error));
    *waypoints = w;
    return DC_OK;
}

static double *waypoint_at(const dc_waypoints *w, int64_t step) {
    bool is_kept = w->values && step > 0 && step % w->spacing == 0 && step / w->spacing <= w->count;
    return is_kept ? w->values + 2 * w->cells * (step / w->spacing - 1) : NULL;
}

void dc_waypoints_pass(dc_waypoints *waypoints, const dc_trajectory *t) {
    double *values = waypoint_at(waypoints, t->step);
    for (int64_t i = 0; values && i < waypoints->cells; i++) {
        values[2 * i] = t->now.high[i * waypoints->stride];
        values[2 * i + 1] = t->now.low[i * waypoints->stride];
    }
}

void dc_drift_add(dc_drift *drift, dc_drift_point point) {
    dc_drift_point *end = drift->points + drift->count;
    dc_drift_point *at = drift->points;
    while (at < end && at->step < point.step)
        at++;
    if (at < end && at->step == point.step) {
        if (point.cells > at->cells || (point.cells == at->cells && point.rms > at->rms))
            *at = point;
    } else if (drift->count < DC_DRIFT_POINTS) {
        memmove(at + 1, at, sizeof *at * (size_t)(end - at));
        *at = point;
        drift->count++;
    }
}

/* As in a contrast's norms, a cell counts only if the exact one is finite. */
void dc_drift_measure(dc_drift *drift, const dc_waypoints *waypoints, int64_t step,
                      const dc_array *field) {
    const double *values = waypoint_at(waypoints, step);
    long double squares = 0;
    double largest = 0;
    if (!values)
        return;
    for (int64_t i = 0; i < waypoints->cells; i++) {
        if (!isfinite(values[2 * i]))
            continue;
        double error =
            fabs((dc_cell(field, i * waypoints->stride) - values[2 * i]) - values[2 * i + 1]);
        error = isnan(error) ? INFINITY : error;
        largest = error > largest ? error : largest;
        squares += (long double)error * error;
    }
    dc_drift_add(drift, (dc_drift_point){step, waypoints->cells, largest,
                                         (double)sqrtl(squares / waypoints->cells)});
}
