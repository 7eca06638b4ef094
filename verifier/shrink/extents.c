#include "verifier/shrink/extents.h"

#include <stdlib.h>
#include <string.h>

typedef struct cut {
    const dc_problem *problem;
    int64_t from, to;
    dc_draft *draft;
    dc_error *error;
} cut;

static const dc_array *input(const dc_problem *problem, const char *name) {
    return problem->op->opaque ? NULL : dc_arrays_find(&problem->inputs, name);
}

static int scatter_axis(const dc_problem *problem) {
    return (int)strtol(dc_settings_get(&problem->params, "dim"), NULL, 10);
}

int dc_list_extents(const dc_problem *problem, dc_extent extents[DC_MAX_EXTENTS]) {
    bool has_groups =
        input(problem, "index") || input(problem, "offsets") || input(problem, "keys");
    int count = 0;
    if (input(problem, "source"))
        extents[count++] = (dc_extent){DC_SOURCES};
    for (int axis = 0; input(problem, "weights") && axis < problem->values.rank; axis++)
        extents[count++] = (dc_extent){DC_RINGS, .axis = axis};
    for (int array = 0; array < (problem->op->opaque ? problem->inputs.count : 1); array++) {
        int rank = problem->op->opaque ? problem->inputs.items[array].rank : problem->values.rank;
        /* A collective's columns come first, since another number of PEs may take a launch. */
        for (int i = 0; i < rank; i++)
            extents[count++] =
                (dc_extent){DC_ALONG_AXIS, array, problem->op->collective ? rank - 1 - i : i};
    }
    if (has_groups && problem->values.rank) {
        extents[count++] = (dc_extent){DC_GROUPS};
        extents[count++] = (dc_extent){DC_BORDERS};
    }
    return count;
}

/* Where segment or run `number` begins. Past the last, that is the end. */
static int64_t start_of_group(const dc_problem *problem, int64_t number, int64_t *count) {
    const dc_groups *groups = &problem->groups;
    int64_t start = problem->values.count;
    *count = 0;
    for (int64_t g = 0; g < groups->count; g++)
        if (!dc_group_extends(groups, g) && (*count)++ == number)
            start = dc_place(groups->begin, g);
    return start;
}

int64_t dc_extent_length(const dc_problem *problem, dc_extent extent) {
    int64_t groups;
    switch (extent.kind) {
    case DC_ALONG_AXIS:
        return (problem->op->opaque ? &problem->inputs.items[extent.array] : &problem->values)
            ->shape[extent.axis];
    case DC_RINGS:
        return input(problem, "weights")->shape[extent.axis] / 2 + 1;
    case DC_SOURCES:
        return input(problem, "source_index")->count;
    default:
        if (input(problem, "index"))
            return problem->outputs.items[0].shape[scatter_axis(problem)];
        start_of_group(problem, 0, &groups);
        return groups;
    }
}

/* Cuts the draft's own copy of an array if it has one, so that several axes can be cut in turn. */
static dc_status cut_array(const cut *k, const char *name, int axis) {
    const dc_array *found = dc_arrays_find(&k->draft->inputs, name);
    if (!found)
        return DC_OK;
    const int64_t starts[] = {0, k->from, k->to, found->shape[axis]};
    dc_arrays rest = {0};
    DC_TRY(dc_gather_rows(found, (dc_slicing){axis, starts}, &(dc_pick){2, (int64_t[]){0, 2}},
                          &rest, k->error));
    dc_arrays_put(&k->draft->inputs, rest.items, true);
    return DC_OK;
}

/* Where a place lies after the cut. One inside of it goes to the first that follows. */
static int64_t moved(const cut *k, int64_t place) {
    return place < k->from ? place : place < k->to ? k->from : place - (k->to - k->from);
}

/* Replaces one of the draft's arrays with a copy that may be changed. */
static dc_status own(const cut *k, const char *name, const dc_array **copy) {
    dc_arrays borrowed = {1, {*dc_arrays_find(&k->draft->inputs, name)}};
    dc_arrays copied = {0};
    DC_TRY(dc_arrays_copy(&copied, &borrowed, k->error));
    *copy = dc_arrays_put(&k->draft->inputs, copied.items, true);
    return DC_OK;
}

static dc_status move_places(const cut *k, const char *name, int64_t last) {
    const dc_array *places;
    DC_TRY(own(k, name, &places));
    for (int64_t i = 0; i < places->count; i++) {
        int64_t place = moved(k, (int64_t)dc_get(places, i));
        dc_put(places, i, (uint64_t)(place < last ? place : last));
    }
    return DC_OK;
}

/* A source that would leave the grid, or enter its rim, stays just inside. */
static dc_status move_sources(const cut *k, int own_axis) {
    const dc_grid *grid = &k->problem->grid;
    int axis = DC_AXES - grid->rank + own_axis;
    int64_t shape[DC_AXES] = {grid->shape[0], grid->shape[1], grid->shape[2]};
    const dc_array *cells;
    shape[axis] -= k->to - k->from;
    DC_TRY(own(k, "source_index", &cells));
    for (int64_t i = 0; i < cells->count; i++) {
        dc_point3 point = dc_grid_point(grid, (int64_t)dc_get(cells, i));
        int64_t at = moved(k, point.at[axis]);
        int64_t last = shape[axis] - grid->radius[axis] - 1;
        point.at[axis] = at > last ? last : at < grid->radius[axis] ? grid->radius[axis] : at;
        dc_put(cells, i,
               (uint64_t)((point.at[0] * shape[1] + point.at[1]) * shape[2] + point.at[2]));
    }
    return DC_OK;
}

