/* Prints what it was built for and its arguments, and exits with the first. */
#include <cstdio>
#include <cstdlib>

__device__ int answer = 42;

__global__ void report(int *out) {
#ifdef __CUDA_ARCH__
    out[0] = __CUDA_ARCH__;
#endif
    out[1] = answer;
}

int main(int argc, char **argv) {
    int *device;
    int host[2] = {};
    cudaMalloc(&device, sizeof host);
    report<<<1, 1>>>(device);
    cudaMemcpy(host, device, sizeof host, cudaMemcpyDeviceToHost);
    std::printf("built for %d: %d", host[0], host[1]);
    for (int i = 2; i < argc; i++)
        std::printf(" %s", argv[i]);
    std::printf("\n");
    return argc > 1 ? std::atoi(argv[1]) : 0;
}
