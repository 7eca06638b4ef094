#include "verifier/suite/suite.h"

#include "verifier/base/limit.h"
#include "verifier/suite/yaml.h"

enum { SUITE_SCHEMA = 1 };

static bool is(const dc_yaml_pair *pair, const char *name) {
    return strcmp(pair->name, name) == 0;
}

/* A suite's paths are relative to its own folder. */
static const char *beside_suite(const dc_yaml *yaml, const char *path) {
    const char *slash = strrchr(yaml->path, '/');
    int folder = slash && *path != '/' ? (int)(slash - yaml->path) + 1 : 0;
    return dc_pool_print(yaml->pool, "%.*s%s", folder, yaml->path, path);
}

/* Lists the scalars of a value as dc_words. */
static dc_status read_words(dc_yaml *yaml, const dc_yaml_pair *pair, const char *name,
                            dc_items *words, dc_error *error) {
    bool may_be_empty = is(pair, "require") || is(pair, "allow");
    dc_items nodes = {0};
    DC_TRY(dc_yaml_items(yaml, pair->value, may_be_empty ? NULL : pair->name, &nodes, error));
    for (int i = 0; i < nodes.count; i++) {
        const char *text;
        DC_TRY(dc_yaml_scalar(yaml, nodes.at[i], pair->name, &text, error));
        DC_TRY(
            dc_words_add(yaml->pool, words, name, text, dc_yaml_place(yaml, nodes.at[i]), error));
    }
    return DC_OK;
}

static dc_status read_set(dc_yaml *yaml, const dc_yaml_pair *pair, const char *what,
                          const char *const *names, uint32_t *set, dc_error *error) {
    dc_items words = {0};
    DC_TRY(read_words(yaml, pair, NULL, &words, error));
    for (int i = 0; i < words.count; i++) {
        const dc_word *word = words.at[i];
        DC_TRY(dc_at(word->place, dc_parse_set(what, word->text, names, set, error), error));
    }
    return DC_OK;
}

static dc_status read_cause(dc_yaml *yaml, const dc_yaml_pair *pair, dc_cause *cause,
                            dc_error *error) {
    const char *text;
    int index = DC_NO_CAUSE;
    DC_TRY(dc_yaml_scalar(yaml, pair->value, pair->name, &text, error));
    if (!is(pair, "planted") || strcmp(text, "any") != 0)
        DC_TRY(dc_at(dc_yaml_place(yaml, pair->value),
                     dc_parse_name("cause", text, dc_cause_names, &index, error), error));
    *cause = (dc_cause)index;
    return DC_OK;
}

static dc_status read_xfail_key(dc_yaml *yaml, const dc_yaml_pair *pair, dc_xfail *xfail,
                                dc_error *error) {
    if (is(pair, "kernel") || is(pair, "input"))
        return read_words(yaml, pair, NULL, is(pair, "input") ? &xfail->inputs : &xfail->kernels,
                          error);
    if (is(pair, "dtype"))
        return read_set(yaml, pair, "data type", dc_dtype_names, &xfail->dtypes, error);
    if (is(pair, "reduce"))
        return read_set(yaml, pair, "reduction", dc_reduce_names, &xfail->reductions, error);
    if (is(pair, "check"))
        return read_set(yaml, pair, "check", dc_check_names, &xfail->checks, error);
    if (is(pair, "cause"))
        return read_cause(yaml, pair, &xfail->cause, error);
    return dc_yaml_scalar(yaml, pair->value, pair->name,
                          is(pair, "link") ? &xfail->link : &xfail->reason, error);
}

