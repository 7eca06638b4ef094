/* The fast oracle for grids against MPFR, on every set of instructions, and the recheck. */
#include "oracles/fast/lanes.h"
#include "oracles/tests/drawn_grids.h"
#include "verifier/base/fpmode.h"
#include "verifier/fields/answers.h"
#include "verifier/fields/contrast.h"
#include "verifier/fields/spans.h"
#include "verifier/fields/survey.h"
#include "verifier/judge/audit.h"

#include <inttypes.h>
#include <math.h>
#include <mpfr.h>
#include <omp.h>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

static void make_outputs(const dc_subject *subject, dc_arrays *outputs) {
    *outputs = (dc_arrays){0};
    do
        MUST(
            dc_arrays_make(outputs, &subject->problem.outputs.items[outputs->count], NULL, &error));
    while (outputs->count < subject->problem.outputs.count);
}

/* The fast oracle with another way to estimate. It lasts until the next call. */
static const dc_oracle *oracle_with(dc_grid_estimator *estimate) {
    static dc_grid_oracle grids;
    static dc_oracle oracle;
    grids = dc_fast_grids;
    grids.estimate = estimate;
    oracle = dc_fast_oracle;
    oracle.grids = &grids;
    return &oracle;
}

/* Every cell of a stencil's first step, summed without rounding and with none of the oracle. */
static void sum_exactly(const dc_problem *problem, const dc_array *out) {
    const dc_grid *grid = &problem->grid;
    mpfr_t sum;
    mpfr_t term;
    mpfr_init2(sum, problem->dtype == DC_F32 ? 640 : 4352);
    mpfr_init2(term, 106);
    for (int64_t cell = 0; cell < grid->cells; cell++) {
        dc_point3 point = dc_grid_point(grid, cell);
        mpfr_set_zero(sum, -1);
        for (const dc_tap *tap = grid->taps; tap < grid->taps + grid->tap_count; tap++) {
            int64_t at = dc_grid_neighbour(grid, point, tap->offset);
            mpfr_set_d(term, at < 0 ? 0 : dc_cell(&problem->values, at), MPFR_RNDN);
            mpfr_mul_d(term, term, tap->weight, MPFR_RNDN);
            mpfr_add(sum, sum, term, MPFR_RNDN);
        }
        double x = out->dtype == DC_F32 ? mpfr_get_flt(sum, MPFR_RNDN) : mpfr_get_d(sum, MPFR_RNDN);
        dc_put(out, cell,
               dc_in_rim(grid, point) ? dc_get(&problem->values, cell) : dc_encode(out->dtype, x));
    }
    mpfr_clears(sum, term, (mpfr_ptr)NULL);
}

/* Every cell from the first field in MPFR's balls. Returns whether that decides them all. */
static bool decide_all(const dc_problem *problem, const dc_array *out) {
    dc_trajectory start = dc_trajectory_start(problem, &dc_mpfr_grids, NULL);
    dc_step first = dc_trajectory_step(&start);
    int64_t *cells;
    dc_exact *exact;
    bool all = true;
    MUST(dc_allocate((void **)&cells, out->count, sizeof *cells, "cells", &error));
    MUST(dc_allocate((void **)&exact, out->count, sizeof *exact, "results", &error));
    for (int64_t cell = 0; cell < out->count; cell++)
        cells[cell] = cell;
    dc_grid_decide(&first, problem->grid.steps, cells, out->count, exact);
    for (int64_t cell = 0; cell < out->count; cell++) {
        dc_put(out, cell, exact[cell].bits);
        all &= !(exact[cell].flags & DC_UNDECIDED);
    }
    free(cells);
    free(exact);
    return all;
}

static void expect_bits(const dc_array *got, const dc_array *right, uint64_t seed) {
    for (int64_t cell = 0; cell < got->count; cell++)
        if (!dc_same_bits(got->dtype, dc_get(got, cell), dc_get(right, cell)))
            fail_msg("seed %" PRIu64 ": cell %" PRId64 " is %a, but MPFR has %a", seed, cell,
                     dc_cell(got, cell), dc_cell(right, cell));
}

static void expect_answers(dc_subject *subject, const dc_oracle *oracle, const dc_array *right,
                           uint64_t seed) {
    dc_arrays got;
    make_outputs(subject, &got);
    if (dc_subject_solve(subject, oracle, &error) != DC_OK ||
        dc_grid_answers(subject, got.items, &error) != DC_OK)
        fail_msg("seed %" PRIu64 ": %s", seed, error.message);
    expect_bits(got.items, right, seed);
    dc_arrays_free(&got);
}

