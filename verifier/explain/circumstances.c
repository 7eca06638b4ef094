/* The exhibit as it is, under other circumstances: again, on one worker, and in other memory. */
#include "verifier/causes/experiments.h"
#include "verifier/causes/lookalikes.h"
#include "verifier/explain/lab.h"
#include "verifier/repeat/buffers.h"

enum { SAME_CALLS = 6, OTHER_SCHEDULES = 16, CALLS_FOR_A_RARE_ONE = 200 };

typedef struct tally {
    int calls, shown;
} tally;

/* The first group that is wrong, since a later one may only inherit that. */
static void note_group(dc_lab *lab, const dc_judgement *judgement) {
    const dc_array *out = dc_lab_out(lab);
    if (lab->group >= 0 || lab->study->last.ending != DC_RETURNED || !dc_has_groups(lab->subject))
        return;
    if (lab->symptom == DC_PES_DIFFER) {
        dc_disagreement found = dc_compare_pes(lab->subject, out);
        const dc_pes *pes = &lab->problem->groups.pes;
        lab->group =
            dc_pe_element(pes, found.with_nan ? found.first_with_nan : found.widest, pes->start);
    }
    for (int64_t g = 0;
         lab->group < 0 && judgement->elements && g < out->count && g < lab->problem->groups.count;
         g++) {
        dc_ruling ruling = dc_rule(lab->subject, &lab->contract, g, dc_get(out, g));
        if (ruling.wrong || ruling.violated & DC_BIT(lab->study->fault))
            lab->group = g;
    }
    lab->bits = lab->group >= 0 ? dc_get(out, lab->group) : 0;
}

/* Under schedules from number `first`, or with 0 always under the exhibit's. */
static tally count(dc_lab *lab, int first, int calls, bool until_shown) {
    tally t = {0};
    for (; t.calls < calls && !(until_shown && t.shown); t.calls++) {
        dc_repetition repetition = dc_reseeded(&lab->repetition, first ? first + t.calls : 0);
        dc_judgement judgement;
        dc_showing showing = dc_lab_once(lab, lab->subject, &repetition, &judgement);
        if (showing == DC_NOT_RUN)
            break;
        t.shown += showing == DC_SHOWS;
        if (showing == DC_SHOWS)
            note_group(lab, &judgement);
        else if (first && lab->steady && lab->repetition.seeded && lab->symptom != DC_DIES)
            *lab->rivals = (dc_rivals){true, lab->problem, {repetition, lab->repetition}};
        calls = t.calls ? calls : dc_affordable(lab, calls, 0.5);
        /* Each hang may cost its whole timeout. */
        calls = lab->symptom == DC_DIES && lab->study->seconds > lab->allowance / 2 ? 1 : calls;
    }
    return t;
}

/* These need no inference: the call is seen to do it. */
static const char *as_observed(dc_lab *lab) {
    const dc_result *result = &lab->study->result;
    if (lab->symptom == DC_DIES)
        return dc_say(lab, "The call ends in the same way again: %s.", result->reason);
    const char *detail = result->findings[lab->study->fault].detail;
    bool is_damage =
        lab->study->fault == DC_CHECK_MEMORY &&
        (lab->suspect == DC_CAUSE_OUT_OF_BOUNDS || lab->suspect == DC_CAUSE_INPUT_MODIFIED ||
         lab->suspect == DC_CAUSE_NEVER_WRITTEN);
    return is_damage || (lab->suspect == DC_CAUSE_STRUCTURE && !*result->diagnosis.evidence)
               ? dc_say(lab, "It is seen again in the call itself: %s.", detail)
               : NULL;
}

static void try_after_other_values(dc_lab *lab, int calls) {
    dc_experiment e = {"after-other-values", .cause = DC_CAUSE_UNWRITTEN_WORKSPACE};
    lab->primed = true;
    tally t = count(lab, 0, SAME_CALLS, false);
    lab->recurs = lab->steady = lab->primed = t.calls > 1 && t.shown == t.calls;
    e.tried = "The same call, each time after one on other values.";
    e.result = dc_say(lab, "The fault shows in %d of %d calls, and in none of %d in a row.",
                      t.shown, t.calls, calls);
    if (lab->primed)
        dc_conclude(lab, e,
                    "The result is wrong only after a call on other values, so the kernel reads "
                    "what that left in its own memory.");
}

/* A result that is wrong in one call and right in the next need not come from a race. */
static bool try_last_call(dc_lab *lab) {
    if (!dc_has_groups(lab->subject) || lab->symptom != DC_WRONG_OUTPUT ||
        !dc_follows_last_call(dc_lab_inquiry(lab), &lab->repetition))
        return false;
    dc_conclude(
        lab,
        (dc_experiment){"last-call", "The same call, after calls on two sets of values.",
                        "It gives one output after the first, and another after the second, "
                        "time after time.",
                        .cause = DC_CAUSE_UNWRITTEN_WORKSPACE},
        "The result follows the values of the call before it, so the kernel reads what "
        "that left in its own memory.");
    return true;
}

