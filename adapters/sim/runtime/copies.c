/* Copies and fills, all as boxes of three dimensions. */
#include "adapters/sim/machine/deeds.h"
#include "adapters/sim/machine/written.h"
#include "adapters/sim/runtime/work.h"
#include "adapters/sim/tracer/tracer.h"

#include <sys/mman.h>

typedef struct cudaMemcpy3DParms copy_3d;
typedef struct cudaPitchedPtr pitched;
typedef struct cudaExtent extent_3d;
typedef enum cudaMemcpyKind direction;

static bool is_empty(const sim_work *work) {
    return !work->width || !work->height || !work->depth;
}

/* A box's bytes, from its first to its last. Without an allocation they are pageable memory. */
static sim_region reach(const sim_work *work, sim_box box, bool writes,
                        const sim_allocation **allocation) {
    unsigned __int128 span = (unsigned __int128)(work->depth - 1) * box.slice +
                             (unsigned __int128)(work->height - 1) * box.pitch + work->width;
    uint64_t bytes = span > INT64_MAX ? INT64_MAX : (uint64_t)span;
    const sim_allocation *a = sim_allocation_at(box.address);
    uint64_t offset = a ? box.address - a->region.base : 0;
    bool fits =
        a && (!a->freed || (a->ordered && !work->started)) && bytes <= a->region.bytes - offset;
    if (!fits && (a ? a->kind != SIM_REGISTERED : sim_is_device_address(box.address)))
        sim_report_host_access(work->call, box.address, bytes, writes);
    *allocation = fits ? a : NULL;
    if (!fits || a->freed)
        return (sim_region){box.address, bytes, sim_pointer(box.address), NULL};
    return (sim_region){box.address, bytes, a->region.data + offset,
                        a->region.shadow ? a->region.shadow + offset : NULL};
}

/* Only what kernels made goes into the journal. A copy from memory that the host reaches to more of
 * the kind tells it nothing new. */
static sim_deed *begin_deed(const sim_work *work, const sim_allocation *source, bool to_host) {
    if (!source || !source->history || (to_host && source->kind >= SIM_MANAGED))
        return NULL;
    sim_deed *deed = sim_begin_deed(work->ticket, NULL, work->call);
    sim_note_access(deed, NULL, SIM_READS, work->from.address, 0);
    return deed;
}

static void run_copy(const sim_work *work) {
    const sim_allocation *target;
    const sim_allocation *source = NULL;
    sim_region to = reach(work, work->to, true, &target);
    sim_region from = work->payload ? (sim_region){.data = work->payload}
                                    : reach(work, work->from, false, &source);
    sim_deed *deed = begin_deed(work, source, !to.shadow);
    for (uint64_t row = 0; row < work->height * work->depth; row++) {
        uint64_t t = row / work->height * work->to.slice + row % work->height * work->to.pitch;
        uint64_t f = row / work->height * work->from.slice + row % work->height * work->from.pitch;
        if (deed)
            sim_note_access(deed, NULL, to.shadow ? SIM_WRITES : SIM_DELIVERS,
                            to.shadow ? to.base + t : from.base + f, work->width);
        memmove(to.data + t, from.data + f, work->width);
        if (to.shadow && from.shadow) {
            memmove(to.shadow + t, from.shadow + f, work->width);
            sim_forget_written(&target->region, to.base - target->region.base + t, work->width);
        } else if (to.shadow) {
            memset(to.shadow + t, SIM_WRITTEN, work->width);
        } else if (from.shadow) {
            sim_inspect_output(to.data + t, from.shadow + f, work->width, from.base + f,
                               work->call);
        }
        if (sim.tracing)
            sim_trace_host_copy(work->ticket, work->call, to.base + t, source ? from.base + f : 0,
                                work->width, to.shadow ? NULL : to.data + t);
    }
    sim_end_deed(deed);
}

/* Large device memory is mapped, and pages that are given back read as zeros. */
static void set_bytes(uint8_t *data, uint8_t value, uint64_t bytes, bool is_ours) {
    enum { GRAIN = 1 << 20 };
    uint64_t head = -(uintptr_t)data % GRAIN;
    uint64_t middle = bytes > head ? (bytes - head) / GRAIN * GRAIN : 0;
    if (value || !is_ours || !middle || madvise(data + head, middle, MADV_DONTNEED) != 0)
        head = middle = 0;
    memset(data, value, head);
    memset(data + head + middle, value, bytes - head - middle);
}