static dc_status move_team(const cut *k) {
    const dc_pes *pes = &k->problem->groups.pes;
    dc_settings *params = &k->draft->params;
    int64_t size = pes->size;
    for (int64_t pe = k->from; pe < k->to; pe++)
        size -= dc_pe_in_team(pes, pe);
    if (dc_settings_get(params, "size"))
        DC_TRY(dc_settings_set_int(params, "size", size, k->error));
    return dc_settings_set_int(params, "start", moved(k, pes->start), k->error);
}

/* Nothing says which axes of `custom` belong together, so all of one length do, unless --batch sets
 * some apart. Another shape could break the kernel in a new way. */
static dc_status cut_like_axes(const cut *k, dc_extent extent) {
    const dc_arrays *inputs = &k->problem->inputs;
    const dc_batching *batching = &k->draft->c.batching;
    const dc_array *named = &inputs->items[extent.array];
    bool of_rows = dc_batching_axis(batching, named) == extent.axis;
    for (const dc_array *array = inputs->items; array < inputs->items + inputs->count; array++)
        for (int axis = 0; axis < array->rank; axis++)
            if (array->shape[axis] == named->shape[extent.axis] &&
                (dc_batching_axis(batching, array) == axis) == of_rows)
                DC_TRY(cut_array(k, array->name, axis));
    return DC_OK;
}

static dc_status cut_axis(const cut *k, int axis) {
    const dc_problem *problem = k->problem;
    const dc_array *index = input(problem, "index");
    bool along_dim = index && axis == scatter_axis(problem);
    for (const dc_array *array = problem->inputs.items;
         array < problem->inputs.items + problem->inputs.count; array++)
        if (array->rank == problem->values.rank &&
            dc_in_list(along_dim ? "values,index"
                                 : "values,index,initial,keys,u,u_prev,velocity,damp,dense",
                       array->name))
            DC_TRY(cut_array(k, array->name, axis));
    if (along_dim && index->rank != problem->values.rank)
        return cut_array(k, "index", 0);
    if (input(problem, "offsets"))
        return move_places(k, "offsets", INT64_MAX);
    if (input(problem, "source_index"))
        return move_sources(k, axis);
    if (!problem->op->collective)
        return DC_OK;
    DC_TRY(dc_settings_set(&k->draft->params, "calls", NULL, k->error));
    return axis == (problem->values.rank == 3) ? move_team(k) : DC_OK;
}

static dc_status drop_values_of_targets(const cut *k) {
    const dc_array *index = input(k->problem, "index");
    dc_pick pick = {0};
    DC_TRY(dc_allocate((void **)&pick.rows, index->count, sizeof(int64_t), "index", k->error));
    for (int64_t i = 0; i < index->count; i++)
        if ((int64_t)dc_get(index, i) < k->from || (int64_t)dc_get(index, i) >= k->to)
            pick.rows[pick.count++] = i;
    dc_status status = dc_gather_rows(index, (dc_slicing){0}, &pick, &k->draft->inputs, k->error);
    if (status == DC_OK)
        status = dc_gather_rows(&k->problem->values, (dc_slicing){scatter_axis(k->problem)}, &pick,
                                &k->draft->inputs, k->error);
    free(pick.rows);
    return status;
}

/* The values of the targets go to a neighbour, unless they are dropped. */
static dc_status cut_targets(const cut *k, dc_extent extent) {
    int64_t size = dc_extent_length(k->problem, extent) - (k->to - k->from);
    if (extent.kind == DC_GROUPS && input(k->problem, "index")->rank == 1)
        DC_TRY(drop_values_of_targets(k));
    DC_TRY(move_places(k, "index", size - 1));
    DC_TRY(cut_array(k, "initial", scatter_axis(k->problem)));
    return dc_settings_set_int(&k->draft->params, "size", size, k->error);
}

/* Segments or runs join the one before them, unless their values are dropped. */
static dc_status cut_stretches(const cut *k, dc_extent_kind kind) {
    int64_t count;
    cut values = *k;
    const dc_array *keys;
    values.from = start_of_group(k->problem, k->from, &count);
    values.to = start_of_group(k->problem, k->to, &count);
    DC_TRY(cut_array(k, "offsets", 0));
    if (kind == DC_GROUPS)
        return cut_axis(&values, 0);
    if (!input(k->problem, "keys"))
        return DC_OK;
    if (!k->from)
        return DC_BAD(k->error, "no run comes before the first");
    DC_TRY(own(k, "keys", &keys));
    for (int64_t i = values.from; i < values.to; i++)
        dc_put(keys, i, dc_get(keys, values.from - 1));
    return DC_OK;
}

static dc_status cut_rings(const cut *k, int axis) {
    int64_t side = input(k->problem, "weights")->shape[axis];
    cut mirrored = {k->problem, side - k->to, side - k->from, k->draft, k->error};
    if (k->to > side / 2)
        return DC_BAD(k->error, "the centre stays");
    DC_TRY(cut_array(&mirrored, "weights", axis));
    return cut_array(k, "weights", axis);
}

dc_status dc_extent_cut(const dc_problem *problem, dc_extent extent, int64_t from, int64_t to,
                        dc_draft *draft, dc_error *error) {
    const cut k = {problem, from, to, draft, error};
    switch (extent.kind) {
    case DC_ALONG_AXIS:
        return problem->op->opaque ? cut_like_axes(&k, extent) : cut_axis(&k, extent.axis);
    case DC_RINGS:
        return cut_rings(&k, extent.axis);
    case DC_SOURCES:
        DC_TRY(cut_array(&k, "source", 1));
        return cut_array(&k, "source_index", 0);
    default:
        return input(problem, "index") ? cut_targets(&k, extent) : cut_stretches(&k, extent.kind);
    }
}
