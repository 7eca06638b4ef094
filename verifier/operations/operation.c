/* The table of operations, and what their schemas say about names and parameters. */
#include "verifier/operations/grouping.h"

#include <string.h>

const dc_operation *const dc_operations[] = {
    &dc_op_reduce,
    &dc_op_segmented_reduce,
    &dc_op_reduce_by_key,
    &dc_op_scan,
    &dc_op_scatter,
    &dc_op_allreduce,
    &dc_op_stencil,
    &dc_op_wave,
    &dc_op_csr_build,
    &dc_op_custom,
    NULL,
};

const char *const dc_empty_words[] = {"identity", "zero", NULL};

dc_status dc_operation_find(const char *name, const dc_operation **op, dc_error *error) {
    const char *names[DC_COUNT(dc_operations)] = {0};
    for (int i = 0; dc_operations[i]; i++)
        names[i] = dc_operations[i]->name;
    int index;
    DC_TRY(dc_parse_name("operation", name, names, &index, error));
    *op = dc_operations[index];
    return DC_OK;
}

dc_status dc_operation_array(const dc_operation *op, const char *name,
                             const dc_array_schema **schema, dc_error *error) {
    const char *names[DC_COUNT(op->arrays)] = {0};
    for (int i = 0; op->arrays[i].name; i++)
        names[i] = op->arrays[i].name;
    int index;
    DC_TRY(dc_at(op->name, dc_parse_name("array", name, names, &index, error), error));
    *schema = &op->arrays[index];
    return DC_OK;
}

bool dc_operation_has_param(const dc_operation *op, const char *name) {
    for (const dc_param_schema *param = op->params; param->name; param++)
        if (strcmp(param->name, name) == 0)
            return true;
    return false;
}

const dc_array_schema *dc_operation_output(const dc_operation *op, const char *name) {
    const dc_array_schema *output = op->outputs;
    while (output->name && strcmp(output->name, name) != 0)
        output++;
    return output;
}

static dc_status set_param(const dc_param_schema *param, const char *word, dc_settings *params,
                           dc_error *error) {
    int64_t number;
    double real;
    dc_short_text text;
    bool truth;
    int index;
    switch (param->kind) {
    case DC_PARAM_INT:
        DC_TRY(dc_parse_int(param->name, word, param->least, INT64_MAX, &number, error));
        return dc_settings_set_int(params, param->name, number, error);
    case DC_PARAM_REAL:
        DC_TRY(dc_parse_real(param->name, word, 1e-30, 1e30, &real, error));
        return dc_settings_set(params, param->name,
                               dc_value_text(DC_F64, dc_encode(DC_F64, real)).text, error);
    case DC_PARAM_NUMBER:
        DC_TRY(dc_parse_number(param->name, word, &text, error));
        return dc_settings_set(params, param->name, text.text, error);
    case DC_PARAM_BOOL:
        DC_TRY(dc_parse_bool(param->name, word, &truth, error));
        return dc_settings_set(params, param->name, truth ? "true" : "false", error);
    default:
        DC_TRY(
            dc_at(param->name, dc_parse_name("value", word, param->words, &index, error), error));
        return dc_settings_set(params, param->name, word, error);
    }
}

dc_status dc_operation_check_params(const dc_operation *op, dc_settings *params, dc_error *error) {
    if (op->opaque)
        return DC_OK;
    const char *names[DC_COUNT(op->params)] = {0};
    for (int i = 0; op->params[i].name; i++)
        names[i] = op->params[i].name;
    dc_settings checked = {0};
    for (int i = 0; i < params->count; i++) {
        int index;
        DC_TRY(dc_at(op->name,
                     dc_parse_name("parameter", dc_settings_name(params, i), names, &index, error),
                     error));
        const dc_param_schema *param = &op->params[index];
        DC_TRY(set_param(param, dc_settings_value(params, i), &checked, error));
        if (param->preset && strcmp(dc_settings_get(&checked, param->name), param->preset) == 0)
            DC_TRY(dc_settings_set(&checked, param->name, NULL, error));
    }
    *params = checked;
    return DC_OK;
}
