/* The one device: what it says about itself, and its settings. */
#include "adapters/sim/runtime/work.h"

#include <stddef.h>

static unsigned device_flags;
static enum cudaFuncCache cache_preference;
static size_t limits[] = {[cudaLimitStackSize] = 1024,
                          [cudaLimitPrintfFifoSize] = 1 << 20,
                          [cudaLimitMaxL2FetchGranularity] = 64,
                          [cudaLimitPersistingL2CacheSize] = 0};

int sim_most_shared_per_block(void) {
    return sim.model->shared_per_sm - sim.model->reserved_shared;
}

/* What the simulator lacks, such as textures and clusters, stays 0. */
static struct cudaDeviceProp properties(void) {
    const sim_model *m = sim.model;
    struct cudaDeviceProp p = {.totalGlobalMem = (size_t)m->memory_gib << 30,
                               .sharedMemPerBlock = 48 << 10,
                               .regsPerBlock = 65536,
                               .warpSize = SIM_LANES,
                               .memPitch = INT32_MAX,
                               .maxThreadsPerBlock = SIM_MOST_THREADS,
                               .maxThreadsDim = {1024, 1024, 64},
                               .maxGridSize = {INT32_MAX, 65535, 65535},
                               .totalConstMem = 64 << 10,
                               .major = m->arch / 10,
                               .minor = m->arch % 10,
                               .textureAlignment = 512,
                               .texturePitchAlignment = 32,
                               .multiProcessorCount = m->sms,
                               .canMapHostMemory = 1,
                               .concurrentKernels = 1,
                               .asyncEngineCount = 3,
                               .unifiedAddressing = 1,
                               .memoryBusWidth = m->bus_bits,
                               .l2CacheSize = m->l2_mib << 20,
                               .maxThreadsPerMultiProcessor = m->threads_per_sm,
                               .streamPrioritiesSupported = 1,
                               .globalL1CacheSupported = 1,
                               .localL1CacheSupported = 1,
                               .sharedMemPerMultiprocessor = (size_t)m->shared_per_sm,
                               .regsPerMultiprocessor = 65536,
                               .managedMemory = 1,
                               .concurrentManagedAccess = 1,
                               .computePreemptionSupported = 1,
                               .canUseHostPointerForRegisteredMem = 1,
                               .cooperativeLaunch = 1,
                               .sharedMemPerBlockOptin = (size_t)sim_most_shared_per_block(),
                               .maxBlocksPerMultiProcessor = m->blocks_per_sm,
                               .reservedSharedMemPerBlock = (size_t)m->reserved_shared,
                               .hostRegisterSupported = 1,
                               .memoryPoolsSupported = 1};
    dc_print(p.name, sizeof p.name, "%s", m->title);
    return p;
}

#define ROW(attribute, field)                                                                      \
    { cudaDevAttr##attribute, offsetof(struct cudaDeviceProp, field) }

static const struct {
    enum cudaDeviceAttr attribute;
    size_t offset; /* of an int, or of the low half of a size_t */
} attributes[] = {
    ROW(MaxThreadsPerBlock, maxThreadsPerBlock),
    ROW(MaxBlockDimX, maxThreadsDim[0]),
    ROW(MaxBlockDimY, maxThreadsDim[1]),
    ROW(MaxBlockDimZ, maxThreadsDim[2]),
    ROW(MaxGridDimX, maxGridSize[0]),
    ROW(MaxGridDimY, maxGridSize[1]),
    ROW(MaxGridDimZ, maxGridSize[2]),
    ROW(MaxSharedMemoryPerBlock, sharedMemPerBlock),
    ROW(TotalConstantMemory, totalConstMem),
    ROW(WarpSize, warpSize),
    ROW(MaxPitch, memPitch),
    ROW(MaxRegistersPerBlock, regsPerBlock),
    ROW(TextureAlignment, textureAlignment),
    ROW(TexturePitchAlignment, texturePitchAlignment),
    ROW(GpuOverlap, concurrentKernels),
    ROW(MultiProcessorCount, multiProcessorCount),
    ROW(CanMapHostMemory, canMapHostMemory),
    ROW(ConcurrentKernels, concurrentKernels),
    ROW(GlobalMemoryBusWidth, memoryBusWidth),
    ROW(L2CacheSize, l2CacheSize),
    ROW(MaxThreadsPerMultiProcessor, maxThreadsPerMultiProcessor),
    ROW(AsyncEngineCount, asyncEngineCount),
    ROW(UnifiedAddressing, unifiedAddressing),
    ROW(ComputeCapabilityMajor, major),
    ROW(ComputeCapabilityMinor, minor),
    ROW(StreamPrioritiesSupported, streamPrioritiesSupported),
    ROW(GlobalL1CacheSupported, globalL1CacheSupported),
    ROW(LocalL1CacheSupported, localL1CacheSupported),
    ROW(MaxSharedMemoryPerMultiprocessor, sharedMemPerMultiprocessor),
    ROW(MaxRegistersPerMultiprocessor, regsPerMultiprocessor),
    ROW(ManagedMemory, managedMemory),
    ROW(ConcurrentManagedAccess, concurrentManagedAccess),
    ROW(ComputePreemptionSupported, computePreemptionSupported),
    ROW(CanUseHostPointerForRegisteredMem, canUseHostPointerForRegisteredMem),
    ROW(CooperativeLaunch, cooperativeLaunch),
    ROW(MaxSharedMemoryPerBlockOptin, sharedMemPerBlockOptin),
    ROW(HostRegisterSupported, hostRegisterSupported),
    ROW(MaxBlocksPerMultiprocessor, maxBlocksPerMultiProcessor),
    ROW(ReservedSharedMemoryPerBlock, reservedSharedMemPerBlock),
    ROW(MemoryPoolsSupported, memoryPoolsSupported),
};

static int value_of(enum cudaDeviceAttr attribute) {
    struct cudaDeviceProp p = properties();
    int value = attribute == cudaDevAttrClockRate         ? sim.model->clock_khz
                : attribute == cudaDevAttrMemoryClockRate ? sim.model->memory_clock_khz
                                                          : 0;
    for (int i = 0; i < DC_COUNT(attributes); i++)
        if (attributes[i].attribute == attribute)
            memcpy(&value, (const char *)&p + attributes[i].offset, sizeof value);
    return value;
}

#define ON_DEVICE(device, ...) SIM_CALL((device) ? cudaErrorInvalidDevice : (__VA_ARGS__))

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *p, int device) {
    return ON_DEVICE(device, SIM_GIVE(p, properties()));
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device) {
    return ON_DEVICE(device, attribute < 1 || attribute >= cudaDevAttrMax
                                 ? cudaErrorInvalidValue
                                 : SIM_GIVE(value, value_of(attribute)));
}

