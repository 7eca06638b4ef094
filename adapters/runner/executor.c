/* The executor that spreads a case's repetitions over several runners. */
#include "adapters/runner/arena.h"
#include "adapters/runner/process.h"
#include "adapters/runner/runners.h"

#include <inttypes.h>

typedef struct runner {
    dc_process process;
    bool used; /* in this case */
    /* What it is prepared for, if `serial` is not 0. */
    uint64_t serial;
    int workers;
    size_t workspace_bytes;
} runner;

typedef struct runners {
    dc_executor executor;
    dc_arena arena;
    dc_buffers buffers;
    dc_order order;
    dc_answer answer;
    unsigned fp_mode;                  /* seen in this case */
    const char *models[DC_MAX_MODELS]; /* each has its own runners */
    runner all[DC_MAX_MODELS * DC_RUNNERS];

    /* The last problem of `custom`, borrowed, with the outputs that its kernel declared. */
    dc_problem declared;
    dc_pool pool;
    dc_items names; /* of all such outputs */
} runners;

/* One call on its way. */
typedef struct call {
    runners *r;
    runner *runner;
    const dc_case *c;
    const dc_problem *problem;
    const dc_repetition *repetition;
    dc_execution *execution;
} call;

static size_t offset_of(const runners *r, int buffer) {
    return (size_t)((unsigned char *)r->buffers.arrays[buffer].data - r->arena.base);
}

static void write_order(const call *k, dc_order_kind kind) {
    runners *r = k->r;
    dc_order *order = &r->order;
    order->kind = kind;
    order->kernel = k->c->kernel->index;
    memcpy(order->name, k->c->kernel->name, sizeof order->name);
    order->dtype = k->problem->dtype;
    order->reduce = k->problem->reduce;
    order->workers = k->repetition->workers;
    order->seeded = k->repetition->seeded;
    order->seed = k->repetition->seed;
    order->params = k->problem->params;
    order->options = *k->c->options;
    order->layout = r->arena.layout;
    order->inputs = r->buffers.inputs;
    order->outputs = r->buffers.outputs;
    int last = r->buffers.count - 1;
    for (int i = 0; i < last; i++) {
        order->arrays[i] =
            (dc_wire_array){.offset = offset_of(r, i), .array = r->buffers.arrays[i]};
        const char *name = r->buffers.arrays[i].name;
        memcpy(order->arrays[i].name, name, strnlen(name, sizeof order->arrays[i].name - 1));
    }
    order->workspace_offset = offset_of(r, last);
    order->workspace_bytes = r->buffers.bytes[last];
}

static bool take_answer(runners *r, dc_execution *execution) {
    execution->ending = r->answer.ending;
    execution->fp_mode |= r->answer.fp_mode;
    r->fp_mode |= r->answer.fp_mode;
    execution->seeded = r->answer.seeded;
    memcpy(execution->message, r->answer.message, sizeof execution->message);
    return execution->ending == DC_RETURNED;
}

static void explain_crash(const call *k) {
    const runners *r = k->r;
    dc_execution *execution = k->execution;
    if (r->answer.fault_offset >= 0) {
        execution->damage = dc_buffers_locate(&r->buffers, r->arena.base + r->answer.fault_offset,
                                              "the kernel read or wrote");
        return;
    }
    /* A misaligned vector access has no address to report. */
    bool misaligned = false;
    for (int i = 0; i < r->buffers.count; i++)
        misaligned |= offset_of(r, i) % 64 != 0;
    if (misaligned && !k->c->kernel->alignment && r->answer.no_address)
        dc_append(execution->message, sizeof execution->message, "; ",
                  "if it needs aligned arrays, set `alignment` in its descriptor");
}

static bool ask(const call *k, dc_order_kind kind, size_t workspace_bytes) {
    runners *r = k->r;
    dc_error error;
    dc_buffers_list(&r->buffers, k->c->kernel, k->problem, workspace_bytes);
    if (dc_arena_fit(&r->arena, &r->buffers, &error) != DC_OK) {
        k->execution->ending = DC_FAILED;
        dc_print(k->execution->message, sizeof k->execution->message, "%s", error.message);
        return false;
    }
    dc_buffers_fill(&r->buffers, k->c->kernel, k->problem, k->repetition);
    write_order(k, kind);
    dc_process_ask(&k->runner->process, &r->order, k->c->regimen.timeout, &r->answer);
    take_answer(r, k->execution);
    k->execution->seeded |= strcmp(k->c->site.device, "sim") == 0;
    if (r->answer.cause) {
        k->execution->damage = dc_diagnosed(r->answer.cause, "%s", r->answer.message);
        dc_print(k->execution->message, sizeof k->execution->message,
                 "the kernel was stopped at a bad access");
    } else if (k->execution->ending == DC_CRASHED)
        explain_crash(k);
    else if (k->execution->ending == DC_RETURNED)
        k->execution->damage =
            dc_buffers_inspect(&r->buffers, k->c->kernel, k->problem, k->repetition);
    return k->execution->ending == DC_RETURNED;
}

static dc_status take_declared(runners *r, dc_error *error) {
    if (!r->answer.outputs)
        return DC_BAD(error, "it has none");
    for (int i = 0; i < r->answer.outputs; i++) {
        dc_array output = r->answer.declared[i].array;
        output.name = r->answer.declared[i].name;
        DC_TRY(dc_array_settle(&output, error));
        if (dc_arrays_find(&r->declared.outputs, output.name))
            return DC_BAD(error, "two are named '%s'", output.name);
        DC_TRY(dc_items_intern(&r->pool, &r->names, &output.name, error));
        dc_arrays_put(&r->declared.outputs, &output, false);
    }
    return DC_OK;
}

