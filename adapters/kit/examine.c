/* The stages that follow the census, on the calls that were recorded for them. */
#include "adapters/kit/missing.h"
#include "adapters/kit/player.h"
#include "verifier/causes/experiments.h"
#include "verifier/repeat/probes.h"

typedef struct exam {
    dc_player *player;
    dc_inquiry *inquiry;
    const dc_kit_case *c;
    const dc_kit_call *input;
    const dc_kit_controls *controls; /* the input's, for the contract; may be NULL */
} exam;

/* Makes a solved subject of a call, whose outputs answer until `put_away`. */
static bool take_out(exam *e, const dc_kit_call *call, dc_subject *subject) {
    dc_inquiry *inquiry = e->inquiry;
    dc_error *error = &inquiry->error;
    *subject = (dc_subject){0};
    if (!call->outputs.count || inquiry->ending != DC_RETURNED ||
        !dc_inquiry_ok(inquiry, dc_kit_load(e->player->kit, e->c, call, subject, error)))
        return false;
    e->player->call = call;
    subject->on_the_way = subject->problem.op->on_grid;
    return dc_inquiry_ok(inquiry, dc_subject_solve(subject, inquiry->subject->oracle, error));
}

static void put_away(exam *e, dc_subject *subject) {
    e->player->call = NULL;
    dc_subject_free(subject);
}

/* Returns whether an output is wrong. */
static bool judge(exam *e, dc_kit_call *call, dc_role role) {
    dc_subject subject;
    char label[200];
    bool wrong = false;
    if (call->judged)
        return false;
    call->judged = true;
    dc_print(label, sizeof label, "%s (%s)", call->label, call->name);
    if (take_out(e, call, &subject))
        dc_run_trial(e->inquiry, &(dc_trial){&subject, role, label}, 0, call->outputs.count,
                     &wrong);
    put_away(e, &subject);
    return wrong;
}

/* The densest controls that are exact in an accumulator, which `verify` may have been told anew. */
static const dc_kit_controls *controls_for(const exam *e, const dc_kit_call *call) {
    dc_dtype accumulator = e->inquiry->c->contract.accumulator;
    const dc_kit_controls *best = NULL;
    if (!dc_rounds(e->c->dtype, e->c->reduce))
        return call->controls.count ? call->controls.at[0] : NULL;
    for (int i = 0; i < call->controls.count; i++) {
        const dc_kit_controls *set = call->controls.at[i];
        int precision = dc_types[set->accumulator].precision;
        if (precision <= dc_types[accumulator].precision &&
            (!best || precision > dc_types[best->accumulator].precision))
            best = set;
    }
    return best;
}

static void judge_controls(exam *e, const dc_kit_controls *set) {
    for (int i = 0; set && i < set->calls.count; i++)
        if (judge(e, set->calls.at[i], DC_CONTROL))
            break;
}

static void judge_probes(exam *e) {
    dc_inquiry *inquiry = e->inquiry;
    for (int i = 0; i < e->c->calls.count; i++) {
        dc_kit_call *call = e->c->calls.at[i];
        if (call->kind == DC_CALL_ONES)
            inquiry->ones_wrong |= judge(e, call, DC_PROBE);
        if (call->kind == DC_CALL_VARIATION && judge(e, call, DC_VARIATION) &&
            !inquiry->control_clues.wrong)
            judge_controls(e, controls_for(e, call));
    }
}

static bool has_wrong_values(const dc_inquiry *inquiry) {
    return inquiry->clues.wrong || inquiry->control_clues.wrong || inquiry->structure_wrong;
}

/* The calls that only test a cause are inputs too, and a wrong output of one must not pass. */
static void judge_the_rest(exam *e) {
    int precision = dc_types[e->inquiry->c->contract.accumulator].precision;
    for (int i = 0; i < e->c->calls.count; i++) {
        const dc_kit_call *call = e->c->calls.at[i];
        for (int k = 0; k < call->controls.count && !has_wrong_values(e->inquiry); k++) {
            const dc_kit_controls *set = call->controls.at[k];
            if (dc_types[set->accumulator].precision <= precision)
                judge_controls(e, set);
        }
    }
    for (int i = 1; i < e->c->calls.count && !has_wrong_values(e->inquiry); i++)
        judge(e, e->c->calls.at[i], DC_PROBE);
}

/* Counts the outputs of a call that are wrong for an accumulator, and adds nothing to the findings.
 * With `start`, it counts only those that show one wrong start, which it sets. */
static int count_wrong(exam *e, const dc_kit_call *call, dc_dtype accumulator, uint64_t *start) {
    dc_subject subject;
    int count = 0;
    bool is_there = take_out(e, call, &subject);
    for (int i = 0; is_there && i < call->outputs.count; i++) {
        dc_repetition repetition = dc_inquiry_repetition(e->inquiry, 0, i);
        dc_witness wrong = dc_try_out(e->inquiry, &subject, accumulator, &repetition);
        if (start && i == 0)
            *start = wrong.bits;
        count += start ? dc_shows_start(e->inquiry, &wrong, *start) : wrong.output != NULL;
    }
    put_away(e, &subject);
    return count;
}

/* Whether a call's first output breaks the contract. This too adds nothing to the findings. */
static bool is_wrong(exam *e, const dc_kit_call *call) {
    dc_inquiry *inquiry = e->inquiry;
    dc_repetition first = dc_inquiry_repetition(inquiry, 0, 0);
    dc_judgement judgement = {0};
    dc_subject subject;
    if (take_out(e, call, &subject) &&
        dc_inquiry_execute(inquiry, &(dc_trial){&subject, DC_PROBE, call->label}, &first))
        dc_judge(&subject, &inquiry->c->contract, &inquiry->last.outputs, &judgement);
    put_away(e, &subject);
    return judgement.wrong;
}

