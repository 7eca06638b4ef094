/* The plainest repeatable scatter, beside which every cost of the repetition loop shows. */
#include <detcheck/plugin.h>

#include <stdbool.h>

static const char *run(dc_call *call) {
    const dc_array *values = dc_input(call, "values");
    const dc_array *out = dc_output(call, "out");
    const int64_t *index = dc_input(call, "index")->data;
    int64_t rows = values->rank > 1 ? values->shape[0] : 1;
    memset(out->data, 0, (size_t)out->count * sizeof(float));
    for (int64_t row = 0, length = values->count / rows; row < rows; row++) {
        float *targets = (float *)out->data + row * (out->count / rows);
        for (int64_t i = row * length; i < (row + 1) * length; i++)
            targets[index[i]] += ((const float *)values->data)[i];
    }
    return NULL;
}

static const char *supports(const dc_call *call) {
    const dc_array *values = dc_input(call, "values");
    bool is_along_rows = dc_setting_int(call->params, "dim", 0) == values->rank - 1;
    return is_along_rows && values->count && dc_input(call, "index")->count == values->count
               ? NULL
               : "it needs a full index along the last axis";
}

static const dc_kernel plain = {
    .name = "bench/scatter/plain",
    .op = "scatter",
    .dtypes = DC_BIT(DC_F32),
    .reductions = DC_BIT(DC_SUM),
    .handles = "dim",
    .supports = supports,
    .run = run,
};

DC_PLUGIN(&plain)
