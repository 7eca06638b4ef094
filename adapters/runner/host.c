/* Calling a kernel. */
#include "adapters/runner/host.h"

#include "verifier/base/clock.h"
#include "verifier/base/fpmode.h"

#include <errno.h>
#include <omp.h>
#include <sys/mman.h>

/* Returns whether `message` is NULL. */
static bool check(dc_answer *answer, dc_ending ending, const char *prefix, const char *message) {
    if (message) {
        answer->ending = ending;
        dc_print(answer->message, sizeof answer->message, "%s%s", prefix, message);
    }
    return !message;
}

static const char *map_arena(dc_host *host, const dc_arena_layout *layout) {
    if (memcmp(&host->layout, layout, sizeof *layout) == 0)
        return NULL;
    if (host->arena)
        munmap(host->arena, host->layout.bytes);
    host->layout = (dc_arena_layout){0};
    void *arena = mmap(NULL, layout->bytes, PROT_NONE, MAP_SHARED, DC_ARENA_FD, 0);
    host->arena = arena == MAP_FAILED ? NULL : arena;
    if (!host->arena)
        return strerror(errno);
    host->layout = *layout;
    for (int i = 0; i < DC_MAX_BUFFERS; i++)
        if (layout->slots[i].bytes && mprotect(host->arena + layout->slots[i].offset,
                                               layout->slots[i].bytes, PROT_READ | PROT_WRITE) != 0)
            return strerror(errno);
    return NULL;
}

/* Builds the whole call anew, so that nothing a kernel changed in it lasts, but for its state. */
static void build_call(dc_host *host, const dc_order *order) {
    bool running = order->kind == DC_ORDER_RUN;
    host->order = *order;
    for (int i = 0; i < order->inputs + order->outputs; i++) {
        dc_wire_array *wire = &host->order.arrays[i];
        wire->array.name = wire->name;
        wire->array.data = running || i < order->inputs ? host->arena + wire->offset : NULL;
        if (i < order->inputs)
            host->inputs[i] = &wire->array;
        else
            host->outputs[i - order->inputs] = &wire->array;
    }
    host->inputs[order->inputs] = host->outputs[order->outputs] = NULL;
    dc_settings_list(&host->order.params, host->params);
    dc_settings_list(&host->order.options, host->options);
    if (running && order->seeded)
        dc_team_seeded(&host->team, order->seed);
    else
        dc_team_free_running(&host->team);
    host->team.timed = order->timed;
    host->call = (dc_call){.kernel = &host->kernel,
                           .context = &host->team.context,
                           .dtype = order->dtype,
                           .reduce = order->reduce,
                           .workers = order->workers,
                           .seed = order->seed,
                           .inputs = host->inputs,
                           .outputs = host->outputs,
                           .params = host->params,
                           .options = host->options,
                           .workspace = running ? host->arena + order->workspace_offset : NULL,
                           .workspace_bytes = order->workspace_bytes,
                           .stream = host->cuda.stream,
                           .state = running ? host->call.state : NULL};
    omp_set_num_threads(order->workers);
    if (host->set_plugin_threads)
        host->set_plugin_threads(order->workers);
}

static void tear_down(dc_host *host) {
    if (host->set_up && host->kernel.teardown)
        host->kernel.teardown(&host->call);
    host->set_up = false;
}

static bool choose_kernel(dc_host *host, const dc_order *order, dc_answer *answer) {
    const dc_kernel *kernel = &host->kernel;
    host->kernel =
        order->kernel < host->kernel_count ? dc_host_kernel(host, order->kernel) : (dc_kernel){0};
    if (!kernel->name || strcmp(kernel->name, order->name) != 0) {
        check(answer, DC_FAILED, "", "the plugin has changed since the run began");
        return false;
    }
    build_call(host, order);
    return true;
}

