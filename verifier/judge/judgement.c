#include "verifier/judge/judgement.h"

#include "verifier/fields/survey.h"
#include "verifier/judge/sieve.h"
#include "verifier/judge/sparse.h"

#include <math.h>
#include <string.h>

static dc_witness describe(const dc_subject *subject, const dc_contract *contract,
                           const dc_array *output, int64_t index, const dc_ruling *ruling) {
    dc_witness witness = {.output = output->name,
                          .index = index,
                          .dtype = output->dtype,
                          .bits = dc_get(output, index),
                          .exact_bits =
                              dc_subject_answer(subject, output->name, index, contract->nan),
                          .ulp = ruling ? ruling->ulp : NAN,
                          .share = ruling ? ruling->share : NAN,
                          .condition = NAN};
    if (ruling && isfinite(ruling->error)) {
        dc_exact exact = dc_subject_exact(subject, index);
        witness.condition = dc_condition(&subject->problem, &exact);
    }
    return witness;
}

dc_witness dc_witness_of(const dc_subject *subject, const dc_contract *contract,
                         const dc_array *output, int64_t index) {
    if (subject->problem.op->opaque)
        return (dc_witness){output->name, index, output->dtype, dc_get(output, index), 0,
                            NAN,          NAN,   NAN,           .unjudged = true};
    if (subject->problem.op->on_grid)
        return dc_cell_witness(subject, contract, output, index);
    if (subject->problem.op->sparse)
        return dc_sparse_witness(&subject->problem, output, index);
    if (strcmp(output->name, "out") != 0)
        return describe(subject, contract, output, index, NULL);
    dc_ruling ruling = dc_rule(subject, contract, index, dc_get(output, index));
    return describe(subject, contract, output, index, &ruling);
}

int dc_ulp_bin(double ulp) {
    int bin = 0;
    for (uint64_t limit = 1; bin < DC_ULP_BINS - 1 && 2 * ulp > (double)limit; limit *= 2)
        bin = limit >> 63 ? DC_ULP_BINS - 1 : bin + 1;
    return bin;
}

static bool outranks(double ulp, const dc_witness *witness) {
    return !witness->output || ulp > witness->ulp || (isnan(witness->ulp) && !isnan(ulp));
}

static void keep_among_worst(dc_judgement *judgement, const dc_witness *witness) {
    int place = DC_WORST_KEPT - 1;
    for (; place > 0 && outranks(witness->ulp, &judgement->worst[place - 1]); place--)
        judgement->worst[place] = judgement->worst[place - 1];
    judgement->worst[place] = *witness;
}

static bool is_worst_violation(const dc_judgement *judgement, const dc_ruling *ruling) {
    for (uint32_t checks = ruling->violated; checks; checks &= checks - 1)
        if (outranks(ruling->ulp, &judgement->checks[__builtin_ctz(checks)].worst))
            return true;
    return false;
}

static void count_checks(dc_judgement *judgement, const dc_ruling *ruling,
                         const dc_witness *witness) {
    uint32_t touched = ruling->held | ruling->violated | ruling->undecided;
    for (; touched; touched &= touched - 1) {
        int check = __builtin_ctz(touched);
        dc_tally *tally = &judgement->checks[check];
        if (ruling->violated & DC_BIT(check)) {
            tally->violated++;
            if (outranks(ruling->ulp, &tally->worst)) {
                tally->worst = *witness;
                tally->why = ruling->why;
            }
        } else if (ruling->undecided & DC_BIT(check)) {
            tally->undecided++;
            tally->why = tally->why ? tally->why : ruling->why;
        } else {
            tally->held++;
        }
    }
}

static dc_ruling judge_element(const dc_subject *subject, const dc_contract *contract,
                               const dc_array *out, int64_t index, dc_judgement *judgement,
                               dc_curves *curves) {
    dc_exact exact = dc_subject_exact(subject, index);
    uint64_t bits = dc_get(out, index);
    dc_ruling ruling = dc_rule_on(subject, contract, &exact, bits);
    unsigned newly_seen = ruling.nan_seen & ~judgement->nan_seen;
    bool among_worst = outranks(ruling.ulp, &judgement->worst[DC_WORST_KEPT - 1]);
    dc_witness witness = {0};
    if (among_worst || newly_seen || is_worst_violation(judgement, &ruling))
        witness = describe(subject, contract, out, index, &ruling);
    if (among_worst)
        keep_among_worst(judgement, &witness);
    if (newly_seen & DC_PROPAGATED)
        judgement->propagated = witness;
    if (newly_seen & DC_IGNORED)
        judgement->ignored = witness;
    if (newly_seen & DC_GARBLED)
        judgement->garbled = witness;

    count_checks(judgement, &ruling, &witness);
    if (curves)
        dc_curves_add(curves, &subject->problem, index, &exact, &ruling);
    if (!isnan(ruling.ulp))
        judgement->histogram[dc_ulp_bin(ruling.ulp)]++;
    if (ruling.share > judgement->max_share || isnan(judgement->max_share))
        judgement->max_share = ruling.share;
    judgement->nan_seen |= ruling.nan_seen;
    judgement->decided += !ruling.undecided && exact.terms;
    judgement->wrong += ruling.wrong;
    judgement->blind += ruling.blind;
    if ((exact.flags & DC_IS_ZERO) && exact.terms && dc_types[out->dtype].is_float) {
        judgement->exact_zeros++;
        judgement->missed_zeros += !dc_is_zero(out->dtype, bits);
    }
    return ruling;
}

