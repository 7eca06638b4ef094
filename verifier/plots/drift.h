/* How far a field has drifted from the exact one, step by step. The oracle leaves waypoints as it
 * passes, so that no step has to be solved twice. */
#ifndef DC_VERIFIER_PLOTS_DRIFT_H
#define DC_VERIFIER_PLOTS_DRIFT_H

#include "verifier/fields/trajectory.h"

enum { DC_MOST_WAYPOINTS = 40, DC_DRIFT_POINTS = 2 * DC_MOST_WAYPOINTS };

/* The exact field after every `spacing` steps but the last: of a large grid, every `stride`th cell.
 * A zeroed one has none. */
typedef struct dc_waypoints {
    int64_t spacing, count, stride, cells;
    double *values; /* high and low, for each cell of each */
} dc_waypoints;

/* The caller frees `values`. */
dc_status dc_waypoints_start(dc_waypoints *waypoints, const dc_grid *grid, dc_error *error);

/* Keeps the trajectory's present level, if its step is one of theirs. */
void dc_waypoints_pass(dc_waypoints *waypoints, const dc_trajectory *t);

typedef struct dc_drift_point {
    int64_t step;
    int64_t cells; /* that were measured */
    double max, rms;
} dc_drift_point;

/* By step. Starts zeroed. */
typedef struct dc_drift {
    int count;
    dc_drift_point points[DC_DRIFT_POINTS];
} dc_drift;

/* Of two points at one step, that of more cells is kept, and then the farther. */
void dc_drift_add(dc_drift *drift, dc_drift_point point);

/* Adds a point for the field after `step`, if there is a waypoint there. */
void dc_drift_measure(dc_drift *drift, const dc_waypoints *waypoints, int64_t step,
                      const dc_array *field);

#endif
