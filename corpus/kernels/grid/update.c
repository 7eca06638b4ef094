#include "corpus/kernels/grid/update.h"

#include <tgmath.h>

enum { LANES = 32 };

#define real float
#define TYPED(name) name##_f32
#include "corpus/kernels/grid/update_typed.h"
#undef real
#undef TYPED
#define real double
#define TYPED(name) name##_f64
#include "corpus/kernels/grid/update_typed.h"

void update_cell(const grid *g, fields f, int64_t z, int64_t y, int64_t x, bool fused) {
    (g->dtype == DC_F32 ? cell_f32 : cell_f64)(g, f, z, y, x, fused);
}

void update_row(const grid *g, fields f, const int64_t shape[3], int64_t own, int64_t cell,
                int64_t count) {
    (g->dtype == DC_F32 ? row_f32 : row_f64)(g, f, shape, own, cell, count);
}

void inject(const grid *g, void *next, int64_t own, int64_t step, int64_t point) {
    if (g->dtype == DC_F32)
        inject_f32(g, next, own, step, point);
    else
        inject_f64(g, next, own, step, point);
}

static void take_steps(const dc_worker *worker, void *shared) {
    const dc_call *call = shared;
    grid g = grid_of(call);
    for (int64_t step = 1; step <= g.steps; step++) {
        fields f = fields_of(&g, step);
        (*(sweep *const *)call->kernel->data)(worker, &g, f);
        dc_barrier(worker);
        for (int64_t p = 0; worker->rank == 0 && p < g.points; p++)
            inject(&g, f.next, g.source_index[p], step, p);
        if (g.points)
            dc_barrier(worker);
    }
    if (g.is_wave && g.steps == 1 && worker->rank == 0)
        memcpy(g.spare, g.u, (size_t)cells_of(&g) * g.width);
}

const char *run_sweeps(dc_call *call) {
    dc_parallel(call, take_steps, call);
    return NULL;
}
