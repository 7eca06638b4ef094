/* The search, on made-up times with made-up noise. */
#include "verifier/bisect/pace.h"

#include <detcheck/base/random.h>
#include <detcheck/base/testing.h>

#include <math.h>

enum { MOST_COMMITS = 1000, BROKEN = 0 };

typedef struct history {
    dc_commit commits[MOST_COMMITS];
    double times[MOST_COMMITS];
    int count;
    double noise, drift; /* the most by which a run is slower; the factor from run to run */
    uint64_t seed, runs;
    uint64_t failing_run; /* the commit that it falls to fails from then on */
    int builds;
    dc_pacer pacer;
    dc_pool pool;
    dc_bisection found;
} history;

static history h;

static dc_status prepare(void *user, dc_commit *commit, dc_error *error) {
    (void)user;
    (void)error;
    h.builds++;
    commit->skipped = h.times[commit - h.commits] == BROKEN ? "it does not build" : NULL;
    return DC_OK;
}

static dc_status sample(void *user, dc_commit *commit, double *time, dc_error *error) {
    (void)user;
    (void)error;
    assert_null(commit->skipped);
    double luck = dc_unit(dc_random(h.seed, 0, ++h.runs).word[0]);
    *time =
        h.times[commit - h.commits] * (1 + h.noise * luck * luck) * pow(h.drift, (double)h.runs);
    commit->skipped = h.runs == h.failing_run ? "it failed" : NULL;
    return DC_OK;
}

static dc_status compare(void *user, dc_commit *before, dc_commit *after, bool thorough,
                         dc_shift *shift, dc_error *error) {
    (void)user;
    return dc_compare_paces(&h.pacer, before, after, thorough, shift, error);
}

static void start(int count) {
    dc_pool_free(&h.pool);
    h = (history){.count = count, .drift = 1, .pacer = {NULL, sample, 1.1, 200}};
    h.found = (dc_bisection){&h.pool, {NULL, prepare, compare}, .least = 1.1, .budget = 1e6};
    for (int i = 0; i < count; i++)
        h.times[i] = 1;
}

static void scale_from(int at, double ratio) {
    for (; at < h.count; at++)
        h.times[at] *= ratio;
}

static dc_status search(void) {
    dc_error error;
    for (int i = 0; i < h.count; i++)
        assert_int_equal(dc_items_add(&h.pool, &h.found.line, &h.commits[i], &error), DC_OK);
    dc_status status = dc_find_steps(&h.found, &error);
    return status == DC_OK ? dc_bisection_status(&h.found) : status;
}

static void assert_span(const dc_items *spans, int index, int from, int to, dc_shift_kind kind) {
    assert_true(index < spans->count);
    const dc_span *span = spans->at[index];
    assert_int_equal(span->from, from);
    assert_int_equal(span->to, to);
    assert_int_equal(span->shift.kind, kind);
}

TEST(two_slowdowns_are_found_under_noise_wherever_a_build_is_broken) {
    for (int broken = 1; broken < 39; broken++) {
        start(40);
        scale_from(11, 1.5);
        scale_from(29, 1.5);
        h.times[broken] = BROKEN;
        h.seed = (uint64_t)broken;
        h.noise = 0.5;
        h.drift = 1.002;
        assert_int_equal(search(), DC_BROKEN);
        assert_int_equal(h.found.steps.count, 2);
        assert_span(&h.found.steps, 0, 10 - (broken == 10), 11 + (broken == 11), DC_SHIFT_SLOWER);
        assert_span(&h.found.steps, 1, 28 - (broken == 28), 29 + (broken == 29), DC_SHIFT_SLOWER);
    }
}

TEST(a_slowdown_that_the_next_commit_undoes_is_found) {
    start(40);
    h.times[7] = 1.3;
    assert_int_equal(search(), DC_BROKEN);
    assert_int_equal(h.found.steps.count, 2);
    assert_span(&h.found.steps, 0, 6, 7, DC_SHIFT_SLOWER);
    assert_span(&h.found.steps, 1, 7, 8, DC_SHIFT_FASTER);
    assert_int_equal(h.found.longest_unseen, 0);
}

TEST(without_time_to_explore_it_takes_few_builds_and_counts_what_it_did_not_see) {
    start(1000);
    scale_from(123, 1.5);
    scale_from(877, 2);
    h.found.budget = 1e-12;
    assert_int_equal(search(), DC_BROKEN);
    assert_span(&h.found.steps, 0, 122, 123, DC_SHIFT_SLOWER);
    assert_span(&h.found.steps, 1, 876, 877, DC_SHIFT_SLOWER);
    assert_in_range(h.builds, 2, 2 + 2 * 10 + 1);
    assert_in_range(h.found.longest_unseen, 200, 250);
}

TEST(noise_alone_is_no_step_and_too_much_of_it_leaves_the_answer_open) {
    start(20);
    h.noise = 0.3;
    assert_int_equal(search(), DC_OK);
    start(20);
    h.noise = 20;
    h.pacer.most_pairs = 12;
    assert_int_equal(search(), DC_UNABLE);
}

TEST(small_changes_that_add_up_are_open) {
    start(20);
    for (int i = 1; i < 20; i++)
        scale_from(i, 1.03);
    assert_int_equal(search(), DC_UNABLE);
    assert_int_equal(h.found.open.count, 1);
    assert_span(&h.found.open, 0, 0, 19, DC_SHIFT_SLOWER);
}

TEST(broken_ends_are_open_up_to_the_nearest_working_commits) {
    start(100);
    scale_from(90, BROKEN);
    for (int i = 0; i < 33; i++)
        h.times[i] = BROKEN;
    assert_int_equal(search(), DC_UNABLE);
    assert_span(&h.found.open, 0, 0, 33, DC_SHIFT_UNMEASURED);
    assert_span(&h.found.open, 1, 89, 99, DC_SHIFT_UNMEASURED);
}

TEST(a_range_that_never_builds_is_given_up_soon) {
    start(1000);
    scale_from(0, BROKEN);
    assert_int_equal(search(), DC_UNABLE);
    assert_in_range(h.builds, 2, 10);
}

TEST(a_commit_that_fails_only_later_does_not_hide_the_step) {
    for (uint64_t run = 17; run < 200; run += 3) {
        start(9);
        scale_from(4, 2);
        h.failing_run = run;
        assert_int_equal(search(), DC_BROKEN);
        assert_int_equal(h.found.steps.count, 1);
        assert_span(&h.found.steps, 0, h.commits[3].skipped ? 2 : 3, h.commits[4].skipped ? 5 : 4,
                    DC_SHIFT_SLOWER);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_slowdowns_are_found_under_noise_wherever_a_build_is_broken),
        cmocka_unit_test(a_slowdown_that_the_next_commit_undoes_is_found),
        cmocka_unit_test(
            without_time_to_explore_it_takes_few_builds_and_counts_what_it_did_not_see),
        cmocka_unit_test(noise_alone_is_no_step_and_too_much_of_it_leaves_the_answer_open),
        cmocka_unit_test(small_changes_that_add_up_are_open),
        cmocka_unit_test(broken_ends_are_open_up_to_the_nearest_working_commits),
        cmocka_unit_test(a_range_that_never_builds_is_given_up_soon),
        cmocka_unit_test(a_commit_that_fails_only_later_does_not_hide_the_step),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    dc_pool_free(&h.pool);
    return failures;
}
