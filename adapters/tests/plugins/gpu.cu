/* CUDA kernels that go wrong in the ways that the gate must name. Each sums f32 values. */
#include <detcheck/plugin.h>

#include <cstdio>
#include <unistd.h>

enum Flaw {
    NONE,
    PAST_END,
    UNWRITTEN_SHARED,
    MISALIGNED,
    SPINS,
    TENSOR_CORES,
    CHANGES_INPUT,
    NO_LAUNCH,
    TOO_MANY_THREADS,
    FOLLOWS_SMS
};

__global__ void sum(float *values, int n, float *out, Flaw flaw, int ways) {
    __shared__ volatile float start;
    if (flaw != UNWRITTEN_SHARED)
        start = 0;
    while (flaw == SPINS && start == 0)
        continue;
    if (flaw == MISALIGNED)
        start = float(*reinterpret_cast<volatile double *>(values) * 0);
    if (flaw == TENSOR_CORES)
        asm volatile(
            "mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0, %1}, {%0}, {%1}, {%0, %1};"
            : "+r"(n), "+r"(ways));
    float total = start;
    for (int way = 0; way < ways; way++) {
        float part = 0;
        for (int i = way; i < n + (flaw == PAST_END); i += ways)
            part += values[i]; /* the line of the overrun */
        total += part;
    }
    if (flaw == CHANGES_INPUT)
        values[0] = 7;
    *out = total;
}

static const char *run(dc_call *call) {
    const dc_array *values = dc_input(call, "values");
    Flaw flaw = *static_cast<const Flaw *>(call->kernel->data);
    int ways = 1;
    if (flaw == FOLLOWS_SMS)
        cudaDeviceGetAttribute(&ways, cudaDevAttrMultiProcessorCount, 0);
    if (flaw != NO_LAUNCH)
        sum<<<1, flaw == TOO_MANY_THREADS ? 2000 : 1>>>(
            static_cast<float *>(values->data), int(values->count),
            static_cast<float *>(dc_output(call, "out")->data), flaw, ways);
    return nullptr;
}

__device__ volatile float halves[2];
__device__ unsigned tickets;

/* The ticket is taken too early, so the last block may read the other's sum of the call before. */
__global__ void sum_in_halves(const float *values, int n, float *out) {
    float half = 0;
    for (int i = blockIdx.x; i < n; i += 2)
        half += values[i];
    bool is_last = atomicInc(&tickets, 1) == 1;
    halves[blockIdx.x] = half;
    if (is_last)
        *out = halves[0] + halves[1];
}

static const char *run_in_halves(dc_call *call) {
    const dc_array *values = dc_input(call, "values");
    sum_in_halves<<<2, 1>>>(static_cast<float *>(values->data), int(values->count),
                            static_cast<float *>(dc_output(call, "out")->data));
    return nullptr;
}

/* Its bits tell how many calls its process has had, and from the tenth they are wrong. */
static const char *run_counting(dc_call *call) {
    static int calls;
    const dc_array *values = dc_input(call, "values");
    calls++;
    sum<<<1, 1>>>(static_cast<float *>(values->data), int(values->count) - (calls >= 10),
                  static_cast<float *>(dc_output(call, "out")->data), NONE, calls);
    return nullptr;
}

/* Says when it starts and ends, and takes long enough for others to start between. */
static const char *run_aloud(dc_call *call) {
    std::fputs("<", stderr);
    usleep(20000);
    std::fputs(">", stderr);
    return run(call);
}

static const char *powers_of_two(const dc_call *call) {
    return call->workers & (call->workers - 1) ? "a power of two is needed" : nullptr;
}

static const dc_kernel stale = {.name = "other/stale",
                                .op = "reduce",
                                .dtypes = DC_BIT(DC_F32),
                                .reductions = DC_BIT(DC_SUM),
                                .device = DC_DEVICE_CUDA,
                                .supports = powers_of_two,
                                .run = run_in_halves};
static const Flaw no_flaw = NONE;
static const dc_kernel roomy = {
    .name = "other/roomy",
    .op = "reduce",
    .dtypes = DC_BIT(DC_F32),
    .reductions = DC_BIT(DC_SUM),
    .device = DC_DEVICE_CUDA,
    .data = &no_flaw,
    .workspace_bytes = [](const dc_call *call) { return size_t(call->workers / 2) * (33 << 20); },
    .run = run};
static const dc_kernel no_device = {.name = "other/no-device",
                                    .op = "reduce",
                                    .dtypes = DC_BIT(DC_F32),
                                    .reductions = DC_BIT(DC_SUM),
                                    .run = run_in_halves};

template <Flaw flaw, auto entry = run> static const dc_kernel *kernel(const char *name) {
    static const Flaw data = flaw;
    static const dc_kernel descriptor = {.name = name,
                                         .op = "reduce",
                                         .dtypes = DC_BIT(DC_F32),
                                         .reductions = DC_BIT(DC_SUM),
                                         .device = DC_DEVICE_CUDA,
                                         .data = &data,
                                         .run = entry};
    return &descriptor;
}

DC_PLUGIN(&stale, &roomy, &no_device, kernel<NONE, run_counting>("other/counting"),
          kernel<NONE, run_aloud>("other/aloud"), kernel<NONE>("gpu/right"),
          kernel<PAST_END>("gpu/past-end"), kernel<UNWRITTEN_SHARED>("gpu/unwritten-shared"),
          kernel<MISALIGNED>("gpu/misaligned"), kernel<SPINS>("gpu/spins"),
          kernel<TENSOR_CORES>("gpu/tensor-cores"), kernel<CHANGES_INPUT>("gpu/changes-input"),
          kernel<NO_LAUNCH>("gpu/no-launch"), kernel<TOO_MANY_THREADS>("gpu/too-many-threads"),
          kernel<FOLLOWS_SMS>("gpu/follows-sms"))
