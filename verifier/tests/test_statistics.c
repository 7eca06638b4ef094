/* The ranks that the intervals end at are those of the published tables of each test. */
#include "verifier/timing/statistics.h"

#include <detcheck/base/random.h>
#include <detcheck/base/testing.h>

#include <math.h>

static dc_error error;

TEST(a_median_ends_at_the_tabled_order_statistics) {
    static const int tabled[][2] = {{6, 1}, {12, 3}, {20, 6}, {100, 40}};
    double samples[100];
    dc_estimate e;
    for (int t = 0; t < DC_COUNT(tabled); t++) {
        int n = tabled[t][0];
        for (int i = 0; i < n; i++)
            samples[i] = 1 + i * 7 % n;
        assert_int_equal(dc_estimate_median(samples, n, &e, &error), DC_OK);
        assert_true(e.median == (n + 1) / 2.0 && e.low == tabled[t][1] &&
                    e.high == n + 1 - tabled[t][1]);
    }
    assert_int_equal(dc_estimate_median(samples, 5, &e, &error), DC_OK);
    assert_true(isnan(e.low) && isnan(e.high));
}

/* The pairs of rank `first` to `last` are faster, and the others slower. */
static dc_ratio with_faster_ranks(int n, int first, int last) {
    double base[50];
    double other[50];
    dc_ratio ratio;
    for (int rank = 1; rank <= n; rank++) {
        base[rank - 1] = rank;
        other[rank - 1] = rank * exp((rank >= first && rank <= last ? -0.01 : 0.01) * rank);
    }
    assert_int_equal(dc_paired_ratio(base, other, n, &ratio, &error), DC_OK);
    return ratio;
}

TEST(signed_ranks_are_significant_up_to_the_tabled_sum) {
    assert_true(with_faster_ranks(7, 0, 0).low == 0);
    assert_true(with_faster_ranks(8, 0, 0).low > 1 && with_faster_ranks(8, 1, 1).low < 1);
    assert_true(with_faster_ranks(12, 7, 7).low > 1 && with_faster_ranks(12, 8, 8).low < 1);
    /* The sums are 351 and 378, and the table has 373. */
    assert_true(with_faster_ranks(50, 1, 26).low > 1 && with_faster_ranks(50, 1, 27).low < 1);
}

/* Two slower samples are overtaken by 10 and by `more` of the base's. */
static dc_ratio with_inversions(int more) {
    double base[10];
    double other[10];
    dc_ratio ratio;
    for (int i = 0; i < 10; i++) {
        base[i] = 1 + i;
        other[i] = i == 0 ? 0.5 : i == 1 ? 10.5 - more : 20 + i;
    }
    assert_int_equal(dc_unpaired_ratio(base, 10, other, 10, &ratio, &error), DC_OK);
    return ratio;
}

TEST(rank_sums_are_significant_up_to_the_tabled_count) {
    assert_true(with_inversions(6).low > 1 && with_inversions(7).low < 1);
}

/* A drift that both sides share, noise of 10%, and one sample in ten held up by up to five times.
 */
static double noisy(int trial, int sample, int side) {
    dc_draw draw = dc_random((uint64_t)trial, (uint64_t)side, (uint64_t)sample);
    return (2 + sin(sample)) * (1 + 0.1 * dc_unit(draw.word[0])) *
           (dc_below(draw.word[1], 10) ? 1 : 1 + 4 * dc_unit(draw.word[2]));
}

TEST(noise_is_no_regression_and_a_fifth_is_one) {
    int found[2] = {0};
    for (int trial = 0; trial < 200; trial++) {
        double base[60];
        double other[60];
        dc_ratio ratio;
        for (int i = 0; i < DC_COUNT(base); i++) {
            base[i] = noisy(trial, i, 0);
            other[i] = noisy(trial, i, 1) * (trial % 2 ? 1.2 : 1);
        }
        assert_int_equal(dc_paired_ratio(base, other, DC_COUNT(base), &ratio, &error), DC_OK);
        found[trial % 2] += dc_judge_ratio(ratio, 1.1) == DC_SLOWER;
    }
    assert_in_range(found[0], 0, 2);
    assert_in_range(found[1], 90, 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_median_ends_at_the_tabled_order_statistics),
        cmocka_unit_test(signed_ranks_are_significant_up_to_the_tabled_sum),
        cmocka_unit_test(rank_sums_are_significant_up_to_the_tabled_count),
        cmocka_unit_test(noise_is_no_regression_and_a_fifth_is_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
