/* The table through which an oracle says what a step on a grid gives. */
#ifndef DC_VERIFIER_JUDGE_GRID_ORACLE_H
#define DC_VERIFIER_JUDGE_GRID_ORACLE_H

#include "verifier/judge/oracle.h"

/* What holds for all cells of a step. */
typedef struct dc_step_limits {
    double growth;    /* a step multiplies the largest error by at most this */
    double roundoff;  /* a kernel's error, as a share of a cell's `size` */
    double underflow; /* and how many of the smallest subnormal it may add to that */
    double flush;     /* how many of the smallest normal it may lose by flushing */
    double doubt;     /* the oracle's own error, as a share of a cell's `slack` */
} dc_step_limits;

/* The field after some step: known bit for bit, or else enclosed. A correct kernel's cell lies
 * within `slack` of the exact one, and high + low within the oracle's doubt. */
typedef struct dc_level {
    dc_array known; /* without data if it is enclosed */
    double *high, *low, *slack;
    uint8_t *tainted; /* a correct kernel may have NaN or infinity here */
    bool has_taint;
    double flush; /* what flushing can add to any slack */
    double floor; /* what underflow can add to the oracle's doubt */
} dc_level;

/* One step. `before` is the level before `now`, and counts only for a wave. */
typedef struct dc_step {
    const dc_problem *problem;
    const dc_step_limits *limits;
    const dc_level *now, *before;
    int64_t number; /* from 0: its row of `source` */
} dc_step;

/* No power of two, or the arrays below would compete for the same lines of the cache. */
enum { DC_STRETCH = 440 };

/* Cells in a row. `size` is the sum of the terms' magnitudes. */
typedef struct dc_stretch {
    int64_t begin;
    int count;
    bool is_zero; /* the oracle found every cell to be exactly +0, without slack */
    _Alignas(64) double high[DC_STRETCH], low[DC_STRETCH], slack[DC_STRETCH], size[DC_STRETCH];
} dc_stretch;

typedef struct dc_norms {
    double l1, l2, max;
} dc_norms;

/* Exact sums of magnitudes and of squares. */
typedef struct dc_norm_sums dc_norm_sums;

/* All of these need the default floating-point mode, and can run on several threads. */
struct dc_grid_oracle {
    dc_step_limits (*limits)(const dc_problem *problem);

    /* Fills in a stretch, which lies in one row and outside the rim. A zero without slack has its
     * right sign. A term that is not finite makes a wave's cell NaN. */
    void (*estimate)(const dc_step *step, dc_stretch *stretch);

    /* In MPFR: the exact results of some cells, `steps` steps on from known levels. Of `terms`,
     * `up`, `down` and their like it says nothing. What takes too much is DC_UNDECIDED. */
    void (*decide)(const dc_step *first, int64_t steps, const int64_t *cells, int64_t count,
                   dc_exact *exact);

    /* NULL when memory runs out. */
    dc_norm_sums *(*norms_open)(void);
    /* Adds a stretch of finite numbers high + low, where |low| is no more than |high|. */
    void (*norms_add)(dc_norm_sums *sums, const double *high, const double *low, int count);
    /* Adds `part` to the sums, and frees it. */
    void (*norms_merge)(dc_norm_sums *sums, dc_norm_sums *part);
    /* Rounds each once, and frees the sums, which may be NULL. */
    dc_norms (*norms_close)(dc_norm_sums *sums);

    const dc_grid_oracle *authority; /* that it is held to, or NULL */
};

#endif