static dc_status read_xfails(dc_yaml *yaml, yaml_node_t *list, dc_items *xfails, dc_error *error) {
    static const char *const keys[] = {"kernel", "input",  "dtype", "reduce", "check",
                                       "cause",  "reason", "link",  NULL};
    dc_items nodes = {0};
    DC_TRY(dc_yaml_items(yaml, list, NULL, &nodes, error));
    for (int i = 0; i < nodes.count; i++) {
        dc_items pairs = {0};
        dc_xfail xfail = {0};
        DC_TRY(dc_yaml_pairs(yaml, nodes.at[i], "an expected failure", keys, &pairs, error));
        for (int j = 0; j < pairs.count; j++)
            DC_TRY(read_xfail_key(yaml, pairs.at[j], &xfail, error));
        if (!xfail.checks && !xfail.cause)
            return DC_BAD(error,
                          "%s: an expected failure needs a 'check' or a 'cause', so that it hides "
                          "no other failure",
                          dc_yaml_place(yaml, nodes.at[i]));
        if (!xfail.reason && !xfail.link)
            return DC_BAD(error, "%s: an expected failure needs a 'reason' or a 'link'",
                          dc_yaml_place(yaml, nodes.at[i]));
        DC_TRY(dc_items_add(yaml->pool, xfails, dc_pool_copy(yaml->pool, &xfail, sizeof xfail),
                            error));
    }
    return DC_OK;
}

/* `array`, `param` and `option`: a mapping from names to values. */
static dc_status read_named(dc_yaml *yaml, const dc_yaml_pair *pair, dc_items *words,
                            dc_error *error) {
    dc_items pairs = {0};
    DC_TRY(dc_yaml_pairs(yaml, pair->value, pair->name, NULL, &pairs, error));
    for (int i = 0; i < pairs.count; i++) {
        const dc_yaml_pair *named = pairs.at[i];
        const char *path;
        if (!is(pair, "array")) {
            DC_TRY(read_words(yaml, named, named->name, words, error));
            continue;
        }
        DC_TRY(dc_yaml_scalar(yaml, named->value, named->name, &path, error));
        path = beside_suite(yaml, path);
        DC_TRY(path ? dc_words_add(yaml->pool, words, named->name, path,
                                   dc_yaml_place(yaml, named->key), error)
                    : DC_NO_MEMORY(error));
    }
    return DC_OK;
}

/* One line, or a list of words. It starts in the suite's folder. */
static dc_status read_command(dc_yaml *yaml, const dc_yaml_pair *pair, dc_selection *selection,
                              dc_error *error) {
    if (strchr(yaml->path, '/') && !(selection->directory = beside_suite(yaml, "")))
        return DC_NO_MEMORY(error);
    return pair->value->type == YAML_SCALAR_NODE
               ? dc_yaml_scalar(yaml, pair->value, pair->name, &selection->line, error)
               : read_words(yaml, pair, NULL, &selection->command, error);
}

/* A list of numbers, such as [4, 8], is one value. */
static dc_status read_sides(dc_yaml *yaml, const dc_yaml_pair *pair, const char *key,
                            const char *name, dc_selection *selection, dc_error *error) {
    dc_items words = {0};
    DC_TRY(read_words(yaml, pair, NULL, &words, error));
    for (int i = 0; i < words.count;) {
        const dc_word *word = words.at[i++];
        const char *text =
            dc_pool_print(yaml->pool, "%s%s%s", name ? name : "", name ? "=" : "", word->text);
        for (int sides = 1;
             text && i < words.count && !strpbrk(((dc_word *)words.at[i])->text, "=x"); i++) {
            if (++sides > DC_MAX_RANK)
                return DC_BAD(error, "%s: '%s' has more than %d dimensions", word->place, key,
                              DC_MAX_RANK);
            text = dc_pool_print(yaml->pool, "%sx%s", text, ((dc_word *)words.at[i])->text);
        }
        DC_TRY(text ? dc_selection_set(yaml->pool, selection, key, text, word->place, error)
                    : DC_NO_MEMORY(error));
    }
    return DC_OK;
}

