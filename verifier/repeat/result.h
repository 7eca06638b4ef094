/* All that checking one case found: what the store keeps of it. */
#ifndef DC_VERIFIER_REPEAT_RESULT_H
#define DC_VERIFIER_REPEAT_RESULT_H

#include "verifier/fields/contrast.h"
#include "verifier/history/fingerprint.h"
#include "verifier/judge/agreement.h"
#include "verifier/judge/difference.h"
#include "verifier/repeat/divergence.h"
#include "verifier/repeat/executor.h"

typedef enum dc_verdict {
    DC_PASS,
    DC_FAIL,
    DC_SKIP,
    DC_INCONCLUSIVE,
    DC_ALLOWED, /* of a check only */
    DC_XFAIL,   /* these three of a case only */
    DC_XPASS,
    DC_ERROR
} dc_verdict;

extern const char *const dc_verdict_names[];

/* One check, over all the repetitions, controls and probes of a case. */
typedef struct dc_finding {
    bool held, violated, undecided; /* anywhere */
    dc_verdict verdict;
    char detail[1000];
    char seen_in[240]; /* the problem and the repetition that first violated it */
    dc_witness witness;
    dc_diagnosis diagnosis;
} dc_finding;

typedef struct dc_pattern {
    dc_hash hash;
    int64_t count;
    dc_repetition first;
    int last_configuration;
    double max_ulp;
    int64_t histogram[DC_ULP_BINS];
    int kept;
    dc_witness elements[DC_WORST_KEPT + DC_VARYING_KEPT];
    dc_arrays *outputs; /* NULL past the size that is stored */

    /* Against the first pattern. */
    int64_t differing;   /* elements */
    dc_witness apart;    /* the one that differs most */
    uint64_t first_bits; /* what the first pattern has there */
    double ulps_apart;
} dc_pattern;

typedef struct dc_configuration {
    int workers;
    const char *model;
    int64_t seeded_reps;
    int64_t free_reps;
    int64_t patterns;
    dc_fingerprint fingerprint;
} dc_configuration;

/* What a column of a collective is kept to show. */
typedef enum dc_example_kind {
    DC_EXAMPLE_DISAGREEMENT, /* PEs differ, on terms without a NaN */
    DC_EXAMPLE_SPLIT,        /* they differ on a NaN */
    DC_EXAMPLE_PROPAGATED,
    DC_EXAMPLE_IGNORED,
    DC_EXAMPLE_GARBLED,
    DC_EXAMPLE_KINDS
} dc_example_kind;

extern const char *const dc_example_names[];

typedef struct dc_result {
    dc_verdict verdict;
    char reason[1100]; /* of a skip, an error, a crash or an expected failure */
    const char *link;
    dc_diagnosis diagnosis;
    dc_finding findings[DC_CHECKS];
    char notes[1000]; /* lines */

    int configuration_count;
    dc_configuration configurations[DC_MAX_CONFIGURATIONS];
    int64_t pattern_count;
    dc_pattern *patterns;

    /* Of the case's own input. A measure that does not apply is NaN. */
    dc_witness worst;
    double max_ulp;
    double max_share;
    double strength;    /* the share of runs that may differ after a `repeatable` pass */
    bool order_matters; /* some order of the terms could have given other bits */
    int64_t exact_zeros;
    int64_t missed_zeros;
    const char *nan_behaviour;
    dc_curves curves;
    dc_drift drift; /* on a grid */

    /* Of a collective, over the input and its probes. */
    double pe_spread; /* the most ulps between two PEs' results */
    dc_example examples[DC_EXAMPLE_KINDS];
    dc_launch launch;

    dc_contrast contrasts[DC_CONTRASTS]; /* on a grid */
    dc_divergence divergence;            /* of a whole program */
} dc_result;

/* A skipped case with no findings. */
void dc_result_start(dc_result *result);
void dc_result_free(dc_result *result);

/* Copies the names of its outputs into a pool. A kernel's own names last only as long as its
 * executor. */
dc_status dc_result_keep_names(dc_result *result, dc_pool *pool, dc_error *error);

/* The gravest of the checks with this verdict, or NULL. */
const dc_finding *dc_gravest_finding(const dc_result *result, dc_verdict verdict);

/* The repetitions of the first configuration, and the most patterns in any. */
int64_t dc_result_reps(const dc_result *result);
int64_t dc_result_patterns(const dc_result *result);

#endif
