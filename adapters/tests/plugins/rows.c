/* f32 sums of rows, as `custom`, `reduce` and `segmented_reduce`. The option `split` says what
 * decides how many partial sums a row gets, and `fault` what else is wrong. */
#include <detcheck/plugin.h>

static int is(const dc_call *call, const char *option, const char *value) {
    const char *given = dc_setting(call->options, option);
    return given && strcmp(given, value) == 0;
}

static int64_t parts_for(const dc_call *call, int64_t rows, int64_t row) {
    static int64_t calls;
    if (is(call, "split", "few"))
        return rows < 4 ? 8 : 2;
    if (is(call, "split", "many"))
        return rows >= 100 ? 8 : 2;
    if (is(call, "split", "place"))
        return row % 2 ? 8 : 2;
    if (is(call, "split", "flaky-alone"))
        return rows == 1 ? 3 + calls++ % 7 : 2;
    return is(call, "split", "workers") ? call->workers : 2;
}

static float sum(const float *terms, int64_t count, int64_t parts) {
    float total = 0;
    for (int32_t part = 0; part < parts; part++) {
        float partial = 0;
        for (int64_t i = dc_share(count, part, (int32_t)parts);
             i < dc_share(count, part + 1, (int32_t)parts); i++)
            partial += terms[i];
        total += partial;
    }
    return total;
}

static const char *run(dc_call *call) {
    const dc_array *values = call->inputs[0];
    const dc_array *offsets = dc_input(call, "offsets");
    const int64_t *starts = offsets ? offsets->data : NULL;
    float *terms = values->data;
    float *out = call->outputs[0]->data;
    int64_t rows = call->outputs[0]->count;
    int64_t width = rows ? values->count / rows : 0;
    int first =
        is(call, "fault", "unwritten") || (is(call, "fault", "unwritten-of-3") && rows == 3);
    for (int64_t row = first; row < rows; row++)
        out[row] = sum(terms + (offsets ? starts[row] : row * width),
                       offsets ? starts[row + 1] - starts[row] : width, parts_for(call, rows, row));
    if (is(call, "fault", "overrun"))
        out[rows] = 0;
    if (is(call, "fault", "input"))
        terms[5] = 0;
    if (dc_output(call, "rows"))
        *(int64_t *)dc_output(call, "rows")->data = rows;
    return NULL;
}

static const char *declare(const dc_call *call, dc_array *outputs) {
    if (call->inputs[0]->rank != 2 ||
        (is(call, "fault", "fixed-batch") && call->inputs[0]->shape[0] != 6))
        return "it takes one shape";
    outputs[0] = (dc_array){
        .name = "sums", .dtype = DC_F32, .rank = 1, .shape = {call->inputs[0]->shape[0]}};
    if (is(call, "fault", "squeezed") && outputs[0].shape[0] == 1)
        outputs[0].rank = 0;
    outputs[1] =
        (dc_array){.name = "rows", .dtype = is(call, "fault", "untyped") ? DC_DTYPE_NONE : DC_I64};
    return NULL;
}

static const char *halve(dc_call *call) {
    const dc_array *x = call->inputs[0];
    for (int64_t i = 0; i < x->count; i++)
        ((float *)dc_output(call, "out")->data)[i] = ((const float *)x->data)[i] / 2;
    return NULL;
}

static const char *last_axis_only(const dc_call *call) {
    return dc_setting_int(call->params, "axis", 0) == call->inputs[0]->rank - 1
               ? NULL
               : "it sums the last axis";
}

#define SUMS                                                                                       \
    .dtypes = DC_BIT(DC_F32), .reductions = DC_BIT(DC_SUM), .options = "split,fault", .run = run

static const dc_kernel custom = {
    .name = "test/custom/rows", .op = "custom", SUMS, .declare_outputs = declare};
static const dc_kernel halves = {
    .name = "test/custom/halves", .op = "custom", .dtypes = DC_BIT(DC_F32), .run = halve};
static const dc_kernel reduce = {.name = "test/reduce/rows",
                                 .op = "reduce",
                                 SUMS,
                                 .handles = "axis",
                                 .supports = last_axis_only};
static const dc_kernel segments = {
    .name = "test/segmented_reduce/rows", .op = "segmented_reduce", SUMS};

DC_PLUGIN(&custom, &halves, &reduce, &segments)