static void declare(dc_host *host, const dc_order *order, dc_answer *answer) {
    dc_array outputs[DC_MAX_OUTPUTS] = {{0}};
    if (!choose_kernel(host, order, answer))
        return;
    if (!host->kernel.declare_outputs) {
        outputs[0] = *host->inputs[0];
        outputs[0].name = "out";
    } else if (!check(answer, DC_REFUSED, "", host->kernel.declare_outputs(&host->call, outputs))) {
        return;
    }
    for (int i = 0; i < DC_MAX_OUTPUTS && outputs[i].name; i++) {
        dc_wire_array *wire = &answer->declared[answer->outputs++];
        wire->array = outputs[i];
        dc_print(wire->name, sizeof wire->name, "%s", outputs[i].name);
        check(answer, DC_FAILED, "an output's name is too long: ",
              strlen(outputs[i].name) > DC_MAX_NAME ? outputs[i].name : NULL);
    }
}

static void prepare(dc_host *host, const dc_order *order, dc_answer *answer) {
    const dc_kernel *kernel = &host->kernel;
    if (!choose_kernel(host, order, answer))
        return;
    host->set_up =
        check(answer, DC_REFUSED, "", kernel->supports ? kernel->supports(&host->call) : NULL) &&
        check(answer, DC_FAILED,
              "the kernel's setup failed: ", kernel->setup ? kernel->setup(&host->call) : NULL);
    if (host->set_up && kernel->workspace_bytes)
        answer->workspace_bytes = kernel->workspace_bytes(&host->call);
}

static bool move_to_device(dc_host *host, dc_answer *answer) {
    const dc_cuda *cuda = &host->cuda;
    if (!dc_cuda_upload(&host->cuda, host->arena, &host->order, answer))
        return false;
    for (int i = 0; i < cuda->count - 1; i++)
        host->order.arrays[i].array.data = cuda->mirrors[i].device;
    host->call.workspace = cuda->mirrors[cuda->count - 1].device;
    return true;
}

static void run(dc_host *host, const dc_order *order, dc_answer *answer) {
    bool on_gpu = host->cuda.stream;
    build_call(host, order);
    if (on_gpu && !move_to_device(host, answer))
        return;
    double started = dc_now();
    const char *failure = host->kernel.run(&host->call);
    answer->seconds = dc_now() - started;
    check(answer, DC_FAILED, "the kernel reported an error: ", failure);
    if (on_gpu && dc_cuda_download(&host->cuda, order, answer))
        dc_cuda_take_findings(answer);
    if (host->team.damage.cause && answer->ending == DC_RETURNED) {
        answer->cause = host->team.damage.cause;
        dc_print(answer->message, sizeof answer->message, "%s", host->team.damage.evidence);
    }
    answer->seeded = on_gpu ? host->cuda.simulator != NULL : order->seeded && host->team.used;
    if (on_gpu && host->cuda.simulator)
        answer->blocks = (int64_t)host->cuda.simulator->most_blocks();
    for (int i = 0; i < order->outputs; i++)
        answer->lengths[i] = host->order.arrays[order->inputs + i].array.count;
}

void dc_host_serve(dc_host *host, const dc_order *order, dc_answer *answer) {
    if (order->kind == DC_ORDER_DESCRIBE) {
        dc_error error;
        dc_kernel kernel = dc_host_kernel(host, order->kernel);
        if (dc_describe_kernel(&kernel, &answer->kernel, &error) != DC_OK)
            check(answer, DC_FAILED, "", error.message);
        answer->kernel.oldest_arch = host->cuda.simulator ? host->cuda.simulator->oldest_arch() : 0;
        return;
    }
    if (order->kind != DC_ORDER_RUN)
        tear_down(host);
    if (order->kind == DC_ORDER_FINISH)
        answer->fp_mode = host->set_plugin_threads ? dc_openmp_fp_mode(host->order.workers) : 0;
    else if (check(answer, DC_FAILED, "cannot map the arrays: ", map_arena(host, &order->layout)))
        (order->kind == DC_ORDER_RUN       ? run
         : order->kind == DC_ORDER_DECLARE ? declare
                                           : prepare)(host, order, answer);
    answer->fp_mode |= dc_fp_mode() | host->team.fp_mode;
}
