#include "corpus/kernels/faulty/faulty.h"

job job_of(const dc_call *call) {
    const dc_array *values = dc_input(call, "values");
    const dc_array *out = dc_output(call, "out");
    const dc_array *groups = call->inputs[values == call->inputs[0]];
    return (job){.call = call,
                 .values = values->data,
                 .out = out->data,
                 .groups = groups ? groups->data : NULL,
                 .n = values->count,
                 .size = out->count,
                 .workspace = call->workspace};
}

const char *run_body(dc_call *call) {
    job j = job_of(call);
    dc_parallel(call, *(const dc_body *)call->kernel->data, &j);
    return NULL;
}

size_t one_for_each_worker(const dc_call *call) {
    return sizeof(double) * (size_t)call->workers;
}

float sum_of(const float *values, int64_t from, int64_t to) {
    float sum = 0;
    for (int64_t i = from; i < to; i++)
        sum += values[i];
    return sum;
}

float maximum(float a, float b) {
    return isnan(a) || a > b || (a == b && signbit(b)) ? a : b;
}

DC_PLUGIN(&reordering, &worker_count, &position, &alignment, &process, &batch_size, &nan_by_place,
          &nan_dropped, &signed_zero, &zero_start, &finite_start, &half_accumulator,
          &bfloat_accumulator, &single_accumulator, &flush_to_zero, &race, &lost_tail,
          &padding_lanes, &overlap, &missing_barrier, &lost_carry, &skipped_segments, &first_value,
          &short_offsets, &split_runs, &stale_arg, &untouched_targets, &dirty_workspace,
          &write_past_end, &read_past_end, &in_place_tree, &null_buffer, &early_return,
          &operand_order, &early_exit, &aliased_dest, &wrong_team, &trailing_rows, &offset_seam,
          &dropped_zeros, &dropped_subnormals, &kept_nan, &positive_zero)
