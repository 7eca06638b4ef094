/* What wrong outputs say about their cause, before any experiment. */
#ifndef DC_VERIFIER_CAUSES_CLUES_H
#define DC_VERIFIER_CAUSES_CLUES_H

#include "verifier/judge/ruling.h"

/* Gathered over several outputs. A zeroed one has seen none. */
typedef struct dc_clues {
    int outputs;
    int shifted; /* outputs that are right once the empty groups are left out */

    /* Wrong elements, and how many of them fit each explanation. */
    int64_t wrong;
    int64_t shortest;  /* the fewest terms that one of them has */
    int64_t numbers;   /* finite, and not zero */
    int64_t truncated; /* within an ulp, on the side of zero */
    int64_t flushed;
    int64_t lost;
    int64_t doubled;
    int64_t other_sign; /* the extreme, had the integers the other signedness */
    int64_t borrowed;   /* an empty group that holds a neighbour's value */
    int64_t started;    /* `start`, as if the group had begun from it */
    uint64_t start;
    uint64_t start_replaced; /* the right result of the first such element */
    bool start_recurs;       /* in place of another right result too */

    /* Sets of accumulator types: those that an element rules out, those whose left-to-right
     * result misses an element's bits, and those whose usual error is less than an element's. */
    uint32_t impossible;
    uint32_t not_reproduced;
    uint32_t unusual;
    int64_t below_half_a_term;
} dc_clues;

/* Adds a wrong `out` of the subject's length. Only the first few are looked at. */
void dc_clues_gather(dc_clues *clues, const dc_subject *subject, const dc_contract *contract,
                     const dc_array *out);

/* Whether `narrow` is a float type that could be the accumulator in place of the contract's. */
bool dc_is_narrower(dc_dtype narrow, dc_dtype dtype, const dc_contract *contract);

#endif
