/* The plugin interface: how a kernel, yours or a shipped one, reaches detcheck.
 *
 * Describe each kernel in a dc_kernel, list the kernels with DC_PLUGIN, and build a shared library.
 * It links nothing of detcheck's. The header is C11 and C++11.
 *
 * The interface only grows: new fields go at the end of a struct and mean "as before" when zero,
 * so a plugin keeps working, with or without a rebuild. An older detcheck refuses a kernel that
 * sets a field or a flag that it lacks. */
#ifndef DETCHECK_PLUGIN_H
#define DETCHECK_PLUGIN_H

#include <detcheck/types.h>

#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/* It rises when a struct that detcheck fills in grows: dc_call, dc_context, dc_worker or dc_pe. */
#define DC_PLUGIN_VERSION 1

typedef struct dc_call dc_call;
typedef struct dc_context dc_context;

/* One worker of a parallel region. It lives until its body returns. */
typedef struct dc_worker {
    const dc_context *context;
    int32_t rank; /* from 0 */
    int32_t count;
} dc_worker;

typedef void (*dc_body)(const dc_worker *worker, void *shared);

/* One PE's part in one call.
 *
 * `source`, `dest` and `scratch` are symmetric: an address in one of them also names the same
 * place on any other PE. As in MPI, nothing synchronises the PEs around a call. A PE's `source` and
 * `dest` are ready only once it has entered, and are reused as soon as it returns. */
typedef struct dc_pe {
    const dc_call *call;
    const dc_worker *worker; /* its `rank` and `count` are those in the team */
    int32_t me;              /* among all PEs: start + rank * stride */
    int32_t start, stride;
    int64_t n;
    const void *source;
    void *dest;    /* the same as `source` in place */
    void *scratch; /* an equal share of the workspace; it lasts through back-to-back calls */
} dc_pe;

typedef void (*dc_pe_body)(const dc_pe *pe);

/* Parallelism that detcheck can schedule; call it through the wrappers further down.
 *
 * Under a seeded schedule the workers are fibers on one thread, and the seed decides at each of
 * these calls who runs next. Under a free schedule they are OpenMP threads. So a body must not
 * block on anything else, nor rely on thread-local storage. Regions do not nest. A kernel may
 * instead start threads of its own, and then always runs free.
 *
 * Atomics are sequentially consistent and act on aligned words of 2, 4 or 8 bytes. */
struct dc_context {
    void (*parallel)(const dc_call *call, int32_t workers, dc_body body, void *shared);
    void (*yield)(const dc_worker *worker);
    void (*barrier)(const dc_worker *worker);
    uint64_t (*load)(const dc_worker *worker, const void *word, size_t bytes);
    void (*store)(const dc_worker *worker, void *word, size_t bytes, uint64_t bits);
    uint64_t (*compare_and_swap)(const dc_worker *worker, void *word, size_t bytes,
                                 uint64_t expected, uint64_t desired);
    /* Adds in `dtype`, which is f32, f64 or an integer type. Returns the previous bits. */
    uint64_t (*add)(const dc_worker *worker, void *word, dc_dtype dtype, uint64_t bits);
    uint64_t (*wait)(const dc_worker *worker, const void *word, size_t bytes, uint64_t bits);

    void (*on_pes)(const dc_call *call, dc_pe_body body);
    void (*put)(const dc_pe *pe, void *remote, const void *local, size_t bytes, int32_t target);
    void (*get)(const dc_pe *pe, void *local, const void *remote, size_t bytes, int32_t target);
    uint64_t (*signal)(const dc_pe *pe, uint64_t *remote, uint64_t amount, int32_t target);
    uint64_t (*wait_until)(const dc_pe *pe, const uint64_t *own, uint64_t least);
};

/* One call of a kernel. detcheck owns all of it but `state`.
 *
 * Arrays and workspace move between calls, so keep no pointer to them. Indices, offsets and keys
 * are always int64_t. In `run`, outputs and workspace arrive poisoned; before it, in the other
 * callbacks, inputs can be read and outputs have shapes but no data.
 *
 * For a DC_DEVICE_CUDA kernel, the arrays and the workspace of `run` are in device memory, and the
 * inputs of the other callbacks on the host. `run` need not wait for the work that it starts. */
