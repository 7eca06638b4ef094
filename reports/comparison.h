/* The report of `compare`. Its JSON keys are an interface. */
#ifndef DC_REPORTS_COMPARISON_H
#define DC_REPORTS_COMPARISON_H

#include "verifier/fields/contrast.h"
#include "verifier/judge/judgement.h"

/* An element of both arrays. */
typedef struct dc_pair {
    int64_t index; /* flat, or -1 for none */
    dc_short_text place;
    uint64_t bits[2];
    double ulps;
} dc_pair;

typedef struct dc_comparison {
    const char *files[2];
    const dc_array *array; /* the type and shape of both */
    dc_status verdict;
    double limit; /* in ulps, or NaN */
    dc_region region;
    dc_pair first, widest;
    int64_t histogram[DC_ULP_BINS]; /* of the finite differences; bin 0 is for signs of zero */
    int64_t in_special;             /* differences where one is NaN or infinite */
    int64_t not_finite;             /* elements that the norms leave out */
    dc_field_norms norms;           /* the field is A, and the reference B */
    bool flushing;                  /* explains every difference */
    const char *note;               /* if text has too few digits, and otherwise NULL */
} dc_comparison;

void dc_comparison_text(const dc_comparison *c, dc_text *text);
void dc_comparison_json(const dc_comparison *c, dc_text *text);

#endif
