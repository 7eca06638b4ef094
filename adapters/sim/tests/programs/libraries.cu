/* CUB's device-wide algorithms and Thrust's, unmodified, on sizes with partial last tiles. */
#include "adapters/sim/tests/programs/harness.cuh"

#include <cub/cub.cuh>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <thrust/transform_reduce.h>

#define CUB(algorithm, ...)                                                                        \
    with_workspace([&](void *w, size_t &bytes) { return cub::algorithm(w, bytes, __VA_ARGS__); })

constexpr int N = 30011;

static std::vector<int> runs_of_keys() {
    std::vector<int> keys = numbers<int>(N, 40);
    for (int i = 0, key = 0; i < N; i++)
        keys[i] = key += keys[i] == 0 && (i < 3000 || i > 20000);
    return keys;
}

static void cub_reduce() {
    for (int n : {1, 777, N}) {
        auto values = numbers<float>(n, 100);
        Buffer<float> in(values), sum(1), largest(1);
        Buffer<int> place(1);
        CUB(DeviceReduce::Sum, in.data, sum.data, n);
        CUB(DeviceReduce::ArgMax, in.data, largest.data, place.data, n);
        EXPECT(sum.get()[0] == total(values));
        EXPECT(place.get()[0] == std::max_element(values.begin(), values.end()) - values.begin());
    }
}

static void cub_segmented_reduce() {
    auto values = numbers<double>(N, 100);
    std::vector<int> offsets = {0, 0, 1, 34, 34, 5000, N};
    Buffer<double> in(values), out(6);
    Buffer<int> at(offsets);
    CUB(DeviceSegmentedReduce::Sum, in.data, out.data, 6, at.data, at.data + 1);
    for (int s = 0; s < 6; s++)
        EXPECT(out.get()[s] ==
               std::accumulate(&values[offsets[s]], values.data() + offsets[s + 1], 0.0));
}

static void cub_scan() {
    auto values = numbers<float>(N, 100);
    Buffer<float> in(values), out(N);
    CUB(DeviceScan::InclusiveSum, in.data, out.data, N);
    std::partial_sum(values.begin(), values.end(), values.begin());
    EXPECT(out.get() == values);
}

static void cub_radix_sort() {
    for (int n : {300, N}) {
        auto keys = numbers<unsigned>(n, 4000000000U);
        std::vector<int> places(n);
        std::iota(places.begin(), places.end(), 0);
        Buffer<unsigned> in(keys), out(n);
        Buffer<int> from(places), to(n);
        CUB(DeviceRadixSort::SortPairs, in.data, out.data, from.data, to.data, n);
        std::stable_sort(places.begin(), places.end(),
                         [&](int a, int b) { return keys[a] < keys[b]; });
        EXPECT(to.get() == places);
    }
}

struct Odd {
    __host__ __device__ bool operator()(int value) const {
        return value % 2;
    }
};

static void cub_select() {
    auto values = numbers<int>(N, 1000);
    Buffer<int> in(values), out(N), count(1);
    CUB(DeviceSelect::If, in.data, out.data, count.data, N, Odd());
    std::vector<int> expected, got = out.get();
    std::copy_if(values.begin(), values.end(), std::back_inserter(expected), Odd());
    got.resize(count.get()[0]);
    EXPECT(got == expected);
}

static void cub_histogram() {
    auto values = numbers<float>(N, 64);
    Buffer<float> in(values);
    Buffer<int> bins(16);
    CUB(DeviceHistogram::HistogramEven, in.data, bins.data, 17, 0.0F, 64.0F, N);
    std::vector<int> expected(16);
    for (float value : values)
        expected[int(value) / 4]++;
    EXPECT(bins.get() == expected);
}

static void cub_run_length_encode() {
    auto keys = runs_of_keys();
    Buffer<int> in(keys), unique(N), lengths(N), count(1);
    CUB(DeviceRunLengthEncode::Encode, in.data, unique.data, lengths.data, count.data, N);
    std::vector<int> expected(keys.back() - keys[0] + 1), got = lengths.get();
    for (int key : keys)
        expected[key - keys[0]]++;
    got.resize(count.get()[0]);
    EXPECT(got == expected);
}

static void thrust_reduce_by_key() {
    auto keys = runs_of_keys();
    auto values = numbers<double>(N, 100);
    thrust::device_vector<int> device_keys(keys), unique(N);
    thrust::device_vector<double> in(values), out(N);
    auto ends = thrust::reduce_by_key(device_keys.begin(), device_keys.end(), in.begin(),
                                      unique.begin(), out.begin());
    std::vector<double> expected(keys.back() - keys[0] + 1), got(ends.second - out.begin());
    for (int i = 0; i < N; i++)
        expected[keys[i] - keys[0]] += values[i];
    thrust::copy(out.begin(), ends.second, got.begin());
    EXPECT(got == expected);
}

struct ByLastDigits {
    __host__ __device__ bool operator()(int a, int b) const {
        return a % 100 != b % 100 ? a % 100 < b % 100 : a < b;
    }
};

/* A radix sort, and with a comparison a merge sort. */
static void thrust_sort() {
    auto values = numbers<int>(N, 1000000);
    std::vector<int> got(N);
    thrust::device_vector<int> device(values);
    thrust::sort(device.begin(), device.end());
    thrust::copy(device.begin(), device.end(), got.begin());
    std::sort(values.begin(), values.end());
    EXPECT(got == values);
    thrust::sort(device.begin(), device.end(), ByLastDigits());
    thrust::copy(device.begin(), device.end(), got.begin());
    std::sort(values.begin(), values.end(), ByLastDigits());
    EXPECT(got == values);
}

struct Square {
    __host__ __device__ long long operator()(int value) const {
        return 1LL * value * value;
    }
};

static void thrust_transform_reduce() {
    auto values = numbers<int>(N, 1000000);
    thrust::device_vector<int> device(values);
    EXPECT(thrust::transform_reduce(device.begin(), device.end(), Square(), 0LL,
                                    cuda::std::plus<>()) ==
           std::inner_product(values.begin(), values.end(), values.begin(), 0LL, std::plus<>(),
                              std::multiplies<long long>()));
}

MAIN(PROGRAM(cub_reduce), PROGRAM(cub_segmented_reduce), PROGRAM(cub_scan), PROGRAM(cub_radix_sort),
     PROGRAM(cub_select), PROGRAM(cub_histogram), PROGRAM(cub_run_length_encode),
     PROGRAM(thrust_reduce_by_key), PROGRAM(thrust_sort), PROGRAM(thrust_transform_reduce))
