/* A csr_build, and four ways to spoil its outputs. */
#include <detcheck/plugin.h>

#include <math.h>

typedef enum slip { NONE, NO_START, LONG_INDPTR, NO_LENGTH, FLUSH } slip;

static const char *run(dc_call *call) {
    slip s = *(const slip *)call->kernel->data;
    const dc_array *dense = dc_input(call, "dense");
    const float *cell = dense->data;
    int64_t *indptr = dc_output(call, "indptr")->data;
    dc_array *indices = dc_output(call, "indices");
    dc_array *data = dc_output(call, "data");
    int64_t next = 0;
    if (s != NO_START)
        indptr[0] = 0;
    for (int64_t row = 0; row < dense->shape[0]; row++) {
        for (int64_t column = 0; column < dense->shape[1]; column++, cell++)
            if (!isnan(*cell)) {
                ((int64_t *)indices->data)[next] = column;
                ((float *)data->data)[next++] =
                    s == FLUSH && fpclassify(*cell) == FP_SUBNORMAL ? 0 : *cell;
            }
        indptr[row + 1] = next;
    }
    if (s == LONG_INDPTR)
        indptr[dense->shape[0] + 1] = next;
    if (s != NO_LENGTH)
        indices->count = data->count = next;
    return NULL;
}

#define KERNEL(variant, kind)                                                                      \
    {                                                                                              \
        .name = "sparse/" variant, .op = "csr_build", .dtypes = DC_BIT(DC_F32),                    \
        .data = &(const slip){kind}, .run = run                                                    \
    }

static const dc_kernel kernels[] = {KERNEL("right", NONE), KERNEL("no-start", NO_START),
                                    KERNEL("long-indptr", LONG_INDPTR),
                                    KERNEL("no-length", NO_LENGTH), KERNEL("flush", FLUSH)};

DC_PLUGIN(&kernels[0], &kernels[1], &kernels[2], &kernels[3], &kernels[4])
