#include "verifier/base/scan.h"

#include <detcheck/base/random.h>
#include <detcheck/base/testing.h>

/* Values on either side of what is sought, in every place of a word and of the rest after it. */
TEST(searches_agree_with_a_look_at_each_element) {
    for (uint64_t seed = 0; seed < 20000; seed++) {
        dc_draw draw = dc_random(seed, 0, 0);
        uint64_t storage[24];
        dc_dtype dtype = (dc_dtype)(DC_F16 + dc_below(draw.word[0], DC_U64));
        dc_array array = dc_vector("a", dtype, dc_below(draw.word[1], 20));
        array.data = (char *)storage + dc_types[dtype].bytes;
        uint64_t all = dc_all_bits(dtype);
        uint64_t sought = seed % 2 ? all : draw.word[2] & all;
        uint64_t edge = dc_types[dtype].is_float ? dc_infinity(dtype) : 1;
        const uint64_t usual[] = {0, edge, edge | dc_sign_bit(dtype), sought - 1,
                                  sought ^ dc_sign_bit(dtype)};
        bool has_nan = false;
        bool has_sought = false;
        for (int64_t i = 0; i < array.count; i++) {
            uint64_t word = dc_random(seed, 1, (uint64_t)i).word[0];
            uint64_t bits = word % 23 > 1 ? usual[word / 23 % (3 + seed % 3)]
                            : word % 23   ? sought
                                          : edge + 1;
            dc_put(&array, i, bits);
            has_nan |= dc_is_nan(dtype, bits & all);
            has_sought |= (bits & all) == sought;
        }
        assert_int_equal(dc_holds_nan(&array), has_nan);
        assert_int_equal(dc_holds_bits(&array, sought), has_sought);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(searches_agree_with_a_look_at_each_element)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
