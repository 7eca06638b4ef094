/* The grid of a `stencil` or `wave` problem. It always has three axes: those that the problem lacks
 * come first, with one cell and no radius. */
#ifndef DC_VERIFIER_OPERATIONS_GRID_H
#define DC_VERIFIER_OPERATIONS_GRID_H

#include <detcheck/base/dtype.h>

enum { DC_AXES = 3 };

typedef enum dc_boundary { DC_FIXED, DC_ZERO, DC_PERIODIC } dc_boundary;

typedef struct dc_point3 {
    int64_t at[DC_AXES];
} dc_point3;

typedef struct dc_tap {
    int64_t offset[DC_AXES];
    double weight;
} dc_tap;

typedef struct dc_grid {
    int rank; /* 0 for a problem that has no grid */
    int64_t shape[DC_AXES], radius[DC_AXES];
    int64_t cells, steps;
    dc_boundary boundary;
    int64_t tap_count;
    dc_tap *taps; /* the nonzero weights, in C order */

    /* A wave's taps are integers: its Laplacian's weights times `denominator`. */
    bool is_wave;
    double dt, spacing, denominator;
} dc_grid;

static inline dc_point3 dc_grid_point(const dc_grid *grid, int64_t cell) {
    int64_t row = cell / grid->shape[2];
    return (dc_point3){{row / grid->shape[1], row % grid->shape[1], cell % grid->shape[2]}};
}

/* Where a coordinate leads on an axis, or -1 outside a grid that does not wrap. */
static inline int64_t dc_grid_wrap(const dc_grid *grid, int axis, int64_t at) {
    int64_t side = grid->shape[axis];
    if (at >= 0 && at < side)
        return at;
    return grid->boundary == DC_PERIODIC ? (at % side + side) % side : -1;
}

/* The cell at an offset from a point, or -1. */
static inline int64_t dc_grid_neighbour(const dc_grid *grid, dc_point3 point,
                                        const int64_t offset[DC_AXES]) {
    int64_t cell = 0;
    for (int axis = 0; axis < DC_AXES; axis++) {
        int64_t at = dc_grid_wrap(grid, axis, point.at[axis] + offset[axis]);
        if (at < 0)
            return -1;
        cell = cell * grid->shape[axis] + at;
    }
    return cell;
}

static inline bool dc_near_edge(const dc_grid *grid, int axis, int64_t at) {
    return at < grid->radius[axis] || at >= grid->shape[axis] - grid->radius[axis];
}

/* Whether a step leaves the cell as it is. */
static inline bool dc_in_rim(const dc_grid *grid, dc_point3 point) {
    return grid->boundary == DC_FIXED &&
           (dc_near_edge(grid, 0, point.at[0]) || dc_near_edge(grid, 1, point.at[1]) ||
            dc_near_edge(grid, 2, point.at[2]));
}

static inline bool dc_is_centre(const dc_tap *tap) {
    return !tap->offset[0] && !tap->offset[1] && !tap->offset[2];
}

/* An element of an f32 or f64 array. */
static inline double dc_cell(const dc_array *array, int64_t cell) {
    return array->dtype == DC_F32 ? ((const float *)array->data)[cell]
                                  : ((const double *)array->data)[cell];
}

/* Sets the rank, shape and cells from an array of up to three dimensions, and clears the rest. */
dc_grid dc_grid_of(const dc_array *array);

/* "12,5,7", for the grid's own axes. */
dc_short_text dc_point_text(const dc_grid *grid, dc_point3 point);

#endif
