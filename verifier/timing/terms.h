/* What a selection says about timing, and where a case lies on its axes. */
#ifndef DC_VERIFIER_TIMING_TERMS_H
#define DC_VERIFIER_TIMING_TERMS_H

#include "verifier/base/pool.h"

#include <detcheck/base/settings.h>

typedef enum dc_gate { DC_CLIFF, DC_SCALING, DC_REGRESSION, DC_GATES } dc_gate;
extern const char *const dc_gate_names[];

/* How a grid is divided among workers. */
typedef enum dc_split_kind { DC_SLABS = 1, DC_BOXES } dc_split_kind;

/* One layer. In a zeroed one, nothing is said. */
typedef struct dc_timing_terms {
    const char *weak;   /* the setting that grows with the workers */
    const char *metric; /* a regular expression */
    dc_split_kind split;
    double thresholds[DC_GATES];
    uint32_t allowed, required; /* sets of gates */
    bool has_warmup;
    int64_t warmup;
} dc_timing_terms;

#define DC_TIMING_KEYS                                                                             \
    "weak", "metric", "split", "warmup", "max-cliff", "min-efficiency", "min-ratio"

/* `key` is one of those. */
dc_status dc_timing_terms_set(dc_pool *pool, dc_timing_terms *terms, const char *key,
                              const char *value, dc_error *error);

dc_timing_terms dc_timing_terms_over(dc_timing_terms under, const dc_timing_terms *over);

/* The one that was given, or the default. */
double dc_threshold(const dc_timing_terms *terms, dc_gate gate);

/* What the cases of one combination of a selection's axes share. */
typedef struct dc_station {
    dc_timing_terms terms;
    int64_t reps; /* as the selection had them, or 0 */
    bool has_workers;
    const char *family;      /* the input before the axes changed it */
    const char *axis;        /* the first, or NULL */
    dc_settings coordinates; /* without `workers` */
} dc_station;

#endif
