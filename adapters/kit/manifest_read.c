/* A manifest has travelled, so nothing in it is taken on trust. */
#include "adapters/kit/manifest.h"
#include "verifier/base/limit.h"

#include <errno.h>
#include <stdarg.h>
#include <sys/stat.h>

#define WORD "abcdefghijklmnopqrstuvwxyz0123456789_-"

const char *const dc_call_kind_names[] = {"input",  "control", "variation", "ones",
                                          "steps",  "field",   "neutral",   "subnormal",
                                          "normal", "team",    "outsiders", NULL};

dc_short_text dc_manifest_checksum(const json_t *manifest) {
    char *text = json_dumps(manifest, JSON_COMPACT | JSON_SORT_KEYS);
    dc_short_text checksum =
        text ? dc_hash_hex(dc_hash_text((dc_hash){0}, text)) : (dc_short_text){""};
    free(text);
    return checksum;
}

static dc_status unpack(json_t *value, dc_error *error, const char *format, ...) {
    json_error_t why;
    va_list arguments;
    va_start(arguments, format);
    int failed = json_vunpack_ex(value, &why, 0, format, arguments);
    va_end(arguments);
    return failed ? DC_BAD(error, "%s", why.text) : DC_OK;
}

static dc_status keep(const dc_kit *kit, const char *text, const char **kept, dc_error *error) {
    *kept = dc_pool_print(kit->pool, "%s", text);
    return *kept ? DC_OK : DC_NO_MEMORY(error);
}

static dc_status check_list(const json_t *list, const char *key, dc_error *error) {
    return json_array_size(list) ? DC_OK : DC_BAD(error, "'%s' must be a list, and not empty", key);
}

static dc_status read_settings(json_t *object, const char *what, dc_settings *settings,
                               dc_error *error) {
    const char *name;
    json_t *value;
    if (!json_is_object(object))
        return DC_BAD(error, "'%s' must be an object", what);
    json_object_foreach (object, name, value) {
        if (!json_is_string(value))
            return DC_BAD(error, "'%s' in '%s' must be a string", name, what);
        DC_TRY(dc_settings_set(settings, name, json_string_value(value), error));
    }
    return DC_OK;
}

static dc_status read_file(const dc_kit *kit, const char *array, json_t *value, dc_kit_call *call,
                           dc_error *error) {
    static const char folder[] = DC_KIT_INPUTS "/";
    const dc_array_schema *schema;
    const char *path;
    const char *hash;
    /* Keys are unique, so this also bounds their number. */
    DC_TRY(dc_operation_array(kit->op, array, &schema, error));
    DC_TRY(unpack(value, error, "{ss ss}", "file", &path, "hash", &hash));
    const char *name = strncmp(path, folder, strlen(folder)) == 0 ? path + strlen(folder) : "";
    if (!*name || *name == '.' || name[strspn(name, WORD ".")])
        return DC_BAD(error, "'%s' does not name a file in %s", path, folder);
    dc_kit_file *file = &call->files[call->file_count++];
    file->array = schema->name;
    dc_print(file->hash.text, sizeof file->hash.text, "%s", hash);
    return keep(kit, path, &file->path, error);
}

static dc_status read_call(const dc_kit *kit, json_t *value, dc_kit_case *c, dc_error *error) {
    const char *name, *kind, *label, *array;
    json_t *params, *arrays, *file;
    json_int_t reps;
    int index;
    DC_TRY(unpack(value, error, "{ss ss ss sI so so}", "name", &name, "kind", &kind, "label",
                  &label, "reps", &reps, "params", &params, "arrays", &arrays));
    if (!*name || name[strspn(name, WORD)])
        return DC_BAD(error, "'%s' is not the name of a call", name);
    DC_TRY(dc_parse_name("kind of call", kind, dc_call_kind_names, &index, error));
    bool is_of_grids = index == DC_CALL_STEPS || index == DC_CALL_FIELD;
    if ((index == DC_CALL_INPUT) != (c->calls.count == 0) ||
        (index != DC_CALL_INPUT && (kit->op->sparse || is_of_grids != kit->op->on_grid)))
        return DC_BAD(error, "%s is of the kind '%s', which cannot stand there", name, kind);
    dc_kit_call *call = dc_pool_new(kit->pool, sizeof *call);
    DC_TRY(dc_items_add(kit->pool, &c->calls, call, error));
    call->kind = (dc_call_kind)index;
    call->reps = reps;
    DC_TRY(keep(kit, name, &call->name, error));
    DC_TRY(keep(kit, label, &call->label, error));
    DC_TRY(read_settings(params, "params", &call->params, error));
    json_object_foreach (arrays, array, file) {
        DC_TRY(dc_at(name, read_file(kit, array, file, call, error), error));
    }
    return DC_OK;
}

static dc_status read_controls(const dc_kit *kit, json_t *value, const dc_kit_case *c,
                               dc_kit_call *of, dc_error *error) {
    const char *accumulator;
    json_int_t needed;
    json_t *names;
    int index;
    DC_TRY(unpack(value, error, "{ss sI so}", "accumulator", &accumulator, "needed", &needed,
                  "calls", &names));
    DC_TRY(dc_parse_name("data type", accumulator, dc_dtype_names, &index, error));
    DC_TRY(check_list(names, "calls", error));
    dc_kit_controls *controls = dc_pool_new(kit->pool, sizeof *controls);
    DC_TRY(dc_items_add(kit->pool, &of->controls, controls, error));
    *controls = (dc_kit_controls){(dc_dtype)index, needed};
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        dc_kit_call *call = name ? dc_kit_find_call(c, name) : NULL;
        if (!call || call->kind != DC_CALL_CONTROL)
            return DC_BAD(error, "%s lists a control that its case does not have", of->name);
        DC_TRY(dc_items_add(kit->pool, &controls->calls, call, error));
    }
    return DC_OK;
}

