/* Steps on a grid. Built with -fmad=false, they give the bits of the CPU's plain kernel. */
#include "corpus/kernels/cuda/entries.h"
#include "corpus/kernels/cuda/launch.cuh"
#include "corpus/kernels/grid/grid.h"

namespace {

constexpr size_t SHARED_BYTES = 48 << 10;

/* `read` gives the cell at a tap's offset. */
template <class T, class Read>
__device__ void update(const grid &g, const fields &f, int z, int y, int x, Read read) {
    int64_t cell = (z * g.shape[1] + y) * g.shape[2] + x;
    T u = static_cast<const T *>(f.now)[cell];
    T sum = u;
    if (!in_rim(&g, z, y, x)) {
        sum = T(-0.0);
        for (const tap *t = g.taps; t < g.taps + g.tap_count; t++)
            sum += T(t->weight) * read(t->offset);
        if (g.is_wave) {
            T dt = T(g.dt);
            T v = static_cast<const T *>(g.velocity)[cell];
            T d = static_cast<const T *>(g.damp)[cell] * (v * v) * dt;
            sum = ((2 + d) * u - static_cast<const T *>(f.before)[cell] + v * v * (dt * dt) * sum) /
                  (1 + d);
        }
    }
    static_cast<T *>(f.next)[cell] = sum;
}

template <class T> __device__ T value_at(const grid &g, const fields &f, int z, int y, int x) {
    int64_t cell = cell_at(&g, z, y, x);
    return cell < 0 ? T(0) : static_cast<const T *>(f.now)[cell];
}

template <class T> KERNEL void plain(grid g, fields f) {
    FOR_EACH_THREAD (cell, cells_of(&g)) {
        int row = int(cell) / int(g.shape[2]);
        int z = row / int(g.shape[1]), y = row % int(g.shape[1]), x = int(cell) % int(g.shape[2]);
        update<T>(g, f, z, y, x, [&](const int64_t *offset) {
            return value_at<T>(g, f, z + int(offset[0]), y + int(offset[1]), x + int(offset[2]));
        });
    }
}

__host__ __device__ int3 with_halo(const grid &g, int3 tile) {
    return {tile.x + 2 * int(g.radius[2]), tile.y + 2 * int(g.radius[1]),
            tile.z + 2 * int(g.radius[0])};
}

__host__ __device__ int3 tiles_of(const grid &g, int3 tile) {
    return {int(tiles_in(g.shape[2], tile.x)), int(tiles_in(g.shape[1], tile.y)),
            int(tiles_in(g.shape[0], tile.z))};
}

__host__ __device__ int64_t volume(int3 box) {
    return int64_t(box.x) * box.y * box.z;
}

__device__ int3 place_in(int3 box, int i) {
    return {i % box.x, i / box.x % box.y, i / box.x / box.y};
}

template <class T> KERNEL void tiled(grid g, fields f, int3 tile) {
    extern __shared__ double shared[];
    T *cells = reinterpret_cast<T *>(shared);
    int3 box = with_halo(g, tile);
    int3 radius = {int(g.radius[2]), int(g.radius[1]), int(g.radius[0])};
    int3 at = place_in(tiles_of(g, tile), blockIdx.x);
    int3 first = {at.x * tile.x, at.y * tile.y, at.z * tile.z};
    for (int i = threadIdx.x; i < volume(box); i += blockDim.x) {
        at = place_in(box, i);
        cells[i] = value_at<T>(g, f, first.z + at.z - radius.z, first.y + at.y - radius.y,
                               first.x + at.x - radius.x);
    }
    __syncthreads();
    for (int i = threadIdx.x; i < volume(tile); i += blockDim.x) {
        at = place_in(tile, i);
        const T *own =
            cells + ((at.z + radius.z) * box.y + at.y + radius.y) * box.x + at.x + radius.x;
        if (first.z + at.z < g.shape[0] && first.y + at.y < g.shape[1] &&
            first.x + at.x < g.shape[2])
            update<T>(
                g, f, first.z + at.z, first.y + at.y, first.x + at.x, [&](const int64_t *offset) {
                    return own[(int(offset[0]) * box.y + int(offset[1])) * box.x + int(offset[2])];
                });
    }
}

/* One thread, since points may coincide and their order counts. */
template <class T> __global__ void inject(grid g, T *next, int64_t step) {
    T dt = T(g.dt);
    for (int64_t p = 0; p < g.points; p++) {
        T v = static_cast<const T *>(g.velocity)[g.source_index[p]];
        next[g.source_index[p]] +=
            static_cast<const T *>(g.source)[(step - 1) * g.points + p] * (v * v * (dt * dt));
    }
}

template <class T> const char *take_steps(const dc_call *call, size_t *bytes, bool in_tiles) {
    grid g = grid_of(call);
    Workspace workspace{call, bytes};
    T *spare = workspace.take<T>(spare_field_bytes(call) / sizeof(T));
    tap *taps = workspace.take<tap>(g.tap_count);
    if (!workspace.exists())
        return nullptr;
    cudaStream_t stream = stream_of(call);
    cudaMemcpyAsync(taps, g.taps, g.tap_count * sizeof(tap), cudaMemcpyHostToDevice, stream);
    g.taps = taps;
    g.spare = g.is_wave ? g.spare : spare;
    int3 tile = g.shape[0] > 1   ? int3{16, 8, 4}
                : g.shape[1] > 1 ? int3{32, 16, 1}
                                 : int3{256, 1, 1};
    size_t shared = volume(with_halo(g, tile)) * sizeof(T);
    for (int64_t step = 1; step <= g.steps; step++) {
        fields f = fields_of(&g, step);
        /* So wide a halo leaves a tile nothing to gain. */
        if (in_tiles && shared <= SHARED_BYTES)
            tiled<T><<<unsigned(volume(tiles_of(g, tile))), 32 * call->workers, shared, stream>>>(
                g, f, tile);
        else
            launch(call, cells_of(&g), plain<T>, g, f);
        if (g.points)
            inject<<<1, 1, 0, stream>>>(g, static_cast<T *>(f.next), step);
    }
    if (g.is_wave && g.steps == 1)
        cudaMemcpyAsync(g.spare, g.u, cells_of(&g) * sizeof(T), cudaMemcpyDeviceToDevice, stream);
    return nullptr;
}

} // namespace

ENTRY(grid_plain) {
    return (call->dtype == DC_F32 ? take_steps<float> : take_steps<double>)(call, bytes, false);
}

ENTRY(grid_tiled) {
    return (call->dtype == DC_F32 ? take_steps<float> : take_steps<double>)(call, bytes, true);
}
