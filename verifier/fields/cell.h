/* The ruling on one cell of a field. */
#ifndef DC_VERIFIER_FIELDS_CELL_H
#define DC_VERIFIER_FIELDS_CELL_H

#include "verifier/judge/contract.h"
#include "verifier/judge/subject.h"

typedef enum dc_mark {
    DC_MARK_RIGHT,
    DC_MARK_VACUOUS,  /* within a bound that has grown to say nothing */
    DC_MARK_OVERFLOW, /* where some legal form overflows */
    DC_MARK_OVER_LIMIT,
    DC_MARK_UNMEASURED, /* under an ulp limit, the oracle cannot tell the error in ulps */
    /* No correct kernel gives the rest. */
    DC_MARK_FLUSHED,
    DC_MARK_BEYOND,
    DC_MARK_CHANGED, /* a cell that is only to be copied */
    DC_MARK_NAN_LOST,
    DC_MARK_NAN_MADE,
    DC_MARKS
} dc_mark;

/* Whether a mark counts against a kernel with this contract. */
bool dc_mark_is_wrong(dc_mark mark, const dc_contract *contract);

/* How the cells of one output are judged. */
typedef struct dc_cell_rules {
    const dc_trajectory *t;
    const dc_array *output;
    bool is_previous;
    bool is_single; /* MPFR can decide a cell */
    bool measures;  /* in ulps */
    double max_ulp;
    dc_grid_doubt doubt;
    double widening; /* of the bound, for an accumulator that is narrower than the data */
    double underflow;
    double flush;
    double normal;
    bool may_flush;
} dc_cell_rules;

typedef struct dc_cell_ruling {
    dc_mark mark;
    double error;
    double ulp, share; /* NaN where they mean nothing */
    bool is_zero;      /* the exact result */
} dc_cell_ruling;

dc_cell_rules dc_cell_rules_for(const dc_subject *subject, const dc_contract *contract,
                                const dc_array *output);

/* On cell `i` of a stretch that the trajectory has filled in. */
dc_cell_ruling dc_rule_cell(const dc_cell_rules *r, const dc_stretch *s, int i, bool unchanged);

#endif
