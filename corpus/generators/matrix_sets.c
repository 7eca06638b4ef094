/* The sets of inputs for `csr_build`. */
#include "corpus/generators/sets.h"

/* Sides are no multiples of a vector or a tile, and some workers get no row. */
static const char *const brief[] = {
    "matrix:rows=67,columns=19",
    "empty-first:rows=11,columns=5",
    "empty-last:rows=11,columns=5",
    "empty-runs:rows=131,columns=7",
    "special-entries:rows=13,columns=17",
    "special-entries:rows=13,columns=17,missing=0",
    "special-entries:rows=13,columns=17,missing=-999",
    "infinite-entries:rows=5,columns=9",
    "matrix:rows=3,columns=4,density=0",
    "matrix:rows=2,columns=259,density=1",
    NULL,
};

/* Each comes with NaN and with 0 for `missing`. In an integer type, only the second has gaps. */
static const char *const shapes[] = {
    "matrix:rows=0,columns=0",
    "matrix:rows=0,columns=5",
    "matrix:rows=5,columns=0",
    "matrix:rows=1,columns=1,density=0",
    "matrix:rows=1,columns=1,density=1",
    "matrix:rows=300,columns=1",
    "matrix:rows=1,columns=300",
    "matrix:rows=301,columns=43,density=0.02",
    "matrix:rows=301,columns=43,density=0.98",
    "matrix:rows=70,columns=9,density=0",
    "empty-first:rows=2,columns=1,density=1",
    "empty-last:rows=2,columns=1,density=1",
    "empty-first:rows=1031,columns=5",
    "empty-last:rows=1031,columns=5",
    "empty-runs:rows=1031,columns=5",
    "ragged:rows=211,columns=67",
    "special-entries:rows=67,columns=131",
    "infinite-entries:rows=19,columns=35",
    NULL,
};

static const char *const others[] = {
    /* No binary type holds 0.1, so a comparison in another type finds nothing missing. */
    "special-entries:rows=13,columns=17,missing=0.1",
    "special-entries:rows=13,columns=17,missing=7",
    "infinite-entries:rows=5,columns=9,missing=inf",
    /* Columns, rows and offsets past 2^16. */
    "matrix:rows=2,columns=66000,density=0.6",
    "empty-runs:rows=66000,columns=2",
    NULL,
};

static dc_status visit_shapes(dc_visit visit, void *user, dc_error *error) {
    char input[96];
    DC_TRY(dc_visit_all(shapes, visit, user, error));
    for (const char *const *shape = shapes; *shape; shape++) {
        dc_print(input, sizeof input, "%s,missing=0", *shape);
        DC_TRY(visit(user, input, NULL, error));
    }
    return DC_OK;
}

static dc_status visit_lengths(dc_visit visit, void *user, dc_error *error) {
    char input[64];
    for (int power = 4; power <= 4096; power *= 2)
        for (int side = power - 1; side <= power + 1; side++)
            for (int is_wide = 0; is_wide < 2; is_wide++) {
                dc_print(input, sizeof input, "matrix:rows=%d,columns=%d,density=0.75",
                         is_wide ? 3 : side, is_wide ? side : 3);
                DC_TRY(visit(user, input, NULL, error));
            }
    return DC_OK;
}

dc_status dc_matrix_members(dc_set set, const char *op, dc_visit visit, void *user,
                            dc_error *error) {
    (void)op;
    if (set == DC_SET_LENGTHS)
        return visit_lengths(visit, user, error);
    if (set == DC_SET_BIG)
        return visit(user, "matrix:rows=2100,columns=1001", NULL, error);
    DC_TRY(dc_visit_all(brief, visit, user, error));
    if (set == DC_SET_BRIEF)
        return DC_OK;
    DC_TRY(visit_shapes(visit, user, error));
    DC_TRY(dc_visit_all(others, visit, user, error));
    return visit_lengths(visit, user, error);
}
