#include "adapters/files/recorded.h"

#include "adapters/files/files.h"
#include "adapters/files/forms.h"
#include "verifier/base/index.h"

#include <inttypes.h>
#include <limits.h>

typedef struct recorded {
    dc_executor executor;
    dc_printing printing;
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
    free((void *)r->printing.digits);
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
static bool has_order_of(const dc_array *right, const dc_array *array) {
    int64_t given[DC_MAX_RANK];
    int64_t wanted[DC_MAX_RANK];
    int rank = long_sides(array, given);
    bool same = rank == long_sides(right, wanted) &&
                memcmp(given, wanted, sizeof(int64_t) * (size_t)rank) == 0;
    return same || (array->rank == 1 && array->count == right->count);
}

static dc_status fit_shape(const dc_problem *problem, const dc_array *right, dc_array *array,
                           dc_error *error) {
    int64_t sides[DC_MAX_RANK];
    /* A wrong number of runs, rows or entries is the kernel's fault, which the judge reports. */
    bool may_differ = problem->capacity >= 0 && long_sides(array, sides) <= 1;
    if (!may_differ && !has_order_of(right, array))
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

/* Buffers of the full capacity may come with the number of elements that they hold. */
static dc_status apply_count(const dc_operation *op, const dc_array *count, dc_arrays *outputs,
                             dc_error *error) {
    long double runs = count->count == 1 ? dc_decode(count->dtype, dc_get(count, 0)) : -1;
    for (int i = 0; i < outputs->count; i++) {
        dc_array *output = &outputs->items[i];
        if (dc_operation_output(op, output->name)->sized)
            continue;
        if (!(runs >= 0 && runs <= output->count))
            return DC_BAD(error, "count must be one number, from 0 to the length of %s, %" PRId64,
                          output->name, output->count);
        output->count = output->shape[0] = (int64_t)runs;
    }
    return DC_OK;
}

static dc_status take_one(const dc_problem *problem, const dc_array *right, dc_array array,
                          dc_arrays *outputs, dc_error *error) {
    bool integers = dc_operation_output(problem->op, right->name)->integers;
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
        if (!array && problem->op->sparse)
            return DC_BAD(
                error,
                "there is no output named '%s'; a sparse matrix needs indptr, indices and "
                "data, as in one .npz",
                right->name);
        if (!array && i == 0)
            return DC_BAD(error, "there is no output named '%s'", right->name);
        if (array)
            DC_TRY(take_one(problem, right, *array, outputs, error));
    }
    const dc_array *count = problem->capacity >= 0 ? dc_arrays_find(given, "count") : NULL;
    return count ? apply_count(problem->op, count, outputs, error) : DC_OK;
}

/* The arrays of one repetition as they were given, with the digits of those in text. */
typedef struct given {
    dc_arrays arrays;
    dc_digits digits[DC_MAX_ARRAYS];
} given;

static dc_wanted want(const dc_problem *problem, const dc_reading *reading, const char *name) {
    const dc_array *right = dc_arrays_find(&problem->outputs, name);
    bool opaque = problem->op->opaque;
    bool integers = !opaque && (!right || dc_operation_output(problem->op, name)->integers);
    return (dc_wanted){.name = name,
                       .dtype = opaque || integers ? DC_DTYPE_NONE : problem->dtype,
                       .assumed = problem->dtype,
                       .integers = integers,
                       .any_type = opaque,
                       .selection = opaque || right ? reading->selection : NULL,
                       .alias = "out",
                       .like = right};
}

static dc_status read_member(const dc_problem *problem, dc_file *file, const char *name,
                             const dc_reading *reading, given *g, dc_error *error) {
    dc_wanted wanted = want(problem, reading, name);
    dc_array array;
    if (g->arrays.count && !dc_file_has(file, name))
        return DC_OK;
    DC_TRY(dc_file_read(file, &wanted, &array, &g->digits[g->arrays.count], error));
    dc_arrays_put(&g->arrays, &array, true);
    return DC_OK;
}

static dc_status read_members(const dc_problem *problem, dc_file *file, const dc_reading *reading,
                              given *g, dc_error *error) {
    if (problem->op->opaque) {
        dc_wanted wanted = want(problem, reading, "out");
        return dc_file_read_all(file, &wanted, reading->pool, &g->arrays, g->digits, error);
    }
    for (int i = 0; i < problem->outputs.count; i++)
        DC_TRY(read_member(problem, file, problem->outputs.items[i].name, reading, g, error));
    /* In a table, a column of that name would count something for each row. */
    return problem->capacity >= 0 && file->form->is_archive
               ? read_member(problem, file, "count", reading, g, error)
               : DC_OK;
}

static dc_status lay_out_held(const dc_problem *problem, const dc_word *word,
                              const dc_reading *reading, given *g, dc_error *error) {
    const dc_selection *s = reading->selection;
    g->arrays = dc_arrays_borrow(word->held);
    for (int i = 0;
         s && (s->shapes.count || s->orders.count || s->crops.count) && i < word->held->count;
         i++) {
        const dc_array *held = &word->held->items[i];
        dc_wanted wanted = want(problem, reading, held->name);
        dc_array array;
        DC_TRY(dc_at(word->text, dc_lay_out_copy(held, &wanted, &array, error), error));
        dc_arrays_put(&g->arrays, &array, true);
    }
    return DC_OK;
}

static void note_digits(const char *file, const dc_array *array, dc_digits digits,
                        dc_reading *reading) {
    dc_printing *printing = &reading->printing;
    if (!dc_is_blurred(digits, array))
        return;
    if (!*printing->warning)
        printing->is_round = true;
    if (!*printing->warning || (printing->is_round && !digits.is_round))
        dc_warn_of_digits(file, digits, array->dtype, printing->warning, sizeof printing->warning);
    printing->is_round &= digits.is_round;
    /* Whether round numbers need a warning shows only once they are judged. */
    if (!*reading->warning && !digits.is_round)
        dc_print(reading->warning, sizeof reading->warning, "%s", printing->warning);
}

static dc_status read_repetition(const dc_problem *problem, const dc_word *word,
                                 dc_reading *reading, dc_arrays *outputs,
                                 dc_digits digits[DC_MAX_ARRAYS], dc_error *error) {
    given g = {0};
    dc_file file = {0};
    dc_status status = word->held ? lay_out_held(problem, word, reading, &g, error)
                                  : dc_file_open(&file, word->text, error);
    if (status == DC_OK && !word->held)
        status = read_members(problem, &file, reading, &g, error);
    if (file.remark && !*reading->warning)
        dc_print(reading->warning, sizeof reading->warning, "%.200s: %s", word->text, file.remark);
    dc_file_close(&file);
    if (status == DC_OK)
        status = dc_at(word->text, dc_recorded_take(problem, &g.arrays, outputs, error), error);
    if (status == DC_BROKEN && reading->selection && reading->selection->crops.count)
        dc_append(error->message, sizeof error->message, "; ",
                  "where only the outputs have a halo, write --crop out=N");
    memcpy(digits, g.digits, sizeof g.digits);
    dc_arrays_free(&g.arrays);
    return status == DC_BROKEN ? DC_BAD_INPUT : status;
}

dc_status dc_recorded_read(const dc_problem *problem, const dc_word *file, dc_reading *reading,
                           dc_arrays *outputs, dc_error *error) {
    dc_digits digits[DC_MAX_ARRAYS];
    DC_TRY(read_repetition(problem, file, reading, outputs, digits, error));
    for (int i = 0; i < outputs->count; i++)
        note_digits(file->text, &outputs->items[i], digits[i], reading);
    return DC_OK;
}

/* They would count as different patterns. */
static dc_status check_same_outputs(const recorded *r, const dc_items *files, int other,
                                    dc_error *error) {
    for (int side = 0; side < 2; side++) {
        const dc_arrays *one = &r->outputs[side ? other : 0];
        for (int i = 0; i < one->count; i++)
            if (!dc_arrays_find(&r->outputs[side ? 0 : other], one->items[i].name))
                return DC_BAD(error, "%s and %s do not hold the same outputs: only one has '%s'",
                              ((dc_word *)files->at[0])->text, ((dc_word *)files->at[other])->text,
                              one->items[i].name);
    }
    return DC_OK;
}

/* Overlapping patterns in a shell easily name a file twice, and it always equals itself. */
static dc_status check_distinct(const dc_problem *problem, const dc_items *files,
                                dc_reading *reading, dc_error *error) {
    dc_index seen = {0};
    dc_status status = DC_OK;
    const char *twice = NULL;
    for (int i = 0; status == DC_OK && !twice && i < files->count; i++) {
        const dc_word *word = files->at[i];
        char path[PATH_MAX];
        int64_t first = i;
        if (!word->held)
            status = dc_index_intern(
                &seen, dc_hash_text((dc_hash){0}, realpath(word->text, path) ? path : word->text),
                i, &first, error);
        twice = first != i ? word->text : NULL;
    }
    dc_index_free(&seen);
    if (twice && problem->op->opaque)
        return DC_BAD(error, "%s is given twice, but each output must come from a run of its own",
                      twice);
    if (twice && !*reading->warning)
        dc_print(reading->warning, sizeof reading->warning,
                 "%.200s is given twice, so the repetitions are fewer than they seem", twice);
    return status;
}

/* No operation gives an output of `custom` its shape, so the repetition with the most sides does.
 */
static void share_shape(recorded *r, int output) {
    int64_t sides[DC_MAX_RANK];
    dc_array fullest = r->outputs[0].items[output];
    for (int i = 1; i < r->count; i++)
        if (long_sides(&r->outputs[i].items[output], sides) > long_sides(&fullest, sides))
            fullest = r->outputs[i].items[output];
    for (int i = 0; i < r->count; i++) {
        dc_array *array = &r->outputs[i].items[output];
        if (!has_order_of(&fullest, array))
            continue;
        array->rank = fullest.rank;
        memcpy(array->shape, fullest.shape, sizeof array->shape);
    }
}

static void lend_digits(const recorded *r, int output) {
    dc_digits finest = {0};
    for (int i = 0; i < r->count; i++)
        if (r->printing.digits[i][output].significant > finest.significant)
            finest = r->printing.digits[i][output];
    for (int i = 0; i < r->count; i++)
        dc_lend_digits(finest, &r->printing.digits[i][output]);
}

static void describe_printing(recorded *r, const dc_items *files, dc_reading *reading) {
    dc_digits(*digits)[DC_MAX_ARRAYS] = r->printing.digits;
    bool in_outputs = false;
    for (int output = 0; output < r->outputs->count; output++) {
        lend_digits(r, output);
        for (int i = 0; i < r->count; i++) {
            const dc_array *array = &r->outputs[i].items[output];
            in_outputs |= dc_is_blurred(digits[i][output], array);
            note_digits(((dc_word *)files->at[i])->text, array, digits[i][output], reading);
        }
    }
    r->printing = reading->printing;
    r->printing.count = r->count;
    r->printing.outputs = r->outputs;
    r->printing.digits = digits;
    r->printing.in_outputs = in_outputs;
    r->executor.printing = *r->printing.warning ? &r->printing : NULL;
}

dc_status dc_recorded_open(const dc_problem *problem, const dc_items *files, dc_reading *reading,
                           dc_executor **executor, dc_error *error) {
    *executor = NULL;
    recorded *r = calloc(1, sizeof *r + sizeof(dc_arrays) * (size_t)(files->count + 1));
    if (!r)
        return DC_NO_MEMORY(error);
    r->executor = (dc_executor){.execute = execute, .finish = finish, .close = close_recorded};
    r->count = files->count;
    dc_status status = dc_allocate((void **)&r->printing.digits, files->count,
                                   sizeof *r->printing.digits, "the outputs", error);
    for (int i = 0; status == DC_OK && i < files->count; i++) {
        status = read_repetition(problem, files->at[i], reading, &r->outputs[i],
                                 r->printing.digits[i], error);
        if (status == DC_OK)
            status = check_same_outputs(r, files, i, error);
    }
    for (int i = 0; status == DC_OK && problem->op->opaque && i < r->outputs->count; i++)
        share_shape(r, i);
    if (status == DC_OK) {
        describe_printing(r, files, reading);
        status = check_distinct(problem, files, reading, error);
    }
    if (status != DC_OK) {
        close_recorded(&r->executor);
        return status;
    }
    *executor = &r->executor;
    return DC_OK;
}
