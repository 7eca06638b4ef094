/* The fast oracle against MPFR. An argument multiplies the number of problems. */
#include "oracles/fast/fast.h"
#include "oracles/tests/drawn.h"
#include "verifier/judge/audit.h"

#include <fenv.h>
#include <inttypes.h>
#include <math.h>
#include <omp.h>

static uint64_t effort = 1;

static dc_exact *solved(const dc_problem *problem, const dc_lanes *lanes) {
    dc_exact *exact = calloc((size_t)problem->groups.count + 1, sizeof *exact);
    assert_non_null(exact);
    if (lanes)
        dc_solve_with(lanes, problem, 0, problem->groups.count, exact);
    else
        dc_mpfr_oracle.solve(problem, 0, problem->groups.count, exact);
    return exact;
}

static void describe(const char *name, const dc_exact *e) {
    print_error("%s: bits %" PRIx64 " flags %u value %La residual %a ulp %d up %La down %La grain "
                "%d least %d subnormal %" PRId64 "\n",
                name, e->bits, e->flags, e->value, e->residual, e->ulp_exponent, e->up, e->down,
                e->grain, e->least, e->subnormal_terms);
}

static void expect_same(const dc_problem *problem, uint64_t seed, const char *path,
                        const dc_exact *fast, const dc_exact *right) {
    if (dc_same_exact(fast, right))
        return;
    describe(path, fast);
    describe("mpfr", right);
    fail_msg("seed %" PRIu64 ": %s of %s, %s, %" PRId64 " terms", seed,
             dc_reduce_names[problem->reduce], dc_dtype_names[problem->dtype], problem->op->name,
             right->terms);
}

static void check_rows(const dc_problem *problem, const dc_exact *right) {
    dc_array row = dc_vector("out", problem->dtype, dc_row_groups(problem));
    row.data = malloc(dc_array_bytes(&row) + 1);
    for (int64_t first = 0; row.count && first < problem->groups.count &&
                            dc_fast_oracle.answer_row(problem, first / row.count, row.data);
         first += row.count)
        for (int64_t i = 0; i < row.count; i++)
            assert_true(dc_same_bits(row.dtype, dc_get(&row, i), right[first + i].bits));
    free(row.data);
}

static void check_every_path(const dc_problem *problem, dice *d) {
    int64_t groups = problem->groups.count;
    dc_exact *right = solved(problem, NULL);
    for (int path = 0; dc_usable_lanes(path); path++) {
        dc_exact *fast = solved(problem, dc_usable_lanes(path));
        for (int64_t g = 0; g < groups; g++)
            expect_same(problem, d->seed, dc_usable_lanes(path)->name, &fast[g], &right[g]);
        free(fast);
    }
    dc_exact alone;
    int64_t group = below(d, groups);
    dc_fast_oracle.solve(problem, group, 1, &alone);
    expect_same(problem, d->seed, "alone", &alone, &right[group]);
    check_rows(problem, right);
    free(right);
}

static void check_operation(const char *op, uint64_t problems, int64_t most) {
    for (uint64_t seed = 0; seed < problems * effort; seed++) {
        dice d = {seed};
        int64_t n = 1 + below(&d, ONE_OF(&d, 4, 40, 40, 200, 200, most));
        dc_problem problem = draw_problem(&d, op, n);
        check_every_path(&problem, &d);
        dc_problem_free(&problem);
    }
}

TEST(whole_arrays_and_axes_match) {
    check_operation("reduce", 2500, 3 * (int64_t)DC_BLOCK);
}

TEST(runs_scans_and_collectives_match) {
    check_operation("reduce_by_key", 500, 2 * (int64_t)DC_BLOCK);
    check_operation("scan", 500, 300);
    check_operation("allreduce", 200, 500);
}

TEST(scatters_match) {
    check_operation("scatter", 600, 1000);
}

