/* The gate on cliffs: a climb in time along an axis that the growth of the work does not explain.
 */
#ifndef DC_VERIFIER_TIMING_CLIFFS_H
#define DC_VERIFIER_TIMING_CLIFFS_H

#include "verifier/timing/points.h"

/* Adds a finding for the steepest climb among points that differ only on `axis`, if there is one.
 */
dc_status dc_find_cliff(dc_timing *timing, const dc_items *curve, const char *axis,
                        dc_error *error);

#endif
