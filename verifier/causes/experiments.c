#include "verifier/causes/experiments.h"

#include "verifier/repeat/probes.h"

/* A kernel that picks between two patterns at random passes for one that follows the factor
 * with the probability 2^(1 - ROUNDS). */
enum { ROUNDS = 24, CONTROL_REPS = 4, START_REPS = 12 };

bool dc_makes_the_difference(dc_inquiry *inquiry, const dc_trial *trial, const dc_repetition *a,
                             const dc_repetition *b) {
    dc_hash seen[2] = {{0}};
    for (int round = 0; round < ROUNDS; round++) {
        /* The Thue-Morse order, which no kernel with a periodic state follows. */
        int side = __builtin_parity((unsigned)round);
        if (!inquiry->executor->rerunnable || !dc_inquiry_execute(inquiry, trial, side ? b : a))
            return false;
        dc_hash hash = dc_inquiry_hash(inquiry);
        if (round < 2)
            seen[side] = hash;
        if (!dc_hash_equal(hash, seen[side]) || dc_hash_equal(hash, seen[!side]))
            return false;
    }
    return true;
}

bool dc_schedule_matters(dc_inquiry *inquiry, const dc_trial *trial, const dc_repetition *base) {
    dc_repetition reseeded = *base;
    dc_hash first = {0};
    for (int round = 0; round < ROUNDS; round++) {
        reseeded.seed = dc_inquiry_repetition(inquiry, 0, round).seed;
        if (!dc_inquiry_execute(inquiry, trial, &reseeded))
            return false;
        dc_hash hash = dc_inquiry_hash(inquiry);
        if (round > 0 && !dc_hash_equal(hash, first))
            return true;
        first = hash;
    }
    return false;
}

dc_diagnosis dc_blame_place(dc_inquiry *inquiry) {
    const dc_variation *within = &inquiry->within;
    dc_trial own = dc_own_trial(inquiry);
    dc_repetition moved = within->first;
    dc_repetition elsewhere = within->first;
    moved.placement = within->second.placement;
    elsewhere.runner = within->second.runner;
    if (inquiry->executor->guards &&
        dc_makes_the_difference(inquiry, &own, &within->first, &moved) &&
        !dc_schedule_matters(inquiry, &own, &within->first))
        return dc_diagnosed(DC_CAUSE_ALIGNMENT, "with all else fixed, the bits follow the arrays' "
                                                "addresses");
    if (dc_makes_the_difference(inquiry, &own, &within->first, &elsewhere) &&
        !dc_schedule_matters(inquiry, &own, &within->first))
        return dc_diagnosed(DC_CAUSE_PROCESS, "with all else fixed, each process repeats its own "
                                              "bits");
    return (dc_diagnosis){0};
}

void dc_find_stale_state(dc_inquiry *inquiry, const dc_trial *trial,
                         const dc_repetition *repetition, dc_hash wrong) {
    dc_hash again[2];
    for (int round = 0; round < 2; round++) {
        if (!inquiry->executor->guards || !inquiry->last.seeded ||
            inquiry->result->findings[DC_CHECK_MEMORY].violated ||
            !dc_inquiry_execute(inquiry, trial, repetition))
            return;
        again[round] = dc_inquiry_hash(inquiry);
        if (dc_hash_equal(again[round], wrong))
            return;
    }
    dc_finding *finding = dc_hash_equal(again[0], again[1])
                              ? dc_inquiry_violate(inquiry, DC_CHECK_MEMORY, trial, repetition)
                              : NULL;
    if (finding) {
        finding->diagnosis.cause = DC_CAUSE_UNWRITTEN_WORKSPACE;
        dc_print(finding->detail, sizeof finding->detail,
                 "the result depends on what an earlier call left in the kernel's own memory");
    }
}

const dc_poisoned dc_poisoned_places[] = {
    {DC_POISON_OUTPUTS, DC_CAUSE_UNWRITTEN_OUTPUT, "the outputs held before the call"},
    {DC_POISON_WORKSPACE, DC_CAUSE_UNWRITTEN_WORKSPACE, "the workspace held before the call"},
    {DC_POISON_GUARDS, DC_CAUSE_OUT_OF_BOUNDS, "lies just outside an array"},
    {0},
};

