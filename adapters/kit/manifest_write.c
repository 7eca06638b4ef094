#include "adapters/kit/manifest.h"
#include "reports/json_text.h"

#include <inttypes.h>

static json_t *list_of(const dc_items *items, json_t *(*convert)(const void *item)) {
    json_t *array = json_array();
    for (int i = 0; i < items->count; i++)
        dc_json_append(&array, convert(items->at[i]));
    return array;
}

static json_t *of_settings(const dc_settings *settings) {
    json_t *object = json_object();
    for (int i = 0; i < settings->count; i++)
        dc_json_set(&object, dc_settings_name(settings, i),
                    json_string(dc_settings_value(settings, i)));
    return object;
}

static void add_checks(json_t **object, const char *key, uint32_t checks) {
    char list[128] = "";
    for (int check = 0; check < DC_CHECKS; check++)
        if (checks & DC_BIT(check))
            dc_append(list, sizeof list, ",", "%s", dc_check_names[check]);
    if (checks)
        dc_json_set(object, key, json_string(list));
}

static json_t *of_clauses(const dc_clauses *clauses) {
    json_t *object = json_object();
    add_checks(&object, "require", clauses->require);
    add_checks(&object, "allow", clauses->allow);
    if (clauses->accumulate)
        dc_json_set(&object, "accumulate",
                    json_string(clauses->accumulate == DC_DTYPE_SAME
                                    ? "same"
                                    : dc_dtype_names[clauses->accumulate]));
    if (clauses->has_max_ulp)
        dc_json_set(&object, "max-ulp",
                    json_string(dc_value_text(DC_F64, dc_encode(DC_F64, clauses->max_ulp)).text));
    if (clauses->has_nan)
        dc_json_set(&object, "nan", json_string(dc_nan_policy_names[clauses->nan]));
    return object;
}

static json_t *name_of_call(const void *item) {
    return json_string(((const dc_kit_call *)item)->name);
}

static json_t *of_controls(const void *item) {
    const dc_kit_controls *controls = item;
    return json_pack("{ss sI so}", "accumulator", dc_dtype_names[controls->accumulator], "needed",
                     (json_int_t)controls->needed, "calls",
                     list_of(&controls->calls, name_of_call));
}

static json_t *of_call(const void *item) {
    const dc_kit_call *call = item;
    json_t *arrays = json_object();
    for (const dc_kit_file *file = call->files; file < call->files + call->file_count; file++)
        dc_json_set(&arrays, file->array,
                    json_pack("{ss ss}", "file", file->path, "hash", file->hash.text));
    return json_pack("{ss ss ss sI so so so}", "name", call->name, "kind",
                     dc_call_kind_names[call->kind], "label", call->label, "reps",
                     (json_int_t)call->reps, "params", of_settings(&call->params), "arrays", arrays,
                     "controls", list_of(&call->controls, of_controls));
}

static json_t *of_case(const void *item) {
    const dc_kit_case *c = item;
    return json_pack("{so sb ss ss so so}", "input", dc_json_text(c->input), "generated",
                     c->generated, "dtype", dc_dtype_names[c->dtype], "reduce",
                     dc_reduce_names[c->reduce], "params", of_settings(&c->params), "calls",
                     list_of(&c->calls, of_call));
}

void dc_manifest_write(const dc_kit *kit, dc_text *text) {
    json_t *manifest =
        json_pack("{si ss ss so so so}", "schema", DC_MANIFEST_SCHEMA, "detcheck", dc_version(),
                  "op", kit->op->name, "seed", json_sprintf("0x%" PRIx64, kit->seed), "contract",
                  of_clauses(&kit->clauses), "cases", list_of(&kit->cases, of_case));
    dc_short_text checksum = dc_manifest_checksum(manifest);
    dc_json_set(&manifest, "checksum", *checksum.text ? json_string(checksum.text) : NULL);
    dc_text_add_json(text, manifest, JSON_INDENT(1));
    dc_text_add(text, "\n");
}
