#include "verifier/operations/grouping.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static uint64_t next_serial(void) {
    static atomic_uint_fast64_t serial;
    return atomic_fetch_add(&serial, 1) + 1;
}

static dc_status check_arrays(dc_problem *problem, dc_error *error) {
    for (const dc_array_schema *schema = problem->op->arrays; schema->name; schema++) {
        const dc_array *array = dc_arrays_find(&problem->inputs, schema->name);
        if (!array && !schema->optional)
            return DC_BAD(error, "%s needs the array '%s': add --array %s=FILE", problem->op->name,
                          schema->name, schema->name);
        if (!array)
            continue;
        if (strcmp(schema->name, "keys") == 0)
            problem->key_dtype = array->dtype;
        for (int64_t i = 0; schema->integers && array->dtype == DC_U64 && i < array->count; i++)
            if (strcmp(schema->name, "keys") != 0 && dc_get(array, i) > INT64_MAX)
                return DC_BAD(error, "%s[%" PRId64 "] is %" PRIu64 ", out of range", array->name, i,
                              dc_get(array, i));
        if (schema->integers)
            DC_TRY(dc_arrays_widen(&problem->inputs, array, error));
        else if (array->dtype != problem->dtype)
            return DC_BAD(error, "%s has the type %s, but the case's type is %s", array->name,
                          dc_dtype_names[array->dtype], dc_dtype_names[problem->dtype]);
    }
    if (dc_is_bitwise(problem->reduce) && dc_types[problem->dtype].is_float)
        return DC_BAD(error, "the bitwise reduction '%s' needs integers, not %s",
                      dc_reduce_names[problem->reduce], dc_dtype_names[problem->dtype]);
    return DC_OK;
}

static void find_terms(dc_problem *problem) {
    const dc_array *initial = dc_arrays_find(&problem->inputs, "initial");
    problem->values = problem->op->opaque
                          ? problem->inputs.items[0]
                          : *dc_arrays_find(&problem->inputs, problem->op->arrays[0].name);
    problem->initial = initial && !problem->op->opaque ? *initial : (dc_array){0};
    problem->serial = next_serial();
}

static dc_status prepare(dc_problem *problem, dc_error *error) {
    DC_TRY(dc_operation_check_params(problem->op, &problem->params, error));
    for (const dc_param_schema *param = problem->op->params; param->name; param++)
        if (param->preset && !dc_settings_get(&problem->params, param->name))
            DC_TRY(dc_settings_set(&problem->params, param->name, param->preset, error));
    DC_TRY(check_arrays(problem, error));
    find_terms(problem);
    problem->capacity = -1;
    problem->groups.length = problem->values.count;
    problem->groups.inner = 1;
    problem->groups.zero_when_empty = dc_param_is(problem, "empty", "zero");
    problem->groups.include_self = dc_param_is(problem, "include_self", "true");
    DC_TRY(problem->op->group(problem, error));
    int64_t longest = 0;
    for (int64_t g = 0; problem->groups.begin.data && g < problem->groups.count; g++)
        longest = dc_group_terms(problem, g) > longest ? dc_group_terms(problem, g) : longest;
    problem->groups.longest = longest;
    return DC_OK;
}

dc_status dc_problem_prepare(dc_problem *problem, const char *const *origins, dc_error *error) {
    dc_status status = prepare(problem, error);
    /* A message about one array starts with its name. */
    for (; status != DC_OK && origins && *origins; origins += 2) {
        size_t length = strlen(origins[0]);
        if (strncmp(error->message, origins[0], length) == 0 &&
            strchr(" [", error->message[length]))
            return dc_at(origins[1], status, error);
    }
    return status;
}

void dc_problem_free(dc_problem *problem) {
    dc_arrays_free(&problem->inputs);
    dc_arrays_free(&problem->outputs);
    if (!problem->shares_groups) {
        free(problem->groups.begin.data);
        free(problem->groups.order.data);
        free(problem->grid.taps);
    }
    problem->groups = (dc_groups){0};
    problem->grid = (dc_grid){0};
}

dc_status dc_problem_derive(const dc_problem *source, dc_problem *derived, dc_error *error) {
    *derived = *source;
    derived->inputs = dc_arrays_borrow(&source->inputs);
    derived->outputs = dc_arrays_borrow(&source->outputs);
    derived->shares_groups = true;
    DC_TRY(dc_arrays_make(&derived->inputs, &source->values, NULL, error));
    if (source->initial.data)
        DC_TRY(dc_arrays_make(&derived->inputs, &source->initial, NULL, error));
    find_terms(derived);
    return DC_OK;
}

