/* The parts of the oracle for `stencil` and `wave`. */
#ifndef DC_ORACLES_GRIDS_H
#define DC_ORACLES_GRIDS_H

#include "verifier/judge/grid_oracle.h"

extern const dc_grid_oracle dc_grids;

void dc_grid_estimate(const dc_step *step, dc_stretch *stretch);
void dc_grid_decide(const dc_step *first, int64_t steps, const int64_t *cells, int64_t count,
                    dc_exact *exact);

dc_norm_sums *dc_norms_open(void);
void dc_norms_add(dc_norm_sums *sums, const double *high, const double *low, int count);
dc_norms dc_norms_close(dc_norm_sums *sums);

#endif
