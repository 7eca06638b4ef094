/* The GPU of a runner, real or simulated. Both are driven through the same CUDA calls, which are
 * looked up at run time, so that detcheck links no CUDA and builds without its headers. */
#ifndef DC_ADAPTERS_RUNNER_CUDA_H
#define DC_ADAPTERS_RUNNER_CUDA_H

#include "adapters/runner/protocol.h"
#include "adapters/sim/embedding.h"

typedef struct dc_dim3 {
    unsigned x, y, z;
} dc_dim3;

/* Each returns a cudaError_t. */
typedef struct dc_cuda_calls {
    int (*GetDeviceProperties)(void *properties, int device);
    int (*DeviceGetAttribute)(int *value, int attribute, int device);
    int (*DriverGetVersion)(int *version);
    int (*RuntimeGetVersion)(int *version);
    int (*Malloc)(void **memory, size_t bytes);
    int (*Free)(void *memory);
    int (*Memcpy)(void *to, const void *from, size_t bytes, int kind);
    int (*StreamCreateWithFlags)(void **stream, unsigned flags);
    int (*DeviceSynchronize)(void);
    int (*GetLastError)(void);
    int (*LibraryLoadData)(void **library, const void *code, void *, void *, unsigned, void *,
                           void *, unsigned);
    int (*LibraryGetKernel)(void **kernel, void *library, const char *name);
    int (*LaunchKernel)(const void *kernel, dc_dim3 grid, dc_dim3 block, void **arguments,
                        size_t shared, void *stream);
    int (*EventCreate)(void **event);
    int (*EventRecord)(void *event, void *stream);
    int (*EventElapsedTime)(float *milliseconds, void *start, void *end);
    const char *(*GetErrorString)(int error);
} dc_cuda_calls;

/* A buffer's copy on the device, with what lies around it in the arena. */
typedef struct dc_mirror {
    unsigned char *host, *device; /* the buffer's first byte */
    size_t before, bytes, after;
    void *allocation; /* on a real device, kept from call to call */
    size_t room;
} dc_mirror;

/* A zeroed one is not in use. */
typedef struct dc_cuda {
    dc_cuda_calls calls;
    const sim_controls *simulator; /* NULL on a real device */
    void *stream;
    dc_mirror mirrors[DC_MAX_BUFFERS];
    int count;

    /* For disturbing a real device. */
    void *rival_stream, *busy_kernel;
    int sms;

    void *events[2]; /* around a timed call on one */
} dc_cuda;

/* simulator.c. Loads it, before the plugin, whose CUDA calls then go to it. Without a model, that
 * only lets the plugin be loaded and described. `die` gets a finding that ends the process. */
dc_status dc_cuda_load_simulator(dc_cuda *cuda, const char *model, void (*die)(const dc_answer *),
                                 dc_error *error);

/* Moves into the answer what the simulator has said since the last call. */
void dc_cuda_take_findings(dc_answer *answer);

/* The last note, such as why a launch was refused, or "". */
const char *dc_cuda_last_note(void);

/* cuda.c. After the plugin is loaded, so as to share its runtime. `gpu` gets what it found. */
dc_status dc_cuda_open(dc_cuda *cuda, dc_gpu *gpu, dc_error *error);

/* Around a call of the kernel. The first sets up `mirrors`, in the order of the buffers, and the
 * second brings the arena up to date. Both put a failure into the answer, and return false. */
bool dc_cuda_upload(dc_cuda *cuda, unsigned char *arena, const dc_order *order, dc_answer *answer);
bool dc_cuda_download(dc_cuda *cuda, const dc_order *order, dc_answer *answer);

/* Whether an address lies in one of the arrays on the device. */
bool dc_cuda_holds(const dc_cuda *cuda, const void *address);

/* disturb.c. Both return a cudaError_t. A real device's schedule cannot be chosen, but other work
 * on it shifts the timing. */
int dc_cuda_prepare_rival(dc_cuda *cuda);
int dc_cuda_disturb(const dc_cuda *cuda, uint64_t seed);

#endif