/* Any position in the group that holds the kernel's own result is right. */
static bool arg_is_right(const dc_subject *subject, const dc_contract *contract, int64_t group,
                         uint64_t result, int64_t arg) {
    const dc_problem *problem = &subject->problem;
    int64_t terms = dc_group_terms(problem, group);
    if (arg == problem->groups.length &&
        (terms == 0 || (!dc_is_nan(problem->dtype, result) &&
                        dc_subject_exact(subject, group).flags & DC_ONLY_NAN)))
        return true;
    bool may_flush = !dc_requires(contract, DC_CHECK_SUBNORMALS);
    for (int64_t term = 0; term < terms; term++)
        if (dc_group_position(problem, group, term) == arg)
            return (may_flush ? dc_same_flushed : dc_same_value)(
                problem->dtype, dc_group_term(problem, group, term), result);
    return false;
}

static void violate_structure(dc_judgement *judgement, dc_witness witness, const char *why) {
    dc_tally *tally = &judgement->checks[DC_CHECK_EXACT];
    if (!judgement->structure_wrong) {
        tally->worst = witness;
        tally->why = why;
    }
    judgement->structure_wrong = true;
    tally->violated++;
}

static void judge_structure(const dc_subject *subject, const dc_contract *contract,
                            const dc_array *out, const dc_array *output, dc_judgement *judgement) {
    bool is_arg = strcmp(output->name, "arg") == 0;
    const dc_array *right = dc_arrays_find(&subject->problem.outputs, output->name);
    for (int64_t i = 0; i < output->count; i++) {
        uint64_t bits = dc_get(output, i);
        /* The position of a wrong result is beside the point. */
        if (is_arg ? arg_is_right(subject, contract, i, dc_get(out, i), (int64_t)bits) ||
                         dc_rule(subject, contract, i, dc_get(out, i)).wrong
                   : bits == dc_get(right, i))
            continue;
        violate_structure(judgement, describe(subject, contract, output, i, NULL),
                          is_arg ? "arg is not a position in the group that holds the result"
                                 : "a key is not the key of its run");
    }
}

static void judge_bystander(const dc_subject *subject, const dc_contract *contract,
                            const dc_array *out, int64_t index, dc_judgement *judgement) {
    if (!dc_same_bits(out->dtype, dc_get(out, index), dc_get(&subject->problem.values, index)))
        violate_structure(judgement, describe(subject, contract, out, index, NULL),
                          "a PE outside the team did not keep its input");
}

/* Counts the plain kinds that have been met often enough, and lists the places of the others. */
static int pick_out(const uint8_t *kinds, int count, int64_t met[DC_PLAIN_KINDS],
                    uint16_t places[DC_SIFTED]) {
    int picked = 0;
    int counts[DC_PLAIN_KINDS] = {0};
    for (int i = 0; i < count; i++) {
        counts[DC_PLAINLY_EMPTY] += kinds[i] == DC_PLAINLY_EMPTY;
        counts[DC_PLAINLY_EXACT] += kinds[i] == DC_PLAINLY_EXACT;
        places[picked] = (uint16_t)i;
        picked += kinds[i] == DC_NOT_PLAIN;
    }
    bool needs_some = false;
    for (int kind = DC_NOT_PLAIN + 1; kind < DC_PLAIN_KINDS; kind++)
        needs_some |= counts[kind] && met[kind] < DC_WORST_KEPT;
    if (!needs_some) {
        met[DC_PLAINLY_EMPTY] += counts[DC_PLAINLY_EMPTY];
        met[DC_PLAINLY_EXACT] += counts[DC_PLAINLY_EXACT];
        return picked;
    }
    picked = 0;
    for (int i = 0; i < count; i++)
        if (++met[kinds[i]] <= DC_WORST_KEPT || kinds[i] == DC_NOT_PLAIN)
            places[picked++] = (uint16_t)i;
    return picked;
}

