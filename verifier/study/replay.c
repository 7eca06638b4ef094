#include "verifier/study/replay.h"

/* Reruns in search of a stored pattern, where no order can be forced. */
enum { MOST_TRIES = 20, MOST_FREE_PATTERNS = 8, MOST_SEEDS_SEARCHED = 1 << 20 };

/* An executor tells models apart by the addresses of their names. */
static dc_repetition repetition_of(const dc_study *study, const dc_stored_pattern *pattern) {
    const dc_site *site = &study->c->site;
    dc_repetition repetition = dc_study_repetition(study, 0, pattern->repetition);
    repetition.seed = pattern->seed;
    repetition.workers = pattern->workers;
    repetition.seeded = pattern->seeded;
    for (int i = 0; pattern->model && i < site->model_count; i++)
        if (strcmp(site->models[i], pattern->model) == 0)
            repetition.model = site->models[i];
    return repetition;
}

static void judge(const dc_study *study, const dc_replaying *replay, dc_take *take) {
    const dc_arrays *outputs = &study->last.outputs;
    const dc_stored_pattern *second = replay->patterns.count > 1 ? replay->patterns.at[1] : NULL;
    dc_judgement judgement;
    if (study->given)
        return;
    dc_judge(&study->own, &study->c->contract, outputs, &judgement);
    take->element = judgement.worst[0];
    if (second && second->element >= 0 && second->element < outputs->items->count &&
        (study->own.problem.op->opaque || second->element < study->own.problem.groups.count))
        take->element =
            dc_witness_of(&study->own, &study->c->contract, outputs->items, second->element);
    for (dc_check check = 0; check < (dc_check)DC_CHECKS; check++)
        if (judgement.checks[check].violated && dc_requires(&study->c->contract, check) &&
            !take->wrong) {
            take->wrong = true;
            take->element = judgement.checks[check].worst;
        }
}

static dc_status play(dc_study *study, dc_replaying *replay, dc_take take, dc_error *error) {
    const dc_execution *last = &study->last;
    bool returned = dc_study_call(study, &study->own.problem, &take.repetition);
    if (last->ending == DC_FAILED || last->ending == DC_REFUSED)
        return DC_CANNOT(error, "case %s could not run: %s", study->c->id, last->message);
    take.forced = last->seeded;
    if (!returned || last->damage.cause) {
        take.ending = dc_pool_print(replay->pool, "%s",
                                    last->damage.cause ? last->damage.evidence : last->message);
        take.wrong = true;
    }
    if (returned) {
        take.hash = dc_hash_hex(dc_study_hash(study));
        judge(study, replay, &take);
    }
    for (int i = 0; returned && i < replay->patterns.count; i++)
        if (strcmp(((dc_stored_pattern *)replay->patterns.at[i])->hash, take.hash.text) == 0)
            take.got = replay->patterns.at[i];
    if (returned && !replay->takes.count)
        DC_TRY(dc_arrays_copy(&replay->first, &last->outputs, error));
    return dc_items_add(replay->pool, &replay->takes,
                        dc_pool_copy(replay->pool, &take, sizeof take), error);
}

/* A seed that the run did not use gets the most workers, among whom an order matters most. */
static dc_take take_for_seed(const dc_study *study, const dc_replaying *replay) {
    const dc_regimen *regimen = &study->c->regimen;
    int widest = 0;
    for (int i = 0; i < replay->patterns.count; i++) {
        const dc_stored_pattern *pattern = replay->patterns.at[i];
        if (pattern->seed == *replay->seed)
            return (dc_take){repetition_of(study, pattern), pattern};
    }
    for (int i = 0; i < regimen->configurations; i++) {
        for (int64_t index = 0; index < regimen->reps && index < MOST_SEEDS_SEARCHED; index++)
            if (dc_study_repetition(study, i, index).seed == *replay->seed)
                return (dc_take){dc_study_repetition(study, i, index)};
        widest = regimen->workers[i] > regimen->workers[widest] ? i : widest;
    }
    return (dc_take){dc_study_repetition(study, widest, 0)};
}

