/* Graphs, captured or built node by node. A launch runs one node at a time, in a drawn order that
 * the dependencies allow. */
#include "adapters/sim/machine/deeds.h"
#include "adapters/sim/runtime/work.h"

typedef struct CUgraphNode_st {
    sim_work work;
    int place;
    SIM_LIST(int) after;
} node;

struct CUgraph_st {
    SIM_LIST(node *) nodes;
    const sim_stream *origin; /* of its capture */
};

struct CUgraphExec_st {
    sim_graph graph;
};

static node *add_node(sim_graph *graph, sim_work work) {
    node *n = sim_new(sizeof *n);
    n->work = work;
    n->place = SIM_ADD(graph->nodes, n);
    return n;
}

void sim_capture(sim_graph *graph, sim_work work) {
    node *n = add_node(graph, work);
    if (n->place)
        SIM_ADD(n->after, n->place - 1);
}

static sim_work copy_of(sim_work work) {
    if (work.payload)
        work.payload = memcpy(sim_new(work.payload_bytes), work.payload, work.payload_bytes);
    return work;
}

static cudaError_t destroy(sim_graph *graph) {
    if (!graph)
        return cudaErrorInvalidValue;
    for (int i = 0; i < graph->nodes.count; i++) {
        free(graph->nodes.at[i]->work.payload);
        free(graph->nodes.at[i]->after.at);
        free(graph->nodes.at[i]);
    }
    free(graph->nodes.at);
    free(graph);
    return cudaSuccess;
}

static cudaError_t begin_capture(sim_stream *stream) {
    if (!stream || stream == sim_stream_of(cudaStreamLegacy) || stream->capture)
        return !stream           ? cudaErrorInvalidResourceHandle
               : stream->capture ? cudaErrorIllegalState
                                 : cudaErrorStreamCaptureUnsupported;
    stream->capture = sim_new(sizeof *stream->capture);
    stream->capture->origin = stream;
    return cudaSuccess;
}

static cudaError_t end_capture(const sim_stream *stream, cudaGraph_t *graph) {
    if (!stream || !stream->capture || stream->capture->origin != stream || !graph)
        return cudaErrorIllegalState;
    sim_end_capture(*graph = stream->capture);
    return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode) {
    (void)mode;
    return SIM_CALL(begin_capture(sim_stream_of(stream)));
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph) {
    return SIM_CALL(end_capture(sim_stream_of(stream), graph));
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *status) {
    return SIM_CALL(!sim_stream_of(stream) ? cudaErrorInvalidResourceHandle
                                           : SIM_GIVE(status, sim_stream_of(stream)->capture
                                                                  ? cudaStreamCaptureStatusActive
                                                                  : cudaStreamCaptureStatusNone));
}

cudaError_t cudaGraphCreate(cudaGraph_t *graph, unsigned flags) {
    return SIM_CALL(flags ? cudaErrorInvalidValue : SIM_GIVE(graph, sim_new(sizeof(sim_graph))));
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
    return SIM_CALL(destroy(graph));
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
    return SIM_CALL(destroy((sim_graph *)executable));
}