struct dc_call {
    const struct dc_kernel *kernel; /* a copy of the descriptor */
    const dc_context *context;
    dc_dtype dtype;
    dc_reduce reduce;
    int32_t workers; /* also OpenMP's default thread count; the PEs; CUDA: warps in a block */
    uint64_t seed;   /* of this repetition's schedule */
    /* Lists that end in NULL. `params` and `options` alternate names and values. */
    const dc_array *const *inputs;
    dc_array *const *outputs;
    const char *const *params;
    const char *const *options;
    void *workspace; /* aligned to 256 bytes */
    size_t workspace_bytes;
    void *stream; /* the cudaStream_t of a DC_DEVICE_CUDA kernel, else NULL */
    void *state;  /* the kernel's own, from `setup` to `teardown` */
};

typedef enum dc_device { DC_DEVICE_CPU = 0, DC_DEVICE_CUDA = 1 } dc_device;

enum {
    /* `out` arrives filled with `initial`, or else the identity, in place of poison. */
    DC_ACCUMULATES = 1,
    /* The kernel is wrong on purpose, and runs only when it is selected by name. */
    DC_PLANTED_FAULT = 2
};

#define DC_MAX_OUTPUTS 8

/* A kernel. Only `name`, `op` and `run` are required. A callback that returns text returns NULL
 * when all is well; detcheck copies the text at once. The descriptor and its strings stay the
 * plugin's, and must last while that is loaded. */
typedef struct dc_kernel {
    const char *name; /* family/operation/variant */
    const char *op;
    const char *summary;
    uint32_t dtypes;     /* a set of DC_BIT()s; 0 for all */
    uint32_t reductions; /* likewise */
    /* The optional arrays, parameters and outputs that it understands, such as "dim,initial,arg".
     * It is never called on a case that needs another. */
    const char *handles;
    const char *options;  /* the names of its own settings, such as "tile,unroll" */
    const char *in_place; /* the inputs that it may overwrite */
    uint32_t flags;
    uint32_t alignment; /* bytes that its arrays need, a power of two up to 4096; 0 for none */
    dc_device device;

    /* The contract: checks that it adds to the default ones, and default ones that it gives up. */
    uint32_t require;
    uint32_t allow;
    dc_dtype accumulate; /* 0 for the data type, but f32 for f16 and bf16 */
    dc_nan_policy nan;
    double max_ulp; /* 0 for no limit but the error bound */

    const void *data; /* for descriptors that share their callbacks */

    /* Called in this order for each input and worker count; `run` many times. A refusal from
     * `supports` skips the case. Text from `setup` or `run` ends it in an error. */
    const char *(*supports)(const dc_call *call);
    const char *(*setup)(dc_call *call);
    size_t (*workspace_bytes)(const dc_call *call);
    const char *(*run)(dc_call *call);
    void (*teardown)(dc_call *call);

    const char *version; /* of a wrapped library, such as "CUB 3.0.1"; stored with results */
    const char *basis;   /* whose promise the contract is; shown with a failure */

    /* For `custom`, called before `supports`, with the inputs alone. It gets DC_MAX_OUTPUTS zeroed
     * arrays, and gives each output its name, type, rank and shape. Text skips the case. Without it
     * there is one output, `out`, like the first input. */
    const char *(*declare_outputs)(const dc_call *call, dc_array *outputs);
} dc_kernel;

typedef struct dc_plugin {
    uint32_t version;
    uint32_t kernel_size;
    const dc_kernel *const *kernels; /* ends in NULL */
} dc_plugin;

__attribute__((visibility("default"))) const dc_plugin *dc_plugin_entry(void);

/* Once per library, at file scope and without a semicolon: DC_PLUGIN(&first, &second) */
#define DC_PLUGIN(...)                                                                             \
    const dc_plugin *dc_plugin_entry(void) {                                                       \
        static const dc_kernel *const dc_kernels_[] = {__VA_ARGS__, NULL};                         \
        static const dc_plugin dc_plugin_ = {DC_PLUGIN_VERSION, sizeof(dc_kernel), dc_kernels_};   \
        return &dc_plugin_;                                                                        \
    }

/* The named input, or NULL if the case has none. */
static inline const dc_array *dc_input(const dc_call *call, const char *name) {
    const dc_array *const *array = call->inputs;
    while (*array && strcmp((*array)->name, name) != 0)
        array++;
    return *array;
}

/* The named output, or NULL. Where the length is part of the result (reduce_by_key, and
 * `indices` and `data` of csr_build), `count` arrives as the capacity, and `run` lowers it to the
 * number of elements that it wrote. */
static inline dc_array *dc_output(const dc_call *call, const char *name) {
    dc_array *const *array = call->outputs;
    while (*array && strcmp((*array)->name, name) != 0)
        array++;
    return *array;
}

