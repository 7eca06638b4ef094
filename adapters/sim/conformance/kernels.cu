/* Whole kernels whose order of operations is fixed, so that MPFR can retrace every rounding. */
#include "adapters/sim/conformance/conformance.h"
#include "adapters/sim/tests/programs/harness.cuh"

#include <cuda_fp16.h>

constexpr int THREADS = 256, ROUNDS = 9;

template <class T> __device__ T multiply_add(T a, T b, T c) {
    return fma(a, b, c);
}

template <> __device__ __half multiply_add(__half a, __half b, __half c) {
    return __hfma(a, b, c);
}

/* Strided sums of products, then shuffles, then the warps' sums in order through shared memory. */
template <class T> __global__ void dot_product(const T *x, const T *y, T *out) {
    __shared__ T sums[THREADS / 32];
    T sum = 0;
    for (int i = threadIdx.x; i < THREADS * ROUNDS; i += THREADS)
        sum = multiply_add(x[i], y[i], sum);
    for (int distance = 16; distance; distance /= 2)
        sum = multiply_add(__shfl_down_sync(0xffffffff, sum, distance), T(1), sum);
    if (threadIdx.x % 32 == 0)
        sums[threadIdx.x / 32] = sum;
    __syncthreads();
    for (int warp = 1; threadIdx.x == 0 && warp < THREADS / 32; warp++)
        *out = sum = multiply_add(sums[warp], T(1), sum);
}

/* Each step adds half of the value `distance` places back. */
template <class T> __global__ void damped_scan(const T *x, const T *, T *out) {
    __shared__ T cells[THREADS];
    int t = threadIdx.x;
    cells[t] = x[t];
    for (int distance = 1; distance < THREADS; distance *= 2) {
        __syncthreads();
        T sum = t >= distance ? multiply_add(cells[t - distance], T(0.5F), cells[t]) : cells[t];
        __syncthreads();
        cells[t] = sum;
    }
    out[t] = cells[t];
}

static std::vector<u64> retrace(const Type &type, bool scans, std::vector<u64> x,
                                const std::vector<u64> &y) {
    u64 unit = 1ULL << type.fraction_bits, one = ((1ULL << (type.exponent_bits - 1)) - 1) * unit;
    std::vector<u64> sums(THREADS);
    if (scans) {
        for (int distance = 1; distance < THREADS; distance *= 2)
            for (int t = THREADS - 1; t >= distance; t--)
                x[t] = exact_fma(type, x[t - distance], one - unit, x[t]);
        return {x.begin(), x.begin() + THREADS};
    }
    for (int i = 0; i < THREADS * ROUNDS; i++)
        sums[i % THREADS] = exact_fma(type, x[i], y[i], sums[i % THREADS]);
    for (int distance = 16; distance; distance /= 2)
        for (int t = 0; t < THREADS; t++)
            sums[t] =
                t % 32 < distance ? exact_fma(type, sums[t + distance], one, sums[t]) : sums[t];
    for (int t = 32; t < THREADS; t += 32)
        sums[0] = exact_fma(type, sums[t], one, sums[0]);
    return {sums[0]};
}

template <class T, class Bits> static int check(const char *name, int *count) {
    const Type &type = *type_named(name);
    std::vector<u64> values[2];
    for (std::vector<u64> &list : values)
        while (list.size() < THREADS * ROUNDS)
            if (u64 bits = draw_value(type); std::fabs(value_of(type, bits)) < 8)
                list.push_back(bits);
    Buffer<Bits> x(std::vector<Bits>(values[0].begin(), values[0].end())),
        y(std::vector<Bits>(values[1].begin(), values[1].end()));
    int wrong = 0;
    for (bool scans : {false, true}) {
        std::vector<u64> expected = retrace(type, scans, values[0], values[1]);
        Buffer<Bits> out(expected.size());
        (scans ? damped_scan<T> : dot_product<T>)<<<1, THREADS>>>((T *)x.data, (T *)y.data,
                                                                  (T *)out.data);
        ++*count;
        if (!std::equal(expected.begin(), expected.end(), out.get().begin())) {
            std::printf("wrong: the %s in %s\n", scans ? "damped scan" : "dot product", name);
            wrong++;
        }
    }
    return wrong;
}

int check_kernels(int *count) {
    int wrong = check<__half, uint16_t>("f16", count);
    wrong += check<float, uint32_t>("f32", count);
    return wrong + check<double, uint64_t>("f64", count);
}
