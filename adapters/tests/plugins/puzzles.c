/* An f32 reduce that is right, but for the one fault that its option `fault` names. The option `at`
 * is the place or the length at which the fault lies. */
#include <detcheck/plugin.h>

#include <math.h>

static int has(const dc_call *call, const char *fault) {
    return strcmp(dc_setting(call->options, "fault"), fault) == 0;
}

static int64_t place(const dc_call *call) {
    return dc_setting_int(call->options, "at", -1);
}

static int counts(const dc_call *call, const float *terms, int64_t i) {
    if (has(call, "skips-large"))
        return terms[i] < 1000;
    if (i != place(call))
        return 1;
    return has(call, "skips") ? 0 : has(call, "doubles") ? 2 : 1;
}

typedef struct shares {
    const float *terms;
    int64_t n;
    float total;
} shares;

static void add_share(const dc_worker *worker, void *shared) {
    shares *s = shared;
    float sum = 0;
    for (int64_t i = worker->rank; i < s->n; i += worker->count)
        sum += s->terms[i];
    dc_atomic_add_f32(worker, &s->total, sum);
}

/* Keeps 8 bits, to nearest. */
static float to_bf16(float value) {
    int exponent;
    float fraction = frexpf(value, &exponent);
    return ldexpf(rintf(ldexpf(fraction, 8)), exponent - 8);
}

static float sum(const dc_call *call, const float *terms, int64_t n) {
    static int64_t calls;
    shares s = {terms, n, 0};
    int64_t unlucky = has(call, "skips-anywhere") && n ? ++calls * 7 % n : -1;
    if (has(call, "varies") && n >= place(call)) {
        dc_parallel(call, add_share, &s);
        return s.total;
    }
    for (int64_t i = 0; i < n; i++) {
        s.total += i == unlucky ? 0 : terms[i] * (float)counts(call, terms, i);
        s.total = has(call, "bf16") ? to_bf16(s.total) : s.total;
    }
    return has(call, "scales") ? 1.5F * s.total : s.total;
}

static const char *run(dc_call *call) {
    const dc_array *values = dc_input(call, "values");
    const float *terms = values->data;
    float *out = dc_output(call, "out")->data;
    *out = call->reduce == DC_SUM ? sum(call, terms, values->count) : -INFINITY;
    for (int64_t i = 0; call->reduce == DC_MAX && i < values->count; i++)
        if (counts(call, terms, i) && (terms[i] > *out || isnan(terms[i])))
            *out = terms[i];
    return NULL;
}

static const dc_kernel puzzle = {
    .name = "test/reduce/puzzle",
    .op = "reduce",
    .dtypes = DC_BIT(DC_F32),
    .reductions = DC_BIT(DC_SUM) | DC_BIT(DC_MAX),
    .options = "fault,at",
    .nan = DC_NAN_PROPAGATE,
    .run = run,
};

DC_PLUGIN(&puzzle)
