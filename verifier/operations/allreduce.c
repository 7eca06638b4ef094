/* allreduce: each PE of a team gets the reduction of every column. The others keep their rows. */
#include "verifier/operations/grouping.h"

#include <inttypes.h>
#include <stdlib.h>

static int64_t param_or(const dc_problem *problem, const char *name, int64_t absent) {
    const char *text = dc_settings_get(&problem->params, name);
    return text ? strtoll(text, NULL, 10) : absent;
}

static dc_status read_shape(dc_problem *problem, dc_error *error) {
    const dc_array *values = &problem->values;
    dc_pes *pes = &problem->groups.pes;
    int64_t calls = values->rank == 3 ? values->shape[0] : 1;
    if (values->rank < 1 || values->rank > 3 || calls < 1)
        return DC_BAD(error,
                      "values has the shape %s, but allreduce takes PEs x n, or calls x PEs x n",
                      dc_array_shape_text(values).text);
    int64_t rows = values->shape[values->rank == 3];
    if (rows < 1 || rows > DC_MAX_PES)
        return DC_BAD(error,
                      "values has %" PRId64 " rows, one for each PE, and there can be 1 to %d",
                      rows, DC_MAX_PES);
    if (param_or(problem, "calls", 1) != 1 && param_or(problem, "calls", 1) != calls)
        return DC_BAD(error, "values has the shape %s, but calls=%s needs calls x PEs x n",
                      dc_array_shape_text(values).text, dc_settings_get(&problem->params, "calls"));
    *pes = (dc_pes){.count = rows, .calls = calls, .width = values->count / rows / calls};
    return dc_settings_set_int(&problem->params, "calls", calls, error);
}

static dc_status read_team(dc_problem *problem, dc_error *error) {
    dc_pes *pes = &problem->groups.pes;
    pes->start = param_or(problem, "start", 0);
    pes->stride = param_or(problem, "stride", 1);
    pes->in_place = dc_param_is(problem, "in_place", "true");
    int64_t fit = pes->start < pes->count ? (pes->count - 1 - pes->start) / pes->stride + 1 : 0;
    pes->size = param_or(problem, "size", fit);
    if (!fit || pes->size > fit)
        return DC_BAD(error,
                      "the team does not fit: of %" PRId64 " PEs, start=%" PRId64
                      " and stride=%" PRId64 " leave room for a size of %" PRId64,
                      pes->count, pes->start, pes->stride, fit);
    /* It has no effect on a team of one, and could be too large for a kernel's integers. */
    if (pes->stride > DC_MAX_PES)
        return DC_BAD(error, "stride is at most %d", DC_MAX_PES);
    return DC_OK;
}

/* A column's members share one stretch of `order`. Each bystander's own element follows it. */
static dc_status group(dc_problem *problem, dc_error *error) {
    dc_groups *groups = &problem->groups;
    const dc_pes *pes = &groups->pes;
    DC_TRY(read_shape(problem, error));
    DC_TRY(read_team(problem, error));
    DC_TRY(dc_groups_start(problem, problem->values.rank, problem->values.shape, error));
    DC_TRY(dc_groups_reorder(problem, error));
    groups->length = pes->count;
    groups->inner = pes->width ? pes->width : 1;
    for (int64_t column = 0; column < pes->calls * pes->width; column++) {
        int64_t begin = column * pes->count;
        int64_t members = 0;
        int64_t others = pes->size;
        for (int64_t pe = 0; pe < pes->count; pe++) {
            int64_t g = dc_pe_element(pes, column, pe);
            bool is_member = dc_pe_in_team(pes, pe);
            int64_t own = begin + (is_member ? members++ : others++);
            dc_set_place(groups->order, own, g);
            dc_set_place(groups->begin, g, is_member ? begin : own);
            dc_set_place(groups->end, g, is_member ? begin + pes->size : own + 1);
        }
    }
    return DC_OK;
}

const dc_operation dc_op_allreduce = {
    .name = "allreduce",
    .summary = "gives each PE of a team the reduction of their rows",
    .arrays = {{.name = "values"}},
    .params = {{.name = "in_place", .kind = DC_PARAM_BOOL, .preset = "false", .optional = true},
               {.name = "start", .preset = "0", .optional = true},
               {.name = "stride", .preset = "1", .optional = true, .least = 1},
               {.name = "size", .optional = true, .least = 1},
               {.name = "calls", .preset = "1", .optional = true, .least = 1}},
    .outputs = {{.name = "out"}},
    .collective = true,
    .group = group,
};
