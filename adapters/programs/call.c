/* What a call of a command and of a function have in common: what goes in, and what comes out. */
#include "adapters/files/recorded.h"
#include "adapters/programs/programs.h"

bool dc_call_ok(dc_execution *execution, dc_status status, const dc_error *error) {
    if (status != DC_OK) {
        execution->ending = DC_FAILED;
        dc_print(execution->message, sizeof execution->message, "%s", error->message);
    }
    return status == DC_OK;
}

bool dc_complete_call(const dc_case *c, const dc_problem *problem, dc_arrays *inputs,
                      dc_settings *params, dc_execution *execution) {
    dc_error error;
    const dc_kernel_info *kernel = c->kernel;
    dc_status status =
        dc_problem_complete(problem, kernel->needs, kernel->handles, inputs, params, &error);
    if (!dc_call_ok(execution, status, &error) && status == DC_UNABLE)
        execution->ending = DC_REFUSED;
    return status == DC_OK;
}

void dc_deliver(dc_delivery *delivery, const dc_problem *problem, dc_arrays *given,
                dc_execution *execution) {
    dc_error error;
    dc_status status = given->count ? DC_OK : DC_CANNOT(&error, "the kernel gave no output");
    dc_arrays_free(&delivery->outputs);
    for (int i = 0; status == DC_OK && i < given->count; i++)
        status = dc_items_intern(&delivery->pool, &delivery->names, &given->items[i].name, &error);
    if (status == DC_OK)
        status = dc_recorded_take(problem, given, &delivery->outputs, &error);
    if (dc_call_ok(execution, status, &error))
        execution->outputs = dc_arrays_borrow(&delivery->outputs);
    else if (status == DC_BROKEN)
        execution->ending = DC_MISSHAPEN;
}

void dc_delivery_free(dc_delivery *delivery) {
    dc_arrays_free(&delivery->outputs);
    dc_pool_free(&delivery->pool);
}
