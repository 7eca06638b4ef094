#include "adapters/runner/cuda.h"

#include <dlfcn.h>

enum { TO_DEVICE = 1, TO_HOST = 2, ILLEGAL_ADDRESS = 700, LAST_FAULT = 719, PAGE = 4096 };

#define CALL(name)                                                                                 \
    { "cuda" #name, offsetof(dc_cuda_calls, name) }

static dc_status find_calls(dc_cuda_calls *calls, dc_error *error) {
    static const struct {
        const char *name;
        size_t offset;
    } wanted[] = {CALL(GetDeviceProperties),
                  CALL(DeviceGetAttribute),
                  CALL(DriverGetVersion),
                  CALL(RuntimeGetVersion),
                  CALL(Malloc),
                  CALL(Free),
                  CALL(Memcpy),
                  CALL(StreamCreateWithFlags),
                  CALL(DeviceSynchronize),
                  CALL(GetLastError),
                  CALL(LibraryLoadData),
                  CALL(LibraryGetKernel),
                  CALL(LaunchKernel),
                  CALL(EventCreate),
                  CALL(EventRecord),
                  CALL(EventElapsedTime),
                  CALL(GetErrorString)};
    void *library = dlopen("libcudart.so.13", RTLD_NOW);
    if (!library)
        return DC_CANNOT(error, "the CUDA 13 runtime does not load: %s", dlerror());
    for (int i = 0; i < DC_COUNT(wanted); i++) {
        void *function = dlsym(library, wanted[i].name);
        if (!function)
            return DC_CANNOT(error, "the CUDA runtime has no %s", wanted[i].name);
        memcpy((char *)calls + wanted[i].offset, &function, sizeof function);
    }
    return DC_OK;
}

static void describe(const dc_cuda_calls *calls, const char *name, dc_gpu *gpu) {
    int driver = 0;
    int runtime = 0;
    char release[32] = "";
    FILE *file = fopen("/sys/module/nvidia/version", "re");
    if (file && fgets(release, sizeof release, file))
        release[strcspn(release, "\n")] = '\0';
    if (file)
        fclose(file);
    calls->DriverGetVersion(&driver);
    calls->RuntimeGetVersion(&runtime);
    dc_print(gpu->name, sizeof gpu->name, "%s", name);
    dc_print(gpu->driver, sizeof gpu->driver, "%s%sCUDA %d.%d", release, *release ? ", for " : "",
             driver / 1000, driver % 1000 / 10);
    dc_print(gpu->runtime, sizeof gpu->runtime, "%d.%d", runtime / 1000, runtime % 1000 / 10);
}

dc_status dc_cuda_open(dc_cuda *cuda, dc_gpu *gpu, dc_error *error) {
    const dc_cuda_calls *calls = &cuda->calls;
    /* A cudaDeviceProp, which starts with the name. */
    static _Alignas(16) char properties[8192];
    if (!cuda->simulator && !dlopen("libcuda.so.1", RTLD_LAZY))
        return DC_CANNOT(error, "NVIDIA's driver, libcuda.so.1, is not installed");
    DC_TRY(find_calls(&cuda->calls, error));
    int failure = calls->GetDeviceProperties(properties, 0);
    if (!failure)
        failure = calls->StreamCreateWithFlags(&cuda->stream, 0);
    if (!failure && !cuda->simulator)
        failure = dc_cuda_prepare_rival(cuda);
    for (int i = 0; !failure && !cuda->simulator && i < DC_COUNT(cuda->events); i++)
        failure = calls->EventCreate(&cuda->events[i]);
    if (failure)
        return DC_CANNOT(error, "%s", calls->GetErrorString(failure));
    describe(calls, properties, gpu);
    return DC_OK;
}

/* An error in a kernel spoils the device for the whole process. */
static bool succeeds(const dc_cuda *cuda, int failure, const char *doing, dc_answer *answer) {
    bool is_fault =
        failure >= ILLEGAL_ADDRESS && failure <= LAST_FAULT && failure != ILLEGAL_ADDRESS + 1;
    if (!failure)
        return true;
    answer->ending = is_fault ? DC_CRASHED : DC_FAILED;
    answer->cause = failure == ILLEGAL_ADDRESS ? DC_CAUSE_OUT_OF_BOUNDS : DC_NO_CAUSE;
    answer->fault_offset = -1;
    answer->dying = true;
    dc_print(answer->message, sizeof answer->message, "%s: %s",
             is_fault ? "the GPU stopped the kernel" : doing, cuda->calls.GetErrorString(failure));
    if (*dc_cuda_last_note())
        dc_append(answer->message, sizeof answer->message, "; ", "%s", dc_cuda_last_note());
    return false;
}

/* The simulator checks every access, so it gets no guard zones, but whole words: updating a
 * 16-bit element through the word around it is the usual way, and safe on hardware. */
static int place_on_simulator(const dc_cuda *cuda, dc_mirror *m, const char *name) {
    m->before = (uintptr_t)m->host % 4;
    m->after = -(uintptr_t)(m->host + m->bytes) % 4;
    unsigned char *first = cuda->simulator->lend(name, m->before + m->bytes + m->after,
                                                 (uintptr_t)(m->host - m->before) % PAGE);
    m->device = first ? first + m->before : NULL;
    return first ? 0 : 2;
}

static int place_on_hardware(const dc_cuda *cuda, dc_mirror *m, size_t slot_before,
                             size_t slot_after) {
    m->before = slot_before < DC_GUARD_BYTES ? slot_before : DC_GUARD_BYTES;
    m->after = slot_after < DC_GUARD_BYTES ? slot_after : DC_GUARD_BYTES;
    if (m->room < m->bytes + 4 * (size_t)PAGE) {
        cuda->calls.Free(m->allocation);
        m->room = m->bytes + 4 * (size_t)PAGE;
        int failure = cuda->calls.Malloc(&m->allocation, m->room);
        if (failure)
            return failure;
    }
    m->device = (unsigned char *)m->allocation + PAGE +
                ((uintptr_t)m->host - (uintptr_t)m->allocation) % PAGE;
    return 0;
}

bool dc_cuda_upload(dc_cuda *cuda, unsigned char *arena, const dc_order *order, dc_answer *answer) {
    int failure = 0;
    /* What another callback, or another kernel, left behind is not this call's error. */
    cuda->calls.GetLastError();
    cuda->count = order->inputs + order->outputs + 1;
    if (cuda->simulator) {
        cuda->simulator->restart(order->seed, order->trace);
        cuda->simulator->start_counting(order->timed);
    }
    for (int i = 0; i < cuda->count && !failure; i++) {
        dc_mirror *m = &cuda->mirrors[i];
        bool is_workspace = i == cuda->count - 1;
        size_t offset = is_workspace ? order->workspace_offset : order->arrays[i].offset;
        size_t before = offset - order->layout.slots[i].offset;
        m->host = arena + offset;
        m->bytes = is_workspace ? order->workspace_bytes : dc_array_bytes(&order->arrays[i].array);
        failure = cuda->simulator
                      ? place_on_simulator(cuda, m,
                                           is_workspace ? "the workspace" : order->arrays[i].name)
                      : place_on_hardware(cuda, m, before,
                                          order->layout.slots[i].bytes - before - m->bytes);
        if (!failure)
            failure = cuda->calls.Memcpy(m->device - m->before, m->host - m->before,
                                         m->before + m->bytes + m->after, TO_DEVICE);
    }
    if (!failure)
        failure = cuda->calls.DeviceSynchronize();
    if (!failure && !cuda->simulator)
        failure = order->timed ? cuda->calls.EventRecord(cuda->events[0], cuda->stream)
                               : dc_cuda_disturb(cuda, order->seed);
    return succeeds(cuda, failure, "cannot put the arrays on the device", answer);
}

bool dc_cuda_holds(const dc_cuda *cuda, const void *address) {
    for (const dc_mirror *m = cuda->mirrors; m < cuda->mirrors + cuda->count; m++)
        if ((uintptr_t)address - (uintptr_t)m->device <= m->bytes)
            return true;
    return false;
}

/* The workspace's content is the kernel's own affair. */
static int fetch(const dc_cuda *cuda, const dc_mirror *m, bool guards_only) {
    size_t first = guards_only ? m->before : m->before + m->bytes + m->after;
    int failure = cuda->calls.Memcpy(m->host - m->before, m->device - m->before, first, TO_HOST);
    return failure || !guards_only
               ? failure
               : cuda->calls.Memcpy(m->host + m->bytes, m->device + m->bytes, m->after, TO_HOST);
}

/* Waits for the call's work. The closing event is in the default stream, which follows the call's
 * own and any other that blocks. */
static int await_work(const dc_cuda *cuda, bool timed, dc_answer *answer) {
    const dc_cuda_calls *calls = &cuda->calls;
    bool has_events = timed && !cuda->simulator;
    float milliseconds = 0;
    int failure = has_events ? calls->EventRecord(cuda->events[1], NULL) : 0;
    if (!failure)
        failure = calls->DeviceSynchronize();
    if (!failure && has_events)
        failure = calls->EventElapsedTime(&milliseconds, cuda->events[0], cuda->events[1]);
    answer->seconds = 1e-3 * milliseconds;
    if (timed && cuda->simulator) {
        sim_counts n = cuda->simulator->counts();
        answer->counts = (dc_counts){n.instructions, n.atomics, n.retries, n.addresses, n.hottest};
    }
    return failure;
}

bool dc_cuda_download(dc_cuda *cuda, const dc_order *order, dc_answer *answer) {
    int refused = cuda->calls.GetLastError();
    int failure = await_work(cuda, order->timed, answer);
    if (!succeeds(cuda, failure ? failure : refused, "a CUDA call of the kernel's failed", answer))
        return false;
    for (int i = 0; i < cuda->count && !failure; i++)
        failure = fetch(cuda, &cuda->mirrors[i], i == cuda->count - 1);
    /* Its output would look perfectly repeatable. For one value a copy may do. */
    if (cuda->simulator && !cuda->simulator->launches() && order->arrays[0].array.count > 1 &&
        answer->ending == DC_RETURNED) {
        answer->ending = DC_FAILED;
        dc_print(answer->message, sizeof answer->message, "the kernel launched nothing on the GPU");
    }
    return succeeds(cuda, failure, "cannot fetch the arrays from the device", answer);
}
