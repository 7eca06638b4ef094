/* Allocating and freeing each kind of memory, and asking about a pointer. */
#include "adapters/sim/runtime/work.h"

enum { PITCH = 512 };

/* Stream-ordered memory is never reused, so every pool is the same, and holds only its settings. */
static struct CUmemPoolHandle_st { uint64_t release_threshold; } the_pool;

static uint64_t free_bytes(void) {
    uint64_t all = (uint64_t)sim.model->memory_gib << 30;
    return all > sim_device_bytes_in_use() ? all - sim_device_bytes_in_use() : 0;
}

static cudaError_t allocate(void **pointer, sim_memory kind, size_t bytes, unsigned flags) {
    if (!pointer)
        return cudaErrorInvalidValue;
    sim_allocation *allocation =
        bytes && (kind != SIM_DEVICE || bytes <= free_bytes()) ? sim_allocate(kind, bytes) : NULL;
    *pointer = allocation ? sim_pointer(allocation->region.base) : NULL;
    if (!allocation)
        return bytes ? cudaErrorMemoryAllocation : cudaSuccess;
    allocation->flags = flags;
    if (kind != SIM_DEVICE)
        sim_arm_watchdog();
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **pointer, size_t bytes) {
    return SIM_CALL(allocate(pointer, SIM_DEVICE, bytes, 0));
}

cudaError_t cudaMallocManaged(void **pointer, size_t bytes, unsigned flags) {
    return SIM_CALL(allocate(pointer, SIM_MANAGED, bytes, flags));
}

cudaError_t cudaHostAlloc(void **pointer, size_t bytes, unsigned flags) {
    return SIM_CALL(allocate(pointer, SIM_PINNED, bytes, flags));
}

cudaError_t cudaMallocHost(void **pointer, size_t bytes) {
    return cudaHostAlloc(pointer, bytes, 0);
}

static void allocate_in_order(const sim_work *work) {
    sim_allocation *allocation = sim_allocation_at((uintptr_t)work->subject);
    if (allocation)
        sim_revive(allocation);
}

/* The address is known at once, and the memory is there when the stream gets that far. */
static cudaError_t submit_allocation(void **pointer, size_t bytes, cudaStream_t stream) {
    cudaError_t result = sim_stream_of(stream) ? allocate(pointer, SIM_DEVICE, bytes, 0)
                                               : cudaErrorInvalidResourceHandle;
    if (result || !bytes)
        return result;
    sim_allocation *allocation = sim_allocation_at((uintptr_t)*pointer);
    allocation->ordered = true;
    sim_release(allocation);
    return sim_submit(stream, (sim_work){.run = allocate_in_order, .subject = *pointer});
}

cudaError_t cudaMallocAsync(void **pointer, size_t bytes, cudaStream_t stream) {
    return SIM_CALL(submit_allocation(pointer, bytes, stream));
}

cudaError_t cudaMallocFromPoolAsync(void **pointer, size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t stream) {
    return cudaMallocAsync(pool == &the_pool ? pointer : NULL, bytes, stream);
}

cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height) {
    size_t bytes;
    if (!pitch || width > SIZE_MAX - PITCH)
        return SIM_CALL(cudaErrorInvalidValue);
    *pitch = (width + PITCH - 1) / PITCH * PITCH;
    return cudaMalloc(pointer, __builtin_mul_overflow(*pitch, height, &bytes) ? SIZE_MAX : bytes);
}

cudaError_t cudaMalloc3D(struct cudaPitchedPtr *pointer, struct cudaExtent extent) {
    size_t rows;
    if (!pointer || __builtin_mul_overflow(extent.height, extent.depth, &rows))
        return SIM_CALL(cudaErrorInvalidValue);
    *pointer = (struct cudaPitchedPtr){.xsize = extent.width, .ysize = extent.height};
    return cudaMallocPitch(&pointer->ptr, &pointer->pitch, extent.width, rows);
}

