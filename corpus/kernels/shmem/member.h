/* One PE's side of an allreduce, and the steps that the algorithms share. Ranks are within the
 * team. Partial results travel at the accumulator's width, and are rounded once at the end. */
#ifndef DC_CORPUS_KERNELS_SHMEM_MEMBER_H
#define DC_CORPUS_KERNELS_SHMEM_MEMBER_H

#include "corpus/kernels/cpu/kernels.h"

/* Enough for two words in each round of a halving and a doubling over 1,024 PEs. */
enum { SIGNALS = 48 };

typedef struct member {
    const dc_pe *pe;
    reducer r;
    int rank, size;
    int64_t n;
    /* In symmetric scratch. */
    uint64_t *signals; /* SIGNALS of them, and then one for each PE */
    uint64_t *partial, *inbox;
} member;

/* A kernel's `workspace_bytes`, and its `run` for the dc_pe_body in its `data`. */
size_t scratch_bytes(const dc_call *call);
const char *run_on_pes(dc_call *call);

#define ALLREDUCE(variant, body)                                                                   \
    .name = "shmem/allreduce/" variant, .op = "allreduce", .handles = DC_PE_HANDLES,               \
    .data = &(const dc_pe_body){body}, .workspace_bytes = scratch_bytes, .run = run_on_pes

/* Loads the PE's source into `partial`, clears its signals, and waits for the others to do so. */
member join(const dc_pe *pe);

/* Rounds `partial` into `dest`, and waits until no PE needs this one's scratch. */
void leave(const member *m);

int pe_of(const member *m, int rank);

/* Copies columns of another rank's `partial` to the same place in `into`. */
void fetch(const member *m, uint64_t *into, range columns, int rank);

/* Combines what was fetched into `inbox` with `partial`. With the lower rank's on the left, two PEs
 * that swap get the same bits, whatever the operator makes of its operands' order. */
void merge_inbox(const member *m, range columns, int rank);

/* The two in one. */
void absorb(const member *m, range columns, int rank);

void tell(const member *m, int signal, int rank);
void await(const member *m, int signal, uint64_t count);

static inline range all_columns(const member *m) {
    return (range){0, m->n};
}

extern const dc_kernel linear, tree, recursive_doubling, ring, rabenseifner, arrival, exact;

#endif
