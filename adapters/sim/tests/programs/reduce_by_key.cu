/* The experiments of NVIDIA/cccl issue 9995: CUB's ReduceByKey, many times on one input.
 *
 *     reduce_by_key REPETITIONS KEYS VALUES
 *
 * The files hold raw u64 keys and f64 values. It prints each first aggregate that came out, with
 * how often it did. */
#include "adapters/sim/tests/programs/harness.cuh"

#include <cub/device/device_reduce.cuh>

#include <map>

struct Add {
    __device__ double operator()(double a, double b) const {
        return a + b;
    }
};

template <class T> static std::vector<T> read_file(const char *path) {
    std::vector<T> values;
    FILE *file = std::fopen(path, "rb");
    EXPECT(file);
    for (T value; std::fread(&value, sizeof value, 1, file) == 1;)
        values.push_back(value);
    std::fclose(file);
    return values;
}

int main(int argc, char **argv) {
    EXPECT(argc == 4);
    Buffer<uint64_t> keys(read_file<uint64_t>(argv[2])), unique(keys.count);
    Buffer<double> values(read_file<double>(argv[3])), sums(keys.count);
    Buffer<int> runs(1);
    std::map<unsigned long long, int> patterns;
    for (int left = std::atoi(argv[1]); left > 0; left--) {
        with_workspace([&](void *workspace, size_t &bytes) {
            return cub::DeviceReduce::ReduceByKey(workspace, bytes, keys.data, unique.data,
                                                  values.data, sums.data, runs.data, Add(),
                                                  int(keys.count));
        });
        unsigned long long first;
        OK(cudaMemcpy(&first, sums.data, sizeof first, cudaMemcpyDeviceToHost));
        patterns[first]++;
    }
    for (auto [bits, count] : patterns)
        std::printf("0x%016llx %d\n", bits, count);
}
