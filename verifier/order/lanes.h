/* Blocks of interleaved lanes, as vector units and the threads of a GPU form them. */
#ifndef DC_VERIFIER_ORDER_LANES_H
#define DC_VERIFIER_ORDER_LANES_H

#include "verifier/order/probe.h"

/* The lanes take `width` terms each in turn, over the first `length` terms. */
typedef struct dc_lanes {
    int32_t count, width, length;
} dc_lanes;

/* Guesses at the lanes of a given width at the start of `terms`, trying `likely` of them first.
 * Their count is 0 if there seem to be none. With `checks`, the first lane must be a subtree. */
dc_lanes dc_find_lanes(dc_probe *probe, dc_terms terms, int32_t width, int32_t likely, bool checks);

/* `room` has space for the terms of the first lane. */
dc_terms dc_lane_terms(dc_terms terms, dc_lanes lanes, int32_t lane, int32_t *room);

#endif
