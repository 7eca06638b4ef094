#include "verifier/order/confirm.h"

#include "verifier/base/clock.h"

#include <math.h>
#include <string.h>

enum { MOST_MISSES = 10, REDRAWS = 16, MOST_BORDERS = 24, ORDINARY_EVERY = 6 };

typedef struct record {
    const double *values;
    uint64_t bits;
} record;

typedef struct fitting {
    dc_probe *probe;
    const dc_tree *tree;
    dc_dtype dtype;
    bool fused;
    dc_nodes nodes;
    dc_tree rivals[2]; /* left to right, and right to left */
    dc_slot *slots;
    int record_count;
    record records[MOST_MISSES];
} fitting;

static int place_of_unit(int accumulator) {
    return DC_LARGE_EXPONENT + 1 - dc_accumulator_precision(accumulator) - 4;
}

bool dc_can_test(dc_dtype dtype, int accumulator) {
    return place_of_unit(accumulator) > dc_types[dtype].emin - dc_types[dtype].precision;
}

static uint64_t predict(const fitting *f, const dc_tree *tree, const dc_arithmetic *arithmetic,
                        const double *values) {
    return dc_tree_bits(tree, arithmetic, f->dtype, dc_probe_divisor(f->probe), values, f->slots);
}

static void draw_ordinary(const fitting *f) {
    for (int32_t term = 0; term < f->tree->terms; term++) {
        double value = 2 * dc_unit(dc_probe_draw(f->probe).word[0]) - 1;
        f->probe->values[term] = (double)dc_decode(f->dtype, dc_encode(f->dtype, value));
    }
}

/* In ordinary data, the large sums near the root round away what happened below them. Here large
 * terms alternate in sign along the tree, so that every partial sum is one of them or none. The
 * other terms lie around its last place, and each rounding reaches the result, also through an
 * output that is narrower than the accumulator. */
static void draw_delicate(const fitting *f, int accumulator, int64_t one_in) {
    double *values = f->probe->values;
    double large = ldexp(1.5, DC_LARGE_EXPONENT), unit = ldexp(1, place_of_unit(accumulator));
    int64_t balance = 0;
    int32_t open = -1;
    for (int32_t i = 0; i < f->tree->terms; i++) {
        int32_t term = f->nodes.leaves[i];
        dc_draw draw = dc_probe_draw(f->probe);
        bool is_last = i + 1 == f->tree->terms;
        if (is_last ? open >= 0 : dc_below(draw.word[0], one_in) == 0) {
            values[term] = open < 0 ? large : -large;
            open = open < 0 ? term : -1;
            continue;
        }
        int64_t units = (1 + dc_below(draw.word[1], 31)) * (balance > 0 ? -1 : 1);
        values[term] = (double)units * unit;
        balance += units;
    }
}

/* Large terms stand first and last, and each subtree that is added to one of them is lost by a
 * little. Any two of those that were in fact added to each other would not be. */
static void draw_spine(const fitting *f, int accumulator) {
    const dc_node *at = f->nodes.at;
    double *values = f->probe->values;
    int32_t last = f->tree->terms - 1;
    memset(values, 0, sizeof *values * (size_t)f->tree->terms);
    for (int side = 0; side < 2; side++) {
        int32_t id = f->nodes.leaves[side ? last : 0];
        values[id] = ldexp(side ? -1.5 : 1.5, DC_LARGE_EXPONENT);
        for (id = at[id].parent; at[id].parent >= 0; id = at[id].parent)
            values[at[at[id].kids[!side]].first] = ldexp(6, place_of_unit(accumulator));
    }
}

/* An addition shows only if one operand holds large terms and the other none. So each input tests
 * the subtrees of about one size, and the golden ratio spreads the trials over the sizes. */
static int64_t sparseness(const fitting *f, int trial) {
    double share = fmod(trial * 0.6180339887498949, 1);
    int octaves = ilogb(f->tree->terms) - 1;
    return INT64_C(2) << (int)(share * octaves);
}

/* Draws an input, if possible one on which a plain order gives other bits than the tree. */
static bool draw(const fitting *f, const dc_arithmetic *arithmetic, int trial, uint64_t *bits) {
    int accumulator = arithmetic->inner && trial % 2 ? arithmetic->inner : arithmetic->accumulator;
    bool ordinary = trial % ORDINARY_EVERY == 2, along_spine = trial == 3;
    const double *values = f->probe->values;
    for (int i = 0; i < (along_spine ? 1 : ordinary ? 2 : REDRAWS); i++) {
        if (ordinary)
            draw_ordinary(f);
        else if (along_spine)
            draw_spine(f, accumulator);
        else
            draw_delicate(f, accumulator, sparseness(f, trial));
        *bits = predict(f, f->tree, arithmetic, values);
        for (int k = 0; k < DC_COUNT(f->rivals); k++)
            if (!dc_same_value(f->dtype, *bits, predict(f, &f->rivals[k], arithmetic, values)))
                return true;
    }
    return false;
}

/* The misses are kept, to choose the next arithmetic by. */
static void keep(fitting *f, uint64_t bits) {
    size_t bytes = sizeof(double) * (size_t)f->tree->terms;
    const double *values = dc_pool_copy(&f->probe->pool, f->probe->values, bytes);
    if (values && f->record_count < DC_COUNT(f->records))
        f->records[f->record_count++] = (record){values, bits};
}

