/* The two things that a bisection can measure, as the functions of a bench. */
#ifndef DC_ADAPTERS_BISECT_GAUGES_H
#define DC_ADAPTERS_BISECT_GAUGES_H

#include "adapters/bisect/history.h"
#include "adapters/bisect/trees.h"
#include "adapters/exec/piece.h"
#include "adapters/programs/metric.h"
#include "verifier/bisect/pace.h"

/* The bench's `user`. */
typedef struct dc_gauges {
    const dc_request *request;
    dc_history history;
    dc_trees trees;
    dc_metric metric;
    dc_pacer pacer;
    dc_filter filter;
    const dc_items *line; /* from the good commit to the bad one */
    bool has_output;      /* some run left more than white space and NaNs */
} dc_gauges;

/* times.c. The first is a pacer's `sample`. */
dc_status dc_sample_time(void *user, dc_commit *commit, double *time, dc_error *error);
dc_status dc_prepare_time(void *user, dc_commit *commit, dc_error *error);
dc_status dc_compare_times(void *user, dc_commit *before, dc_commit *after, bool thorough,
                           dc_shift *shift, dc_error *error);

/* bits.c */
dc_status dc_prepare_bits(void *user, dc_commit *commit, dc_error *error);
dc_status dc_compare_bits(void *user, dc_commit *before, dc_commit *after, bool thorough,
                          dc_shift *shift, dc_error *error);

#endif
