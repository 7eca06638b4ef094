/* Scatters that combine values in `out` as they come. A target's values arrive in an order that
 * timing decides, and floating-point addition is not associative. */
#include "corpus/kernels/cuda/atomics.cuh"
#include "corpus/kernels/cuda/scatter.cuh"

namespace {

enum Way { NATIVE, CAS, AGGREGATED };

template <class T> KERNEL void fill(T *cells, int64_t count, T value) {
    FOR_EACH_THREAD (i, count)
        cells[i] = value;
}

/* The lanes that have one target halve their number in each round, and the first gets the result.
 */
template <class R> __device__ auto fold_peers(R r, unsigned peers, typename R::Partial partial) {
    unsigned later = peers >> lane() >> 1 << 1 << lane();
    for (int rank = __popc(peers) - __popc(later) - 1; __any_sync(WHOLE_WARP, later); rank /= 2) {
        auto next = __shfl_sync(WHOLE_WARP, partial, later ? __ffs(int(later)) - 1 : lane());
        partial = later ? r(partial, next) : partial;
        later &= __ballot_sync(WHOLE_WARP, rank % 2 == 0);
    }
    return partial;
}

/* Only a mean needs the counts. For the others they say whether a target has any value. */
template <class R> KERNEL void update(R r, Scatter s, unsigned *counts, Way way) {
    using T = typename R::Value;
    FOR_EACH_THREAD (i, tiles_in(s.count, 32) * 32) {
        int64_t target = i < s.count ? s.target_of(i) : -1;
        auto partial =
            i < s.count ? typename R::Partial(static_cast<const T *>(s.values)[i]) : r.start;
        unsigned peers = 1U << lane();
        if (way == AGGREGATED) {
            peers = __match_any_sync(WHOLE_WARP, target);
            partial = fold_peers(r, peers, partial);
        }
        if (target < 0 || lane() != __ffs(int(peers)) - 1)
            continue;
        if (way == CAS)
            combine_by_cas(r, static_cast<T *>(s.out) + target, partial);
        else
            combine_atomically(r, static_cast<T *>(s.out) + target, partial);
        if (r.reduce == DC_MEAN)
            atomicAdd(&counts[target], __popc(peers));
        else
            counts[target] = 1;
    }
}

template <class R> KERNEL void finish(R r, Scatter s, const unsigned *counts) {
    using T = typename R::Value;
    T *out = static_cast<T *>(s.out);
    FOR_EACH_THREAD (t, s.targets) {
        bool has_self = s.initial && (s.include_self || !counts[t]);
        typename R::Partial partial = out[t];
        out[t] = r.finish(
            has_self ? r(typename R::Partial(static_cast<const T *>(s.initial)[t]), partial)
                     : partial,
            counts[t] + has_self);
    }
}

/* The lowest position that holds the result, so that ties do not depend on timing. */
template <class T> KERNEL void lower_args(Scatter s, long long *args) {
    using Partial = typename Reducer<T, false>::Partial;
    FOR_EACH_THREAD (i, s.count) {
        int64_t target = s.target_of(i);
        Partial term = static_cast<const T *>(s.values)[i],
                result = static_cast<const T *>(s.out)[target];
        if (term != term || (term == result && signbit(double(term)) == signbit(double(result))))
            atomicMin(&args[target], (long long)s.position_of(i));
    }
}

const char *run(const dc_call *call, size_t *bytes, Way way) {
    Workspace workspace = {call, bytes};
    Scatter s(call);
    unsigned *counts = workspace.take_zeroed<unsigned>(s.targets);
    if (!workspace.exists())
        return nullptr;
    return with_reducer(call, [&](auto r) {
        using R = decltype(r);
        using T = typename R::Value;
        launch(call, s.targets, fill<T>, static_cast<T *>(s.out), s.targets, T(r.start));
        launch(call, s.count, update<R>, r, s, counts, way);
        launch(call, s.targets, finish<R>, r, s, counts);
        find_args(call, s);
    });
}

} // namespace

void find_args(const dc_call *call, const Scatter &s) {
    long long *args = data_of<long long>(dc_output(call, "arg"));
    if (!args)
        return;
    launch(call, s.targets, fill<long long>, args, s.targets, (long long)s.length);
    with_type(call, [&](auto value) -> const char * {
        launch(call, s.count, lower_args<decltype(value)>, s, args);
        return nullptr;
    });
}

const char *scatter_atomic(const dc_call *call, size_t *bytes) {
    return run(call, bytes, NATIVE);
}

const char *scatter_cas(const dc_call *call, size_t *bytes) {
    return run(call, bytes, CAS);
}

const char *scatter_aggregated(const dc_call *call, size_t *bytes) {
    return run(call, bytes, AGGREGATED);
}