/* `shape`, `order` and `crop`: as on the command line, or a mapping from the arrays' names. */
static dc_status read_layout(dc_yaml *yaml, const dc_yaml_pair *pair, dc_selection *selection,
                             dc_error *error) {
    dc_items pairs = {0};
    if (pair->value->type != YAML_MAPPING_NODE)
        return read_sides(yaml, pair, pair->name, NULL, selection, error);
    DC_TRY(dc_yaml_pairs(yaml, pair->value, pair->name, NULL, &pairs, error));
    for (int i = 0; i < pairs.count; i++) {
        const dc_yaml_pair *named = pairs.at[i];
        DC_TRY(read_sides(yaml, named, pair->name, named->name, selection, error));
    }
    return DC_OK;
}

static dc_status read_key(dc_yaml *yaml, const dc_yaml_pair *pair, dc_selection *selection,
                          dc_error *error) {
    if (is(pair, "xfail"))
        return read_xfails(yaml, pair->value, &selection->xfails, error);
    if (is(pair, "planted")) {
        selection->planted = true;
        return read_cause(yaml, pair, &selection->planted_cause, error);
    }
    if (is(pair, "command"))
        return read_command(yaml, pair, selection, error);
    if (dc_in_list("shape,order,crop", pair->name))
        return read_layout(yaml, pair, selection, error);
    if (is(pair, "array"))
        return read_named(yaml, pair, &selection->arrays, error);
    if (is(pair, "vary"))
        return read_named(yaml, pair, &selection->axes, error);
    if (is(pair, "simulated-input") || is(pair, "full-input"))
        return read_words(
            yaml, pair, NULL,
            is(pair, "full-input") ? &selection->full_inputs : &selection->simulated_inputs, error);
    if (is(pair, "param") || is(pair, "option"))
        return read_named(yaml, pair, is(pair, "param") ? &selection->params : &selection->options,
                          error);
    const char *text;
    if (dc_in_list(
            "reps,timeout,schedule,accumulate,max-ulp,nan,library,launcher,scratch,launches,name,"
            "weak,metric,split,warmup,max-cliff,min-efficiency,min-ratio",
            pair->name))
        DC_TRY(dc_yaml_scalar(yaml, pair->value, pair->name, &text, error));
    dc_items words = {0};
    DC_TRY(read_words(yaml, pair, NULL, &words, error));
    for (int i = 0; i < words.count; i++) {
        const dc_word *word = words.at[i];
        text =
            is(pair, "plugin") || is(pair, "scratch") ? beside_suite(yaml, word->text) : word->text;
        DC_TRY(dc_at(
            word->place,
            text ? dc_selection_set(yaml->pool, selection, pair->name, text, word->place, error)
                 : DC_NO_MEMORY(error),
            error));
    }
    return DC_OK;
}

/* Lists the pairs of an entry, or of the top level, which has a few keys more. */
static dc_status list_pairs(dc_yaml *yaml, const yaml_node_t *node, bool top, dc_items *pairs,
                            dc_error *error) {
    static const char *const more[] = {"xfail",      "planted", "command", "simulated-input",
                                       "full-input", "cases",   "seed",    "summary",
                                       "schema"};
    const char *keys[64] = {0};
    int count = 0;
    for (; dc_selection_keys[count]; count++)
        keys[count] = dc_selection_keys[count];
    for (int i = 0; i < (top ? DC_COUNT(more) : 5); i++)
        keys[count++] = more[i];
    return dc_yaml_pairs(yaml, node, top ? "a suite" : "an entry of 'cases'", keys, pairs, error);
}

static dc_status read_suite_key(dc_yaml *yaml, const dc_yaml_pair *pair, dc_suite *suite,
                                dc_error *error) {
    const char *place = dc_yaml_place(yaml, pair->value);
    const char *text;
    DC_TRY(dc_yaml_scalar(yaml, pair->value, pair->name, &text, error));
    if (is(pair, "summary")) {
        suite->summary = text;
        return DC_OK;
    }
    if (is(pair, "seed")) {
        suite->has_seed = true;
        return dc_at(place, dc_parse_seed(text, &suite->seed, error), error);
    }
    int64_t schema;
    DC_TRY(dc_at(place, dc_parse_int("schema", text, 1, INT64_MAX, &schema, error), error));
    if (schema > SUITE_SCHEMA)
        return DC_BAD(error, "%s: this suite has schema %s, and needs a newer detcheck", place,
                      text);
    return DC_OK;
}

