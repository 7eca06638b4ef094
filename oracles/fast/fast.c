/* The fast oracle: picks a way for each group, and spreads the groups over threads. */
#include "oracles/fast/fast.h"
#include "oracles/grids.h"

#include "verifier/base/cores.h"
#include "verifier/base/fpmode.h"

/* Shorter groups go a term at a time. Each thread takes several pieces, as lengths differ. */
enum { SHORT = 12, PIECES_FOR_A_THREAD = 8 };

const dc_lanes *dc_usable_lanes(int number) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f") && number-- == 0)
        return &dc_avx512_lanes;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && number-- == 0)
        return &dc_avx2_lanes;
#endif
    return number == 0 ? &dc_portable_lanes : NULL;
}

/* What a scan's next group builds on: the totals, or once those have overflowed the fold. */
typedef struct walk {
    dc_totals totals;
    bool folds;
    dc_fold fold;
} walk;

static void extend(walk *w, const dc_problem *problem, int64_t group, dc_exact *exact) {
    if (!w->folds) {
        w->folds = !dc_totals_extend(&w->totals, problem, group);
        if (!w->folds && dc_totals_round(&w->totals, problem, exact))
            return;
        dc_totals_hand_over(&w->totals, &w->fold);
    }
    *exact = dc_fold_finish(&w->fold, problem, group);
}

/* How many groups in a row, from one that is not short, can be summed together. */
static int count_long(const dc_problem *problem, int64_t group, int64_t end) {
    int count = 1;
    while (count < DC_SUMS_AT_ONCE && group + count < end && !problem->groups.pes.count &&
           dc_group_length(&problem->groups, group + count) >= SHORT)
        count++;
    return count;
}

static void solve_groups(const dc_lanes *lanes, const dc_problem *problem, int64_t first,
                         int64_t count, dc_exact *exact) {
    bool rounds = dc_rounds(problem->dtype, problem->reduce);
    bool sums = rounds && problem->reduce != DC_PROD;
    dc_ladder ladder = {0};
    walk w;
    dc_fold_open(&w.fold, problem->dtype, problem->reduce);
    for (int64_t group = first, done; group < first + count; group += done, exact += done) {
        int64_t leader = dc_leader_of(&problem->groups.pes, group);
        int64_t terms = dc_group_terms(problem, group);
        bool is_stepwise = terms < SHORT || problem->groups.nested;
        done = sums && !is_stepwise ? count_long(problem, group, first + count) : 1;
        if (is_stepwise && (group == first || !dc_group_extends(&problem->groups, group))) {
            w.totals = (dc_totals){.seen = DC_NONE_SEEN};
            w.folds = !sums;
            if (w.folds)
                dc_fold_start(&w.fold, DC_FIRST_PRECISION);
        }
        if (leader != group && leader >= first)
            *exact = exact[leader - group];
        else if (!terms)
            *exact = dc_empty_result(problem);
        else if (is_stepwise)
            extend(&w, problem, group, exact);
        else if (sums)
            dc_fast_sums(lanes, &ladder, &w.fold, problem, group, (int)done, exact);
        else
            *exact = (rounds ? dc_fast_product : dc_fast_words)(&w.fold, problem, group);
    }
    dc_fold_close(&w.fold);
}

/* Asking takes a fraction of the time of setting, which would outweigh a short group. */
static void solve_in_default_mode(const dc_lanes *lanes, const dc_problem *problem, int64_t first,
                                  int64_t count, dc_exact *exact) {
    if (!dc_fp_mode()) {
        solve_groups(lanes, problem, first, count, exact);
        return;
    }
    fenv_t callers_mode = dc_fp_enter();
    solve_groups(lanes, problem, first, count, exact);
    dc_fp_leave(&callers_mode);
}

void dc_solve_with(const dc_lanes *lanes, const dc_problem *problem, int64_t first, int64_t count,
                   dc_exact *exact) {
    /* A piece of a scan, or of a collective, would repeat the work of those before it. */
    bool has_pieces = count > 1 && problem->values.count >= DC_TERMS_FOR_THREADS &&
                      !problem->groups.nested && !problem->groups.pes.count;
    int64_t pieces = has_pieces ? (int64_t)PIECES_FOR_A_THREAD * dc_team_size() : 1;
    if (pieces <= PIECES_FOR_A_THREAD || count < pieces) {
        solve_in_default_mode(lanes, problem, first, count, exact);
        return;
    }
#pragma omp parallel for schedule(dynamic) num_threads(dc_team_size())
    for (int64_t piece = 0; piece < pieces; piece++) {
        int64_t from = count * piece / pieces;
        solve_in_default_mode(lanes, problem, first + from, count * (piece + 1) / pieces - from,
                              exact + from);
    }
}

static void solve(const dc_problem *problem, int64_t first, int64_t count, dc_exact *exact) {
    dc_solve_with(dc_usable_lanes(0), problem, first, count, exact);
}

const dc_oracle dc_fast_oracle = {.solve = solve,
                                  .answer_row = dc_scatter_row,
                                  .bound = dc_error_bound,
                                  .grids = &dc_fast_grids,
                                  .most_kept = 1 << 16,
                                  .authority = &dc_mpfr_oracle};
