/* What the kernels for `stencil` and `wave` share. All of them add a cell's terms in the C order of
 * the weights and fuse nothing, unless they say so: that is why they give the same bits.
 *
 * A grid has three axes here. Those that the problem lacks come first, with one cell. */
#ifndef DC_CORPUS_KERNELS_GRID_GRID_H
#define DC_CORPUS_KERNELS_GRID_GRID_H

#include <detcheck/plugin.h>

#include <stdbool.h>

#ifdef __CUDACC__
#define ANYWHERE static inline __host__ __device__
#else
#define ANYWHERE static inline
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum boundary { FIXED, ZERO, PERIODIC } boundary;

typedef struct tap {
    int64_t offset[3];
    double weight;
} tap;

/* The arrays are those of one call. */
typedef struct grid {
    int64_t shape[3], radius[3];
    int64_t steps;
    boundary edge;
    dc_dtype dtype;
    size_t width; /* of a cell, in bytes */
    int64_t tap_count;
    const tap *taps;

    bool is_wave;
    double dt;
    const void *u, *u_prev, *velocity, *damp, *source;
    const int64_t *source_index;
    int64_t points;
    void *out, *spare; /* the second is `out_prev`, or else the workspace */
} grid;

/* A descriptor's callbacks. `setup` works out the taps. */
const char *grid_setup(dc_call *call);
void grid_teardown(dc_call *call);
size_t spare_field_bytes(const dc_call *call);

/* Once `setup` has run. */
grid grid_of(const dc_call *call);

#define FOR_STENCIL .op = "stencil", .handles = "steps,boundary", ON_A_GRID
#define FOR_WAVE .op = "wave", .handles = "source,source_index", ON_A_GRID
#define ON_A_GRID                                                                                  \
    .dtypes = DC_BIT(DC_F32) | DC_BIT(DC_F64), .reductions = DC_BIT(DC_SUM), .setup = grid_setup,  \
    .teardown = grid_teardown, .require = DC_BIT(DC_CHECK_INVARIANT)

/* The fields of one step. `next` may be `before`, of which a cell reads only itself. */
typedef struct fields {
    const void *now, *before;
    void *next;
} fields;

/* Steps count from 1, and take turns with two fields so that the last ends in `out`. */
static inline fields fields_of(const grid *g, int64_t step) {
    void *next = (g->steps - step) % 2 ? g->spare : g->out;
    void *other = next == g->out ? g->spare : g->out;
    fields f = {step > 1 ? other : g->u, step > 2 ? next : step > 1 ? g->u : g->u_prev, next};
    return f;
}

ANYWHERE int64_t cells_of(const grid *g) {
    return g->shape[0] * g->shape[1] * g->shape[2];
}

ANYWHERE bool near_edge(const grid *g, int axis, int64_t at) {
    return at < g->radius[axis] || at >= g->shape[axis] - g->radius[axis];
}

ANYWHERE bool in_rim(const grid *g, int64_t z, int64_t y, int64_t x) {
    return g->edge == FIXED && (near_edge(g, 0, z) || near_edge(g, 1, y) || near_edge(g, 2, x));
}

/* -1 outside a grid that does not wrap. */
ANYWHERE int64_t wrapped(const grid *g, int axis, int64_t at) {
    int64_t side = g->shape[axis];
    return at >= 0 && at < side ? at : g->edge == PERIODIC ? (at % side + side) % side : -1;
}

ANYWHERE int64_t cell_at(const grid *g, int64_t z, int64_t y, int64_t x) {
    z = wrapped(g, 0, z);
    y = wrapped(g, 1, y);
    x = wrapped(g, 2, x);
    return z < 0 || y < 0 || x < 0 ? -1 : (z * g->shape[1] + y) * g->shape[2] + x;
}

#ifdef __cplusplus
}
#endif

#endif
