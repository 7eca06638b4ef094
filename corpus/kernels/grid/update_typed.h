/* update.c includes this once for each type, as `real`, with TYPED naming its functions. */

static inline real TYPED(wave)(const grid *g, real laplacian, real u, real before, int64_t cell) {
    real dt = (real)g->dt;
    real v2 = ((const real *)g->velocity)[cell] * ((const real *)g->velocity)[cell];
    real d = ((const real *)g->damp)[cell] * v2 * dt;
    return ((2 + d) * u - before + v2 * (dt * dt) * laplacian) / (1 + d);
}

static void TYPED(cell)(const grid *g, fields f, int64_t z, int64_t y, int64_t x, bool fused) {
    const real *now = f.now;
    int64_t cell = cell_at(g, z, y, x);
    real sum = (real)-0.0;
    if (in_rim(g, z, y, x)) {
        ((real *)f.next)[cell] = now[cell];
        return;
    }
    for (const tap *t = g->taps; t < g->taps + g->tap_count; t++) {
        int64_t other = cell_at(g, z + t->offset[0], y + t->offset[1], x + t->offset[2]);
        real value = other < 0 ? 0 : now[other];
        sum = fused ? fma((real)t->weight, value, sum) : sum + (real)t->weight * value;
    }
    ((real *)f.next)[cell] =
        g->is_wave ? TYPED(wave)(g, sum, now[cell], ((const real *)f.before)[cell], cell) : sum;
}

static inline __attribute__((always_inline)) void TYPED(lanes)(const grid *g, fields f,
                                                               const int64_t shape[3], int64_t own,
                                                               int64_t cell, int count) {
    const real *now = (const real *)f.now + own;
    real *next = (real *)f.next + own;
    real sum[LANES];
    for (int i = 0; i < count; i++)
        sum[i] = (real)-0.0;
    for (const tap *t = g->taps; t < g->taps + g->tap_count; t++) {
        const real *row = now + (t->offset[0] * shape[1] + t->offset[1]) * shape[2] + t->offset[2];
        real weight = (real)t->weight;
#pragma GCC unroll 32
        for (int i = 0; i < count; i++)
            sum[i] += weight * row[i];
    }
    if (g->is_wave) {
#pragma omp simd
        for (int i = 0; i < count; i++)
            sum[i] = TYPED(wave)(g, sum[i], now[i], ((const real *)f.before)[own + i], cell + i);
    }
    for (int i = 0; i < count; i++)
        next[i] = sum[i];
}

static void TYPED(row)(const grid *g, fields f, const int64_t shape[3], int64_t own, int64_t cell,
                       int64_t count) {
    int64_t done = 0;
    for (; done + LANES <= count; done += LANES)
        TYPED(lanes)(g, f, shape, own + done, cell + done, LANES);
    for (; done + 4 <= count; done += 4)
        TYPED(lanes)(g, f, shape, own + done, cell + done, 4);
    for (; done < count; done++)
        TYPED(lanes)(g, f, shape, own + done, cell + done, 1);
}

static void TYPED(inject)(const grid *g, real *next, int64_t own, int64_t step, int64_t point) {
    real dt = (real)g->dt;
    real v = ((const real *)g->velocity)[g->source_index[point]];
    next[own] += ((const real *)g->source)[(step - 1) * g->points + point] * (v * v * (dt * dt));
}
