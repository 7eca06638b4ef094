/* Programs with one race each that reaches the host, for `explain`. A comment with @ and the
 * program's name marks the line to be named. All start with a launch that varies without harm, and
 * most take their work from a queue. */
#include <cstdio>
#include <cstring>

constexpr int N = 512, TILES = N / 32;

struct Memory {
    float in[N], out[N], list[N], own[TILES], all[TILES], unused, noise;
    int status[TILES], log[N], counters[4], scale, lock, owner;
};

__device__ int lane() {
    return threadIdx.x % 32;
}

/* Which warp gets which tile varies. */
__device__ int next_tile(Memory *m) {
    return __shfl_sync(~0U, lane() ? 0 : atomicAdd(&m->counters[0], 1), 0);
}

#define FOR_EACH_QUEUED(i) for (int i; (i = next_tile(m) * 32 + lane()) < N;)

__global__ void decoys(Memory *m) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    m->in[i] = (i % 3 ? 1.f : 3e4f) / (1 + i * 37 % 101);
    m->log[atomicAdd(&m->counters[1], 1)] = i;
    atomicAdd(&m->scale, i % 2);
    m->unused += i;
}

__global__ void atomic(Memory *m) {
    FOR_EACH_QUEUED(i)
    atomicAdd(&m->out[1], m->in[i] * m->scale); // @atomic @printed
}

__global__ void swap(Memory *m) {
    FOR_EACH_QUEUED(i) {
        int *word = (int *)&m->out[1], seen = *word, expected;
        do {
            expected = seen;
            float sum = __int_as_float(expected) + m->in[i];
            seen = atomicCAS(word, expected, __float_as_int(sum)); // @swap
        } while (seen != expected);
    }
}

__global__ void lost(Memory *m) {
    FOR_EACH_QUEUED(i)
    m->out[lane()] += m->in[i]; // @lost
}

__global__ void barrier(Memory *m) {
    __shared__ float tile[128];
    int t = threadIdx.x;
    tile[t] = 0;
    __syncthreads();
    tile[t] = m->in[blockIdx.x * 128 + t];        // @barrier-rival
    m->out[blockIdx.x * 128 + t] = tile[127 - t]; // @barrier
}

__global__ void look_back(Memory *m) {
    volatile Memory *v = m;
    FOR_EACH_QUEUED(i) {
        int tile = i / 32, status = 0;
        float own = m->in[i], before = 0;
        for (int distance = 16; distance; distance /= 2)
            own += __shfl_xor_sync(~0U, own, distance);
        if (lane())
            continue;
        v->own[tile] = own;
        v->status[tile] = 1;
        for (int other = tile - 1; other >= 0 && status != 2; other--) {
            do
                status = v->status[other]; // @look_back
            while (!status);
            before += status == 2 ? v->all[other] : v->own[other];
        }
        v->all[tile] = m->out[tile] = before + own;
        v->status[tile] = 2; // @look_back-rival
    }
}

__global__ void compact(Memory *m, float *to) {
    FOR_EACH_QUEUED(i)
    to[atomicAdd(&m->counters[2], 1)] = m->in[i]; // @compact @later_sum @managed
}

__global__ void sum_list(Memory *m) {
    float sum = 0;
    for (int i = 0; i < N; i++)
        sum += m->list[i];
    m->out[0] = sum;
}

/* The second stage's atomics have one term each, so their order is harmless. */
__global__ void two_stages(Memory *m) {
    __shared__ float sum;
    if (!threadIdx.x)
        sum = 0;
    __syncthreads();
    atomicAdd(&sum, m->in[blockIdx.x * 128 + threadIdx.x]); // @two_stages
    __syncthreads();
    if (!threadIdx.x)
        atomicAdd(&m->out[blockIdx.x], sum);
}

__global__ void last_writer(Memory *m) {
    FOR_EACH_QUEUED(i)
    if (!lane())
        m->out[0] = m->in[i]; // @last_writer
}

/* Only a branch carries the difference. */
__global__ void winner(Memory *m) {
    if (!lane() && atomicCAS(&m->owner, 0, 1) == 0) // @winner
        m->out[0] = blockIdx.x * 128 + threadIdx.x;
}

__global__ void locked(Memory *m) {
    volatile float *sum = m->out;
    FOR_EACH_QUEUED(i) {
        if (lane())
            continue;
        while (atomicCAS(&m->lock, 0, 1))
            continue;
        *sum = *sum + m->in[i]; // @locked
        atomicExch(&m->lock, 0);
    }
}

__global__ void produce(Memory *m) {
    m->list[threadIdx.x] = m->in[threadIdx.x]; // @streams-rival
}

__global__ void consume(Memory *m) {
    m->out[threadIdx.x] = 2 * m->list[threadIdx.x]; // @streams
}

__global__ void print(Memory *m) {
    printf("%.9g\n", m->out[1]);
}

__global__ void timed(Memory *m) {
    FOR_EACH_QUEUED(i)
    m->out[i] = clock64(); // @timed
}

/* It runs more instructions than a trace holds. */
__global__ void endless(Memory *m) {
    float x = m->in[threadIdx.x];
    for (int i = 0; i < 1 << 17; i++)
        x = x * x + 0.001f * (i % 7 + threadIdx.x * threadIdx.x % 5);
    atomicAdd(m->out, x < 1 ? x : m->in[threadIdx.x]);
}

static void launch(const char *name, Memory *m) {
    const struct {
        const char *name;
        void (*kernel)(Memory *);
    } plain[] = {{"atomic", atomic}, {"printed", atomic},  {"swap", swap},
                 {"lost", lost},     {"barrier", barrier}, {"look_back", look_back},
                 {"winner", winner}, {"locked", locked},   {"two_stages", two_stages},
                 {"timed", timed},   {"endless", endless}, {"last_writer", last_writer}};
    for (auto &program : plain)
        if (!strcmp(name, program.name))
            program.kernel<<<4, 128>>>(m);
    if (!strcmp(name, "compact"))
        compact<<<4, 128>>>(m, m->out);
    if (float *managed; !strcmp(name, "managed") && !cudaMallocManaged(&managed, sizeof m->out))
        compact<<<4, 128>>>(m, managed);
    if (!strcmp(name, "later_sum")) {
        compact<<<4, 128>>>(m, m->list);
        sum_list<<<1, 1>>>(m);
    }
    if (!strcmp(name, "streams")) {
        cudaStream_t streams[2];
        for (auto &stream : streams)
            cudaStreamCreate(&stream);
        produce<<<1, 128, 0, streams[0]>>>(m);
        consume<<<1, 128, 0, streams[1]>>>(m);
    }
}

/* races NAME [FILE]. The file gets `out`, as a .npy. */
int main(int count, char **words) {
    static float out[N];
    Memory *m;
    cudaMalloc(&m, sizeof *m);
    cudaMemset(m, 0, sizeof *m);
    decoys<<<4, 128>>>(m);
    launch(words[1], m);
    if (!strcmp(words[1], "printed"))
        print<<<1, 1>>>(m);
    else
        cudaMemcpy(out, m->out, sizeof out, cudaMemcpyDeviceToHost);
    if (FILE *file = count > 2 ? fopen(words[2], "w") : nullptr) {
        fprintf(file, "\x93NUMPY\1%c%c%c%-117s\n", 0, 118, 0,
                "{'descr': '<f4', 'fortran_order': False, 'shape': (512,), }");
        fwrite(out, sizeof out, 1, file);
    }
    return cudaDeviceSynchronize();
}