/* `planned` is the result of filling in `work`. */
static cudaError_t add(cudaGraphNode_t *added, sim_graph *graph, const cudaGraphNode_t *after,
                       size_t count, cudaError_t planned, const sim_work *work) {
    if (planned || !added || !graph || (count && !after)) {
        free(work->payload);
        return planned ? planned : cudaErrorInvalidValue;
    }
    node *n = add_node(graph, *work);
    for (size_t i = 0; i < count; i++)
        SIM_ADD(n->after, after[i]->place);
    *added = n;
    return cudaSuccess;
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t *added, cudaGraph_t graph,
                                  const cudaGraphNode_t *after, size_t count) {
    return SIM_CALL(add(added, graph, after, count, cudaSuccess, &(sim_work){0}));
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t *added, cudaGraph_t graph,
                                   const cudaGraphNode_t *after, size_t count,
                                   const struct cudaKernelNodeParams *p) {
    sim_work work = {0};
    return SIM_CALL(add(added, graph, after, count,
                        sim_plan_launch(&work, p->func, p->gridDim, p->blockDim, p->kernelParams,
                                        p->sharedMemBytes, false),
                        &work));
}

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t *added, cudaGraph_t graph,
                                   const cudaGraphNode_t *after, size_t count,
                                   const struct cudaMemcpy3DParms *p) {
    sim_work work = {0};
    return SIM_CALL(
        add(added, graph, after, count, sim_plan_copy(&work, "a graph's copy", p), &work));
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t *added, cudaGraph_t graph,
                                     const cudaGraphNode_t *after, size_t count, void *to,
                                     const void *from, size_t bytes, enum cudaMemcpyKind kind) {
    struct cudaMemcpy3DParms p = {.srcPtr = {(void *)from, bytes, bytes, 1},
                                  .dstPtr = {to, bytes, bytes, 1},
                                  .extent = {bytes, 1, 1},
                                  .kind = kind};
    return cudaGraphAddMemcpyNode(added, graph, after, count, &p);
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t *added, cudaGraph_t graph,
                                   const cudaGraphNode_t *after, size_t count,
                                   const struct cudaMemsetParams *p) {
    sim_work work = {0};
    size_t width = p->width * p->elementSize;
    uint32_t pattern = p->elementSize == 1   ? (uint8_t)p->value * 0x01010101U
                       : p->elementSize == 2 ? (uint16_t)p->value * 0x00010001U
                                             : p->value;
    struct cudaPitchedPtr to = {p->dst, p->height > 1 ? p->pitch : width, width, p->height};
    return SIM_CALL(add(added, graph, after, count,
                        sim_plan_fill(&work, "a graph's memset", to,
                                      (struct cudaExtent){width, p->height, 1}, pattern),
                        &work));
}

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t *added, cudaGraph_t graph,
                                 const cudaGraphNode_t *after, size_t count,
                                 const struct cudaHostNodeParams *p) {
    sim_work work = sim_plan_host_call(p->fn, p->userData);
    return SIM_CALL(
        add(added, graph, after, count, p->fn ? cudaSuccess : cudaErrorInvalidValue, &work));
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                     const cudaGraphNode_t *to, const cudaGraphEdgeData *edges,
                                     size_t count) {
    (void)edges; /* they can only loosen a dependency */
    sim_enter();
    for (size_t i = 0; graph && i < count; i++)
        SIM_ADD(to[i]->after, from[i]->place);
    return sim_leave(graph ? cudaSuccess : cudaErrorInvalidValue);
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count) {
    if (!graph || !count)
        return SIM_CALL(cudaErrorInvalidValue);
    size_t held = (size_t)graph->nodes.count;
    for (size_t i = 0; nodes && i < *count; i++)
        nodes[i] = i < held ? graph->nodes.at[i] : NULL;
    return SIM_CALL(SIM_GIVE(count, nodes && *count < held ? *count : held));
}

static bool is_chain(const sim_graph *graph) {
    for (int i = 1; i < graph->nodes.count; i++) {
        bool follows = false;
        for (int j = 0; j < graph->nodes.at[i]->after.count; j++)
            follows |= graph->nodes.at[i]->after.at[j] == i - 1;
        if (!follows)
            return false;
    }
    return true;
}

/* A node's ticket goes by its place, not by the drawn order. */
static cudaError_t submit_node(const node *n, cudaStream_t stream, uint64_t first, bool in_chain) {
    sim_work work = copy_of(n->work);
    work.ticket = (sim_ticket){first + (uint64_t)n->place, in_chain ? 0 : (uintptr_t)n};
    return sim_submit(stream, work);
}

/* Submits the nodes to `*stream`, or with NULL only finds out whether there is a cycle. */
static cudaError_t walk(const sim_graph *graph, const cudaStream_t *stream) {
    int count = graph->nodes.count;
    uint64_t first = stream ? sim_take_serials(count) : 0;
    bool in_chain = is_chain(graph);
    bool *done = sim_new((size_t)count);
    int *ready = sim_new(sizeof *ready * (size_t)count);
    cudaError_t result = cudaSuccess;
    for (int left = count; left && !result; left--) {
        uint64_t choices = 0;
        for (int i = 0; i < count; i++) {
            bool can = !done[i];
            for (int j = 0; can && j < graph->nodes.at[i]->after.count; j++)
                can = done[graph->nodes.at[i]->after.at[j]];
            if (can)
                ready[choices++] = i;
        }
        int next = ready[stream ? sim_choose(choices) : 0];
        done[next] = true;
        result = !choices ? cudaErrorInvalidValue
                 : stream ? submit_node(graph->nodes.at[next], *stream, first, in_chain)
                          : cudaSuccess;
    }
    free(ready);
    free(done);
    return result;
}

static cudaGraphExec_t duplicate(const sim_graph *graph) {
    cudaGraphExec_t executable = sim_new(sizeof *executable);
    for (int i = 0; i < graph->nodes.count; i++) {
        node *n = add_node(&executable->graph, copy_of(graph->nodes.at[i]->work));
        for (int j = 0; j < graph->nodes.at[i]->after.count; j++)
            SIM_ADD(n->after, graph->nodes.at[i]->after.at[j]);
    }
    return executable;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *executable, cudaGraph_t graph,
                                 unsigned long long flags) {
    (void)flags;
    return SIM_CALL(!graph || walk(graph, NULL) ? cudaErrorInvalidValue
                                                : SIM_GIVE(executable, duplicate(graph)));
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *executable, cudaGraph_t graph,
                                          unsigned long long flags) {
    return cudaGraphInstantiate(executable, graph, flags);
}

cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream) {
    return SIM_CALL(executable && sim_stream_of(stream) ? cudaSuccess : cudaErrorInvalidValue);
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
    return SIM_CALL(executable ? walk(&executable->graph, &stream) : cudaErrorInvalidValue);
}
