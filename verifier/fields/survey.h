/* Judging the field after a trajectory's next step, cell by cell. */
#ifndef DC_VERIFIER_FIELDS_SURVEY_H
#define DC_VERIFIER_FIELDS_SURVEY_H

#include "verifier/fields/cell.h"
#include "verifier/judge/judgement.h"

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
