/* dc_list. Each listing is an array of objects, which is printed as it is or as a table. */
#include "adapters/api/api.h"
#include "adapters/api/home.h"
#include "reports/json_text.h"
#include "verifier/suite/suite.h"

typedef struct listing {
    const dc_request *request;
    dc_plan plan;
    json_t *objects;
    const char *kind; /* of the inputs being visited */
} listing;

static json_t *add_object(listing *l, const char *name, const char *summary) {
    json_t *object = json_pack("{so}", "name", dc_json_text(name));
    json_object_set_new(object, "summary", dc_json_text(summary));
    return json_array_append_new(l->objects, object) == 0 ? object : NULL;
}

static json_t *names_in(uint32_t set, const char *const *names) {
    json_t *list = json_array();
    for (int i = 0; names[i]; i++)
        if (*names[i] && set & DC_BIT(i))
            json_array_append_new(list, json_string(names[i]));
    return list;
}

static json_t *words_in(const char *text) {
    json_t *list = json_array();
    for (; *(text += strspn(text, ", ")); text += strcspn(text, ", "))
        json_array_append_new(list, json_stringn(text, strcspn(text, ", ")));
    return list;
}

static void add_kernel(listing *l, const dc_kernel_info *kernel) {
    json_t *object = add_object(l, kernel->name, kernel->summary);
    uint32_t required = dc_contract_for(&kernel->clauses, DC_F32).required;
    uint32_t optional =
        DC_BIT(DC_CHECK_REPEATABLE) | DC_BIT(DC_CHECK_INVARIANT) | DC_BIT(DC_CHECK_ZEROS);
    json_object_set_new(object, "op", json_string(kernel->op));
    json_object_set_new(object, "device",
                        json_string(kernel->device == DC_DEVICE_CUDA ? "cuda" : "cpu"));
    json_object_set_new(object, "dtypes",
                        names_in(kernel->dtypes ? kernel->dtypes : UINT32_MAX, dc_dtype_names));
    json_object_set_new(
        object, "reductions",
        names_in(kernel->reductions ? kernel->reductions : UINT32_MAX, dc_reduce_names));
    json_object_set_new(object, "handles", words_in(kernel->handles));
    json_object_set_new(object, "options", words_in(kernel->options));
    json_object_set_new(object, "requires", names_in(required, dc_check_names));
    json_object_set_new(object, "promises", names_in(required & optional, dc_check_names));
    json_object_set_new(object, "planted", json_boolean(kernel->flags & DC_PLANTED_FAULT));
}

static dc_status list_kernels(listing *l, dc_error *error) {
    dc_selection selection = l->request->flags;
    dc_items kernels = {0};
    if (!selection.kernels.count)
        DC_TRY(dc_words_add(&l->plan.pool, &selection.kernels, NULL, "*", NULL, error));
    DC_TRY(dc_plan_kernels(&l->plan, &selection, &kernels, error));
    for (int i = 0; i < kernels.count; i++)
        add_kernel(l, kernels.at[i]);
    return DC_OK;
}

static json_t *arrays_in(const dc_array_schema *schema, json_t *optional) {
    json_t *list = json_array();
    for (; schema->name; schema++) {
        json_array_append_new(list, json_string(schema->name));
        if (schema->optional)
            json_array_append_new(optional, json_string(schema->name));
    }
    return list;
}

static dc_status list_ops(listing *l, dc_error *error) {
    (void)error;
    for (const dc_operation *const *op = dc_operations; *op; op++) {
        json_t *object = add_object(l, (*op)->name, (*op)->summary);
        json_t *params = json_array();
        json_t *optional = json_array();
        json_object_set_new(object, "arrays", arrays_in((*op)->arrays, optional));
        for (const dc_param_schema *param = (*op)->params; param->name; param++) {
            json_array_append_new(params, json_string(param->name));
            if (param->optional)
                json_array_append_new(optional, json_string(param->name));
        }
        json_object_set_new(object, "params", params);
        json_object_set_new(object, "outputs", arrays_in((*op)->outputs, optional));
        json_object_set_new(object, "optional", optional);
    }
    return DC_OK;
}

