#include "adapters/sim/machine/rows.h"

#include <sys/mman.h>

enum { CACHE_LINE = 64, CHUNK = 32 << 20 };

/* Warps take turns on rows that lie far apart, which huge pages make cheaper. */
static char *new_zeros(size_t bytes) {
    static char *next;
    static size_t left;
    if (bytes > left) {
        left = bytes > CHUNK ? bytes : CHUNK;
        next = mmap(NULL, left, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (next == MAP_FAILED)
            sim_lacks("out of memory: %zu more bytes were needed", left);
        madvise(next, left, MADV_HUGEPAGE);
    }
    left -= bytes;
    next += bytes;
    return next - bytes;
}

/* The lanes lie together and the taints after them all, so that a warp which meets no unwritten
 * memory never has those in its cache. */
void *sim_new_rows(size_t header, int count) {
    size_t words = (size_t)count * SIM_LANES;
    size_t front =
        (header + sizeof(sim_row) * (size_t)count + CACHE_LINE - 1) & -(size_t)CACHE_LINE;
    char *memory = new_zeros(front + 2 * sizeof(uint64_t) * words);
    sim_row *rows = (sim_row *)(memory + header);
    for (size_t i = 0; i < (size_t)count; i++)
        rows[i] = (sim_row){.lane = (uint64_t *)(memory + front) + i * SIM_LANES,
                            .taints_at = (uint32_t)words};
    return memory;
}