cudaError_t cudaGetDeviceCount(int *count) {
    return SIM_CALL(SIM_GIVE(count, 1));
}

cudaError_t cudaGetDevice(int *device) {
    return SIM_CALL(SIM_GIVE(device, 0));
}

cudaError_t cudaChooseDevice(int *device, const struct cudaDeviceProp *wanted) {
    return cudaGetDevice(wanted ? device : NULL);
}

cudaError_t cudaSetDevice(int device) {
    return ON_DEVICE(device, cudaSuccess);
}

cudaError_t cudaInitDevice(int device, unsigned wanted, unsigned flags) {
    return device || !(flags & cudaInitDeviceFlagsAreValid) ? cudaSetDevice(device)
                                                            : cudaSetDeviceFlags(wanted);
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
    return SIM_CALL((device_flags = flags, cudaSuccess));
}

cudaError_t cudaGetDeviceFlags(unsigned *flags) {
    return SIM_CALL(SIM_GIVE(flags, device_flags | cudaDeviceMapHost));
}

cudaError_t cudaDeviceGetPCIBusId(char *text, int length, int device) {
    return ON_DEVICE(device, text && length > 0
                                 ? (dc_print(text, (size_t)length, "0000:00:00.0"), cudaSuccess)
                                 : cudaErrorInvalidValue);
}

/* No device since sm_50 heeds it. */
cudaError_t cudaDeviceSetSharedMemConfig(enum cudaSharedMemConfig config) {
    return SIM_CALL(config <= cudaSharedMemBankSizeEightByte ? cudaSuccess : cudaErrorInvalidValue);
}

cudaError_t cudaDeviceCanAccessPeer(int *can, int device, int peer) {
    return ON_DEVICE(device || peer, SIM_GIVE(can, 0));
}

cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache preference) {
    return SIM_CALL((cache_preference = preference, cudaSuccess));
}

cudaError_t cudaDeviceGetCacheConfig(enum cudaFuncCache *preference) {
    return SIM_CALL(SIM_GIVE(preference, cache_preference));
}

cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value) {
    sim_enter();
    if (limit >= DC_COUNT(limits))
        return sim_leave(cudaErrorUnsupportedLimit);
    limits[limit] = value;
    sim.heap_limit = limit == cudaLimitMallocHeapSize ? value : sim.heap_limit;
    return sim_leave(cudaSuccess);
}

cudaError_t cudaDeviceGetLimit(size_t *value, enum cudaLimit limit) {
    return SIM_CALL(
        limit >= DC_COUNT(limits)
            ? cudaErrorUnsupportedLimit
            : SIM_GIVE(value, limit == cudaLimitMallocHeapSize ? sim.heap_limit : limits[limit]));
}

cudaError_t cudaRuntimeGetVersion(int *version) {
    return SIM_GIVE(version, CUDART_VERSION);
}

cudaError_t cudaDriverGetVersion(int *version) {
    return cudaRuntimeGetVersion(version);
}

cudaError_t cudaDeviceSynchronize(void) {
    return SIM_CALL(sim_wait_for_all());
}

cudaError_t cudaDeviceReset(void) {
    sim_enter();
    sim_wait_for_all();
    sim_release_all();
    sim_reset_variables();
    sim.heap_in_use = 0;
    sim.fault = SIM_NO_FAULT;
    return sim_leave(cudaSuccess);
}

/* There is no profiler to start. */
SIM_API cudaError_t cudaProfilerStart(void);
SIM_API cudaError_t cudaProfilerStop(void);

cudaError_t cudaProfilerStart(void) {
    return SIM_CALL(cudaSuccess);
}

cudaError_t cudaProfilerStop(void) {
    return SIM_CALL(cudaSuccess);
}