/* NULL if the call may not free this pointer. Hardware refuses a second free only until it has
 * given the address to someone else, so that is a finding. */
static sim_allocation *to_free(const char *call, const void *pointer, unsigned kinds) {
    sim_allocation *allocation = sim_allocation_at((uintptr_t)pointer);
    if (!allocation || allocation->region.base != (uintptr_t)pointer || allocation->name.length ||
        allocation->reset || !(kinds >> allocation->kind & 1))
        return NULL;
    if (allocation->freed)
        sim_finding("use-after-free", "%s is given %s", call,
                    sim_describe_global((uintptr_t)pointer).text);
    return allocation;
}

static cudaError_t release(const char *call, const void *pointer, unsigned kinds) {
    if (!pointer)
        return cudaSuccess;
    sim_wait_for_all();
    sim_allocation *allocation = to_free(call, pointer, kinds);
    if (allocation)
        sim_release(allocation);
    return allocation ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaFree(void *pointer) {
    return SIM_CALL(release(__func__, pointer, 1 << SIM_DEVICE | 1 << SIM_MANAGED));
}

cudaError_t cudaFreeHost(void *pointer) {
    return SIM_CALL(release(__func__, pointer, 1 << SIM_PINNED));
}

cudaError_t cudaHostUnregister(void *pointer) {
    return SIM_CALL(pointer && !release(__func__, pointer, 1 << SIM_REGISTERED)
                        ? cudaSuccess
                        : cudaErrorHostMemoryNotRegistered);
}

static void release_in_order(const sim_work *work) {
    sim_allocation *allocation = to_free("cudaFreeAsync", work->subject, 1 << SIM_DEVICE);
    if (allocation)
        sim_release(allocation);
}

static cudaError_t submit_free(void *pointer, cudaStream_t stream) {
    const sim_allocation *allocation = sim_allocation_at((uintptr_t)pointer);
    if (!allocation || allocation->kind != SIM_DEVICE ||
        allocation->region.base != (uintptr_t)pointer)
        return pointer ? cudaErrorInvalidValue : cudaSuccess;
    return sim_submit(stream, (sim_work){.run = release_in_order, .subject = pointer});
}

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream) {
    return SIM_CALL(submit_free(pointer, stream));
}

cudaError_t cudaHostRegister(void *pointer, size_t bytes, unsigned flags) {
    sim_enter();
    sim_allocation *allocation = pointer && bytes ? sim_register_memory(pointer, bytes) : NULL;
    if (!allocation)
        return sim_leave(pointer && bytes ? cudaErrorHostMemoryAlreadyRegistered
                                          : cudaErrorInvalidValue);
    allocation->flags = flags;
    sim_arm_watchdog();
    return sim_leave(cudaSuccess);
}

static const sim_allocation *live_at(const void *pointer, sim_memory least, sim_memory most) {
    const sim_allocation *allocation = sim_allocation_at((uintptr_t)pointer);
    return allocation && (!allocation->freed || allocation->ordered) && allocation->kind >= least &&
                   allocation->kind <= most
               ? allocation
               : NULL;
}

cudaError_t cudaHostGetDevicePointer(void **device, void *host, unsigned flags) {
    return SIM_CALL(!flags && live_at(host, SIM_PINNED, SIM_REGISTERED) ? SIM_GIVE(device, host)
                                                                        : cudaErrorInvalidValue);
}

cudaError_t cudaHostGetFlags(unsigned *flags, void *host) {
    const sim_allocation *allocation;
    return SIM_CALL((allocation = live_at(host, SIM_PINNED, SIM_REGISTERED))
                        ? SIM_GIVE(flags, allocation->flags | cudaHostAllocMapped)
                        : cudaErrorInvalidValue);
}

