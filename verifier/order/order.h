/* The order in which a kernel adds the terms of a group, recovered by calling it. */
#ifndef DC_VERIFIER_ORDER_ORDER_H
#define DC_VERIFIER_ORDER_ORDER_H

#include "verifier/order/arithmetic.h"
#include "verifier/study/explanation.h"
#include "verifier/study/study.h"

typedef enum dc_join_kind {
    DC_JOIN_TERM,     /* a single term, without parts */
    DC_JOIN_SEQUENCE, /* each part is added to the sum of those before it */
    DC_JOIN_PAIRWISE, /* 2^k equal parts: neighbours, then their sums, and so on */
    DC_JOIN_FUSED     /* all the parts in one operation */
} dc_join_kind;

/* `count` copies of an earlier shape. Their first terms lie `at`, `at + step` ... from the first
 * term of the shape that holds them. */
typedef struct dc_part {
    int64_t shape, at, count, step;
} dc_part;

/* A subtree, wherever it occurs. */
typedef struct dc_shape {
    dc_join_kind kind;
    int64_t terms;
    int64_t part_count;
    dc_part *parts;
} dc_shape;

typedef struct dc_shown_tree {
    int64_t shape;
    const char *words;
    const char *label; /* the circumstances of the calls; it can be empty */
    int64_t output;    /* the element of `out` */
    dc_repetition repetition;
    dc_arithmetic arithmetic;
    /* Fresh inputs, and those among them on which another order gives other bits. */
    int tried, predicted, telling;
} dc_shown_tree;

typedef struct dc_ordering {
    /* Every tree predicted all of its fresh inputs. Trees that are not confirmed are of three
     * terms, and each was read from a single call. */
    bool confirmed;
    dc_dtype accumulator; /* the narrowest in the first confirmed tree, or DC_DTYPE_NONE */
    const char *reason;   /* why there is no tree, or none of the whole group; or NULL */

    int64_t length; /* of the group */
    bool has_initial;
    bool is_mean;
    int64_t terms;         /* of the trees */
    const int64_t *places; /* of those in the group, or NULL if they are all of it */

    int tree_count;
    dc_shown_tree trees[2];
    dc_items shapes;        /* of both trees; each comes after its parts */
    const char *difference; /* between two trees, or NULL */

    int64_t calls;
    double seconds;
} dc_ordering;

/* Fills in `explanation->ordering` for a checked study, within about `seconds`. It stays NULL
 * unless the case is a floating-point sum or mean of groups, whose kernel did not crash or hang.
 * Fails only for want of memory. */
dc_status dc_find_ordering(dc_study *study, double seconds, dc_explanation *explanation,
                           dc_error *error);

#endif