void dc_find_stray_read(dc_inquiry *inquiry, const dc_trial *trial, const dc_repetition *base) {
    for (const dc_poisoned *place = dc_poisoned_places; inquiry->executor->guards && place->poison;
         place++) {
        dc_repetition changed = *base;
        changed.poison ^= place->poison;
        if (inquiry->result->findings[DC_CHECK_MEMORY].violated ||
            !dc_makes_the_difference(inquiry, trial, base, &changed))
            continue;
        dc_finding *finding = dc_inquiry_violate(inquiry, DC_CHECK_MEMORY, trial, base);
        if (finding) {
            finding->diagnosis.cause = place->cause;
            dc_print(finding->detail, sizeof finding->detail, "the result depends on what %s",
                     place->memory);
        }
    }
}

void dc_find_own_stray_reads(dc_inquiry *inquiry) {
    dc_trial own = dc_own_trial(inquiry);
    if (inquiry->own_input_wrong)
        dc_find_stray_read(inquiry, &own, &inquiry->wrong_repetition);
    if (inquiry->within.seen)
        dc_find_stray_read(inquiry, &own, &inquiry->within.first);
}

bool dc_may_rerun(const dc_inquiry *inquiry) {
    return inquiry->executor->rerunnable && inquiry->ending == DC_RETURNED;
}

dc_witness dc_try_out(dc_inquiry *inquiry, const dc_subject *subject, dc_dtype accumulator,
                      const dc_repetition *repetition) {
    dc_contract contract = dc_inquiry_contract(inquiry, DC_CONTROL);
    contract.accumulator = accumulator;
    dc_judgement judgement;
    if (!dc_inquiry_execute(inquiry, &(dc_trial){subject, DC_PROBE, "an experiment"}, repetition))
        return (dc_witness){0};
    dc_judge(subject, &contract, &inquiry->last.outputs, &judgement);
    const dc_witness *inexact = &judgement.checks[DC_CHECK_EXACT].worst;
    return inexact->output ? *inexact : judgement.checks[DC_CHECK_ACCURACY].worst;
}

/* All columns of a collective are alike, so a wrong start shows in each. */
static bool spoils_a_row(const dc_inquiry *inquiry, uint64_t start) {
    const dc_array *out = &inquiry->last.outputs.items[0];
    int64_t spoilt = 0;
    for (int64_t i = 0; i < out->count; i++)
        spoilt += dc_get(out, i) == start;
    return 2 * spoilt >= inquiry->subject->problem.groups.pes.width;
}

bool dc_shows_start(const dc_inquiry *inquiry, const dc_witness *wrong, uint64_t start) {
    return wrong->output && strcmp(wrong->output, "out") == 0 &&
           !dc_is_nan(wrong->dtype, wrong->bits) && wrong->bits == start &&
           spoils_a_row(inquiry, start);
}

bool dc_starts_wrong(dc_inquiry *inquiry, uint64_t *start) {
    if (!inquiry->executor->rerunnable) {
        *start = inquiry->replies.start;
        return inquiry->replies.starts_wrong;
    }
    const dc_problem *problem = &inquiry->subject->problem;
    dc_subject probe = {0};
    dc_repetition repetition = inquiry->reference_repetition;
    bool wrong_alike =
        dc_may_rerun(inquiry) &&
        dc_make_constant(inquiry, dc_neutral(problem->dtype, problem->reduce), &probe);
    /* A race can also leave a stray value, but not the same one under every schedule. */
    for (int round = 0; wrong_alike && round < START_REPS; round++) {
        dc_witness wrong =
            dc_try_out(inquiry, &probe, inquiry->c->contract.accumulator, &repetition);
        *start = round ? *start : wrong.bits;
        wrong_alike = dc_shows_start(inquiry, &wrong, *start);
        repetition.seed = dc_inquiry_repetition(inquiry, 0, round + 1).seed;
    }
    dc_subject_free(&probe);
    return wrong_alike;
}

void dc_fill_outsiders(const dc_problem *problem, bool unusual) {
    double value = !unusual ? 1 : problem->reduce == DC_MIN || problem->reduce == DC_AND ? 0 : 38;
    for (int64_t i = 0; i < problem->values.count; i++)
        if (dc_is_bystander(&problem->groups.pes, i))
            dc_put(&problem->values, i, dc_encode(problem->dtype, value));
}

