#include "verifier/suite/selection.h"

#include "verifier/base/index.h"
#include "verifier/repeat/executor.h"

#include <fnmatch.h>

enum {
    KERNEL,
    OP,
    PLUGIN,
    DTYPE,
    REDUCE,
    INPUT,
    ARRAY,
    PARAM,
    OPTION,
    REPS,
    WORKERS,
    TIMEOUT,
    SCHEDULE,
    DEVICE,
    GPU,
    LIBRARY,
    LAUNCHER,
    SCRATCH,
    LAUNCHES,
    REQUIRE,
    ALLOW,
    ACCUMULATE,
    MAX_ULP,
    NAN_POLICY,
    SHAPE,
    ORDER,
    CROP,
    BATCH,
    NAME,
    VARY,
    TIMING /* and all that follow */
};

const char *const dc_selection_keys[] = {
    "kernel",     "op",      "plugin",       "dtype",   "reduce",   "input",    "array",
    "param",      "option",  "reps",         "workers", "timeout",  "schedule", "device",
    "gpu",        "library", "launcher",     "scratch", "launches", "require",  "allow",
    "accumulate", "max-ulp", "nan",          "shape",   "order",    "crop",     "batch",
    "name",       "vary",    DC_TIMING_KEYS, NULL};

enum { MOST_REPS = 100000000, LONGEST_MODELS = 256 };

dc_status dc_words_add(dc_pool *pool, dc_items *words, const char *name, const char *text,
                       const char *place, dc_error *error) {
    dc_word word = {name ? dc_pool_print(pool, "%s", name) : NULL, dc_pool_print(pool, "%s", text),
                    place};
    if (!word.text || (name && !word.name))
        return DC_NO_MEMORY(error);
    return dc_items_add(pool, words, dc_pool_copy(pool, &word, sizeof word), error);
}

bool dc_words_match(const dc_items *globs, const char *name) {
    for (int i = 0; i < globs->count; i++) {
        const char *glob = ((const dc_word *)globs->at[i])->text;
        if (strcmp(glob, name) == 0 || fnmatch(glob, name, 0) == 0)
            return true;
    }
    return false;
}

/* Takes the next item off a comma-separated list, which becomes NULL after the last. */
static bool next_item(const char **list, char *item, size_t size) {
    if (!*list)
        return false;
    const char *start = *list + strspn(*list, " ");
    size_t length = strcspn(start, ",");
    *list = start[length] ? start + length + 1 : NULL;
    while (length > 0 && start[length - 1] == ' ')
        length--;
    dc_print(item, size, "%.*s", (int)length, start);
    return true;
}

dc_status dc_parse_set(const char *what, const char *list, const char *const *names, uint32_t *set,
                       dc_error *error) {
    char item[128];
    while (next_item(&list, item, sizeof item)) {
        int member;
        DC_TRY(dc_parse_name(what, item, names, &member, error));
        *set |= DC_BIT(member);
    }
    return DC_OK;
}

static dc_status add_workers(dc_regimen *regimen, const char *list, dc_error *error) {
    char item[128];
    while (next_item(&list, item, sizeof item)) {
        int64_t workers;
        DC_TRY(dc_parse_int("workers", item, 1, DC_MAX_WORKERS, &workers, error));
        DC_TRY(dc_regimen_add_workers(regimen, (int)workers, error));
    }
    return DC_OK;
}

static dc_status add_ops(dc_pool *pool, dc_items *ops, const char *list, const char *place,
                         dc_error *error) {
    char item[128];
    while (next_item(&list, item, sizeof item)) {
        const dc_operation *op;
        DC_TRY(dc_operation_find(item, &op, error));
        DC_TRY(dc_words_add(pool, ops, NULL, item, place, error));
    }
    return DC_OK;
}

/* "a=1,2,b=3" gives a two values and b one. */
static dc_status add_settings(dc_pool *pool, dc_items *words, const char *list, const char *place,
                              dc_error *error) {
    char item[sizeof(dc_settings)];
    char name[sizeof item] = "";
    while (next_item(&list, item, sizeof item)) {
        const char *equals = strchr(item, '=');
        if (equals)
            dc_print(name, sizeof name, "%.*s", (int)(equals - item), item);
        if (!*name)
            return DC_BAD(error, "'%s' should read NAME=VALUE", item);
        DC_TRY(dc_words_add(pool, words, name, equals ? equals + 1 : item, place, error));
    }
    return DC_OK;
}

