/* The ways to launch a kernel. */
#include "adapters/sim/runtime/nvcc.h"
#include "adapters/sim/runtime/work.h"

enum { MOST_NESTED = 16 };

/* The arguments of one launch may make another. */
static _Thread_local cudaLaunchConfig_t configurations[MOST_NESTED];
static _Thread_local int nested;

/* Programs seldom ask whether a launch was refused, so the simulator also says it. */
static cudaError_t refuse(const sim_function *kernel, cudaError_t error, const char *why,
                          unsigned long long asked, unsigned long long most) {
    static const char *last;
    if (why != last || !sim.launches)
        sim_say("note: a launch of %s is refused with %s: %s: %llu, where the %s is %llu",
                sim_plain_name(kernel->name).text, cudaGetErrorName(error), why, asked,
                asked ? "limit" : "least", most);

    last = why;
    return error;
}

static cudaError_t check_shape(const sim_shape *shape, size_t shared) {
    static const uint32_t longest[2][3] = {{INT32_MAX, 65535, 65535}, {1024, 1024, 64}};
    sim_function *kernel = shape->kernel;
    for (int axis = 0; axis < 6; axis++) {
        uint32_t side = (axis < 3 ? shape->grid : shape->block)[axis % 3];
        if (!side || side > longest[axis / 3][axis % 3])
            return refuse(kernel, cudaErrorInvalidValue,
                          axis < 3 ? "a side of the grid" : "a side of the block", side,
                          side ? longest[axis / 3][axis % 3] : 1);
    }
    int threads = (int)(shape->block[0] * shape->block[1] * shape->block[2]);
    uint64_t blocks = (uint64_t)shape->grid[0] * shape->grid[1] * shape->grid[2];
    if (threads > sim_most_threads(kernel))
        return refuse(kernel, cudaErrorInvalidValue, "threads in a block", (unsigned)threads,
                      (unsigned)sim_most_threads(kernel));
    if (shared > (size_t)sim_most_dynamic_shared(kernel))
        return refuse(kernel, cudaErrorInvalidValue, "bytes of dynamic shared memory", shared,
                      (unsigned)sim_most_dynamic_shared(kernel));
    uint64_t room =
        (uint64_t)sim.model->sms *
        (uint64_t)sim_blocks_per_sm(sim.model, threads, (size_t)sim_static_shared(kernel) + shared);
    if (!room || (shape->cooperative && blocks > room))
        return refuse(kernel, room ? cudaErrorCooperativeLaunchTooLarge : cudaErrorInvalidValue,
                      "blocks that must be resident", room ? blocks : 1, room);
    return cudaSuccess;
}

cudaError_t sim_plan_launch(sim_work *work, const void *handle, dim3 grid, dim3 block,
                            void **arguments, size_t shared, bool cooperative) {
    sim_function *kernel = sim_find_kernel(handle);
    if (!kernel)
        return cudaErrorInvalidResourceHandle;
    if (kernel->needs_cluster)
        sim_lacks("the simulator lacks clusters, which the kernel %s needs",
                  sim_plain_name(kernel->name).text);
    sim_shape shape = {kernel,
                       {grid.x, grid.y, grid.z},
                       {block.x, block.y, block.z},
                       (uint32_t)shared,
                       cooperative};
    cudaError_t result =
        kernel->arguments.count && !arguments ? cudaErrorInvalidValue : check_shape(&shape, shared);
    if (result)
        return result;
    *work = (sim_work){.shape = shape,
                       .payload = sim_new(kernel->param_bytes),
                       .payload_bytes = kernel->param_bytes};
    for (int i = 0; i < kernel->arguments.count; i++)
        memcpy((char *)work->payload + kernel->arguments.at[i].offset, arguments[i],
               kernel->arguments.at[i].bytes);
    sim_mark_launch((uint64_t)grid.x * grid.y * grid.z);
    return cudaSuccess;
}

static cudaError_t launch(const void *kernel, dim3 grid, dim3 block, void **arguments,
                          size_t shared, cudaStream_t stream, bool cooperative) {
    sim_work work;
    cudaError_t result =
        sim_plan_launch(&work, kernel, grid, block, arguments, shared, cooperative);
    return result ? result : sim_submit(stream, work);
}

cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                             size_t shared, cudaStream_t stream) {
    return SIM_CALL(launch(kernel, grid, block, arguments, shared, stream, false));
}

cudaError_t cudaLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                        size_t shared, cudaStream_t stream) {
    return SIM_CALL(launch(kernel, grid, block, arguments, shared, stream, true));
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *c, const void *kernel, void **arguments) {
    bool cooperative = false;
    for (const cudaLaunchAttribute *a = c ? c->attrs : NULL; a && a < c->attrs + c->numAttrs; a++) {
        cooperative |= a->id == cudaLaunchAttributeCooperative && a->val.cooperative;
        if (a->id == cudaLaunchAttributeClusterDimension &&
            a->val.clusterDim.x * a->val.clusterDim.y * a->val.clusterDim.z > 1)
            sim_lacks("the simulator lacks clusters (cudaLaunchAttributeClusterDimension)");
        if (a->id == cudaLaunchAttributeProgrammaticEvent ||
            a->id == cudaLaunchAttributeLaunchCompletionEvent)
            sim_lacks("the simulator lacks events among the attributes of cudaLaunchKernelExC");
    }
    return SIM_CALL(c ? launch(kernel, c->gridDim, c->blockDim, arguments, c->dynamicSmemBytes,
                               c->stream, cooperative)
                      : cudaErrorInvalidValue);
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, cudaStream_t stream) {
    if (nested == MOST_NESTED)
        sim_lacks("launches nest more than %d deep", MOST_NESTED);
    configurations[nested++] = (cudaLaunchConfig_t){grid, block, shared, stream};
    return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared,
                                       cudaStream_t *stream) {
    if (!nested)
        return SIM_CALL(cudaErrorMissingConfiguration);
    const cudaLaunchConfig_t *c = &configurations[--nested];
    *grid = c->gridDim;
    *block = c->blockDim;
    *shared = c->dynamicSmemBytes;
    *stream = c->stream;
    return cudaSuccess;
}

/* A kernel's handle is its stub's address. */
cudaError_t __cudaGetKernel(cudaKernel_t *kernel, const void *stub) {
    return SIM_GIVE(kernel, (cudaKernel_t)stub);
}

cudaError_t cudaGetKernel(cudaKernel_t *kernel, const void *stub) {
    return SIM_CALL(sim_find_kernel(stub) ? __cudaGetKernel(kernel, stub)
                                          : cudaErrorInvalidDeviceFunction);
}

cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void **arguments,
                               size_t shared, cudaStream_t stream) {
    cudaError_t result = cudaLaunchKernel(kernel, grid, block, arguments, shared, stream);
    if (result && !sim.fault)
        sim_refusal_unseen = true;
    return result;
}
