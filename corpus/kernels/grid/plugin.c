/* The reference kernels for `stencil` and `wave` on a CPU. */
#include "corpus/kernels/grid/partition.h"

/* A block's rows of five planes stay in the cache. */
enum { ROWS_IN_A_BLOCK = 16 };

static void each_cell(const dc_worker *worker, const grid *g, fields f, bool fused) {
    int64_t end = dc_share(cells_of(g), worker->rank + 1, worker->count);
    for (int64_t cell = dc_share(cells_of(g), worker->rank, worker->count); cell < end; cell++)
        update_cell(g, f, cell / g->shape[2] / g->shape[1], cell / g->shape[2] % g->shape[1],
                    cell % g->shape[2], fused);
}

static void plain(const dc_worker *worker, const grid *g, fields f) {
    each_cell(worker, g, f, false);
}

static void fused(const dc_worker *worker, const grid *g, fields f) {
    each_cell(worker, g, f, true);
}

static void sweep_row(const grid *g, fields f, int64_t z, int64_t y) {
    int64_t inner = near_edge(g, 0, z) || near_edge(g, 1, y) ? 0 : g->shape[2] - 2 * g->radius[2];
    for (int64_t x = 0; x < g->shape[2]; x++)
        if (x == g->radius[2] && inner > 0) {
            update_row(g, f, g->shape, cell_at(g, z, y, x), cell_at(g, z, y, x), inner);
            x += inner - 1;
        } else {
            update_cell(g, f, z, y, x, false);
        }
}

static void blocked(const dc_worker *worker, const grid *g, fields f) {
    for (int64_t first = (int64_t)worker->rank * ROWS_IN_A_BLOCK; first < g->shape[1];
         first += (int64_t)worker->count * ROWS_IN_A_BLOCK)
        for (int64_t z = 0; z < g->shape[0]; z++)
            for (int64_t y = first; y < first + ROWS_IN_A_BLOCK && y < g->shape[1]; y++)
                sweep_row(g, f, z, y);
}

static void whole_halo(part *p) {
    get_halo(p, p->now, INT64_MAX, 0);
}

#define BOTH(family, variant, ...)                                                                 \
    {.name = family "/stencil/" variant, FOR_STENCIL, __VA_ARGS__}, {                              \
        .name = family "/wave/" variant, FOR_WAVE, __VA_ARGS__                                     \
    }

static const dc_kernel kernels[] = {
    BOTH("cpu", "plain", SWEEPS(plain), .summary = "cell by cell"),
    BOTH("cpu", "fma", SWEEPS(fused), .summary = "cell by cell, with fused multiply-adds"),
    BOTH("cpu", "blocked", SWEEPS(blocked), .summary = "blocks of rows, in vectors"),
    BOTH("shmem", "slabs", PARTITIONED(false, whole_halo),
         .summary = "PEs own slabs of the first axis, and exchange halos"),
    BOTH("shmem", "boxes", PARTITIONED(true, whole_halo),
         .summary = "PEs own boxes, and exchange halos"),
};

DC_PLUGIN(&kernels[0], &kernels[1], &kernels[2], &kernels[3], &kernels[4], &kernels[5], &kernels[6],
          &kernels[7], &kernels[8], &kernels[9])
