/* Where the marked cells of a grid lie: their extent, and how near they are to seams and edges. */
#ifndef DC_VERIFIER_FIELDS_REGION_H
#define DC_VERIFIER_FIELDS_REGION_H

#include "verifier/operations/grid.h"

#include <detcheck/base/error.h>

typedef struct dc_region {
    int64_t cells, total;
    dc_short_text first;  /* in C order: "12,5,7" */
    dc_short_text extent; /* "11..13,2..9,7" */
    int64_t in_rim, near_edge;

    dc_short_text partition; /* empty if none is known */
    int64_t on_seams;        /* within the reach of one */
    int64_t farthest;        /* from a seam, where 1 is beside it */
    double band;             /* the share of the grid that lies no farther than that */
} dc_region;

/* A cell is marked if its byte is not 0. Reaches are `steps` times the grid's radius. */
dc_region dc_region_of(const dc_grid *grid, const uint8_t *marks, int64_t steps);

/* Measures a region against a partition: for each axis a number of even parts, or their sizes, as
 * in "2x100+121+121x1". Axes that it leaves out are whole. With NULL marks, only checks it. */
dc_status dc_region_seams(const dc_grid *grid, const uint8_t *marks, int64_t steps,
                          const char *partition, dc_region *region, dc_error *error);

/* The same for the even partition into so many parts whose seams hold all of the region most
 * closely, if there is one. */
dc_status dc_region_find_seams(const dc_grid *grid, const uint8_t *marks, int64_t steps, int parts,
                               dc_region *region, dc_error *error);

enum { DC_SEAMS_KEPT = 32 };

/* On each axis, the cells that the first seams lie before. */
typedef struct dc_seams {
    int count[DC_AXES]; /* of all */
    int64_t before[DC_AXES][DC_SEAMS_KEPT];
} dc_seams;

dc_status dc_seams_of(const dc_grid *grid, const char *partition, dc_seams *seams, dc_error *error);

typedef struct dc_region_words {
    char text[520];
} dc_region_words;

/* "412 of 13824 cells, first at 11,2,2, within ...; all lie within 2 cells of a seam ..." */
dc_region_words dc_region_text(const dc_region *region);

#endif
