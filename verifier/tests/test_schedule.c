#include "verifier/base/fpmode.h"
#include "verifier/schedule/team.h"

#include <detcheck/base/testing.h>

enum { WORKERS = 4, STEPS = 50 };

typedef struct trace {
    int64_t next;
    int32_t ranks[WORKERS * STEPS];
    int64_t racy;
    int64_t early; /* workers that passed the barrier before all had finished */
} trace;

static void give_up(bool deadlock, const char *message) {
    fail_msg("%s: %s", deadlock ? "deadlock" : "misuse", message);
}

static void record(const dc_worker *worker, void *shared) {
    trace *t = shared;
    for (int step = 0; step < STEPS; step++)
        t->ranks[dc_atomic_add_i64(worker, &t->next, 1)] = worker->rank;
    dc_barrier(worker);
    dc_atomic_add_i64(worker, &t->early,
                      dc_atomic_load(worker, &t->next, 8) != (uint64_t)WORKERS * STEPS);
}

static void race(const dc_worker *worker, void *shared) {
    trace *t = shared;
    for (int step = 0; step < STEPS; step++) {
        int64_t old = t->racy;
        dc_yield(worker);
        t->racy = old + 1;
    }
}

/* Each worker spins until the one after it has gone. */
static void count_down(const dc_worker *worker, void *shared) {
    trace *t = shared;
    while (dc_atomic_load(worker, &t->next, 8) != (uint64_t)(WORKERS - 1 - worker->rank))
        continue;
    dc_atomic_add_i64(worker, &t->next, 1);
}

static void round_up_in_one(const dc_worker *worker, void *shared) {
    trace *t = shared;
    if (worker->rank == 1)
        fesetround(FE_UPWARD);
    dc_barrier(worker);
    t->ranks[worker->rank] = (int32_t)dc_fp_mode();
}

static trace run(dc_body body, bool seeded, uint64_t seed) {
    dc_team team = {.give_up = give_up};
    trace t = {0};
    if (seeded)
        dc_team_seeded(&team, seed);
    else
        dc_team_free_running(&team);
    dc_parallel(&(dc_call){.context = &team.context, .workers = WORKERS}, body, &t);
    dc_team_close(&team);
    return t;
}

TEST(a_seed_decides_the_interleaving) {
    int different = 0;
    for (uint64_t seed = 0; seed < 50; seed++) {
        trace first = run(record, true, seed);
        trace again = run(record, true, seed);
        trace other = run(record, true, seed + 1000);
        assert_memory_equal(first.ranks, again.ranks, sizeof first.ranks);
        different += memcmp(first.ranks, other.ranks, sizeof first.ranks) != 0;
    }
    assert_in_range(different, 45, 50);
}

TEST(no_worker_passes_a_barrier_early_and_no_atomic_is_lost) {
    for (uint64_t seed = 0; seed < 40; seed++) {
        trace t = run(record, seed % 2, seed);
        assert_int_equal(t.next, WORKERS * STEPS);
        assert_int_equal(t.early, 0);
    }
}

TEST(most_seeds_expose_a_race) {
    int exposed = 0;
    for (uint64_t seed = 0; seed < 100; seed++)
        exposed += run(race, true, seed).racy < (int64_t)WORKERS * STEPS;
    assert_in_range(exposed, 70, 100);
}

TEST(a_spin_loop_does_not_starve_the_worker_it_waits_for) {
    for (uint64_t seed = 0; seed < 100; seed++)
        assert_int_equal(run(count_down, true, seed).next, WORKERS);
}

TEST(each_fiber_has_its_own_floating_point_mode) {
    trace t = run(round_up_in_one, true, 7);
    for (int rank = 0; rank < WORKERS; rank++)
        assert_int_equal(t.ranks[rank], rank == 1 ? DC_MODE_ROUNDS_OTHERWISE : 0);
    assert_int_equal(dc_fp_mode(), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_seed_decides_the_interleaving),
        cmocka_unit_test(no_worker_passes_a_barrier_early_and_no_atomic_is_lost),
        cmocka_unit_test(most_seeds_expose_a_race),
        cmocka_unit_test(a_spin_loop_does_not_starve_the_worker_it_waits_for),
        cmocka_unit_test(each_fiber_has_its_own_floating_point_mode),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
