/* Host functions in streams. Each gets a thread, as on hardware, since it may wait for the one that
 * is running the device. */
#include "adapters/sim/runtime/work.h"

#include <pthread.h>
#include <time.h>

/* It is given this long to finish in its turn, so that a run's order does not depend on timing. */
enum { TURN_SECONDS = 1 };

static void *call(void *queued) {
    sim_work *work = queued;
    if (work->function)
        work->function(work->subject);
    else
        work->callback(work->handle, cudaSuccess, work->subject);
    sim_enter();
    work->done = true;
    sim.changes++;
    sim_leave(cudaSuccess);
    return NULL;
}

void sim_start_host_call(sim_work *work) {
    pthread_t thread;
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += TURN_SECONDS;
    if (pthread_create(&thread, NULL, call, work) != 0)
        sim_lacks("cannot start a thread for a host function");
    sim_unlock();
    if (pthread_timedjoin_np(thread, NULL, &deadline) != 0)
        pthread_detach(thread);
    sim_lock();
}

sim_work sim_plan_host_call(cudaHostFn_t function, void *data) {
    return (sim_work){.calls_host = true, .function = function, .subject = data};
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data) {
    return SIM_CALL(function ? sim_submit(stream, sim_plan_host_call(function, data))
                             : cudaErrorInvalidValue);
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void *data,
                                  unsigned flags) {
    sim_work work = sim_plan_host_call(NULL, data);
    work.callback = callback;
    work.handle = stream;
    return SIM_CALL(callback && !flags ? sim_submit(stream, work) : cudaErrorInvalidValue);
}
