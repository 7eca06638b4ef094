/* The parts of the oracles for `stencil` and `wave`. */
#ifndef DC_ORACLES_GRIDS_H
#define DC_ORACLES_GRIDS_H

#include "verifier/judge/grid_oracle.h"

/* Beyond the m of a sum of products. For a stencil, they leave room for the form u + r * lap. For a
 * wave, they count the longest path of any usual form: 5 roundings in a weight over the spacing's
 * square, 6 in (velocity dt)^2 and its product, 5 in the additions, 7 in 1 + d and the division by
 * it, and 1 for the source. */
enum { DC_STENCIL_ROUNDINGS = 4, DC_WAVE_ROUNDINGS = 24 };

/* The authority, and what agrees with it to within the doubt of its limits. */
extern const dc_grid_oracle dc_mpfr_grids, dc_fast_grids;

/* Covers the roundings of a bound's own arithmetic. */
#define DC_UPWARD (1 + 0x1p-32)

/* What underflow adds to the slack of a cell whose terms are not all 0. */
static inline double dc_step_underflow(const dc_step *step) {
    return step->limits->underflow * (step->problem->dtype == DC_F32 ? 0x1p-149 : 0x1p-1074);
}

/* As a dc_grid_oracle's `estimate`, for each set of instructions. All give the same bits. */
typedef void dc_grid_estimator(const dc_step *step, dc_stretch *stretch);
dc_grid_estimator dc_portable_estimate, dc_avx2_estimate, dc_avx512_estimate;

/* The same from MPFR, and that for cell `i` of a stretch alone. */
dc_grid_estimator dc_grid_derive;
void dc_grid_derive_cell(const dc_step *step, dc_stretch *stretch, int i);

/* A cell's next value at 256 bits, from levels of any kind, and then rounded to high + low. */
void dc_grid_evaluate(const dc_step *step, int64_t cell, double *high, double *low);

void dc_grid_decide(const dc_step *first, int64_t steps, const int64_t *cells, int64_t count,
                    dc_exact *exact);

dc_norm_sums *dc_norms_open(void);
void dc_norms_add(dc_norm_sums *sums, const double *high, const double *low, int count);
void dc_norms_merge(dc_norm_sums *sums, dc_norm_sums *part);
dc_norms dc_norms_close(dc_norm_sums *sums);

#endif
