/* Programs whose results vary with the schedule or do not, in each way that `exec` tells apart.
 * The first argument names one. They print nothing unless their name says so. */
#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <thread>

constexpr int BLOCKS = 16, THREADS = 64, N = BLOCKS * THREADS;

#define EVERY <<<BLOCKS, THREADS>>>

__device__ int place() {
    return blockIdx.x * blockDim.x + threadIdx.x;
}

template <class T> __global__ void fill(T *values) {
    values[place()] = T(1000) / T(place() + 3);
}

template <class T> __global__ void add_up(const T *values, T *sum) {
    atomicAdd(sum, values[place()]);
}

__global__ void add_in_shared(const float *values, float *sums) {
    __shared__ float sum;
    if (threadIdx.x == 0)
        sum = 0;
    __syncthreads();
    atomicAdd(&sum, values[place()]);
    __syncthreads();
    if (threadIdx.x == 0)
        sums[blockIdx.x] = sum;
}

__global__ void halve(const float *from, float *to) {
    *to = *from / 2;
}

__global__ void race(const int *values, int *sum) {
    *(volatile int *)sum = *(volatile int *)sum + values[place()];
}

__global__ void enqueue(int *queue, int *length) {
    queue[atomicAdd(length, 1)] = place();
}

__global__ void sort_queue(const int *queue, int *sorted) {
    sorted[queue[place()]] = queue[place()];
}

__global__ void number_from(int *values, int first) {
    values[place()] = first + place();
}

/* The first block to come raises the flag, for as many rounds as its number says. */
__global__ void settle(int *rounds, int *flag) {
    if (threadIdx.x == 0)
        atomicCAS(rounds, 0, blockIdx.x + 2);
    *flag = 1;
}

__global__ void count_down(int *rounds, int *flag) {
    *flag = --*rounds > 0;
}

__global__ void point_at(void **pointers, void *target) {
    pointers[2 * blockIdx.x] = target;
    pointers[2 * blockIdx.x + 1] = malloc(8);
}

__global__ void greet() {
    std::printf("block %d\n", blockIdx.x);
}

template <class T> T *zeros(int count = N, bool managed = false) {
    T *memory;
    managed ? cudaMallocManaged(&memory, count * sizeof(T))
            : cudaMalloc(&memory, count * sizeof(T));
    cudaMemset(memory, 0, count * sizeof(T));
    return memory;
}

template <class T> T fetch(const T *memory, int count = 1) {
    T host[N];
    cudaMemcpy(host, memory, count * sizeof(T), cudaMemcpyDeviceToHost);
    return host[0];
}

template <class T> T *filled() {
    T *values = zeros<T>();
    fill EVERY(values);
    return values;
}

template <class T> T *summed(bool managed = false) {
    T *sum = zeros<T>(1, managed);
    add_up EVERY(filled<T>(), sum);
    return sum;
}

static int *queued(bool managed = false) {
    int *queue = zeros<int>(N, managed);
    enqueue EVERY(queue, zeros<int>(1));
    return queue;
}

static int *sorted(bool managed = false) {
    int *result = zeros<int>(N, managed);
    sort_queue EVERY(queued(managed), result);
    return result;
}

static int *raced(bool managed = false) {
    int *sum = zeros<int>(1, managed);
    race EVERY(filled<int>(), sum);
    return sum;
}

static void two_streams(bool as_graph) {
    int *halves = zeros<int>(2 * N, true);
    int *sum = zeros<int>(1, true);
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    cudaGraphCreate(&graph, 0);
    for (int i = 0; i < 2; i++) {
        int *half = halves + i * N;
        int first = i * N;
        void *arguments[2][2] = {{&half, &first}, {&half, &sum}};
        void *kernels[2] = {(void *)number_from, (void *)add_up<int>};
        cudaGraphNode_t nodes[2];
        cudaStream_t stream;
        cudaStreamCreate(&stream);
        for (int k = 0; k < 2; k++) {
            cudaKernelNodeParams node = {kernels[k], BLOCKS, THREADS, 0, arguments[k]};
            as_graph ? cudaGraphAddKernelNode(&nodes[k], graph, nodes, k, &node)
                     : cudaLaunchKernel(kernels[k], BLOCKS, THREADS, arguments[k], 0, stream);
        }
    }
    cudaGraphInstantiate(&executable, graph);
    cudaGraphLaunch(executable, 0);
    cudaDeviceSynchronize();
    cudaGraphExecDestroy(executable);
    cudaGraphDestroy(graph);
}

