/* Whole kernels in the styles that people write. */
#include "adapters/sim/tests/programs/harness.cuh"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

constexpr unsigned ALL = 0xffffffff;

__global__ void multiply(const float *a, const float *b, float *c, int n) {
    __shared__ float left[16][16], right[16][16];
    int row = blockIdx.y * 16 + threadIdx.y, column = blockIdx.x * 16 + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < n; k += 16) {
        left[threadIdx.y][threadIdx.x] =
            row < n && k + threadIdx.x < n ? a[row * n + k + threadIdx.x] : 0;
        right[threadIdx.y][threadIdx.x] =
            column < n && k + threadIdx.y < n ? b[(k + threadIdx.y) * n + column] : 0;
        __syncthreads();
        for (int i = 0; i < 16; i++)
            sum += left[threadIdx.y][i] * right[i][threadIdx.x];
        __syncthreads();
    }
    if (row < n && column < n)
        c[row * n + column] = sum;
}

static void tiled_matrix_product() {
    const int n = 50;
    auto a = numbers<float>(n * n, 9, 1), b = numbers<float>(n * n, 9, 2);
    std::vector<float> c(n * n);
    for (int i = 0; i < n * n * n; i++)
        c[i / n] += a[i / n / n * n + i % n] * b[i % n * n + i / n % n];
    Buffer<float> da(a), db(b), dc(c.size());
    multiply<<<dim3(4, 4), dim3(16, 16)>>>(da.data, db.data, dc.data, n);
    EXPECT(dc.get() == c);
}

__global__ void softmax_rows(const float *in, float *out, int width) {
    const float *row = in + blockIdx.x * width;
    float largest = -INFINITY, sum = 0;
    for (int i = threadIdx.x; i < width; i += 32)
        largest = fmaxf(largest, row[i]);
    for (int distance = 16; distance; distance /= 2)
        largest = fmaxf(largest, __shfl_xor_sync(ALL, largest, distance));
    for (int i = threadIdx.x; i < width; i += 32)
        sum += expf(row[i] - largest);
    for (int distance = 16; distance; distance /= 2)
        sum += __shfl_xor_sync(ALL, sum, distance);
    for (int i = threadIdx.x; i < width; i += 32)
        out[blockIdx.x * width + i] = __expf(row[i] - largest) / sum;
}

static void softmax() {
    const int rows = 5, width = 77;
    auto in = numbers<float>(rows * width, 12);
    Buffer<float> din(in), dout(in.size());
    softmax_rows<<<rows, 32>>>(din.data, dout.data, width);
    auto out = dout.get();
    for (int i = 0; i < rows * width; i++) {
        double sum = 0;
        for (int j = 0; j < width; j++)
            sum += std::exp(double(in[i / width * width + j]) - in[i]);
        EXPECT(std::fabs(out[i] * sum - 1) < 1e-5);
    }
}

/* Lanes of one warp wait for each other, which needs independent thread scheduling. */
__global__ void count_under_lock(int *lock, volatile int *count) {
    while (atomicCAS(lock, 0, 1) != 0)
        __nanosleep(20);
    __threadfence();
    *count = *count + 1;
    __threadfence();
    atomicExch(lock, 0);
}

static void spin_lock() {
    Buffer<int> state(std::vector<int>(2));
    count_under_lock<<<3, 70>>>(state.data, state.data + 1);
    EXPECT(state.get()[1] == 210);
}

__global__ void pass_around(volatile int *cells, unsigned *arrived, int rounds) {
    for (int round = 0; round < rounds; round++) {
        if (threadIdx.x == 0) {
            cells[(round + 1) % 2 * gridDim.x + (blockIdx.x + 1) % gridDim.x] =
                cells[round % 2 * gridDim.x + blockIdx.x];
            __threadfence();
            atomicAdd(arrived, 1);
            while (atomicAdd(arrived, 0) < (round + 1) * gridDim.x)
                continue;
        }
        __syncthreads();
    }
}

/* It counts on all the blocks being resident, as they are on any of the devices. */
static void grid_barrier() {
    const int blocks = 150;
    auto cells = numbers<int>(2 * blocks, 1000);
    Buffer<int> device(cells);
    Buffer<unsigned> arrived(std::vector<unsigned>(1));
    pass_around<<<blocks, 64>>>(device.data, arrived.data, 4);
    std::rotate(cells.begin(), cells.begin() + blocks - 4, cells.begin() + blocks);
    EXPECT(std::equal(cells.begin(), cells.begin() + blocks, device.get().begin()));
}

__global__ void multiply_rows(const int *__restrict__ starts, const int *__restrict__ columns,
                              const double *__restrict__ x, double *y, int rows) {
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 8;
    unsigned mask = __ballot_sync(ALL, row < rows);
    if (row >= rows)
        return;
    double sum = 0;
    for (int i = starts[row] + threadIdx.x % 8; i < starts[row + 1]; i += 8)
        sum += __ldg(&x[columns[i]]);
    for (int distance = 4; distance; distance /= 2)
        sum += __shfl_down_sync(mask, sum, distance, 8);
    if (threadIdx.x % 8 == 0)
        y[row] = sum;
}

