/* Times one correctly rounded step of a 13-point stencil on random values: in a plain loop over
 * MPFR, and in the fast oracle with all its checks. Prints nanoseconds for each cell outside the
 * rim, and exits 1 if the two differ in any bit. */
#include "oracles/oracles.h"
#include "verifier/fields/answers.h"

#include <detcheck/base/random.h>

#include <math.h>
#include <mpfr.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { PLANES = 64, SIDE = 128, RADIUS = 2, BOX = 2 * RADIUS + 1, TAPS = 13, PRECISION = 256 };

/* In each round MPFR takes one plane, so that all rounds together cover the grid. */
enum { ROUNDS = PLANES - 2 * RADIUS, INNER = SIDE - 2 * RADIUS };

enum { MPFR, FAST, FAST_ON_TWO, WAYS };

typedef struct contest {
    dc_subject subject;
    dc_arrays outputs[WAYS];
    mpfr_t weights[TAPS], cell, product, sum;
    int64_t distances[TAPS];
    double best[WAYS];
} contest;

static dc_error error;

static void must(dc_status status) {
    if (status == DC_OK)
        return;
    fprintf(stderr, "%s\n", error.message);
    exit(1);
}

static const dc_array *make_box(dc_problem *problem, const char *name, int64_t planes,
                                int64_t side) {
    dc_array like;
    const dc_array *box;
    must(dc_array_shape(&like, name, problem->dtype, 3, (int64_t[]){planes, side, side}, &error));
    must(dc_arrays_make(&problem->inputs, &like, &box, &error));
    return box;
}

/* Diffusion at the fourth order. */
static void open_contest(contest *c, dc_dtype dtype) {
    static const double rate = 0.1;
    static const double laplacian[] = {-7.5, 4.0 / 3, -1.0 / 12};
    dc_problem *problem = &c->subject.problem;
    *c = (contest){{.problem = {.dtype = dtype, .reduce = DC_SUM}},
                   .best = {INFINITY, INFINITY, INFINITY}};
    must(dc_operation_find("stencil", &problem->op, &error));
    const dc_array *u = make_box(problem, "u", PLANES, SIDE);
    for (int64_t cell = 0; cell < u->count; cell++)
        dc_put(u, cell, dc_encode(dtype, 2 * dc_unit(dc_random(1, 0, (uint64_t)cell).word[0]) - 1));
    const dc_array *weights = make_box(problem, "weights", BOX, BOX);
    for (int64_t stride = 1; stride < weights->count; stride *= BOX)
        for (int k = -RADIUS; k <= RADIUS; k++)
            dc_put(weights, weights->count / 2 + k * stride,
                   dc_encode(dtype, (k == 0) + rate * laplacian[abs(k)]));
    must(dc_problem_prepare(problem, NULL, &error));
    for (int way = 0; way < WAYS; way++)
        must(dc_arrays_make(&c->outputs[way], &problem->outputs.items[0], NULL, &error));
    memcpy(c->outputs[MPFR].items[0].data, problem->values.data, dc_array_bytes(&problem->values));

    /* Factors and products are exact at these precisions, and more would only slow MPFR down. */
    mpfr_prec_t bits = dc_types[dtype].precision;
    mpfr_init2(c->cell, bits);
    mpfr_init2(c->product, 2 * bits);
    mpfr_init2(c->sum, PRECISION);
    for (int k = 0; k < TAPS; k++) {
        const dc_tap *tap = &problem->grid.taps[k];
        mpfr_init2(c->weights[k], bits);
        mpfr_set_d(c->weights[k], tap->weight, MPFR_RNDN);
        c->distances[k] = (tap->offset[0] * SIDE + tap->offset[1]) * SIDE + tap->offset[2];
    }
}

static void close_contest(contest *c) {
    mpfr_clears(c->cell, c->product, c->sum, (mpfr_ptr)NULL);
    for (int k = 0; k < TAPS; k++)
        mpfr_clear(c->weights[k]);
    for (int way = 0; way < WAYS; way++)
        dc_arrays_free(&c->outputs[way]);
    dc_subject_free(&c->subject);
}

static void cell_by_mpfr(contest *c, int64_t cell) {
    const dc_array *out = &c->outputs[MPFR].items[0];
    mpfr_set_zero(c->sum, -1);
    for (int k = 0; k < TAPS; k++) {
        mpfr_set_d(c->cell, dc_cell(&c->subject.problem.values, cell + c->distances[k]), MPFR_RNDN);
        mpfr_mul(c->product, c->weights[k], c->cell, MPFR_RNDN);
        mpfr_add(c->sum, c->sum, c->product, MPFR_RNDN);
    }
    if (out->dtype == DC_F32)
        ((float *)out->data)[cell] = mpfr_get_flt(c->sum, MPFR_RNDN);
    else
        ((double *)out->data)[cell] = mpfr_get_d(c->sum, MPFR_RNDN);
}

static void play_round(contest *c, int64_t round) {
    double start = omp_get_wtime();
    for (int64_t y = RADIUS; y < SIDE - RADIUS; y++)
        for (int64_t x = RADIUS; x < SIDE - RADIUS; x++)
            cell_by_mpfr(c, ((RADIUS + round) * SIDE + y) * SIDE + x);
    c->best[MPFR] = fmin(c->best[MPFR], omp_get_wtime() - start);
    for (int way = FAST; way < WAYS; way++) {
        omp_set_num_threads(way == FAST ? 1 : 2);
        start = omp_get_wtime();
        must(dc_subject_solve(&c->subject, &dc_fast_oracle, &error));
        must(dc_grid_answers(&c->subject, &c->outputs[way].items[0], &error));
        c->best[way] = fmin(c->best[way], (omp_get_wtime() - start) / ROUNDS);
    }
}

int main(void) {
    static const char *const names[WAYS] = {"mpfr", "fast", "fast-2"};
    int status = 0;
    for (dc_dtype dtype = DC_F32; dtype <= DC_F64; dtype++) {
        contest c;
        open_contest(&c, dtype);
        for (int round = 0; round < ROUNDS; round++)
            play_round(&c, round);
        const dc_array *right = &c.outputs[MPFR].items[0];
        for (int way = 0; way < WAYS; way++) {
            printf("stencil-%s-%s\t%.3f\n", dc_dtype_names[dtype], names[way],
                   1e9 * c.best[way] / INNER / INNER);
            if (memcmp(c.outputs[way].items[0].data, right->data, dc_array_bytes(right)) != 0) {
                fprintf(stderr, "stencil-%s-%s differs from MPFR\n", dc_dtype_names[dtype],
                        names[way]);
                status = 1;
            }
        }
        close_contest(&c);
    }
    return status;
}
