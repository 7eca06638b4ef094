/* reduce: one group for the whole array, or one for each line along an axis. */
#include "verifier/operations/grouping.h"

static dc_status group(dc_problem *problem, dc_error *error) {
    const dc_array *values = &problem->values;
    dc_groups *groups = &problem->groups;
    int64_t shape[DC_MAX_RANK] = {1};
    int rank = 1;
    if (dc_settings_get(&problem->params, "axis")) {
        int axis;
        DC_TRY(dc_groups_axis(problem, "axis", &axis, error));
        rank = values->rank - 1;
        for (int kept = 0; kept < rank; kept++)
            shape[kept] = values->shape[kept + (kept >= axis)];
    }
    groups->adjoining = true;
    DC_TRY(dc_groups_start(problem, rank, shape, error));
    if (groups->inner > 1)
        DC_TRY(dc_groups_reorder(problem, error));
    for (int64_t g = 0; g < groups->count; g++) {
        int64_t first = g / groups->inner * groups->length * groups->inner + g % groups->inner;
        dc_set_place(groups->end, g, (g + 1) * groups->length);
        for (int64_t i = 0; groups->order.data && i < groups->length; i++)
            dc_set_place(groups->order, g * groups->length + i, first + i * groups->inner);
    }
    return DC_OK;
}

static bool first_row(const dc_problem *whole, dc_arrays *inputs) {
    bool exists = dc_settings_get(&whole->params, "axis") && !dc_param_is(whole, "axis", "0") &&
                  whole->values.shape[0] > 1;
    if (exists)
        dc_arrays_cut(inputs, "values", 1);
    return exists;
}

const dc_operation dc_op_reduce = {
    .name = "reduce",
    .summary = "reduces a whole array, or each line along an axis",
    .arrays = {{.name = "values"}},
    .params = {{.name = "axis", .optional = true, .least = -DC_MAX_RANK}},
    .outputs = {{.name = "out"}},
    .group = group,
    .first_row = first_row,
};
