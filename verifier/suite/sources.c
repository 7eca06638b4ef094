/* The input side of a selection's matrix: data types, reductions, inputs and parameters. */
#include "verifier/suite/plan.h"

/* A set's long rows are meant for few PEs, and are left out where there are many. */
enum { MOST_SET_ELEMENTS = 1 << 19 };

/* Expanding one input, or the arrays, for one operation. */
typedef struct expansion {
    dc_plan *plan;
    dc_source source; /* as far as it is known */
    const dc_regimen *regimen;
    dc_items *points;
    bool from_set;
    dc_error why_not;
} expansion;

static dc_hash hash_settings(dc_hash hash, const dc_settings *settings) {
    return dc_hash_bytes(hash, settings->text, (size_t)settings->used);
}

/* `hash` covers the arrays, or the generator with its settings and seed. */
static void identify(dc_source *source, dc_hash hash) {
    hash = dc_hash_text(hash, source->op->name);
    hash = dc_hash_text(hash, dc_dtype_names[source->recipe.dtype]);
    hash = dc_hash_text(hash, dc_reduce_names[source->recipe.reduce]);
    source->hash = hash_settings(hash, &source->recipe.params);
}

void dc_source_reseed(dc_source *source, uint64_t seed) {
    source->recipe.seed = seed;
    if (source->generator)
        identify(source,
                 dc_hash_text(dc_hash_bytes((dc_hash){0}, &seed, sizeof seed), source->label));
}

void dc_source_describe(dc_source *source, const dc_problem *problem) {
    source->pes = (int)problem->groups.pes.count;
    source->recipe.steps = (double)problem->grid.steps;
    source->recipe.updates = source->recipe.steps * (double)problem->grid.cells;
    identify(source, dc_hash_arrays((dc_hash){0}, &problem->inputs, false));
}

static dc_status add_point(expansion *e, const dc_source *source, dc_error *error) {
    dc_plan *plan = e->plan;
    int64_t number;
    DC_TRY(
        dc_index_intern(&plan->batch_numbers, source->hash, plan->batches.count, &number, error));
    if (number == plan->batches.count) {
        dc_batch batch = {.source = *source};
        DC_TRY(dc_items_add(&plan->pool, &plan->batches,
                            dc_pool_copy(&plan->pool, &batch, sizeof batch), error));
    }
    dc_point point = {plan->batches.at[number], e->from_set};
    return dc_items_add(&plan->pool, e->points, dc_pool_copy(&plan->pool, &point, sizeof point),
                        error);
}

static dc_status keep_label(dc_plan *plan, dc_text *text, dc_source *source, dc_error *error) {
    source->label = dc_pool_take(&plan->pool, text);
    return source->label ? DC_OK : DC_NO_MEMORY(error);
}

/* Reads "name:k=v,k=v". A parameter of the operation may stand among the settings, and gives way
 * to one that the selection has. */
static dc_status parse_input(const char *input, dc_source *source, dc_error *error) {
    dc_recipe *recipe = &source->recipe;
    size_t length = strcspn(input, ":");
    dc_settings given = {0};
    if (memchr(input, '=', length))
        return DC_BAD(error,
                      "'%s' is not an input, which reads NAME:k=v,k=v; in a YAML list, quote one "
                      "that has commas",
                      input);
    dc_print(recipe->name, sizeof recipe->name, "%.*s", (int)length, input);
    for (input += length; *input; input += length) {
        length = strcspn(++input, ",");
        DC_TRY(dc_settings_set_pair(&given, input, length, error));
    }
    for (int i = 0; i < given.count; i++) {
        const char *name = dc_settings_name(&given, i);
        bool is_param = dc_operation_has_param(source->op, name) ||
                        (source->op->opaque && strcmp(name, "axis") == 0);
        if (!is_param || !dc_settings_get(&recipe->params, name))
            DC_TRY(dc_settings_set(is_param ? &recipe->params : &recipe->settings, name,
                                   dc_settings_value(&given, i), error));
    }
    return dc_operation_check_params(source->op, &recipe->params, error);
}

