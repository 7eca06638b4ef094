/* What scripts/bench times: one kind of kernel for each argument. */
#include "adapters/sim/tests/programs/harness.cuh"

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>

constexpr int N = 1 << 20;

template <class Launch> static void repeat(int times, Launch launch) {
    for (int i = 0; i < times; i++)
        launch();
    OK(cudaDeviceSynchronize());
}

static void reduce_by_key() {
    std::vector<uint64_t> runs(N / 16);
    for (size_t i = 0; i < runs.size(); i++)
        runs[i] = i < 50000 ? 0 : i / 64;
    Buffer<uint64_t> keys(runs), unique(keys.count);
    Buffer<double> values(numbers<double>(keys.count, 100)), sums(keys.count);
    Buffer<int> count(1);
    repeat(200, [&] {
        with_workspace([&](void *workspace, size_t &bytes) {
            return cub::DeviceReduce::ReduceByKey(workspace, bytes, keys.data, unique.data,
                                                  values.data, sums.data, count.data,
                                                  cuda::std::plus<>(), int(keys.count));
        });
    });
}

static void radix_sort() {
    Buffer<unsigned> in(numbers<unsigned>(N / 8, ~0U)), out(in.count);
    repeat(12, [&] {
        with_workspace([&](void *workspace, size_t &bytes) {
            return cub::DeviceRadixSort::SortKeys(workspace, bytes, in.data, out.data,
                                                  int(in.count));
        });
    });
}

__global__ void axpy(const float *x, float *y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    y[i] += 2 * x[i];
}

static void streaming() {
    Buffer<float> x(numbers<float>(N, 100)), y(numbers<float>(N, 100));
    repeat(40, [&] { axpy<<<N / 256, 256>>>(x.data, y.data); });
}

__global__ void multiply(const float *a, const float *b, float *c, int n) {
    __shared__ float left[16][16], right[16][16];
    int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 16 + y, column = blockIdx.x * 16 + x;
    float sum = 0;
    for (int k = 0; k < n; k += 16) {
        left[y][x] = a[row * n + k + x];
        right[y][x] = b[(k + y) * n + column];
        __syncthreads();
        for (int i = 0; i < 16; i++)
            sum += left[y][i] * right[i][x];
        __syncthreads();
    }
    c[row * n + column] = sum;
}

static void matrix_product() {
    Buffer<float> a(numbers<float>(128 * 128, 9)), c(a.count);
    repeat(80, [&] { multiply<<<dim3(8, 8), dim3(16, 16)>>>(a.data, a.data, c.data, 128); });
}

__global__ void scatter(const float *values, const int *index, float *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    atomicAdd(&out[index[i]], values[i]);
}

static void atomic_scatter() {
    Buffer<float> values(numbers<float>(N, 100)), out(numbers<float>(4096, 1));
    Buffer<int> index(numbers<int>(N, 4096));
    repeat(24, [&] { scatter<<<N / 256, 256>>>(values.data, index.data, out.data); });
}

__global__ void iterate(double *out) {
    double x = threadIdx.x / 1024.0;
    for (int i = 0; i < 1000; i++)
        x = 3.9 * x * (1 - x);
    out[blockIdx.x * blockDim.x + threadIdx.x] = x;
}

static void arithmetic() {
    Buffer<double> out(64 * 256);
    repeat(24, [&] { iterate<<<64, 256>>>(out.data); });
}

MAIN(PROGRAM(reduce_by_key), PROGRAM(radix_sort), PROGRAM(streaming), PROGRAM(matrix_product),
     PROGRAM(atomic_scatter), PROGRAM(arithmetic))
