/* What the scatter kernels share: where a value goes, and `arg`. */
#pragma once

#include "corpus/kernels/cuda/launch.cuh"

/* `values` is outer x length x inner, and `out` outer x size x inner. */
struct Scatter {
    const void *values, *initial;
    const int64_t *index;
    void *out;
    int64_t count, targets;
    int64_t length, inner, size;
    bool is_flat, shares_index, include_self;

    explicit Scatter(const dc_call *call) {
        const dc_array *v = dc_input(call, "values"), *i = dc_input(call, "index"),
                       *o = dc_output(call, "out");
        int64_t dim = dc_setting_int(call->params, "dim", 0);
        values = v->data;
        initial = data_of<void>(dc_input(call, "initial"));
        index = data_of<int64_t>(i);
        out = o->data;
        count = v->count;
        targets = o->count;
        length = v->shape[dim];
        size = o->shape[dim];
        inner = 1;
        while (++dim < v->rank)
            inner *= v->shape[dim];
        is_flat = v->rank == 1;
        shares_index = i->rank == 1;
        include_self = dc_setting_int(call->params, "include_self", 1);
    }
    __device__ int64_t position_of(int64_t i) const {
        return is_flat ? i : i / inner % length;
    }
    __device__ int64_t target_of(int64_t i) const {
        if (is_flat)
            return index[i];
        return (i / inner / length * size + index[shares_index ? position_of(i) : i]) * inner +
               i % inner;
    }
};

/* Once `out` is whole. Does nothing unless the call has an `arg`. */
void find_args(const dc_call *call, const Scatter &scatter);
