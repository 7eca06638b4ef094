/* A kernel's attributes and its occupancy. */
#include "adapters/sim/ptx/module.h"
#include "adapters/sim/runtime/runtime.h"

enum { DEFAULT_SHARED = 48 << 10, REGISTERS = 32 };

#define WITH_KERNEL(handle, ...)                                                                   \
    SIM_CALL((kernel = sim_find_kernel(handle)) ? (__VA_ARGS__) : cudaErrorInvalidDeviceFunction)

int sim_most_dynamic_shared(sim_function *kernel) {
    int left = DEFAULT_SHARED - sim_static_shared(kernel);
    return kernel->max_dynamic_shared ? kernel->max_dynamic_shared - 1 : left > 0 ? left : 0;
}

int sim_most_threads(const sim_function *kernel) {
    return kernel->max_threads && kernel->max_threads < SIM_MOST_THREADS ? kernel->max_threads
                                                                         : SIM_MOST_THREADS;
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *handle) {
    sim_function *kernel;
    return WITH_KERNEL(
        handle,
        SIM_GIVE(attributes, (struct cudaFuncAttributes){
                                 .sharedSizeBytes = (size_t)sim_static_shared(kernel),
                                 .localSizeBytes = kernel->local_bytes,
                                 .maxThreadsPerBlock = sim_most_threads(kernel),
                                 .numRegs = REGISTERS,
                                 .ptxVersion = kernel->unit->arch,
                                 .binaryVersion = sim.model->arch,
                                 .maxDynamicSharedSizeBytes = sim_most_dynamic_shared(kernel),
                                 .preferredShmemCarveout = -1}));
}

static cudaError_t set_attribute(sim_function *kernel, enum cudaFuncAttribute attribute,
                                 int value) {
    if (attribute >= cudaFuncAttributeRequiredClusterWidth &&
        attribute <= cudaFuncAttributeRequiredClusterDepth)
        kernel->needs_cluster |= value > 1;
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize)
        return cudaSuccess;
    if (value < 0 || value > sim_most_shared_per_block() - sim_static_shared(kernel))
        return cudaErrorInvalidValue;
    kernel->max_dynamic_shared = value + 1;
    return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void *handle, enum cudaFuncAttribute attribute, int value) {
    sim_function *kernel;
    return WITH_KERNEL(handle, set_attribute(kernel, attribute, value));
}

cudaError_t cudaFuncSetCacheConfig(const void *handle, enum cudaFuncCache preference) {
    (void)preference;
    return SIM_CALL(sim_find_kernel(handle) ? cudaSuccess : cudaErrorInvalidDeviceFunction);
}

static int occupancy(sim_function *kernel, int threads, size_t shared) {
    if (shared > (size_t)sim_most_dynamic_shared(kernel))
        return 0;
    return sim_blocks_per_sm(sim.model, threads, (size_t)sim_static_shared(kernel) + shared);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *handle,
                                                          int threads, size_t shared) {
    sim_function *kernel;
    return WITH_KERNEL(handle, threads < 1 ? cudaErrorInvalidValue
                                           : SIM_GIVE(blocks, occupancy(kernel, threads, shared)));
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *handle,
                                                                   int threads, size_t shared,
                                                                   unsigned flags) {
    (void)flags;
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, handle, threads, shared);
}

static size_t room_beside(sim_function *kernel, int blocks, int threads) {
    size_t shared = (size_t)sim_most_dynamic_shared(kernel);
    while (shared && occupancy(kernel, threads, shared) < blocks)
        shared--;
    return shared;
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *shared, const void *handle,
                                                      int blocks, int threads) {
    sim_function *kernel;
    return WITH_KERNEL(handle, blocks < 1 || occupancy(kernel, threads, 0) < blocks
                                   ? cudaErrorInvalidValue
                                   : SIM_GIVE(shared, room_beside(kernel, blocks, threads)));
}