static void two_threads() {
    auto work = [](int first) {
        int *values = zeros<int>();
        number_from EVERY(values, first);
        fetch(values, N);
    };
    std::thread other(work, 1);
    work(2);
    other.join();
}

static void polled() {
    int *rounds = zeros<int>(1);
    int *flag = zeros<int>(1);
    settle EVERY(rounds, flag);
    while (fetch(flag))
        count_down<<<1, 1>>>(rounds, flag);
}

static void unawaited() {
    int *values = zeros<int>();
    int host[N];
    cudaStream_t stream;
    cudaDeviceSynchronize();
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    number_from<<<BLOCKS, THREADS, 0, stream>>>(values, 1);
    cudaMemcpy(host, values, sizeof host, cudaMemcpyDeviceToHost);
}

static void floats_downstream() {
    float *half = zeros<float>(1);
    float *copy = zeros<float>(1);
    fetch(sorted(), N);
    cudaMemcpy(copy, summed<float>(), sizeof(float), cudaMemcpyDeviceToDevice);
    halve<<<1, 1>>>(copy, half);
    std::printf("%.9g\n", fetch(half));
}

static int nanoseconds() {
    timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (int)now.tv_nsec;
}

int main(int, char **argv) {
    const struct {
        const char *name;
        void (*run)();
    } programs[] = {
        {"floats", [] { summed<float>(); }},
        {"floats_fetched", [] { fetch(summed<float>()); }},
        {"floats_managed", [] { summed<float>(true); }},
        {"floats_printed", [] { std::printf("sum %.9g\n", fetch(summed<float>())); }},
        {"floats_printed_roughly", [] { std::printf("sum %.0f\n", fetch(summed<float>())); }},
        {"floats_left_behind", [] { fetch(filled<int>()), summed<float>(); }},
        {"floats_in_shared",
         [] { fetch(filled<int>()), add_in_shared EVERY(filled<float>(), zeros<float>()); }},
        {"floats_downstream", floats_downstream},
        {"doubles", [] { summed<double>(); }},
        {"integers", [] { summed<int>(); }},
        {"integers_fetched", [] { fetch(summed<int>()); }},
        {"race", [] { raced(); }},
        {"race_fetched", [] { fetch(raced()); }},
        {"race_managed", [] { raced(true); }},
        {"unawaited", unawaited},
        {"queue", [] { queued(); }},
        {"queue_fetched", [] { fetch(queued(), N), fetch(summed<int>()); }},
        {"sorted", [] { sorted(); }},
        {"sorted_fetched", [] { fetch(sorted(), N); }},
        {"sorted_managed", [] { sorted(true); }},
        {"streams", [] { two_streams(false); }},
        {"graph", [] { two_streams(true); }},
        {"threads", two_threads},
        {"polled", polled},
        {"pointers", [] { point_at<<<BLOCKS, 1>>>(zeros<void *>(N, true), zeros<int>(1, true)); }},
        {"greetings_printed", [] { greet<<<BLOCKS, 1>>>(); }},
        {"clock", [] { number_from EVERY(zeros<int>(), nanoseconds()); }},
        {"past_end", [] { fill EVERY(zeros<int>(N - 1)); }},
        {"refused", [] { fetch(filled<int>()), fill<<<1, 2048>>>(zeros<int>()); }},
        {"no_launch", [] { std::printf("%d\n", fetch(zeros<int>())); }},
    };
    for (const auto &program : programs)
        if (std::strcmp(program.name, argv[1]) == 0) {
            program.run();
            return cudaDeviceSynchronize();
        }
    return 11;
}
