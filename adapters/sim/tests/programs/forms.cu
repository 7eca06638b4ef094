/* Drives the simulator's quick ways. The test that builds it supplies DRAWN, a list of kernels. */
#include "adapters/sim/tests/programs/harness.cuh"

constexpr int SCRATCH_BYTES = 4096, WORDS = 16, MOST_RESULTS = 512, MOST_THREADS = 128;

/* The body gets a thread's place for results, global and shared scratch, and drawn words. */
#define KERNEL(name, body)                                                                         \
    __global__ void name(uint64_t *results, char *scratch, const uint64_t *words, int written) {   \
        __shared__ __align__(16) unsigned tile[SCRATCH_BYTES / 4];                                 \
        int threads = blockDim.x * blockDim.y, own = threadIdx.y * blockDim.x + threadIdx.x;       \
        for (int i = own; i < written / 4; i += threads)                                           \
            tile[i] = i / 40;                                                                      \
        __syncthreads();                                                                           \
        asm volatile(body::"l"(results + blockIdx.x * threads + own), "l"(scratch),                \
                     "r"(unsigned(__cvta_generic_to_shared(tile))), "l"(words)                     \
                     : "memory");                                                                  \
    }

/* Prints a hash of all that a kernel has computed. */
static void run(void (*kernel)(uint64_t *, char *, const uint64_t *, int), char **argv) {
    std::vector<uint64_t> drawn(WORDS);
    for (int i = 0; i < WORDS; i++)
        drawn[i] = std::strtoull(argv[3 + i], nullptr, 0);
    int written = std::atoi(argv[2]);
    Buffer<uint64_t> words(drawn), results(std::vector<uint64_t>(MOST_RESULTS * MOST_THREADS));
    Buffer<uint64_t> scratch(SCRATCH_BYTES / 8);
    OK(cudaMemcpy(scratch.data, numbers<unsigned>(SCRATCH_BYTES / 4, 3).data(), written,
                  cudaMemcpyHostToDevice));
    kernel<<<2, dim3(std::atoi(argv[0]), std::atoi(argv[1]))>>>(
        results.data, reinterpret_cast<char *>(scratch.data), words.data, written);
    uint64_t hash = 0;
    for (const auto &part : {results.get(), scratch.get()})
        for (uint64_t word : part)
            hash = (hash ^ hash >> 29 ^ word) * 0x9e3779b97f4a7c15;
    std::printf("%016llx\n", static_cast<unsigned long long>(hash));
}

/* What is not written: a word, all that the warp would store along with it, or a word that is
 * overwritten with one that never was. */
enum Hole { WORD, STRIPE, SPOILT };

struct Access {
    int shared, stores, first, step, swap, hole, kind;
    unsigned lanes;
};

/* All of 1,024 bytes but those at `hole` are written, and then the lanes access them. */
template <class T> __global__ void reach(T *global, T *out, Access a) {
    __shared__ T tile[1024 / sizeof(T)];
    int lane = threadIdx.x, hole = a.hole / int(sizeof(T));
    for (int i = lane; i < 1024 / sizeof(T); i += 32)
        if (a.kind == SPOILT || (a.kind == WORD ? i != hole : i / 32 != hole / 32))
            tile[i] = global[i] = i;
    __syncthreads();
    if (a.kind == SPOILT && hole < 1024 / sizeof(T))
        tile[hole] = global[hole] = out[0];
    /* Brings the whole shadow up to date, for the launch that gets this memory next. */
    if (!a.lanes)
        atomicOr(reinterpret_cast<unsigned *>(tile), 0);
    __syncthreads();
    int offset = a.first + (lane ^ a.swap) * a.step;
    auto in_tile = reinterpret_cast<volatile T *>(reinterpret_cast<char *>(tile) + offset);
    auto in_global = reinterpret_cast<volatile T *>(reinterpret_cast<char *>(global) + offset);
    if (!(a.lanes >> lane & 1))
        out[lane] = 0;
    else if (!a.stores)
        out[lane] = a.shared ? *in_tile : *in_global;
    else if (a.shared)
        out[lane] = *in_tile = 1;
    else
        out[lane] = *in_global = 1;
}

template <class T> static void reach_with(char **argv) {
    auto at = [&](int i) { return int(std::atoll(argv[i])); };
    Buffer<T> global(1024 / sizeof(T)), earlier(global.count), out(32);
    reach<<<1, 32>>>(earlier.data, earlier.data, Access{.hole = 4096});
    reach<<<1, 32>>>(global.data, out.data,
                     Access{at(0), at(1), at(2), at(3), at(4), at(5), at(6), unsigned(at(7))});
    std::printf("%llu\n", static_cast<unsigned long long>(total(out.get())));
}

#include DRAWN

int main(int, char **argv) {
    if (std::string(argv[1]) == "4")
        reach_with<unsigned>(argv + 2);
    else if (std::string(argv[1]) == "8")
        reach_with<uint64_t>(argv + 2);
    else
        run(kernels[std::atoi(argv[2])], argv + 3);
}
