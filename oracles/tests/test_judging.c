/* What the judge makes of the fast oracle: its short cuts, and the audit. */
#include "oracles/tests/drawn.h"
#include "verifier/judge/audit.h"
#include "verifier/judge/judgement.h"

#include <math.h>

static void expect_same_witness(const dc_witness *a, const dc_witness *b) {
    assert_ptr_equal(a->output, b->output);
    assert_int_equal(a->index, b->index);
    assert_int_equal(a->exact_bits, b->exact_bits);
    assert_true(a->ulp == b->ulp || (isnan(a->ulp) && isnan(b->ulp)));
}

static void expect_same_judgement(const dc_judgement *a, const dc_judgement *b) {
    for (int check = 0; check < DC_CHECKS; check++) {
        assert_int_equal(a->checks[check].held, b->checks[check].held);
        assert_int_equal(a->checks[check].violated, b->checks[check].violated);
        assert_int_equal(a->checks[check].undecided, b->checks[check].undecided);
        expect_same_witness(&a->checks[check].worst, &b->checks[check].worst);
    }
    for (int i = 0; i < DC_WORST_KEPT; i++)
        expect_same_witness(&a->worst[i], &b->worst[i]);
    const int64_t counts[2][6] = {
        {a->decided, a->wrong, a->blind, a->exact_zeros, a->missed_zeros, a->nan_seen},
        {b->decided, b->wrong, b->blind, b->exact_zeros, b->missed_zeros, b->nan_seen}};
    assert_memory_equal(counts[0], counts[1], sizeof counts[0]);
    assert_memory_equal(a->histogram, b->histogram, sizeof a->histogram);
    assert_true(a->max_share == b->max_share || (isnan(a->max_share) && isnan(b->max_share)));
}

/* The right output, with some bits flipped. */
static void draw_output(dice *d, const dc_subject *subject, dc_arrays *outputs) {
    const dc_array *out;
    dc_error error;
    assert_int_equal(dc_arrays_make(outputs, &subject->problem.outputs.items[0], &out, &error),
                     DC_OK);
    for (int64_t i = 0; i < out->count; i++)
        dc_put(out, i, subject->kept[i].bits);
    for (int64_t flips = ONE_OF(d, 0, 1, 3, 40); flips > 0; flips--) {
        int64_t i = below(d, out->count);
        int64_t bits = 8 * (int64_t)dc_types[out->dtype].bytes;
        dc_put(out, i, dc_get(out, i) ^ UINT64_C(1) << ONE_OF(d, 0, bits - 1, below(d, bits)));
    }
}

TEST(judging_without_kept_results_gives_the_same) {
    dc_oracle forgetful = dc_fast_oracle;
    forgetful.most_kept = 0;
    int sifted = 0;
    for (uint64_t seed = 0; seed < 500; seed++) {
        dice d = {seed};
        dc_error error;
        dc_subject kept = {.problem = draw_problem(&d, seed % 4 ? "scatter" : "reduce_by_key",
                                                   ONE_OF(&d, 9, 200, 200, 200, 200, 2000))};
        dc_contract contract = dc_contract_for(&(dc_clauses){0}, kept.problem.dtype);
        contract.required ^= (uint32_t)ONE_OF(&d, 0, DC_BIT(DC_CHECK_SUBNORMALS), UINT8_MAX);
        contract.max_ulp = below(&d, 3) ? INFINITY : 0;
        contract.of_control = !below(&d, 3);
        for (int64_t i = 0; contract.of_control && i < kept.problem.values.count; i++)
            dc_put(&kept.problem.values, i, dc_encode(kept.problem.dtype, !below(&d, 8)));
        if (contract.of_control && kept.problem.initial.data)
            dc_array_fill(&kept.problem.initial, dc_encode(kept.problem.dtype, 1));
        dc_subject other = kept;
        assert_int_equal(dc_subject_solve(&kept, &dc_mpfr_oracle, &error), DC_OK);
        assert_int_equal(dc_subject_solve(&other, &forgetful, &error), DC_OK);
        dc_arrays outputs = {0};
        draw_output(&d, &kept, &outputs);
        dc_judgement plain;
        dc_judgement quick;
        dc_judge(&kept, &contract, &outputs, &plain);
        dc_judge(&other, &contract, &outputs, &quick);
        expect_same_judgement(&plain, &quick);
        sifted += !other.kept;
        free(other.kept);
        dc_arrays_free(&outputs);
        dc_subject_free(&kept);
    }
    assert_true(sifted > 250);
}

