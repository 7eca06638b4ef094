/* The ways in which a problem is long, and how to take a stretch out of each. */
#ifndef DC_VERIFIER_SHRINK_EXTENTS_H
#define DC_VERIFIER_SHRINK_EXTENTS_H

#include "verifier/shrink/sample.h"

typedef enum dc_extent_kind {
    DC_ALONG_AXIS, /* of an array, and of those that must keep its length */
    DC_GROUPS,     /* segments, runs or targets, with their values */
    DC_BORDERS,    /* between those, which then merge */
    DC_RINGS,      /* of a stencil's weights on an axis, from the outside */
    DC_SOURCES     /* of a wave */
} dc_extent_kind;

typedef struct dc_extent {
    dc_extent_kind kind;
    int array, axis;
} dc_extent;

enum { DC_MAX_EXTENTS = DC_MAX_ARRAYS * DC_MAX_RANK };

/* Lists them, the one to cut first before the others, and returns their number. */
int dc_list_extents(const dc_problem *problem, dc_extent extents[DC_MAX_EXTENTS]);

int64_t dc_extent_length(const dc_problem *problem, dc_extent extent);

/* Takes [from, to) out of a draft of the problem. The caller frees the draft's arrays, also after a
 * failure. */
dc_status dc_extent_cut(const dc_problem *problem, dc_extent extent, int64_t from, int64_t to,
                        dc_draft *draft, dc_error *error);

#endif
