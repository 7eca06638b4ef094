/* Streams and events. Neither is ever freed, so a stale handle is recognised. */
#include "adapters/sim/runtime/work.h"

#define LIVE_STREAM UINT64_C(0x6d61657274536d53)
#define LIVE_EVENT UINT64_C(0x746e6576456d6953)

enum { HIGHEST_PRIORITY = -5 };

typedef struct CUevent_st {
    uint64_t mark;
    unsigned flags;
    sim_point point;
    sim_graph *capture; /* that it was last recorded in */
    uint64_t time;
    struct CUevent_st *older;
} event;

static sim_stream legacy = {.mark = LIVE_STREAM, .id = 1};
static sim_stream *newest_stream = &legacy;
static event *newest_event;

static sim_stream *new_stream(unsigned flags, int priority) {
    sim_stream *stream = sim_new(sizeof *stream);
    *stream = (sim_stream){LIVE_STREAM, newest_stream->id + 1, flags,
                           priority > 0                  ? 0
                           : priority < HIGHEST_PRIORITY ? HIGHEST_PRIORITY
                                                         : priority,
                           .older = newest_stream};
    return newest_stream = stream;
}

sim_stream *sim_stream_of(cudaStream_t handle) {
    static _Thread_local sim_stream *own;
    if (handle == cudaStreamLegacy || (!handle && !sim_calls_per_thread))
        return &legacy;
    if (!handle || handle == cudaStreamPerThread)
        return own ? own : (own = new_stream(0, 0));
    return handle->mark == LIVE_STREAM ? handle : NULL;
}

void sim_end_capture(const sim_graph *graph) {
    for (sim_stream *stream = newest_stream; stream; stream = stream->older)
        stream->capture = stream->capture == graph ? NULL : stream->capture;
    for (event *e = newest_event; e; e = e->older)
        e->capture = e->capture == graph ? NULL : e->capture;
}

#define WITH_STREAM(handle, ...)                                                                   \
    SIM_CALL(sim_stream_of(handle) ? (__VA_ARGS__) : cudaErrorInvalidResourceHandle)

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority) {
    return SIM_CALL(flags > cudaStreamNonBlocking ? cudaErrorInvalidValue
                                                  : SIM_GIVE(stream, new_stream(flags, priority)));
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
    return cudaStreamCreateWithPriority(stream, flags, 0);
}

cudaError_t cudaStreamCreate(cudaStream_t *stream) {
    return cudaStreamCreateWithPriority(stream, 0, 0);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    return WITH_STREAM(stream, sim_stream_of(stream) == stream ? (stream->mark = 0, cudaSuccess)
                                                               : cudaErrorInvalidResourceHandle);
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    return SIM_CALL(sim_wait_for_stream(stream));
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
    return WITH_STREAM(stream, sim_poll(sim_end_of(sim_stream_of(stream))));
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned *flags) {
    return WITH_STREAM(stream, SIM_GIVE(flags, sim_stream_of(stream)->flags));
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int *priority) {
    return WITH_STREAM(stream, SIM_GIVE(priority, sim_stream_of(stream)->priority));
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long *id) {
    return WITH_STREAM(stream, SIM_GIVE(id, sim_stream_of(stream)->id));
}

cudaError_t cudaStreamGetDevice(cudaStream_t stream, int *device) {
    return WITH_STREAM(stream, SIM_GIVE(device, 0));
}

/* All but the priority are hints. */
cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                   const cudaStreamAttrValue *value) {
    return WITH_STREAM(stream,
                       !value ? cudaErrorInvalidValue
                       : attribute != cudaStreamAttributePriority
                           ? cudaSuccess
                           : (sim_stream_of(stream)->priority = value->priority, cudaSuccess));
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
    if (least)
        *least = 0;
    if (greatest)
        *greatest = HIGHEST_PRIORITY;
    return SIM_CALL(cudaSuccess);
}

#define WITH_EVENT(e, ...)                                                                         \
    SIM_CALL((e) && (e)->mark == LIVE_EVENT ? (__VA_ARGS__) : cudaErrorInvalidResourceHandle)

static event *new_event(unsigned flags) {
    event *e = sim_new(sizeof *e);
    *e = (event){LIVE_EVENT, flags, .older = newest_event};
    return newest_event = e;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *e, unsigned flags) {
    return SIM_CALL(SIM_GIVE(e, new_event(flags)));
}

cudaError_t cudaEventCreate(cudaEvent_t *e) {
    return cudaEventCreateWithFlags(e, 0);
}

cudaError_t cudaEventDestroy(cudaEvent_t e) {
    return WITH_EVENT(e, (e->mark = 0, cudaSuccess));
}

/* A microsecond passes with each, so that no interval is empty. */
static void stamp(const sim_work *work) {
    sim.slept += 1000;
    ((event *)work->subject)->time = sim_clock();
}

static cudaError_t record(event *e, cudaStream_t handle, unsigned flags) {
    sim_stream *stream = sim_stream_of(handle);
    if (!stream)
        return cudaErrorInvalidResourceHandle;
    if (stream->capture && flags)
        sim_lacks("the simulator lacks external events in a captured graph");
    if ((e->capture = stream->capture))
        return cudaSuccess;
    e->point = (sim_point){stream, stream->submitted + 1};
    return sim_submit(handle, (sim_work){.run = stamp, .subject = e});
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t e, cudaStream_t stream, unsigned flags) {
    return WITH_EVENT(e, record(e, stream, flags));
}

cudaError_t cudaEventRecord(cudaEvent_t e, cudaStream_t stream) {
    return cudaEventRecordWithFlags(e, stream, 0);
}

static cudaError_t wait_in_stream(cudaStream_t handle, const event *e) {
    sim_stream *stream = sim_stream_of(handle);
    sim_work work = {0};
    if (stream && (e->capture || stream->capture))
        return e->capture ? (stream->capture = e->capture, cudaSuccess)
                          : cudaErrorStreamCaptureIsolation;
    SIM_ADD(work.after, e->point);
    return sim_submit(handle, work);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t e, unsigned flags) {
    if (flags)
        sim_lacks("the simulator lacks external events in a captured graph");
    return WITH_EVENT(e, wait_in_stream(stream, e));
}

cudaError_t cudaEventSynchronize(cudaEvent_t e) {
    return WITH_EVENT(e, sim_wait_for(e->point));
}

cudaError_t cudaEventQuery(cudaEvent_t e) {
    return WITH_EVENT(e, sim_poll(e->point));
}

/* It counts a nanosecond for each thread-instruction. */
static cudaError_t measure(float *milliseconds, const event *start, const event *end) {
    if (!start || start->mark != LIVE_EVENT || !start->point.stream || !end->point.stream ||
        ((start->flags | end->flags) & cudaEventDisableTiming))
        return cudaErrorInvalidResourceHandle;
    if (sim_poll(end->point) || sim_poll(start->point))
        return cudaErrorNotReady;
    sim_events_were_timed = true;
    return SIM_GIVE(milliseconds, (float)(int64_t)(end->time - start->time) / 1e6F);
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
    return WITH_EVENT(end, measure(milliseconds, start, end));
}