/* The last target gets only the last three terms, after several blocks that round nothing. */
TEST(a_scatter_notices_what_comes_late) {
    enum { N = 3 * DC_BLOCK + 5, SIZE = 5000 };
    static const struct {
        float terms[3], sum;
    } endings[] = {{{1, 2, 3}, 6},
                   {{1, 0x1p-24F, 0x1p-80F}, 1 + 0x1p-23F},
                   {{0x1p100F, 1, -0x1p100F}, 1},
                   {{-0.0F, -0.0F, -0.0F}, -0.0F},
                   {{1, INFINITY, 1}, INFINITY}};
    for (int e = 0; e < DC_COUNT(endings); e++) {
        dc_problem problem = {.dtype = DC_F32, .reduce = DC_SUM};
        dc_error error;
        float out[SIZE];
        assert_int_equal(dc_operation_find("scatter", &problem.op, &error), DC_OK);
        float *values = add_array(&problem, "values", DC_F32, 0, N)->data;
        int64_t *index = add_array(&problem, "index", DC_I64, 0, N)->data;
        for (int i = 0; i < N; i++) {
            values[i] = i < N - 3 ? 1 : endings[e].terms[i - (N - 3)];
            index[i] = i < N - 3 ? i / 2 : SIZE - 1;
        }
        set_param(&problem, "size", SIZE);
        assert_int_equal(dc_problem_prepare(&problem, NULL, &error), DC_OK);
        assert_true(dc_scatter_row(&problem, 0, out));
        for (int i = 0; i < SIZE - 1; i++)
            assert_true(out[i] == (i < (N - 3) / 2 ? 2 : 0));
        assert_memory_equal(&out[SIZE - 1], &endings[e].sum, sizeof(float));
        dc_problem_free(&problem);
    }
}

/* Where every addition carries, and every total is as large as its block allows. */
TEST(blocks_full_of_the_largest_significand_match) {
    for (uint64_t seed = 0; seed < 120 * effort; seed++) {
        dice d = {seed};
        dc_problem problem = draw_problem(&d, "reduce", ONE_OF(&d, 16, 64, DC_BLOCK, 4099));
        if (dc_types[problem.dtype].is_float) {
            uint64_t top = dc_get(&problem.values, 0) | (dc_smallest_normal(problem.dtype) - 1);
            for (int64_t i = 2; i < problem.values.count; i++)
                dc_put(&problem.values, i, top);
        }
        check_every_path(&problem, &d);
        dc_problem_free(&problem);
    }
}

TEST(groups_of_one_special_value_match) {
    for (uint64_t seed = 0; seed < 400; seed++) {
        dice d = {seed};
        dc_problem problem = draw_problem(&d, "reduce", ONE_OF(&d, 3, 40));
        dc_dtype dtype = problem.dtype;
        uint64_t sign = seed % 2 ? dc_sign_bit(dtype) : 0;
        if (dc_types[dtype].is_float)
            dc_array_fill(&problem.values,
                          sign | (uint64_t)ONE_OF(&d, 0, 1, (int64_t)dc_infinity(dtype),
                                                  (int64_t)dc_quiet_nan(dtype)));
        check_every_path(&problem, &d);
        dc_problem_free(&problem);
    }
}

static void spoil_mode(void) {
    fesetround(FE_UPWARD);
#if defined(__x86_64__)
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040); /* flush-to-zero, both ways */
#endif
}

TEST(the_callers_mode_does_not_matter) {
    fenv_t before;
    fegetenv(&before);
    spoil_mode();
    check_operation("reduce", 300, 300);
    check_operation("scatter", 200, 200);
    assert_int_equal(fegetround(), FE_UPWARD);
    fesetenv(&before);
}

TEST(threads_match_whatever_their_mode) {
    omp_set_num_threads(3);
    for (uint64_t seed = 0; seed < 3 * effort; seed++) {
        dice d = {seed};
        dc_problem problem =
            draw_problem(&d, seed % 3 ? "reduce" : "reduce_by_key", DC_TERMS_FOR_THREADS + 77);
#pragma omp parallel
        if (omp_get_thread_num())
            spoil_mode();
        check_every_path(&problem, &d);
        dc_problem_free(&problem);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whole_arrays_and_axes_match),
        cmocka_unit_test(runs_scans_and_collectives_match),
        cmocka_unit_test(scatters_match),
        cmocka_unit_test(a_scatter_notices_what_comes_late),
        cmocka_unit_test(blocks_full_of_the_largest_significand_match),
        cmocka_unit_test(groups_of_one_special_value_match),
        cmocka_unit_test(the_callers_mode_does_not_matter),
        cmocka_unit_test(threads_match_whatever_their_mode),
    };
    effort = argc > 1 ? strtoull(argv[1], NULL, 10) : 1;
    return cmocka_run_group_tests(tests, NULL, NULL);
}
