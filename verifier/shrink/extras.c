/* What a problem may do without: optional arrays, parameters, steps and whole axes. */
#include "verifier/shrink/search.h"

static void drop_arrays(dc_search *search) {
    const dc_operation *op = search->best->source.op;
    dc_draft draft = dc_best_draft(search);
    int count = draft.inputs.count;
    draft.inputs.count = 0;
    for (int i = 0; i < count; i++) {
        const dc_array_schema *schema;
        dc_error error;
        if (dc_operation_array(op, draft.inputs.items[i].name, &schema, &error) != DC_OK ||
            !schema->optional)
            draft.inputs.items[draft.inputs.count++] = draft.inputs.items[i];
    }
    if (draft.inputs.count < count)
        dc_propose(search, &draft);
}

static bool set_param(dc_search *search, const char *name, const char *value) {
    dc_draft draft = dc_best_draft(search);
    dc_error error;
    return dc_propose_if(search, &draft, dc_settings_set(&draft.params, name, value, &error));
}

static bool set_count(dc_search *search, const char *name, int64_t count) {
    dc_draft draft = dc_best_draft(search);
    dc_error error;
    return dc_propose_if(search, &draft, dc_settings_set_int(&draft.params, name, count, &error));
}

static void lower_count(dc_search *search, const char *name, int64_t present) {
    int64_t failed = 0;
    for (int64_t count = 1; count < present && !search->halted; count = dc_next_count(count))
        *(set_count(search, name, count) ? &present : &failed) = count;
    while (present - failed > 1 && !search->halted) {
        int64_t middle = failed + (present - failed) / 2;
        *(set_count(search, name, middle) ? &present : &failed) = middle;
    }
}

static void simplify_param(dc_search *search, const dc_param_schema *param) {
    const char *value = dc_settings_get(&search->best->source.recipe.params, param->name);
    if (!value)
        return;
    if (dc_in_list("steps,order", param->name))
        lower_count(search, param->name, strtoll(value, NULL, 10));
    else if (param->kind == DC_PARAM_REAL && strtod(value, NULL) != 1)
        set_param(search, param->name, "1");
    else if (param->optional && strcmp(param->name, "calls") != 0)
        set_param(search, param->name, NULL);
}

/* The middle plane of an array keeps a stencil's centre. */
static dc_status take_plane(const dc_array *array, int axis, dc_arrays *into, dc_error *error) {
    int64_t middle = array->shape[axis] / 2;
    if (!array->count)
        return DC_BAD(error, "there is no plane");
    DC_TRY(dc_gather_rows(array, (dc_slicing){axis}, &(dc_pick){1, &middle}, into, error));
    dc_array *plane = (dc_array *)dc_arrays_find(into, array->name);
    memmove(plane->shape + axis, plane->shape + axis + 1,
            sizeof(int64_t) * (size_t)(--plane->rank - axis));
    plane->shape[plane->rank] = 0;
    return DC_OK;
}

static dc_status draft_without_axis(const dc_problem *problem, int axis, dc_draft *draft,
                                    dc_error *error) {
    const char *name = dc_operation_has_param(problem->op, "dim") ? "dim" : "axis";
    const char *given = dc_settings_get(&problem->params, name);
    int64_t reduced = given ? strtoll(given, NULL, 10) : -1;
    /* A collective keeps its PEs and its columns. */
    if (reduced == axis || (problem->op->collective && (problem->values.rank < 3 || axis > 0)))
        return DC_BAD(error, "the operation needs this axis");
    if (given)
        DC_TRY(dc_settings_set_int(&draft->params, name, reduced - (reduced > axis), error));
    DC_TRY(dc_settings_set(&draft->params, "calls", NULL, error));
    for (const dc_array *array = problem->inputs.items;
         array < problem->inputs.items + problem->inputs.count; array++)
        if (array->rank == problem->values.rank && strcmp(array->name, "source") != 0)
            DC_TRY(take_plane(array, axis, &draft->inputs, error));
    return DC_OK;
}

static void drop_axes(dc_search *search) {
    for (int axis = 0;
         axis < dc_best_problem(search)->values.rank && dc_best_problem(search)->values.rank > 1;) {
        dc_draft draft = dc_best_draft(search);
        dc_error error;
        axis += !dc_propose_if(search, &draft,
                               draft_without_axis(dc_best_problem(search), axis, &draft, &error));
    }
}

/* Only the runs of keys count, so they can be 0, 1, 2 ... */
static void renumber_keys(dc_search *search) {
    const dc_array *keys = dc_arrays_find(&dc_best_problem(search)->inputs, "keys");
    dc_draft draft = dc_best_draft(search);
    const dc_array *numbers;
    dc_error error;
    if (!keys || dc_arrays_make(&draft.inputs, keys, &numbers, &error) != DC_OK)
        return;
    for (int64_t i = 1; i < keys->count; i++)
        dc_put(numbers, i, dc_get(numbers, i - 1) + (dc_get(keys, i) != dc_get(keys, i - 1)));
    dc_propose(search, &draft);
}

void dc_drop_extras(dc_search *search) {
    const dc_operation *op = search->best->source.op;
    if (op->opaque)
        return;
    drop_arrays(search);
    for (const dc_param_schema *param = op->params; param->name; param++)
        simplify_param(search, param);
    drop_axes(search);
    renumber_keys(search);
}