static dc_status check_pes(const expansion *e, int pes, dc_error *error) {
    bool listed = !e->regimen->configurations;
    for (int i = 0; i < e->regimen->configurations; i++)
        listed |= e->regimen->workers[i] == pes;
    return listed || !pes
               ? DC_OK
               : DC_BAD(
                     error,
                     "the input has %d rows, one for each PE, so `workers` must be %d or left out",
                     pes, pes);
}

static dc_status add_recipe(expansion *e, dc_source source, dc_error *error) {
    dc_recipe *recipe = &source.recipe;
    bool applies = true;
    DC_TRY(source.generator->resolve(recipe, &applies, error));
    if (!applies) {
        e->why_not = *error;
        return DC_OK;
    }
    const char *pes = dc_settings_get(&recipe->settings, "pes");
    source.pes = pes ? (int)strtol(pes, NULL, 10) : 0;
    DC_TRY(check_pes(e, source.pes, error));
    dc_text label = {0};
    dc_text_add(&label, "%s%s", recipe->name, recipe->settings.count ? ":" : "");
    dc_settings_write(&recipe->settings, &label);
    DC_TRY(keep_label(e->plan, &label, &source, error));
    dc_source_reseed(&source, recipe->seed);
    return add_point(e, &source, error);
}

/* A collective's input has a row for each PE, so there each worker count makes an input. */
static dc_status add_generated(void *user, const char *input, const char *summary,
                               dc_error *error) {
    (void)summary;
    expansion *e = user;
    dc_source source = e->source;
    DC_TRY(parse_input(input, &source, error));
    if (!source.op->collective || !e->regimen->configurations ||
        (!e->from_set && dc_settings_get(&source.recipe.settings, "pes")))
        return add_recipe(e, source, error);
    const char *n = dc_settings_get(&source.recipe.settings, "n");
    for (int i = 0; i < e->regimen->configurations; i++) {
        if (e->from_set && n && strtoll(n, NULL, 10) * e->regimen->workers[i] > MOST_SET_ELEMENTS)
            continue;
        DC_TRY(dc_settings_set_int(&source.recipe.settings, "pes", e->regimen->workers[i], error));
        DC_TRY(add_recipe(e, source, error));
    }
    return DC_OK;
}

static dc_status match_set(void *user, const char *name, const char *summary, dc_error *error) {
    (void)summary;
    (void)error;
    const char **wanted = user;
    if (*wanted && strcmp(*wanted, name) == 0)
        *wanted = NULL;
    return DC_OK;
}

static dc_status add_input(expansion *e, const char *input, dc_error *error) {
    const dc_generator *generator = e->source.generator;
    const char *unmatched = input;
    DC_TRY(generator->each_set(match_set, &unmatched, error));
    e->from_set = !unmatched;
    return e->from_set ? generator->each_member(input, e->source.op->name, add_generated, e, error)
                       : add_generated(e, input, NULL, error);
}

/* At the least: its place, and its element in the kernel's output and in a copy. */
enum { BYTES_FOR_A_GROUP = 12 };

/* Builds the problem once, to refuse bad arrays before anything runs. */
static dc_status add_arrays(expansion *e, dc_error *error) {
    dc_source source = e->source;
    dc_subject subject;
    DC_TRY(dc_operation_check_params(source.op, &source.recipe.params, error));
    dc_status status = dc_source_make(&source, 0, &subject, NULL, error);
    if (status == DC_OK && dc_takes_reduction(source.op))
        status = dc_check_memory(BYTES_FOR_A_GROUP * (double)subject.problem.groups.count,
                                 "checking so large an output", error);
    dc_source_describe(&source, &subject.problem);
    dc_subject_free(&subject);
    if (status == DC_OK)
        status = check_pes(e, source.pes, error);
    return status == DC_OK ? add_point(e, &source, error) : status;
}

