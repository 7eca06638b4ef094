/* Why a check was violated. */
#ifndef DC_VERIFIER_CAUSES_CAUSE_H
#define DC_VERIFIER_CAUSES_CAUSE_H

typedef enum dc_cause {
    DC_NO_CAUSE,
    DC_CAUSE_REORDERING,
    DC_CAUSE_WORKER_COUNT,
    DC_CAUSE_POSITION,
    DC_CAUSE_ALIGNMENT,
    DC_CAUSE_PROCESS,
    DC_CAUSE_BATCH_SIZE,
    DC_CAUSE_PE_DISAGREEMENT,
    DC_CAUSE_FMA_CONTRACTION,
    DC_CAUSE_NAN_POLICY,
    DC_CAUSE_SIGNED_ZERO,
    DC_CAUSE_LOST_UPDATE,
    DC_CAUSE_DOUBLE_COUNT,
    DC_CAUSE_WRONG_IDENTITY,
    DC_CAUSE_EMPTY_SEGMENT,
    DC_CAUSE_UNWRITTEN_OUTPUT,
    DC_CAUSE_UNWRITTEN_WORKSPACE,
    DC_CAUSE_NEVER_WRITTEN,
    DC_CAUSE_OUT_OF_BOUNDS,
    DC_CAUSE_INPUT_MODIFIED,
    DC_CAUSE_NARROW_ACCUMULATOR,
    DC_CAUSE_SUBNORMAL_FLUSH,
    DC_CAUSE_ROUNDING,
    DC_CAUSE_SIGNEDNESS,
    DC_CAUSE_STRUCTURE,
    DC_CAUSE_HALO,
    DC_CAUSE_BOUNDARY,
    DC_CAUSE_IN_PLACE,
    DC_CAUSE_WRONG_WEIGHT,
    DC_CAUSE_CRASH,
    DC_CAUSE_HANG,
    DC_CAUSE_UNKNOWN
} dc_cause;

/* Indexed by the enumeration; ends in NULL. */
extern const char *const dc_cause_names[];

/* A cause, with what was seen that supports it. */
typedef struct dc_diagnosis {
    dc_cause cause;
    char evidence[900];
} dc_diagnosis;

dc_diagnosis dc_diagnosed(dc_cause cause, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
