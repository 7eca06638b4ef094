/* Cooperative groups, named barriers, asynchronous copies and libcu++. */
#include "adapters/sim/tests/programs/harness.cuh"

#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda/ptx>

#pragma nv_diag_suppress static_var_with_dynamic_init

namespace cg = cooperative_groups;
using Barrier = cuda::barrier<cuda::thread_scope_block>;

__global__ void sum_twice(const int *values, int *sums) {
    cg::grid_group grid = cg::this_grid();
    auto tile = cg::tiled_partition<32>(cg::this_thread_block());
    int sum = cg::reduce(tile, values[grid.thread_rank()], cg::plus<int>());
    if (tile.thread_rank() == 0)
        atomicAdd(&sums[0], sum);
    grid.sync();
    if (threadIdx.x == 0)
        atomicAdd(&sums[1], sums[0]);
}

static void grid_sync() {
    auto values = numbers<int>(70 * 64, 100);
    Buffer<int> in(values), sums(std::vector<int>(2));
    void *arguments[] = {&in.data, &sums.data};
    OK(cudaLaunchCooperativeKernel((void *)sum_twice, 70, 64, arguments));
    EXPECT(sums.get()[1] == 70 * total(values));
}

__global__ void use_groups(int *out) {
    __shared__ cg::block_tile_memory<128> memory;
    cg::thread_block block = cg::this_thread_block(memory);
    int t = block.thread_rank();
    out[t] = cg::inclusive_scan(cg::tiled_partition<8>(block), t);
    out[128 + t] = cg::reduce(cg::tiled_partition<64>(block), t, cg::greater<int>());
    auto alike = cg::labeled_partition(cg::tiled_partition<32>(block), t % 3);
    out[256 + t] = cg::reduce(alike, float(t), cg::plus<float>());
    out[384 + t] =
        __syncthreads_count(t % 5 == 0) + __syncthreads_and(t < 127) + __syncthreads_or(t == 9);
}

static void groups() {
    Buffer<int> out(512);
    use_groups<<<1, 128>>>(out.data);
    auto got = out.get();
    for (int t = 0; t < 128; t++) {
        int alike = 0;
        for (int other = t / 32 * 32; other < t / 32 * 32 + 32; other++)
            alike += other % 3 == t % 3 ? other : 0;
        EXPECT(got[t] == (t / 8 * 8 + t) * (t % 8 + 1) / 2 && got[128 + t] == (t | 63));
        EXPECT(got[256 + t] == alike && got[384 + t] == 27);
    }
}

/* The two halves of a warp meet at different instructions. */
__global__ void exchange_across_branches(int *out) {
    int t = threadIdx.x;
    if (t % 2)
        out[t] = __shfl_xor_sync(0xffffffff, 100 + t, 1);
    else
        out[t] = -__shfl_xor_sync(0xffffffff, 2 * t, 1);
}

static void divergent_shuffle() {
    Buffer<int> out(32);
    exchange_across_branches<<<1, 32>>>(out.data);
    auto got = out.get();
    for (int t = 0; t < 32; t++)
        EXPECT(got[t] == (t % 2 ? 2 * (t - 1) : -(101 + t)));
}

__global__ void hand_over(int *out) {
    __shared__ int slot[32];
    int lane = threadIdx.x % 32, sum = 0;
    for (int round = 0; round < 5; round++)
        if (threadIdx.x < 32) {
            slot[lane] = round * lane;
            asm volatile("bar.arrive 1, 64; bar.sync 2, 64;" ::: "memory");
        } else {
            asm volatile("bar.sync 1, 64;" ::: "memory");
            out[lane] = sum += slot[31 - lane];
            asm volatile("bar.arrive 2, 64;" ::: "memory");
        }
}

static void producer_and_consumer() {
    Buffer<int> out(32);
    hand_over<<<1, 64>>>(out.data);
    EXPECT(out.get()[1] == 300);
}

/* Each of these kernels reverses four tiles of 64 values, through shared memory. */
static void expect_reversed(void (*kernel)(const int *, int *)) {
    auto values = numbers<int>(256, 1000);
    Buffer<int> in(values), out(256);
    kernel<<<1, 64>>>(in.data, out.data);
    for (int tile = 0; tile < 256; tile += 64)
        std::reverse(values.begin() + tile, values.begin() + tile + 64);
    EXPECT(out.get() == values);
}

