/* What the test programs share. Each checks its own results against the host's arithmetic, so it
 * also runs on hardware. */
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <string>
#include <vector>

#define EXPECT(condition)                                                                          \
    ((condition)                                                                                   \
         ? (void)0                                                                                 \
         : (std::printf("wrong: %s:%d: %s\n", __FILE__, __LINE__, #condition), std::exit(10)))
#define OK(...) EXPECT((__VA_ARGS__) == cudaSuccess)

/* Device memory, never written unless it starts as a copy. */
template <class T> struct Buffer {
    T *data = nullptr;
    size_t count;

    explicit Buffer(size_t n) : count(n) {
        OK(cudaMalloc(&data, n * sizeof(T)));
    }
    explicit Buffer(const std::vector<T> &host) : Buffer(host.size()) {
        OK(cudaMemcpy(data, host.data(), count * sizeof(T), cudaMemcpyHostToDevice));
    }
    Buffer(const Buffer &) = delete;
    ~Buffer() {
        cudaFree(data);
    }
    std::vector<T> get() const {
        std::vector<T> host(count);
        OK(cudaGetLastError());
        OK(cudaMemcpy(host.data(), data, count * sizeof(T), cudaMemcpyDeviceToHost));
        return host;
    }
};

/* Whole numbers from 0 to limit - 1, whose sums are exact in any order. */
template <class T> std::vector<T> numbers(size_t count, uint32_t limit, uint64_t seed = 1) {
    std::vector<T> values(count);
    for (T &value : values) {
        seed = seed * 6364136223846793005ULL + 1442695040888963407ULL;
        value = T((seed >> 32) % limit);
    }
    return values;
}

template <class T> T total(const std::vector<T> &values) {
    return std::accumulate(values.begin(), values.end(), T(0));
}

/* CUB's two calls: the first asks for the size of the workspace. */
template <class Call> void with_workspace(Call call) {
    size_t bytes = 0;
    OK(call(nullptr, bytes));
    Buffer<char> workspace(bytes);
    OK(call(workspace.data, bytes));
    OK(cudaDeviceSynchronize());
}

struct Program {
    const char *name;
    void (*run)();
};

/* Runs the program that the first argument names, or all of them. */
template <size_t N> int run_programs(const Program (&programs)[N], int argc, char **argv) {
    int ran = 0;
    for (const Program &program : programs)
        if (argc < 2 || std::string(argv[1]) == program.name) {
            program.run();
            OK(cudaDeviceSynchronize());
            std::printf("ok %s\n", program.name);
            ran++;
        }
    return ran ? 0 : 11;
}

#define PROGRAM(name)                                                                              \
    Program {                                                                                      \
#name, name                                                                                \
    }
#define MAIN(...)                                                                                  \
    int main(int argc, char **argv) {                                                              \
        const Program programs[] = {__VA_ARGS__};                                                  \
        return run_programs(programs, argc, argv);                                                 \
    }
