/* What the wrong or varying cells of a field say about their cause. */
#ifndef DC_VERIFIER_CAUSES_CELLS_H
#define DC_VERIFIER_CAUSES_CELLS_H

#include "verifier/causes/cause.h"
#include "verifier/fields/contrast.h"
#include "verifier/fields/survey.h"

enum { DC_SAMPLED = 64 };

/* Lists up to DC_SAMPLED marked cells, evenly from the `marked` that there are. Returns how many.
 */
int dc_sample_cells(const uint8_t *marks, int64_t total, int64_t marked, int64_t *cells);

/* `marks` holds the dc_mark of each wrong cell, and 0 elsewhere. */
dc_status dc_explain_error(const dc_subject *subject, const dc_array *output, const uint8_t *marks,
                           const dc_region *region, dc_diagnosis *found, dc_error *error);

/* Whether one of the usual ways to write a stencil gives, in the marked cells, the one output's
 * bits with fused multiply-adds and the other's without. Both are `steps` steps on from `start`,
 * and without that nothing is tried. */
bool dc_contraction_explains(const dc_grid *grid, const dc_array *start, int64_t steps,
                             const dc_array *a, const dc_array *b, const uint8_t *marks,
                             int64_t marked);

#endif
