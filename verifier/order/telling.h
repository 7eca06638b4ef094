/* What a tree is told as. These return NULL or -1 when memory runs out. `scratch` is for what they
 * need meanwhile. */
#ifndef DC_VERIFIER_ORDER_TELLING_H
#define DC_VERIFIER_ORDER_TELLING_H

#include "verifier/order/order.h"

/* Adds the shapes of the tree that the list lacks, and returns the index of its own. */
int64_t dc_fold_tree(const dc_nodes *nodes, dc_items *shapes, dc_pool *pool, dc_pool *scratch);

/* Such as "8 lanes, then pairwise, then left to right". */
const char *dc_tree_words(const dc_nodes *nodes, dc_pool *pool, dc_pool *scratch);

/* Where two trees of the same terms differ. `places` has the terms' numbers. */
const char *dc_contrast_trees(const dc_nodes *first, const dc_nodes *second, const int64_t *places,
                              dc_pool *pool, dc_pool *scratch);

#endif
