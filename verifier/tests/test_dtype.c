#include <detcheck/base/dtype.h>
#include <detcheck/base/random.h>
#include <detcheck/base/testing.h>

#include <math.h>
#include <string.h>

TEST(encoding_f32_matches_the_hardware) {
    for (uint64_t i = 0; i < 200000; i++) {
        dc_draw draw = dc_random(1, 0, i);
        /* Few significant bits make ties common. */
        uint64_t significand = draw.word[0] >> (11 + draw.word[1] % 32);
        double value = ldexp((double)significand, (int)(draw.word[2] % 340) - 220);
        float rounded = (float)(i % 2 ? -value : value);
        uint32_t bits;
        memcpy(&bits, &rounded, sizeof bits);
        assert_int_equal(dc_encode(DC_F32, i % 2 ? -value : value), bits);
        assert_true(dc_decode(DC_F32, bits) == rounded);
    }
}

TEST(half_types_round_at_their_edges) {
    assert_int_equal(dc_encode(DC_F16, 65519.99), 0x7bff);
    assert_int_equal(dc_encode(DC_F16, 65520), 0x7c00);
    assert_int_equal(dc_encode(DC_F16, 0x1p-25), 0x0000);
    assert_int_equal(dc_encode(DC_F16, 0x1.0000001p-25), 0x0001);
    assert_int_equal(dc_encode(DC_F16, 2049), 0x6800);
    assert_int_equal(dc_encode(DC_BF16, 257), 0x4380);
    assert_int_equal(dc_encode(DC_BF16, 259), 0x4382);
}

TEST(order_keys_follow_the_values) {
    const double rising[] = {-INFINITY, -1, -0x1p-24, -0.0, 0.0, 0x1p-24, 1, INFINITY};
    for (dc_dtype dtype = DC_F16; dtype <= DC_F64; dtype++)
        for (size_t i = 1; i < sizeof rising / sizeof *rising; i++)
            assert_true(dc_order_key(dtype, dc_encode(dtype, rising[i - 1])) <
                        dc_order_key(dtype, dc_encode(dtype, rising[i])));
    assert_true(dc_order_key(DC_I32, 0xffffffff) < dc_order_key(DC_I32, 0));
    assert_true(dc_order_key(DC_U32, 0xffffffff) > dc_order_key(DC_U32, 0));
}

TEST(values_print_as_their_shortest_decimal) {
    assert_string_equal(dc_value_text(DC_F32, 0x3dcccccd).text, "0.1");
    assert_string_equal(dc_value_text(DC_F64, 0x3fd3333333333334).text, "0.30000000000000004");
    assert_string_equal(dc_value_text(DC_I64, UINT64_C(1) << 63).text, "-9223372036854775808");
    assert_string_equal(dc_value_text(DC_U64, UINT64_MAX).text, "18446744073709551615");
    assert_string_equal(dc_bits_text(DC_F16, 1).text, "0x0001");
}

/* The first of Random123's known-answer vectors for philox4x64-10. */
TEST(random_numbers_are_philox) {
    assert_int_equal(dc_random(0, 0, 0).word[0], 0x16554d9eca36314c);
    assert_int_equal(dc_random(0, 0, 0).word[3], 0x7e68b68aec7ba23b);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(encoding_f32_matches_the_hardware),
        cmocka_unit_test(half_types_round_at_their_edges),
        cmocka_unit_test(order_keys_follow_the_values),
        cmocka_unit_test(values_print_as_their_shortest_decimal),
        cmocka_unit_test(random_numbers_are_philox),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
