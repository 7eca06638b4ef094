/* The exact sum of a block of values, in vectors. */
#ifndef DC_ORACLES_FAST_LANES_H
#define DC_ORACLES_FAST_LANES_H

#include "oracles/grids.h"

#include <detcheck/base/dtype.h>

/* A block stays in the first cache for a second pass. */
enum { DC_BLOCK = 2048, DC_MOST_LEVELS = 4 };

typedef enum dc_block_kind {
    DC_SPLIT_UP, /* the block is filled in */
    DC_WIDE,     /* of doubles, all normal or zero, and at least 2^54 apart; only `least` is set */
    DC_IRREGULAR /* nothing is set */
} dc_block_kind;

typedef struct dc_block {
    int levels; /* may be 0 if all values are zero */
    /* The magnitudes of the positive values add up to the first side's levels, exactly. */
    double sides[2][DC_MOST_LEVELS];
    int grain, least; /* as in a dc_exact */
} dc_block;

/* The levels that suited the last block: how many, and the exponent of the first. Starts zeroed. */
typedef struct dc_ladder {
    int levels, top;
} dc_ladder;

/* Sums of one block each, on two levels, side by side. */
enum { DC_SUMS_AT_ONCE = 32 };
typedef struct dc_short_sums {
    double sides[2][2][DC_SUMS_AT_ONCE];
    /* As in a dc_exact. The value is 0 wherever rounding is not plain. */
    double value[DC_SUMS_AT_ONCE], residual[DC_SUMS_AT_ONCE], reach[2][DC_SUMS_AT_ONCE];
} dc_short_sums;

/* All need the default floating-point mode. The first two take 1 to DC_BLOCK values. */
typedef struct dc_lanes {
    const char *name;
    /* No value has more than `precision` significant bits. */
    dc_block_kind (*floats)(const float *values, int count, int precision, dc_ladder *ladder,
                            dc_block *block);
    dc_block_kind (*doubles)(const double *values, int count, dc_ladder *ladder, dc_block *block);
    /* From the sides of the first `count`. It reads those of up to seven more. */
    void (*round)(const dc_type *type, int count, dc_short_sums *sums);
    dc_grid_estimator *estimate; /* for a grid */
} dc_lanes;

extern const dc_lanes dc_portable_lanes, dc_avx2_lanes, dc_avx512_lanes;

/* Those that this machine can run, the fastest first. Past the last, NULL. */
const dc_lanes *dc_usable_lanes(int number);

#endif
