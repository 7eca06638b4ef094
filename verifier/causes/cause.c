#include "verifier/causes/cause.h"

#include <stdarg.h>
#include <stdio.h>

const char *const dc_cause_names[] = {
    [DC_NO_CAUSE] = "",
    [DC_CAUSE_REORDERING] = "reordering",
    [DC_CAUSE_WORKER_COUNT] = "worker-count",
    [DC_CAUSE_POSITION] = "position",
    [DC_CAUSE_ALIGNMENT] = "alignment",
    [DC_CAUSE_PROCESS] = "process",
    [DC_CAUSE_BATCH_SIZE] = "batch-size",
    [DC_CAUSE_PE_DISAGREEMENT] = "pe-disagreement",
    [DC_CAUSE_FMA_CONTRACTION] = "fma-contraction",
    [DC_CAUSE_NAN_POLICY] = "nan-policy",
    [DC_CAUSE_SIGNED_ZERO] = "signed-zero",
    [DC_CAUSE_LOST_UPDATE] = "lost-update",
    [DC_CAUSE_DOUBLE_COUNT] = "double-count",
    [DC_CAUSE_WRONG_IDENTITY] = "wrong-identity",
    [DC_CAUSE_EMPTY_SEGMENT] = "empty-segment",
    [DC_CAUSE_UNWRITTEN_OUTPUT] = "unwritten-output",
    [DC_CAUSE_UNWRITTEN_WORKSPACE] = "unwritten-workspace",
    [DC_CAUSE_NEVER_WRITTEN] = "never-written",
    [DC_CAUSE_OUT_OF_BOUNDS] = "out-of-bounds",
    [DC_CAUSE_INPUT_MODIFIED] = "input-modified",
    [DC_CAUSE_NARROW_ACCUMULATOR] = "narrow-accumulator",
    [DC_CAUSE_SUBNORMAL_FLUSH] = "subnormal-flush",
    [DC_CAUSE_ROUNDING] = "rounding",
    [DC_CAUSE_SIGNEDNESS] = "signedness",
    [DC_CAUSE_STRUCTURE] = "structure",
    [DC_CAUSE_HALO] = "halo",
    [DC_CAUSE_BOUNDARY] = "boundary",
    [DC_CAUSE_IN_PLACE] = "in-place",
    [DC_CAUSE_WRONG_WEIGHT] = "wrong-weight",
    [DC_CAUSE_CRASH] = "crash",
    [DC_CAUSE_HANG] = "hang",
    [DC_CAUSE_UNKNOWN] = "unknown",
    NULL,
};

dc_diagnosis dc_diagnosed(dc_cause cause, const char *format, ...) {
    dc_diagnosis diagnosis = {.cause = cause};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(diagnosis.evidence, sizeof diagnosis.evidence, format, arguments);
    va_end(arguments);
    return diagnosis;
}
