/* The executor that calls the caller's function. */
#include "adapters/programs/programs.h"
#include "verifier/base/clock.h"
#include "verifier/base/fpmode.h"
#include "verifier/repeat/buffers.h"

typedef struct functions {
    dc_executor executor;
    dc_delivery delivery;
} functions;

/* A task, with all that it points to. */
typedef struct call {
    dc_task task;
    functions *f;
    dc_arrays copies, given;
    dc_status status; /* of the first dc_task_output that failed */
    dc_error error;
    const dc_array *inputs[DC_MAX_ARRAYS + 1];
    const char *params[2 * DC_MAX_SETTINGS + 1];
    const char *options[2 * DC_MAX_SETTINGS + 1];
} call;

static dc_status take_output(call *k, const dc_array *array, dc_error *error) {
    dc_delivery *delivery = &k->f->delivery;
    dc_array like = *array;
    const dc_array *copy;
    DC_TRY(dc_check_array(array, error));
    if (k->given.count == DC_MAX_ARRAYS)
        return DC_BAD(error, "a case has at most %d outputs", DC_MAX_ARRAYS);
    DC_TRY(dc_items_intern(&delivery->pool, &delivery->names, &like.name, error));
    DC_TRY(dc_arrays_make(&k->given, &like, &copy, error));
    if (array->count)
        memcpy(copy->data, array->data, dc_array_bytes(copy));
    return DC_OK;
}

dc_status dc_task_output(dc_task *task, const dc_array *array) {
    call *k = (call *)task;
    if (k->status == DC_OK)
        k->status = take_output(k, array, &k->error);
    return k->status;
}

static dc_task_ending call_as_caller(const dc_hosted *hosted, dc_task *task,
                                     dc_execution *execution) {
    locale_t own_locale = uselocale(hosted->caller->locale);
    fenv_t own_mode;
    fegetenv(&own_mode);
    dc_fp_leave(&hosted->caller->fp_mode);
    unsigned before = dc_fp_mode();
    double started = dc_now();
    dc_task_ending ending = hosted->function.call(hosted->function.user, task);
    execution->seconds = dc_now() - started;
    execution->fp_mode = dc_fp_mode() & ~before;
    dc_fp_leave(&own_mode);
    uselocale(own_locale);
    if (before && !hosted->function.isolated)
        execution->note =
            "the function ran in the caller's floating-point mode, which is not the default";
    return ending;
}

static void conclude(call *k, dc_task_ending ending, const dc_problem *problem,
                     dc_execution *execution) {
    static const dc_ending endings[] = {[DC_TASK_REFUSED] = DC_REFUSED,
                                        [DC_TASK_ERROR] = DC_FAILED,
                                        [DC_TASK_CRASHED] = DC_CRASHED,
                                        [DC_TASK_HUNG] = DC_HUNG};
    if (ending == DC_TASK_DONE) {
        if (dc_call_ok(execution, k->status, &k->error))
            dc_deliver(&k->f->delivery, problem, &k->given, execution);
        return;
    }
    k->f->executor.stopped = ending == DC_TASK_STOP;
    execution->ending = (unsigned)ending < DC_COUNT(endings) ? endings[ending] : DC_FAILED;
    dc_print(execution->message, sizeof execution->message, "%.*s", (int)sizeof k->task.message,
             *k->task.message ? k->task.message : "the function gave no reason");
}

static void execute(dc_executor *self, const dc_case *c, const dc_problem *problem,
                    const dc_repetition *repetition, dc_execution *execution) {
    call k = {.task = {.dtype = problem->dtype,
                       .reduce = problem->op->opaque ? DC_REDUCE_NONE : problem->reduce,
                       .workers = repetition->workers,
                       .process = repetition->runner,
                       .seed = repetition->seed,
                       .timeout = c->regimen.timeout,
                       .inputs = k.inputs,
                       .params = k.params,
                       .options = k.options},
              .f = (functions *)self};
    dc_arrays inputs;
    dc_settings params;
    if (dc_complete_call(c, problem, &inputs, &params, execution) &&
        dc_call_ok(execution, dc_arrays_copy(&k.copies, &inputs, &k.error), &k.error)) {
        for (int i = 0; i < inputs.count; i++)
            k.inputs[i] = &k.copies.items[i];
        dc_settings_list(&params, k.params);
        dc_settings_list(c->options, k.options);
        conclude(&k, call_as_caller((const dc_hosted *)c->kernel->function, &k.task, execution),
                 problem, execution);
    }
    for (int i = 0; i < k.copies.count && execution->ending == DC_RETURNED; i++) {
        const dc_array *input = &inputs.items[i];
        if (!dc_in_list(c->kernel->in_place, input->name) &&
            memcmp(input->data, k.copies.items[i].data, dc_array_bytes(input)) != 0)
            execution->damage = dc_find_change(input, &k.copies.items[i]);
    }
    dc_arrays_free(&k.given);
    dc_arrays_free(&k.copies);
    dc_arrays_free(&inputs);
}

static void close_functions(dc_executor *self) {
    dc_delivery_free(&((functions *)self)->delivery);
    free(self);
}

dc_status dc_function_open(dc_executor **executor, dc_error *error) {
    functions *f = calloc(1, sizeof *f);
    if (!f)
        return DC_NO_MEMORY(error);
    f->executor = (dc_executor){.rerunnable = true, .execute = execute, .close = close_functions};
    *executor = &f->executor;
    return DC_OK;
}