static int64_t spoilt_group; /* or -1 for all */

static void solve_wrongly(const dc_problem *problem, int64_t first, int64_t count,
                          dc_exact *exact) {
    dc_fast_oracle.solve(problem, first, count, exact);
    for (int64_t i = 0; i < count; i++)
        exact[i].bits ^= spoilt_group < 0 || first + i == spoilt_group;
}

TEST(the_audit_stops_an_oracle_that_is_one_bit_off) {
    dc_oracle wrong = dc_fast_oracle;
    wrong.solve = solve_wrongly;
    for (uint64_t seed = 0; seed < 20; seed++) {
        dice d = {seed};
        dc_error error;
        dc_subject subject = {.problem = draw_problem(&d, "scatter", 300)};
        spoilt_group = -1;
        assert_int_equal(dc_subject_solve(&subject, &wrong, &error), DC_UNABLE);
        assert_non_null(strstr(error.message, "--oracle mpfr"));

        spoilt_group = below(&d, subject.problem.groups.count);
        (void)dc_subject_solve(&subject, &wrong, &error);
        for (int64_t group = 0; group < subject.problem.groups.count; group++)
            assert_int_equal(dc_audit_element(&subject, group, &error),
                             group == spoilt_group ? DC_UNABLE : DC_OK);
        dc_subject_free(&subject);
    }
}

TEST(the_audit_finds_the_few_groups_of_a_scatter_that_have_terms) {
    dc_oracle wrong = dc_fast_oracle;
    wrong.solve = solve_wrongly;
    const int64_t places[] = {0, 70001, 99999};
    for (int i = 0; i < DC_COUNT(places); i++) {
        dc_error error;
        dc_subject subject = {.problem = {.dtype = DC_F32, .reduce = DC_SUM}};
        spoilt_group = places[i];
        assert_int_equal(dc_operation_find("scatter", &subject.problem.op, &error), DC_OK);
        add_array(&subject.problem, "values", DC_F32, 0, 20);
        dc_array_fill(add_array(&subject.problem, "index", DC_I64, 0, 20), (uint64_t)spoilt_group);
        set_param(&subject.problem, "size", 100000);
        assert_int_equal(dc_problem_prepare(&subject.problem, NULL, &error), DC_OK);
        assert_int_equal(dc_subject_solve(&subject, &wrong, &error), DC_UNABLE);
        dc_subject_free(&subject);
    }
}

static int64_t derived;

static void solve_and_count(const dc_problem *problem, int64_t first, int64_t count,
                            dc_exact *exact) {
    dc_mpfr_oracle.solve(problem, first, count, exact);
    derived += count;
}

TEST(the_authority_is_asked_for_every_element_even_where_none_is_kept) {
    dc_oracle forgetful = dc_mpfr_oracle;
    forgetful.most_kept = 0;
    forgetful.solve = solve_and_count;
    for (uint64_t seed = 0; seed < 20; seed++) {
        dice d = {seed};
        dc_error error;
        dc_subject kept = {.problem = draw_problem(&d, "scatter", 300)};
        dc_subject other = kept;
        dc_contract contract = dc_contract_for(&(dc_clauses){0}, kept.problem.dtype);
        dc_arrays outputs = {0};
        dc_judgement judgement;
        assert_int_equal(dc_subject_solve(&kept, &dc_mpfr_oracle, &error), DC_OK);
        draw_output(&d, &kept, &outputs);
        derived = 0;
        assert_int_equal(dc_subject_solve(&other, &forgetful, &error), DC_OK);
        dc_judge(&other, &contract, &outputs, &judgement);
        assert_true(derived >= other.problem.groups.count);
        free(other.kept);
        dc_arrays_free(&outputs);
        dc_subject_free(&kept);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(judging_without_kept_results_gives_the_same),
        cmocka_unit_test(the_audit_stops_an_oracle_that_is_one_bit_off),
        cmocka_unit_test(the_audit_finds_the_few_groups_of_a_scatter_that_have_terms),
        cmocka_unit_test(the_authority_is_asked_for_every_element_even_where_none_is_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
