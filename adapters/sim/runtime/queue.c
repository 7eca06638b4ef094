#include "adapters/sim/machine/deeds.h"
#include "adapters/sim/runtime/work.h"

#include <detcheck/base/random.h>

#include <time.h>

enum { MOST_PENDING = 1024, LONG_STEP = 1 << 16, PATIENCE = 3000, POLL_PATIENCE_SECONDS = 30 };

static SIM_LIST(sim_stream *) busy;
static int pending;
static uint64_t choices;
static bool exiting;

uint64_t sim_choose(uint64_t limit) {
    return limit > 1 ? dc_random(sim.seed, 1, choices++).word[0] % limit : 0;
}

void sim_restart_choices(void) {
    choices = 0;
}

static bool is_past(sim_point point) {
    return !point.stream || point.stream->finished >= point.count;
}

static bool can_start(const sim_work *work) {
    for (int i = 0; i < work->after.count; i++)
        if (!is_past(work->after.at[i]))
            return false;
    return !work->started;
}

static void retire_finished(void) {
    for (int i = busy.count - 1; i >= 0; i--) {
        sim_stream *stream = busy.at[i];
        sim_work *work = stream->first;
        if (!work->done)
            continue;
        stream->finished++;
        pending--;
        if (!(stream->first = work->next))
            busy.at[i] = busy.at[--busy.count];
        free(work->after.at);
        free(work->payload);
        free(work);
    }
}

static void start(sim_work *work) {
    work->started = true;
    if (work->shape.kernel && !sim.fault) {
        sim_start(&work->shape, work->ticket, work->payload, &work->done);
        return;
    }
    if (work->calls_host && !sim.fault && !exiting) {
        sim_start_host_call(work);
        return;
    }
    if (work->run && !sim.fault)
        work->run(work);
    sim.changes++;
    work->done = true;
}

/* Starts one piece of work, or runs the kernels for a while. Returns false at a standstill. */
static bool step(void) {
    int startable = 0;
    bool running = false;
    for (int i = 0; i < busy.count; i++) {
        startable += can_start(busy.at[i]->first);
        running |= busy.at[i]->first->started;
    }
    bool starts = startable && (!running || sim_choose(2));
    bool going = starts || sim_advance(startable ? UINT64_C(1) << sim_choose(12) : 1 << 16);
    if (startable && (starts || !going))
        for (uint64_t i = 0, skipped = sim_choose((uint64_t)startable); i < (uint64_t)busy.count;
             i++)
            if (can_start(busy.at[i]->first) && !skipped--) {
                start(busy.at[i]->first);
                break;
            }
    retire_finished();
    return going || startable;
}

static bool only_host_runs(void) {
    bool host = false;
    for (int i = 0; i < busy.count; i++) {
        const sim_work *work = busy.at[i]->first;
        if (work->started && !work->calls_host)
            return false;
        host |= work->started;
    }
    return host;
}

/* Another thread may yet launch or write what the kernels wait for. */
static void step_or_report(int *standstills) {
    int before = pending;
    uint64_t instructions = sim.instructions;
    if (step()) {
        *standstills = 0;
        bool took_long = only_host_runs() || sim.instructions - instructions > LONG_STEP;
        if (pending == before && took_long && sim_has_other_threads())
            sim_breathe();
        return;
    }
    if (++*standstills > PATIENCE || !sim_has_other_threads())
        sim_report_standstill();
    sim_breathe();
}

cudaError_t sim_wait_for(sim_point point) {
    for (int standstills = 0; !is_past(point);)
        step_or_report(&standstills);
    return cudaSuccess;
}

cudaError_t sim_wait_for_all(void) {
    for (int standstills = 0; pending;)
        step_or_report(&standstills);
    if (!exiting)
        sim_note_rest();
    return cudaSuccess;
}

cudaError_t sim_wait_for_stream(cudaStream_t handle) {
    sim_stream *stream = sim_stream_of(handle);
    if (stream && stream->capture)
        return cudaErrorStreamCaptureUnsupported;
    /* An empty piece of work waits for all that the stream's next one would. */
    cudaError_t result = sim_submit(handle, (sim_work){0});
    return result || !stream ? result : sim_wait_for(sim_end_of(stream));
}

cudaError_t sim_poll(sim_point point) {
    static time_t stuck_since;
    bool going = true;
    for (int i = 0; i < 16 && going && !is_past(point); i++)
        going = step();
    stuck_since = going ? 0 : stuck_since ? stuck_since : time(NULL);
    if (stuck_since && time(NULL) - stuck_since > POLL_PATIENCE_SECONDS &&
        !(sim.allowed & SIM_ALLOW_LIVELOCK))
        sim_report_standstill();
    return is_past(point) ? cudaSuccess : cudaErrorNotReady;
}

bool sim_run_unasked(void) {
    if (!pending || exiting)
        return false;
    sim_poll(sim_end_of(busy.at[0]));
    return true;
}

void sim_finish_at_exit(void) {
    exiting = true;
    sim_wait_for_all();
    sim_note_exit();
    exiting = false;
}

/* The legacy stream and the blocking ones wait for each other. */
static void add_implicit_waits(const sim_stream *stream, sim_work *work) {
    const sim_stream *legacy = sim_stream_of(cudaStreamLegacy);
    for (int i = 0; i < busy.count; i++) {
        sim_stream *other = busy.at[i];
        if ((stream == legacy) != (other == legacy) &&
            !((stream->flags | other->flags) & cudaStreamNonBlocking))
            SIM_ADD(work->after, sim_end_of(other));
    }
}

cudaError_t sim_submit(cudaStream_t handle, sim_work work) {
    sim_stream *stream = sim_stream_of(handle);
    if (!stream) {
        free(work.after.at);
        free(work.payload);
        return cudaErrorInvalidResourceHandle;
    }
    if (stream->capture) {
        sim_capture(stream->capture, work);
        return cudaSuccess;
    }
    add_implicit_waits(stream, &work);
    if (!work.ticket.serial && (work.shape.kernel || work.call))
        work.ticket.serial = sim_take_serials(1);
    if (!work.ticket.queue)
        work.ticket.queue = (uintptr_t)stream;
    sim_work *queued = memcpy(sim_new(sizeof work), &work, sizeof work);
    if (!stream->first)
        SIM_ADD(busy, stream);
    *(stream->first ? &stream->last->next : &stream->first) = queued;
    stream->last = queued;
    stream->submitted++;
    pending++;
    if (work.calls_host)
        sim_arm_watchdog();
    for (bool going = true; going && pending > MOST_PENDING;)
        going = step();
    return cudaSuccess;
}