static void sparse_product() {
    const int rows = 101;
    auto starts = numbers<int>(rows + 1, 30);
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0);
    auto columns = numbers<int>(starts.back(), rows);
    auto x = numbers<double>(rows, 50);
    std::vector<double> y(rows);
    for (int row = 0; row < rows; row++)
        for (int i = starts[row]; i < starts[row + 1]; i++)
            y[row] += x[columns[i]];
    Buffer<int> dstarts(starts), dcolumns(columns);
    Buffer<double> dx(x), dy(rows);
    multiply_rows<<<7, 128>>>(dstarts.data, dcolumns.data, dx.data, dy.data, rows);
    EXPECT(dy.get() == y);
}

__global__ void sort_block(unsigned short *keys) {
    extern __shared__ unsigned short tile[];
    unsigned t = threadIdx.x;
    tile[t] = keys[t];
    for (unsigned size = 2; size <= blockDim.x; size *= 2)
        for (unsigned stride = size / 2; stride; stride /= 2) {
            __syncthreads();
            unsigned short mine = tile[t], other = tile[t ^ stride];
            __syncthreads();
            tile[t] = !(t & size) == !(t & stride) ? min(mine, other) : max(mine, other);
        }
    keys[t] = tile[t];
}

static void bitonic_sort() {
    auto keys = numbers<unsigned short>(512, 65536);
    Buffer<unsigned short> device(keys);
    sort_block<<<1, 512, 1024>>>(device.data);
    std::sort(keys.begin(), keys.end());
    EXPECT(device.get() == keys);
}

/* One atomic for each distinct value in a warp. */
__global__ void count_values(const unsigned char *values, int n, unsigned long long *bins) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        unsigned peers = __match_any_sync(__activemask(), values[i]);
        if (threadIdx.x % 32 == __ffs(peers) - 1)
            atomicAdd(&bins[values[i]], __popc(peers));
    }
}

static void aggregated_histogram() {
    auto values = numbers<unsigned char>(3001, 20);
    std::vector<unsigned long long> bins(20);
    Buffer<unsigned char> in(values);
    Buffer<unsigned long long> out(bins);
    count_values<<<4, 96>>>(in.data, 3001, out.data);
    for (int value : values)
        bins[value]++;
    EXPECT(out.get() == bins);
}

__global__ void add_halves(const int *index, __half *halves, __half2 *pairs,
                           __nv_bfloat16 *brains) {
    int target = index[blockIdx.x * blockDim.x + threadIdx.x];
    atomicAdd(&halves[target], __float2half(1));
    atomicAdd(&pairs[target],
              __hfma2(__floats2half2_rn(1, 2), __float2half2_rn(2), __float2half2_rn(-1)));
    atomicAdd(&brains[target], __float2bfloat16(1));
}

static void half_atomics() {
    auto index = numbers<int>(512, 8);
    Buffer<int> device(index);
    Buffer<__half> halves(std::vector<__half>(8, __float2half(0)));
    Buffer<__half2> pairs(std::vector<__half2>(8, __float2half2_rn(0)));
    Buffer<__nv_bfloat16> brains(std::vector<__nv_bfloat16>(8, __float2bfloat16(0)));
    add_halves<<<4, 128>>>(device.data, halves.data, pairs.data, brains.data);
    for (int t = 0; t < 8; t++) {
        float count = float(std::count(index.begin(), index.end(), t));
        EXPECT(__half2float(halves.get()[t]) == count &&
               __bfloat162float(brains.get()[t]) == count);
        EXPECT(__half2float(pairs.get()[t].y) == 3 * count);
    }
}

__constant__ float weights[3];

__global__ void smooth(const float4 *in, float4 *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float4 v = in[i];
    float cells[6] = {i ? in[i - 1].w : 0, v.x, v.y, v.z, v.w, i + 1 < n ? in[i + 1].x : 0};
    float sums[4] = {};
#pragma unroll 1
    for (int k = 0; k < 12; k++)
        sums[k / 3] += weights[k % 3] * cells[k / 3 + k % 3];
    out[i] = make_float4(sums[0], sums[1], sums[2], sums[3]);
}

static void vector_stencil() {
    const float w[3] = {0.25F, -2, 0.5F};
    auto in = numbers<float>(400, 100);
    Buffer<float> din(in), dout(400);
    OK(cudaMemcpyToSymbol(weights, w, sizeof w));
    smooth<<<2, 64>>>(reinterpret_cast<float4 *>(din.data), reinterpret_cast<float4 *>(dout.data),
                      100);
    auto out = dout.get();
    for (int i = 0; i < 400; i++)
        EXPECT(out[i] ==
               (i ? w[0] * in[i - 1] : 0) + w[1] * in[i] + (i < 399 ? w[2] * in[i + 1] : 0));
}

