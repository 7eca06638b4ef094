/* What `time` measures: points, each a case on so many workers, and the findings about them. */
#ifndef DC_VERIFIER_TIMING_POINTS_H
#define DC_VERIFIER_TIMING_POINTS_H

#include "verifier/base/index.h"
#include "verifier/repeat/result.h"
#include "verifier/timing/statistics.h"

typedef struct dc_samples {
    double *values;
    int64_t count;
} dc_samples;

typedef struct dc_timed {
    int number;
    const dc_case *c;
    int workers;
    bool is_rival;          /* it is what --against names */
    struct dc_timed *rival; /* the one of those that it is set against, or NULL */
    dc_samples earlier;     /* a baseline's */
    const char *no_earlier; /* why they cannot be used, or NULL */

    dc_verdict verdict; /* DC_PASS while it can be timed */
    const char *reason;
    int heat; /* points of one heat take turns, so their samples are pairs */
    dc_samples samples;
    dc_counts counts;
    bool varies;     /* its timed calls gave several patterns */
    double elements; /* of its input, times the steps; NaN if there is no operation */
    double work;     /* the same, or those of its output if they are more */
    double surface;  /* cells beside a seam for each cell, or NaN */

    /* Worked out from the samples. What does not apply is NaN. */
    dc_estimate estimate;
    double speedup, efficiency;
    double cost; /* its time over that of `fastest` */
    const struct dc_timed *fastest;
    int curve;
    const char *axis; /* of its curve, or NULL */
} dc_timed;

typedef struct dc_timing_finding {
    dc_gate gate;
    dc_verdict verdict;
    const dc_timed *point, *base; /* the second is NULL for a baseline */
    const char *axis;
    dc_ratio value; /* a ratio of times, or for scaling an efficiency */
    double threshold;
    bool settled;
    char detail[400]; /* ends with the value; of a cliff or scaling, a remark may follow a "; " */
} dc_timing_finding;

typedef struct dc_timing {
    dc_pool pool;
    dc_items points, findings;
    bool has_gate; /* for regressions: --against or --baseline */
    int cores;
    /* For each worker count: samples of the efficiency that the machine gives pure arithmetic. */
    dc_samples offered[DC_MAX_WORKERS + 1];
} dc_timing;

void dc_timing_free(dc_timing *timing);

dc_status dc_samples_add(dc_samples *samples, double value, dc_error *error);

/* Adds a point for each of a case's worker counts. */
dc_status dc_timing_add_case(dc_timing *timing, const dc_case *c, bool is_rival, dc_error *error);

/* The simulated GPU gives counts in place of time. */
static inline bool dc_is_counted(const dc_timed *point) {
    return strcmp(point->c->site.device, "sim") == 0;
}

/* What a key leaves out, besides one axis. */
enum { DC_ANY_KERNEL = 1, DC_ANY_SIDE = 2, DC_ANY_AXIS = 4 };

/* Equal for points that differ only along `axis`, which may be "workers" or NULL. */
dc_hash dc_point_key(const dc_timed *point, const char *axis, unsigned any);

/* Adds it to the list in `sets` that `index` has for the key, or to a new one at their end. */
dc_status dc_sort_point(dc_pool *pool, dc_index *index, dc_items *sets, dc_hash key,
                        dc_timed *point, dc_error *error);

/* Its place on an axis. */
dc_short_text dc_coordinate(const dc_timed *point, const char *axis);

/* That place as a size, such as 1e6, 64k, 2GiB, 2^20 or 100x100. 0 if it starts with no number. */
double dc_size_on_axis(const dc_timed *point, const char *axis);

/* Fills in `elements`, `work` and `surface`. */
void dc_size_up(dc_timed *point, const dc_problem *problem);

#endif
