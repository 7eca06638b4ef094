/* Times the fast oracle beside its rivals, on one thread, and prints NAME<TAB>NANOSECONDS for a
 * value. The argument is the library that xsum.cpp makes. It fails if an exact rival disagrees. */
#include "oracles/bench/plain.h"
#include "oracles/fast/fast.h"
#include "verifier/base/clock.h"
#include "verifier/judge/judgement.h"

#include <detcheck/base/random.h>

#include <dlfcn.h>
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { SEGMENT = 64, TARGETS = 1000000, MOST_ROUNDS = 400 };

typedef struct work {
    dc_subject subject;
    dc_arrays ours, theirs; /* each has an `out` */
} work;

typedef struct rival {
    const char *name;
    void (*run)(work *w);
} rival;

static dc_error error;
static double (*large_sum)(const double *values, long count);

static void must(bool held, const char *message) {
    if (held)
        return;
    fprintf(stderr, "bench_groups: %s\n", message);
    exit(1);
}

static void succeed(dc_status status) {
    must(status == DC_OK, error.message);
}

static void fast(work *w) {
    const dc_problem *problem = &w->subject.problem;
    if (w->subject.kept)
        dc_fast_oracle.solve(problem, 0, problem->groups.count, w->subject.kept);
    else
        succeed(dc_subject_answers(&w->subject, DC_NAN_PROPAGATE, w->ours.items, &error));
}

static void portable(work *w) {
    dc_solve_with(&dc_portable_lanes, &w->subject.problem, 0, 1, w->subject.kept);
}

static void xsum(work *w) {
    const dc_array *values = &w->subject.problem.values;
    *(double *)w->theirs.items[0].data = large_sum(values->data, values->count);
}

static void plain(work *w) {
    const dc_array *values = &w->subject.problem.values;
    const dc_array *index = dc_arrays_find(&w->subject.problem.inputs, "index");
    void *out = w->theirs.items[0].data;
    if (index)
        plain_scatter(values->data, index->data, values->count, out, TARGETS);
    else if (values->dtype == DC_F32)
        *(float *)out = plain_float_sum(values->data, values->count);
    else
        *(double *)out = plain_double_sum(values->data, values->count);
}

static void by_mpfr_sum(work *w) {
    const double *values = w->subject.problem.values.data;
    mpfr_t terms[SEGMENT];
    mpfr_ptr pointers[SEGMENT];
    MPFR_DECL_INIT(sum, 53);
    for (int i = 0; i < SEGMENT; i++)
        mpfr_init2(pointers[i] = terms[i], 53);
    for (int64_t g = 0; g < w->theirs.items[0].count; g++) {
        for (int i = 0; i < SEGMENT; i++)
            mpfr_set_d(terms[i], *values++, MPFR_RNDN);
        mpfr_sum(sum, pointers, SEGMENT, MPFR_RNDN);
        ((double *)w->theirs.items[0].data)[g] = mpfr_get_d(sum, MPFR_RNDN);
    }
    for (int i = 0; i < SEGMENT; i++)
        mpfr_clear(terms[i]);
}

/* Beyond the right values: the error and the bound of each element of the plain loop's output. */
static void judge(work *w) {
    dc_contract contract = dc_contract_for(&(dc_clauses){0}, DC_F32);
    dc_judgement judgement;
    dc_judge(&w->subject, &contract, &w->theirs, &judgement);
    must(!judgement.wrong, "the plain scatter was judged wrong");
}

static const dc_array *add(work *w, const char *name, dc_dtype dtype, int64_t count) {
    dc_array like = dc_vector(name, dtype, count);
    const dc_array *made;
    succeed(dc_arrays_make(&w->subject.problem.inputs, &like, &made, &error));
    return made;
}

/* Uniform in (-1, 1), times 2^-spread to 2^spread. If it cancels, the second half negates the
 * first, in reverse. */
static work start(const char *op, dc_dtype dtype, int64_t count, int spread, bool cancels) {
    work w = {.subject.problem = {.dtype = dtype, .reduce = DC_SUM}};
    succeed(dc_operation_find(op, &w.subject.problem.op, &error));
    const dc_array *values = add(&w, "values", dtype, count);
    for (int64_t i = 0; i < count; i++) {
        dc_draw r = dc_random(1, 0, (uint64_t)i);
        double x = (double)(int64_t)r.word[0] * 0x1p-63;
        dc_put(values, i,
               cancels && i > count / 2
                   ? dc_get(values, count - i) ^ dc_sign_bit(dtype)
                   : dc_encode(dtype, ldexp(x, (int)dc_below(r.word[1], 2 * spread + 1) - spread)));
    }
    return w;
}