static dc_status add_array(dc_pool *pool, dc_items *arrays, const char *pair, const char *place,
                           dc_error *error) {
    const char *equals = strchr(pair, '=');
    char name[64];
    if (!equals || equals == pair || !equals[1])
        return DC_BAD(error, "'%s' should read NAME=FILE, such as values=values.npy", pair);
    dc_print(name, sizeof name, "%.*s", (int)(equals - pair), pair);
    for (int i = 0; i < arrays->count; i++)
        if (strcmp(((dc_word *)arrays->at[i])->name, name) == 0)
            return DC_BAD(error, "the array '%s' is given twice", name);
    return dc_words_add(pool, arrays, name, equals + 1, place, error);
}

/* Reads "VALUE" or "NAME=VALUE". */
static dc_status add_qualified(dc_pool *pool, dc_items *words, const char *text, const char *place,
                               dc_error *error) {
    const char *equals = strchr(text, '=');
    char name[64];
    dc_print(name, sizeof name, "%.*s", equals ? (int)(equals - text) : 0, text);
    return dc_words_add(pool, words, equals ? name : NULL, equals ? equals + 1 : text, place,
                        error);
}

static dc_status add_batches(dc_batching *batching, const char *list, dc_error *error) {
    char item[128];
    while (next_item(&list, item, sizeof item))
        DC_TRY(dc_batching_add(batching, item, error));
    return DC_OK;
}

/* The gates of `time` are required and allowed as checks are. */
static dc_status add_checks(dc_selection *selection, bool required, const char *list,
                            dc_error *error) {
    dc_clauses *clauses = &selection->clauses;
    dc_timing_terms *timing = &selection->timing;
    char item[128];
    while (next_item(&list, item, sizeof item))
        if (dc_parse_set("check", item, dc_gate_names,
                         required ? &timing->required : &timing->allowed, error) != DC_OK)
            DC_TRY(dc_parse_set("check", item, dc_check_names,
                                required ? &clauses->require : &clauses->allow, error));
    if (timing->required & timing->allowed)
        return DC_BAD(error, "'%s' is both required and allowed",
                      dc_gate_names[__builtin_ctz(timing->required & timing->allowed)]);
    if (clauses->require & clauses->allow)
        return DC_BAD(error, "the check '%s' is both required and allowed",
                      dc_check_names[__builtin_ctz(clauses->require & clauses->allow)]);
    return DC_OK;
}

static dc_status set_clause(dc_clauses *clauses, int key, const char *value, dc_error *error) {
    static const char *const accumulators[] = {"same", "f16", "bf16", "f32", "f64", NULL};
    int index;
    switch (key) {

    case ACCUMULATE:
        DC_TRY(dc_parse_name("accumulator type", value, accumulators, &index, error));
        clauses->accumulate = index ? (dc_dtype)index : DC_DTYPE_SAME;
        return DC_OK;
    case MAX_ULP:
        DC_TRY(dc_parse_real("max-ulp", value, 0, 1e300, &clauses->max_ulp, error));
        clauses->has_max_ulp = true;
        return DC_OK;
    default:
        DC_TRY(dc_parse_name("NaN policy", value, dc_nan_policy_names, &index, error));
        clauses->has_nan = true;
        clauses->nan = (dc_nan_policy)index;
        return DC_OK;
    }
}

static dc_status set_job(dc_pool *pool, dc_regimen *regimen, int key, const char *value,
                         dc_error *error) {
    if (key == LAUNCHES) {
        int64_t launches;
        DC_TRY(dc_parse_int("launches", value, 1, DC_RUNNERS, &launches, error));
        regimen->launches = (int)launches;
        return DC_OK;
    }
    const char **field = key == LIBRARY    ? &regimen->library
                         : key == LAUNCHER ? &regimen->launcher
                                           : &regimen->scratch;
    *field = dc_pool_print(pool, "%s", value);
    return *field ? DC_OK : DC_NO_MEMORY(error);
}

