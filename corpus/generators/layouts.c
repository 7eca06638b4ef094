/* The layouts: which group each element joins. Scatter takes that as its index, and the other
 * operations sort it into segments. */
#include "corpus/generators/design.h"

#include <string.h>

static int64_t within(const dc_design *design, int64_t group) {
    return group < 0 ? 0 : group < design->groups ? group : design->groups - 1;
}

static int64_t at_share(const dc_design *design, double share) {
    return within(design, (int64_t)(share * (double)design->groups));
}

static int64_t spread(const dc_design *design, int64_t element, dc_draw draw) {
    (void)element;
    return dc_below(draw.word[0], design->groups);
}

static int64_t concentrated(const dc_design *design, int64_t element, dc_draw draw) {
    (void)element;
    return at_share(design, 0.5 + design->spread * (2 * dc_unit(draw.word[0]) - 1));
}

static int64_t all_equal(const dc_design *design, int64_t element, dc_draw draw) {
    (void)element;
    (void)draw;
    return design->groups / 2;
}

static int64_t sorted(const dc_design *design, int64_t element, dc_draw draw) {
    (void)draw;
    return at_share(design, ((double)element + 0.5) / (double)design->n);
}

static int64_t reversed(const dc_design *design, int64_t element, dc_draw draw) {
    return design->groups - 1 - sorted(design, element, draw);
}

static int64_t power_law(const dc_design *design, int64_t element, dc_draw draw) {
    (void)element;
    double square = dc_unit(draw.word[0]) * dc_unit(draw.word[0]);
    return at_share(design, square * square);
}

/* Two empty groups at each end. Between them, in every eight: one used, one empty, two used, and
 * a run of four empty. */
static int64_t empty_segments(const dc_design *design, int64_t element, dc_draw draw) {
    static const int64_t used[] = {0, 2, 3};
    (void)element;
    int64_t blocks = design->groups / 8 > 0 ? design->groups / 8 : 1;
    int64_t group = 2 + 8 * dc_below(draw.word[0], blocks) + used[draw.word[1] % 3];
    return design->groups >= 8 ? group : design->groups / 2;
}

static int64_t long_run(const dc_design *design, int64_t element, dc_draw draw) {
    bool inside = element >= design->n / 16 && element < design->n - design->n / 5;
    return sorted(design, inside ? design->n / 16 : element, draw);
}

/* The shape of NVIDIA/cccl issue 9995: of 65,536 elements, one run of 50,000 and then runs of 64.
 */
static int64_t leading_run(const dc_design *design, int64_t element, dc_draw draw) {
    int64_t after = element - (int64_t)((double)design->n * (50000.0 / 65536));
    (void)draw;
    return within(design, after < 0 ? 0 : 1 + after / 64);
}

/* Lengths T - 1, T, T + 1 and 2T + 1 for T = 4, 8 ... 4096, over and over. */
static int64_t tile_edges(const dc_design *design, int64_t element, dc_draw draw) {
    enum { TILES = 11, CYCLE = 5 * (8192 - 4) + TILES };
    (void)draw;
    int64_t group = element / CYCLE * 4 * TILES;
    element %= CYCLE;
    for (int64_t tile = 4;; tile *= 2) {
        const int64_t lengths[] = {tile - 1, tile, tile + 1, 2 * tile + 1};
        for (int i = 0; i < 4; i++, group++) {
            if (element < lengths[i])
                return within(design, group);
            element -= lengths[i];
        }
    }
}

const dc_layout dc_layouts[] = {
    {"spread", "indices spread over all the groups", false, spread},
    {"concentrated", "indices within groups * (1/2 +- spread)", false, concentrated},
    {"all-equal", "one group takes every element", false, all_equal},
    {"sorted", "rising indices; segments of equal length", false, sorted},
    {"reversed", "falling indices", true, reversed},
    {"power-law", "a few long groups and many short ones", false, power_law},
    {"empty-segments", "empty groups first, last, alone and in runs", false, empty_segments},
    {"long-run", "one run that spans many tiles, among short ones", false, long_run},
    {"leading-run", "one run of the first three quarters, then runs of 64", false, leading_run},
    {"tile-edges", "groups of the lengths around every power of two", false, tile_edges},
    {0},
};

const dc_layout *dc_layout_named(const char *name) {
    const dc_layout *layout = dc_layouts;
    while (strcmp(layout->name, name) != 0)
        layout++;
    return layout;
}