static bool predicts(fitting *f, int trials, dc_shown_tree *shown) {
    shown->tried = shown->predicted = shown->telling = 0;
    while (shown->tried < trials) {
        uint64_t expected, bits;
        shown->telling += draw(f, &shown->arithmetic, shown->tried++, &expected);
        if (!dc_probe_call(f->probe, &bits))
            return false;
        if (!dc_same_value(f->dtype, bits, expected)) {
            keep(f, bits);
            return false;
        }
        shown->predicted++;
    }
    return true;
}

static bool fits(const fitting *f, const dc_arithmetic *arithmetic) {
    for (int i = f->record_count - 1; i >= 0; i--)
        if (!dc_same_value(f->dtype, f->records[i].bits,
                           predict(f, f->tree, arithmetic, f->records[i].values)))
            return false;
    return true;
}

/* Tries the details that can matter with these accumulators, the plainest first. */
static bool fit_details(const fitting *f, dc_arithmetic *a) {
    int precision = dc_types[f->dtype].precision;
    bool narrow = dc_accumulator_precision(a->accumulator) < precision ||
                  (a->inner && dc_accumulator_precision(a->inner) < precision);
    if (!dc_can_test(f->dtype, a->accumulator) || (a->inner && !dc_can_test(f->dtype, a->inner)) ||
        dc_now() > f->probe->deadline)
        return false;
    for (int details = 0; details < (f->fused ? 32 : 4); details++) {
        a->keeps_operand = details & 1;
        a->by_reciprocal = details & 2;
        a->truncates = details & 4;
        a->guard_bits = details / 8;
        if ((narrow || !a->keeps_operand) && (dc_probe_divisor(f->probe) || !a->by_reciprocal) &&
            fits(f, a))
            return true;
    }
    return false;
}

/* Where an accumulator changes, whole subtrees of the inner kind are added to others. */
static int find_borders(const fitting *f, int32_t *borders) {
    int count = 0;
    for (int32_t id = f->nodes.terms; id < f->nodes.count && count < MOST_BORDERS; id++) {
        const dc_node *node = &f->nodes.at[id];
        int32_t a = f->nodes.at[node->kids[0]].size, b = node->size - a;
        int32_t size = a < 2 * b && a > b ? a : b;
        int i = 0;
        while (i < count && borders[i] != size)
            i++;
        if (i == count && size > 1)
            borders[count++] = size;
    }
    return count;
}

static bool fit(const fitting *f, dc_arithmetic *a) {
    const int types[] = {(int)f->probe->study->c->contract.accumulator,
                         (int)f->dtype,
                         DC_F32,
                         DC_F64,
                         DC_F16,
                         DC_BF16,
                         DC_EXTENDED};
    for (int i = 0; i < DC_COUNT(types); i++) {
        *a = (dc_arithmetic){.accumulator = types[i]};
        if (types[i] >= DC_F16 && types[i] <= DC_F64 + (i > 0) && fit_details(f, a))
            return true;
    }
    int32_t borders[MOST_BORDERS];
    int border_count = find_borders(f, borders);
    for (int outer = DC_F64; outer >= DC_F16; outer--)
        for (int inner = DC_F64; inner >= DC_F16; inner--)
            for (int i = 0; inner != outer && i < border_count; i++) {
                *a = (dc_arithmetic){outer, inner, .inner_terms = borders[i]};
                if (fit_details(f, a))
                    return true;
            }
    return false;
}

static bool start(fitting *f) {
    dc_probe *probe = f->probe;
    int32_t terms = f->tree->terms;
    dc_addition *steps = dc_probe_new(probe, 2 * (int64_t)terms, sizeof *steps);
    f->slots = dc_probe_new(probe, terms, sizeof *f->slots);
    if (!steps || !f->slots || !dc_tree_nodes(f->tree, &probe->pool, &f->nodes)) {
        probe->halt = DC_HALT_MEMORY;
        return false;
    }
    for (int32_t i = 1; i < terms; i++) {
        steps[i - 1] = (dc_addition){0, i, false};
        steps[terms + i - 1] = (dc_addition){terms - i - 1, terms - i, false};
    }
    f->rivals[0] = (dc_tree){terms, steps};
    f->rivals[1] = (dc_tree){terms, steps + terms};
    return true;
}

bool dc_confirm(dc_probe *probe, const dc_tree *tree, int trials, dc_shown_tree *shown) {
    fitting f = {.probe = probe,
                 .tree = tree,
                 .dtype = probe->problem->dtype,
                 .fused = dc_tree_is_fused(tree)};
    bool confirmed = false;
    if (!start(&f) || !dc_subtrees_hold(probe, &f.nodes, trials / 6))
        return false;
    for (int miss = 0; miss < MOST_MISSES && !confirmed && !probe->halt; miss++) {
        if (!fit(&f, &shown->arithmetic))
            break;
        confirmed = predicts(&f, trials, shown) && shown->telling > 0;
    }
    memset(probe->values, 0, sizeof *probe->values * (size_t)tree->terms);
    return confirmed;
}