/* Gives the call a problem with outputs. */
static bool declare(call *k) {
    runners *r = k->r;
    dc_error error;
    if (r->declared.serial != k->problem->serial) {
        r->declared.serial = k->runner->serial = 0;
        if (!ask(k, DC_ORDER_DECLARE, 0))
            return false;
        r->declared = *k->problem;
        if (take_declared(r, &error) != DC_OK) {
            r->declared.serial = 0;
            k->execution->ending = DC_FAILED;
            dc_print(k->execution->message, sizeof k->execution->message,
                     "the kernel's declared outputs: %s", error.message);
            return false;
        }
    }
    k->problem = &r->declared;
    return true;
}

static bool prepare(call *k) {
    runner *own = k->runner;
    if (!own->process.pid) {
        double timeout = k->c->regimen.timeout;
        *own = (runner){0};
        const char *device = k->c->site.device;
        double least = strcmp(device, DC_ON_GPU) == 0 ? DC_LOADING_TIMEOUT : DC_DEFAULT_TIMEOUT;
        dc_process_start(&own->process, k->c->kernel->plugin,
                         strcmp(device, "sim") == 0 ? k->repetition->model : device,
                         k->r->arena.file, timeout > least ? timeout : least, &k->r->answer);
        if (!take_answer(k->r, k->execution))
            return false;
    }
    own->used = true;
    if (k->problem->op->opaque && !declare(k))
        return false;
    if (own->serial == k->problem->serial && own->workers == k->repetition->workers)
        return true;
    own->serial = 0;
    if (!ask(k, DC_ORDER_PREPARE, 0))
        return false;
    own->serial = k->problem->serial;
    own->workers = k->repetition->workers;
    own->workspace_bytes = k->r->answer.workspace_bytes;
    return true;
}

static void collect_outputs(const call *k) {
    const dc_buffers *buffers = &k->r->buffers;
    for (int i = 0; i < buffers->outputs; i++) {
        dc_array output = buffers->arrays[buffers->inputs + i];
        int64_t length = k->r->answer.lengths[i];
        if (k->problem->capacity >= 0 && length >= 0 && length <= output.count)
            output.count = output.shape[0] = length;
        else if (k->problem->capacity >= 0)
            k->execution->damage = dc_diagnosed(DC_CAUSE_OUT_OF_BOUNDS,
                                                "the kernel reported %" PRId64
                                                " elements of %s, which has room for %" PRId64,
                                                length, output.name, output.count);
        dc_arrays_put(&k->execution->outputs, &output, false);
    }
}

static runner *runner_for(runners *r, const dc_repetition *repetition) {
    size_t place = 0;
    while (r->models[place] && r->models[place] != repetition->model)
        place++;
    r->models[place] = repetition->model;
    return &r->all[place * DC_RUNNERS + (size_t)repetition->runner];
}

static void execute(dc_executor *self, const dc_case *c, const dc_problem *problem,
                    const dc_repetition *repetition, dc_execution *execution) {
    runners *r = (runners *)self;
    call k = {r, runner_for(r, repetition), c, problem, repetition, execution};
    if (!prepare(&k))
        return;
    dc_diagnosis in_setup = execution->damage;
    if (!ask(&k, DC_ORDER_RUN, k.runner->workspace_bytes))
        return;
    if (in_setup.cause)
        execution->damage = in_setup;
    collect_outputs(&k);
}

static void stop_all(runners *r) {
    for (int i = 0; i < DC_COUNT(r->all); i++)
        dc_process_stop(&r->all[i].process);
}

static void finish(dc_executor *self, const dc_case *c, bool tainted, dc_execution *execution) {
    runners *r = (runners *)self;
    r->order.kind = DC_ORDER_FINISH;
    r->declared.serial = 0;
    for (runner *own = r->all; own < r->all + DC_COUNT(r->all); own++) {
        if (own->used && own->process.pid && execution->ending == DC_RETURNED) {
            dc_process_ask(&own->process, &r->order, c->regimen.timeout, &r->answer);
            if (!take_answer(r, execution))
                dc_append(execution->message, sizeof execution->message, " ",
                          "(at the end of the case)");
        }
        tainted |= own->used && !own->process.pid;
        own->used = false;
        own->serial = 0;
    }
    if (tainted || r->fp_mode)
        stop_all(r);
    r->fp_mode = 0;
}

static void close_runners(dc_executor *self) {
    runners *r = (runners *)self;
    stop_all(r);
    dc_arena_close(&r->arena);
    dc_pool_free(&r->pool);
    free(r);
}

dc_status dc_runners_open(dc_executor **executor, dc_error *error) {
    runners *r = calloc(1, sizeof *r);
    dc_status status = r ? dc_arena_open(&r->arena, error) : DC_NO_MEMORY(error);
    if (status != DC_OK) {
        free(r);
        return status;
    }
    r->executor = (dc_executor){.rerunnable = true,
                                .guards = true,
                                .execute = execute,
                                .finish = finish,
                                .close = close_runners};
    *executor = &r->executor;
    return DC_OK;
}
