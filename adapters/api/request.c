/* What a request takes besides text: a command, a function, and arrays in memory. */
#include "adapters/api/api.h"
#include "verifier/base/descriptor.h"

#include <inttypes.h>

static const char *copy_text(dc_request *request, const char *text) {
    return dc_pool_print(&request->pool, "%s", text ? text : "");
}

dc_status dc_request_set_command(dc_request *request, const char *const *words, dc_error *error) {
    dc_items command = {0};
    if (!words || !*words || !**words)
        return DC_BAD(error, "the command is empty");
    for (; *words; words++)
        DC_TRY(dc_words_add(&request->pool, &command, NULL, *words, NULL, error));
    request->flags.command = command;
    request->flags.function = NULL;
    return DC_OK;
}

_Static_assert(sizeof(dc_function) == offsetof(dc_function, isolated) + sizeof(int64_t),
               "a field that is added must change the size, so no padding may follow the last");

dc_status dc_request_set_function(dc_request *request, const dc_function *function,
                                  dc_error *error) {
    dc_function *copy = dc_pool_new(&request->pool, sizeof *copy);
    if (!copy)
        return DC_NO_MEMORY(error);
    if (!dc_copy_descriptor(copy, sizeof *copy, function, function->size))
        return DC_BAD(error, "the function sets a field that needs a newer detcheck");
    if (!copy->call)
        return DC_BAD(error, "a function needs `size` and `call`");
    const char **texts[] = {&copy->handles, &copy->needs, &copy->in_place, &copy->version,
                            &copy->rerun};
    for (int i = 0; i < DC_COUNT(texts); i++)
        if (!(*texts[i] = copy_text(request, *texts[i])))
            return DC_NO_MEMORY(error);
    request->flags.function = copy;
    request->flags.command = (dc_items){0};
    return DC_OK;
}

dc_status dc_check_array(const dc_array *array, dc_error *error) {
    dc_array checked = *array;
    DC_TRY(dc_array_settle(&checked, error));
    if (checked.count != array->count)
        return DC_BAD(error, "%s has the shape %s, but a count of %" PRId64, array->name,
                      dc_array_shape_text(array).text, array->count);
    return array->count && !array->data ? DC_BAD(error, "%s has no data", array->name) : DC_OK;
}

static dc_status hold(dc_request *request, const dc_array *array, dc_arrays *held,
                      dc_error *error) {
    DC_TRY(dc_check_array(array, error));
    if (held->count == DC_MAX_ARRAYS)
        return DC_BAD(error, "a case has at most %d outputs", DC_MAX_ARRAYS);
    dc_array copy = *array;
    copy.name = copy_text(request, array->name);
    copy.data = dc_pool_new(&request->pool, dc_array_bytes(array));
    if (!copy.name || !copy.data)
        return DC_NO_MEMORY(error);
    if (array->count)
        memcpy(copy.data, array->data, dc_array_bytes(array));
    dc_arrays_put(held, &copy, false);
    return DC_OK;
}

/* Adds a word that holds copies of the arrays, and whose text describes the first. */
static dc_status add_held(dc_request *request, dc_items *words, const char *name,
                          const char *prefix, const dc_array *const *arrays, dc_error *error) {
    dc_arrays *held = dc_pool_new(&request->pool, sizeof *held);
    char text[sizeof(dc_shape_text) + 64];
    if (!held)
        return DC_NO_MEMORY(error);
    if (!*arrays)
        return DC_BAD(error, "there is no array");
    for (; *arrays; arrays++)
        DC_TRY(hold(request, *arrays, held, error));
    dc_print(text, sizeof text, "%s<%s %s in memory>", prefix,
             dc_array_shape_text(held->items).text, dc_dtype_names[held->items->dtype]);
    DC_TRY(dc_words_add(&request->pool, words, name, text, NULL, error));
    ((dc_word *)words->at[words->count - 1])->held = held;
    return DC_OK;
}

dc_status dc_request_add_array(dc_request *request, const dc_array *array, dc_error *error) {
    dc_items *words = &request->flags.arrays;
    for (int i = 0; array->name && i < words->count; i++)
        if (strcmp(((dc_word *)words->at[i])->name, array->name) == 0)
            return DC_BAD(error, "the array '%s' is given twice", array->name);
    return add_held(request, words, array->name, "", (const dc_array *const[]){array, NULL}, error);
}

dc_status dc_request_add_output(dc_request *request, int64_t step, const dc_array *const *arrays,
                                dc_error *error) {
    char prefix[32] = "";
    if (step)
        dc_print(prefix, sizeof prefix, "%" PRId64 "=", step);
    return add_held(request, step ? &request->snapshots : &request->outputs, NULL, prefix, arrays,
                    error);
}
