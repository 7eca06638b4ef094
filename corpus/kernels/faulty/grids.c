/* Planted faults on grids. */
#include "corpus/kernels/grid/partition.h"

static void stale_halo(part *p) {
    /* BUG: reads the neighbours' other field, which is a step behind. */
    get_halo(p, p->next, INT64_MAX, 0);
    dc_barrier(p->pe->worker);
}

static const char *with_cells_on_each_pe(const dc_call *call) {
    return dc_input(call, "u")->shape[0] < call->workers ? "each PE needs a slab" : NULL;
}

static void shifted_halo(part *p) {
    /* BUG: is off by one plane. */
    get_halo(p, p->now, INT64_MAX, 1);
}

static void narrow_halo(part *p) {
    /* BUG: one cell is enough at order 2 only. */
    get_halo(p, p->now, 1, 0);
}

typedef void visit(const grid *g, fields f, int64_t z, int64_t y, int64_t x);

static void on_first_worker(const dc_worker *worker, const grid *g, fields f, visit *update) {
    for (int64_t z = 0; worker->rank == 0 && z < g->shape[0]; z++)
        for (int64_t y = 0; y < g->shape[1]; y++)
            for (int64_t x = 0; x < g->shape[2]; x++)
                update(g, f, z, y, x);
}

static void rightly(const grid *g, fields f, int64_t z, int64_t y, int64_t x) {
    update_cell(g, f, z, y, x, false);
}

static void copy_field(const dc_worker *worker, const grid *g, fields f) {
    if (worker->rank == 0)
        memcpy(f.next, f.now, (size_t)cells_of(g) * g->width);
}

static void in_place(const dc_worker *worker, const grid *g, fields f) {
    copy_field(worker, g, f);
    /* BUG: later cells read the new values of earlier ones. */
    on_first_worker(worker, g, (fields){f.next, NULL, f.next}, rightly);
}

static void short_of_the_rim(const grid *g, fields f, int64_t z, int64_t y, int64_t x) {
    /* BUG: stops one row early. */
    if (y < g->shape[1] - g->radius[1] - 1 || g->shape[1] == 1)
        update_cell(g, f, z, y, x, false);
}

static void boundary_row(const dc_worker *worker, const grid *g, fields f) {
    copy_field(worker, g, f);
    on_first_worker(worker, g, f, short_of_the_rim);
}

static void plainly(const dc_worker *worker, const grid *g, fields f) {
    on_first_worker(worker, g, f, rightly);
}

static const char *mistyped_setup(dc_call *call) {
    const char *failure = grid_setup(call);
    /* BUG: a typing error in the fourth digit. */
    if (!failure)
        ((tap *)((grid *)call->state)->taps)->weight *= 1.0001;
    return failure;
}

static void contraction(const dc_worker *worker, const grid *g, fields f) {
    int64_t from = dc_share(g->shape[2], worker->rank, worker->count);
    int64_t to = dc_share(g->shape[2], worker->rank + 1, worker->count);
    for (int64_t row = 0; row < g->shape[0] * g->shape[1]; row++)
        for (int64_t x = from; x < to; x++)
            /* BUG: the compiler fused the vector loop, but not its remainder. */
            update_cell(g, f, row / g->shape[1], row % g->shape[1], x, x < to - (to - from) % 8);
}

#define FAULT(variant, ...)                                                                        \
    { .name = "faulty/stencil/" variant, FOR_STENCIL, .flags = DC_PLANTED_FAULT, __VA_ARGS__ }

static const dc_kernel kernels[] = {
    FAULT("stale-halo", PARTITIONED(false, stale_halo), .supports = with_cells_on_each_pe,
          .summary = "its halos are a step behind"),
    FAULT("shifted-halo", PARTITIONED(false, shifted_halo), .summary = "its halos are off by one"),
    FAULT("narrow-halo", PARTITIONED(true, narrow_halo), .summary = "its halos are one cell deep"),
    FAULT("in-place", SWEEPS(in_place), .summary = "updates the field that it reads"),
    FAULT("boundary-row", SWEEPS(boundary_row),
          .summary = "leaves out the last row before the rim"),
    FAULT("contraction", SWEEPS(contraction), .summary = "fuses in its vector loop alone"),
    {.name = "faulty/stencil/wrong-weight",
     .op = "stencil",
     .handles = "steps,boundary",
     .dtypes = DC_BIT(DC_F32) | DC_BIT(DC_F64),
     .reductions = DC_BIT(DC_SUM),
     .flags = DC_PLANTED_FAULT,
     .setup = mistyped_setup,
     .teardown = grid_teardown,
     SWEEPS(plainly),
     .summary = "one weight is wrong in its fourth digit"},
    {.name = "faulty/wave/narrow-halo",
     FOR_WAVE,
     .flags = DC_PLANTED_FAULT,
     PARTITIONED(false, narrow_halo),
     .summary = "its halos are one cell deep"},
};

DC_PLUGIN(&kernels[0], &kernels[1], &kernels[2], &kernels[3], &kernels[4], &kernels[5], &kernels[6],
          &kernels[7])
