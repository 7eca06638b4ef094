/* The executor that spreads a case's repetitions over several runners. */
#include "adapters/runner/ahead.h"
#include "adapters/runner/arena.h"
#include "adapters/runner/runners.h"

#include <inttypes.h>

/* Where a call's arrays lie. */
typedef struct bench {
    bool is_open;
    dc_arena arena;
    dc_buffers buffers;
    uint64_t inspected; /* the forecast whose inputs the last call left unchanged, or 0 */
} bench;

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
    /* Runners of the simulated GPU work side by side, and have one each. Others share the first. */
    bench benches[DC_MAX_MODELS * DC_RUNNERS];
    const bench *heavy; /* it has held a call too large for that; or NULL */
    dc_forecast forecast;
    dc_ahead ahead;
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
    bench *bench;
    const dc_case *c;
    const dc_problem *problem;
    const dc_repetition *repetition;
    dc_execution *execution;
} call;

static bool is_simulated(const dc_case *c) {
    return strcmp(c->site.device, "sim") == 0;
}

static size_t offset_of(const bench *b, int buffer) {
    return (size_t)((unsigned char *)b->buffers.arrays[buffer].data - b->arena.base);
}

static void write_order(const call *k, dc_order_kind kind) {
    const bench *b = k->bench;
    dc_order *order = &k->r->order;
    order->kind = kind;
    order->kernel = k->c->kernel->index;
    memcpy(order->name, k->c->kernel->name, sizeof order->name);
    order->dtype = k->problem->dtype;
    order->reduce = k->problem->reduce;
    order->workers = k->repetition->workers;
    order->seeded = k->repetition->seeded;
    order->timed = k->repetition->timed;
    order->seed = k->repetition->seed;
    dc_print(order->trace, sizeof order->trace, "%s",
             k->repetition->trace ? k->repetition->trace : "");
    order->params = k->problem->params;
    order->options = *k->c->options;
    order->layout = b->arena.layout;
    order->inputs = b->buffers.inputs;
    order->outputs = b->buffers.outputs;
    int last = b->buffers.count - 1;
    for (int i = 0; i < last; i++) {
        order->arrays[i] =
            (dc_wire_array){.offset = offset_of(b, i), .array = b->buffers.arrays[i]};
        const char *name = b->buffers.arrays[i].name;
        memcpy(order->arrays[i].name, name, strnlen(name, sizeof order->arrays[i].name - 1));
    }
    order->workspace_offset = offset_of(b, last);
    order->workspace_bytes = b->buffers.bytes[last];
}

static bool take_answer(runners *r, dc_execution *execution) {
    execution->ending = r->answer.ending;
    execution->fp_mode |= r->answer.fp_mode;
    r->fp_mode |= r->answer.fp_mode;
    execution->seeded = r->answer.seeded;
    execution->seconds = r->answer.seconds;
    execution->counts = r->answer.counts;
    execution->blocks = r->answer.blocks;
    memcpy(execution->message, r->answer.message, sizeof execution->message);
    return execution->ending == DC_RETURNED;
}

static void explain_crash(const call *k) {
    const runners *r = k->r;
    const bench *b = k->bench;
    dc_execution *execution = k->execution;
    if (r->answer.fault_offset >= 0) {
        execution->damage = dc_buffers_locate(&b->buffers, b->arena.base + r->answer.fault_offset,
                                              "the kernel read or wrote");
        return;
    }
    /* A misaligned vector access has no address to report. */
    bool misaligned = false;
    for (int i = 0; i < b->buffers.count; i++)
        misaligned |= offset_of(b, i) % 64 != 0;
    if (misaligned && !k->c->kernel->alignment && r->answer.no_address)
        dc_append(execution->message, sizeof execution->message, "; ",
                  "if it needs aligned arrays, set `alignment` in its descriptor");
}

static bool succeeds(const call *k, dc_status status, const dc_error *error) {
    if (status != DC_OK) {
        k->execution->ending = DC_FAILED;
        dc_print(k->execution->message, sizeof k->execution->message, "%s", error->message);
    }
    return status == DC_OK;
}

static size_t bytes_on(const bench *b) {
    size_t bytes = 0;
    for (int i = 0; i < b->buffers.count; i++)
        bytes += b->buffers.bytes[i];
    return bytes;
}

/* The number of the forecast that the call belongs to, if its inputs can serve the next; or 0. */
static uint64_t steady_in(const call *k) {
    const dc_forecast *forecast = &k->r->forecast;
    return forecast->inquiry && forecast->serial == k->problem->serial && !is_simulated(k->c) &&
                   !k->c->kernel->in_place[0]
               ? forecast->number
               : 0;
}

static bool send_order(const call *k, dc_order_kind kind, size_t workspace_bytes) {
    runners *r = k->r;
    bench *b = k->bench;
    dc_error error;
    b->buffers.inputs_hold = b->inspected && b->inspected == steady_in(k);
    b->inspected = 0;
    dc_buffers_list(&b->buffers, k->c->kernel, k->problem, workspace_bytes);
    if (r->heavy && r->heavy != b)
        dc_arena_empty(&r->heavy->arena);
    if (!succeeds(k, dc_arena_fit(&b->arena, &b->buffers, &error), &error))
        return false;
    r->heavy = bytes_on(b) > DC_MOST_BYTES_AHEAD ? b : NULL;
    dc_buffers_fill(&b->buffers, k->c->kernel, k->problem, k->repetition);
    write_order(k, kind);
    dc_process_send(&k->runner->process, &r->order);
    return true;
}

