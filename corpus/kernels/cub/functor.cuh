/* A reduction as a functor on the data type, as CUB's callers write one. */
#pragma once

#include "corpus/kernels/cuda/reducer.cuh"

template <class T> struct Functor {
    Reducer<T, false> others;

    explicit Functor(const dc_call *call) : others(reducer_for<T, false>(call)) {
    }
    __host__ __device__ T operator()(T a, T b) const {
        return others.reduce == DC_SUM ? wrapping_sum(a, b) : T(others(a, b));
    }
};
