/* A tree in words, level by level from its terms. At each level one rule joins the units, which at
 * first are the terms. The largest subtrees that follow it are the units of the next. */
#include "verifier/order/telling.h"

#include <string.h>

enum { MOST_LEVELS = 7, UNCAPPED = INT32_MAX };

typedef enum join_rule { FORWARDS, BACKWARDS, PAIRWISE, FUSED, UNORDERED, RULES } join_rule;

static const char *const rule_words[] = {"left to right", "right to left", "pairwise",
                                         "left to right in fused operations",
                                         "one by one in an irregular order"};

typedef struct state {
    bool inside; /* it is a unit, or part of one */
    bool follows;
    int32_t units, height;
    int32_t latest; /* the first term of its last unit */
} state;

typedef struct wording {
    const dc_nodes *nodes;
    state *at;
    int32_t *tally; /* by size */
    bool has_lanes; /* the units are interleaved */
    int32_t tail;   /* a last, short block that the rules do not fit; or 0 */
} wording;

/* The subtrees that follow a rule, and are more than a unit. */
typedef struct level {
    join_rule rule;
    int32_t cap;
    int32_t count, least, most, usual;
    int32_t lanes, width; /* of a usual one: 1 lane if it is a stretch, and 0 if it is scattered */
    int32_t units, units_left, singles;
    int64_t alike; /* terms in subtrees of about the usual size */
} level;

static bool obeys(const wording *w, join_rule rule, int32_t id) {
    const dc_node *node = &w->nodes->at[id];
    const dc_node *left = &w->nodes->at[node->kids[0]], *right = &w->nodes->at[node->kids[1]];
    const state *a = &w->at[node->kids[0]], *b = &w->at[node->kids[1]], *both = &w->at[id];
    bool fused = left->partial || node->partial;
    if (!a->follows || !b->follows || (fused && rule != FUSED))
        return false;
    switch (rule) {
    case FORWARDS:
        return b->inside && a->latest < right->first;
    case BACKWARDS:
        return a->inside;
    case FUSED:
        /* The last operation may be left with two operands. */
        return b->inside && a->latest < right->first &&
               (fused || (!a->inside && w->nodes->at[left->kids[0]].partial));
    case UNORDERED:
        return a->inside || b->inside;
    default:

        /* The least height that so many units can have. Lanes end where their block is whole. */
        return (INT64_C(1) << (both->height - 1)) < both->units &&
               !(w->has_lanes && left->size > 1 && dc_node_is_stretch(left) &&
                 dc_node_is_stretch(right));
    }
}

/* The first two of a row of equal blocks are pairwise too, and would pass for a larger block. */
static bool starts_row(const wording *w, int32_t id) {
    const dc_node *at = w->nodes->at, *node = &at[id];
    return w->at[id].units >= 4 && node->parent >= 0 &&
           2 * (at[node->parent].size - node->size) == node->size;
}

static void apply(const wording *w, join_rule rule, int32_t cap) {
    for (int32_t id = 0; id < w->nodes->count; id++) {
        const dc_node *node = &w->nodes->at[id];
        state *s = &w->at[id];
        if (s->inside) {
            *s = (state){true, true, 1, 0, node->first};
            continue;
        }
        const state *a = &w->at[node->kids[0]], *b = &w->at[node->kids[1]];
        *s = (state){.units = a->units + b->units,
                     .height = 1 + (a->height > b->height ? a->height : b->height),
                     .latest = a->latest > b->latest ? a->latest : b->latest};
        s->follows =
            node->size <= cap && obeys(w, rule, id) && !(cap < UNCAPPED && starts_row(w, id));
    }
}

static bool is_largest(const wording *w, int32_t id) {
    int32_t parent = w->nodes->at[id].parent;
    return w->at[id].follows && (parent < 0 || !w->at[parent].follows);
}

