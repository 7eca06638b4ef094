/* The executor that runs a command, with its arrays as files. */
#include "adapters/api/command.h"
#include "adapters/api/simulate.h"
#include "adapters/files/files.h"
#include "adapters/programs/child.h"
#include "adapters/programs/metric.h"
#include "adapters/programs/programs.h"

#include "verifier/repeat/buffers.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

/* As in Automake and CTest. */
enum { STATUS_TO_SKIP = 77 };

typedef struct commands {
    dc_executor executor;
    dc_delivery delivery;
    dc_simulation simulation;
} commands;

/* One call on its way. */
typedef struct call {
    const dc_case *c;
    const dc_problem *problem;
    const dc_repetition *repetition;
    dc_pool pool;
    dc_child child;
    dc_arrays inputs, given;
    dc_settings params;
    dc_items values;  /* alternates the placeholders' names and texts */
    dc_items outputs; /* the names of those that are outputs */
} call;

static char *file_of(call *k, const char *name) {
    return dc_pool_print(&k->pool, "%s.npy", dc_child_file(&k->child, name).text);
}

static dc_status add_value(call *k, const char *name, const char *text, dc_error *error) {
    DC_TRY(dc_items_add(&k->pool, &k->values, (char *)name, error));
    return dc_items_add(&k->pool, &k->values, (char *)text, error);
}

static dc_status add_settings(call *k, const dc_settings *settings, dc_error *error) {
    for (int i = 0; i < settings->count; i++)
        DC_TRY(add_value(k, dc_settings_name(settings, i), dc_settings_value(settings, i), error));
    return DC_OK;
}

/* The file gets the time 0, so that any later write shows. */
static dc_status write_input(call *k, const dc_array *array, dc_error *error) {
    const char *path = file_of(k, array->name);
    DC_TRY(add_value(k, array->name, path, error));
    dc_npy_preamble preamble = dc_npy_preamble_of(array);
    FILE *file = fopen(path, "we");
    bool whole = file && fwrite(preamble.text, preamble.bytes, 1, file) == 1 &&
                 (!array->count || fwrite(array->data, dc_array_bytes(array), 1, file) == 1);
    if ((file && fclose(file) != 0) || !whole)
        return DC_CANNOT(error, "cannot write %s: %s", path, strerror(errno));
    utimensat(AT_FDCWD, path, (struct timespec[2]){{0}}, 0);
    return DC_OK;
}

static dc_status add_outputs(call *k, dc_error *error) {
    if (dc_in_list(k->c->kernel->needs, "out"))
        DC_TRY(dc_items_add(&k->pool, &k->outputs, (char *)"out", error));
    for (const char *list = k->c->kernel->needs; *list; list += *list == ',') {
        int length = (int)strcspn(list, ",");
        const char *name = dc_pool_print(&k->pool, "%.*s", length, list);
        if (!name)
            return DC_NO_MEMORY(error);
        if (dc_is_output_name(k->problem->op, name))
            DC_TRY(dc_items_intern(&k->pool, &k->outputs, &name, error));
        list += length;
    }
    for (int i = 0; i < k->outputs.count; i++)
        DC_TRY(add_value(k, k->outputs.at[i], file_of(k, k->outputs.at[i]), error));
    return DC_OK;
}

static dc_status prepare(call *k, dc_error *error) {
    const dc_problem *problem = k->problem;
    const dc_repetition *repetition = k->repetition;
    dc_pool *pool = &k->pool;
    dc_items words = {0};
    DC_TRY(dc_child_open(&k->child, error));
    for (int i = 0; i < k->inputs.count; i++)
        DC_TRY(write_input(k, &k->inputs.items[i], error));
    DC_TRY(add_outputs(k, error));
    DC_TRY(add_settings(k, &k->params, error));
    DC_TRY(add_settings(k, k->c->options, error));
    DC_TRY(add_value(k, "workers", dc_pool_print(pool, "%d", repetition->workers), error));
    /* Small enough for any language's integers, and for every seeding function. */
    DC_TRY(add_value(k, "seed", dc_pool_print(pool, "%" PRIu64, repetition->seed >> 33), error));
    DC_TRY(add_value(k, "dtype", dc_dtype_names[problem->dtype], error));
    DC_TRY(add_value(k, "reduce", dc_reduce_names[problem->reduce], error));
    for (const char *const *word = k->c->kernel->command; *word; word++)
        DC_TRY(dc_items_add(pool, &words, dc_fill_placeholders(pool, *word, &k->values), error));
    k->child.words = (const char *const *)dc_command_vector(pool, &words);
    k->child.directory = k->c->kernel->directory;
    k->child.threads = problem->op->collective ? 0 : repetition->workers;
    k->child.timeout = k->c->regimen.timeout;
    return k->child.words ? DC_OK : DC_NO_MEMORY(error);
}

