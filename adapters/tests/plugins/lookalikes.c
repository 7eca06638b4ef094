/* Reductions whose wrong results resemble those of another fault, or come only with some values or
 * lengths. The option `fault` names one. */
#include <detcheck/plugin.h>

#include <math.h>

static int has(const dc_call *call, const char *fault) {
    return strcmp(dc_setting(call->options, "fault"), fault) == 0;
}

static float sum(const dc_call *call, const float *x, int64_t n) {
    static float left_over;
    float total = has(call, "remembers") ? left_over : 0;
    for (int64_t i = 0; i < n; i++) {
        total += has(call, "squares")     ? x[i] * x[i]
                 : has(call, "truncates") ? truncf(x[i])
                 : has(call, "fixed")     ? rintf(x[i] * 4096) / 4096
                 : has(call, "some-lengths") && n % 50 == 23 && i == n - 1 ? 0
                                                                           : x[i];
        total = has(call, "clamps") ? fminf(total, 60) : total;
    }
    left_over = n ? x[n - 1] : 0;
    return total;
}

static int32_t as_integer(float value) {
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static float maximum(const dc_call *call, const float *x, int64_t n) {
    float best = n ? x[0] : -INFINITY;
    for (int64_t i = 1; i < n; i++)
        if (has(call, "smaller")    ? x[i] < best
            : has(call, "absolute") ? fabsf(x[i]) > fabsf(best)
            : has(call, "bits")     ? as_integer(x[i]) > as_integer(best)
                                    : !(best > x[i]))
            best = x[i];
    return best;
}

static double wide_sum(const double *x, int64_t n) {
    double total = 0;
    for (int64_t i = 0; i < n; i++)
        total += n >= 70 ? (float)x[i] : x[i];
    return total;
}

static int64_t integer_sum(const dc_call *call, const int64_t *x, int64_t n) {
    uint64_t total = 0;
    for (int64_t i = 0; i < n; i++)
        total += has(call, "i32") ? (uint64_t)(int32_t)x[i] : (uint64_t)(int64_t)(double)x[i];
    return (int64_t)total;
}

static const char *run(dc_call *call) {
    const dc_array *values = dc_input(call, "values");
    void *out = dc_output(call, "out")->data;
    if (call->dtype == DC_I64)
        *(int64_t *)out = integer_sum(call, values->data, values->count);
    else if (call->dtype == DC_F64)
        *(double *)out = wide_sum(values->data, values->count);
    else
        *(float *)out = (call->reduce == DC_SUM ? sum : maximum)(call, values->data, values->count);
    return NULL;
}

static const dc_kernel lookalike = {
    .name = "test/reduce/lookalike",
    .op = "reduce",
    .dtypes = DC_BIT(DC_F32) | DC_BIT(DC_F64) | DC_BIT(DC_I64),
    .reductions = DC_BIT(DC_SUM) | DC_BIT(DC_MAX),
    .options = "fault",
    .run = run,
};

/* Each PE starts from its own row. */
static const char *rotate(dc_call *call) {
    const dc_array *values = dc_input(call, "values");
    const double *x = values->data;
    double *out = dc_output(call, "out")->data;
    for (int64_t i = 0; i < values->count; i++) {
        out[i] = x[i];
        for (int64_t pe = 1; pe < values->shape[0]; pe++)
            out[i] += x[(i + pe * (values->count / values->shape[0])) % values->count];
    }
    return NULL;
}

static const dc_kernel rotation = {
    .name = "test/allreduce/rotation",
    .op = "allreduce",
    .dtypes = DC_BIT(DC_F64),
    .reductions = DC_BIT(DC_SUM),
    .run = rotate,
};

DC_PLUGIN(&lookalike, &rotation)
