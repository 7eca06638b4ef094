/* The sets of inputs for `stencil` and `wave`. An input that is not for the operation drops out. */
#include "corpus/generators/sets.h"

#include <string.h>

/* Sides are unequal, and no multiples of a vector or a tile. On 8 PEs, some partitions are thinner
 * than the radius. */
static const char *const brief[] = {
    "rough:shape=9x11x19",           "impulses:shape=41x37,order=8",
    "rough:shape=70,steps=4",        "diffusion:shape=13x12x14,steps=3",
    "wave:shape=13x12x14,steps=5",   "integer-field:shape=17x9,order=2,steps=2",
    "nan-field:shape=21x18,steps=2", NULL,
};

static const char *const brief_stencils[] = {
    "rough:shape=11x13,weights=skew,boundary=periodic,steps=2",
    "rough:shape=5x6x7,weights=box,order=2,boundary=zero",
    /* The others that tell left from right need `steps` or `boundary`, which a kernel may lack. */
    "rough:shape=7x9x8,order=2,weights=skew",
    NULL,
};

static const char *const others[] = {
    "heat:shape=19x17x18,steps=10",
    "smooth:shape=40x33,steps=3",
    "inf-field:shape=21x18,order=2",
    "nan-field:shape=13x14x15,order=2,steps=3",
    "subnormal-field:shape=21x18,steps=2",
    "integer-field:shape=9x10x11,order=2",
    "impulses:shape=40x24x25,steps=3",
    "rough:shape=5x5x5",
    /* Columns, rows, planes, a source's cell and the number of sources past 2^15. */
    "rough:shape=3x70000,order=2",
    "rough:shape=33000x3,order=2",
    "rough:shape=33000x3x3,order=2",
    "wave:shape=261x259,steps=2",
    "rough:shape=9x11,sources=33000",
    "rough:shape=1100x7,order=6,steps=2",
    /* For what a call does only every so many steps. */
    "rough:shape=37x11,order=2,steps=33",
    "wave:shape=45x41,steps=70",
    NULL,
};

static const char *const other_stencils[] = {
    "rough:shape=1,boundary=periodic",
    "rough:shape=3x2,order=8,boundary=periodic,steps=2",
    "rough:shape=1x9x2,boundary=zero,steps=2",
    "rough:shape=37,order=2,weights=skew",
    "rough:shape=12x13x14,weights=skew,steps=2",
    "rough:shape=21x19,weights=box",
    "impulses:shape=18x17x16,weights=box,order=2,steps=2",
    "impulses:shape=18x17x16,weights=box,order=2,boundary=periodic,steps=2",
    "nan-field:shape=21x18,weights=skew,boundary=periodic,steps=2",
    "integer-field:shape=17x9,weights=skew,boundary=zero,steps=2",
    "smooth:shape=64,order=8,boundary=periodic,steps=5",
    NULL,
};

/* A kernel with slow barriers would take longer over so many steps than the timeout allows, and
 * `standard` must not call that a hang. */
static const char *const big[] = {"rough:shape=101x103x105", "rough:shape=3x33000x3,order=2",
                                  "heat:shape=7,order=2,steps=33000", NULL};

static dc_status visit_lengths(dc_visit visit, void *user, dc_error *error) {
    char input[64];
    for (int power = 4; power <= 512; power *= 2)
        for (int side = power; side <= power + 3; side++) {
            dc_print(input, sizeof input, "rough:shape=4x%d,order=2", side - 1);
            DC_TRY(visit(user, input, NULL, error));
        }
    return DC_OK;
}

dc_status dc_grid_members(dc_set set, const char *op, dc_visit visit, void *user, dc_error *error) {
    static const char *const problems[] = {"diffusion:shape=45x41", "diffusion:shape=21x20x22",
                                           "wave:shape=45x41", "wave:shape=21x20x22"};
    bool is_stencil = strcmp(op, "stencil") == 0;
    char input[64];
    if (set == DC_SET_LENGTHS)
        return visit_lengths(visit, user, error);
    if (set == DC_SET_BIG)
        return dc_visit_all(big, visit, user, error);
    DC_TRY(dc_visit_all(brief, visit, user, error));
    if (is_stencil)
        DC_TRY(dc_visit_all(brief_stencils, visit, user, error));
    if (set == DC_SET_BRIEF)
        return DC_OK;
    for (int i = 0; i < DC_COUNT(problems); i++)
        for (int order = 2; order <= 8; order *= 2) {
            dc_print(input, sizeof input, "%s,order=%d,steps=8", problems[i], order);
            DC_TRY(visit(user, input, NULL, error));
        }
    DC_TRY(dc_visit_all(others, visit, user, error));
    if (is_stencil)
        DC_TRY(dc_visit_all(other_stencils, visit, user, error));
    return visit_lengths(visit, user, error);
}