bool dc_outsiders_count(dc_inquiry *inquiry) {
    if (!inquiry->executor->rerunnable)
        return inquiry->replies.outsiders_count;
    const dc_problem *problem = &inquiry->subject->problem;
    const dc_pes *pes = &problem->groups.pes;
    uint64_t usual = dc_encode(problem->dtype, 1);
    dc_subject probe = {0};
    bool follows =
        pes->size < pes->count && dc_may_rerun(inquiry) && dc_make_constant(inquiry, usual, &probe);
    for (int round = 0; follows && round < START_REPS; round++) {
        dc_repetition repetition = dc_inquiry_repetition(inquiry, 0, round);
        dc_fill_outsiders(&probe.problem, round % 2);
        follows =
            (dc_try_out(inquiry, &probe, inquiry->c->contract.accumulator, &repetition).output !=
             NULL) == round % 2;
    }
    dc_subject_free(&probe);
    return follows;
}

static bool constant_is_wrong(dc_inquiry *inquiry, uint64_t bits) {
    const dc_contract *contract = &inquiry->c->contract;
    dc_subject probe = {0};
    dc_judgement judgement = {0};
    if (dc_make_constant(inquiry, bits, &probe) &&
        dc_inquiry_execute(inquiry, &(dc_trial){&probe, DC_PROBE, "an experiment"},
                           inquiry->own_input_wrong ? &inquiry->wrong_repetition
                                                    : &inquiry->reference_repetition))
        dc_judge(&probe, contract, &inquiry->last.outputs, &judgement);
    dc_subject_free(&probe);
    return judgement.wrong;
}

bool dc_rules_out_flushing(dc_inquiry *inquiry) {
    if (!inquiry->executor->rerunnable)
        return inquiry->replies.rules_out_flushing;
    const dc_problem *problem = &inquiry->subject->problem;
    /* A mean's bound hides the smallest subnormal, and a product of either underflows. */
    if (!dc_may_rerun(inquiry) || problem->reduce != DC_SUM)
        return false;
    return !constant_is_wrong(inquiry, 1) ||
           constant_is_wrong(inquiry, dc_smallest_normal(problem->dtype));
}

bool dc_controls_hold_in(dc_inquiry *inquiry, dc_dtype accumulator) {
    if (!inquiry->executor->rerunnable)
        return inquiry->replies.held & DC_BIT(accumulator);
    const dc_regimen *regimen = &inquiry->c->regimen;
    dc_controls controls = dc_controls_plan(&inquiry->subject->problem, accumulator, regimen->reps,
                                            inquiry->reference_repetition.seed);
    bool hold = dc_may_rerun(inquiry);
    for (int64_t number = 0; hold && number < controls.count; number++) {
        dc_subject control;
        hold = dc_make_control(inquiry, &controls, number, &control);
        for (int i = 0; hold && i < CONTROL_REPS * regimen->configurations; i++) {
            dc_repetition repetition = dc_inquiry_repetition(
                inquiry, i / CONTROL_REPS, number * CONTROL_REPS + i % CONTROL_REPS);
            hold = !dc_try_out(inquiry, &control, accumulator, &repetition).output &&
                   dc_may_rerun(inquiry);
        }
        dc_subject_free(&control);
    }
    return hold;
}

void dc_retry_control(dc_inquiry *inquiry) {
    const dc_problem *problem = &inquiry->subject->problem;
    if (!dc_may_rerun(inquiry) || !inquiry->own_input_wrong || !inquiry->within.seen ||
        dc_types[problem->dtype].is_float || problem->reduce != DC_SUM)
        return;
    dc_repetition repetition = inquiry->wrong_repetition;
    dc_contract contract = dc_inquiry_contract(inquiry, DC_CONTROL);
    dc_controls controls = dc_controls_plan(problem, contract.accumulator, 1, repetition.seed);
    dc_subject control;
    bool made = dc_make_control(inquiry, &controls, 0, &control);
    for (int round = 0;
         made && dc_may_rerun(inquiry) && !inquiry->control_clues.wrong && round < ROUNDS;
         round++) {
        if (dc_try_out(inquiry, &control, contract.accumulator, &repetition).output &&
            inquiry->last.outputs.items->count == problem->groups.count)
            dc_clues_gather(&inquiry->control_clues, &control, &contract,
                            inquiry->last.outputs.items);
        repetition.seed = dc_inquiry_repetition(inquiry, 0, round).seed;
    }
    dc_subject_free(&control);
}