static dc_status read_one(call *k, const char *file, const char *name, dc_error *error) {
    bool integers =
        strcmp(name, "count") == 0 || dc_operation_output(k->problem->op, name)->integers;
    dc_array array;
    if (k->given.count == DC_MAX_ARRAYS)
        return DC_BAD(error, "a case has at most %d outputs", DC_MAX_ARRAYS);
    DC_TRY(dc_read_array(file, name, integers ? DC_DTYPE_NONE : k->problem->dtype, integers, &array,
                         error));
    dc_arrays_put(&k->given, &array, true);
    return DC_OK;
}

/* An output of `custom` has any type, and an archive there is any number of outputs. */
static dc_status read_any(call *k, const char *file, const char *name, dc_error *error) {
    dc_arrays members = {0};
    dc_status status = dc_read_arrays(file, &k->pool, &members, error);
    for (int i = 0; status == DC_OK && i < members.count; i++) {
        dc_array member = members.items[i];
        if (strcmp(name, "out") != 0)
            member.name =
                members.count == 1 ? name : dc_pool_print(&k->pool, "%s.%s", name, member.name);
        if (!member.name || k->given.count == DC_MAX_ARRAYS ||
            dc_arrays_find(&k->given, member.name))
            status = DC_BAD(error, "a case has at most %d outputs, each with its own name",
                            DC_MAX_ARRAYS);
        else
            members.owned[i] = !dc_arrays_put(&k->given, &member, members.owned[i]);
    }
    dc_arrays_free(&members);
    return status;
}

static dc_status read_output(call *k, const char *name, dc_error *error) {
    const dc_problem *problem = k->problem;
    const char *file = file_of(k, name);
    bool is_out = strcmp(name, "out") == 0;
    if (!problem->op->opaque && !is_out && !dc_arrays_find(&problem->outputs, name))
        return DC_OK;
    /* numpy.savez adds its own suffix, and so does a command with `{out}.npy`. */
    static const char *const suffixes[] = {".npz", ".npy"};
    const char *given = file;
    for (int i = 0; i < DC_COUNT(suffixes) && file && access(file, F_OK) != 0; i++)
        file = dc_pool_print(&k->pool, "%s%s", given, suffixes[i]);
    if (!file || access(file, F_OK) != 0)
        return file ? DC_CANNOT(error, "the program did not write {%s}", name)
                    : DC_NO_MEMORY(error);
    if (problem->op->opaque)
        return read_any(k, file, name, error);
    /* A sparse matrix has no `out`, so there the file is only an archive of the others. */
    if (!is_out || !problem->op->sparse)
        DC_TRY(read_one(k, file, name, error));
    for (int i = !problem->op->sparse; is_out && i < problem->outputs.count; i++)
        if (dc_has_member(file, problem->outputs.items[i].name))
            DC_TRY(read_one(k, file, problem->outputs.items[i].name, error));
    if (!k->given.count && k->outputs.count == 1)
        return DC_CANNOT(error, "{out} must be an .npz with indptr, indices and data");
    return is_out && problem->capacity >= 0 && dc_has_member(file, "count")
               ? read_one(k, file, "count", error)
               : DC_OK;
}

static dc_diagnosis inspect_input(call *k, const dc_array *input) {
    const char *file = file_of(k, input->name);
    dc_diagnosis damage = {0};
    struct stat facts;
    dc_array now;
    dc_error error;
    if (!file || stat(file, &facts) != 0 || !facts.st_mtime)
        return damage;
    bool is_read = dc_read_array(file, input->name, input->dtype, false, &now, &error) == DC_OK;
    if (!is_read || now.count != input->count)
        damage = dc_diagnosed(DC_CAUSE_INPUT_MODIFIED, "the program wrote over the file {%s}",
                              input->name);
    else if (memcmp(now.data, input->data, dc_array_bytes(input)) != 0)
        damage = dc_find_change(input, &now);
    if (is_read)
        free(now.data);
    return damage;
}

