/* Judging a sparse matrix against the only right one: first its structure, and then its values. */
#ifndef DC_VERIFIER_JUDGE_SPARSE_H
#define DC_VERIFIER_JUDGE_SPARSE_H

#include "verifier/judge/judgement.h"

/* `outputs` holds all three of the operation's, in their order and of any lengths. */
void dc_judge_sparse(const dc_problem *problem, const dc_arrays *outputs, dc_judgement *judgement);

/* Describes an element of an output. One past the right length has no exact value. */
dc_witness dc_sparse_witness(const dc_problem *problem, const dc_array *output, int64_t index);

/* Says in `flaw` where the structure is first wrong, and returns an element or a length that shows
 * it. That has no `output` if the structure is right. */
dc_witness dc_find_structure_flaw(const dc_problem *problem, const dc_arrays *outputs,
                                  dc_diagnosis *flaw);

enum { DC_INDPTR, DC_INDICES, DC_DATA };

#endif
