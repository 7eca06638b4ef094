/* How two outputs of one problem differ. */
#ifndef DC_VERIFIER_JUDGE_DIFFERENCE_H
#define DC_VERIFIER_JUDGE_DIFFERENCE_H

#include "verifier/judge/judgement.h"

enum { DC_VARYING_KEPT = 4 };

typedef struct dc_difference {
    int64_t elements;                  /* that differ; 0 if only the lengths do */
    dc_witness first[DC_VARYING_KEPT]; /* as the second output has them */
    dc_witness widest;                 /* likewise, the one whose two values lie furthest apart */
    uint64_t other_bits;               /* what the first output has there */
    double ulps;                       /* between the two, or 0 */
                                       /* How many of the elements differ in each of these ways. */
    int64_t in_sign_of_zero;
    int64_t in_nan;
    int64_t where_order_cannot_matter;
    int64_t by_half_a_term; /* of average size, or more */
    char in_form[200];      /* how the outputs of `custom` differ in name, type or shape */
} dc_difference;

/* The steps from one finite float to another, for where no exact result sets the ulp. Otherwise 0.
 */
double dc_ulps_apart(dc_dtype dtype, uint64_t a, uint64_t b);

/* Compares the elements that both outputs and the subject have. */
void dc_compare(const dc_subject *subject, const dc_contract *contract, const dc_arrays *first,
                const dc_arrays *second, dc_difference *difference);

#endif
