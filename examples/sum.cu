/* A whole CUDA program for the simulated GPU. Its atomics make the sum vary:
 *
 *     nvcc -O2 -arch=sm_90 -cudart shared -lineinfo sum.cu -o sum
 *     detcheck exec --device sim -- ./sum
 */
#include <cstdio>

__global__ void fill(float *values) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    values[i] = 1.0f / (1 + i % 97);
}

__global__ void add_up(const float *values, float *sum) {
    atomicAdd(sum, values[blockIdx.x * blockDim.x + threadIdx.x]);
}

int main() {
    const int blocks = 32, threads = 128;
    float *values, *sum, result = 0;
    cudaMalloc(&values, blocks * threads * sizeof *values);
    cudaMalloc(&sum, sizeof *sum);
    cudaMemset(sum, 0, sizeof *sum);
    fill<<<blocks, threads>>>(values);
    add_up<<<blocks, threads>>>(values, sum);
    cudaMemcpy(&result, sum, sizeof result, cudaMemcpyDeviceToHost);
    printf("sum %.9g\n", result);
    return cudaGetLastError() != cudaSuccess;
}