static dc_status set_site(dc_pool *pool, dc_regimen *regimen, int key, const char *value,
                          dc_error *error) {
    int index;
    switch (key) {
    case SCHEDULE:
        DC_TRY(dc_parse_name("schedule", value, dc_schedule_names, &index, error));
        regimen->schedule = (dc_schedule)index;
        return DC_OK;
    case DEVICE:
        if (strcmp(value, "cpu") == 0)
            return DC_BAD(error, "the device is that of CUDA kernels: auto, gpu or sim. For CPU "
                                 "kernels alone, select them, as with 'cpu/*'");
        DC_TRY(dc_parse_name("device", value, dc_device_choice_names, &index, error));
        regimen->device = (dc_device_choice)index;
        return DC_OK;
    default:
        if (regimen->models && strlen(regimen->models) > LONGEST_MODELS)
            return DC_BAD(error, "'gpu' lists far more models than the simulator has");
        regimen->models = regimen->models ? dc_pool_print(pool, "%s,%s", regimen->models, value)
                                          : dc_pool_print(pool, "%s", value);
        return regimen->models ? DC_OK : DC_NO_MEMORY(error);
    }
}

static dc_status set_name(dc_pool *pool, dc_selection *selection, const char *name,
                          dc_error *error) {
    if (strlen(name) >= sizeof((dc_kernel_info *)NULL)->name)
        return DC_BAD(error, "a name has at most %zu bytes",
                      sizeof((dc_kernel_info *)NULL)->name - 1);
    selection->name = dc_pool_print(pool, "%s", name);
    return selection->name ? DC_OK : DC_NO_MEMORY(error);
}

dc_status dc_selection_set(dc_pool *pool, dc_selection *selection, const char *key,
                           const char *value, const char *place, dc_error *error) {
    int index;
    DC_TRY(dc_parse_name("key", key, dc_selection_keys, &index, error));
    if (!*value)
        return DC_BAD(error, "'%s' needs a value", key);
    switch (index) {
    case KERNEL:
        return dc_words_add(pool, &selection->kernels, NULL, value, place, error);
    case OP:
        return add_ops(pool, &selection->ops, value, place, error);
    case PLUGIN:
        return dc_words_add(pool, &selection->plugins, NULL, value, place, error);
    case DTYPE:
        return dc_parse_set("data type", value, dc_dtype_names, &selection->dtypes, error);
    case REDUCE:
        return dc_parse_set("reduction", value, dc_reduce_names, &selection->reductions, error);
    case INPUT:
        return dc_words_add(pool, &selection->inputs, NULL, value, place, error);
    case ARRAY:
        return add_array(pool, &selection->arrays, value, place, error);
    case PARAM:
        return add_settings(pool, &selection->params, value, place, error);
    case OPTION:
        return add_settings(pool, &selection->options, value, place, error);
    case REPS:
        return dc_parse_int("reps", value, 1, MOST_REPS, &selection->regimen.reps, error);
    case WORKERS:
        return add_workers(&selection->regimen, value, error);
    case TIMEOUT:
        return dc_parse_duration("timeout", value, &selection->regimen.timeout, error);
    case SCHEDULE:
    case DEVICE:
    case GPU:
        return set_site(pool, &selection->regimen, index, value, error);
    case SHAPE:
        return add_qualified(pool, &selection->shapes, value, place, error);
    case ORDER:
        return add_qualified(pool, &selection->orders, value, place, error);
    case CROP:
        return add_qualified(pool, &selection->crops, value, place, error);
    case BATCH:
        return add_batches(&selection->batching, value, error);
    case NAME:
        return set_name(pool, selection, value, error);
    case LIBRARY:
    case LAUNCHER:
    case SCRATCH:
    case LAUNCHES:
        return set_job(pool, &selection->regimen, index, value, error);
    case REQUIRE:
    case ALLOW:
        return add_checks(selection, index == REQUIRE, value, error);
    case VARY:
        return add_settings(pool, &selection->axes, value, place, error);
    default:
        return index >= TIMING ? dc_timing_terms_set(pool, &selection->timing, key, value, error)
                               : set_clause(&selection->clauses, index, value, error);
    }
}

static dc_hash name_key(const dc_word *word) {
    return dc_hash_text((dc_hash){0}, word->name);
}