static void expect_answers_on_every_path(dc_subject *subject, const dc_array *right,
                                         uint64_t seed) {
    if (seed % 4 == 0)
        expect_answers(subject, &dc_mpfr_oracle, right, seed);
    for (int path = 0; dc_usable_lanes(path); path++)
        expect_answers(subject, oracle_with(dc_usable_lanes(path)->estimate), right, seed);
}

/* With DETCHECK_EXHAUSTIVE, many more. */
static uint64_t seeds(uint64_t usually) {
    const char *asked = getenv("DETCHECK_EXHAUSTIVE");
    return asked && strcmp(asked, "1") == 0 ? 40 * usually : usually;
}

TEST(one_step_of_a_stencil_has_the_bits_of_the_exact_sum) {
    for (uint64_t seed = 0; seed < seeds(500); seed++) {
        dc_subject subject = draw_grid(&(dice){seed}, false, 1);
        dc_arrays right;
        dc_arrays single;
        make_outputs(&subject, &right);
        make_outputs(&subject, &single);
        sum_exactly(&subject.problem, right.items);
        expect_answers_on_every_path(&subject, right.items, seed);
        for (int64_t cell = 0; cell < single.items->count; cell++)
            dc_put(single.items, cell, dc_grid_answer(&subject, "out", cell));
        expect_bits(single.items, right.items, seed);
        dc_arrays_free(&right);
        dc_arrays_free(&single);
        dc_subject_free(&subject);
    }
}

TEST(waves_and_several_steps_have_the_bits_of_mpfr) {
    uint64_t decided = 0;
    for (uint64_t seed = 0; seed < seeds(240); seed++) {
        bool is_wave = seed % 3;
        dc_subject subject = draw_grid(&(dice){seed}, is_wave, 2 - is_wave + (int)(seed % 2));
        dc_arrays right;
        make_outputs(&subject, &right);
        if (subject.problem.grid.tap_count < 20 && decide_all(&subject.problem, right.items)) {
            expect_answers_on_every_path(&subject, right.items, seed);
            decided++;
        }
        dc_arrays_free(&right);
        dc_subject_free(&subject);
    }
    assert_true(decided > seeds(200));
}

static bool is_same(double a, double b) {
    return dc_same_bits(DC_F64, dc_encode(DC_F64, a), dc_encode(DC_F64, b));
}

static void compare_paths(void *user, dc_stretch *span, bool in_rim) {
    dc_step step = dc_trajectory_step(user);
    if (in_rim)
        return;
    dc_stretch other = {span->begin, span->count};
    dc_portable_estimate(&step, span);
    for (int path = 0; dc_usable_lanes(path); path++) {
        dc_usable_lanes(path)->estimate(&step, &other);
        for (int i = 0; i < span->count; i++)
            assert_true(is_same(other.high[i], span->high[i]) && other.low[i] == span->low[i] &&
                        other.slack[i] == span->slack[i] && is_same(other.size[i], span->size[i]));
    }
}

TEST(all_paths_give_one_estimate_and_it_passes_the_recheck_in_every_cell) {
    for (uint64_t seed = 0; seed < seeds(300); seed++) {
        dc_subject subject = draw_grid(&(dice){~seed}, seed % 2, 1 + (int)(seed % 3));
        MUST(dc_subject_solve(&subject, &dc_fast_oracle, &error));
        dc_each_span(&subject.problem.grid, compare_paths, &subject.trajectory);
        for (int64_t cell = 0; cell < subject.problem.grid.cells; cell += 1 + cell / 64)
            if (dc_audit_element(&subject, cell, &error) != DC_OK)
                fail_msg("seed %" PRIu64 ": %s", seed, error.message);
        dc_subject_free(&subject);
    }
}

/* As a library built with fast-math leaves it, and rounding upward too. */
static void spoil_mode(void) {
    fesetround(FE_UPWARD);
#if defined(__x86_64__)
    _mm_setcsr(_mm_getcsr() | 0x8040);
#elif defined(__aarch64__)
    uint64_t control;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    __asm__ volatile("msr fpcr, %0" : : "r"(control | 1 << 24));
#endif
}

