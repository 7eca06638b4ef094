/* Bits that differ: what they follow, and whether only rounding is at work. */
#include "verifier/causes/experiments.h"
#include "verifier/explain/specimens.h"
#include "verifier/repeat/probes.h"

#include <detcheck/base/random.h>

enum { LEVELS = 24, CONTROL_CALLS = 64, MOST_CONTROLS = 8, CALLS_FOR_A_COUNT = 3 };

typedef enum factor { NOTHING, SCHEDULE, ADDRESSES, PROCESS } factor;

typedef struct spread {
    int calls, patterns;
    dc_repetition second; /* the first whose bits were not those of the exhibit's repetition */
} spread;

static spread vary(dc_lab *lab, factor what) {
    dc_hash seen[LEVELS];
    spread s = {0};
    for (int calls = what == PROCESS ? DC_RUNNERS : LEVELS; s.calls < calls; s.calls++) {
        dc_repetition r = dc_reseeded(&lab->repetition, what == SCHEDULE ? s.calls : 0);
        /* The variation may be too rare for other seeds to show it. */
        r.seed = what == SCHEDULE && s.calls == 1 && lab->exhibit->paired ? lab->exhibit->other.seed
                                                                          : r.seed;
        r.placement += what == ADDRESSES ? s.calls : 0;
        r.runner = (r.runner + (what == PROCESS ? s.calls : 0)) % DC_RUNNERS;
        if (!dc_lab_call(lab, lab->problem, &r))
            break;
        seen[s.patterns] = dc_study_hash(lab->study);
        int known = 0;
        while (!dc_hash_equal(seen[known], seen[s.patterns]))
            known++;
        s.second = known == 1 && s.patterns == 1 ? r : s.second;
        s.patterns += known == s.patterns;
        calls = s.calls ? calls : dc_affordable(lab, calls, 0.5);
    }
    return s;
}

static const char *say_spread(dc_lab *lab, spread s) {
    return dc_say(lab, "%d pattern%s in %d calls.", s.patterns, dc_plural(s.patterns), s.calls);
}

/* A rare variation of any kind can fall on a change of the factor, but not time after time. */
static void try_place(dc_lab *lab, factor what, dc_experiment e, const char *grounds) {
    dc_trial trial = {lab->subject, DC_PROBE, "an experiment"};
    spread s = vary(lab, what);
    e.result = say_spread(lab, s);
    if (s.calls < 2)
        return;
    bool follows = s.patterns > 1 && dc_makes_the_difference(dc_lab_inquiry(lab), &trial,
                                                             &lab->repetition, &s.second);
    if (follows)
        e.result = dc_say(lab, "%s Two of them, taken in turns, each repeat their own.", e.result);
    if (follows || s.patterns == 1)
        dc_conclude(lab, e, follows ? grounds : NULL);
    else
        dc_record(lab, e);
    lab->recurs |= s.patterns > 1;
}

void dc_try_factors(dc_lab *lab) {
    const dc_kernel_info *kernel = lab->study->c->kernel;
    bool seeded = lab->repetition.seeded;
    dc_experiment e = {"again",
                       seeded ? "The same call again, under one schedule."
                              : "The same call again. detcheck does not control its schedule."};
    spread s = vary(lab, NOTHING);
    e.result = say_spread(lab, s);
    (s.calls ? dc_record : dc_record_untested)(lab, e);
    lab->recurs = s.patterns > 1;
    if (lab->recurs && kernel->command && !seeded)
        dc_remark(lab, "Each call is a new process, so the bits may follow its schedule, its "
                       "addresses, or a choice that it makes for itself.");
    if (s.patterns != 1)
        return;
    s = vary(lab, SCHEDULE);
    if (seeded || s.patterns > 1)
        dc_record(lab, (dc_experiment){"schedule",
                                       seeded ? "Only the schedule changes."
                                              : "Only the seed that the kernel is given changes.",
                                       say_spread(lab, s)});
    if (s.patterns > 1) {
        lab->recurs = true;
        *lab->rivals = (dc_rivals){seeded, lab->problem, {lab->repetition, s.second}};
        return;
    }
    if (lab->relay.guards)
        try_place(lab, ADDRESSES,
                  (dc_experiment){"addresses", "Only the arrays' addresses change.",
                                  .cause = DC_CAUSE_ALIGNMENT},
                  "With all else fixed, the bits follow the arrays' addresses.");
    if (!kernel->command && (!kernel->function || kernel->function->isolated))
        try_place(
            lab, PROCESS,
            (dc_experiment){"process", "Only the process changes.", .cause = DC_CAUSE_PROCESS},
            "With all else fixed, each process repeats bits of its own.");
}

