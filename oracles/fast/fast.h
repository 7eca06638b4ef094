/* The parts of the fast oracle. Each gives what the fold would, in every field, and hands what it
 * has to the fold where rounding is not simple. All need the default floating-point mode. */
#ifndef DC_ORACLES_FAST_FAST_H
#define DC_ORACLES_FAST_FAST_H

#include "oracles/fast/doubles.h"
#include "oracles/fast/lanes.h"
#include "oracles/fold.h"

/* From this many terms on, threads are worth waking. */
enum { DC_TERMS_FOR_THREADS = 1 << 19 };

/* As dc_oracle's `solve`, in any mode, with one set of instructions. */
void dc_solve_with(const dc_lanes *lanes, const dc_problem *problem, int64_t first, int64_t count,
                   dc_exact *exact);

/* As dc_oracle's `answer_row`, in any mode. */
bool dc_scatter_row(const dc_problem *problem, int64_t row, void *out);

/* Up to DC_BLOCK terms of a group in a row: where they lie, or else copied into `spare`. It sets
 * only the type, the count and the data. */
DC_INLINE void dc_gather(const dc_problem *problem, int64_t group, int64_t from, int count,
                         void *spare, dc_array *terms) {
    const dc_groups *groups = &problem->groups;
    terms->dtype = problem->dtype;
    terms->count = count;
    terms->data = spare;
    if (!groups->order.data && !problem->initial.data)
        terms->data = (char *)problem->values.data +
                      (dc_place(groups->begin, group) + from) * dc_types[problem->dtype].bytes;
    else
        for (int i = 0; i < count; i++)
            dc_put(terms, i, dc_group_term(problem, group, from + i));
}

/* For a sum whose larger side, rounded up, is `reach`. */
DC_INLINE void dc_note_seen(const dc_seen *seen, double reach, dc_exact *exact) {
    exact->terms = seen->terms;
    exact->subnormal_terms = seen->subnormals;
    exact->grain = dc_settled_grain(seen->grain, dc_binade(reach));
    exact->least = (int16_t)seen->least;
}

/* A sum that two pairs of doubles hold exactly. */
typedef struct dc_totals {
    dc_pair sides[2]; /* as in a dc_fold */
    dc_seen seen;
} dc_totals;

/* Adds the terms that it has not seen. At one that does not fit, it stops and returns false. */
bool dc_totals_extend(dc_totals *totals, const dc_problem *problem, int64_t group);

/* Rounds the sum or the mean, unless it is near an end of the type's range or of a binade. */
bool dc_totals_round(const dc_totals *totals, const dc_problem *problem, dc_exact *exact);

/* Starts the fold where the totals stand. */
void dc_totals_hand_over(const dc_totals *totals, dc_fold *fold);

/* These take whole groups, of at least one term, and leave the fold in any state. */
void dc_fast_sums(const dc_lanes *lanes, dc_ladder *ladder, dc_fold *fold,
                  const dc_problem *problem, int64_t first, int count, dc_exact *exact);
dc_exact dc_fast_product(dc_fold *fold, const dc_problem *problem, int64_t group);
dc_exact dc_fast_words(dc_fold *fold, const dc_problem *problem, int64_t group);

#endif
