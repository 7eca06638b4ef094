/* Planted faults: plain kernels, as people write them, each with one bug that a comment marks.
 * Nothing tells the verifier which. The `selftest` suite says what cause it must name. */
#ifndef DC_CORPUS_KERNELS_FAULTY_FAULTY_H
#define DC_CORPUS_KERNELS_FAULTY_FAULTY_H

#include "corpus/kernels/cpu/kernels.h"

#include <math.h>

/* A call's arrays, as f32. */
typedef struct job {
    const dc_call *call;
    float *values;
    float *out;
    const int64_t *groups; /* the index, the offsets or the keys */
    int64_t n;
    int64_t size; /* of `out` */
    float *workspace;
} job;

job job_of(const dc_call *call);

/* A kernel's `run` that gives a job to the body in its `data`. */
const char *run_body(dc_call *call);

/* Room for one f64 for each worker. */
size_t one_for_each_worker(const dc_call *call);

float sum_of(const float *values, int64_t from, int64_t to);

/* IEEE 754-2019's maximum. */
float maximum(float a, float b);

#define FAULT(operation, variant, type, reduction)                                                 \
    .name = "faulty/" operation "/" variant, .op = (operation), .dtypes = DC_BIT(type),            \
    .reductions = DC_BIT(reduction), .flags = DC_PLANTED_FAULT
#define BODY(body) .data = &(const dc_body){body}, .run = run_body

/* Order: each value is legal, but the bits depend on something that they should not. */
extern const dc_kernel reordering, worker_count, position, alignment, process, batch_size;
/* Values: special ones, and the wrong arithmetic. */
extern const dc_kernel nan_by_place, nan_dropped, signed_zero, zero_start, finite_start,
    half_accumulator, bfloat_accumulator, single_accumulator, flush_to_zero;
/* Updates that are lost or doubled. */
extern const dc_kernel race, lost_tail, padding_lanes, overlap, missing_barrier, lost_carry;
/* Structure. */
extern const dc_kernel skipped_segments, first_value, short_offsets, split_runs, stale_arg;
/* Sparse matrices. */
extern const dc_kernel trailing_rows, offset_seam, dropped_zeros, dropped_subnormals, kept_nan,
    positive_zero;
/* Collectives. */
extern const dc_kernel operand_order, early_exit, aliased_dest, wrong_team;
/* Memory, and kernels that do not return. */
extern const dc_kernel untouched_targets, dirty_workspace, write_past_end, read_past_end,
    in_place_tree, null_buffer, early_return;

#endif
