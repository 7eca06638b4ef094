/* Fixed trees, balanced over groups of any lengths. */
#include "corpus/kernels/cuda/groups.cuh"

namespace {

constexpr int FEW = 16;

template <class R> KERNEL void fold_short(R r, Groups groups, TileList list) {
    FOR_EACH_THREAD (g, groups.count) {
        Group group = groups[g];
        if (group.count > FEW)
            list.add(g, group);
        else
            groups.finish(r, g, group, fold_share(r, groups, group, 0, group.count, 0, 1));
    }
}

template <class R>
KERNEL void fold_tiles(R r, Groups groups, TileList list, typename R::Partial *partials) {
    FOR_EACH_WARP (t, *list.count) {
        Tile tile = list.tiles[t];
        Group group = groups[tile.group];
        int64_t from = tile.number * TILE;
        auto partial = fold_lanes(
            r, fold_share(r, groups, group, from, min(from + TILE, group.count), lane(), 32));
        if (lane() == 0 && tile.of == 1)
            groups.finish(r, tile.group, group, partial);
        else if (lane() == 0)
            partials[t] = partial;
    }
}

/* A second launch in place of atomics: that is all that repeatability costs. */
template <class R>
KERNEL void join_tiles(R r, Groups groups, TileList list, const typename R::Partial *partials) {
    FOR_EACH_WARP (t, *list.count) {
        Tile tile = list.tiles[t];
        if (tile.number > 0 || tile.of == 1)
            continue;
        auto partial = r.start;
#pragma unroll 1
        for (int number = lane(); number < tile.of; number += 32)
            partial = r(partial, partials[t + number]);
        partial = fold_lanes(r, partial);
        if (lane() == 0)
            groups.finish(r, tile.group, groups[tile.group], partial);
    }
}

} // namespace

void reduce_as_trees(Workspace &workspace, const Groups &groups) {
    const dc_call *call = workspace.call;
    TileList list(workspace, groups, FEW);
    with_reducer(call, [&](auto r) {
        using R = decltype(r);
        auto *partials = workspace.take<typename R::Partial>(list.capacity);
        if (!workspace.exists())
            return;
        launch(call, groups.count, fold_short<R>, r, groups, list);
        launch(call, 32 * list.capacity, fold_tiles<R>, r, groups, list, partials);
        if (groups.terms > TILE)
            launch(call, 32 * list.capacity, join_tiles<R>, r, groups, list, partials);
    });
}

const char *reduce_tree(const dc_call *call, size_t *bytes) {
    Workspace workspace = {call, bytes};
    reduce_as_trees(workspace, groups_of(call));
    return nullptr;
}

const char *segmented_balanced(const dc_call *call, size_t *bytes) {
    return reduce_tree(call, bytes);
}