struct Shape {
    __device__ virtual long long area() const = 0;
    __device__ virtual ~Shape() {
    }
};
struct Square : Shape {
    int side;
    __device__ Square(int s) : side(s) {
    }
    __device__ long long area() const override {
        return side * side;
    }
};
struct Pair {
    char tag;
    long long value;
};
__host__ __device__ __noinline__ Pair fibonacci(Pair p) {
    return p.value < 2 ? p
                       : Pair{p.tag, fibonacci({p.tag, p.value - 1}).value +
                                         fibonacci({p.tag, p.value - 2}).value};
}
struct Spiral : Shape {
    int turns;
    __device__ Spiral(int t) : turns(t) {
    }
    __device__ long long area() const override {
        return fibonacci({'s', turns}).value;
    }
};

__global__ void measure(long long *areas) {
    int t = threadIdx.x;
    Shape *shape = t % 3 ? static_cast<Shape *>(new Square(t)) : new Spiral(t % 8);
    areas[t] = shape->area();
    delete shape;
}

static void virtual_calls_and_recursion() {
    Buffer<long long> areas(40);
    measure<<<1, 40>>>(areas.data);
    auto got = areas.get();
    for (int t = 0; t < 40; t++)
        EXPECT(got[t] == (t % 3 ? t * t : fibonacci({'s', t % 8}).value));
}

template <class T> __host__ __device__ T function(int which, T x) {
    switch (which) {
    case 0:
        return sin(x * 100000);
    case 1:
        return cos(x);
    case 2:
        return log(x);
    case 3:
        return pow(x, T(2.5));
    case 4:
        return erf(x / 8);
    case 5:
        return tanh(x / 8);
    case 6:
        return cbrt(x);
    case 7:
        return atan2(x, T(3));
    case 8:
        return fmod(x, T(0.75)) + 1;
    case 9:
        return lgamma(x + 3);
    case 10:
        return hypot(x, T(2));
    default:
        return 1 / sqrt(x) + rint(x / 3);
    }
}

template <class T> __global__ void tabulate(T *out) {
    out[threadIdx.x] = function<T>(threadIdx.x % 12, T(threadIdx.x + 5) / 4);
}

static void maths_library() {
    Buffer<float> singles(120);
    Buffer<double> doubles(120);
    tabulate<<<1, 120>>>(singles.data);
    tabulate<<<1, 120>>>(doubles.data);
    auto s = singles.get();
    auto d = doubles.get();
    for (int t = 0; t < 120; t++) {
        double expected = function<double>(t % 12, (t + 5) / 4.0);
        EXPECT(std::fabs(s[t] / expected - 1) < 2e-6 && std::fabs(d[t] / expected - 1) < 4e-15);
    }
}

__device__ unsigned finished;

/* The last block to finish adds up the others' sums. Threads without work leave early. */
__global__ void sum_in_one_pass(const int *values, volatile int *partial, int *sum) {
    __shared__ int tile[128];
    tile[threadIdx.x] = values[blockIdx.x * 128 + threadIdx.x];
    for (unsigned half = 64; half; half /= 2) {
        __syncthreads();
        if (threadIdx.x >= half)
            return;
        tile[threadIdx.x] += tile[threadIdx.x + half];
    }
    partial[blockIdx.x] = tile[0];
    __threadfence();
    if (atomicInc(&finished, gridDim.x - 1) == gridDim.x - 1) {
        *sum = 0;
        for (unsigned block = 0; block < gridDim.x; block++)
            *sum += partial[block];
    }
}

static void last_block_reduction() {
    auto values = numbers<int>(128 * 90, 1000);
    Buffer<int> in(values), partial(90), sum(1);
    sum_in_one_pass<<<90, 128>>>(in.data, partial.data, sum.data);
    EXPECT(sum.get()[0] == total(values));
}

__host__ __device__ uint64_t power(uint64_t base, uint64_t exponent, uint64_t modulus) {
    unsigned __int128 result = 1;
    for (; exponent; exponent /= 2, base = uint64_t((unsigned __int128)base * base % modulus))
        result = exponent % 2 ? result * base % modulus : result;
    return uint64_t(result);
}

__global__ void powers(uint64_t *out, uint64_t modulus) {
    out[threadIdx.x] = power(~0ULL - threadIdx.x, 11 + threadIdx.x, modulus);
}

static void wide_integers() {
    Buffer<uint64_t> out(33);
    powers<<<1, 33>>>(out.data, 0xffffffff00000001);
    auto got = out.get();
    for (unsigned t = 0; t < 33; t++)
        EXPECT(got[t] == power(~0ULL - t, 11 + t, 0xffffffff00000001));
}

MAIN(PROGRAM(tiled_matrix_product), PROGRAM(softmax), PROGRAM(spin_lock), PROGRAM(grid_barrier),
     PROGRAM(sparse_product), PROGRAM(bitonic_sort), PROGRAM(aggregated_histogram),
     PROGRAM(half_atomics), PROGRAM(vector_stencil), PROGRAM(virtual_calls_and_recursion),
     PROGRAM(maths_library), PROGRAM(last_block_reduction), PROGRAM(wide_integers))
