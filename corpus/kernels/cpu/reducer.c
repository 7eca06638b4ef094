#include "corpus/kernels/cpu/reducer.h"

#include <math.h>

enum { LEAF_TERMS = 8 };

static bool is_signed(dc_dtype dtype) {
    return dtype == DC_I32 || dtype == DC_I64;
}

static uint64_t mask_of(dc_dtype dtype) {
    return width_of(dtype) == 4 ? UINT32_MAX : UINT64_MAX;
}

static int64_t sign_extended(dc_dtype dtype, uint64_t bits) {
    return dtype == DC_I32 ? (int32_t)bits : (int64_t)bits;
}

static bool adds(const reducer *r) {
    return r->reduce == DC_SUM || r->reduce == DC_MEAN;
}

static uint64_t integer_start(dc_dtype dtype, dc_reduce reduce) {
    uint64_t largest = mask_of(dtype) >> is_signed(dtype);
    if (reduce == DC_MIN || reduce == DC_MAX)
        return reduce == DC_MIN ? largest : ~largest & mask_of(dtype);
    return reduce == DC_AND ? mask_of(dtype) : reduce == DC_PROD;
}

reducer reducer_for(const dc_call *call) {
    const char *empty = dc_setting(call->params, "empty");
    reducer r = {call->dtype, call->dtype <= DC_BF16 ? DC_F32 : call->dtype, call->reduce, 0, 0};
    if (is_float(r.dtype)) {
        double start = adds(&r)              ? -0.0
                       : r.reduce == DC_PROD ? 1
                       : r.reduce == DC_MIN  ? INFINITY
                                             : -INFINITY;
        r.start = round_double(r.accumulator, start);
        r.empty = round_double(r.dtype, r.reduce == DC_MEAN ? NAN : r.reduce == DC_SUM ? 0 : start);
    } else {
        r.start = r.empty = integer_start(r.dtype, r.reduce);
    }
    if (empty && strcmp(empty, "zero") == 0)
        r.empty = 0;
    return r;
}

static bool second_is_extreme(dc_reduce reduce, double a, double b) {
    if (isnan(a) || isnan(b))
        return !isnan(a);
    if (a == b)
        return (signbit(b) != 0) == (reduce == DC_MIN);
    return (b < a) == (reduce == DC_MIN);
}

static uint64_t combine_integers(const reducer *r, uint64_t a, uint64_t b) {
    bool less =
        is_signed(r->dtype) ? sign_extended(r->dtype, b) < sign_extended(r->dtype, a) : b < a;
    switch (r->reduce) {
    case DC_PROD:
        return a * b;
    case DC_MIN:
        return less ? b : a;
    case DC_MAX:
        return less ? a : b;
    case DC_AND:
        return a & b;
    case DC_OR:
        return a | b;
    case DC_XOR:
        return a ^ b;
    default:
        return a + b;
    }
}

uint64_t combine(const reducer *r, uint64_t a, uint64_t b) {
    if (r->accumulator == DC_F32) {
        if (adds(r) || r->reduce == DC_PROD)
            return f32_bits(adds(r) ? as_f32(a) + as_f32(b) : as_f32(a) * as_f32(b));
        return second_is_extreme(r->reduce, as_f32(a), as_f32(b)) ? b : a;
    }
    if (r->accumulator == DC_F64) {
        if (adds(r) || r->reduce == DC_PROD)
            return f64_bits(adds(r) ? as_f64(a) + as_f64(b) : as_f64(a) * as_f64(b));
        return second_is_extreme(r->reduce, as_f64(a), as_f64(b)) ? b : a;
    }
    return combine_integers(r, a, b) & mask_of(r->dtype);
}

void combine_by_cas(const dc_worker *worker, const reducer *r, uint64_t *shared, uint64_t term) {
    uint64_t seen = dc_atomic_load(worker, shared, sizeof *shared);
    uint64_t expected;
    do {
        expected = seen;
        seen = dc_atomic_cas(worker, shared, sizeof *shared, expected, combine(r, expected, term));
    } while (seen != expected);
}

void combine_atomically(const dc_worker *worker, const reducer *r, uint64_t *shared,
                        uint64_t term) {
    _Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a 32-bit accumulator comes first");
    if (adds(r))
        worker->context->add(worker, shared, r->accumulator, term);
    else
        combine_by_cas(worker, r, shared, term);
}

static uint64_t floored_mean(dc_dtype dtype, uint64_t sum, int64_t count) {
    int64_t signed_sum = sign_extended(dtype, sum);
    return is_signed(dtype) ? (uint64_t)(signed_sum / count - (signed_sum % count < 0))
                            : sum / (uint64_t)count;
}

uint64_t finish(const reducer *r, uint64_t partial, int64_t count) {
    if (count == 0)
        return r->empty;
    if (r->reduce != DC_MEAN && r->accumulator == r->dtype)
        return partial;
    if (!is_float(r->dtype))
        return floored_mean(r->dtype, partial, count);
    double value = r->accumulator == DC_F32 ? as_f32(partial) : as_f64(partial);
    return round_double(r->dtype, r->reduce == DC_MEAN ? value / (double)count : value);
}

void put(const dc_array *out, int64_t index, uint64_t bits) {
    if (width_of(out->dtype) == 2)
        ((uint16_t *)out->data)[index] = (uint16_t)bits;
    else if (width_of(out->dtype) == 4)
        ((uint32_t *)out->data)[index] = (uint32_t)bits;
    else
        ((uint64_t *)out->data)[index] = bits;
}

uint64_t fold_in_order(const reducer *r, const terms *t, int64_t from, int64_t to) {
    uint64_t partial = r->start;
    for (int64_t i = from; i < to; i++)
        partial = combine(r, partial, nth_term(t, i));
    return partial;
}

uint64_t fold_as_tree(const reducer *r, const terms *t, int64_t from, int64_t to) {
    if (to - from <= LEAF_TERMS)
        return fold_in_order(r, t, from, to);
    int64_t middle = from + (to - from) / 2;
    return combine(r, fold_as_tree(r, t, from, middle), fold_as_tree(r, t, middle, to));
}

uint64_t group_as_tree(const reducer *r, const terms *t) {
    uint64_t partial = fold_as_tree(r, t, 0, t->count);
    return t->self ? finish(r, combine(r, *t->self, partial), t->count + 1)
                   : finish(r, partial, t->count);
}