/* The value of `name` in `call->params` or `call->options`, or NULL. */
static inline const char *dc_setting(const char *const *settings, const char *name) {
    for (; *settings; settings += 2)
        if (strcmp(settings[0], name) == 0)
            return settings[1];
    return NULL;
}

/* The same as an integer, with "true" as 1 and "false" as 0. */
static inline int64_t dc_setting_int(const char *const *settings, const char *name,
                                     int64_t absent) {
    const char *text = dc_setting(settings, name);
    if (!text)
        return absent;
    return strcmp(text, "true") == 0 ? 1 : strtoll(text, NULL, 10);
}

/* Runs `body` on `call->workers` workers, and returns when all have finished. */
static inline void dc_parallel(const dc_call *call, dc_body body, void *shared) {
    call->context->parallel(call, call->workers, body, shared);
}

/* Marks a point where another worker may run, such as between a plain load and store. */
static inline void dc_yield(const dc_worker *worker) {
    worker->context->yield(worker);
}

static inline void dc_barrier(const dc_worker *worker) {
    worker->context->barrier(worker);
}

static inline uint64_t dc_atomic_load(const dc_worker *worker, const void *word, size_t bytes) {
    return worker->context->load(worker, word, bytes);
}

static inline void dc_atomic_store(const dc_worker *worker, void *word, size_t bytes,
                                   uint64_t bits) {
    worker->context->store(worker, word, bytes, bits);
}

/* Returns the previous bits, which equal `expected` if the swap took place. */
static inline uint64_t dc_atomic_cas(const dc_worker *worker, void *word, size_t bytes,
                                     uint64_t expected, uint64_t desired) {
    return worker->context->compare_and_swap(worker, word, bytes, expected, desired);
}

/* Waits while the word holds `bits`, and returns what it holds then. Unlike a loop around
 * dc_atomic_load, it lets a seeded schedule report a deadlock at once. */
static inline uint64_t dc_wait(const dc_worker *worker, const void *word, size_t bytes,
                               uint64_t bits) {
    return worker->context->wait(worker, word, bytes, bits);
}

/* Returns the previous value. */
static inline int64_t dc_atomic_add_i64(const dc_worker *worker, int64_t *word, int64_t value) {
    return (int64_t)worker->context->add(worker, word, DC_I64, (uint64_t)value);
}

static inline void dc_atomic_add_f32(const dc_worker *worker, float *word, float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    worker->context->add(worker, word, DC_F32, bits);
}

static inline void dc_atomic_add_f64(const dc_worker *worker, double *word, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    worker->context->add(worker, word, DC_F64, bits);
}

/* For `handles`: what dc_on_pes takes care of. */
#define DC_PE_HANDLES "in_place,start,stride,size,calls"

/* The whole `run` of an allreduce: calls `body` on each PE of the team, once for each call. The
 * team's barrier is dc_barrier(pe->worker). For another operation there is one call, on a PE for
 * each worker, and only `scratch` is symmetric. */
static inline void dc_on_pes(const dc_call *call, dc_pe_body body) {
    call->context->on_pes(call, body);
}

/* A `target` is a PE's number among all PEs. Each of these is complete when it returns. */

static inline void dc_pe_put(const dc_pe *pe, void *remote, const void *local, size_t bytes,
                             int32_t target) {
    pe->worker->context->put(pe, remote, local, bytes, target);
}

static inline void dc_pe_get(const dc_pe *pe, void *local, const void *remote, size_t bytes,
                             int32_t target) {
    pe->worker->context->get(pe, local, remote, bytes, target);
}

/* Adds atomically, and returns the previous value. */
static inline uint64_t dc_pe_signal(const dc_pe *pe, uint64_t *remote, uint64_t amount,
                                    int32_t target) {
    return pe->worker->context->signal(pe, remote, amount, target);
}

/* Waits until signals have raised one of the PE's own words to `least`, and returns its value. */
static inline uint64_t dc_pe_wait(const dc_pe *pe, const uint64_t *own, uint64_t least) {
    return pe->worker->context->wait_until(pe, own, least);
}

/* Where the share of worker `rank` begins when `total` items are split evenly. It ends where the
 * share of `rank + 1` begins. */
static inline int64_t dc_share(int64_t total, int32_t rank, int32_t workers) {
    int64_t extra = total % workers;
    return total / workers * rank + (rank < extra ? rank : extra);
}

#ifdef __cplusplus
}
#endif

#endif
