/* The runtime's life in a process: its settings, its lock, its errors and its last words. */
#include "adapters/sim/journal.h"
#include "adapters/sim/machine/counts.h"
#include "adapters/sim/runtime/work.h"
#include "adapters/sim/trace.h"
#include "adapters/sim/tracer/tracer.h"

#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static _Thread_local cudaError_t last_error;
static uint64_t calls;
static pid_t owner;

uint64_t sim_unwritten_bytes_copied;
bool sim_events_were_timed;
bool sim_refusal_unseen;

__attribute__((constructor)) static void follow_parent(void) {
    const char *parent = getenv(SIM_ENV_PARENT);
    if (parent && strtol(parent, NULL, 10) == getppid())
        prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static void read_settings(void) {
    const char *seed = getenv(SIM_ENV_SEED);
    const char *deadline = getenv(SIM_ENV_DEADLINE);
    const char *allowed = getenv(SIM_ENV_ALLOWED);
    dc_error error;
    if (sim_model_find(getenv(SIM_ENV_GPU), &sim.model, &error) != DC_OK ||
        dc_parse_seed(seed ? seed : "0x2a", &sim.seed, &error) != DC_OK)
        sim_lacks("%s", error.message);
    sim.allowed = allowed ? (unsigned)strtoul(allowed, NULL, 10) : 0;
    sim.deadline = deadline ? (double)strtoll(deadline, NULL, 10) / 1000 : 0;
    const char *count = getenv(SIM_ENV_COUNT);
    sim_start_counting(count && *count);
    sim.keeps_journal = getenv(SIM_ENV_JOURNAL);
    sim_trace_to(getenv(SIM_ENV_TRACE));
    sim.heap_limit = 8 << 20;
    owner = getpid();
}

void sim_enter(void) {
    pthread_mutex_lock(&lock);
    if (!calls++)
        read_settings();
}

cudaError_t sim_leave(cudaError_t result) {
    /* A trap or an assertion leaves its error until the device is reset. */
    if (sim.fault)
        result = sim.fault == SIM_ASSERTED ? cudaErrorAssert : cudaErrorLaunchFailure;
    if (result != cudaSuccess && result != cudaErrorNotReady)
        last_error = result;
    pthread_mutex_unlock(&lock);
    return result;
}

void sim_lock(void) {
    pthread_mutex_lock(&lock);
}

void sim_unlock(void) {
    pthread_mutex_unlock(&lock);
}

void sim_breathe(void) {
    sim_unlock();
    usleep(1000);
    sim_lock();
}

uint64_t sim_calls_made(void) {
    return calls;
}

static void mark_counts(void) {
    sim_counts n = sim_counted();
    char numbers[120];
    snprintf(numbers, sizeof numbers, "%" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64,
             n.instructions, n.atomics, n.retries, n.addresses, n.hottest);
    sim_mark_with(SIM_MARK_COUNTS, numbers);
}

__attribute__((destructor)) static void sum_up(void) {
    if (owner != getpid())
        return;
    sim_enter();
    sim_finish_at_exit();
    sim_say("simulated %s, seed 0x%llx: %llu launch%s, %llu thread-instructions", sim.model->name,
            (unsigned long long)sim.seed, (unsigned long long)sim.launches,
            sim.launches == 1 ? "" : "es", (unsigned long long)sim.instructions);
    if (sim.counts_atomics)
        mark_counts();
    if (sim_refusal_unseen) {
        sim_say("a launch was refused, and the program never asked for its error");
        sim_mark(SIM_MARK_REFUSED);
    }
    if (sim.flags_met & SIM_APPROX)
        sim_say("note: approximate instructions ran, whose last bits differ on hardware");
    if (sim.flags_met & SIM_FUSIBLE)
        sim_say("note: a product was rounded before a sum, where hardware may fuse the two; "
                "-fmad=false rules that out");
    if (sim_events_were_timed)
        sim_say("note: the times of events count instructions, and say nothing of speed");
    if (sim_unwritten_bytes_copied)
        sim_say("note: %llu bytes that nothing had written were copied to the host, as 0x%02x",
                (unsigned long long)sim_unwritten_bytes_copied, (uint8_t)SIM_POISON);
    sim_leave(cudaSuccess);
}

cudaError_t cudaPeekAtLastError(void) {
    sim_refusal_unseen &= !last_error;
    return last_error;
}

cudaError_t cudaGetLastError(void) {
    cudaError_t result = cudaPeekAtLastError();
    last_error = cudaSuccess;
    return result;
}

const char *cudaGetErrorName(cudaError_t error) {
    switch (error) {
#define SIM_ERROR(name)                                                                            \
    case name:                                                                                     \
        return #name;
#include <error_names.inc>
    default:
        return "unrecognized error code";
    }
}

const char *cudaGetErrorString(cudaError_t error) {
    /* The common ones, as programs that test for them expect them. */
    static const struct {
        cudaError_t error;
        const char *text;
    } texts[] = {
        {cudaSuccess, "no error"},
        {cudaErrorInvalidValue, "invalid argument"},
        {cudaErrorMemoryAllocation, "out of memory"},
        {cudaErrorInvalidConfiguration, "invalid configuration argument"},
        {cudaErrorInvalidDevice, "invalid device ordinal"},
        {cudaErrorInvalidDeviceFunction, "invalid device function"},
        {cudaErrorInvalidSymbol, "invalid device symbol"},
        {cudaErrorInvalidResourceHandle, "invalid resource handle"},
        {cudaErrorInvalidPitchValue, "invalid pitch argument"},
        {cudaErrorInvalidMemcpyDirection, "invalid copy direction for memcpy"},
        {cudaErrorNotReady, "device not ready"},
        {cudaErrorAssert, "device-side assert triggered"},
        {cudaErrorLaunchFailure, "unspecified launch failure"},
        {cudaErrorCooperativeLaunchTooLarge, "too many blocks in cooperative launch"},
    };
    for (int i = 0; i < DC_COUNT(texts); i++)
        if (texts[i].error == error)
            return texts[i].text;
    return cudaGetErrorName(error);
}