static void find_stride(const dc_nodes *nodes, const dc_node *node, level *l) {
    const int32_t *terms = nodes->leaves + node->start;
    int32_t width = 1, period = INT32_MAX;
    while (width < node->size && terms[width] == node->first + width)
        width++;
    for (int32_t i = width; i < node->size; i++)
        period = terms[i] - node->first < period ? terms[i] - node->first : period;
    l->width = width;
    l->lanes = dc_node_is_stretch(node);
    if (l->lanes || period % width || period == width ||
        (node->last - node->first) / period != (node->size - 1) / width)
        return;
    for (int32_t i = width; i < node->size; i++)
        if ((terms[i] - node->first) % period >= width)
            return;
    l->lanes = period / width;
}

static level survey(const wording *w, join_rule rule, int32_t cap) {
    const dc_nodes *nodes = w->nodes;
    level l = {rule, cap, .least = INT32_MAX};
    const dc_node *example = NULL;
    apply(w, rule, cap);
    l.units = w->at[nodes->count - 1].units;
    memset(w->tally, 0, sizeof *w->tally * ((size_t)nodes->terms + 1));
    for (int32_t id = 0; id < nodes->count; id++) {
        const dc_node *node = &nodes->at[id];
        l.units_left += is_largest(w, id);
        l.singles += is_largest(w, id) && node->size == 1;
        if (!is_largest(w, id) || w->at[id].inside)
            continue;
        l.count++;
        l.least = node->size < l.least ? node->size : l.least;
        l.most = node->size > l.most ? node->size : l.most;
        w->tally[node->size] += node->size;
        if (w->tally[node->size] > w->tally[l.usual] || node->size == l.usual) {
            l.usual = node->size;
            example = node;
        }
    }
    if (example)
        find_stride(nodes, example, &l);
    if (l.lanes > l.units_left)
        l.lanes = 0;
    for (int32_t size = l.usual / 2 + 1; size < 2 * l.usual && size <= nodes->terms; size++)
        l.alike += w->tally[size];
    return l;
}

/* The rule that leaves the fewest units. */
static level best_level(const wording *w) {
    level best = {0};
    for (join_rule rule = FORWARDS; rule < RULES; rule++) {
        level l = survey(w, rule, UNCAPPED);
        if (rule == PAIRWISE && l.units_left > 1)
            l = survey(w, rule, w->nodes->terms);
        if (rule == PAIRWISE && l.most >= 2 * l.usual && l.count > 1)
            l = survey(w, rule, l.usual + l.usual / 2);
        bool whole = l.units_left == 1;
        if (rule == UNORDERED && !whole)
            break;
        if (rule == FORWARDS || l.units_left < best.units_left)
            best = l;
    }
    return best;
}

static void commit(wording *w, const level *l) {
    apply(w, l->rule, l->cap);
    for (int32_t id = 0; id < w->nodes->count; id++)
        w->at[id].inside = w->at[id].follows;
    w->has_lanes = l->lanes != 1;
}

/* Single terms that are added, in order, to whole blocks. */
static int32_t take_leftovers(const wording *w) {
    int32_t count = 0;
    for (int32_t id = w->nodes->terms; id < w->nodes->count; id++) {
        const dc_node *node = &w->nodes->at[id], *left = &w->nodes->at[node->kids[0]];
        if (!w->at[id].inside && w->at[node->kids[0]].inside && left->size > 1 && !node->partial &&
            !left->partial && node->kids[1] == left->last + 1 && node->kids[1] < w->nodes->terms) {
            w->at[id].inside = true;
            count++;
        }
    }
    return count;
}

static void find_tail(wording *w, int32_t block) {
    const dc_node *at = w->nodes->at;
    int32_t id = w->nodes->count - 1;
    while (at[id].size > block)
        id = at[id].kids[at[at[id].kids[1]].last == at[id].last];
    if (!w->at[id].inside && dc_node_is_stretch(&at[id]) && !at[id].partial)
        w->tail = id;
}

/* The units are the terms, and the tail. */
static void start(wording *w) {
    const dc_node *at = w->nodes->at;
    for (int32_t id = 0; id < w->nodes->count; id++)
        w->at[id].inside = id < w->nodes->terms || (w->tail && at[id].first >= at[w->tail].first);
    w->has_lanes = false;
}

