/* An f64 reduce_by_key that is right, but for the one fault that its option `fault` names. Each
 * needs a particular kind of input or control to show. */
#include <detcheck/plugin.h>

#include <math.h>

static int has(const dc_call *call, const char *fault) {
    return strcmp(dc_setting(call->options, "fault"), fault) == 0;
}

static double maximum(const dc_call *call, const double *terms, int64_t n) {
    int64_t skipped = has(call, "skips-512") ? 512 : has(call, "skips-65536") ? 65536 : -1;
    int naive = has(call, "long-nan") && n > 4096;
    int coarse = has(call, "compares-floats");
    double result = has(call, "long-start") && n > 4096 ? 0 : -INFINITY;
    for (int64_t i = 0; i < n; i++) {
        int tie = coarse && fabs(result) == 1 + fmod(fabs(result), 0x1p-30) &&
                  (float)terms[i] == (float)result;
        if (i != skipped && !tie && (terms[i] > result || (isnan(terms[i]) && !naive)))
            result = terms[i];
    }
    return result;
}

static double product(const dc_call *call, const double *terms, int64_t n) {
    int64_t skipped = has(call, "skips-four") ? 16384 : INT64_MAX;
    int stops = has(call, "stops-at-zero");
    double result = 1;
    for (int64_t i = 0; i < n && !(stops && result == 0); i++)
        result *= i >= skipped && i - skipped < 4 ? 1 : terms[i];
    return has(call, "float-range") && fabs(result) < 1e-38 ? 0 : result;
}

static double mean(const dc_call *call, const double *terms, int64_t n) {
    double result = 0;
    if (has(call, "none") && isfinite(terms[0] * 0)) {
        /* A running mean, which overflows where no order of adding does. */
        for (int64_t i = 0; i < n; i++)
            result += (terms[i] - result) / (double)(i + 1);
        if (isfinite(result) || fabs(terms[0]) > 8e307)
            return result;
        result = 0;
    }
    for (int64_t i = 0; i < n - (has(call, "tile-96") && n % 96 == 0); i++)
        result += terms[i];
    return result / (double)(has(call, "short-count") ? (uint16_t)n : n);
}

static const char *run(dc_call *call) {
    const double *values = dc_input(call, "values")->data;
    const int64_t *keys = dc_input(call, "keys")->data;
    int64_t n = dc_input(call, "values")->count;
    dc_array *out = dc_output(call, "out");
    dc_array *unique = dc_output(call, "unique_keys");
    int rounds_keys = has(call, "double-keys");
    out->count = 0;
    for (int64_t from = 0, to = 0; from < n; from = to) {
        while (to < n &&
               (rounds_keys ? (double)keys[to] == (double)keys[from] : keys[to] == keys[from]))
            to++;
        if (from == 0 && keys[0] == -1 && has(call, "sentinel"))
            continue;
        ((int64_t *)unique->data)[out->count] = keys[from];
        ((double *)out->data)[out->count++] =
            (call->reduce == DC_MAX    ? maximum
             : call->reduce == DC_PROD ? product
                                       : mean)(call, values + from, to - from);
    }
    unique->count = out->count;
    return NULL;
}

static const dc_kernel subtle = {
    .name = "test/reduce_by_key/subtle",
    .op = "reduce_by_key",
    .dtypes = DC_BIT(DC_F64),
    .reductions = DC_BIT(DC_MAX) | DC_BIT(DC_PROD) | DC_BIT(DC_MEAN),
    .options = "fault",
    .nan = DC_NAN_PROPAGATE,
    .run = run,
};

DC_PLUGIN(&subtle)
