#include "verifier/order/tree.h"

bool dc_tree_nodes(const dc_tree *tree, dc_pool *pool, dc_nodes *nodes) {
    int32_t terms = tree->terms;
    *nodes = (dc_nodes){terms, 2 * terms - 1, dc_pool_new(pool, 2 * sizeof(dc_node) * terms),
                        dc_pool_new(pool, sizeof(int32_t) * terms)};
    if (!nodes->at || !nodes->leaves)
        return false;
    dc_node *at = nodes->at;
    int32_t *held = nodes->leaves; /* until the end: the node that each slot holds */
    for (int32_t term = 0; term < terms; term++) {
        at[term] = (dc_node){.parent = -1, .size = 1, .first = term, .last = term};
        held[term] = term;
    }
    for (int32_t id = terms; id < nodes->count; id++) {
        dc_addition step = tree->steps[id - terms];
        dc_node *a = &at[held[step.into]], *b = &at[held[step.from]];
        at[id] = (dc_node){.kids = {held[step.into], held[step.from]},
                           .parent = -1,
                           .size = a->size + b->size,
                           .first = a->first,
                           .last = a->last > b->last ? a->last : b->last};
        a->parent = b->parent = held[step.into] = id;
        a->partial = step.fused;
    }
    for (int32_t id = nodes->count - 1; id >= terms; id--) {
        at[at[id].kids[0]].start = at[id].start;
        at[at[id].kids[1]].start = at[id].start + at[at[id].kids[0]].size;
    }
    for (int32_t term = 0; term < terms; term++)
        nodes->leaves[at[term].start] = term;
    return true;
}

bool dc_tree_is_fused(const dc_tree *tree) {
    for (int32_t k = 0; k + 1 < tree->terms; k++)
        if (tree->steps[k].fused)
            return true;
    return false;
}
