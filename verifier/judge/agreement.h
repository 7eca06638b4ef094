/* Comparing the PEs of a collective with each other, and keeping a column as an example. */
#ifndef DC_VERIFIER_JUDGE_AGREEMENT_H
#define DC_VERIFIER_JUDGE_AGREEMENT_H

#include "verifier/judge/subject.h"

typedef struct dc_disagreement {
    int64_t columns; /* in which the team's PEs differ */
    /* Columns with a NaN among their terms are counted apart, since ulps say nothing of them. */
    int64_t with_nan;
    int64_t first_with_nan;
    int64_t only_in_zeros;
    int64_t widest; /* the other column whose values lie furthest apart */
    double ulps;    /* from its lowest value to its highest, or 0 */
} dc_disagreement;

dc_disagreement dc_compare_pes(const dc_subject *subject, const dc_array *out);

/* Appends "PEs 0, 2 got 1.5; PE 1 got nan". */
void dc_tell_who_got_what(const dc_pes *pes, const dc_array *out, int64_t column, char *text,
                          size_t size);

enum { DC_EXAMPLE_ROWS = 16 };

/* One column of one call, PE by PE. A zeroed one is absent. */
typedef struct dc_example {
    int64_t pes; /* in the team */
    int64_t n;
    int64_t column; /* within its call */
    uint64_t exact_bits;
    int count; /* of a large team, those with a special input or an output of their own */
    struct {
        int64_t pe;
        uint64_t input, output;
    } rows[DC_EXAMPLE_ROWS];
} dc_example;

/* Takes the column in place of the example, unless that is of a problem as small. */
void dc_example_offer(dc_example *example, const dc_subject *subject, const dc_array *out,
                      int64_t column);

#endif
