/* Where two trees part: the subtrees that they share, and the first sum of each that the other
 * never forms. */
#include "verifier/order/telling.h"

#include <inttypes.h>

/* For each node of `a`, the equal node of `b`, or -1. */
static int32_t *find_twins(const dc_nodes *a, const dc_nodes *b, dc_pool *scratch) {
    int32_t *twins = dc_pool_new(scratch, sizeof *twins * (size_t)a->count);
    for (int32_t id = 0; twins && id < a->count; id++) {
        const dc_node *node = &a->at[id];
        twins[id] = id;
        if (id < a->terms)
            continue;
        int32_t left = twins[node->kids[0]], right = twins[node->kids[1]];
        bool shared = left >= 0 && right >= 0 && b->at[left].parent == b->at[right].parent &&
                      b->at[b->at[left].parent].partial == node->partial;
        twins[id] = shared ? b->at[left].parent : -1;
    }
    return twins;
}

static void add_operand(const dc_node *node, const int64_t *places, dc_text *text) {
    if (node->size == 1)
        dc_text_add(text, "term %" PRId64, places[node->first]);
    else if (dc_node_is_stretch(node))
        dc_text_add(text, "terms %" PRId64 "-%" PRId64, places[node->first], places[node->last]);
    else
        dc_text_add(text, "%d of the terms %" PRId64 "-%" PRId64, node->size, places[node->first],
                    places[node->last]);
}

static void add_sum(const dc_nodes *nodes, int32_t id, const int64_t *places, dc_text *text) {
    add_operand(&nodes->at[nodes->at[id].kids[1]], places, text);
    dc_text_add(text, " to ");
    add_operand(&nodes->at[nodes->at[id].kids[0]], places, text);
}

/* Among the sums of two shared subtrees that only `nodes` forms, the one that ends first. */
static int32_t first_own_sum(const dc_nodes *nodes, const int32_t *twins) {
    int32_t best = -1;
    for (int32_t id = nodes->terms; id < nodes->count; id++) {
        const dc_node *node = &nodes->at[id];
        if (twins[id] < 0 && twins[node->kids[0]] >= 0 && twins[node->kids[1]] >= 0 &&
            (best < 0 || node->last < nodes->at[best].last))
            best = id;
    }
    return best;
}

static bool is_largest_shared(const dc_nodes *nodes, const int32_t *twins, int32_t id) {
    return twins[id] >= 0 && twins[nodes->at[id].parent] < 0;
}

static void add_shared(const dc_nodes *nodes, const int32_t *twins, dc_text *text) {
    int32_t count = 0, least = INT32_MAX, most = 0, usual = 0, lead = 0, as_usual = 0;
    for (int32_t id = 0; id + 1 < nodes->count; id++) {
        int32_t size = nodes->at[id].size;
        if (!is_largest_shared(nodes, twins, id))
            continue;
        count++;
        usual = lead ? usual : size; /* Boyer and Moore's majority vote */
        lead += size == usual ? 1 : -1;
        least = size < least ? size : least;
        most = size > most ? size : most;
    }
    if (2 * count > nodes->terms)
        return;
    for (int32_t id = 0; id + 1 < nodes->count; id++)
        as_usual += is_largest_shared(nodes, twins, id) && nodes->at[id].size == usual;
    dc_text_add(text, "both form the same %d partial sums", count);
    if (as_usual == count)
        dc_text_add(text, " of %d terms", usual);
    else if (2 * as_usual > count && usual > 1)
        dc_text_add(text, ", %d of them of %d terms", as_usual, usual);
    else
        dc_text_add(text, " of %d to %d terms", least, most);
    dc_text_add(text, ", and join them in two ways: ");
}

const char *dc_contrast_trees(const dc_nodes *first, const dc_nodes *second, const int64_t *places,
                              dc_pool *pool, dc_pool *scratch) {
    const int32_t *in_second = find_twins(first, second, scratch);
    const int32_t *in_first = find_twins(second, first, scratch);
    if (!in_second || !in_first)
        return NULL;
    if (in_second[first->count - 1] >= 0)
        return "the two trees of these terms are the same";
    dc_text text = {0};
    add_shared(first, in_second, &text);
    dc_text_add(&text, "the first adds ");
    add_sum(first, first_own_sum(first, in_second), places, &text);
    dc_text_add(&text, ", but the second ");
    add_sum(second, first_own_sum(second, in_first), places, &text);
    return dc_pool_take(pool, &text);
}