static void add_lanes(const level *l, dc_text *text) {
    dc_text_add(text, "%d lanes", l->lanes);
    if (l->width > 1)
        dc_text_add(text, " that take %d terms at a time", l->width);
    if (l->rule != FORWARDS)
        dc_text_add(text, ", each %s", rule_words[l->rule]);
}

static void add_level(const level *l, int depth, dc_text *text) {
    int32_t singles = depth ? 0 : l->singles;
    bool uneven = l->least < l->most || (depth && l->count < l->units_left);
    const char *up_to = uneven ? "up to " : "";
    if (l->units_left == 1 && l->units == 3 && l->rule == PAIRWISE)
        dc_text_add(text, "the first and the last, and then the middle one");
    else if (l->units_left == 1)
        dc_text_add(text, "%s", rule_words[l->rule]);
    else if (depth == 0 && l->lanes > 1)
        add_lanes(l, text);
    else if (depth == 0)
        dc_text_add(text, "%d %s%s of %s%d terms, %s%s", l->count,
                    l->lanes ? "share" : "scattered share", dc_plural(l->count), up_to, l->most,
                    l->count > 1 ? "each " : "", rule_words[l->rule]);
    else
        dc_text_add(text, "%s in %s of %s%d terms", rule_words[l->rule],
                    l->lanes == 1 ? "blocks" : "lanes", up_to, l->most);
    if (singles && l->lanes <= 1)
        dc_text_add(text, ", and %d single term%s", singles, dc_plural(singles));
}

/* Returns false if no rule fits even the first level. */
static bool add_levels(wording *w, dc_text *text) {
    int64_t ruled = w->nodes->terms - (w->tail ? w->nodes->at[w->tail].size : 0);
    const state *root = &w->at[w->nodes->count - 1];
    for (int depth = 0; !root->inside; depth++) {
        bool had_lanes = w->has_lanes;
        level l = best_level(w);
        dc_text_add(text, "%s", depth ? ", then " : "");
        if (l.units_left > 1 && (depth == MOST_LEVELS || 4 * l.alike < 3 * ruled)) {
            dc_text_add(text, "%s", depth ? "an irregular tree of those" : "an irregular tree");
            return depth > 0;
        }
        commit(w, &l);
        int32_t leftovers = had_lanes && !w->has_lanes ? take_leftovers(w) : 0;
        l.units_left -= leftovers;
        if (!w->tail && !w->has_lanes && l.count > 1)
            find_tail(w, l.most);
        add_level(&l, depth, text);
        if (leftovers && root->inside)
            dc_text_add(text, ", then left to right for the last %d", leftovers);
        else if (leftovers)
            dc_text_add(text, ", then left to right for %d left over", leftovers);
    }
    return true;
}

/* A last block can be so long, beside one or two whole ones, that it hides their rule. */
static void try_long_tail(wording *w) {
    const dc_node *at = w->nodes->at, *root = &at[w->nodes->count - 1];
    const dc_node *last = &at[root->kids[1]];
    if (!dc_node_is_stretch(last) || last->last != root->last || last->partial ||
        4 * (int64_t)last->size < root->size || 2 * (int64_t)last->size >= root->size)
        return;
    dc_text unused = {0};
    w->tail = root->kids[1];
    start(w);
    w->tail = add_levels(w, &unused) ? w->tail : 0;
    dc_text_free(&unused);
}

const char *dc_tree_words(const dc_nodes *nodes, dc_pool *pool, dc_pool *scratch) {
    wording w = {nodes, dc_pool_new(scratch, sizeof(state) * (size_t)nodes->count),
                 dc_pool_new(scratch, sizeof(int32_t) * ((size_t)nodes->terms + 1))};
    if (!w.at || !w.tally)
        return NULL;
    dc_text text = {0};
    start(&w);
    if (!add_levels(&w, &text))
        try_long_tail(&w);
    if (w.tail) {
        dc_text_free(&text);
        text = (dc_text){0};
        start(&w);
        add_levels(&w, &text);
        dc_text_add(&text, "; the last %d terms are a block with another order",
                    nodes->at[w.tail].size);
    }
    return dc_pool_take(pool, &text);
}
