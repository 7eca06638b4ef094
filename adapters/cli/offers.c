#include "adapters/cli/offers.h"

#include "adapters/sim/models.h"
#include "adapters/sim/settings.h"
#include "verifier/repeat/case.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

void offer(offers *o, const char *ending, const char *meaning) {
    if (*ending && strncmp(ending, o->tail, strlen(o->tail)) == 0)
        dc_text_add(&o->lines, "%.*s%s\t%.*s\n", (int)(o->tail - o->word), o->word, ending,
                    (int)strcspn(meaning, "\n"), meaning);
}

static void offer_each(offers *o, const char *const *names) {
    for (; *names; names++)
        offer(o, *names, "");
}

/* From a usage that starts as "time|bits" does. */
static void offer_alternatives(offers *o, const char *usage) {
    for (const char *end = usage + strcspn(usage, " "); usage < end; usage++) {
        char word[32];
        size_t length = strcspn(usage, "| ");
        dc_print(word, sizeof word, "%.*s", (int)length, usage);
        offer(o, word, "");
        usage += length;
    }
}

/* What `detcheck list` shows. A user's plugin is never loaded for this. */
static void offer_listed(offers *o, const char *what) {
    char *text = NULL;
    size_t bytes = 0;
    dc_error unused;
    dc_request *request = dc_request_new();
    FILE *stream = open_memstream(&text, &bytes);
    if (request && stream)
        dc_list(request, what, DC_FORMAT_JSON, stream, &unused);
    json_t *list = stream && fclose(stream) == 0 ? json_loadb(text, bytes, 0, NULL) : NULL;
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *name, *summary = "";
        json_t *item = json_array_get(list, i);
        if (json_unpack(item, "{ss}", "name", &name) != 0)
            continue;
        json_unpack(item, "{ss}", "summary", &summary);
        offer(o, name, summary);
    }
    json_decref(list);
    free(text);
    dc_request_free(request);
}

static void offer_key(offers *o, const char *name) {
    char key[DC_MAX_NAME + 2];
    dc_print(key, sizeof key, "%s=", name);
    offer(o, key, "");
}

static const dc_operation *operation_of(const offers *o) {
    const dc_operation *op = NULL;
    dc_error unused;
    return o->op && dc_operation_find(o->op, &op, &unused) == DC_OK ? op : NULL;
}

static void offer_arrays(offers *o) {
    const dc_operation *op = operation_of(o);
    if (strchr(o->tail, '='))
        o->paths = "files";
    else
        for (int i = 0; op && op->arrays[i].name; i++)
            offer_key(o, op->arrays[i].name);
}

static void offer_params(offers *o) {
    const dc_operation *op = operation_of(o);
    const char *key = o->tail;
    const char *equals = strchr(key, '=');
    o->tail = equals ? equals + 1 : key;
    for (int i = 0; op && op->params[i].name; i++) {
        const dc_param_schema *param = &op->params[i];
        size_t length = strlen(param->name);
        if (!equals)
            offer_key(o, param->name);
        else if (equals != key + length || strncmp(key, param->name, length) != 0)
            continue;
        else if (param->kind == DC_PARAM_WORD)
            offer_each(o, param->words);
        else if (param->kind == DC_PARAM_BOOL)
            offer_alternatives(o, "true|false");
    }
}

static const char *const *choices_for(const char *option) {
    static const char *const accumulators[] = {"same", "f16", "bf16", "f32", "f64", NULL};
    static const char *const findings[] = {SIM_ALLOWABLE, NULL};
    static const char *const libraries[] = {"openmpi", "mpich", "other", NULL};
    static const char *const oracles[] = {"fast", "mpfr", NULL};
    static const struct {
        const char *options;
        const char *const *names;
    } rows[] = {{"accumulate", accumulators},
                {"allow-finding", findings},
                {"device", dc_device_choice_names},
                {"dtype", dc_dtype_names},
                {"library", libraries},
                {"nan", dc_nan_policy_names},
                {"oracle", oracles},
                {"reduce", dc_reduce_names},
                {"require,allow", dc_check_names},
                {"schedule", dc_schedule_names}};
    for (int i = 0; i < DC_COUNT(rows); i++)
        if (dc_in_list(rows[i].options, option))
            return rows[i].names;
    return NULL;
}

void offer_value(offers *o, command_id id, const flag *f) {
    const char *const *choices = choices_for(f->name);
    const char *comma = strrchr(o->tail, ',');
    if (comma && (choices || strcmp(f->name, "gpu") == 0) && strstr(f->value, "[,...]"))
        o->tail = comma + 1;
    if (id == TIME && choices == dc_check_names)
        offer_each(o, dc_gate_names);

    if (choices)
        offer_each(o, choices);
    else if (dc_in_list("kernel,op,input", f->name)) {
        char what[16];
        dc_print(what, sizeof what, "%ss", f->name);
        offer_listed(o, what);
    } else if (strcmp(f->name, "gpu") == 0)
        for (int i = 0; sim_model_at(i); i++)
            offer(o, sim_model_at(i)->name, sim_model_at(i)->title);
    else if (strcmp(f->name, "array") == 0)
        offer_arrays(o);
    else if (strcmp(f->name, "param") == 0)
        offer_params(o);
    else if (strchr(f->value, '|'))
        offer_alternatives(o, strchr(f->value, ']') ? strchr(f->value, ']') + 1 : f->value);
    else if (strstr(f->value, "FILE") || dc_in_list("STORE,RUN,OTHER", f->value))
        o->paths = "files";
    else if (strcmp(f->value, "DIR") == 0)
        o->paths = "folders";
    else if (strcmp(f->value, "COMMAND") == 0)
        o->paths = "programs";
}

void offer_operand(offers *o, command_id id, int operands_before) {
    const char *usage = commands[id].operands;
    if (id == COMPARE || id == DIFF || id == MERGE || id == REPORT) {
        o->paths = "files";
    } else if (operands_before) {
        /* More of --output. */
        o->paths = id == VERIFY ? "files" : o->paths;
    } else if (strstr(usage, "SUITE")) {
        offer_listed(o, "suites");
        o->paths = "files";
    } else if (strncmp(usage, "OP ", 3) == 0) {
        offer_listed(o, "ops");
        o->paths = id == VERIFY ? "folders" : o->paths;
    } else if (strchr(usage, '|')) {
        offer_alternatives(o, usage);
    }
}
