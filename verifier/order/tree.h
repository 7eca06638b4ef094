/* A tree of additions as a list of steps. Each term starts in a slot of its own, and a step adds
 * one slot to a lower one. So a subtree is named by its lowest term, and the sum ends in slot 0. */
#ifndef DC_VERIFIER_ORDER_TREE_H
#define DC_VERIFIER_ORDER_TREE_H

#include "verifier/base/pool.h"

typedef struct dc_addition {
    int32_t into, from;
    bool fused; /* with the step before, into one operation */
} dc_addition;

typedef struct dc_tree {
    int32_t terms;
    dc_addition *steps; /* one fewer */
} dc_tree;

/* Nodes below `terms` are the terms, and node `terms + k` is the result of step k. */
typedef struct dc_node {
    int32_t kids[2]; /* the one with the lower first term, then the other */
    int32_t parent;  /* -1 for the root */
    int32_t size, first, last;
    int32_t start; /* of its terms in `leaves` */
    bool partial;  /* its parent continues the same fused operation, so it is never a value */
} dc_node;

typedef struct dc_nodes {
    int32_t terms, count;
    dc_node *at;
    int32_t *leaves; /* the terms in depth-first order */
} dc_nodes;

/* Returns false when memory runs out. */
bool dc_tree_nodes(const dc_tree *tree, dc_pool *pool, dc_nodes *nodes);

bool dc_tree_is_fused(const dc_tree *tree);

static inline bool dc_node_is_stretch(const dc_node *node) {
    return node->last - node->first + 1 == node->size;
}

#endif
