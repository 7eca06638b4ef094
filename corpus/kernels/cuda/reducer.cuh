/* One reduction on one data type, so that each kernel is written once for all of them. */
#pragma once

#include "corpus/kernels/cuda/entries.h"

#include <cuda/std/limits>
#include <cuda/std/type_traits>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

template <class T> constexpr bool is_integer = cuda::std::is_integral_v<T>;

template <class T> __host__ __device__ T wrapping_sum(T a, T b) {
    if constexpr (is_integer<T>)
        return T(cuda::std::make_unsigned_t<T>(a) + b);
    else
        return a + b;
}

/* Sums are the hot case, and get code of their own. The others share theirs, and choose by a
 * branch that a whole warp takes alike. Min and max propagate NaN, and put -0 below +0. */
template <class T, bool adds> struct Reducer {
    using Value = T;
    using Partial = cuda::std::conditional_t<sizeof(T) == 2, float, T>;
    static constexpr bool is_sum = adds;

    dc_reduce reduce;
    Partial start; /* changes no partial result; for a float sum that is -0, not +0 */
    Partial empty; /* the output for a group without terms */

    __host__ __device__ Partial operator()(Partial a, Partial b) const {
        if constexpr (adds) {
            return wrapping_sum(a, b);
        } else if constexpr (is_integer<T>) {
            if (reduce == DC_MIN || reduce == DC_MAX)
                return (a < b) == (reduce == DC_MIN) ? a : b;
            if (reduce == DC_PROD)
                return T(cuda::std::make_unsigned_t<T>(a) * b);
            return reduce == DC_AND ? a & b : reduce == DC_OR ? a | b : a ^ b;
        } else {
            if (reduce == DC_PROD)
                return a * b;
            return a != a || b != b ? a + b : reduce == DC_MIN ? fmin(a, b) : fmax(a, b);
        }
    }

    /* The output for a partial result that holds all of a group's `count` terms. */
    __device__ T finish(Partial partial, int64_t count) const {
        if (!count || !adds || reduce != DC_MEAN)
            return T(count ? partial : empty);
        if constexpr (cuda::std::is_unsigned_v<T>)
            return T(partial / uint64_t(count));
        else if constexpr (is_integer<T>)
            return T(partial / count - (partial % count < 0));
        else
            return T(double(partial) / double(count));
    }
};

template <class T, bool adds> Reducer<T, adds> reducer_for(const dc_call *call) {
    using Partial = typename Reducer<T, adds>::Partial;
    using Limits = cuda::std::numeric_limits<Partial>;
    Reducer<T, adds> r = {call->reduce, Partial(call->reduce == DC_PROD), 0};
    if (r.reduce == DC_MIN)
        r.start = is_integer<T> ? Limits::max() : Limits::infinity();
    if (r.reduce == DC_MAX)
        r.start = is_integer<T> ? Limits::lowest() : -Limits::infinity();
    if (r.reduce == DC_AND)
        r.start = Partial(-1);
    const char *empty = dc_setting(call->params, "empty");
    if (!empty || strcmp(empty, "zero") != 0)
        r.empty = r.reduce == DC_MEAN ? Limits::quiet_NaN() : r.start;
    if (adds)
        r.start = -r.start;
    return r;
}

#ifndef ONLY_DTYPES
#define ONLY_DTYPES 0xffffffff
#endif

/* Calls `body` with a value of the call's data type. ONLY_DTYPES shortens a build. */
template <class Body> const char *with_type(const dc_call *call, Body body) {
#define FOR(code, T)                                                                               \
    if constexpr ((ONLY_DTYPES & DC_BIT(code)) != 0)                                               \
        if (call->dtype == code)                                                                   \
    return body(T())
    FOR(DC_F16, __half);
    FOR(DC_BF16, __nv_bfloat16);
    FOR(DC_F32, float);
    FOR(DC_F64, double);
    FOR(DC_I32, int32_t);
    FOR(DC_I64, int64_t);
    FOR(DC_U32, uint32_t);
    FOR(DC_U64, uint64_t);
#undef FOR
    return "it was not built for this data type";
}

/* Calls `body`, which launches kernels, with the call's Reducer. */
template <class Body> const char *with_reducer(const dc_call *call, Body body) {
    return with_type(call, [&](auto value) -> const char * {
        using T = decltype(value);
        if (call->reduce == DC_SUM || call->reduce == DC_MEAN)
            body(reducer_for<T, true>(call));
        else
            body(reducer_for<T, false>(call));
        return nullptr;
    });
}

template <class T> T *data_of(const dc_array *array) {
    return array ? static_cast<T *>(array->data) : nullptr;
}

inline const char *text_of(cudaError_t error) {
    return error ? cudaGetErrorString(error) : nullptr;
}
