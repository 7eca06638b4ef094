/* Programs with one bug each, and a few that only look as if they had one. A comment that starts
 * with @ marks the line that the finding must name. */
#include "adapters/sim/tests/programs/harness.cuh"

#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda_pipeline.h>

#include <atomic>
#include <cassert>
#include <thread>

#pragma nv_diag_suppress static_var_with_dynamic_init

/* Gives a kernel 64 zeroed values, and fetches them afterwards. */
static std::vector<int> run(void (*kernel)(int *), int blocks = 1, int threads = 64,
                            int shared = 0) {
    Buffer<int> values(std::vector<int>(64));
    kernel<<<blocks, threads, shared>>>(values.data);
    return values.get();
}

#define KERNEL(name, ...)                                                                          \
    __global__ void name##_kernel(int *values);                                                    \
    static void name() {                                                                           \
        run(name##_kernel, ##__VA_ARGS__);                                                         \
    }                                                                                              \
    __global__ void name##_kernel(int *values)

KERNEL(past_end) {
    values[threadIdx.x + 1] = 1; /* @past_end */
}

KERNEL(before_start) {
    values[0] = values[int(threadIdx.x) - 1]; /* @before_start */
}

KERNEL(past_shared) {
    __shared__ int first[64], second[64];
    first[threadIdx.x] = second[threadIdx.x] = values[0];
    __syncthreads();
    values[threadIdx.x] = first[threadIdx.x + 1]; /* @past_shared */
    values[threadIdx.x] += second[63 - threadIdx.x];
}

KERNEL(past_dynamic_shared, 1, 64, 64) {
    extern __shared__ int bytes_not_values[];
    bytes_not_values[threadIdx.x] = values[0]; /* @past_dynamic_shared */
}

KERNEL(past_local) {
    int own[8];
    for (int i = 0; i < 8; i++)
        own[i] = values[i];
    values[threadIdx.x] = own[threadIdx.x]; /* @past_local */
}

__constant__ int constants[4];

KERNEL(past_constant) {
    values[threadIdx.x] = constants[threadIdx.x]; /* @past_constant */
}

KERNEL(misaligned, 1, 1) {
    *reinterpret_cast<double *>(values + 1) = 1; /* @misaligned */
}

__global__ void increment(int *values) {
    (*values)++; /* @use_after_free @freed_in_stream @host_pointer @null_pointer @never_cleared */
}

static void use_after_free() {
    int *stale = Buffer<int>(64).data;
    Buffer<int> successor(64);
    increment<<<1, 1>>>(stale);
}

static void freed_in_stream() {
    int *values;
    OK(cudaMallocAsync(&values, 4, 0));
    OK(cudaFreeAsync(values, 0));
    increment<<<1, 1>>>(values);
}

static void freed_in_graph() {
    int *values;
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    OK(cudaStreamCreate(&stream));
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(cudaMallocAsync(&values, 4, stream));
    OK(cudaFreeAsync(values, stream));
    increment<<<1, 1, 0, stream>>>(values);
    OK(cudaStreamEndCapture(stream, &graph));
    OK(cudaGraphInstantiate(&executable, graph));
    OK(cudaGraphLaunch(executable, stream));
}

static void far_past_end() {
    Buffer<int> first(1024), second(1024), third(1024);
    increment<<<1, 1>>>(first.data + (1 << 19));
}

static void double_free() {
    cudaFree(Buffer<int>(64).data);
}

static void host_pointer() {
    int value = 0;
    increment<<<1, 1>>>(&value);
}

static void null_pointer() {
    increment<<<1, 1>>>(nullptr);
}

static void copy_too_long() {
    int host[65];
    cudaMemcpy(host, Buffer<int>(64).data, sizeof host, cudaMemcpyDeviceToHost);
}

static void never_cleared() {
    Buffer<int> values(64);
    increment<<<1, 1>>>(values.data);
    values.get();
}

KERNEL(unwritten_shared) {
    __shared__ int tile[64];
    if (threadIdx.x < 60)
        tile[threadIdx.x] = values[0];
    __syncthreads();
    values[threadIdx.x] = 2 * tile[63 - threadIdx.x]; /* @unwritten_shared */
}

KERNEL(unwritten_half) {
    __shared__ volatile unsigned short halves[128];
    halves[2 * threadIdx.x] = 1;
    if (threadIdx.x != 9)
        halves[2 * threadIdx.x + 1] = 1;
    __syncthreads();
    values[threadIdx.x] =
        reinterpret_cast<volatile int *>(halves)[threadIdx.x] >> 16; /* @unwritten_half */
}

KERNEL(every_other_unwritten) {
    __shared__ volatile int tile[64];
    if (threadIdx.x % 2 == 0)
        tile[threadIdx.x] = 1;
    __syncthreads();
    values[threadIdx.x] = tile[threadIdx.x]; /* @every_other_unwritten */
}

KERNEL(unwritten_index) {
    __shared__ volatile int places[64];
    values[places[threadIdx.x] & 63] = 1; /* @unwritten_index */
}

KERNEL(unwritten_printed, 1, 1) {
    __shared__ volatile int cell;
    printf("%d\n", cell); /* @unwritten_printed */
}

KERNEL(shuffle_from_nobody, 1, 20) {
    values[threadIdx.x] = __shfl_down_sync(0xfffff, values[0], 4); /* @shuffle_from_nobody */
}

KERNEL(copy_not_awaited) {
    __shared__ int tile[64];
    __pipeline_memcpy_async(&tile[threadIdx.x], &values[threadIdx.x], 4);
    __pipeline_commit();
    __syncthreads();
    values[threadIdx.x] = tile[63 - threadIdx.x]; /* @copy_not_awaited */
}

KERNEL(barrier_in_branch) {
    if (threadIdx.x < 40)
        __syncthreads(); /* @barrier_in_branch */
    values[threadIdx.x] = 1;
}

KERNEL(two_barriers) {
    if (threadIdx.x < 32) {
        values[0] = 1;
        __syncthreads(); /* @two_barriers */
        atomicAdd(values, 1);
    } else {
        __syncthreads();
    }
}

KERNEL(barrier_in_uneven_loop) {
    for (int i = threadIdx.x; i < 100; i += 64) {
        atomicAdd(values, 1);
        __syncthreads(); /* @barrier_in_uneven_loop */
    }
    values[threadIdx.x] = 1;
}

KERNEL(barrier_in_tree, 1, 128) {
    __shared__ int tile[128];
    tile[threadIdx.x] = values[0];
    __syncthreads();
#pragma unroll 1
    for (unsigned half = blockDim.x / 2; half; half /= 2)
        if (threadIdx.x < half) {
            tile[threadIdx.x] += tile[threadIdx.x + half];
            __syncthreads(); /* @barrier_in_tree */
        }
    if (threadIdx.x == 0)
        values[0] = tile[0];
}

KERNEL(shuffle_in_branch) {
    if (threadIdx.x % 2)
        values[threadIdx.x] = __shfl_xor_sync(0xffffffff, threadIdx.x, 2); /* @shuffle_in_branch */
    __syncthreads();
}

KERNEL(flag_never_set, 3) {
    while (!*static_cast<volatile int *>(values)) /* @flag_never_set */
        continue;
}

KERNEL(lock_never_released, 2) {
    while (atomicCAS(values, 0, 1)) /* @lock_never_released */
        __nanosleep(10);
}

KERNEL(polls_counted, 1, 1) {
    int polls = 0;
    while (!*static_cast<volatile int *>(values)) /* @polls_counted */
        polls++;
    values[1] = polls;
}

KERNEL(block_waits_together) {
    while (!__syncthreads_or(threadIdx.x == 0 && atomicAdd(values, 0))) /* @block_waits_together */
        continue;
}

/* More blocks than a T4 holds at a time. */
KERNEL(grid_too_large, 41, 1024) {
    if (threadIdx.x == 0)
        for (atomicAdd(values, 1); atomicAdd(values, 0) < gridDim.x;) /* @grid_too_large */
            continue;
    __syncthreads();
}

KERNEL(too_few_arrivals) {
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    if (threadIdx.x == 0)
        init(&barrier, 65);
    __syncthreads();
    barrier.arrive_and_wait();
}

KERNEL(endless_work, 1, 1) {
    while (atomicAdd(values, 2) != 1)
        continue;
}

__global__ void insist(int n) {
    assert(threadIdx.x < n); /* @failed_assertion */
}

static void failed_assertion() {
    insist<<<1, 8>>>(7);
    std::printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
    std::exit(0);
}

KERNEL(trap) {
    if (threadIdx.x == 5)
        asm volatile("trap;"); /* @trap */
}

/* What the simulator lacks. */

KERNEL(tensor_cores) {
    int a = values[0], b = values[1];
    asm volatile("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0, %1}, {%0}, {%1}, {%0, %1};"
                 : "+r"(a), "+r"(b));
    values[0] = a + b;
}

static void texture_array() {
    cudaArray_t array;
    cudaChannelFormatDesc format = {32, 0, 0, 0, cudaChannelFormatKindFloat};
    cudaMallocArray(&array, &format, 16);
}

static void launch_refused() {
    increment<<<1, 1>>>(Buffer<int>(std::vector<int>(1)).data);
    increment<<<1, 1025>>>(nullptr);
    std::exit(0);
}

/* Races, which print their answers. */

__global__ void rotate_twice(int *values) {
    __shared__ int tile[64];
    tile[threadIdx.x] = 0;
    __syncthreads();
    tile[threadIdx.x] = 1;
    values[threadIdx.x] = tile[63 - threadIdx.x];
}

static void missing_barrier() {
    std::printf("%d of 64\n", total(run(rotate_twice)));
}

__global__ void count_plainly(int *values) {
    __shared__ volatile int count;
    count = 0;
    __syncthreads();
    if (threadIdx.x % 32 == 0)
        count += 1;
    __syncthreads();
    values[0] = count;
}

static void plain_sum() {
    std::printf("%d of 4\n", run(count_plainly, 1, 128)[0]);
}

__global__ void add_from_afar(int *values) {
    if (threadIdx.x == 0 && blockIdx.x % 100 == 0)
        *values += 1;
}

static void plain_sum_of_far_blocks() {
    std::printf("%d of 2\n", run(add_from_afar, 200, 32)[0]);
}

__global__ void append(int *log, int digit) {
    for (int i = 0; i < 4; i++)
        log[1 + atomicAdd(log, 1)] = digit;
}

static void unordered_streams() {
    Buffer<int> log(std::vector<int>(9));
    for (int digit : {1, 2}) {
        cudaStream_t stream;
        OK(cudaStreamCreate(&stream));
        append<<<1, 1, 0, stream>>>(log.data, digit);
    }
    for (int digit : log.get())
        std::printf("%d", digit);
    std::printf("\n");
}

/* These are correct. */

KERNEL(unwritten_but_discarded) {
    __shared__ volatile int tile[64];
    if (threadIdx.x < 10)
        tile[threadIdx.x] = 1;
    __syncthreads();
    int value = tile[threadIdx.x];
    values[threadIdx.x] = threadIdx.x < 10 ? 3 * value : 0;
}

struct Padded {
    int key;
    double value;
};

struct Fields {
    unsigned low : 3, high : 13, rest : 16;
};

__global__ void fill_piecemeal(Padded *pairs, Fields *fields) {
    __shared__ Padded staged[32];
    staged[threadIdx.x].key = fields[threadIdx.x].low = threadIdx.x % 8;
    staged[threadIdx.x].value = fields[threadIdx.x].high = 5;
    fields[threadIdx.x].rest = 0;
    __syncthreads();
    memcpy(&pairs[threadIdx.x], &staged[31 - threadIdx.x], sizeof(Padded));
}

static void padding_and_bit_fields() {
    Buffer<Padded> pairs(32);
    Buffer<Fields> fields(32);
    fill_piecemeal<<<1, 32>>>(pairs.data, fields.data);
    EXPECT(pairs.get()[0].key == 7 && fields.get()[3].low == 3 && fields.get()[3].high == 5);
}

__global__ void count_bytes(char *bytes) {
    cuda::atomic_ref<char, cuda::thread_scope_device>(bytes[threadIdx.x % 5]).fetch_add(1);
}

static void atomic_on_last_byte() {
    Buffer<char> bytes(std::vector<char>(5));
    count_bytes<<<1, 30>>>(bytes.data);
    EXPECT(bytes.get()[4] == 6);
}

static void pool_is_reused() {
    for (int round = 0; round < 100; round++) {
        int *values;
        OK(cudaMallocAsync(&values, size_t(1) << 30, 0));
        OK(cudaMemsetAsync(values, 0, 4, 0));
        increment<<<1, 1>>>(values);
        OK(cudaFreeAsync(values, 0));
    }
}

static void host_function_waits_for_host() {
    static std::atomic<bool> open;
    OK(cudaLaunchHostFunc(
        0,
        [](void *) {
            while (!open)
                std::this_thread::yield();
        },
        nullptr));
    EXPECT(cudaStreamQuery(0) == cudaErrorNotReady);
    open = true;
}

KERNEL(early_return) {
    if (threadIdx.x >= 40)
        return;
    values[threadIdx.x] = 1;
    __syncthreads();
    atomicAdd(values + 63, values[39 - threadIdx.x]);
}

KERNEL(bounded_polling) {
    int polls = 0;
    while (polls < 30000 && !*static_cast<volatile int *>(values))
        polls++;
    values[1] = polls;
}

KERNEL(waits_for_the_clock) {
    for (long long start = clock64(); clock64() - start < 5000000;)
        continue;
    values[0] = 1;
}

KERNEL(long_computation, 1, 32) {
    unsigned state = threadIdx.x;
    for (int i = 0; i < 2000000; i++)
        state = state * state + 12345 + i;
    values[threadIdx.x] = state;
}

__global__ void answer(volatile int *flags) {
    while (!flags[0])
        continue;
    flags[1] = 1;
}

static void host_and_kernel_talk() {
    int *flags;
    OK(cudaMallocHost(&flags, 8));
    flags[0] = flags[1] = 0;
    answer<<<1, 1>>>(flags);
    flags[0] = 1;
    while (!static_cast<volatile int *>(flags)[1])
        std::this_thread::yield();
}

static void thread_releases_kernel() {
    int *flags;
    OK(cudaMallocHost(&flags, 8));
    flags[0] = 0;
    answer<<<1, 1>>>(flags);
    std::thread releaser([&] {
        std::this_thread::sleep_for(std::chrono::milliseconds(200));
        flags[0] = 1;
    });
    OK(cudaDeviceSynchronize());
    releaser.join();
}

MAIN(PROGRAM(past_end), PROGRAM(before_start), PROGRAM(past_shared), PROGRAM(past_dynamic_shared),
     PROGRAM(past_local), PROGRAM(past_constant), PROGRAM(misaligned), PROGRAM(use_after_free),
     PROGRAM(freed_in_stream), PROGRAM(double_free), PROGRAM(host_pointer), PROGRAM(null_pointer),
     PROGRAM(copy_too_long), PROGRAM(never_cleared), PROGRAM(unwritten_shared),
     PROGRAM(unwritten_index), PROGRAM(unwritten_printed), PROGRAM(shuffle_from_nobody),
     PROGRAM(copy_not_awaited), PROGRAM(barrier_in_branch), PROGRAM(two_barriers),
     PROGRAM(barrier_in_uneven_loop), PROGRAM(shuffle_in_branch), PROGRAM(flag_never_set),
     PROGRAM(lock_never_released), PROGRAM(polls_counted), PROGRAM(block_waits_together),
     PROGRAM(grid_too_large), PROGRAM(too_few_arrivals), PROGRAM(endless_work),
     PROGRAM(failed_assertion), PROGRAM(trap), PROGRAM(tensor_cores), PROGRAM(texture_array),
     PROGRAM(launch_refused), PROGRAM(missing_barrier), PROGRAM(plain_sum),
     PROGRAM(unordered_streams), PROGRAM(unwritten_but_discarded), PROGRAM(early_return),
     PROGRAM(unwritten_half), PROGRAM(every_other_unwritten), PROGRAM(barrier_in_tree),
     PROGRAM(freed_in_graph), PROGRAM(far_past_end), PROGRAM(plain_sum_of_far_blocks),
     PROGRAM(padding_and_bit_fields), PROGRAM(atomic_on_last_byte), PROGRAM(pool_is_reused),
     PROGRAM(host_function_waits_for_host), PROGRAM(bounded_polling), PROGRAM(waits_for_the_clock),
     PROGRAM(long_computation), PROGRAM(host_and_kernel_talk), PROGRAM(thread_releases_kernel))
