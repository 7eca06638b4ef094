/* What the operations share when they build their groups. */
#ifndef DC_VERIFIER_OPERATIONS_GROUPING_H
#define DC_VERIFIER_OPERATIONS_GROUPING_H

#include "verifier/operations/problem.h"

extern const dc_operation dc_op_reduce, dc_op_segmented_reduce, dc_op_reduce_by_key, dc_op_scan,
    dc_op_scatter, dc_op_allreduce, dc_op_stencil, dc_op_wave, dc_op_csr_build, dc_op_custom;

extern const char *const dc_empty_words[];

/* Declares `out` and allocates a zeroed group for each of its elements. Set `adjoining` first. */
dc_status dc_groups_start(dc_problem *problem, int rank, const int64_t *shape, dc_error *error);

/* Allocates `order`. */
dc_status dc_groups_reorder(dc_problem *problem, dc_error *error);

/* Reads the parameter that names an axis of `values`, and sets the groups' `length` and `inner`.
 * A negative axis counts from the end, and is rewritten. */
dc_status dc_groups_axis(dc_problem *problem, const char *param, int *axis, dc_error *error);

/* Checks `u`, gives the grid its shape, and declares the outputs. */
dc_status dc_grid_start(dc_problem *problem, dc_error *error);

/* Fails if the rim is all there is. */
dc_status dc_grid_check_rim(const dc_problem *problem, dc_error *error);

bool dc_param_is(const dc_problem *problem, const char *name, const char *value);

/* Shortens the first axis of a borrowed array, if the set has it. */
void dc_arrays_cut(dc_arrays *arrays, const char *name, int64_t length);

#endif
