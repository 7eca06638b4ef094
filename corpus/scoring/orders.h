/* Reducing terms in a random order and a random form, each of which a correct kernel may have. */
#ifndef DC_CORPUS_SCORING_ORDERS_H
#define DC_CORPUS_SCORING_ORDERS_H

#include "corpus/kernels/cpu/kernels.h"

/* A kernel's `data`. */
typedef struct habits {
    bool repeats;     /* the seed is the option `seed`, and not the repetition's */
    bool narrow;      /* each step rounds to the data type */
    bool ignores_nan; /* in min and max */
} habits;

typedef struct orderer {
    reducer r;
    habits habits;
    bool wide;       /* f32 partial results are kept in f64 */
    bool reciprocal; /* a mean multiplies by 1 / n */
    uint64_t state;
} orderer;

orderer orderer_for(const dc_call *call);

int64_t draw_below(orderer *o, int64_t limit);

/* A partial result from an element, from two others, and the output from one. */
uint64_t lift(const orderer *o, const dc_array *array, int64_t index);
uint64_t merge(orderer *o, uint64_t a, uint64_t b);
uint64_t lower(const orderer *o, uint64_t partial, int64_t count);

/* The output for a whole group, whose partial results it overwrites. */
uint64_t reduce_somehow(orderer *o, uint64_t *partials, int64_t count);

#endif
