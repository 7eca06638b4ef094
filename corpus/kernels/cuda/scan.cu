/* scan and reduce_by_key. A warp takes a tile, and needs the carry from all the tiles before it.
 * The two variants differ only in how it gets that. */
#include "corpus/kernels/cuda/launch.cuh"

namespace {

constexpr int PER_LANE = 8, TILE = 32 * PER_LANE;

/* What a stretch of elements passes on. */
template <class Partial> struct Carry {
    Partial value; /* of its last run */
    int runs;      /* that start in it */
    int start;     /* of its last run */
};

template <class R> using CarryOf = Carry<typename R::Partial>;

template <class R> __device__ CarryOf<R> join(R r, CarryOf<R> before, CarryOf<R> after) {
    return {after.runs ? after.value : r(before.value, after.value), before.runs + after.runs,
            after.runs ? after.start : before.start};
}

template <class C> __device__ C from_lane(C carry, int source) {
    return {__shfl_sync(WHOLE_WARP, carry.value, source),
            __shfl_sync(WHOLE_WARP, carry.runs, source),
            __shfl_sync(WHOLE_WARP, carry.start, source)};
}

/* Inclusive. */
template <class R> __device__ CarryOf<R> scan_lanes(R r, CarryOf<R> carry) {
#pragma unroll 1
    for (int distance = 1; distance < 32; distance *= 2) {
        CarryOf<R> before = from_lane(carry, max(lane() - distance, 0));
        carry = lane() >= distance ? join(r, before, carry) : carry;
    }
    return carry;
}

enum Status : int { PENDING, HAS_OWN, HAS_ALL };
enum Pass { LOOK_BACK, REDUCE_TILES, APPLY_CARRIES };

template <class R> struct Job {
    const typename R::Value *values;
    const int64_t *keys;
    typename R::Value *out;
    int64_t *unique_keys; /* NULL for a scan */
    int64_t count;
    bool exclusive;
    /* For each tile: its own carry, and that of everything up to its end. */
    volatile int *status;
    CarryOf<R> *own, *all;
    int *next_tile, *runs;

    __device__ bool starts_run(int64_t i) const {
        return i == 0 || (keys && keys[i] != keys[i - 1]);
    }
    __device__ CarryOf<R> element(int64_t i) const {
        return {typename R::Partial(values[i]), starts_run(i), int(i)};
    }
};

template <class R>
__device__ void publish(const Job<R> &job, int tile, Status status, CarryOf<R> carry) {
    if (lane() == 0) {
        (status == HAS_OWN ? job.own : job.all)[tile] = carry;
        __threadfence();
        job.status[tile] = status;
    }
}

/* Joins the tiles' own carries back to the nearest tile that knows all before it. Timing decides
 * which that is, and so how the sum is bracketed. */
template <class R> __device__ CarryOf<R> look_back(R r, const Job<R> &job, int tile) {
    CarryOf<R> carry = {r.start};
    for (unsigned complete = 0; !complete; tile -= 32) {
        int mine = tile - 32 + lane(), status;
        do
            status = mine < 0 ? HAS_ALL : job.status[mine];
        while (__any_sync(WHOLE_WARP, status == PENDING));
        __threadfence();
        complete = __ballot_sync(WHOLE_WARP, status == HAS_ALL);
        CarryOf<R> seen = {r.start};
        if (mine >= 0 && lane() >= 31 - __clz(int(complete)))
            seen = (status == HAS_OWN ? job.own : job.all)[mine];
        carry = join(r, from_lane(scan_lanes(r, seen), 31), carry);
    }
    return carry;
}

template <class R>
__device__ void write_out(R r, const Job<R> &job, CarryOf<R> carry, int64_t from, int64_t to) {
#pragma unroll 1
    for (int64_t i = from; i < to; i++) {
        CarryOf<R> next = join(r, carry, job.element(i));
        if (!job.unique_keys) {
            job.out[i] =
                r.finish((job.exclusive ? carry : next).value, i - next.start + !job.exclusive);
        } else if (i + 1 == job.count || job.starts_run(i + 1)) {
            job.out[next.runs - 1] = r.finish(next.value, i - next.start + 1);
            job.unique_keys[next.runs - 1] = job.keys[i];
        }
        if (i + 1 == job.count)
            *job.runs = next.runs;
        carry = next;
    }
}

/* Tiles are handed out in order, so that none waits for one that has not started. */
template <class R> KERNEL void pass_over_tiles(R r, Job<R> job, Pass pass) {
    while (true) {
        int tile = __shfl_sync(WHOLE_WARP, lane() ? 0 : atomicAdd(&job.next_tile[pass], 1), 0);
        if (int64_t(tile) * TILE >= job.count)
            return;
        int64_t from = int64_t(tile) * TILE + lane() * PER_LANE,
                to = min(from + PER_LANE, job.count);
        CarryOf<R> mine = {r.start}, before = {r.start};
#pragma unroll 1
        for (int64_t i = from; i < to; i++)
            mine = join(r, mine, job.element(i));
        mine = scan_lanes(r, mine);
        CarryOf<R> own = from_lane(mine, 31), left = from_lane(mine, max(lane() - 1, 0));
        if (pass != APPLY_CARRIES)
            publish(job, tile, HAS_OWN, own);
        if (pass == LOOK_BACK) {
            before = look_back(r, job, tile);
            publish(job, tile, HAS_ALL, join(r, before, own));
        } else if (pass == APPLY_CARRIES && tile > 0) {
            before = job.all[tile - 1];
        }
        if (pass != REDUCE_TILES)
            write_out(r, job, lane() ? join(r, before, left) : before, from, to);
    }
}

/* One warp, 32 tiles at a time: a bracketing that nothing can change. */
template <class R> __global__ void scan_carries(R r, Job<R> job, int64_t tiles) {
    CarryOf<R> before = {r.start};
    for (int64_t tile = lane(); tile - lane() < tiles; tile += 32) {
        CarryOf<R> all =
            join(r, before, scan_lanes(r, tile < tiles ? job.own[tile] : CarryOf<R>{r.start}));
        if (tile < tiles)
            job.all[tile] = all;
        before = from_lane(all, 31);
    }
}

const char *run(const dc_call *call, size_t *bytes, bool ordered) {
    Workspace workspace = {call, bytes};
    dc_array *out = dc_output(call, "out"), *unique_keys = dc_output(call, "unique_keys");
    const dc_array *values = dc_input(call, "values");
    int64_t tiles = tiles_in(values->count, TILE);
    int *status = workspace.take_zeroed<int>(tiles), *counters = workspace.take_zeroed<int>(4);
    with_reducer(call, [&](auto r) {
        using R = decltype(r);
        using T = typename R::Value;
        Job<R> job = {data_of<T>(values),
                      data_of<int64_t>(dc_input(call, "keys")),
                      data_of<T>(out),
                      data_of<int64_t>(unique_keys),
                      values->count,
                      dc_setting_int(call->params, "exclusive", 0) != 0,
                      status,
                      workspace.take<CarryOf<R>>(tiles),
                      workspace.take<CarryOf<R>>(tiles),
                      counters,
                      counters + 3};
        if (!workspace.exists())
            return;
        if (ordered) {
            launch(call, 32 * tiles, pass_over_tiles<R>, r, job, REDUCE_TILES);
            scan_carries<<<1, 32, 0, stream_of(call)>>>(r, job, tiles);
        }
        launch(call, 32 * tiles, pass_over_tiles<R>, r, job, ordered ? APPLY_CARRIES : LOOK_BACK);
    });
    if (!unique_keys || !workspace.exists())
        return nullptr;
    int runs = 0;
    cudaMemcpyAsync(&runs, counters + 3, sizeof runs, cudaMemcpyDeviceToHost, stream_of(call));
    cudaError_t error = cudaStreamSynchronize(stream_of(call));
    out->count = unique_keys->count = runs;
    return text_of(error);
}

} // namespace

const char *scan_lookback(const dc_call *call, size_t *bytes) {
    return run(call, bytes, false);
}

const char *scan_ordered(const dc_call *call, size_t *bytes) {
    return run(call, bytes, true);
}
