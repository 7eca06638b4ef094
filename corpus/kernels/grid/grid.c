#include "corpus/kernels/grid/grid.h"

enum { MOST_RADIUS = 8 };

static const void *input_data(const dc_call *call, const char *name) {
    return dc_input(call, name) ? dc_input(call, name)->data : NULL;
}

static int64_t side_of(const dc_array *array, int axis) {
    return axis + array->rank < 3 ? 1 : array->shape[axis + array->rank - 3];
}

static void add_weights(grid *g, const dc_array *weights, tap *taps) {
    for (int axis = 0; axis < 3; axis++)
        g->radius[axis] = side_of(weights, axis) / 2;
    for (int64_t i = 0; i < weights->count; i++) {
        tap t = {.weight = g->dtype == DC_F32 ? ((const float *)weights->data)[i]
                                              : ((const double *)weights->data)[i]};
        for (int64_t axis = 2, rest = i; axis >= 0; rest /= 2 * g->radius[axis--] + 1)
            t.offset[axis] = rest % (2 * g->radius[axis] + 1) - g->radius[axis];
        if (t.weight != 0)
            taps[g->tap_count++] = t;
    }
}

/* From the differences of neighbouring binomial coefficients. */
static void add_laplacian(grid *g, int rank, int64_t radius, double spacing, tap *taps) {
    int64_t centre = rank * radius;
    double ratio = -2 / (spacing * spacing);
    g->tap_count = 2 * centre + 1;
    for (int64_t k = 1; k <= radius; k++) {
        ratio = ratio * (double)(k - 1 - radius) / (double)(radius + k);
        for (int axis = 3 - rank; axis < 3; axis++)
            for (int64_t sign = -1; sign <= 1; sign += 2) {
                tap *t = &taps[centre + sign * ((2 - axis) * radius + k)];
                t->weight = ratio / (double)(k * k);
                t->offset[axis] = sign * k;
                g->radius[axis] = radius;
            }
        taps[centre].weight -= 2 * rank * ratio / (double)(k * k);
    }
}

const char *grid_setup(dc_call *call) {
    const dc_array *u = dc_input(call, "u");
    const dc_array *weights = dc_input(call, "weights");
    const char *edge = dc_setting(call->params, "boundary");
    grid *g = calloc(1, sizeof *g +
                            sizeof(tap) * (size_t)(weights ? weights->count : 6 * MOST_RADIUS + 1));
    if (!g)
        return "out of memory";
    tap *taps = (tap *)(g + 1);
    *g = (grid){.shape = {side_of(u, 0), side_of(u, 1), side_of(u, 2)},
                .steps = dc_setting_int(call->params, "steps", 1),
                .edge = !edge || *edge == 'f' ? FIXED
                        : *edge == 'z'        ? ZERO
                                              : PERIODIC,
                .dtype = call->dtype,
                .width = call->dtype == DC_F32 ? sizeof(float) : sizeof(double),
                .taps = taps,
                .is_wave = !weights};
    if (weights) {
        add_weights(g, weights, taps);
    } else {
        g->dt = strtod(dc_setting(call->params, "dt"), NULL);
        add_laplacian(g, u->rank, dc_setting_int(call->params, "order", 2) / 2,
                      strtod(dc_setting(call->params, "spacing"), NULL), taps);
    }
    call->state = g;
    return NULL;
}

void grid_teardown(dc_call *call) {
    free(call->state);
}

size_t spare_field_bytes(const dc_call *call) {
    const grid *g = call->state;
    return g->is_wave || g->steps == 1 ? 0 : (size_t)cells_of(g) * g->width;
}

grid grid_of(const dc_call *call) {
    grid g = *(const grid *)call->state;
    g.u = input_data(call, "u");
    g.u_prev = input_data(call, "u_prev");
    g.velocity = input_data(call, "velocity");
    g.damp = input_data(call, "damp");
    g.source = input_data(call, "source");
    g.source_index = input_data(call, "source_index");
    g.points = g.source ? dc_input(call, "source_index")->count : 0;
    g.out = dc_output(call, "out")->data;
    g.spare = g.is_wave ? dc_output(call, "out_prev")->data : call->workspace;
    return g;
}
