/* The authority: every term of every group goes through the fold. */
#include "oracles/fold.h"
#include "oracles/grids.h"

#include "verifier/base/fpmode.h"

static void solve(const dc_problem *problem, int64_t first, int64_t count, dc_exact *exact) {
    fenv_t callers_mode = dc_fp_enter();
    dc_fold fold;
    dc_fold_open(&fold, problem->dtype, problem->reduce);
    for (int64_t group = first; group < first + count; group++) {
        int64_t leader = dc_leader_of(&problem->groups.pes, group);
        if (leader != group && leader >= first) {
            exact[group - first] = exact[leader - first];
            continue;
        }
        if (group == first || !dc_group_extends(&problem->groups, group))
            dc_fold_start(&fold, DC_FIRST_PRECISION);
        exact[group - first] = dc_group_terms(problem, group)
                                   ? dc_fold_finish(&fold, problem, group)
                                   : dc_empty_result(problem);
    }
    dc_fold_close(&fold);
    dc_fp_leave(&callers_mode);
}

const dc_oracle dc_mpfr_oracle = {
    .solve = solve, .bound = dc_error_bound, .grids = &dc_mpfr_grids, .most_kept = 1 << 22};

void dc_mpfr_end_thread(void) {
    mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE);
}

const char *dc_mpfr_version(void) {
    return mpfr_get_version();
}
