/* The user's own arrays, from files or from memory. */
#include "verifier/suite/plan.h"

/* The words in the operation's order, with gaps, and the schema of each. */
typedef struct listed {
    const dc_word *word;
    dc_array_schema schema;
} listed;

static dc_status list_words(const dc_selection *selection, const dc_operation *op, listed *list,
                            dc_error *error) {
    for (int i = 0; i < selection->arrays.count; i++) {
        const dc_word *word = selection->arrays.at[i];
        const dc_array_schema *schema;
        if (op->opaque && i == DC_MAX_ARRAYS)
            return dc_at(word->place, DC_BAD(error, "a case takes at most %d arrays", i), error);
        if (op->opaque) {
            list[i] = (listed){word, {.name = word->name}};
            continue;
        }
        DC_TRY(dc_at(word->place, dc_operation_array(op, word->name, &schema, error), error));
        list[schema - op->arrays] = (listed){word, *schema};
    }
    return DC_OK;
}

static bool has_layout(const dc_selection *selection) {
    return selection->shapes.count || selection->orders.count || selection->crops.count;
}

/* `first` is the array that was read first, or NULL. */
static dc_wanted want(const dc_selection *selection, const dc_source *source,
                      const dc_array_schema *schema, const dc_array *first) {
    const dc_operation *op = source->op;
    dc_dtype stated =
        selection->dtypes ? (dc_dtype)__builtin_ctz(selection->dtypes) : DC_DTYPE_NONE;
    bool is_field = op->on_grid && dc_in_list("u,u_prev,velocity,damp", schema->name);
    bool is_aligned =
        first && first->rank == 1 && !op->opaque && dc_in_list("index,keys", schema->name);
    /* The arrays of `custom` may differ in type, and the first gives the case its own. */
    bool is_free = schema->integers || (op->opaque && first);
    return (dc_wanted){.name = schema->name,
                       .dtype = is_free ? DC_DTYPE_NONE : stated,
                       .assumed = source->recipe.dtype ? source->recipe.dtype : stated,
                       .integers = schema->integers,
                       .any_type = op->opaque,
                       .selection = selection,
                       .auxiliary = first && !is_field,
                       .like = is_field || is_aligned ? first : NULL};
}

static dc_status read_one(dc_plan *plan, const dc_word *word, const dc_wanted *wanted,
                          dc_arrays *arrays, dc_error *error) {
    dc_array array;
    if (word->held && wanted->dtype && word->held->items->dtype != wanted->dtype)
        return DC_BAD(error, "%s has the type %s, but the case's type is %s", wanted->name,
                      dc_dtype_names[word->held->items->dtype], dc_dtype_names[wanted->dtype]);
    bool borrows = word->held && !has_layout(wanted->selection);
    if (borrows)
        array = word->held->items[0];
    else
        DC_TRY(plan->registry->read_array(word, wanted, &array, error));
    array.name = wanted->name;
    dc_arrays_put(arrays, &array, !borrows);
    return DC_OK;
}

static dc_status check_layout_name(const dc_word *word, const dc_selection *selection,
                                   const dc_operation *op, dc_error *error) {
    const char *names[DC_MAX_ARRAYS + DC_COUNT(op->arrays) + DC_COUNT(op->outputs)] = {"out"};
    int count = 1;
    for (int i = 0; op->opaque && i < selection->arrays.count; i++)
        names[count++] = ((dc_word *)selection->arrays.at[i])->name;
    for (const dc_array_schema *array = op->arrays; array->name; array++)
        names[count++] = array->name;
    for (const dc_array_schema *output = op->outputs + !op->sparse; output->name; output++)
        names[count++] = output->name;
    int index;
    return dc_parse_name("array", word->name, names, &index, error);
}

/* Checks the names in the layout's options, and writes these out for the rerun command. */
static dc_status keep_layout(dc_plan *plan, const dc_selection *selection, dc_source *source,
                             dc_error *error) {
    static const char *const options[] = {"--shape", "--order", "--crop"};
    const dc_items *lists[] = {&selection->shapes, &selection->orders, &selection->crops};
    dc_text text = {0};
    dc_status status = DC_OK;
    for (int option = 0; option < DC_COUNT(options); option++)
        for (int i = 0; status == DC_OK && i < lists[option]->count; i++) {
            const dc_word *word = lists[option]->at[i];
            const char *value = word->name
                                    ? dc_pool_print(&plan->pool, "%s=%s", word->name, word->text)
                                    : word->text;
            if (word->name)
                status = dc_at(word->place ? word->place : options[option],
                               check_layout_name(word, selection, source->op, error), error);
            text.failed |= !value;
            dc_text_add(&text, " %s", options[option]);
            dc_text_add_word(&text, value ? value : "");
        }
    source->layout = dc_pool_take(&plan->pool, &text);
    return status != DC_OK || source->layout ? status : DC_NO_MEMORY(error);
}

static dc_status name_source(dc_plan *plan, dc_source *source, dc_error *error) {
    dc_text label = {0};
    for (const char *const *origin = source->origins; *origin; origin += 2)
        dc_text_add(&label, "%s%s=%s", origin == source->origins ? "" : ",", origin[0], origin[1]);
    source->label = dc_pool_take(&plan->pool, &label);
    return source->label ? DC_OK : DC_NO_MEMORY(error);
}

dc_status dc_plan_arrays(dc_plan *plan, const dc_selection *selection, dc_source *source,
                         dc_error *error) {
    listed list[DC_MAX_ARRAYS] = {{0}};
    DC_TRY(list_words(selection, source->op, list, error));
    if (selection->dtypes & (selection->dtypes - 1))
        return dc_at(selection->place,
                     DC_BAD(error, "arrays have one data type, but several are given"), error);
    if (has_layout(selection))
        DC_TRY(keep_layout(plan, selection, source, error));
    dc_arrays *arrays = dc_pool_new(&plan->pool, sizeof *arrays);
    const char **origins = dc_pool_new(&plan->pool, sizeof *origins * (2 * DC_MAX_ARRAYS + 1));
    DC_TRY(dc_items_add(&plan->pool, &plan->loaded, origins ? arrays : NULL, error));
    source->arrays = arrays;
    source->origins = origins;
    for (const listed *item = list; item < list + DC_MAX_ARRAYS; item++) {
        if (!item->word)
            continue;
        dc_wanted wanted =
            want(selection, source, &item->schema, arrays->count ? arrays->items : NULL);
        DC_TRY(dc_at(item->word->place, read_one(plan, item->word, &wanted, arrays, error), error));
        *origins++ = item->schema.name;
        *origins++ = item->word->text;
        if (!source->recipe.dtype && !item->schema.integers)
            source->recipe.dtype = arrays->items[arrays->count - 1].dtype;
    }
    return name_source(plan, source, error);
}
