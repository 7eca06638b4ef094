/* Judging the field after a trajectory's next step, cell by cell. */
#ifndef DC_VERIFIER_FIELDS_SURVEY_H
#define DC_VERIFIER_FIELDS_SURVEY_H

#include "verifier/judge/judgement.h"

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

/* dc_judge, for a grid. */
void dc_judge_grid(const dc_subject *subject, const dc_contract *contract, const dc_arrays *outputs,
                   dc_judgement *judgement);

/* Fills in a dc_mark for each cell of one output. */
void dc_mark_cells(const dc_subject *subject, const dc_contract *contract, const dc_array *output,
                   uint8_t *marks);

/* dc_witness_of, for a grid. */
dc_witness dc_cell_witness(const dc_subject *subject, const dc_contract *contract,
                           const dc_array *output, int64_t cell);

#endif
