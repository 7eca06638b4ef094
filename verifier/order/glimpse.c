#include "verifier/order/glimpse.h"

#include "verifier/order/confirm.h"

#include <math.h>
#include <string.h>

enum { TRIPLES = 24, CALLS = 12 };

static const dc_addition trees[3][2] = {
    {{0, 1, false}, {0, 2, false}}, {{0, 2, false}, {0, 1, false}}, {{1, 2, false}, {0, 1, false}}};

/* The one tree that gives these bits, or -1. */
static int identify(const dc_probe *probe, const dc_arithmetic *arithmetic, uint64_t bits) {
    dc_dtype dtype = probe->problem->dtype;
    int found = -1;
    for (int i = 0; i < DC_COUNT(trees); i++) {
        dc_slot slots[3];
        dc_addition steps[2] = {trees[i][0], trees[i][1]};
        uint64_t expected = dc_tree_bits(&(dc_tree){3, steps}, arithmetic, dtype,
                                         dc_probe_divisor(probe), probe->values, slots);
        if (dc_same_value(dtype, bits, expected) && found >= 0)
            return -1;
        if (dc_same_value(dtype, bits, expected))
            found = i;
    }
    return found;
}

/* One term from each third of the group. */
static void place(dc_probe *probe, int64_t *places) {
    int64_t length = dc_group_terms(probe->problem, probe->view.group);
    dc_draw draw = dc_probe_draw(probe);
    for (int i = 0; i < 3; i++) {
        int64_t from = i * length / 3;
        places[i] = from + dc_below(draw.word[i], (i + 1) * length / 3 - from);
    }
    probe->places = places;
}

bool dc_glimpse_orders(dc_probe *probe, const dc_views *views, dc_glimpse *glimpse) {
    int accumulator = (int)probe->study->c->contract.accumulator;
    glimpse->arithmetic = (dc_arithmetic){.accumulator = accumulator};
    if (!dc_can_test(probe->problem->dtype, accumulator) || !dc_probe_select(probe, 3))
        return false;
    /* Floats lie twice as densely below a power of two as above it. So 11/16 of the last place
     * becomes 1 with the first term, 1/2 with the second, and stays if they meet first. */
    probe->values[0] = ldexp(1, DC_LARGE_EXPONENT);
    probe->values[1] = -probe->values[0];
    probe->values[2] = ldexp(11, DC_LARGE_EXPONENT - 3 - dc_accumulator_precision(accumulator));
    for (int triple = 0; triple < TRIPLES; triple++) {
        place(probe, glimpse->places);
        for (int call = 0, first = -1; call < CALLS; call++) {
            uint64_t bits;
            probe->view = views->at[0];
            probe->view.repetition.seed = dc_probe_draw(probe).word[0];
            probe->view.repetition.seeded &= triple < TRIPLES / 2;
            probe->view.repetition.index += call;
            int tree =
                dc_probe_call(probe, &bits) ? identify(probe, &glimpse->arithmetic, bits) : -1;
            if (tree < 0)
                return false;
            memcpy(glimpse->steps[call > 0], trees[tree], sizeof trees[tree]);
            if (call > 0 && tree != first)
                return true;
            first = tree;
        }
    }
    return false;
}