dc_status dc_count_combinations(const dc_items *words, double *count, dc_error *error) {
    dc_index numbers = {0};
    int *values; /* of each name, at its first word */
    DC_TRY(dc_allocate((void **)&values, words->count, sizeof *values, "a list of values", error));
    dc_status status = DC_OK;
    for (int i = 0; status == DC_OK && i < words->count; i++) {
        int64_t first = i;
        status = dc_index_intern(&numbers, name_key(words->at[i]), i, &first, error);
        values[first]++;
    }
    *count = 1;
    for (int i = 0; i < words->count; i++)
        *count *= values[i] ? values[i] : 1;
    free(values);
    dc_index_free(&numbers);
    return status;
}

static dc_status layer_settings(dc_pool *pool, const dc_items *under, const dc_items *over,
                                dc_items *layered, dc_error *error) {
    dc_index replaced = {0};
    dc_status status = DC_OK;
    int64_t unused;
    for (int i = 0; status == DC_OK && under->count && i < over->count; i++)
        status = dc_index_intern(&replaced, name_key(over->at[i]), 0, &unused, error);
    for (int i = 0; status == DC_OK && i < under->count; i++)
        if (dc_index_find(&replaced, name_key(under->at[i])) < 0)
            status = dc_items_add(pool, layered, under->at[i], error);
    dc_index_free(&replaced);
    DC_TRY(status);
    return dc_items_extend(pool, layered, over, error);
}

static dc_regimen layer_regimens(const dc_regimen *under, const dc_regimen *over) {
    dc_regimen regimen = over->configurations ? *over : *under;
    regimen.reps = over->reps ? over->reps : under->reps;
    regimen.schedule = over->schedule ? over->schedule : under->schedule;
    regimen.timeout = over->timeout > 0 ? over->timeout : under->timeout;
    regimen.device = over->device ? over->device : over->models ? DC_SIMULATED_GPU : under->device;
    regimen.models = over->models || over->device == DC_REAL_GPU ? over->models : under->models;
    regimen.library = over->library ? over->library : under->library;
    regimen.launcher = over->launcher ? over->launcher : under->launcher;
    regimen.scratch = over->scratch ? over->scratch : under->scratch;
    regimen.launches = over->launches ? over->launches : under->launches;
    return regimen;
}

dc_status dc_selection_layer(dc_pool *pool, const dc_selection *under, const dc_selection *over,
                             dc_selection *layered, dc_error *error) {
    const dc_selection *data = over->inputs.count || over->arrays.count ? over : under;
    const dc_selection *kernel =
        dc_is_foreign(over) || (over->place && (over->kernels.count || over->plugins.count))
            ? over
            : under;
    const dc_selection *fault = over->planted ? over : under;
    *layered = (dc_selection){
        .place = over->place ? over->place : under->place,
        .kernels = over->kernels.count ? over->kernels : under->kernels,
        .ops = over->ops.count ? over->ops : under->ops,
        .inputs = data->inputs,
        .simulated_inputs = data->simulated_inputs,
        .full_inputs = data->full_inputs,
        .timing = dc_timing_terms_over(under->timing, &over->timing),
        .arrays = data->arrays,
        .shapes = over->shapes.count ? over->shapes : under->shapes,
        .orders = over->orders.count ? over->orders : under->orders,
        .crops = over->crops.count ? over->crops : under->crops,
        .command = kernel->command,
        .line = kernel->line,
        .directory = kernel->directory,
        .function = kernel->function,
        .name = over->name ? over->name : kernel->name,
        .batching = over->batching.count ? over->batching : under->batching,
        .dtypes = over->dtypes ? over->dtypes : under->dtypes,
        .reductions = over->reductions ? over->reductions : under->reductions,
        .regimen = layer_regimens(&under->regimen, &over->regimen),
        .clauses = dc_clauses_over(under->clauses, &over->clauses),
        .planted = fault->planted,
        .planted_cause = fault->planted_cause,
    };
    DC_TRY(dc_items_extend(pool, &layered->plugins, &under->plugins, error));
    DC_TRY(dc_items_extend(pool, &layered->plugins, &over->plugins, error));
    DC_TRY(dc_items_extend(pool, &layered->xfails, &under->xfails, error));
    DC_TRY(dc_items_extend(pool, &layered->xfails, &over->xfails, error));
    DC_TRY(layer_settings(pool, &under->params, &over->params, &layered->params, error));
    DC_TRY(layer_settings(pool, &under->axes, &over->axes, &layered->axes, error));
    return layer_settings(pool, &under->options, &over->options, &layered->options, error);
}