/* The best time of each, from rounds in which they take turns. Frees the work. */
static void race(const char *name, work w, const rival *rivals, bool first_is_exact) {
    dc_problem *problem = &w.subject.problem;
    double best[4] = {INFINITY, INFINITY, INFINITY, INFINITY};
    succeed(dc_problem_prepare(problem, NULL, &error));
    succeed(dc_arrays_make(&w.ours, problem->outputs.items, NULL, &error));
    succeed(dc_arrays_make(&w.theirs, problem->outputs.items, NULL, &error));
    succeed(dc_subject_solve(&w.subject, &dc_fast_oracle, &error));
    double end = dc_now() + 0.7;
    for (int round = 0; round < 9 || (round < MOST_ROUNDS && dc_now() < end); round++)
        for (int i = 0; rivals[i].name; i++)
            for (int again = 0; again < 2; again++) { /* once more, with its own data in cache */
                double started = dc_now();
                rivals[i].run(&w);
                best[i] = fmin(best[i], dc_now() - started);
            }
    succeed(dc_subject_answers(&w.subject, DC_NAN_PROPAGATE, w.ours.items, &error));
    must(!first_is_exact || memcmp(w.ours.items[0].data, w.theirs.items[0].data,
                                   dc_array_bytes(w.ours.items)) == 0,
         "two exact sums differ");
    for (int i = 0; rivals[i].name; i++)
        printf("%s-%s\t%.4f\n", name, rivals[i].name,
               best[i] * 1e9 / (double)problem->values.count);
    dc_arrays_free(&w.ours);
    dc_arrays_free(&w.theirs);
    dc_subject_free(&w.subject);
}

static void race_segments(void) {
    enum { SEGMENTS = 1600 };
    work w = start("segmented_reduce", DC_F64, (int64_t)SEGMENTS * SEGMENT, 0, false);
    const dc_array *offsets = add(&w, "offsets", DC_I64, SEGMENTS + 1);
    for (int64_t i = 0; i <= SEGMENTS; i++)
        dc_put(offsets, i, (uint64_t)i * SEGMENT);
    race("segments", w, (rival[]){{"mpfr", by_mpfr_sum}, {"fast", fast}, {0}}, true);
}

static void race_scatter(const char *name, int64_t reach) {
    work w = start("scatter", DC_F32, 300000, 0, false);
    const dc_array *index = add(&w, "index", DC_I64, 300000);
    for (int64_t i = 0; i < index->count; i++)
        dc_put(index, i, (uint64_t)dc_below(dc_random(2, 0, (uint64_t)i).word[0], reach));
    succeed(dc_settings_set_int(&w.subject.problem.params, "size", TARGETS, &error));
    race(name, w, (rival[]){{"plain", plain}, {"fast", fast}, {"judged", judge}, {0}}, false);
}

int main(int argc, char **argv) {
    void *library = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
    must(library, "the argument must be the library of xsum");
    *(void **)&large_sum = dlsym(library, "large_sum");
    must(large_sum, "the library has no large_sum");
    omp_set_num_threads(1);
    printf("lanes\t%s\n", dc_usable_lanes(0)->name);

    const rival exact[] = {{"xsum", xsum}, {"fast", fast}, {"portable", portable}, {0}};
    race("uniform", start("reduce", DC_F64, 100000, 0, false), exact, true);
    race("cancelling", start("reduce", DC_F64, 100000, 30, true), exact, true);
    race("wide", start("reduce", DC_F64, 100000, 300, false), exact, true);
    const rival inexact[] = {{"plain", plain}, {"fast", fast}, {0}};
    race("long-f32", start("reduce", DC_F32, 10000000, 0, false), inexact, false);
    race("long-f64", start("reduce", DC_F64, 10000000, 0, false), inexact, false);
    race_segments();
    race_scatter("spread", TARGETS);
    race_scatter("concentrated", TARGETS / 512);
    return 0;
}