void dc_try_again(dc_lab *lab) {
    dc_experiment e = {"again", dc_say(lab, "The call that showed it, again%s%s.",
                                       *lab->exhibit->label ? ": " : "", lab->exhibit->label)};
    tally same = count(lab, 0, SAME_CALLS, false);
    if (!same.calls) {
        dc_record_untested(lab, e);
        return;
    }
    lab->steady = same.shown == same.calls;
    tally others = lab->repetition.seeded ? count(lab, 1, OTHER_SCHEDULES, false) : (tally){0};
    if (!same.shown && !others.shown && !lab->repetition.seeded) {
        tally more = count(lab, 0, CALLS_FOR_A_RARE_ONE, true);
        same = (tally){same.calls + more.calls, more.shown};
    }
    lab->recurs = same.shown || others.shown;
    lab->racy = lab->recurs && (!lab->steady || others.shown < others.calls);
    if (!lab->recurs && dc_has_groups(lab->subject) && lab->symptom == DC_WRONG_OUTPUT)
        try_after_other_values(lab, same.calls);
    /* A NaN that is treated in two ways, each of them legal, shows in no one call. */
    if (lab->primed ||
        (!lab->recurs && (lab->study->fault == DC_CHECK_NAN || lab->problem->op->opaque)))
        return;
    e.result =
        dc_say(lab, "It shows in %d of %d call%s%s.", same.shown, same.calls, dc_plural(same.calls),
               others.calls ? dc_say(lab, " with that seed, and with %d of %d other seeds",
                                     others.shown, others.calls)
                            : "");
    const char *grounds = lab->recurs ? as_observed(lab) : NULL;
    e.cause = grounds ? lab->suspect : DC_NO_CAUSE;
    if (grounds)
        dc_conclude(lab, e, grounds);
    else
        dc_record(lab, e);
    if ((lab->racy || lab->suspect == DC_CAUSE_UNWRITTEN_WORKSPACE) && try_last_call(lab))
        return;
    if (lab->racy && lab->symptom == DC_WRONG_OUTPUT)
        dc_remark(lab, lab->repetition.seeded
                           ? "It comes and goes with the schedule, as a race does."
                           : "It comes and goes between equal calls, as a race does.");
}

void dc_try_one_worker(dc_lab *lab) {
    const dc_case *c = lab->study->c;
    dc_repetition alone = lab->repetition;
    dc_experiment e = {"one-worker", "The same on one worker."};
    bool takes_workers = c->kernel->form != DC_FORM_FUNCTION || alone.workers;
    if (!lab->recurs || alone.workers == 1 || c->site.model_count || c->source->pes ||
        !takes_workers)
        return;
    alone.workers = 1;
    int tries = dc_lab_tries(lab, 1);
    dc_showing showing = dc_lab_shows(lab, lab->subject, &alone, tries);
    e.result = dc_say_showing(lab, showing, tries);
    (showing == DC_NOT_RUN ? dc_record_untested : dc_record)(lab, e);
    if (showing == DC_CLEAN)
        dc_remark(lab, "It needs more than one worker.");
}

static const char *describe_unwritten(dc_lab *lab) {
    const dc_array *out = dc_lab_out(lab);
    int64_t kept = 0;
    int64_t empty = 0;
    int64_t first = 0;
    dc_repetition repetition = lab->repetition;
    repetition.poison |= DC_POISON_OUTPUTS;
    if (!dc_lab_call(lab, lab->problem, &repetition))
        return "";
    for (int64_t i = 0; i < out->count; i++)
        if (dc_get(out, i) == dc_output_poison(out->dtype, &repetition)) {
            first = kept++ ? first : i;
            empty += dc_has_groups(lab->subject) && i < lab->problem->groups.count &&
                     !dc_group_terms(lab->problem, i);
        }
    if (!kept)
        return " No element of the first output simply keeps it.";
    return dc_say(lab, " %" PRId64 " of %" PRId64 " elements keep it, from %s[%" PRId64 "] on%s.",
                  kept, out->count, out->name, first,
                  empty == kept ? ", and no term goes to any of them" : "");
}

void dc_try_poisons(dc_lab *lab) {
    dc_trial trial = {lab->subject, DC_PROBE, "an experiment"};
    if (!lab->relay.guards)
        return;
    for (const dc_poisoned *place = dc_poisoned_places; place->poison; place++) {
        dc_repetition changed = lab->repetition;
        changed.poison ^= place->poison;
        if (!dc_makes_the_difference(dc_lab_inquiry(lab), &trial, &lab->repetition, &changed))
            continue;
        const char *grounds =
            dc_say(lab, "The result depends on what %s.%s", place->memory,
                   place->poison == DC_POISON_OUTPUTS ? describe_unwritten(lab) : "");
        dc_conclude(
            lab,
            (dc_experiment){
                "poison",
                "The same call with two different fillings of memory that is not its input.",
                grounds, .cause = place->cause},
            grounds);
        return;
    }
    if (lab->steady && lab->inquiry.ending == DC_RETURNED && lab->study->fault != DC_CHECK_MEMORY)
        dc_record(lab, (dc_experiment){"poison",
                                       "The same call with two different fillings of its outputs, "
                                       "workspace and guard zones.",
                                       "The result follows none of them.", DC_RULES_OUT,
                                       DC_CAUSE_UNWRITTEN_OUTPUT});
}

/* A race can be wrong under every schedule, each time in another way. */
void dc_seek_rivals(dc_lab *lab) {
    dc_hash first = {0};
    for (int i = 0; i <= OTHER_SCHEDULES / 2 && lab->repetition.model && lab->repetition.seeded &&
                    !lab->rivals->found;
         i++) {
        dc_repetition other = dc_reseeded(&lab->repetition, i);
        if (!dc_lab_call(lab, lab->problem, &other))
            return;
        first = i ? first : dc_study_hash(lab->study);
        *lab->rivals = (dc_rivals){!dc_hash_equal(first, dc_study_hash(lab->study)),
                                   lab->problem,
                                   {lab->repetition, other}};
    }
}