/* Returns how many of the calls were wrong. */
static int run_controls(dc_lab *lab, const dc_controls *controls, int wanted, int *calls) {
    dc_contract contract = dc_inquiry_contract(&lab->inquiry, DC_CONTROL);
    int64_t count = controls->count < MOST_CONTROLS ? controls->count : MOST_CONTROLS;
    int wrong = 0;
    for (int64_t number = 0; number < count && *calls < wanted; number++) {
        dc_subject control;
        bool goes_on = dc_make_control(dc_lab_inquiry(lab), controls, number, &control);
        for (; goes_on && *calls * count < wanted * (number + 1); *calls += goes_on) {
            dc_repetition r = dc_reseeded(&lab->repetition, *calls);
            dc_judgement judgement = {0};
            r = *calls % 4 == 1 && lab->exhibit->paired ? lab->exhibit->other : r;
            if ((goes_on = dc_lab_call(lab, &control.problem, &r)))
                dc_judge(&control, &contract, &lab->study->last.outputs, &judgement);
            wrong += judgement.wrong || judgement.structure_wrong;
        }
        dc_subject_free(&control);
    }
    return wrong;
}

/* What exact controls leave as the cause, or NULL. */
static const char *after_exact_controls(dc_lab *lab, int calls, dc_cause *cause) {
    const char *exact = dc_say(lab,
                               "with small integers in place of the values, %d calls are all "
                               "exact, so no update is lost or counted twice",
                               calls);
    bool rounds = dc_rounds(lab->problem->dtype, lab->problem->reduce);
    *cause = lab->suspect;
    if (lab->suspect == DC_CAUSE_PE_DISAGREEMENT && lab->recurs)
        return dc_say(lab,
                      "Each PE works out the result in its own way, and nothing is corrupted: %s.",
                      exact);
    if (lab->suspect == DC_CAUSE_ROUNDING && lab->study->fault == DC_CHECK_ACCURACY &&
        lab->group >= 0 && !dc_rule(lab->subject, &lab->contract, lab->group, lab->bits).wrong)
        return dc_say(
            lab, "The error is within the bound for rounding, though above the ulp limit, and %s.",
            exact);
    if (lab->symptom != DC_VARIES || !rounds || lab->suspect != DC_CAUSE_REORDERING)
        return NULL;
    return dc_say(lab,
                  "This is reordering, not corruption: every result is within the bound for some "
                  "order of its terms, and %s.",
                  exact);
}

void dc_try_controls(dc_lab *lab) {
    dc_controls controls = dc_controls_plan(lab->problem, lab->contract.accumulator,
                                            lab->study->c->regimen.reps, lab->repetition.seed);
    dc_experiment e = {
        "controls",
        "The same structure and schedules, with small integers that no order can round."};
    int calls = 0;
    int wrong = run_controls(lab, &controls, dc_affordable(lab, CONTROL_CALLS, 1), &calls);
    const char *grounds = calls && !wrong ? after_exact_controls(lab, calls, &e.cause) : NULL;
    e.result = wrong ? dc_say(lab, "%d of %d calls are wrong.", wrong, calls)
                     : dc_say(lab, "All %d calls are exact.", calls);
    e.cause = wrong && lab->symptom == DC_VARIES ? DC_CAUSE_REORDERING
              : grounds                          ? e.cause
                                                 : DC_NO_CAUSE;
    if (!calls)
        dc_record_untested(lab, e);
    else if (e.cause)
        dc_conclude(lab, e, grounds);
    else
        dc_record(lab, e);
}