static void run_fill(const sim_work *work) {
    const sim_allocation *allocation;
    sim_region to = reach(work, work->to, true, &allocation);
    for (uint64_t row = 0; row < work->height * work->depth; row++) {
        uint64_t t = row / work->height * work->to.slice + row % work->height * work->to.pitch;
        set_bytes(to.data + t, (uint8_t)work->pattern, work->width, to.shadow);
        for (uint64_t i = 0;
             work->pattern != (uint8_t)work->pattern * 0x01010101U && i < work->width; i++)
            to.data[t + i] = (uint8_t)(work->pattern >> i % 4 * 8);
        if (to.shadow)
            memset(to.shadow + t, SIM_WRITTEN, work->width);
        if (sim.tracing)
            sim_trace_host_copy(work->ticket, work->call, to.base + t, 0, work->width, NULL);
    }
}

static sim_box box_of(pitched p, struct cudaPos at) {
    return (sim_box){(uintptr_t)p.ptr + (at.z * p.ysize + at.y) * p.pitch + at.x, p.pitch,
                     p.pitch * p.ysize};
}

static bool is_valid(const sim_work *work, sim_box box, bool writes, bool on_device) {
    const sim_allocation *allocation;
    reach(work, box, writes, &allocation);
    return box.address && (allocation || !on_device);
}

cudaError_t sim_plan_copy(sim_work *work, const char *call, const copy_3d *c) {
    if (!c || c->srcArray || c->dstArray)
        return cudaErrorInvalidValue;
    *work = (sim_work){.call = call,
                       .to = box_of(c->dstPtr, c->dstPos),
                       .from = box_of(c->srcPtr, c->srcPos),
                       .width = c->extent.width,
                       .height = c->extent.height,
                       .depth = c->extent.depth};
    if (c->kind > cudaMemcpyDefault)
        return cudaErrorInvalidMemcpyDirection;
    if (is_empty(work))
        return cudaSuccess;
    if (work->height > 1 && (work->width > work->to.pitch || work->width > work->from.pitch))
        return cudaErrorInvalidPitchValue;
    work->run = run_copy;
    return is_valid(work, work->to, true,
                    c->kind == cudaMemcpyHostToDevice || c->kind == cudaMemcpyDeviceToDevice) &&
                   is_valid(work, work->from, false,
                            c->kind == cudaMemcpyDeviceToHost ||
                                c->kind == cudaMemcpyDeviceToDevice)
               ? cudaSuccess
               : cudaErrorInvalidValue;
}

cudaError_t sim_plan_fill(sim_work *work, const char *call, pitched to, extent_3d extent,
                          uint32_t pattern) {
    *work = (sim_work){.call = call,
                       .to = box_of(to, (struct cudaPos){0}),
                       .width = extent.width,
                       .height = extent.height,
                       .depth = extent.depth,
                       .pattern = pattern};
    if (is_empty(work))
        return cudaSuccess;
    work->run = run_fill;
    return (work->height == 1 || work->width <= to.pitch) && is_valid(work, work->to, true, true)
               ? cudaSuccess
               : cudaErrorInvalidValue;
}

/* Even a synchronous call returns early if only the device's own memory is concerned. An
 * asynchronous one is done with pageable memory when it returns. */
static cudaError_t submit(sim_work work, cudaStream_t handle, bool synchronous) {
    const sim_allocation *to = NULL;
    const sim_allocation *from = NULL;
    const sim_stream *stream = sim_stream_of(handle);
    if (!work.run || !stream || stream->capture)
        return sim_submit(handle, work);
    reach(&work, work.to, true, &to);
    sim_region source = reach(&work, work.run == run_copy ? work.from : work.to, false, &from);
    bool waits =
        !to || (synchronous && (!from || from->kind >= SIM_MANAGED || to->kind >= SIM_MANAGED));
    if (!from && !waits) {
        work.payload = memcpy(sim_new(source.bytes), source.data, source.bytes);
        work.payload_bytes = source.bytes;
    }
    cudaError_t result = sim_submit(handle, work);
    return result || !waits ? result : sim_wait_for(sim_end_of(sim_stream_of(handle)));
}

