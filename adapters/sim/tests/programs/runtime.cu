/* The runtime's calls. */
#include "adapters/sim/tests/programs/harness.cuh"

#include <sys/resource.h>
#include <thread>

__device__ int table[4] = {1, 2, 3, 4};
__device__ int *pointer_to_table = &table[2];
__managed__ int managed_count = 5;

__global__ void step(int *values, int n, int times, int plus) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        values[i] = values[i] * times + plus;
}

static void kinds_of_memory() {
    int *pinned, *managed, *ordered, *mapped;
    std::vector<int> registered(100, 1);
    OK(cudaMallocHost(&pinned, 400));
    OK(cudaMallocManaged(&managed, 400));
    OK(cudaMallocAsync(&ordered, 400, cudaStreamPerThread));
    OK(cudaHostRegister(registered.data(), 400, cudaHostRegisterMapped));
    OK(cudaHostGetDevicePointer(&mapped, registered.data(), 0));
    std::fill_n(pinned, 100, 1);
    std::fill_n(managed, 100, 1);
    OK(cudaMemcpyAsync(ordered, pinned, 400, cudaMemcpyDefault, cudaStreamPerThread));
    for (int *values : {pinned, managed, ordered, mapped})
        step<<<2, 32, 0, cudaStreamPerThread>>>(values, 100, 2, 1);
    OK(cudaMemcpyAsync(pinned, ordered, 4, cudaMemcpyDeviceToHost, cudaStreamPerThread));
    OK(cudaFreeAsync(ordered, cudaStreamPerThread));
    OK(cudaStreamSynchronize(cudaStreamPerThread));
    EXPECT(pinned[0] == 3 && pinned[99] == 3 && managed[99] == 3 && registered[99] == 3);

    cudaPointerAttributes attributes;
    OK(cudaPointerGetAttributes(&attributes, managed + 3));
    EXPECT(attributes.type == cudaMemoryTypeManaged);
    OK(cudaPointerGetAttributes(&attributes, &attributes));
    EXPECT(attributes.type == cudaMemoryTypeUnregistered);
    OK(cudaHostUnregister(registered.data()));
    OK(cudaFreeHost(pinned));
    OK(cudaFree(managed));
}

static void pitched_copies() {
    auto host = numbers<int>(35, 100);
    std::vector<int> back(35);
    char *device;
    size_t pitch;
    OK(cudaMallocPitch(&device, &pitch, 28, 5));
    OK(cudaMemcpy2D(device, pitch, host.data(), 28, 28, 5, cudaMemcpyHostToDevice));
    OK(cudaMemset2D(device + pitch + 4, pitch, 0, 8, 2));
    OK(cudaMemcpy2D(back.data(), 28, device, pitch, 28, 5, cudaMemcpyDeviceToHost));
    host[8] = host[9] = host[15] = host[16] = 0;
    EXPECT(back == host);

    cudaMemcpy3DParms volume = {};
    volume.srcPtr = make_cudaPitchedPtr(device, pitch, 28, 2);
    volume.srcPos = make_cudaPos(4, 1, 0);
    volume.dstPtr = make_cudaPitchedPtr(back.data(), 24, 24, 1);
    volume.extent = make_cudaExtent(24, 1, 2);
    volume.kind = cudaMemcpyDeviceToHost;
    OK(cudaMemcpy3D(&volume));
    EXPECT(back[5] == host[13] && back[6] == host[22]);
    OK(cudaFree(device));
}

__global__ void use_symbols() {
    table[0] += *pointer_to_table + managed_count++;
}

static void symbols() {
    int values[4] = {30};
    size_t bytes;
    managed_count += 100;
    OK(cudaMemcpyToSymbol(table, values, 4, 8));
    use_symbols<<<1, 1>>>();
    OK(cudaMemcpyFromSymbol(values, table, sizeof values));
    OK(cudaGetSymbolSize(&bytes, table));
    OK(cudaDeviceSynchronize());
    EXPECT(values[0] == 136 && values[3] == 4 && bytes == 16 && managed_count == 106);
}

