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

static dc_status read_one(dc_plan *plan, const listed *item, dc_dtype stated, dc_arrays *arrays,
                          dc_error *error) {
    const dc_array_schema *schema = &item->schema;
    dc_array array;
    if (!item->word->held) {
        DC_TRY(plan->registry->read_array(item->word->text, schema->name, stated, schema->integers,
                                          &array, error));
        dc_arrays_put(arrays, &array, true);
        return DC_OK;
    }
    array = item->word->held->items[0];
    array.name = schema->name;
    if (stated && array.dtype != stated)
        return DC_BAD(error, "%s has the type %s, but the case's type is %s", array.name,
                      dc_dtype_names[array.dtype], dc_dtype_names[stated]);
    dc_arrays_put(arrays, &array, false);
    return DC_OK;
}

static dc_status name_source(dc_plan *plan, dc_source *source, dc_error *error) {
    dc_text label = {0};
    for (const char *const *origin = source->origins; *origin; origin += 2)
        dc_text_add(&label, "%s%s=%s", origin == source->origins ? "" : ",", origin[0], origin[1]);
    source->label = label.failed ? NULL : dc_pool_print(&plan->pool, "%s", dc_text_get(&label));
    dc_text_free(&label);
    return source->label ? DC_OK : DC_NO_MEMORY(error);
}

dc_status dc_plan_arrays(dc_plan *plan, const dc_selection *selection, dc_source *source,
                         dc_error *error) {
    listed list[DC_MAX_ARRAYS] = {{0}};
    DC_TRY(list_words(selection, source->op, list, error));
    if (selection->dtypes & (selection->dtypes - 1))
        return dc_at(selection->place,
                     DC_BAD(error, "arrays have one data type, but several are given"), error);
    dc_dtype stated =
        selection->dtypes ? (dc_dtype)__builtin_ctz(selection->dtypes) : DC_DTYPE_NONE;
    dc_arrays *arrays = dc_pool_new(&plan->pool, sizeof *arrays);
    const char **origins = dc_pool_new(&plan->pool, sizeof *origins * (2 * DC_MAX_ARRAYS + 1));
    DC_TRY(dc_items_add(&plan->pool, &plan->loaded, origins ? arrays : NULL, error));
    source->arrays = arrays;
    source->origins = origins;
    for (const listed *item = list; item < list + DC_MAX_ARRAYS; item++) {
        if (!item->word)
            continue;
        /* The arrays of `custom` may differ in type, and the first gives the case its own. */
        bool is_free = item->schema.integers || (source->op->opaque && arrays->count);
        DC_TRY(dc_at(item->word->place,
                     read_one(plan, item, is_free ? DC_DTYPE_NONE : stated, arrays, error), error));
        *origins++ = item->schema.name;
        *origins++ = item->word->text;
        if (!source->recipe.dtype && !item->schema.integers)
            source->recipe.dtype = arrays->items[arrays->count - 1].dtype;
    }
    return name_source(plan, source, error);
}