/* Returns how many are bystanders'. Of elements that are plainly right in one way, the first few
 * fill the places of the worst, and the rest are only counted. */
static int64_t judge_elements(const dc_subject *subject, const dc_contract *contract,
                              const dc_array *out, dc_judgement *judgement, dc_curves *curves) {
    int64_t met[DC_PLAIN_KINDS] = {0};
    dc_ruling rulings[DC_PLAIN_KINDS] = {{0}};
    uint8_t kinds[DC_SIFTED];
    uint16_t places[DC_SIFTED];
    int64_t bystanders = 0;
    dc_sieve sieve;
    dc_sieve_open(&sieve, subject, contract);
    for (int64_t first = 0, count; first < out->count; first += count) {
        count = dc_sift(&sieve, out, first, kinds);
        for (int next = 0, picked = pick_out(kinds, (int)count, met, places); next < picked;
             next++) {
            int i = places[next];
            if (dc_is_bystander(&subject->problem.groups.pes, first + i)) {
                judge_bystander(subject, contract, out, first + i, judgement);
                bystanders++;
            } else {
                rulings[kinds[i]] =
                    judge_element(subject, contract, out, first + i, judgement, curves);
            }
        }
    }
    dc_sieve_close(&sieve);
    for (int kind = DC_NOT_PLAIN + 1; kind < DC_PLAIN_KINDS; kind++) {
        int64_t more = met[kind] > DC_WORST_KEPT ? met[kind] - DC_WORST_KEPT : 0;
        for (int check = 0; check < DC_CHECKS; check++)
            judgement->checks[check].held += rulings[kind].held & DC_BIT(check) ? more : 0;
        judgement->histogram[0] += isnan(rulings[kind].ulp) ? 0 : more;
        judgement->decided += kind == DC_PLAINLY_EMPTY ? 0 : more;
    }
    return bystanders;
}

/* Without an oracle, there is only what can be compared. All NaNs count as one value. */
static void count_comparable(const dc_arrays *outputs, dc_judgement *judgement) {
    *judgement = (dc_judgement){.max_share = NAN};
    for (const dc_array *output = outputs->items; output < outputs->items + outputs->count;
         output++) {
        judgement->elements += output->count;
        for (int64_t i = 0; i < output->count; i++)
            judgement->decided += !dc_is_nan(output->dtype, dc_get(output, i));
    }
}

void dc_judge(const dc_subject *subject, const dc_contract *contract, const dc_arrays *outputs,
              dc_judgement *judgement) {
    dc_judge_and_plot(subject, contract, outputs, judgement, NULL);
}

void dc_judge_and_plot(const dc_subject *subject, const dc_contract *contract,
                       const dc_arrays *outputs, dc_judgement *judgement, dc_curves *curves) {
    if (subject->problem.op->opaque) {
        count_comparable(outputs, judgement);
        return;
    }
    if (subject->problem.op->on_grid) {
        dc_judge_grid(subject, contract, outputs, judgement);
        return;
    }
    if (subject->problem.op->sparse) {
        dc_judge_sparse(&subject->problem, outputs, judgement);
        return;
    }
    const dc_array *out = &outputs->items[0];
    int64_t groups = subject->problem.groups.count;
    *judgement = (dc_judgement){.elements = groups, .max_share = NAN};
    for (int i = 0; i < outputs->count; i++)
        if (outputs->items[i].count != groups) {
            uint64_t length = (uint64_t)outputs->items[i].count;
            dc_witness witness = {"count", 0, DC_I64, length, (uint64_t)groups, NAN, NAN, NAN};
            violate_structure(judgement, witness, "the number of runs is wrong");
            judgement->decided = 1;
            return;
        }

    int64_t bystanders = judge_elements(subject, contract, out, judgement, curves);
    for (int i = 1; i < outputs->count; i++)
        judge_structure(subject, contract, out, &outputs->items[i], judgement);

    /* Empty groups are no evidence about values, unless there is nothing else. Nor do a few
     * groups that happen not to round amount to a check of a rounded result's exactness. */
    if (dc_longest_group(&subject->problem) == 0)
        judgement->decided = groups;
    dc_tally *exact = &judgement->checks[DC_CHECK_EXACT];
    if (dc_rounds(out->dtype, subject->problem.reduce) && exact->held < groups - bystanders)
        exact->held = 0;
}
