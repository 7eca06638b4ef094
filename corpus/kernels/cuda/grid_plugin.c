/* The CUDA reference kernels for `stencil` and `wave`. */
#include "corpus/kernels/cuda/entries.h"
#include "corpus/kernels/grid/grid.h"

#define KERNEL(operation, fields, variant, words)                                                  \
    static const dc_kernel operation##_##variant = {.name = "cuda/" #operation "/" #variant,       \
                                                    fields,                                        \
                                                    ON_GPU(grid_##variant),                        \
                                                    .summary = (words)}

KERNEL(stencil, FOR_STENCIL, plain, "a thread for each cell");
KERNEL(stencil, FOR_STENCIL, tiled, "each block loads a tile and its halo into shared memory");
KERNEL(wave, FOR_WAVE, plain, "a thread for each cell");
KERNEL(wave, FOR_WAVE, tiled, "each block loads a tile and its halo into shared memory");

DC_PLUGIN(&stencil_plain, &stencil_tiled, &wave_plain, &wave_tiled)
