/* Building a tree from the answers to questions. Regular structure is guessed, so that the calls
 * grow with the number of distinct subtrees and not with the terms. The tree may be wrong. */
#ifndef DC_VERIFIER_ORDER_RECOVER_H
#define DC_VERIFIER_ORDER_RECOVER_H

#include "verifier/order/lanes.h"

typedef struct dc_boldness {
    bool guesses;    /* lanes, sequences of terms, and that like terms have like subtrees */
    bool steady;     /* also sequences of longer parts, and that even halves are subtrees */
    int proofs;      /* how often a subtree must have come again before it is taken for granted */
    int32_t largest; /* that ever is */
} dc_boldness;

/* Start with the first two fields, and the rest zeroed. What it knows can serve another tree. */
typedef struct dc_recovery {
    dc_probe *probe;
    dc_boldness boldness;
    dc_addition *steps;
    int32_t step_count;
    dc_items known;
    int64_t known_terms;
    dc_lanes lanes; /* the last seen */
} dc_recovery;

/* The tree of all the probe's terms, in its pool. False if the probe has halted. */
bool dc_recover(dc_recovery *recovery, dc_tree *tree);

/* Adds the steps of a subtree without any guess, in about one call for each term. */
void dc_recover_irregular(dc_recovery *recovery, dc_terms terms);

static inline void dc_add_step(dc_recovery *recovery, int32_t into, int32_t from, bool fused) {
    recovery->steps[recovery->step_count++] = (dc_addition){into, from, fused};
}

#endif