static dc_status check_params(const dc_selection *selection, const dc_operation *op,
                              dc_error *error) {
    for (int i = 0; i < selection->params.count; i++) {
        const dc_word *word = selection->params.at[i];
        dc_settings one = {0};
        DC_TRY(dc_at(word->place, dc_settings_set(&one, word->name, word->text, error), error));
        DC_TRY(dc_at(word->place, dc_operation_check_params(op, &one, error), error));
    }
    return DC_OK;
}

static dc_status add_inputs(expansion *e, const dc_selection *selection, bool *used,
                            dc_error *error) {
    if (selection->arrays.count)
        return dc_at(selection->place, add_arrays(e, error), error);
    if (dc_is_bitwise(e->source.recipe.reduce) && dc_types[e->source.recipe.dtype].is_float)
        return DC_OK;
    if (!selection->inputs.count && e->source.op->opaque)
        return dc_at(selection->place,
                     DC_BAD(error, "custom has no standard inputs: add --array NAME=FILE, or for "
                                   "one array named `values`, --input uniform:n=1000,batch=8"),
                     error);
    if (!selection->inputs.count)
        return dc_at(selection->place, add_input(e, "standard", error), error);
    for (int i = 0; i < selection->inputs.count; i++) {
        const dc_word *input = selection->inputs.at[i];
        int before = e->points->count;
        DC_TRY(dc_at(input->place, add_input(e, input->text, error), error));
        used[i] |= e->points->count > before;
    }
    return DC_OK;
}

dc_status dc_plan_points(dc_plan *plan, const dc_selection *selection, const dc_operation *op,
                         uint32_t dtypes, uint32_t reductions, dc_items *points, bool *used,
                         dc_error *error) {
    expansion e = {
        .plan = plan,
        .source = {.op = op,
                   .recipe = {.op = op->opaque ? "reduce" : op->name, .seed = plan->seed}},
        .regimen = &selection->regimen,
        .points = points};
    dc_recipe *recipe = &e.source.recipe;
    dc_items combinations = {0};
    DC_TRY(check_params(selection, op, error));
    DC_TRY(dc_plan_combinations(plan, &selection->params, &combinations, error));
    if (selection->arrays.count) {
        DC_TRY(dc_plan_arrays(plan, selection, &e.source, error));
        /* Without `values` any type will do, to reach the message that says so. */
        dtypes = DC_BIT(recipe->dtype ? recipe->dtype : DC_F32);
        reductions = selection->reductions ? selection->reductions : DC_BIT(DC_SUM);
    } else {
        e.source.generator = plan->registry->generator;
    }
    reductions = op->opaque ? DC_BIT(DC_SUM) : reductions;
    for (recipe->dtype = DC_F16; recipe->dtype <= DC_U64; recipe->dtype++)
        for (recipe->reduce = DC_SUM; recipe->reduce <= DC_XOR; recipe->reduce++) {
            if (!(dtypes & DC_BIT(recipe->dtype)) || !(reductions & DC_BIT(recipe->reduce)))
                continue;
            for (int i = 0; i < combinations.count; i++) {
                recipe->params = *(dc_settings *)combinations.at[i];
                DC_TRY(add_inputs(&e, selection, used, error));
            }
        }
    *error = e.why_not;
    return DC_OK;
}

dc_status dc_plan_single(dc_plan *plan, const dc_selection *selection, dc_batch **batch,
                         dc_error *error) {
    const dc_operation *op;
    dc_items points = {0};
    if (selection->ops.count != 1)
        return DC_BAD(error, "name one operation; `detcheck list ops` shows them");
    DC_TRY(dc_operation_find(((dc_word *)selection->ops.at[0])->text, &op, error));
    if (!selection->arrays.count || selection->inputs.count)
        return DC_BAD(error, "%s needs its input as files: add --array %s=FILE", op->name,
                      op->opaque ? "NAME" : op->arrays[0].name);
    DC_TRY(dc_plan_points(plan, selection, op, 0, 0, &points, NULL, error));
    if (points.count != 1)
        return DC_BAD(error, "give one reduction, and one value for each parameter");
    *batch = ((dc_point *)points.at[0])->batch;
    return DC_OK;
}
