#include "oracles/tests/line.h"

#include <fenv.h>
#include <math.h>
#include <mpfr.h>

static const struct {
    dc_dtype dtype;
    dc_reduce reduce;
    int count;
    uint64_t terms[4];
    uint64_t result;
} hard_cases[] = {
    /* 1e16 + 1 - 1e16 + 1 = 2 */
    {DC_F64,
     DC_SUM,
     4,
     {0x4341c37937e08000, 0x3ff0000000000000, 0xc341c37937e08000, 0x3ff0000000000000},
     0x4000000000000000},
    /* 1 + 2^-53 is a tie, which the smallest subnormal breaks. */
    {DC_F64, DC_SUM, 2, {0x3ff0000000000000, 0x3ca0000000000000}, 0x3ff0000000000000},
    {DC_F64, DC_SUM, 3, {0x3ff0000000000000, 0x3ca0000000000000, 1}, 0x3ff0000000000001},
    /* 2048 + 1 + 2^-24 would become a tie on its way through f32. */
    {DC_F16, DC_SUM, 3, {0x6800, 0x3c00, 0x0001}, 0x6801},
    {DC_F32, DC_SUM, 2, {1, 1}, 2},
    /* The largest number: with half an ulp it overflows, and twice it can cancel. */
    {DC_F32, DC_SUM, 2, {0x7f7fffff, 0x73000000}, 0x7f800000},
    {DC_F32, DC_SUM, 3, {0x7f7fffff, 0x7f7fffff, 0xff7fffff}, 0x7f7fffff},
    {DC_F32, DC_SUM, 2, {0x80000000, 0x80000000}, 0x80000000},
    {DC_F32, DC_SUM, 2, {0x80000000, 0}, 0},
    {DC_F32, DC_SUM, 2, {0x7f800000, 0xff800000}, 0x7fc00000},
    {DC_F32, DC_MEAN, 2, {1, 0}, 0},
    {DC_F32, DC_MEAN, 2, {3, 0}, 2},
    {DC_F32, DC_MEAN, 2, {0x7f7fffff, 0x7f7fffff}, 0x7f7fffff},
    {DC_F32, DC_PROD, 2, {3, 0x3f000000}, 2},
    {DC_F32, DC_PROD, 2, {0x7f800000, 0}, 0x7fc00000},
    {DC_F32, DC_MAX, 2, {0x80000000, 0}, 0},
    {DC_F32, DC_MIN, 2, {0, 0x80000000}, 0x80000000},
    {DC_F32, DC_MIN, 0, {0}, 0x7f800000},
    {DC_I32, DC_SUM, 2, {0x7fffffff, 1}, 0x80000000},
    {DC_I32, DC_MEAN, 2, {0xfffffffd, 0}, 0xfffffffe},
};

static void check_hard_cases(void) {
    for (int i = 0; i < DC_COUNT(hard_cases); i++) {
        dc_subject subject = solve_line(hard_cases[i].dtype, hard_cases[i].reduce,
                                        hard_cases[i].terms, hard_cases[i].count);
        assert_int_equal(dc_subject_exact(&subject, 0).bits, hard_cases[i].result);
        dc_subject_free(&subject);
    }
}

TEST(hard_cases_round_once) {
    check_hard_cases();
}

TEST(the_callers_modes_neither_matter_nor_change) {
    fenv_t before;
    fegetenv(&before);
    fesetround(FE_UPWARD);
#if defined(__x86_64__)
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040); /* flush-to-zero */
#endif
    mpfr_exp_t emin = mpfr_get_emin();
    mpfr_set_emin(-10);
    check_hard_cases();
    assert_int_equal(fegetround(), FE_UPWARD);
    assert_int_equal(mpfr_get_emin(), -10);
    mpfr_set_emin(emin);
    fesetenv(&before);
}

TEST(ulps_are_those_of_the_unrounded_result) {
    /* 2 - 2^-25 rounds up to 2, but lies where an ulp is 2^-23. */
    dc_subject subject = solve_line(DC_F32, DC_SUM, (uint64_t[]){0x40000000, 0xb3000000}, 2);
    dc_contract contract = dc_contract_for(&(dc_clauses){0}, DC_F32);
    assert_true(dc_rule(&subject, &contract, 0, 0x40000000).ulp == 0.25);
    assert_true(dc_rule(&subject, &contract, 0, 0x40000001).ulp == 2.25);
    assert_true(dc_rule(&subject, &contract, 0, 0x3fffffff).ulp == 0.75);
    dc_subject_free(&subject);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hard_cases_round_once),
        cmocka_unit_test(the_callers_modes_neither_matter_nor_change),
        cmocka_unit_test(ulps_are_those_of_the_unrounded_result),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
