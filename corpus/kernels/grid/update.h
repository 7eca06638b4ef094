/* The arithmetic of a step on a CPU. */
#ifndef DC_CORPUS_KERNELS_GRID_UPDATE_H
#define DC_CORPUS_KERNELS_GRID_UPDATE_H

#include "corpus/kernels/grid/grid.h"

/* Any one cell of the whole grid, rim and edges included. */
void update_cell(const grid *g, fields f, int64_t z, int64_t y, int64_t x, bool fused);

/* Cells in a row, in vectors. Their neighbours all lie in `f.now`, an array of the given shape.
 * `own` is the first cell's place in that array, and `cell` in the whole grid. */
void update_row(const grid *g, fields f, const int64_t shape[3], int64_t own, int64_t cell,
                int64_t count);

/* Adds a step's source at one of its points to `next[own]`. */
void inject(const grid *g, void *next, int64_t own, int64_t step, int64_t point);

/* Runs `sweep` on every worker for each step, and does what lies between the steps. */
typedef void sweep(const dc_worker *worker, const grid *g, fields f);
const char *run_sweeps(dc_call *call);

#define SWEEPS(function)                                                                           \
    .data = &(sweep *const){function}, .run = run_sweeps, .workspace_bytes = spare_field_bytes

#endif