static const dc_take *last_take(const dc_replaying *replay) {
    return replay->takes.at[replay->takes.count - 1];
}

static dc_status play_seed(dc_study *study, dc_replaying *replay, dc_error *error) {
    dc_take take = take_for_seed(study, replay);
    bool is_other = replay->workers && replay->workers != take.repetition.workers;
    take.wanted = is_other || !take.wanted || !take.wanted->seeded ? NULL : take.wanted;
    take.repetition.workers = replay->workers ? replay->workers : take.repetition.workers;
    take.repetition.seed = *replay->seed;
    take.repetition.seeded = true;
    DC_TRY(play(study, replay, take, error));
    replay->verdict = take.wanted && last_take(replay)->got != take.wanted ? DC_BROKEN : DC_OK;
    return DC_OK;
}

/* A pattern may follow the workers or the addresses, so the first few get those that they had. */
static dc_status play_free(dc_study *study, dc_replaying *replay,
                           const dc_stored_pattern *commonest, dc_error *error) {
    double deadline = study->deadline;
    int next = 0;
    replay->verdict = DC_BROKEN;
    for (int i = 0; i < MOST_TRIES && (!i || !dc_study_is_late(study)); i++) {
        next += next < replay->patterns.count && replay->patterns.at[next] == commonest;
        bool has_other = i && i < MOST_FREE_PATTERNS && next < replay->patterns.count;
        if (!has_other && replay->verdict == DC_OK)
            break;
        const dc_stored_pattern *pattern = has_other ? replay->patterns.at[next++] : commonest;
        study->deadline = 0;
        DC_TRY(play(study, replay, (dc_take){repetition_of(study, pattern)}, error));
        replay->verdict = last_take(replay)->got ? DC_OK : replay->verdict;
        study->deadline = deadline;
    }
    return DC_OK;
}

static dc_status play_patterns(dc_study *study, dc_replaying *replay, dc_error *error) {
    const dc_stored_pattern *commonest = NULL;
    double deadline = study->deadline;
    for (int i = 0; i < replay->patterns.count; i++) {
        const dc_stored_pattern *pattern = replay->patterns.at[i];
        study->deadline = replay->takes.count ? deadline : 0;
        replay->unforced += !pattern->seeded;
        if (!pattern->seeded) {
            commonest = commonest && commonest->count >= pattern->count ? commonest : pattern;
        } else if (dc_study_is_late(study)) {
            replay->left++;
        } else {
            study->deadline = 0;
            DC_TRY(play(study, replay, (dc_take){repetition_of(study, pattern), pattern}, error));
            replay->verdict = last_take(replay)->got == pattern ? replay->verdict : DC_BROKEN;
        }
    }
    return replay->takes.count || !commonest ? DC_OK : play_free(study, replay, commonest, error);
}

/* The patterns are of the case's own input, and a failure may lie in a control or a probe. */
static bool needs_recheck(const dc_replaying *replay) {
    const dc_stored_case *stored = replay->stored;
    bool shown = replay->patterns.count > 1 &&
                 dc_in_list("repeatable,invariant", stored->check ? stored->check : "");
    for (int i = 0; i < replay->takes.count; i++)
        shown |= ((dc_take *)replay->takes.at[i])->wrong;
    return !replay->takes.count || (!shown && dc_in_list("fail,xfail", stored->verdict));
}

dc_status dc_replay_case(dc_study *study, dc_replaying *replay, dc_error *error) {
    const char *cause = replay->stored->cause;
    if (replay->seed) {
        study->deadline = 0;
        return play_seed(study, replay, error);
    }
    DC_TRY(play_patterns(study, replay, error));
    if (!needs_recheck(replay))
        return DC_OK;
    DC_TRY(dc_study_check(study, error));
    replay->rechecked = true;
    if (strcmp(dc_cause_names[study->result.diagnosis.cause], cause ? cause : "") != 0)
        replay->verdict = DC_BROKEN;
    return DC_OK;
}