static cudaError_t copy(const char *call, const copy_3d *c, cudaStream_t stream) {
    sim_work work;
    sim_enter();
    cudaError_t result = sim_plan_copy(&work, call, c);
    return sim_leave(result ? result : submit(work, stream, !strstr(call, "Async")));
}

static cudaError_t copy_rows(const char *call, void *to, size_t to_pitch, const void *from,
                             size_t from_pitch, size_t width, size_t height, direction kind,
                             cudaStream_t stream) {
    return copy(call,
                &(copy_3d){.srcPtr = {(void *)from, from_pitch, width, height},
                           .dstPtr = {to, to_pitch, width, height},
                           .extent = {width, height, 1},
                           .kind = kind},
                stream);
}

static cudaError_t copy_symbol(const char *call, const void *symbol, size_t offset,
                               const void *other, size_t bytes, direction kind,
                               cudaStream_t stream) {
    void *base;
    cudaError_t result = cudaGetSymbolAddress(&base, symbol);
    if (result)
        return result;
    void *place = sim_pointer((uintptr_t)base + offset);
    return strstr(call, "ToSymbol")
               ? copy_rows(call, place, bytes, other, bytes, bytes, 1, kind, stream)
               : copy_rows(call, (void *)other, bytes, place, bytes, bytes, 1, kind, stream);
}

static cudaError_t fill(const char *call, pitched to, int value, extent_3d extent,
                        cudaStream_t stream) {
    sim_work work;
    sim_enter();
    cudaError_t result = sim_plan_fill(&work, call, to, extent, (uint8_t)value * 0x01010101U);
    return sim_leave(result ? result : submit(work, stream, !strstr(call, "Async")));
}

#define PARAMETERS(...) __VA_ARGS__

/* Defines a call and its ...Async twin, with one body. */
#define BOTH(name, parameters, ...)                                                                \
    cudaError_t name(PARAMETERS parameters) {                                                      \
        cudaStream_t stream = NULL;                                                                \
        return __VA_ARGS__;                                                                        \
    }                                                                                              \
    cudaError_t name##Async(PARAMETERS parameters, cudaStream_t stream) {                          \
        return __VA_ARGS__;                                                                        \
    }

BOTH(cudaMemcpy, (void *to, const void *from, size_t bytes, direction kind),
     copy_rows(__func__, to, bytes, from, bytes, bytes, 1, kind, stream))
BOTH(cudaMemcpy2D,
     (void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height,
      direction kind),
     copy_rows(__func__, to, to_pitch, from, from_pitch, width, height, kind, stream))
BOTH(cudaMemcpy3D, (const copy_3d *c), copy(__func__, c, stream))
BOTH(cudaMemcpyPeer, (void *to, int to_device, const void *from, int from_device, size_t bytes),
     to_device || from_device
         ? SIM_CALL(cudaErrorInvalidDevice)
         : copy_rows(__func__, to, bytes, from, bytes, bytes, 1, cudaMemcpyDeviceToDevice, stream))
BOTH(cudaMemcpyToSymbol,
     (const void *symbol, const void *from, size_t bytes, size_t offset, direction kind),
     copy_symbol(__func__, symbol, offset, from, bytes, kind, stream))
BOTH(cudaMemcpyFromSymbol,
     (void *to, const void *symbol, size_t bytes, size_t offset, direction kind),
     copy_symbol(__func__, symbol, offset, to, bytes, kind, stream))
BOTH(cudaMemset, (void *to, int value, size_t bytes),
     fill(__func__, (pitched){to, bytes, bytes, 1}, value, (extent_3d){bytes, 1, 1}, stream))
BOTH(cudaMemset2D, (void *to, size_t pitch, int value, size_t width, size_t height),
     fill(__func__, (pitched){to, pitch, width, height}, value, (extent_3d){width, height, 1},
          stream))
BOTH(cudaMemset3D, (pitched to, int value, extent_3d extent),
     fill(__func__, to, value, extent, stream))
