/* Two sums that need nothing of the system: a right one, and one that drops its last term. */
#include <detcheck/plugin.h>

static const char *add(dc_call *call, int64_t dropped) {
    const dc_array *values = dc_input(call, "values");
    float sum = 0;
    for (int64_t i = 0; i < values->count - dropped; i++)
        sum += ((const float *)values->data)[i];
    *(float *)dc_output(call, "out")->data = sum;
    return NULL;
}

static const char *add_all(dc_call *call) {
    return add(call, 0);
}

static const char *add_too_few(dc_call *call) {
    return add(call, 1);
}

#define SUM .op = "reduce", .dtypes = DC_BIT(DC_F32), .reductions = DC_BIT(DC_SUM)

static const dc_kernel right = {.name = "test/reduce/right", SUM, .run = add_all};
static const dc_kernel wrong = {.name = "test/reduce/wrong", SUM, .run = add_too_few};

DC_PLUGIN(&wrong, &right)