dc_problem dc_problem_steps(const dc_problem *source, const dc_array *state, int64_t first,
                            int64_t steps) {
    dc_problem part = *source;
    dc_error unused; /* the settings are far from full */
    part.inputs = dc_arrays_borrow(&source->inputs);
    part.outputs = dc_arrays_borrow(&source->outputs);
    part.shares_groups = true;
    part.grid.steps = steps;
    dc_settings_set_int(&part.params, "steps", steps, &unused);
    for (dc_array *input = part.inputs.items; input < part.inputs.items + part.inputs.count;
         input++) {
        for (int i = 0; i < part.outputs.count; i++)
            if (strcmp(input->name, part.op->arrays[i].name) == 0)
                input->data = state[i].data;
        if (strcmp(input->name, "source") == 0) {
            input->data =
                (char *)input->data + first * input->shape[1] * dc_types[part.dtype].bytes;
            input->shape[0] = steps;
            input->count = steps * input->shape[1];
        }
    }
    find_terms(&part);
    return part;
}

const char *dc_problem_unhandled(const dc_problem *problem, const char *handles) {
    for (const dc_array_schema *array = problem->op->arrays; array->name; array++)
        if (array->optional && dc_arrays_find(&problem->inputs, array->name) &&
            !dc_in_list(handles, array->name))
            return array->name;
    for (const dc_param_schema *param = problem->op->params; param->name; param++) {
        bool used = param->preset ? !dc_param_is(problem, param->name, param->preset)
                                  : dc_settings_get(&problem->params, param->name) != NULL;
        /* A kernel without `dim` is promised one-dimensional arrays. */
        used |= strcmp(param->name, "dim") == 0 && problem->values.rank > 1;
        if (param->optional && used && !dc_in_list(handles, param->name))
            return param->name;
    }
    return NULL;
}

static dc_status make_places(const dc_problem *problem, int64_t count, const char *what,
                             dc_places *places, dc_error *error) {
    places->wide = problem->values.count > UINT32_MAX;
    return dc_allocate(&places->data, count, places->wide ? 8 : 4, what, error);
}

dc_status dc_groups_start(dc_problem *problem, int rank, const int64_t *shape, dc_error *error) {
    dc_groups *groups = &problem->groups;
    dc_array out;
    DC_TRY(dc_array_shape(&out, "out", problem->dtype, rank, shape, error));
    dc_arrays_put(&problem->outputs, &out, false);
    groups->count = out.count;
    int64_t gap = groups->adjoining ? 1 : out.count;
    DC_TRY(make_places(problem, out.count + gap, "the output", &groups->begin, error));
    groups->end = groups->begin;
    groups->end.data = (char *)groups->begin.data + gap * (groups->begin.wide ? 8 : 4);
    return DC_OK;
}

dc_status dc_groups_reorder(dc_problem *problem, dc_error *error) {
    return make_places(problem, problem->values.count, "the groups", &problem->groups.order, error);
}

dc_status dc_groups_axis(dc_problem *problem, const char *param, int *axis, dc_error *error) {
    const dc_array *values = &problem->values;
    int64_t given = strtoll(dc_settings_get(&problem->params, param), NULL, 10);
    if (given < -values->rank || given >= values->rank)
        return DC_BAD(error, "values has the shape %s, so %s=%" PRId64 " is out of range",
                      dc_array_shape_text(values).text, param, given);
    *axis = (int)(given < 0 ? given + values->rank : given);
    problem->groups.length = values->shape[*axis];
    for (int later = *axis + 1; later < values->rank; later++)
        problem->groups.inner *= values->shape[later];
    return dc_settings_set_int(&problem->params, param, *axis, error);
}

bool dc_param_is(const dc_problem *problem, const char *name, const char *value) {
    const char *given = dc_settings_get(&problem->params, name);
    return given && strcmp(given, value) == 0;
}

void dc_arrays_cut(dc_arrays *arrays, const char *name, int64_t length) {
    const dc_array *found = dc_arrays_find(arrays, name);
    if (!found)
        return;
    dc_array cut = *found;
    cut.count = cut.count / cut.shape[0] * length;
    cut.shape[0] = length;
    dc_arrays_put(arrays, &cut, false);
}