static dc_status read_case(dc_kit *kit, json_t *value, dc_error *error) {
    const char *input, *dtype, *reduce;
    json_t *params, *calls;
    int generated, index;
    DC_TRY(unpack(value, error, "{ss sb ss ss so so}", "input", &input, "generated", &generated,
                  "dtype", &dtype, "reduce", &reduce, "params", &params, "calls", &calls));
    dc_kit_case *c = dc_pool_new(kit->pool, sizeof *c);
    DC_TRY(dc_items_add(kit->pool, &kit->cases, c, error));
    c->generated = generated;
    DC_TRY(keep(kit, input, &c->input, error));
    DC_TRY(dc_parse_name("data type", dtype, dc_dtype_names, &index, error));
    c->dtype = (dc_dtype)index;
    DC_TRY(dc_parse_name("reduction", reduce, dc_reduce_names, &index, error));
    c->reduce = (dc_reduce)index;
    DC_TRY(read_settings(params, "params", &c->params, error));
    DC_TRY(check_list(calls, "calls", error));
    for (size_t i = 0; i < json_array_size(calls); i++)
        DC_TRY(read_call(kit, json_array_get(calls, i), c, error));
    for (int i = 0; i < c->calls.count; i++) {
        json_t *sets = json_object_get(json_array_get(calls, (size_t)i), "controls");
        for (size_t set = 0; set < json_array_size(sets); set++)
            DC_TRY(read_controls(kit, json_array_get(sets, set), c, c->calls.at[i], error));
    }
    return DC_OK;
}

static dc_status read_contract(dc_kit *kit, json_t *object, dc_error *error) {
    static const char *const keys[] = {"require", "allow", "accumulate", "max-ulp", "nan", NULL};
    dc_settings clauses = {0};
    dc_selection selection = {0};
    int index;
    DC_TRY(read_settings(object, "contract", &clauses, error));
    for (int i = 0; i < clauses.count; i++) {
        DC_TRY(dc_parse_name("clause", dc_settings_name(&clauses, i), keys, &index, error));
        DC_TRY(dc_selection_set(kit->pool, &selection, keys[index], dc_settings_value(&clauses, i),
                                NULL, error));
    }
    kit->clauses = selection.clauses;
    return DC_OK;
}

static dc_status read_manifest(dc_kit *kit, json_t *manifest, dc_error *error) {
    const char *op, *seed, *checksum;
    json_t *contract, *cases;
    json_int_t schema;
    if (unpack(manifest, error, "{sI}", "schema", &schema) != DC_OK || schema < 1)
        return DC_BAD(error, "it has no schema number, so `detcheck generate` did not write it");
    if (schema > DC_MANIFEST_SCHEMA)
        return DC_BAD(error, "a newer detcheck wrote it (schema %lld; this one reads up to %d)",
                      (long long)schema, DC_MANIFEST_SCHEMA);
    DC_TRY(unpack(manifest, error, "{ss ss so so ss}", "op", &op, "seed", &seed, "contract",
                  &contract, "cases", &cases, "checksum", &checksum));
    DC_TRY(dc_operation_find(op, &kit->op, error));
    if (kit->op->opaque)
        return DC_BAD(error, "`detcheck generate` writes nothing for %s", op);
    DC_TRY(dc_parse_seed(seed, &kit->seed, error));
    DC_TRY(read_contract(kit, contract, error));
    DC_TRY(check_list(cases, "cases", error));
    for (size_t i = 0; i < json_array_size(cases); i++) {
        char place[32];
        dc_print(place, sizeof place, "case %zu", i + 1);
        DC_TRY(dc_at(place, read_case(kit, json_array_get(cases, i), error), error));
    }
    /* Without one of its cases or controls, a manifest would still read well, and check less. */
    DC_TRY(keep(kit, checksum, &checksum, error));
    json_object_del(manifest, "checksum");
    dc_short_text found = dc_manifest_checksum(manifest);
    if (!*found.text)
        return DC_NO_MEMORY(error);
    return strcmp(found.text, checksum) == 0
               ? DC_OK
               : DC_BAD(error, "it has changed since `detcheck generate` wrote it");
}

dc_status dc_manifest_read(dc_kit *kit, dc_error *error) {
    const char *path = dc_kit_path(kit, DC_KIT_MANIFEST);
    struct stat facts;
    json_error_t why;
    if (!path)
        return DC_NO_MEMORY(error);
    if (stat(path, &facts) != 0)
        return DC_BAD(error, "%s: %s; name a folder that `detcheck generate` has filled", path,
                      strerror(errno));
    if (!S_ISREG(facts.st_mode))
        return DC_BAD(error, "%s is not a plain file", path);
    DC_TRY(dc_limit_check(DC_LIMIT_HEADER, (double)facts.st_size, error,
                          "%s is too large to be a manifest", path));
    errno = 0;
    json_t *manifest = json_load_file(path, JSON_REJECT_DUPLICATES, &why);
    if (!manifest && errno == ENOMEM)
        return dc_at(path, DC_NO_MEMORY(error), error);
    if (!manifest)
        return why.line > 0 ? DC_BAD(error, "%s:%d:%d: %s", path, why.line, why.column, why.text)
                            : DC_BAD(error, "%s: %s", path, why.text);
    dc_status status = read_manifest(kit, manifest, error);
    /* Jansson fails alike for a missing key and for want of memory. */
    if (status != DC_OK && errno == ENOMEM)
        status = DC_NO_MEMORY(error);
    json_decref(manifest);
    return dc_at(path, status, error);
}
