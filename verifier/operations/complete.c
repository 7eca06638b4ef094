/* Stand-ins for optional arrays and parameters. A command line has the same words for every input,
 * and a function the same arguments. */
#include "verifier/operations/grouping.h"

#include <string.h>

static bool is_lacking(const dc_problem *problem, const char *needs, const char *name) {
    for (const dc_array_schema *array = problem->op->arrays; array->name; array++)
        if (strcmp(array->name, name) == 0)
            return dc_in_list(needs, name) && !dc_arrays_find(&problem->inputs, name);
    return dc_in_list(needs, name) && dc_operation_has_param(problem->op, name) &&
           !dc_settings_get(&problem->params, name);
}

/* It holds what an empty group gives. Unless that is neutral, it must not count as a term. */
static dc_status add_initial(const dc_problem *problem, const char *handles, dc_arrays *inputs,
                             dc_settings *params, dc_error *error) {
    uint64_t identity = dc_identity(problem->dtype, problem->reduce);
    uint64_t empty = problem->groups.zero_when_empty ? 0 : identity;
    dc_array like = problem->outputs.items[0];
    const dc_array *initial;
    like.name = "initial";
    DC_TRY(dc_arrays_make(inputs, &like, &initial, error));
    dc_array_fill(initial, empty);
    if (problem->reduce != DC_MEAN && dc_same_value(problem->dtype, empty, identity))
        return DC_OK;
    return dc_in_list(handles, "include_self")
               ? dc_settings_set(params, "include_self", "false", error)
               : DC_CANNOT(error, "the kernel needs `initial`, which this input lacks; one that "
                                  "changes no result needs `include_self` too");
}

dc_status dc_problem_complete(const dc_problem *problem, const char *needs, const char *handles,
                              dc_arrays *inputs, dc_settings *params, dc_error *error) {
    const dc_array *values = &problem->values;
    const dc_array zeros[] = {
        dc_vector("keys", DC_I64, values->count),
        {.name = "source", .dtype = problem->dtype, .rank = 2, .shape = {problem->grid.steps, 0}},
        dc_vector("source_index", DC_I64, 0),
    };
    *inputs = dc_arrays_borrow(&problem->inputs);
    *params = problem->params;
    for (int i = 0; i < DC_COUNT(zeros); i++)
        if (is_lacking(problem, needs, zeros[i].name))
            DC_TRY(dc_arrays_make(inputs, &zeros[i], NULL, error));
    if (is_lacking(problem, needs, "axis")) {
        dc_array flat = dc_vector(values->name, values->dtype, values->count);
        flat.data = values->data;
        dc_arrays_put(inputs, &flat, false);
        DC_TRY(dc_settings_set(params, "axis", "0", error));
    }
    if (is_lacking(problem, needs, "size"))
        DC_TRY(dc_settings_set_int(params, "size", problem->groups.pes.size, error));
    return is_lacking(problem, needs, "initial")
               ? add_initial(problem, handles, inputs, params, error)
               : DC_OK;
}
