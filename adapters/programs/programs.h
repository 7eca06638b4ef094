/* Kernels that are no plugin's: commands and functions. */
#ifndef DC_ADAPTERS_PROGRAMS_PROGRAMS_H
#define DC_ADAPTERS_PROGRAMS_PROGRAMS_H

#include "adapters/api/api.h"

/* As dc_registry's `read_command`. */
dc_status dc_read_command(dc_pool *pool, const dc_selection *selection, const dc_operation *op,
                          bool bisecting, dc_kernel_info *kernel, dc_error *error);

/* A word of a command with each "{name}" of `values`, which alternates names and texts, replaced.
 * NULL if memory runs out. */
char *dc_fill_placeholders(dc_pool *pool, const char *word, const dc_items *values);

/* Whether a placeholder stands for a file that the command writes. */
bool dc_is_output_name(const dc_operation *op, const char *name);

/* The dc_function of a kernel is the first field of one of these. */
typedef struct dc_hosted {
    dc_function function;
    const dc_caller *caller;
} dc_hosted;

dc_status dc_command_open(dc_executor **executor, dc_error *error);
dc_status dc_function_open(dc_executor **executor, dc_error *error);

/* The last call's outputs as the judge needs them, and the names of all outputs so far. */
typedef struct dc_delivery {
    dc_pool pool;
    dc_items names;
    dc_arrays outputs;
} dc_delivery;

/* Ends a call with the kernel's outputs. The execution borrows the delivery's copies. */
void dc_deliver(dc_delivery *delivery, const dc_problem *problem, dc_arrays *given,
                dc_execution *execution);
void dc_delivery_free(dc_delivery *delivery);

/* Ends a call in an error if `status` is a failure, and returns whether it goes on. */
bool dc_call_ok(dc_execution *execution, dc_status status, const dc_error *error);

/* dc_problem_complete for a case's kernel. Returns whether the call goes on. */
bool dc_complete_call(const dc_case *c, const dc_problem *problem, dc_arrays *inputs,
                      dc_settings *params, dc_execution *execution);

#endif
