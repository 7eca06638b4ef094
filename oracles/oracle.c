/* Walks a problem's groups through the fold. */
#include "oracles/fold.h"
#include "oracles/grids.h"

#include "verifier/base/fpmode.h"

/* Bits of a product's enclosure: the first try, and the last before it is called undecided. */
enum { FIRST_PRECISION = 128, LAST_PRECISION = 1 << 15 };

static dc_exact empty_result(const dc_problem *problem) {
    dc_exact exact = {0};
    if (!problem->groups.zero_when_empty)
        exact.bits = dc_identity(problem->dtype, problem->reduce);
    exact.bits_without_nan = exact.bits;
    exact.value = dc_decode(problem->dtype, exact.bits);
    exact.flags = exact.bits ? 0 : DC_IS_ZERO;
    if (dc_types[problem->dtype].is_float)
        dc_split(problem->dtype, exact.bits, &exact.ulp_exponent);
    return exact;
}

/* Adds the terms that the fold has not seen. */
static dc_exact finish_group(const dc_problem *problem, int64_t group, dc_fold *fold) {
    int64_t terms = dc_group_terms(problem, group);
    for (int64_t term = fold->facts.terms; term < terms; term++)
        dc_fold_add(fold, dc_group_term(problem, group, term));
    return dc_fold_result(fold);
}

static void solve(const dc_problem *problem, dc_exact *exact) {
    fenv_t callers_mode = dc_fp_enter();
    mpfr_exp_t callers_emin = mpfr_get_emin();
    mpfr_exp_t callers_emax = mpfr_get_emax();
    mpfr_set_emin(mpfr_get_emin_min());
    mpfr_set_emax(mpfr_get_emax_max());

    dc_fold fold;
    dc_fold_open(&fold, problem->dtype, problem->reduce);
    dc_exact empty = empty_result(problem);
    for (int64_t group = 0; group < problem->groups.count; group++) {
        int64_t leader = dc_leader_of(&problem->groups.pes, group);
        if (leader != group) {
            exact[group] = exact[leader];
            continue;
        }
        if (!dc_group_extends(&problem->groups, group))
            dc_fold_start(&fold, FIRST_PRECISION);
        exact[group] = dc_group_terms(problem, group) ? finish_group(problem, group, &fold) : empty;
        while ((exact[group].flags & DC_UNDECIDED) && mpfr_get_prec(fold.lower) < LAST_PRECISION) {
            dc_fold_start(&fold, 4 * mpfr_get_prec(fold.lower));
            exact[group] = finish_group(problem, group, &fold);
        }
    }
    dc_fold_close(&fold);

    mpfr_set_emin(callers_emin);
    mpfr_set_emax(callers_emax);
    dc_fp_leave(&callers_mode);
}

const dc_oracle dc_mpfr_oracle = {.solve = solve, .bound = dc_error_bound, .grids = &dc_grids};

void dc_mpfr_end_thread(void) {
    mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE);
}

const char *dc_mpfr_version(void) {
    return mpfr_get_version();
}