static bool make_integral(dc_lab *lab, dc_subject *subject) {
    dc_problem *problem = &subject->problem;
    int floats = 0;
    *problem = dc_problem_like(lab->problem);
    if (!dc_lab_ok(lab,
                   dc_arrays_copy(&problem->inputs, &lab->problem->inputs, &lab->inquiry.error)))
        return false;
    for (const dc_array *a = problem->inputs.items;
         a < problem->inputs.items + problem->inputs.count; a++) {
        floats += dc_types[a->dtype].is_float;
        for (int64_t i = 0; dc_types[a->dtype].is_float && i < a->count; i++)
            dc_put(a, i,
                   dc_encode(a->dtype,
                             1 + (double)dc_below(
                                     dc_random(0, (uint64_t)floats, (uint64_t)i).word[0], 3)));
    }
    return floats && dc_lab_ok(lab, dc_problem_prepare(problem, NULL, &lab->inquiry.error));
}

/* Without an oracle there are no controls, but a lost update would vary on integers too. */
void dc_try_integers(dc_lab *lab) {
    dc_experiment e = {"integers", "The same with 1, 2 and 3 in place of every float.",
                       .cause = DC_CAUSE_REORDERING};
    dc_subject subject = {0};
    int tries = dc_affordable(lab, 2 * CONTROL_CALLS, 2);
    /* Its absence counts only if the variation is common enough to have shown. */
    if (lab->recurs && make_integral(lab, &subject) &&
        dc_lab_shows(lab, lab->subject, &lab->repetition, (tries + 3) / 4 + 1) == DC_SHOWS) {
        dc_showing showing = dc_lab_shows(lab, &subject, &lab->repetition, tries);
        e.result = showing == DC_SHOWS
                       ? "The bits still vary, from a race or from steps that round even so."
                       : dc_say_showing(lab, showing, tries);
        e.bearing = DC_UNTESTED;
        if (showing == DC_CLEAN)
            dc_conclude(lab, e,
                        "The bits vary only where sums round. On small integers they repeat, as "
                        "they would not if updates were lost. There is no oracle to say more.");
        else
            (showing == DC_NOT_RUN ? dc_record_untested : dc_record)(lab, e);
    }
    dc_subject_free(&subject);
}

/* Returns whether the configuration repeats its bits. */
static dc_showing repeats(dc_lab *lab, const dc_repetition *base, dc_hash *hash) {
    for (int i = 0; i < CALLS_FOR_A_COUNT; i++) {
        dc_repetition repetition = dc_reseeded(base, i);
        if (!dc_lab_call(lab, lab->problem, &repetition))
            return DC_NOT_RUN;
        if (i && !dc_hash_equal(*hash, dc_study_hash(lab->study)))
            return DC_CLEAN;
        *hash = dc_study_hash(lab->study);
    }
    return DC_SHOWS;
}

void dc_try_worker_counts(dc_lab *lab) {
    const dc_repetition pair[] = {lab->repetition, lab->exhibit->other};
    const dc_witness *witness = &lab->study->result.findings[DC_CHECK_INVARIANT].witness;
    dc_experiment e = {
        "worker-counts",
        dc_say(lab, "Each of the two configurations, %d times over.", CALLS_FOR_A_COUNT),
        .cause = DC_CAUSE_WORKER_COUNT};
    dc_hash hashes[2] = {{0}};
    char result[500] = "";
    bool each_repeats = true;
    for (int i = 0; i < 2; i++) {
        dc_showing showing = repeats(lab, &pair[i], &hashes[i]);
        if (showing == DC_NOT_RUN) {
            dc_record_untested(lab, e);
            return;
        }
        const dc_array *out =
            witness->output ? dc_arrays_find(&lab->study->last.outputs, witness->output) : NULL;
        each_repeats &= showing == DC_SHOWS;
        dc_append(result, sizeof result, "; ", "%s: %s",
                  dc_configuration_text(lab->study->c, pair[i].workers, pair[i].model).text,
                  showing != DC_SHOWS ? "the bits vary"
                  : out && witness->index < out->count
                      ? dc_say(lab, "%s[%" PRId64 "] is always %s", out->name, witness->index,
                               dc_bits_text(out->dtype, dc_get(out, witness->index)).text)
                      : dc_say(lab, "always the pattern %.8s", dc_hash_hex(hashes[i]).text));
    }
    lab->recurs = each_repeats && !dc_hash_equal(hashes[0], hashes[1]);
    e.result = dc_say(lab, "On %s.", result);
    dc_conclude(lab, e,
                lab->recurs ? "Each configuration repeats its own bits, and these differ, so the "
                              "way that the work is split decides the order."
                            : NULL);
}
