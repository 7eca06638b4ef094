/* How a field differs from another, or from the exact one. */
#ifndef DC_VERIFIER_FIELDS_CONTRAST_H
#define DC_VERIFIER_FIELDS_CONTRAST_H

#include "verifier/fields/region.h"
#include "verifier/fields/trajectory.h"
#include "verifier/plots/map.h"

/* Norms leave out the cells where either field is not finite. */
typedef struct dc_field_norms {
    dc_norms field, reference, difference;
} dc_field_norms;

typedef struct dc_contrast {
    const char *output;  /* NULL if there is none */
    int64_t step, after; /* it shows at the one step, and did not at the other */
    dc_region region;
    dc_field_norms norms;
    dc_error_map map;
} dc_contrast;

typedef enum dc_contrast_kind {
    DC_DRIFT,     /* the last step against the exact course, in the farthest pattern */
    DC_ERROR_AT,  /* the first wrong step against the exact one */
    DC_VARIED_AT, /* the first step at which two repetitions differ */
    DC_CONTRASTS
} dc_contrast_kind;

extern const char *const dc_contrast_names[];

/* The functions below give norms that are NaN where memory ran out, for which this fails. */
dc_status dc_check_norms(const dc_field_norms *norms, dc_error *error);

/* Of two arrays of one type and length. */
dc_field_norms dc_norms_between(const dc_grid_oracle *oracle, const dc_array *field,
                                const dc_array *reference);

/* Fills in the norms and the map, likewise. `marks` has a byte for each cell, or is NULL. */
void dc_contrast_fields(const dc_trajectory *t, const dc_array *field, const dc_array *reference,
                        const uint8_t *marks, dc_contrast *contrast);

/* The same against the trajectory's next step, as the double-double oracle has it. A cell that
 * should be finite and is not makes the difference infinite. */
void dc_contrast_exact(const dc_trajectory *t, const dc_array *output, const uint8_t *marks,
                       dc_contrast *contrast);

/* Marks where the bits differ. All NaNs count as one value. */
void dc_mark_differences(const dc_array *a, const dc_array *b, uint8_t *marks);

/* Whether the marked cells all differ by little more than a subnormal, and only one of the two
 * arrays has subnormals there. */
bool dc_flushing_explains(const dc_array *a, const dc_array *b, const uint8_t *marks);

#endif
