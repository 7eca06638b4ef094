#include "verifier/judge/audit.h"

#include "verifier/base/hash.h"
#include "verifier/fields/recheck.h"

#include <detcheck/base/random.h>

#include <inttypes.h>
#include <math.h>

/* A sample ends at this many groups or draws, and takes FREE_TERMS and one term in SHARE. */
enum { SAMPLE = 16, DRAWS = 256, FREE_TERMS = 512, SHARE = 1024, SEED_BYTES = 256 };

bool dc_same_exact(const dc_exact *a, const dc_exact *b) {
    return a->bits == b->bits && a->bits_without_nan == b->bits_without_nan &&
           a->flags == b->flags && (a->value == b->value || (isnan(a->value) && isnan(b->value))) &&
           a->residual == b->residual && a->ulp_exponent == b->ulp_exponent && a->up == b->up &&
           a->down == b->down && a->terms == b->terms && a->subnormal_terms == b->subnormal_terms &&
           a->grain == b->grain && a->least == b->least;
}

static dc_status audit_group(const dc_subject *subject, int64_t group, const dc_array *answers,
                             dc_error *error) {
    dc_dtype dtype = subject->problem.dtype;
    dc_exact right;
    subject->oracle->authority->solve(&subject->problem, group, 1, &right);
    dc_exact fast = answers ? right : dc_subject_exact(subject, group);
    fast.bits = answers ? dc_get(answers, group) : fast.bits;
    if (dc_same_exact(&fast, &right))
        return DC_OK;
    return DC_CANNOT(error,
                     "the fast oracle and MPFR disagree about out[%" PRId64 "] (%s and %s), which "
                     "is a fault in detcheck or in this machine; --oracle mpfr avoids the first",
                     group, dc_bits_text(dtype, fast.bits).text,
                     dc_bits_text(dtype, right.bits).text);
}

dc_status dc_audit_element(const dc_subject *subject, int64_t index, dc_error *error) {
    if (subject->problem.op->on_grid)
        return dc_recheck_cell(&subject->trajectory, index, error);
    if (!dc_has_groups(subject) || !subject->oracle->authority ||
        index >= subject->problem.groups.count)
        return DC_OK;
    return audit_group(subject, index, NULL, error);
}

/* Of adjoining groups, the one that holds a place among the values. */
static int64_t group_around(const dc_groups *groups, int64_t place) {
    int64_t low = 0;
    for (int64_t high = groups->count - 1; low < high;) {
        int64_t middle = low + (high - low) / 2;
        if (dc_place(groups->end, middle) > place)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Nearly all of a scatter's groups may be empty, so a drawn value stands in for such a one. */
static int64_t drawn_group(const dc_problem *problem, uint64_t seed, int number) {
    dc_draw draw = dc_random(seed, 0, (uint64_t)number);
    int64_t group = dc_below(draw.word[0], problem->groups.count);
    return dc_group_terms(problem, group) || !problem->groups.adjoining
               ? group
               : group_around(&problem->groups, dc_below(draw.word[1], problem->values.count));
}

dc_status dc_audit_sample(const dc_subject *subject, const dc_array *answers, dc_error *error) {
    const dc_problem *problem = &subject->problem;
    int64_t groups = problem->groups.count;
    size_t bytes = dc_array_bytes(&problem->values);
    if (!subject->oracle->authority || !bytes)
        return DC_OK;
    uint64_t seed =
        dc_hash_bytes((dc_hash){0}, problem->values.data, bytes < SEED_BYTES ? bytes : SEED_BYTES)
            .low;
    int64_t allowance = FREE_TERMS + problem->values.count / SHARE;
    for (int draw = 0, taken = 0; draw < DRAWS && draw < groups && taken < SAMPLE; draw++) {
        int64_t group = groups <= SAMPLE ? draw : drawn_group(problem, seed, draw);
        int64_t terms = dc_group_terms(problem, group);
        if (!terms || terms > allowance)
            continue;
        DC_TRY(audit_group(subject, group, answers, error));
        allowance -= terms;
        taken++;
    }
    return DC_OK;
}
