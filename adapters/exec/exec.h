/* The case of `exec`. */
#ifndef DC_ADAPTERS_EXEC_EXEC_H
#define DC_ADAPTERS_EXEC_EXEC_H

#include "adapters/api/api.h"
#include "adapters/exec/program.h"

/* The kernel that a request's command is, if it can start. */
dc_status dc_describe_program(dc_pool *pool, const dc_request *request, dc_kernel_info *kernel,
                              dc_error *error);

/* Plans it, and opens the zeroed program. The caller frees the plan, and closes the program's
 * executor if that has a `close`, also after a failure. */
dc_status dc_plan_program(const dc_request *request, dc_plan *plan, dc_program *program,
                          dc_error *error);

#endif
