/* The plain ways to reduce: with atomics, and with a warp or a block for each segment. */
#include "corpus/kernels/cuda/atomics.cuh"
#include "corpus/kernels/cuda/groups.cuh"

namespace {

constexpr int64_t ATOMIC_TILE = 256;

template <class Partial> KERNEL void fill(Partial *totals, int64_t count, Partial start) {
    FOR_EACH_THREAD (g, count)
        totals[g] = start;
}

/* The tiles' results arrive in an order that timing decides. */
template <class R> KERNEL void add_tiles(R r, Groups groups, typename R::Partial *totals) {
    int64_t tiles = tiles_in(groups.length, ATOMIC_TILE);
    FOR_EACH_WARP (t, groups.count * tiles) {
        int64_t g = t / tiles, from = t % tiles * ATOMIC_TILE;
        auto partial =
            fold_lanes(r, fold_share(r, groups, groups[g], from,
                                     min(from + ATOMIC_TILE, groups.length), lane(), 32));
        if (lane() == 0)
            combine_atomically(r, &totals[g], partial);
    }
}

template <class R>
KERNEL void finish_totals(R r, Groups groups, const typename R::Partial *totals) {
    FOR_EACH_THREAD (g, groups.count)
        static_cast<typename R::Value *>(groups.out)[g] = r.finish(totals[g], groups.length);
}

template <class R> KERNEL void warp_for_each(R r, Groups groups) {
    FOR_EACH_WARP (g, groups.count) {
        Group group = groups[g];
        auto partial = group.count
                           ? fold_lanes(r, fold_share(r, groups, group, 0, group.count, lane(), 32))
                           : r.start;
        if (lane() == 0)
            groups.finish(r, g, group, partial);
    }
}

/* Repeatable, but each thread's share, and so the order, follows the size of the block. */
template <class R> KERNEL void block_for_each(R r, Groups groups) {
    __shared__ typename R::Partial of_warps[32];
    for (int64_t g = blockIdx.x; g < groups.count; g += gridDim.x) {
        Group group = groups[g];
        auto partial = r.start;
        if (group.count) {
            partial = fold_lanes(
                r, fold_share(r, groups, group, 0, group.count, threadIdx.x, blockDim.x));
            if (lane() == 0)
                of_warps[threadIdx.x / 32] = partial;
            __syncthreads();
            if (threadIdx.x < 32)
                partial = fold_lanes(r, lane() < blockDim.x / 32 ? of_warps[lane()] : r.start);
            __syncthreads();
        }
        if (threadIdx.x == 0)
            groups.finish(r, g, group, partial);
    }
}

} // namespace

const char *reduce_atomic(const dc_call *call, size_t *bytes) {
    Workspace workspace = {call, bytes};
    Groups groups = groups_of(call);
    return with_reducer(call, [&](auto r) {
        using R = decltype(r);
        auto *totals = workspace.take<typename R::Partial>(groups.count);
        if (!workspace.exists())
            return;
        launch(call, groups.count, fill<typename R::Partial>, totals, groups.count, r.start);
        launch(call, 32 * groups.count * tiles_in(groups.length, ATOMIC_TILE), add_tiles<R>, r,
               groups, totals);
        launch(call, groups.count, finish_totals<R>, r, groups, totals);
    });
}

const char *segmented_warp(const dc_call *call, size_t *) {
    Groups groups = groups_of(call);
    return with_reducer(call, [&](auto r) {
        if (call->workspace)
            launch(call, 32 * groups.count, warp_for_each<decltype(r)>, r, groups);
    });
}

const char *segmented_block(const dc_call *call, size_t *) {
    Groups groups = groups_of(call);
    return with_reducer(call, [&](auto r) {
        if (call->workspace)
            launch(call, 32 * call->workers * groups.count, block_for_each<decltype(r)>, r, groups);
    });
}
