/* Groups of terms, and folding one in an order that depends on its length alone. */
#pragma once

#include "corpus/kernels/cuda/launch.cuh"

/* The terms are values[first], values[first + stride] and so on, or else values[order[first]]
 * and on. */
struct Group {
    int64_t first, count;
    bool has_self; /* `initial` is a term too */
};

struct Groups {
    int64_t count;
    int64_t terms; /* in all */
    const void *values;
    void *out;
    const int64_t *offsets; /* without them, the lines along one axis */
    int64_t length, stride;
    const int64_t *order;
    const void *initial;
    bool include_self;

    __device__ Group operator[](int64_t g) const {
        if (!offsets)
            return {stride == 1 ? g * length : g / stride * length * stride + g % stride, length,
                    false};
        int64_t first = offsets[g], count = offsets[g + 1] - first;
        return {first, count, initial && (include_self || !count)};
    }
    template <class T> __device__ T term(const Group &group, int64_t i) const {
        return static_cast<const T *>(
            values)[order ? order[group.first + i] : group.first + i * stride];
    }
    template <class R>
    __device__ void finish(R r, int64_t g, const Group &group, typename R::Partial partial) const {
        using T = typename R::Value;
        if (group.has_self)
            partial = r(typename R::Partial(static_cast<const T *>(initial)[g]), partial);
        static_cast<T *>(out)[g] = r.finish(partial, group.count + group.has_self);
    }
};

/* Of a reduce or a segmented_reduce. */
inline Groups groups_of(const dc_call *call) {
    const dc_array *values = dc_input(call, "values"), *out = dc_output(call, "out");
    Groups groups = {out->count,
                     values->count,
                     values->data,
                     out->data,
                     data_of<int64_t>(dc_input(call, "offsets")),
                     values->count,
                     1};
    if (dc_setting(call->params, "axis")) {
        int64_t axis = dc_setting_int(call->params, "axis", 0);
        groups.length = values->shape[axis];
        for (int64_t later = axis + 1; later < values->rank; later++)
            groups.stride *= values->shape[later];
    }
    return groups;
}

/* One thread's share of terms `from` to `to - 1`: every `threads`-th run of 16 bytes. An aligned
 * run is one load, and any other is added in the same order, so addresses change no bits. */
template <class R>
__device__ auto fold_share(R r, const Groups &groups, const Group &group, int64_t from, int64_t to,
                           int thread, int threads) {
    using T = typename R::Value;
    constexpr int RUN = 16 / sizeof(T);
    struct alignas(16) Run {
        T terms[RUN];
    };
    const T *dense = static_cast<const T *>(groups.values) + group.first;
    bool aligned =
        !groups.order && groups.stride == 1 && reinterpret_cast<uintptr_t>(dense + from) % 16 == 0;
    typename R::Partial partial = r.start;
#pragma unroll 1
    for (int64_t i = from + thread * RUN; i < to; i += threads * RUN)
        if (aligned && i + RUN <= to) {
            Run run = *reinterpret_cast<const Run *>(dense + i);
            for (T term : run.terms)
                partial = r(partial, typename R::Partial(term));
        } else {
#pragma unroll 1
            for (int64_t j = i; j < min(i + RUN, to); j++)
                partial = r(partial, typename R::Partial(groups.term<T>(group, j)));
        }
    return partial;
}

/* Lane 0 gets the result. */
template <class R> __device__ auto fold_lanes(R r, typename R::Partial partial) {
    for (int distance = 16; distance; distance /= 2)
        partial = r(partial, __shfl_down_sync(WHOLE_WARP, partial, distance));
    return partial;
}

/* Load balancing. A group of up to `few` terms goes to one thread. A longer one is cut into tiles,
 * counted from its own start, which join a list for warps to share. The list's order varies, but
 * a tile's terms and its place in its group do not. */
constexpr int64_t TILE = 2048;

struct Tile {
    int64_t group;
    int number, of;
};

struct TileList {
    Tile *tiles;
    unsigned *count;
    int64_t capacity;

    TileList(Workspace &workspace, const Groups &groups, int few)
        : capacity(std::min(groups.count, groups.terms / (few + 1)) + groups.terms / TILE) {
        tiles = workspace.take<Tile>(capacity);
        count = workspace.take_zeroed<unsigned>(1);
    }
    __device__ void add(int64_t g, const Group &group) const {
        int of = int(tiles_in(group.count, TILE));
        Tile *own = tiles + atomicAdd(count, of);
        for (int number = 0; number < of; number++)
            own[number] = {g, number, of};
    }
};

/* Each reduces all the groups, with the same bits on any device and at any launch shape. */
void reduce_as_trees(Workspace &workspace, const Groups &groups);
void sum_exactly(Workspace &workspace, const Groups &groups);