/* One wrong control settles it. That they hold takes all of them. */
static void try_accumulator(exam *e, const dc_kit_controls *set) {
    dc_replies *replies = &e->inquiry->replies;
    bool all = true;
    bool hold = true;
    for (int i = 0; hold && i < set->calls.count; i++) {
        const dc_kit_call *call = set->calls.at[i];
        all &= call->outputs.count > 0;
        hold = !count_wrong(e, call, set->accumulator, NULL);
    }
    replies->tried |= all || !hold ? DC_BIT(set->accumulator) : 0;
    replies->held |= all && hold ? DC_BIT(set->accumulator) : 0;
}

static void gather_replies(exam *e) {
    const dc_contract *contract = &e->inquiry->c->contract;
    dc_replies *replies = &e->inquiry->replies;
    bool team_is_right = false;
    for (int i = 0; i < e->input->controls.count; i++) {
        const dc_kit_controls *set = e->input->controls.at[i];
        if (dc_is_narrower(set->accumulator, e->c->dtype, contract))
            try_accumulator(e, set);
    }
    for (int i = 0; i < e->c->calls.count; i++) {
        const dc_kit_call *call = e->c->calls.at[i];
        int outputs = call->outputs.count;
        if (call->kind == DC_CALL_NEUTRAL && outputs) {
            replies->start_tried = true;
            replies->starts_wrong =
                count_wrong(e, call, contract->accumulator, &replies->start) == outputs;
        }
        if ((call->kind == DC_CALL_SUBNORMAL || call->kind == DC_CALL_NORMAL) && outputs)
            replies->rules_out_flushing |= is_wrong(e, call) == (call->kind == DC_CALL_NORMAL);
        if (call->kind == DC_CALL_TEAM && outputs)
            team_is_right = !count_wrong(e, call, contract->accumulator, NULL);
        if (call->kind == DC_CALL_OUTSIDERS && outputs && team_is_right)
            replies->outsiders_count = count_wrong(e, call, contract->accumulator, NULL) == outputs;
    }
}

static int64_t count_outputs(const dc_kit_controls *set) {
    int64_t count = 0;
    for (int i = 0; set && i < set->calls.count; i++)
        count += ((dc_kit_call *)set->calls.at[i])->outputs.count;
    return count;
}

static void examine_groups(exam *e) {
    dc_inquiry *inquiry = e->inquiry;
    judge_controls(e, e->controls);
    if (e->controls)
        dc_describe_cover(inquiry, &(dc_controls){.count = e->controls->calls.count,
                                                  .needed = e->controls->needed});
    judge_probes(e);
    judge_the_rest(e);
    if (has_wrong_values(inquiry))
        gather_replies(e);
    /* A rare race may have met the input's many repetitions, and not the controls' few. */
    if (inquiry->within.difference.by_half_a_term && inquiry->decided &&
        !has_wrong_values(inquiry) && count_outputs(e->controls) < e->input->outputs.count) {
        inquiry->controls_ran = false;
        dc_inquiry_note(inquiry, "the controls have fewer outputs than the input, so they cannot "
                                 "rule out a rare lost update");
    }
    /* That warning is for outputs that cannot have controls. */
    inquiry->blind = 0;
    dc_judge_recorded(inquiry);
}

static bool is_explained(const dc_inquiry *inquiry) {
    return inquiry->error_cause.cause && inquiry->error_cause.cause != DC_CAUSE_UNKNOWN;
}

/* A probe may explain an error that is known already, but does not move it. */
static void judge_field(exam *e, dc_kit_call *call) {
    dc_inquiry *inquiry = e->inquiry;
    dc_contrast *error = &inquiry->result->contrasts[DC_ERROR_AT];
    dc_contrast known = *error;
    dc_diagnosis before = inquiry->error_cause;
    if (!judge(e, call, DC_PROBE) || !known.output)
        return;
    dc_diagnosis found = inquiry->error_cause;
    *error = known;
    inquiry->error_cause =
        is_explained(inquiry)
            ? dc_diagnosed(found.cause, "in %s (%s), %s", call->label, call->name, found.evidence)
            : before;
}

static void examine_grid(exam *e) {
    dc_inquiry *inquiry = e->inquiry;
    const dc_contrast *error = &inquiry->result->contrasts[DC_ERROR_AT];
    bool is_traced = false;
    dc_judge_recorded(inquiry);
    for (int i = 1; i < e->c->calls.count; i++) {
        dc_kit_call *call = e->c->calls.at[i];
        if (call->kind == DC_CALL_STEPS && !is_traced)
            is_traced = judge(e, call, DC_PROBE);
        if (call->kind == DC_CALL_FIELD && !(error->output && is_explained(inquiry)))
            judge_field(e, call);
    }
}

void dc_player_examine(dc_executor *self, dc_inquiry *inquiry) {
    dc_player *player = (dc_player *)self;
    const dc_kit_case *c = dc_player_case(player, inquiry->c);
    exam e = {player, inquiry, c, c->calls.at[0]};
    e.controls = controls_for(&e, e.input);
    player->examined = inquiry->c;
    if (!player->kit->op->sparse)
        (player->kit->op->on_grid ? examine_grid : examine_groups)(&e);
    dc_tell_missing(inquiry, c, e.controls);
}
