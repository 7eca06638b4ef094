/* custom: any function of named arrays. Nothing is known of its outputs until it has run. */
#include "verifier/operations/grouping.h"

#include <string.h>

dc_status dc_check_array_name(const char *name, dc_error *error) {
    size_t length = strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_");
    if (!length || name[length] || length > DC_MAX_NAME)
        return DC_BAD(error, "'%s' cannot name an array: use up to %d letters, digits and _", name,
                      DC_MAX_NAME);
    return DC_OK;
}

dc_status dc_array_settle(dc_array *array, dc_error *error) {
    DC_TRY(dc_check_array_name(array->name ? array->name : "", error));
    if (array->dtype < DC_F16 || array->dtype > DC_U64 || array->rank < 0 ||
        array->rank > DC_MAX_RANK)
        return DC_BAD(error, "%s needs a data type, and at most %d dimensions", array->name,
                      DC_MAX_RANK);
    for (int axis = 0; axis < array->rank; axis++)
        if (array->shape[axis] < 0)
            return DC_BAD(error, "%s has a negative length", array->name);
    return dc_array_shape(array, array->name, array->dtype, array->rank, array->shape, error);
}

static dc_status check_names(dc_problem *problem, dc_error *error) {
    for (int i = 0; i < problem->inputs.count; i++)
        DC_TRY(dc_check_array_name(problem->inputs.items[i].name, error));
    return DC_OK;
}

const dc_operation dc_op_custom = {
    .name = "custom",
    .summary = "any function of named arrays; it has no oracle, so accuracy is not checked",
    .opaque = true,
    .group = check_names,
};