static void collect(call *k, dc_delivery *delivery, dc_execution *execution) {
    dc_error error;
    dc_status status = DC_OK;
    for (int i = 0; status == DC_OK && i < k->outputs.count; i++)
        status = read_output(k, k->outputs.at[i], &error);
    if (dc_call_ok(execution, status, &error)) {
        dc_deliver(delivery, k->problem, &k->given, execution);
    } else {
        /* The folder is gone by the time that anyone reads this. */
        const char *plain =
            dc_replace_all(&k->pool, error.message, dc_child_file(&k->child, "").text, "");
        dc_print(execution->message, sizeof execution->message, "%s",
                 plain ? plain : error.message);
        dc_child_quote(&k->child, execution);
    }
    for (int i = 0; i < k->inputs.count && !execution->damage.cause; i++)
        execution->damage = inspect_input(k, &k->inputs.items[i]);
}

static dc_status simulate(call *k, dc_simulation *simulation, dc_error *error) {
    if (!simulation->marks)
        DC_TRY(dc_simulation_open(simulation, NULL, error));
    k->child.timeout += DC_SIMULATION_GRACE_SECONDS;
    return dc_simulation_start(simulation, k->repetition, k->c->regimen.timeout, &k->pool,
                               &k->child.variables, error);
}

static bool run(call *k, dc_simulation *simulation, dc_execution *execution) {
    dc_error error;
    bool simulated = k->repetition->model;
    if (simulated && !dc_call_ok(execution, simulate(k, simulation, &error), &error))
        return false;
    dc_child_run(&k->child, execution);
    if (k->child.exit_status == STATUS_TO_SKIP)
        execution->ending = DC_REFUSED;
    dc_marks marks = simulated ? dc_simulation_marks(simulation) : (dc_marks){0};
    execution->seeded = marks.launched;
    /* A program may rightly launch nothing, as for an empty input. */
    if (marks.launched || marks.found || marks.lacked || marks.refused)
        dc_simulation_judge(simulation, execution);
    else if (simulated && (k->problem->values.count || k->c->kernel->form == DC_FORM_PROGRAM))
        execution->note = "the program launched no kernel on the simulated GPU";
    return execution->ending == DC_RETURNED;
}

static bool read_metric(const call *k, dc_execution *execution) {
    const char *expression = k->repetition->timed ? k->c->station->terms.metric : NULL;
    dc_metric metric = {0};
    dc_error error;
    bool is_read =
        !expression ||
        (dc_call_ok(execution, dc_metric_compile(expression, &metric, &error), &error) &&
         dc_call_ok(execution, dc_metric_read(&metric, &k->child, &execution->seconds, &error),
                    &error));
    dc_metric_free(&metric);
    return is_read;
}

static void execute(dc_executor *self, const dc_case *c, const dc_problem *problem,
                    const dc_repetition *repetition, dc_execution *execution) {
    call k = {.c = c, .problem = problem, .repetition = repetition};
    dc_error error;
    if (dc_complete_call(c, problem, &k.inputs, &k.params, execution) &&
        dc_call_ok(execution, prepare(&k, &error), &error) &&
        run(&k, &((commands *)self)->simulation, execution) && read_metric(&k, execution) &&
        c->kernel->form == DC_FORM_COMMAND)
        collect(&k, &((commands *)self)->delivery, execution);
    dc_child_close(&k.child);
    dc_arrays_free(&k.given);
    dc_arrays_free(&k.inputs);
    dc_pool_free(&k.pool);
}

static void close_commands(dc_executor *self) {
    dc_delivery_free(&((commands *)self)->delivery);
    dc_simulation_close(&((commands *)self)->simulation);
    free(self);
}

dc_status dc_command_open(dc_executor **executor, dc_error *error) {
    commands *made = calloc(1, sizeof *made);
    if (!made)
        return DC_NO_MEMORY(error);
    made->executor = (dc_executor){.rerunnable = true, .execute = execute, .close = close_commands};
    *executor = &made->executor;
    return DC_OK;
}
