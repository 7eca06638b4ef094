/* The kernels of the plugin $ROOMY_PLUGIN, on memory as an ordinary test has it: aligned, zeroed
 * and with room on both sides. That takes away detcheck's poison and guards. */
#include <detcheck/plugin.h>

#include <dlfcn.h>

enum { ROOM = 4096, MOST_KERNELS = 64, MOST_ARRAYS = 16 };

#ifdef ON_GPU
#include <cuda_runtime_api.h>

static char *take(size_t bytes) {
    void *block = NULL;
    return cudaMalloc(&block, bytes) || cudaMemset(block, 0, bytes) ? NULL : block;
}

static void copy(void *to, const void *from, size_t bytes) {
    cudaDeviceSynchronize();
    cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToDevice);
    cudaDeviceSynchronize();
}

#define give cudaFree
#else
static char *take(size_t bytes) {
    return calloc(1, bytes);
}

#define copy memcpy
#define give free
#endif

static const dc_kernel *const *originals;

static size_t bytes_of(const dc_array *array) {
    dc_dtype t = array->dtype;
    return (size_t)array->count * (t <= DC_BF16                                ? 2
                                   : t == DC_F32 || t == DC_I32 || t == DC_U32 ? 4
                                                                               : 8);
}

typedef struct place {
    void **pointer, *given;
    size_t bytes, offset;
} place;

static const char *run(dc_call *call) {
    place places[MOST_ARRAYS] = {{&call->workspace, call->workspace, call->workspace_bytes}};
    int count = 1;
    for (const dc_array *const *a = call->inputs; *a; a++)
        places[count++] = (place){(void **)&(*a)->data, (*a)->data, bytes_of(*a)};
    int first_output = count;
    for (dc_array *const *a = call->outputs; *a; a++)
        places[count++] = (place){&(*a)->data, (*a)->data, bytes_of(*a)};
    size_t total = ROOM;
    for (int i = 0; i < count; i++) {
        places[i].offset = total;
        total += (places[i].bytes / ROOM + 2) * ROOM;
    }
    char *block = take(total);
    if (!block)
        return "out of memory";
    for (int i = 0; i < count; i++) {
        *places[i].pointer = block + places[i].offset;
        if (i > 0 && i < first_output)
            copy(block + places[i].offset, places[i].given, places[i].bytes);
    }
    const dc_kernel *const *original = originals;
    while (strcmp((*original)->name, call->kernel->name) != 0)
        original++;
    const char *failure = (*original)->run(call);
    for (int i = 0; i < count; i++) {
        *places[i].pointer = places[i].given;
        if (i >= first_output)
            copy(places[i].given, block + places[i].offset, places[i].bytes);
    }
    give(block);
    return failure;
}

const dc_plugin *dc_plugin_entry(void) {
    static dc_kernel wrappers[MOST_KERNELS];
    static const dc_kernel *kernels[MOST_KERNELS + 1];
    static const dc_plugin plugin = {DC_PLUGIN_VERSION, sizeof(dc_kernel), kernels};
    void *library = dlopen(getenv("ROOMY_PLUGIN"), RTLD_NOW);
    const dc_plugin *(*entry)(void) = NULL;
    if (library)
        *(void **)&entry = dlsym(library, "dc_plugin_entry");
    if (!entry)
        return NULL;
    originals = entry()->kernels;
    for (int i = 0; originals[i] && i < MOST_KERNELS; i++) {
        wrappers[i] = *originals[i];
        wrappers[i].run = run;
        kernels[i] = &wrappers[i];
    }
    return &plugin;
}