static dc_status add_entry(dc_yaml *yaml, const dc_selection *top, const dc_selection *own,
                           dc_suite *suite, dc_error *error) {
    dc_selection entry;
    DC_TRY(dc_selection_layer(yaml->pool, top, own, &entry, error));
    if (dc_is_foreign(own) && own->kernels.count + own->plugins.count)
        return DC_BAD(error, "%s: a command takes the place of 'kernel' and 'plugin'", entry.place);
    if (own->simulated_inputs.count + own->full_inputs.count && !own->inputs.count)
        return DC_BAD(error, "%s: 'simulated-input' and 'full-input' stand beside an 'input'",
                      entry.place);
    if (!entry.kernels.count && !entry.ops.count && !entry.plugins.count && !dc_is_foreign(&entry))
        return DC_BAD(error, "%s: nothing is selected here: add 'kernel', 'op' or 'plugin'",
                      entry.place);
    return dc_items_add(yaml->pool, &suite->entries, dc_pool_copy(yaml->pool, &entry, sizeof entry),
                        error);
}

static dc_status check_entries(dc_yaml *yaml, const dc_selection *top, int entries,
                               dc_error *error) {
    DC_TRY(
        dc_at(top->place,
              dc_limit_check(DC_LIMIT_ENTRIES, entries, error, "the suite has %d entries", entries),
              error));
    /* Each gets the top level's lists, as if by an alias. */
    double shared = (double)top->plugins.count + top->kernels.count + top->xfails.count +
                    top->params.count + top->options.count + top->axes.count;
    double values = yaml->repeated + shared * (entries - 1);
    return dc_at(top->place,
                 dc_limit_check(DC_LIMIT_REPEATED, values, error,
                                "the entries repeat %.0f values of the top level and of aliases",
                                values),
                 error);
}

static dc_status read_root(dc_yaml *yaml, const yaml_node_t *root, dc_suite *suite,
                           dc_error *error) {
    dc_selection top = {.place = dc_yaml_place(yaml, root)};
    dc_items pairs = {0};
    dc_items cases = {0};
    DC_TRY(list_pairs(yaml, root, true, &pairs, error));
    for (int i = 0; i < pairs.count; i++) {
        const dc_yaml_pair *pair = pairs.at[i];
        if (is(pair, "cases"))
            DC_TRY(dc_yaml_items(yaml, pair->value, "cases", &cases, error));
        else if (dc_in_list("seed,summary,schema", pair->name))
            DC_TRY(read_suite_key(yaml, pair, suite, error));
        else
            DC_TRY(read_key(yaml, pair, &top, error));
    }
    DC_TRY(check_entries(yaml, &top, cases.count, error));
    for (int i = 0; i < cases.count; i++) {
        dc_selection own = {.place = dc_yaml_place(yaml, cases.at[i])};
        pairs = (dc_items){0};
        DC_TRY(list_pairs(yaml, cases.at[i], false, &pairs, error));
        for (int j = 0; j < pairs.count; j++)
            DC_TRY(read_key(yaml, pairs.at[j], &own, error));
        DC_TRY(add_entry(yaml, &top, &own, suite, error));
    }
    /* Without `cases`, the top level is the one entry. */
    return cases.count ? DC_OK : add_entry(yaml, &(dc_selection){0}, &top, suite, error);
}

dc_status dc_suite_read(dc_pool *pool, const char *path, dc_suite *suite, dc_error *error) {
    dc_yaml yaml;
    yaml_node_t *root;
    *suite = (dc_suite){0};
    DC_TRY(dc_yaml_open(&yaml, pool, path, &root, error));
    dc_status status = root ? read_root(&yaml, root, suite, error)
                            : DC_BAD(error, "%s:1:1: the suite is empty", path);
    dc_yaml_close(&yaml);
    return status;
}
