/* Holding a grid's fast oracle to its authority, on a trajectory's next step. These pass for an
 * oracle without one, and otherwise fail as DC_UNABLE if the two differ by more than the doubt. */
#ifndef DC_VERIFIER_FIELDS_RECHECK_H
#define DC_VERIFIER_FIELDS_RECHECK_H

#include "verifier/fields/trajectory.h"

/* One cell's value and bound. */
dc_status dc_recheck_cell(const dc_trajectory *t, int64_t cell, dc_error *error);

/* Some cells that the problem's field and the step's number pick. */
dc_status dc_recheck_sample(const dc_trajectory *t, dc_error *error);

/* The same cells of the correctly rounded field, bit for bit, if the step starts from known bits.
 */
dc_status dc_recheck_rounded(const dc_trajectory *t, const dc_array *out, dc_error *error);

#endif
