/* The correctly rounded fields of a subject on a grid. */
#ifndef DC_VERIFIER_FIELDS_ANSWERS_H
#define DC_VERIFIER_FIELDS_ANSWERS_H

#include "verifier/judge/subject.h"

/* Takes the subject's trajectory up to its last step. */
dc_status dc_grid_solve(dc_subject *subject, dc_error *error);

/* What the oracle has for one cell of an output, at the start of the stretch. Returns whether the
 * last step leaves that cell as it is. */
bool dc_grid_read_cell(const dc_subject *subject, const char *output, int64_t cell,
                       dc_stretch *stretch);

/* One cell, correctly rounded after a single step. After more, it is the double-double's rounding.
 */
uint64_t dc_grid_answer(const dc_subject *subject, const char *output, int64_t cell);

/* Fills in a whole output, correctly rounded, or fails. */
dc_status dc_grid_answers(const dc_subject *subject, const dc_array *output, dc_error *error);

/* For high + low: the exponent of its ulp. */
int dc_ulp_exponent(dc_dtype dtype, double high, double low);

#endif
