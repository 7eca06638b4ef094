/* The correctly rounded fields of a subject on a grid. */
#ifndef DC_VERIFIER_FIELDS_ANSWERS_H
#define DC_VERIFIER_FIELDS_ANSWERS_H

#include "verifier/judge/subject.h"

#include <string.h>

/* Takes the subject's trajectory up to its last step, in any floating-point mode. */
dc_status dc_grid_solve(dc_subject *subject, dc_error *error);

/* What the oracle has for one cell of an output, at the start of the stretch. Returns whether the
 * last step leaves that cell as it is. */
bool dc_grid_read_cell(const dc_subject *subject, const char *output, int64_t cell,
                       dc_stretch *stretch);

/* One cell, correctly rounded after a single step. After more, it is the double-double's rounding.
 */
uint64_t dc_grid_answer(const dc_subject *subject, const char *output, int64_t cell);

/* Fills in a whole output, correctly rounded, in any floating-point mode, or fails. */
dc_status dc_grid_answers(const dc_subject *subject, const dc_array *output, dc_error *error);

/* For high + low: the exponent of its ulp. */
static inline int dc_ulp_exponent(dc_dtype dtype, double high, double low) {
    const dc_type *type = &dc_types[dtype];
    uint64_t bits;
    memcpy(&bits, &high, sizeof bits);
    bool is_just_below = bits << 12 == 0 && low != 0 && (low < 0) != (high < 0);
    int binade = (int)(bits << 1 >> 53) - 1023 - is_just_below;
    return (binade > type->emin ? binade : type->emin) - type->precision + 1;
}

#endif
