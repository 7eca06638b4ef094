#include <detcheck/base/settings.h>
#include <detcheck/base/testing.h>

#include <string.h>

TEST(integers_may_be_written_as_people_do) {
    dc_error error;
    int64_t value;
    const char *const million[] = {"1000000", "1e6", "1_000_000", "1000000.0"};
    for (int i = 0; i < DC_COUNT(million); i++) {
        assert_int_equal(dc_parse_int("n", million[i], 0, INT64_MAX, &value, &error), DC_OK);
        assert_int_equal(value, 1000000);
    }
    const char *const bad[] = {"", "1.5", "12x", "nan", "inf", "-1", "9223372036854775808"};
    for (int i = 0; i < DC_COUNT(bad); i++)
        assert_int_equal(dc_parse_int("n", bad[i], 0, INT64_MAX, &value, &error), DC_BAD_INPUT);
}

TEST(a_seed_with_a_leading_zero_is_decimal) {
    dc_error error;
    uint64_t seed;
    assert_int_equal(dc_parse_seed("010", &seed, &error), DC_OK);
    assert_int_equal(seed, 10);
    assert_int_equal(dc_parse_seed("0xFFFFFFFFFFFFFFFF", &seed, &error), DC_OK);
    assert_int_equal(seed, UINT64_MAX);
    assert_int_equal(dc_parse_seed("-1", &seed, &error), DC_BAD_INPUT);
    assert_int_equal(dc_parse_seed("18446744073709551616", &seed, &error), DC_BAD_INPUT);
}

TEST(durations_take_units) {
    dc_error error;
    double seconds;
    assert_int_equal(dc_parse_duration("t", "250ms", &seconds, &error), DC_OK);
    assert_true(seconds == 0.25);
    assert_int_equal(dc_parse_duration("t", "2m", &seconds, &error), DC_OK);
    assert_true(seconds == 120);
    assert_int_equal(dc_parse_duration("t", "0", &seconds, &error), DC_BAD_INPUT);
}

TEST(only_a_near_name_is_suggested) {
    const char *const names[] = {"scatter", "scan", NULL};
    dc_error error;
    int index;
    assert_int_equal(dc_parse_name("operation", "sactter", names, &index, &error), DC_BAD_INPUT);
    assert_non_null(strstr(error.message, "did you mean 'scatter'"));
    assert_int_equal(dc_parse_name("operation", "fourier", names, &index, &error), DC_BAD_INPUT);
    assert_null(strstr(error.message, "did you mean"));
}

TEST(settings_are_sorted_and_survive_an_overflow) {
    dc_settings settings = {0};
    dc_error error;
    dc_text text = {0};
    char huge[2000] = "";
    memset(huge, 'x', sizeof huge - 1);
    assert_int_equal(dc_settings_set(&settings, "b", "1", &error), DC_OK);
    assert_int_equal(dc_settings_set(&settings, "a", "2", &error), DC_OK);
    assert_int_equal(dc_settings_set(&settings, "b", "3", &error), DC_OK);
    assert_int_equal(dc_settings_set(&settings, "c", huge, &error), DC_BAD_INPUT);
    dc_settings_write(&settings, &text);
    assert_string_equal(dc_text_get(&text), "a=2,b=3");
    dc_text_free(&text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_may_be_written_as_people_do),
        cmocka_unit_test(a_seed_with_a_leading_zero_is_decimal),
        cmocka_unit_test(durations_take_units),
        cmocka_unit_test(only_a_near_name_is_suggested),
        cmocka_unit_test(settings_are_sorted_and_survive_an_overflow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
