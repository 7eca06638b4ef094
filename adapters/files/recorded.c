#include "adapters/files/recorded.h"

#include "adapters/files/files.h"

#include <inttypes.h>

typedef struct recorded {
    dc_executor executor;
    int count;
    dc_arrays outputs[];
} recorded;

static void execute(dc_executor *self, const dc_case *c, const dc_problem *problem,
                    const dc_repetition *repetition, dc_execution *execution) {
    (void)c;
    (void)problem;
    execution->outputs = dc_arrays_borrow(&((recorded *)self)->outputs[repetition->index]);
}

static void finish(dc_executor *self, const dc_case *c, bool tainted, dc_execution *execution) {
    (void)self;
    (void)c;
    (void)tainted;
    (void)execution;
}

static void close_recorded(dc_executor *self) {
    recorded *r = (recorded *)self;
    for (int i = 0; i < r->count; i++)
        dc_arrays_free(&r->outputs[i]);
    free(r);
}

static int long_sides(const dc_array *array, int64_t sides[DC_MAX_RANK]) {
    int count = 0;
    for (int axis = 0; axis < array->rank; axis++)
        if (array->shape[axis] != 1)
            sides[count++] = array->shape[axis];
    return count;
}

/* Sides of length 1 and flattening keep the elements' order. A transposed shape would not. */
static dc_status fit_shape(const dc_problem *problem, const dc_array *right, dc_array *array,
                           dc_error *error) {
    int64_t given[DC_MAX_RANK];
    int64_t wanted[DC_MAX_RANK];
    int rank = long_sides(array, given);
    bool same = rank == long_sides(right, wanted) &&
                memcmp(given, wanted, sizeof(int64_t) * (size_t)rank) == 0;
    /* A wrong number of runs is the kernel's fault, which the judge reports. */
    bool may_differ = problem->capacity >= 0 && rank <= 1;
    if (!same && !may_differ && (array->rank != 1 || array->count != right->count))
        return DC_BAD(error, "%s has the shape %s, but this %s gives the shape %s%s", array->name,
                      dc_array_shape_text(array).text, problem->op->name,
                      dc_array_shape_text(right).text,
                      problem->op->collective
                          ? ": an output has a row for each PE, so join their files with np.stack"
                          : "");
    void *data = array->data;
    dc_dtype dtype = array->dtype;
    *array = may_differ ? dc_vector(array->name, dtype, array->count) : *right;
    array->data = data;
    array->dtype = dtype;
    return DC_OK;
}

/* Buffers of the full capacity may come with the number of runs that they hold. */
static dc_status apply_count(const dc_array *count, dc_arrays *outputs, dc_error *error) {
    long double runs = count->count == 1 ? dc_decode(count->dtype, dc_get(count, 0)) : -1;
    for (int i = 0; i < outputs->count; i++) {
        dc_array *output = &outputs->items[i];
        if (!(runs >= 0 && runs <= output->count))
            return DC_BAD(error, "count must be one number, from 0 to the length of %s, %" PRId64,
                          output->name, output->count);
        output->count = output->shape[0] = (int64_t)runs;
    }
    return DC_OK;
}

static dc_status take_one(const dc_problem *problem, const dc_array *right, dc_array array,
                          dc_arrays *outputs, dc_error *error) {
    bool integers = right != problem->outputs.items && !problem->op->on_grid;
    const dc_array *copy;
    if (!integers && array.dtype != problem->dtype)
        return DC_BAD(error, "%s has the type %s, but the case's type is %s", array.name,
                      dc_dtype_names[array.dtype], dc_dtype_names[problem->dtype]);
    array.name = right->name;
    if (fit_shape(problem, right, &array, error) != DC_OK)
        return DC_BROKEN;
    DC_TRY(dc_arrays_make(outputs, &array, &copy, error));
    memcpy(copy->data, array.data, dc_array_bytes(copy));
    return integers ? dc_arrays_widen(outputs, copy, error) : DC_OK;
}

dc_status dc_recorded_take(const dc_problem *problem, const dc_arrays *given, dc_arrays *outputs,
                           dc_error *error) {
    if (problem->op->opaque)
        return dc_arrays_copy(outputs, given, error);
    for (int i = 0; i < problem->outputs.count; i++) {
        const dc_array *right = &problem->outputs.items[i];
        const dc_array *array = dc_arrays_find(given, right->name);
        if (!array && i == 0)
            return DC_BAD(error, "there is no output named '%s'", right->name);
        if (array)
            DC_TRY(take_one(problem, right, *array, outputs, error));
    }
    const dc_array *count = problem->capacity >= 0 ? dc_arrays_find(given, "count") : NULL;
    return count ? apply_count(count, outputs, error) : DC_OK;
}

static dc_status read_member(const char *file, const char *name, dc_dtype dtype, bool integers,
                             dc_arrays *given, dc_error *error) {
    dc_array array;
    DC_TRY(dc_read_array(file, name, integers ? DC_DTYPE_NONE : dtype, integers, &array, error));
    dc_arrays_put(given, &array, true);
    return DC_OK;
}

static dc_status read_members(const dc_problem *problem, const char *file, dc_pool *pool,
                              dc_arrays *given, dc_error *error) {
    if (problem->op->opaque)
        return dc_read_arrays(file, pool, given, error);
    DC_TRY(read_member(file, "out", problem->op->opaque ? DC_DTYPE_NONE : problem->dtype, false,
                       given, error));
    for (int i = 1; i < problem->outputs.count; i++)
        if (dc_has_member(file, problem->outputs.items[i].name))
            DC_TRY(read_member(file, problem->outputs.items[i].name, problem->dtype,
                               !problem->op->on_grid, given, error));
    return problem->capacity >= 0 && dc_has_member(file, "count")
               ? read_member(file, "count", DC_DTYPE_NONE, true, given, error)
               : DC_OK;
}

dc_status dc_recorded_read(const dc_problem *problem, const dc_word *file, dc_reading *reading,
                           dc_arrays *outputs, dc_error *error) {
    dc_arrays given = file->held ? dc_arrays_borrow(file->held) : (dc_arrays){0};
    dc_status status =
        file->held ? DC_OK : read_members(problem, file->text, reading->pool, &given, error);
    if (status == DC_OK)
        status = dc_at(file->text, dc_recorded_take(problem, &given, outputs, error), error);
    dc_arrays_free(&given);
    return status == DC_BROKEN ? DC_BAD_INPUT : status;
}

dc_status dc_recorded_open(const dc_problem *problem, const dc_items *files, dc_reading *reading,
                           dc_executor **executor, dc_error *error) {
    *executor = NULL;
    recorded *r = calloc(1, sizeof *r + sizeof(dc_arrays) * (size_t)files->count);
    if (!r)
        return DC_NO_MEMORY(error);
    r->executor = (dc_executor){.execute = execute, .finish = finish, .close = close_recorded};
    r->count = files->count;
    dc_status status = DC_OK;
    for (int i = 0; status == DC_OK && i < files->count; i++) {
        const char *file = ((dc_word *)files->at[i])->text;
        status = dc_recorded_read(problem, files->at[i], reading, &r->outputs[i], error);
        /* They would count as different patterns. */
        if (status == DC_OK && r->outputs[i].count != r->outputs[0].count)
            status = DC_BAD(error, "%s and %s do not hold the same outputs: only one has '%s'",
                            ((dc_word *)files->at[0])->text, file, problem->outputs.items[1].name);
    }
    if (status == DC_OK)
        *executor = &r->executor;
    else
        close_recorded(&r->executor);
    return status;
}
