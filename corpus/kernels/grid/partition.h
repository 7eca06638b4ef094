/* A grid split over PEs. Each keeps its own box, with a halo around it, in symmetric scratch. */
#ifndef DC_CORPUS_KERNELS_GRID_PARTITION_H
#define DC_CORPUS_KERNELS_GRID_PARTITION_H

#include "corpus/kernels/grid/update.h"

typedef struct part {
    const dc_pe *pe;
    grid g;
    int32_t parts[3];
    int64_t from[3], to[3]; /* its own cells; it may have none */
    int64_t shape[3];       /* of a local field, the same on every PE */
    char *now, *next;
} part;

/* How a PE fills its halo, before each step. */
typedef void exchange(part *p);

typedef struct scheme {
    bool boxes; /* or else slabs, along the first axis */
    exchange *fill_halo;
} scheme;

size_t partition_bytes(const dc_call *call);
const char *run_partitioned(dc_call *call);

#define PARTITIONED(boxes, fill_halo)                                                              \
    .data = &(const scheme){boxes, fill_halo}, .run = run_partitioned,                             \
    .workspace_bytes = partition_bytes

/* Gets the halo, as far as `depth`, from the same place as `field` on the PEs that own it: these
 * can lie beyond the next one. `shift` moves what is read along the first axis that is split. */
void get_halo(part *p, const char *field, int64_t depth, int64_t shift);

#endif
