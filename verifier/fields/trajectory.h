/* A grid's exact course, step by step, with the bound that a correct kernel keeps carried along. */
#ifndef DC_VERIFIER_FIELDS_TRAJECTORY_H
#define DC_VERIFIER_FIELDS_TRAJECTORY_H

#include "verifier/judge/grid_oracle.h"

typedef struct dc_trajectory {
    const dc_problem *problem;
    const dc_grid_oracle *oracle;
    dc_step_limits limits;
    int64_t step;  /* that `now` is after */
    int64_t since; /* the last step after which `now` was known */
    dc_level now, before;
    double largest; /* magnitude in the last enclosed level */
} dc_trajectory;

/* At the problem's inputs, which must outlive it. `limits` may be NULL, to have them worked out. */
dc_trajectory dc_trajectory_start(const dc_problem *problem, const dc_grid_oracle *oracle,
                                  const dc_step_limits *limits);
dc_status dc_trajectory_advance(dc_trajectory *t, dc_error *error);

/* Takes a kernel's outputs of the next step, which it borrows, in place of the exact ones. */
void dc_trajectory_follow(dc_trajectory *t, const dc_arrays *outputs);

/* Frees what only another advance would need. */
void dc_trajectory_settle(dc_trajectory *t);
void dc_trajectory_free(dc_trajectory *t);

/* Whether the next step starts from known bits, so that its bound is that of one step. */
bool dc_trajectory_is_known(const dc_trajectory *t);

dc_step dc_trajectory_step(const dc_trajectory *t);

/* Fills in a span of the next step's field, or with `unchanged` of the present one. */
void dc_trajectory_read(const dc_trajectory *t, bool unchanged, dc_stretch *stretch);

/* How far the oracle's value for a cell of the next step can be from the exact one. */
typedef struct dc_grid_doubt {
    double share, floor;
} dc_grid_doubt;

dc_grid_doubt dc_trajectory_doubt(const dc_trajectory *t);

static inline double dc_doubt_of(dc_grid_doubt doubt, double slack) {
    return slack > 0 ? slack * doubt.share + doubt.floor : 0;
}

/* What flushing subnormals can add to an error in the next step. */
double dc_trajectory_flush(const dc_trajectory *t);

/* Whether a correct kernel may have NaN or infinity in a cell, after the next step or at present.
 */
bool dc_trajectory_tainted(const dc_trajectory *t, bool unchanged, int64_t cell);

/* Whether some legal form may overflow in cell `i` of a stretch. */
bool dc_may_overflow(const dc_trajectory *t, const dc_stretch *s, int i);

#endif
