/* What runs of the reference kernels are too short to reach. */
#include "corpus/kernels/cpu/exact_sum.h"

#include <detcheck/base/random.h>
#include <detcheck/base/testing.h>

#include <math.h>

static const reducer f64_sum = {.dtype = DC_F64, .accumulator = DC_F64, .reduce = DC_SUM};

TEST(rounding_matches_the_hardware) {
    for (uint64_t i = 0; i < 200000; i++) {
        dc_draw draw = dc_random(3, 0, i);
        uint64_t significand = draw.word[0] >> draw.word[1] % 64;
        int exponent = (int)(draw.word[2] % 2200) - 1170;
        assert_int_equal(round_scaled(DC_F64, false, significand, exponent),
                         f64_bits((double)ldexpl(significand, exponent)));
        assert_int_equal(round_scaled(DC_F32, true, significand, exponent / 6),
                         f32_bits((float)-ldexpl(significand, exponent / 6)));
    }
}

TEST(every_f16_survives_a_round_trip) {
    for (uint32_t half = 0; half <= UINT16_MAX; half++)
        if ((half & 0x7fff) <= 0x7c00)
            assert_int_equal(round_double(DC_F16, f16_to_f32((uint16_t)half)), half);
    assert_true(f16_to_f32(0x3555) == 0x1.554p-2F);
}

TEST(an_exact_sum_carries_over_2_to_the_50_terms) {
    const double values[] = {0x1.fffffffffffffp0, -0x1.fffffffffffffp-1000, -0x1.0000000000001p900};
    for (int i = 0; i < 3; i++) {
        exact_sum sum = {0};
        exact_add(&sum, &f64_sum, f64_bits(values[i]));
        for (int doubling = 1; doubling <= 50; doubling++) {
            exact_sum copy = sum;
            exact_merge(&sum, &copy);
            assert_int_equal(exact_finish(&sum, &f64_sum), f64_bits(ldexp(values[i], doubling)));
        }
    }
}

TEST(an_exact_sum_breaks_a_tie_with_its_lowest_bit) {
    exact_sum sum = {0};
    exact_add(&sum, &f64_sum, f64_bits(0x1p1000));
    exact_add(&sum, &f64_sum, f64_bits(0x1p947));
    assert_int_equal(exact_finish(&sum, &f64_sum), f64_bits(0x1p1000));
    exact_add(&sum, &f64_sum, 1);
    assert_int_equal(exact_finish(&sum, &f64_sum), f64_bits(0x1.0000000000001p1000));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rounding_matches_the_hardware),
        cmocka_unit_test(every_f16_survives_a_round_trip),
        cmocka_unit_test(an_exact_sum_carries_over_2_to_the_50_terms),
        cmocka_unit_test(an_exact_sum_breaks_a_tie_with_its_lowest_bit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