TEST(the_callers_mode_changes_nothing_and_is_kept) {
    for (uint64_t seed = 0; seed < seeds(120); seed++) {
        dc_subject subject = draw_grid(&(dice){seed + 7777}, seed % 3 == 0, 1 + (seed % 4 == 0));
        dc_arrays right;
        make_outputs(&subject, &right);
        if (subject.problem.grid.tap_count < 20 && decide_all(&subject.problem, right.items)) {
            spoil_mode();
            unsigned mode = dc_fp_mode();
            expect_answers_on_every_path(&subject, right.items, seed);
            assert_true(mode && dc_fp_mode() == mode);
            fesetenv(FE_DFL_ENV);
        }
        dc_arrays_free(&right);
        dc_subject_free(&subject);
    }
}

static dc_judgement judge(const dc_subject *subject, const dc_arrays *outputs) {
    dc_contract contract = dc_contract_for(&(dc_clauses){0}, subject->problem.dtype);
    dc_judgement judgement;
    dc_judge(subject, &contract, outputs, &judgement);
    return judgement;
}

static void expect_same_verdict(const dc_judgement *a, const dc_judgement *b) {
    for (int check = 0; check < DC_CHECKS; check++) {
        assert_int_equal(a->checks[check].held, b->checks[check].held);
        assert_int_equal(a->checks[check].violated, b->checks[check].violated);
        assert_int_equal(a->checks[check].undecided, b->checks[check].undecided);
    }
    assert_int_equal(a->wrong, b->wrong);
}

TEST(both_oracles_give_one_verdict) {
    uint64_t failed = 0;
    for (uint64_t seed = 0; seed < seeds(200); seed++) {
        dice d = {seed + 99999};
        dc_subject subject = draw_grid(&d, seed % 3 == 0, 1);
        dc_arrays outputs;
        make_outputs(&subject, &outputs);
        MUST(dc_subject_solve(&subject, &dc_fast_oracle, &error));
        for (int i = 0; i < outputs.count; i++)
            (void)dc_grid_answers(&subject, &outputs.items[i], &error);
        for (int64_t flips = ONE_OF(&d, 0, 1, 9); flips > 0; flips--) {
            int64_t cell = below(&d, outputs.items->count);
            dc_put(outputs.items, cell, dc_get(outputs.items, cell) ^ UINT64_C(1) << below(&d, 32));
        }
        /* Without ulps to measure, whole spans pass at once. */
        dc_judgement measured = judge(&subject, &outputs);
        subject.on_the_way = true;
        assert_int_equal(judge(&subject, &outputs).wrong, measured.wrong);
        subject.on_the_way = false;
        MUST(dc_subject_solve(&subject, &dc_mpfr_oracle, &error));
        dc_judgement right = judge(&subject, &outputs);
        expect_same_verdict(&measured, &right);
        assert_int_equal(measured.exact_zeros, right.exact_zeros);
        failed += right.wrong > 0;
        dc_arrays_free(&outputs);
        dc_subject_free(&subject);
    }
    assert_in_range(failed, seeds(50), seeds(150));
}

/* The field is subnormal in its last rows, which a thread in a spoilt mode would flush. */
TEST(any_number_of_threads_gives_the_same_in_any_mode) {
    for (dc_dtype dtype = DC_F32; dtype <= DC_F64; dtype++) {
        dice d = {dtype};
        dc_subject subject = plain_grid(&d, dtype, 131, 1003, 1);
        const dc_array *u = &subject.problem.values;
        for (int64_t cell = u->count - 2500; cell < u->count; cell++)
            dc_put(u, cell, word(&d) % dc_smallest_normal(dtype));
        dc_arrays right;
        dc_judgement judgements[3];
        static dc_contrast drifts[3];
        make_outputs(&subject, &right);
        sum_exactly(&subject.problem, right.items);
        for (int i = 0; i < 3; i++) {
            omp_set_num_threads(1 + i * i);
            assert_int_equal(dc_grid_threads(&subject.problem.grid), 1 + i * i);
#pragma omp parallel
            spoil_mode();
            subject.problem.grid.steps = 1;
            expect_answers(&subject, &dc_fast_oracle, right.items, dtype);
            fesetenv(FE_DFL_ENV);
            subject.problem.grid.steps = dtype == DC_F32 ? 1 : 2;
            MUST(dc_subject_solve(&subject, &dc_fast_oracle, &error));
            judgements[i] = judge(&subject, &right);
            dc_contrast_exact(&subject.trajectory, right.items, NULL, &drifts[i]);
            expect_same_verdict(&judgements[i], judgements);
            assert_int_equal(judgements[i].worst[0].index, judgements->worst[0].index);
            assert_memory_equal(judgements[i].histogram, judgements->histogram,
                                sizeof judgements->histogram);
            assert_memory_equal(&drifts[i].norms, &drifts->norms, sizeof drifts->norms);
            assert_string_equal(drifts[i].map.tiles, drifts->map.tiles);
        }
        assert_true(dtype == DC_F32 ? !judgements->wrong : judgements->wrong > u->count / 2);
        dc_arrays_free(&right);
        dc_subject_free(&subject);
    }
}