static struct cudaPointerAttributes attributes_of(void *pointer) {
    const sim_allocation *allocation = live_at(pointer, SIM_DEVICE, SIM_REGISTERED);
    if (!allocation)
        return (struct cudaPointerAttributes){cudaMemoryTypeUnregistered, cudaInvalidDeviceId, NULL,
                                              pointer};
    if (allocation->kind < SIM_MANAGED)
        return (struct cudaPointerAttributes){cudaMemoryTypeDevice, 0, pointer, NULL};
    return (struct cudaPointerAttributes){allocation->kind == SIM_MANAGED ? cudaMemoryTypeManaged
                                                                          : cudaMemoryTypeHost,
                                          0, pointer, pointer};
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes,
                                     const void *pointer) {
    return SIM_CALL(SIM_GIVE(attributes, attributes_of((void *)pointer)));
}

cudaError_t cudaMemGetInfo(size_t *available, size_t *total) {
    sim_enter();
    if (available)
        *available = free_bytes();
    if (total)
        *total = (size_t)sim.model->memory_gib << 30;
    return sim_leave(cudaSuccess);
}

cudaError_t cudaGetSymbolAddress(void **pointer, const void *symbol) {
    const sim_allocation *variable;
    return SIM_CALL((variable = sim_find_variable(symbol))
                        ? SIM_GIVE(pointer, sim_pointer(variable->region.base))
                        : cudaErrorInvalidSymbol);
}

cudaError_t cudaGetSymbolSize(size_t *bytes, const void *symbol) {
    const sim_allocation *variable;
    return SIM_CALL((variable = sim_find_variable(symbol)) ? SIM_GIVE(bytes, variable->region.bytes)
                                                           : cudaErrorInvalidSymbol);
}

/* Where managed memory lies changes no result. */
static cudaError_t take_advice(const void *pointer) {
    return SIM_CALL(live_at(pointer, SIM_MANAGED, SIM_MANAGED) ? cudaSuccess
                                                               : cudaErrorInvalidValue);
}

cudaError_t cudaMemAdvise(const void *pointer, size_t bytes, enum cudaMemoryAdvise advice,
                          struct cudaMemLocation where) {
    (void)bytes, (void)advice, (void)where;
    return take_advice(pointer);
}

cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t bytes, struct cudaMemLocation where,
                                 unsigned flags, cudaStream_t stream) {
    (void)bytes, (void)where, (void)flags, (void)stream;
    return take_advice(pointer);
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void *pointer, size_t bytes,
                                     unsigned flags) {
    (void)stream, (void)bytes, (void)flags;
    return take_advice(pointer);
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int device) {
    return SIM_CALL(device ? cudaErrorInvalidDevice : SIM_GIVE(pool, &the_pool));
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *pool, int device) {
    return cudaDeviceGetDefaultMemPool(pool, device);
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *pool, const struct cudaMemPoolProps *properties) {
    if (properties && properties->location.type != cudaMemLocationTypeDevice)
        sim_lacks("the simulator lacks cudaMemPoolCreate for host memory");
    return cudaDeviceGetDefaultMemPool(properties ? pool : NULL,
                                       properties ? properties->location.id : 0);
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t bytes) {
    (void)bytes;
    return SIM_CALL(pool == &the_pool ? cudaSuccess : cudaErrorInvalidValue);
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
    return device ? cudaSetDevice(device) : cudaMemPoolTrimTo(pool, 0);
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
    return cudaMemPoolTrimTo(pool, 0);
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute,
                                    void *value) {
    if (pool == &the_pool && attribute == cudaMemPoolAttrReleaseThreshold && value)
        pool->release_threshold = *(const uint64_t *)value;
    return cudaMemPoolTrimTo(value ? pool : NULL, 0);
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute,
                                    void *value) {
    if (attribute != cudaMemPoolAttrReleaseThreshold)
        sim_lacks("the simulator lacks cudaMemPoolGetAttribute for attribute %d", (int)attribute);
    return SIM_CALL(pool == &the_pool ? SIM_GIVE((uint64_t *)value, pool->release_threshold)
                                      : cudaErrorInvalidValue);
}
