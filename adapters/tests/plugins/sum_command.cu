/* `sum_command VALUES OUT [past]`: an f32 sum by atomics, as a command. `past` reads one too many.
 */
#include <cstdio>
#include <vector>

__global__ void add_all(const float *values, int count, float *total) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        atomicAdd(total, values[i]);
}

int main(int argc, char **argv) {
    std::vector<float> values(4096);
    FILE *file = fopen(argv[1], "rb");
    fseek(file, 128, SEEK_SET);
    int count = (int)fread(values.data(), sizeof(float), values.size(), file);
    float *on_device, *total;
    cudaMalloc(&on_device, count * sizeof(float));
    cudaMallocManaged(&total, sizeof(float));
    cudaMemcpy(on_device, values.data(), count * sizeof(float), cudaMemcpyHostToDevice);
    *total = 0;
    add_all<<<count / 32 + 1, 32>>>(on_device, count + (argc > 3), total);
    cudaDeviceSynchronize();
    file = fopen(argv[2], "wb");
    fprintf(file, "\x93NUMPY%c%c%c%c%-117s\n", 1, 0, 118, 0,
            "{'descr': '<f4', 'fortran_order': False, 'shape': ()}");
    fwrite(total, sizeof(float), 1, file);
    return fclose(file);
}