__global__ void with_pipeline(const int *in, int *out) {
    __shared__ int stages[2][64];
    auto pipeline = cuda::make_pipeline();
    for (int tile = 0, fetched = 0; tile < 4; tile++) {
        for (; fetched < 4 && fetched < tile + 2; fetched++) {
            pipeline.producer_acquire();
            cuda::memcpy_async(&stages[fetched % 2][threadIdx.x], &in[fetched * 64 + threadIdx.x],
                               sizeof(int), pipeline);
            pipeline.producer_commit();
        }
        pipeline.consumer_wait();
        __syncthreads();
        out[tile * 64 + threadIdx.x] = stages[tile % 2][63 - threadIdx.x];
        __syncthreads();
        pipeline.consumer_release();
    }
}

__global__ void with_group_copy(const int *in, int *out) {
    __shared__ alignas(16) int stage[64];
    cg::thread_block block = cg::this_thread_block();
    for (int tile = 0; tile < 256; tile += 64) {
        cg::memcpy_async(block, stage, in + tile, sizeof stage);
        cg::wait(block);
        out[tile + threadIdx.x] = stage[63 - threadIdx.x];
        block.sync();
    }
}

/* An mbarrier from sm_80 on, and a bulk copy on sm_90. */
__global__ void with_barrier(const int *in, int *out) {
    __shared__ alignas(16) int stage[64];
    __shared__ Barrier barrier;
    if (threadIdx.x == 0)
        init(&barrier, 64);
    __syncthreads();
    for (int tile = 0; tile < 256; tile += 64) {
        cuda::memcpy_async(cg::this_thread_block(), stage, in + tile,
                           cuda::aligned_size_t<16>(sizeof stage), barrier);
        barrier.arrive_and_wait();
        out[tile + threadIdx.x] = stage[63 - threadIdx.x];
        barrier.arrive_and_wait();
    }
}

__global__ void with_bulk_store(const int *in, int *out) {
    __shared__ alignas(16) int stage[64];
    for (int tile = 0; tile < 256; tile += 64) {
        stage[63 - threadIdx.x] = in[tile + threadIdx.x] - 1;
#if __CUDA_ARCH__ >= 900
        namespace ptx = cuda::ptx;
        for (int pass = 0; pass < 2; pass++) {
            ptx::fence_proxy_async();
            __syncthreads();
            if (threadIdx.x == 0) {
                if (pass == 0)
                    ptx::cp_async_bulk(ptx::space_global, ptx::space_shared, out + tile, stage,
                                       256);
                else
                    ptx::cp_reduce_async_bulk(ptx::space_global, ptx::space_shared, ptx::op_add,
                                              out + tile, stage, 256);
                ptx::cp_async_bulk_commit_group();
                ptx::cp_async_bulk_wait_group(ptx::n32_t<0>());
            }
            __syncthreads();
            stage[threadIdx.x] = 1;
        }
#else
        __syncthreads();
        out[tile + threadIdx.x] = stage[threadIdx.x] + 1;
#endif
        __syncthreads();
    }
}

static void asynchronous_copies() {
    for (auto kernel : {with_pipeline, with_group_copy, with_barrier, with_bulk_store})
        expect_reversed(kernel);
}

/* Each block waits for the one before it. */
__global__ void relay(int *turn, double *sum, short *largest) {
    cuda::atomic_ref<int, cuda::thread_scope_device> flag(*turn);
    cuda::atomic_ref<short, cuda::thread_scope_device>(*largest).fetch_max(
        short(threadIdx.x + blockIdx.x));
    if (threadIdx.x == 0) {
        while (flag.load(cuda::memory_order_acquire) != int(blockIdx.x))
            continue;
        *sum = *sum * 2 + blockIdx.x % 2;
        flag.store(blockIdx.x + 1, cuda::memory_order_release);
    }
}

static void atomic_references() {
    Buffer<int> turn(std::vector<int>(1));
    Buffer<double> sum(std::vector<double>(1));
    Buffer<short> largest(std::vector<short>(2));
    relay<<<32, 40>>>(turn.data, sum.data, largest.data);
    EXPECT(sum.get()[0] == 0x55555555 && largest.get()[0] == 70);
}

MAIN(PROGRAM(grid_sync), PROGRAM(groups), PROGRAM(divergent_shuffle),
     PROGRAM(producer_and_consumer), PROGRAM(asynchronous_copies), PROGRAM(atomic_references))
