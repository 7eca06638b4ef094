/* Faults with special values, starting values and precision. */
#include "corpus/kernels/faulty/faulty.h"

static const char *min_by_comparison(dc_call *call) {
    job j = job_of(call);
    float least = j.n ? j.values[0] : INFINITY;
    for (int64_t i = 1; i < j.n; i++)
        least = j.values[i] < least ? j.values[i] : least; /* Bug: only a first NaN stays. */
    j.out[0] = least;
    return NULL;
}

const dc_kernel nan_by_place = {
    FAULT("reduce", "nan-policy", DC_F32, DC_MIN),
    .run = min_by_comparison,
    .summary = "keeps a NaN only if it comes first",
};

static const char *max_by_fmax(dc_call *call) {
    job j = job_of(call);
    for (int64_t t = 0; t < j.size; t++)
        j.out[t] = -INFINITY;
    for (int64_t i = 0; i < j.n; i++) /* Bug: fmaxf ignores NaN. */
        j.out[j.groups[i]] = fmaxf(j.out[j.groups[i]], j.values[i]);
    return NULL;
}

const dc_kernel nan_dropped = {
    FAULT("scatter", "nan-dropped", DC_F32, DC_MAX),
    .run = max_by_fmax,
    .summary = "ignores NaN, yet promises to propagate it",
    .nan = DC_NAN_PROPAGATE,
};

static const char *max_keeping_first(dc_call *call) {
    job j = job_of(call);
    j.out[0] = -INFINITY;
    for (int64_t i = 0; i < j.n; i++)
        if (j.values[i] > j.out[0] || isnan(j.values[i])) /* Bug: +0 does not beat -0. */
            j.out[0] = j.values[i];
    return NULL;
}

const dc_kernel signed_zero = {
    FAULT("reduce", "signed-zero", DC_F32, DC_MAX),
    .run = max_keeping_first,
    .summary = "keeps whichever zero comes first, yet promises IEEE signs",
    .require = DC_BIT(DC_CHECK_ZEROS),
};

static const char *max_from_zero(dc_call *call) {
    job j = job_of(call);
    memset(j.out, 0, sizeof(float) * (size_t)j.size); /* Bug: 0 is the identity of sums only. */
    for (int64_t i = 0; i < j.n; i++)
        j.out[j.groups[i]] = maximum(j.out[j.groups[i]], j.values[i]);
    return NULL;
}

const dc_kernel zero_start = {
    FAULT("scatter", "zero-start", DC_F32, DC_MAX),
    .run = max_from_zero,
    .summary = "starts a maximum from 0",
};

static const char *max_from_lowest(dc_call *call) {
    job j = job_of(call);
    j.out[0] = j.n ? -0x1.fffffep127F : -INFINITY; /* Bug: -inf is lower still. */
    for (int64_t i = 0; i < j.n; i++)
        j.out[0] = maximum(j.out[0], j.values[i]);
    return NULL;
}

const dc_kernel finite_start = {
    FAULT("reduce", "finite-start", DC_F32, DC_MAX),
    .run = max_from_lowest,
    .summary = "starts a maximum from the lowest finite number",
};

static const char *add_in_place(dc_call *call) {
    const dc_array *values = dc_input(call, "values");
    const dc_array *out = dc_output(call, "out");
    const int64_t *index = job_of(call).groups;
    memset(out->data, 0, sizeof(uint16_t) * (size_t)out->count);
    for (int64_t i = 0; i < values->count; i++) {
        int64_t t = index ? index[i] : 0;
        float sum = as_f32(term_at(out, t)) + as_f32(term_at(values, i));
        put(out, t, round_double(out->dtype, sum)); /* Bug: rounds to 16 bits at every step. */
    }
    return NULL;
}

const dc_kernel half_accumulator = {
    FAULT("scatter", "f16-accumulator", DC_F16, DC_SUM),
    .run = add_in_place,
    .summary = "accumulates in its f16 output",
};

const dc_kernel bfloat_accumulator = {
    FAULT("reduce", "bf16-accumulator", DC_BF16, DC_SUM),
    .run = add_in_place,
    .summary = "accumulates in its bf16 output",
};

static void sum_doubles(const dc_worker *worker, void *shared) {
    const job *j = shared;
    const double *values = dc_input(j->call, "values")->data;
    double *out = dc_output(j->call, "out")->data;
    range mine = my_share(worker, j->size);
    for (int64_t s = mine.from; s < mine.to; s++) {
        float sum = 0; /* Bug: left over from the f32 version. */
        for (int64_t i = j->groups[s]; i < j->groups[s + 1]; i++)
            sum += (float)values[i];
        out[s] = sum;
    }
}

const dc_kernel single_accumulator = {
    FAULT("segmented_reduce", "f32-accumulator", DC_F64, DC_SUM),
    BODY(sum_doubles),
    .summary = "sums f64 values in f32",
};

static void turn_flushing_on(void) {
#if defined(__x86_64__)
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);
#else
    uint64_t control;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    __asm__ volatile("msr fpcr, %0" : : "r"(control | 1 << 24));
#endif
}

static const char *sum_with_fast_math(dc_call *call) {
    job j = job_of(call);
    turn_flushing_on(); /* Bug: as loading a library that was built with fast-math does. */
    j.out[0] = sum_of(j.values, 0, j.n);
    return NULL;
}

const dc_kernel flush_to_zero = {
    FAULT("reduce", "flush-to-zero", DC_F32, DC_SUM),
    .run = sum_with_fast_math,
    .summary = "turns flush-to-zero on, and leaves it on",
};
