/* Streams, and the work in them.
 *
 * Work runs when the host waits for something, and the seed decides how streams interleave then.
 * So a missing synchronisation shows, and one seed always gives the same order. */
#ifndef DC_ADAPTERS_SIM_RUNTIME_WORK_H
#define DC_ADAPTERS_SIM_RUNTIME_WORK_H

#include "adapters/sim/runtime/runtime.h"

typedef struct CUstream_st sim_stream;
typedef struct CUgraph_st sim_graph;

/* A place in a stream: after its first `count` pieces of work. Without a stream it is past. */
typedef struct sim_point {
    sim_stream *stream;
    uint64_t count;
} sim_point;

/* One end of a copy. */
typedef struct sim_box {
    uint64_t address, pitch, slice;
} sim_box;

typedef struct sim_work {
    sim_shape shape;                          /* if it has a kernel */
    void (*run)(const struct sim_work *work); /* otherwise, unless it only waits */
    sim_ticket ticket;                        /* sim_submit fills in what is 0 */
    const char *call;
    void *payload; /* its own: a kernel's arguments, or the source of a copy */
    size_t payload_bytes;

    sim_box to, from;
    uint64_t width, height, depth;
    uint32_t pattern; /* of a fill */

    bool calls_host;
    cudaHostFn_t function;
    cudaStreamCallback_t callback;
    void *subject; /* what `run` works on */
    cudaStream_t handle;

    SIM_LIST(sim_point) after;
    bool started, done;
    struct sim_work *next;
} sim_work;

struct CUstream_st {
    uint64_t mark; /* 0 once it is destroyed */
    unsigned long long id;
    unsigned flags;
    int priority;
    uint64_t submitted, finished;
    sim_work *first, *last;
    sim_graph *capture;
    struct CUstream_st *older;
};

/* streams.c */

/* NULL if the handle is no live stream's. */
sim_stream *sim_stream_of(cudaStream_t handle);

/* Ends the capture in every stream that has joined it. */
void sim_end_capture(const sim_graph *graph);

/* queue.c */

/* Takes over what `work` owns, also on failure. In a capturing stream it goes to the graph. */
cudaError_t sim_submit(cudaStream_t handle, sim_work work);

static inline sim_point sim_end_of(sim_stream *stream) {
    return (sim_point){stream, stream->submitted};
}

cudaError_t sim_wait_for(sim_point point);
cudaError_t sim_wait_for_stream(cudaStream_t handle);
cudaError_t sim_wait_for_all(void);

/* Runs a little, and returns cudaErrorNotReady if the point is still ahead. */
cudaError_t sim_poll(sim_point point);

/* Kernels that nobody waited for still run, for their findings. */
void sim_finish_at_exit(void);

/* A draw from the seed, below `limit`. */
uint64_t sim_choose(uint64_t limit);
void sim_restart_choices(void);

/* watchdog.c */

/* Called for work whose end the host could wait for without calling the runtime. */
void sim_arm_watchdog(void);

/* Whether the program has another thread, which might yet unblock a kernel. */
bool sim_has_other_threads(void);

/* queue.c, for the watchdog: runs a little. Returns false if there was no work. */
bool sim_run_unasked(void);

/* These describe work, for a stream or a graph. */
cudaError_t sim_plan_launch(sim_work *work, const void *kernel, dim3 grid, dim3 block,
                            void **arguments, size_t shared, bool cooperative);
cudaError_t sim_plan_copy(sim_work *work, const char *call, const struct cudaMemcpy3DParms *copy);
cudaError_t sim_plan_fill(sim_work *work, const char *call, struct cudaPitchedPtr to,
                          struct cudaExtent extent, uint32_t pattern);
sim_work sim_plan_host_call(cudaHostFn_t function, void *data);

/* hostcalls.c. It lets go of the lock meanwhile, and the work may be done later. */
void sim_start_host_call(sim_work *work);

/* graphs.c */

void sim_capture(sim_graph *graph, sim_work work);

#endif
