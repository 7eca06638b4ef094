/* Folding a tree: equal subtrees become one shape, and evenly spaced ones one part. */
#include "verifier/order/telling.h"

#include <string.h>

typedef struct folding {
    const dc_nodes *nodes;
    dc_items *shapes;
    dc_pool *pool;
    int64_t *shape_of; /* each node's */
    int32_t *operands; /* of the sequence that ends in each node */
    int32_t *latest;   /* the size of its last operand */
    bool *continued;   /* the node's parent adds to the same sequence */
    int32_t *list;
    dc_part *parts;
} folding;

/* The operand that a sequence through this node comes from. */
static int main_side(const dc_nodes *nodes, const dc_node *node) {
    const dc_node *a = &nodes->at[node->kids[0]], *b = &nodes->at[node->kids[1]];
    return !a->partial && b->size > a->size + a->size / 2;
}

/* Any sum could be read as a sequence down to one term. It reads well while the parts are alike,
 * or small beside the sum so far, unless that is one of two halves. */
static void find_sequences(const folding *f) {
    const dc_nodes *nodes = f->nodes;
    for (int32_t id = nodes->terms; id < nodes->count; id++) {
        const dc_node *node = &nodes->at[id];
        int side = main_side(nodes, node);
        int32_t before = node->kids[side], size = nodes->at[node->kids[!side]].size;
        int32_t latest = f->latest[before];
        bool is_fused = before >= nodes->terms && nodes->at[nodes->at[before].kids[0]].partial;
        bool alike =
            size <= latest + latest / 4 && (f->operands[before] > 2 || size >= latest - latest / 4);
        int32_t so_far = nodes->at[before].size;
        bool trails = 2 * size <= so_far && (f->operands[before] > 2 || 3 * latest <= so_far);
        f->continued[before] =
            nodes->at[before].partial ||
            ((alike || trails) && before >= nodes->terms && !is_fused && !node->partial);
        f->operands[id] = f->continued[before] ? f->operands[before] + 1 : 2;
        f->latest[id] = size;
    }
}

static int64_t list_parts(const folding *f, int32_t id) {
    const dc_nodes *nodes = f->nodes;
    int32_t count = f->operands[id], at = id;
    for (int32_t i = count - 1; i > 0; i--) {
        int side = main_side(nodes, &nodes->at[at]);
        f->list[i] = nodes->at[at].kids[!side];
        at = f->list[0] = nodes->at[at].kids[side];
    }
    int64_t parts = 0;
    for (int32_t i = 0; i < count; i++) {
        dc_part next = {f->shape_of[f->list[i]], nodes->at[f->list[i]].first - nodes->at[id].first,
                        1, 0};
        dc_part *last = &f->parts[parts ? parts - 1 : 0];
        if (!parts || last->shape != next.shape ||
            (last->count > 1 && next.at != last->at + last->count * last->step)) {
            f->parts[parts++] = next;
            continue;
        }
        last->step = (next.at - last->at) / last->count;
        last->count++;
    }
    return parts;
}

static bool is_pairwise(const dc_shape *shape) {
    return shape->kind == DC_JOIN_PAIRWISE ||
           (shape->kind == DC_JOIN_SEQUENCE && shape->part_count == 1 && shape->parts->count == 2);
}

static int64_t intern(const folding *f, dc_shape shape) {
    size_t bytes = sizeof *shape.parts * (size_t)shape.part_count;
    for (int i = f->shapes->count - 1; i >= 0; i--) {
        const dc_shape *other = f->shapes->at[i];
        if (other->terms == shape.terms && other->kind == shape.kind &&
            other->part_count == shape.part_count && memcmp(other->parts, shape.parts, bytes) == 0)
            return i;
    }
    dc_error unused;
    shape.parts = dc_pool_copy(f->pool, shape.parts, bytes ? bytes : 1);
    if (!shape.parts || dc_items_add(f->pool, f->shapes,
                                     dc_pool_copy(f->pool, &shape, sizeof shape), &unused) != DC_OK)
        return -1;
    return f->shapes->count - 1;
}

static int64_t fold_node(const folding *f, int32_t id) {
    const dc_node *node = &f->nodes->at[id];
    dc_shape shape = {f->nodes->at[node->kids[0]].partial ? DC_JOIN_FUSED : DC_JOIN_SEQUENCE,
                      node->size, list_parts(f, id), f->parts};
    const dc_shape *half = f->shapes->at[f->parts->shape];
    if (is_pairwise(&shape) && is_pairwise(half) &&
        half->parts->count * half->parts->step == f->parts->step) {
        shape.kind = DC_JOIN_PAIRWISE;
        *f->parts = *half->parts;
        f->parts->count *= 2;
    }
    return intern(f, shape);
}

/* The halves of a pairwise shape are left over. Shapes from `first_new` on may go. */
static int64_t drop_unused(const folding *f, int first_new, int64_t root, int64_t *index) {
    dc_items *shapes = f->shapes;
    index[root] = 1;
    for (int i = shapes->count - 1; i >= first_new; i--) {
        const dc_shape *shape = shapes->at[i];
        for (int64_t k = 0; index[i] && k < shape->part_count; k++)
            index[shape->parts[k].shape] = 1;
    }
    int kept = 0;
    for (int i = 0; i < shapes->count; i++) {
        dc_shape *shape = shapes->at[i];
        if (i >= first_new && !index[i])
            continue;
        for (int64_t k = 0; k < shape->part_count; k++)
            shape->parts[k].shape = index[shape->parts[k].shape];
        index[i] = kept;
        shapes->at[kept++] = shape;
    }
    shapes->count = kept;
    return index[root];
}

int64_t dc_fold_tree(const dc_nodes *nodes, dc_items *shapes, dc_pool *pool, dc_pool *scratch) {
    size_t count = (size_t)nodes->count;
    int first_new = shapes->count;
    folding f = {nodes,
                 shapes,
                 pool,
                 dc_pool_new(scratch, count * sizeof(int64_t)),
                 dc_pool_new(scratch, count * sizeof(int32_t)),
                 dc_pool_new(scratch, count * sizeof(int32_t)),
                 dc_pool_new(scratch, count),
                 dc_pool_new(scratch, count * sizeof(int32_t)),
                 dc_pool_new(scratch, count * sizeof(dc_part))};
    /* A single term is shape 0, which the zeroed `shape_of` already says. */
    if (!f.shape_of || !f.operands || !f.latest || !f.continued || !f.list || !f.parts ||
        intern(&f, (dc_shape){DC_JOIN_TERM, 1, 0, f.parts}) < 0)
        return -1;
    find_sequences(&f);
    for (int32_t id = nodes->terms; id < nodes->count; id++) {
        f.shape_of[id] = f.continued[id] ? 0 : fold_node(&f, id);
        if (f.shape_of[id] < 0)
            return -1;
    }
    int64_t *index = dc_pool_new(scratch, (size_t)shapes->count * sizeof *index);
    return index ? drop_unused(&f, first_new, f.shape_of[nodes->count - 1], index) : -1;
}
