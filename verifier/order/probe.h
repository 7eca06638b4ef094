/* Questions to a kernel about one group. Huge terms that cancel absorb every small term in the
 * least subtree that holds them all, and no other. So the result is the weight of the small terms
 * outside that subtree. Terms that a question leaves out are zero, which changes no sum. */
#ifndef DC_VERIFIER_ORDER_PROBE_H
#define DC_VERIFIER_ORDER_PROBE_H

#include "verifier/order/tree.h"
#include "verifier/study/study.h"

#include <detcheck/base/random.h>

/* An element of `out`, and the circumstances in which it is computed. */
typedef struct dc_view {
    int64_t group;
    dc_repetition repetition;
} dc_view;

typedef enum dc_halt {
    DC_GOING,
    DC_HALT_SPENT,   /* calls or time */
    DC_HALT_ERRATIC, /* the answers fit no tree */
    DC_HALT_ENDED,   /* the kernel did not return */
    DC_HALT_MEMORY
} dc_halt;

/* Some of a probe's terms, in rising order. */
typedef struct dc_terms {
    const int32_t *at;
    int32_t count;
} dc_terms;

typedef struct dc_probe {
    dc_study *study;
    const dc_problem *problem;
    dc_view view;
    int64_t last_call; /* by the study's count */
    double deadline;
    dc_halt halt; /* once set, no call is made and every answer is "no" */
    uint64_t draws;

    double huge, unit;
    int64_t capacity; /* the units that a result can count */

    /* Set by dc_probe_select. */
    dc_pool pool;
    dc_terms all;
    const int64_t *places; /* of the terms in the group */
    double *values;        /* for the next call */
    bool *inside;          /* for each of the terms that a question names */
    int32_t *spare;
} dc_probe;

/* Takes `count` terms, spread evenly over the group, and frees what the pool held. */
bool dc_probe_select(dc_probe *probe, int32_t count);

/* Memory from the probe's pool. Halts the probe if there is none. */
void *dc_probe_new(dc_probe *probe, int64_t count, size_t bytes);

dc_draw dc_probe_draw(dc_probe *probe);

/* Of a mean; otherwise 0. */
int64_t dc_probe_divisor(const dc_probe *probe);

/* Calls the kernel on `probe->values`. */
bool dc_probe_call(dc_probe *probe, uint64_t *bits);

/* Finds a huge value and a unit that suit the data type and the accumulator. False if the kernel
 * cannot even count units. */
bool dc_probe_calibrate(dc_probe *probe);

/* Each of the questions below is about the huge terms that these have set, and clears them. */
void dc_set_pair(dc_probe *probe, int32_t a, int32_t b);
void dc_set_spread(dc_probe *probe, dc_terms among);

/* The `end` for which they absorb terms.at[from] ... terms.at[end - 1] and no others, or 0. */
int32_t dc_absorbed_stretch(dc_probe *probe, dc_terms terms, int32_t from);

/* Whether they absorb just the terms that `probe->inside` marks. */
bool dc_absorbs_inside(dc_probe *probe, dc_terms terms);

/* Marks those that they absorb in `probe->inside`, and returns their number, the huge ones
 * included. */
int32_t dc_mark_absorbed(dc_probe *probe, dc_terms terms);

/* Tests a tree of all the terms by its subtrees of several sizes, in two questions for each. */
bool dc_subtrees_hold(dc_probe *probe, const dc_nodes *nodes, int levels);

static inline dc_terms dc_terms_between(dc_terms terms, int32_t from, int32_t end) {
    return (dc_terms){terms.at + from, end - from};
}

#endif