static dc_status add_input(void *user, const char *name, const char *summary, dc_error *error) {
    listing *l = user;
    return json_object_set_new(add_object(l, name, summary), "kind", json_string(l->kind)) == 0
               ? DC_OK
               : DC_NO_MEMORY(error);
}

static dc_status list_inputs(listing *l, dc_error *error) {
    l->kind = "set";
    DC_TRY(dc_registered.generator->each_set(add_input, l, error));
    l->kind = "generator";
    return dc_registered.generator->each_name(add_input, l, error);
}

static dc_status list_suites(listing *l, dc_error *error) {
    dc_pool *pool = &l->plan.pool;
    dc_items paths = {0};
    DC_TRY(dc_home_files(pool, "suites", ".yaml", &paths, error));
    for (int i = 0; i < paths.count; i++) {
        dc_suite suite;
        DC_TRY(dc_suite_read(pool, paths.at[i], &suite, error));
        json_object_set_new(add_object(l, dc_stem(pool, paths.at[i]), suite.summary), "path",
                            dc_json_text(paths.at[i]));
    }
    return DC_OK;
}

static dc_status list_runs(listing *l, dc_error *error) {
    static const char *const columns[] = {"started", "verdict", "seed", "suite", "command"};
    dc_store *store;
    DC_TRY(dc_store_open(l->request->db, false, &store, error));
    for (dc_rows *row = dc_store_query(store, DC_QUERY_RUNS, 0); dc_rows_next(row);) {
        json_t *object =
            json_pack("{sssIsI}", "name", dc_row_text(row, "run_id"), "run_id",
                      (json_int_t)dc_row_int(row, "run_id"), "cases",
                      (json_int_t)dc_row_int(row, "cases") + dc_row_int(row, "bare_cases"));
        for (int i = 0; i < DC_COUNT(columns); i++)
            json_object_set_new(object, columns[i], dc_json_text(dc_row_text(row, columns[i])));
        if (!dc_row_text(row, "verdict"))
            json_object_set_new(object, "verdict", json_string("unfinished"));
        json_array_append_new(l->objects, object);
    }
    dc_status status = dc_store_end_reading(store, error);
    dc_store_close(store);
    return status;
}

/* The settings are no inputs, so only the text has them. */
static dc_status explain_settings(listing *l, dc_text *text, dc_error *error) {
    json_array_clear(l->objects);
    DC_TRY(dc_registered.generator->each_setting(add_input, l, error));
    dc_text_add(text, "\nSettings, as in --input concentrated:n=300000,spread=0.002\n\n");
    dc_text_add_listing(text, l->objects, "name,summary");
    return DC_OK;
}

static dc_status list(listing *l, const char *what, dc_format format, dc_text *text,
                      dc_error *error) {
    static const char *const names[] = {"kernels", "ops", "inputs", "suites", "runs", NULL};
    static const struct {
        dc_status (*fill)(listing *l, dc_error *error);
        const char *columns;
    } kinds[] = {{list_kernels, "name,promises,summary"},
                 {list_ops, "name,arrays,params,outputs,summary"},
                 {list_inputs, "name,kind,summary"},
                 {list_suites, "name,summary"},
                 {list_runs, "run_id,started,verdict,cases,seed,command"}};
    int kind;
    DC_TRY(dc_parse_name("list", what, names, &kind, error));
    DC_TRY(kinds[kind].fill(l, error));
    if (format == DC_FORMAT_JSON) {
        dc_text_add_json(text, json_incref(l->objects), JSON_INDENT(1));
        dc_text_add(text, "\n");
        return DC_OK;
    }
    dc_text_add_listing(text, l->objects, kinds[kind].columns);
    return kinds[kind].fill == list_inputs ? explain_settings(l, text, error) : DC_OK;
}

dc_status dc_list(const dc_request *request, const char *what, dc_format format, FILE *stream,
                  dc_error *error) {
    dc_caller caller = dc_enter();
    listing l = {.request = request, .plan = {.registry = &dc_registered}, .objects = json_array()};
    dc_text text = {0};
    dc_status status = list(&l, what, format, &text, error);
    if (status == DC_OK)
        status = dc_emit(&text, stream, error);
    dc_text_free(&text);
    json_decref(l.objects);
    dc_plan_free(&l.plan);
    return dc_leave(&caller, status);
}