static bool await_answer(const call *k, double waited) {
    runners *r = k->r;
    dc_process_receive(&k->runner->process, k->c->regimen.timeout, waited, &r->answer);
    take_answer(r, k->execution);
    k->execution->seeded |= is_simulated(k->c);
    if (r->answer.cause) {
        k->execution->damage = dc_diagnosed(r->answer.cause, "%s", r->answer.message);
        dc_print(k->execution->message, sizeof k->execution->message,
                 "the kernel was stopped at a bad access");
    } else if (k->execution->ending == DC_CRASHED)
        explain_crash(k);
    else if (k->execution->ending == DC_RETURNED)
        k->execution->damage =
            dc_buffers_inspect(&k->bench->buffers, k->c->kernel, k->problem, k->repetition);
    if (k->execution->ending == DC_RETURNED && !k->execution->damage.cause)
        k->bench->inspected = steady_in(k);
    return k->execution->ending == DC_RETURNED;
}

static bool ask(const call *k, dc_order_kind kind) {
    return send_order(k, kind, 0) && await_answer(k, 0);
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
        if (!ask(k, DC_ORDER_DECLARE))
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
                         is_simulated(k->c) ? k->repetition->model : device, k->bench->arena.file,
                         timeout > least ? timeout : least, &k->r->answer);
        if (!take_answer(k->r, k->execution))
            return false;
    }
    own->used = true;
    if (k->problem->op->opaque && !declare(k))
        return false;
    if (own->serial == k->problem->serial && own->workers == k->repetition->workers)
        return true;
    own->serial = 0;
    if (!ask(k, DC_ORDER_PREPARE))
        return false;
    own->serial = k->problem->serial;
    own->workers = k->repetition->workers;
    own->workspace_bytes = k->r->answer.workspace_bytes;
    return true;
}

static void collect_outputs(const call *k) {
    const dc_buffers *buffers = &k->bench->buffers;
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

static call call_for(dc_executor *self, dc_errand *errand) {
    runners *r = (runners *)self;
    runner *own = runner_for(r, &errand->repetition);
    bench *b = &r->benches[is_simulated(errand->c) ? own - r->all : 0];
    return (call){r, own, b, errand->c, errand->problem, &errand->repetition, &errand->execution};
}

static void begin(dc_executor *self, dc_errand *errand) {
    call k = call_for(self, errand);
    dc_error error;
    if (!k.bench->is_open)
        k.bench->is_open = succeeds(&k, dc_arena_open(&k.bench->arena, &error), &error);
    if (k.bench->is_open && prepare(&k) && send_order(&k, DC_ORDER_RUN, k.runner->workspace_bytes))
        errand->process = &k.runner->process;
    errand->bytes = bytes_on(k.bench);
}

static void end(dc_executor *self, dc_errand *errand) {
    call k = call_for(self, errand);
    dc_diagnosis in_setup = k.execution->damage;
    if (k.problem->op->opaque)
        k.problem = &k.r->declared;
    if (!await_answer(&k, errand->waited))
        return;
    if (in_setup.cause)
        k.execution->damage = in_setup;
    collect_outputs(&k);
}

static void execute(dc_executor *self, const dc_case *c, const dc_problem *problem,
                    const dc_repetition *repetition, dc_execution *execution) {
    /* Other kernels have the cores, or the GPU, to themselves. */
    if (is_simulated(c)) {
        dc_ahead_execute(&((runners *)self)->ahead, c, problem, repetition, execution);
        return;
    }
    dc_errand errand = {c, problem, *repetition};
    begin(self, &errand);
    if (errand.process)
        end(self, &errand);
    *execution = errand.execution;
}

static void stop_all(runners *r) {
    for (int i = 0; i < DC_COUNT(r->all); i++)
        dc_process_stop(&r->all[i].process);
}

static void finish(dc_executor *self, const dc_case *c, bool tainted, dc_execution *execution) {
    runners *r = (runners *)self;
    dc_ahead_drop(&r->ahead);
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
    dc_ahead_close(&r->ahead);
    stop_all(r);
    for (int i = 0; i < DC_COUNT(r->benches); i++)
        if (r->benches[i].is_open)
            dc_arena_close(&r->benches[i].arena);
    dc_pool_free(&r->pool);
    free(r);
}

dc_status dc_runners_open(dc_executor **executor, dc_error *error) {
    runners *r = calloc(1, sizeof *r);
    if (!r)
        return DC_NO_MEMORY(error);
    r->ahead = (dc_ahead){&r->executor, begin, end};
    r->executor = (dc_executor){.rerunnable = true,
                                .guards = true,
                                .execute = execute,
                                .finish = finish,
                                .close = close_runners,
                                .forecast = &r->forecast};
    *executor = &r->executor;
    return DC_OK;
}
