#include "verifier/causes/lookalikes.h"

#include "verifier/causes/experiments.h"
#include "verifier/repeat/probes.h"

/* A race with two outcomes passes for a steady fault with a probability of at most 2^-23. */
enum { PAIRS_OF_CALLS = 12, ROUNDS = 24 };

/* `out` under schedule number `round`, where 0 is that of `base`; or NULL. */
static const dc_array *call(dc_inquiry *inquiry, const dc_subject *subject,
                            const dc_repetition *base, int round) {
    dc_repetition repetition = *base;
    repetition.seed = round ? dc_inquiry_repetition(inquiry, 0, round).seed : base->seed;
    if (!dc_may_rerun(inquiry) ||
        !dc_inquiry_execute(inquiry, &(dc_trial){subject, DC_PROBE, "an experiment"}, &repetition))
        return NULL;
    const dc_array *out = inquiry->last.outputs.items;
    return out->count == subject->problem.groups.count ? out : NULL;
}

static bool make_pair(dc_inquiry *inquiry, uint64_t first, uint64_t second, dc_subject pair[2]) {
    return dc_may_rerun(inquiry) && dc_make_constant(inquiry, first, &pair[0]) &&
           dc_make_constant(inquiry, second, &pair[1]);
}

static void free_pair(dc_subject pair[2]) {
    dc_subject_free(&pair[0]);
    dc_subject_free(&pair[1]);
}

static bool always_gives(dc_inquiry *inquiry, const dc_repetition *base, const dc_subject pair[2],
                         int64_t group, const uint64_t results[2]) {
    for (int i = 0; i < 2 * PAIRS_OF_CALLS; i++) {
        const dc_array *out = call(inquiry, &pair[i % 2], base, i / 2);
        if (!out || dc_get(out, group) != results[i % 2])
            return false;
    }
    return true;
}

/* Within the normal range, a power of two changes no rounding. A zero is what is left where terms
 * are dropped for their size, which is a loss after all. */
static bool is_telling(dc_dtype dtype, uint64_t bits) {
    return dc_is_finite(dtype, bits) && !dc_is_zero(dtype, bits) && !dc_is_subnormal(dtype, bits);
}

static bool find_unscaled(const dc_array *small, const dc_array *large, dc_scaling *scaling) {
    dc_dtype dtype = small->dtype;
    for (int64_t g = 0; g < small->count; g++) {
        *scaling = (dc_scaling){g, {dc_get(small, g), dc_get(large, g)}};
        if (is_telling(dtype, scaling->results[0]) && is_telling(dtype, scaling->results[1]) &&
            DC_SCALE * dc_decode(dtype, scaling->results[0]) !=
                dc_decode(dtype, scaling->results[1]))
            return true;
    }
    return false;
}

bool dc_fails_to_scale(dc_inquiry *inquiry, const dc_repetition *base, dc_scaling *scaling) {
    dc_dtype dtype = inquiry->subject->problem.dtype;
    dc_reduce reduce = inquiry->subject->problem.reduce;
    dc_subject pair[2] = {0};
    dc_arrays small = {0};
    bool ran =
        (reduce == DC_SUM || (reduce == DC_MEAN && dc_types[dtype].is_float)) &&
        make_pair(inquiry, dc_encode(dtype, 1), dc_encode(dtype, DC_SCALE), pair) &&
        call(inquiry, &pair[0], base, 0) &&
        dc_inquiry_ok(inquiry, dc_arrays_copy(&small, &inquiry->last.outputs, &inquiry->error));
    const dc_array *large = ran ? call(inquiry, &pair[1], base, 0) : NULL;
    bool fails = large && find_unscaled(small.items, large, scaling) &&
                 always_gives(inquiry, base, pair, scaling->group, scaling->results);
    dc_arrays_free(&small);
    free_pair(pair);
    return fails;
}

bool dc_picks_the_loser(dc_inquiry *inquiry, const dc_repetition *base, int64_t group,
                        uint64_t winner, uint64_t loser) {
    const dc_problem *problem = &inquiry->subject->problem;
    dc_subject pair[2] = {0};
    int64_t last = group < problem->groups.count ? dc_group_length(&problem->groups, group) - 1 : 0;
    bool made =
        dc_is_extreme(problem->reduce) && last > 0 && make_pair(inquiry, winner, winner, pair);
    /* Without the loser it must be right, or the result could come from anywhere. */
    const dc_array *out = made ? call(inquiry, &pair[0], base, 0) : NULL;
    bool picks = out && dc_get(out, group) == winner;
    for (int i = 0; picks && i < 2; i++)
        dc_put(&pair[i].problem.values, dc_group_element(&problem->groups, group, i * last), loser);
    picks = picks && always_gives(inquiry, base, pair, group, (uint64_t[]){loser, loser});
    free_pair(pair);
    return picks;
}

bool dc_follows_last_call(dc_inquiry *inquiry, const dc_repetition *base) {
    const dc_problem *problem = &inquiry->subject->problem;
    uint64_t conspicuous =
        dc_is_extreme(problem->reduce)
            ? dc_identity(problem->dtype, problem->reduce == DC_MAX ? DC_MIN : DC_MAX)
            : dc_encode(problem->dtype, 3);
    dc_subject before[2] = {0};
    dc_hash seen[2] = {{0}};
    /* Each call of a command is a new process. */
    bool follows =
        !inquiry->c->kernel->command &&
        make_pair(inquiry, dc_neutral(problem->dtype, problem->reduce), conspicuous, before);
    for (int round = 0; follows && round < ROUNDS; round++) {
        int side = __builtin_parity((unsigned)round); /* as in dc_makes_the_difference */
        follows = call(inquiry, &before[side], base, 0) && call(inquiry, inquiry->subject, base, 0);
        if (!follows)
            break;
        dc_hash hash = dc_inquiry_hash(inquiry);
        if (round < 2)
            seen[side] = hash;
        follows = dc_hash_equal(hash, seen[side]) && !dc_hash_equal(hash, seen[!side]);
    }
    free_pair(before);
    return follows;
}
