/* A coarse map of a field's errors. A tile keeps the largest among its cells. A grid of three axes
 * has three views, each through the whole of one axis. */
#ifndef DC_VERIFIER_PLOTS_MAP_H
#define DC_VERIFIER_PLOTS_MAP_H

#include "verifier/fields/region.h"

enum { DC_MAP_TILES = 48 * 48 };

/* A zeroed one is absent. */
typedef struct dc_error_map {
    int rank;
    int64_t shape[DC_AXES];
    int64_t span[DC_AXES]; /* of a tile, in cells; the last may have fewer */
    bool of_probe;         /* and not of the case's own input */
    dc_seams seams;
    /* Letter k, from 'a' as 0, stands for an error below 2^(top - k * step) and, but for 'z', not
     * below the next letter's. A capital has a marked cell. '.' is no error, '?' none in a marked
     * cell, and '!' one that is not finite. The views follow each other, each in C order. */
    int top, step;
    char tiles[DC_MAP_TILES + 1];
} dc_error_map;

typedef struct dc_mapping {
    const dc_grid *grid;
    const uint8_t *marks;
    int64_t span[DC_AXES], count[DC_AXES];
    double largest[DC_MAP_TILES];
    bool marked[DC_MAP_TILES];
} dc_mapping;

/* `marks` has a byte for each cell, or is NULL. */
void dc_mapping_start(dc_mapping *mapping, const dc_grid *grid, const uint8_t *marks);

/* Takes the errors of consecutive cells. NaN counts as infinite. */
void dc_mapping_add(dc_mapping *mapping, int64_t first, const double *errors, int count);

/* Takes the errors that another mapping of the same grid has taken. */
void dc_mapping_merge(dc_mapping *mapping, const dc_mapping *part);

/* Leaves the map without seams. */
void dc_mapping_finish(const dc_mapping *mapping, dc_error_map *map);

#endif