/* 2^22 equal numbers have 2^22 times the L1 norm of one, and 2^11 times its L2 norm. */
TEST(norms_stay_exact_over_many_full_significands) {
    enum { COUNT = 256 };
    double high[COUNT];
    double low[COUNT];
    for (int i = 0; i < COUNT; i++) {
        high[i] = i % 2 ? 0x1.fffffffffffffp0 : -0x1.fffffffffffffp0;
        low[i] = i % 2 ? -0x1p-52 : 0x1p-52;
    }
    dc_norm_sums *sums = dc_norms_open();
    dc_norm_sums *part = dc_norms_open();
    for (int i = 0; i < (1 << 22) / COUNT; i++)
        dc_norms_add(i % 8 ? part : sums, high, low, COUNT);
    dc_norms_merge(sums, part);
    dc_norms norms = dc_norms_close(sums);
    assert_true(norms.max == 0x1.ffffffffffffep0);
    assert_true(norms.l1 == 0x1.ffffffffffffep22);
    assert_true(norms.l2 == 0x1.ffffffffffffep11);
}

static struct {
    enum { VALUE, LOW_PART, BOUND, FAULTS } kind;
    int64_t step, cell; /* or -1 for all cells */
} fault;

static void estimate_wrongly(const dc_step *step, dc_stretch *s) {
    dc_fast_grids.estimate(step, s);
    for (int i = 0; step->number == fault.step && i < s->count; i++) {
        if (fault.cell >= 0 && s->begin + i != fault.cell)
            continue;
        s->high[i] = fault.kind == VALUE ? nextafter(s->high[i], INFINITY) : s->high[i];
        s->low[i] += fault.kind == LOW_PART ? 0x1p-85 : 0;
        s->slack[i] *= fault.kind == BOUND ? 1.001 : 1;
    }
}

TEST(the_recheck_stops_an_oracle_that_is_slightly_wrong_in_any_step) {
    for (int trial = 0; trial < 2 * 3 * FAULTS; trial++) {
        dice d = {(uint64_t)trial};
        dc_subject subject = plain_grid(&d, trial % 2 ? DC_F32 : DC_F64, 4, 40, 3);
        fault.kind = trial / 6;
        fault.step = trial % 3;
        fault.cell = -1;
        assert_int_equal(dc_subject_solve(&subject, oracle_with(estimate_wrongly), &error),
                         DC_UNABLE);
        assert_non_null(strstr(error.message, "--oracle mpfr"));

        fault.step = 2;
        fault.cell = 41 + below(&d, 38);
        (void)dc_subject_solve(&subject, oracle_with(estimate_wrongly), &error);
        for (int64_t cell = 0; cell < subject.problem.grid.cells; cell++)
            assert_int_equal(dc_audit_element(&subject, cell, &error),
                             cell == fault.cell ? DC_UNABLE : DC_OK);
        dc_subject_free(&subject);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_step_of_a_stencil_has_the_bits_of_the_exact_sum),
        cmocka_unit_test(waves_and_several_steps_have_the_bits_of_mpfr),
        cmocka_unit_test(all_paths_give_one_estimate_and_it_passes_the_recheck_in_every_cell),
        cmocka_unit_test(the_callers_mode_changes_nothing_and_is_kept),
        cmocka_unit_test(norms_stay_exact_over_many_full_significands),
        cmocka_unit_test(both_oracles_give_one_verdict),
        cmocka_unit_test(the_recheck_stops_an_oracle_that_is_slightly_wrong_in_any_step),
        cmocka_unit_test(any_number_of_threads_gives_the_same_in_any_mode),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