static void streams_and_events() {
    Buffer<int> values(std::vector<int>(500, 1));
    cudaStream_t first, second;
    cudaEvent_t start, done;
    int calls = 0;
    float elapsed = -1;
    OK(cudaStreamCreate(&first));
    OK(cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking));
    OK(cudaEventCreate(&start));
    OK(cudaEventCreate(&done));
    OK(cudaEventRecord(start));
    step<<<4, 64>>>(values.data, 500, 2, 0);
    step<<<3, 64, 0, first>>>(values.data, 500, 1, 5);
    OK(cudaEventRecord(done, first));
    OK(cudaStreamWaitEvent(second, done));
    step<<<2, 64, 0, second>>>(values.data, 500, 3, 0);
    OK(cudaLaunchHostFunc(
        second, [](void *count) { ++*static_cast<int *>(count); }, &calls));
    while (cudaStreamQuery(second) == cudaErrorNotReady)
        continue;
    OK(cudaEventElapsedTime(&elapsed, start, done));
    EXPECT(values.get() == std::vector<int>(500, 21) && calls == 1 && elapsed > 0);
    OK(cudaEventDestroy(start));
    OK(cudaEventDestroy(done));
    OK(cudaStreamDestroy(first));
    OK(cudaStreamDestroy(second));
}

static void ways_to_launch() {
    Buffer<int> values(std::vector<int>(1, 0));
    int n = 1, times = 10, plus = 1;
    void *arguments[] = {&values.data, &n, &times, &plus};
    cudaLaunchConfig_t config = {dim3(1), dim3(1)};
    cudaKernel_t handle;
    OK(cudaLaunchKernel((void *)step, 1, 1, arguments));
    OK(cudaLaunchKernelEx(&config, step, values.data, 1, 10, 2));
    OK(cudaGetKernel(&handle, step));
    plus = 3;
    OK(cudaLaunchKernel(handle, 1, 1, arguments));
    std::thread([&] { step<<<1, 1>>>(values.data, 1, 10, 4); }).join();

    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    OK(cudaStreamCreate(&stream));
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    step<<<1, 1, 0, stream>>>(values.data, 1, 10, 5);
    OK(cudaStreamEndCapture(stream, &graph));
    OK(cudaGraphInstantiate(&executable, graph));
    OK(cudaGraphDestroy(graph));
    OK(cudaGraphLaunch(executable, stream));
    OK(cudaGraphLaunch(executable, stream));
    OK(cudaGraphExecDestroy(executable));
    EXPECT(values.get()[0] == 123455);
}

__global__ void use_much_shared(int *out) {
    extern __shared__ int much[];
    much[14999] = 7;
    *out = much[14999];
}

static void errors() {
    void *memory;
    Buffer<int> out(1);
    step<<<1, 2000>>>(nullptr, 0, 0, 0);
    EXPECT(cudaPeekAtLastError() != cudaSuccess && cudaGetLastError() != cudaSuccess);
    EXPECT(cudaMalloc(&memory, size_t(1) << 42) == cudaErrorMemoryAllocation);
    EXPECT(std::string(cudaGetErrorName(cudaGetLastError())) == "cudaErrorMemoryAllocation");
    EXPECT(cudaSetDevice(99) == cudaErrorInvalidDevice && cudaGetLastError() != cudaSuccess);
    use_much_shared<<<1, 1, 60000>>>(out.data);
    EXPECT(cudaGetLastError() == cudaErrorInvalidValue);
    OK(cudaFuncSetAttribute(use_much_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000));
    use_much_shared<<<1, 1, 60000>>>(out.data);
    EXPECT(out.get()[0] == 7);
}

static void device() {
    cudaDeviceProp properties;
    int count, blocks;
    OK(cudaGetDeviceProperties(&properties, 0));
    OK(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, 0));
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, step, 256, 0));
    EXPECT(count == properties.multiProcessorCount &&
           blocks == properties.maxThreadsPerMultiProcessor / 256);
    std::printf("%s: sm_%d%d, %d SMs\n", properties.name, properties.major, properties.minor,
                count);
}

__global__ void say(const char *nothing) {
    printf("%d %5.2f %s %llx %c%% %*u|%-4hd|%g %p\n", -3, 2.5F, "text", 1ULL << 40, 'x', 3, 7U,
           short(-2), 1e-9, nothing);
}

static void printing() {
    say<<<1, 1>>>(nullptr);
}

static void sparse_use_of_much_memory() {
    int *huge;
    int last = 0;
    size_t count = size_t(3) << 30;
    OK(cudaMalloc(&huge, count * sizeof(int)));
    OK(cudaMemset(huge + count - 1, 0, 4));
    step<<<1, 1>>>(huge + count - 1, 1, 1, 9);
    OK(cudaMemcpy(&last, huge + count - 1, 4, cudaMemcpyDeviceToHost));
    EXPECT(last == 9);
    rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    std::printf("%ld KiB at most\n", usage.ru_maxrss);
    OK(cudaFree(huge));
}

MAIN(PROGRAM(kinds_of_memory), PROGRAM(pitched_copies), PROGRAM(symbols),
     PROGRAM(streams_and_events), PROGRAM(ways_to_launch), PROGRAM(errors), PROGRAM(device),
     PROGRAM(printing), PROGRAM(sparse_use_of_much_memory))
