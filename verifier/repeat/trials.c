/* Repeating a control or a probe, whose outputs are judged but not counted as patterns. */
#include "verifier/causes/experiments.h"

bool dc_try_once(dc_inquiry *inquiry, const dc_trial *trial, const dc_repetition *repetition,
                 dc_trial_state *state) {
    if (!dc_inquiry_execute(inquiry, trial, repetition))
        return false;
    dc_hash hash = dc_inquiry_hash(inquiry);
    if (dc_hash_equal(hash, state->previous))
        return true;
    state->previous = hash;
    dc_judgement judgement;
    dc_inquiry_judge(inquiry, trial, repetition, &judgement);
    dc_inquiry_find_unwritten(inquiry, trial, repetition);
    /* Now, since a probe's problem is gone by the time that causes are sought. */
    if (!state->wrong && (judgement.wrong || judgement.checks[DC_CHECK_NAN].violated)) {
        state->wrong = true;
        dc_find_stale_state(inquiry, trial, repetition, hash);
        dc_find_stray_read(inquiry, trial, repetition);
    }
    return true;
}

bool dc_run_trial(dc_inquiry *inquiry, const dc_trial *trial, int64_t first, int64_t reps,
                  bool *wrong) {
    dc_trial_state state = {0};
    dc_inquiry_foretell(inquiry, trial, first, reps);
    for (int configuration = 0; configuration < inquiry->c->regimen.configurations; configuration++)
        for (int64_t index = first; index < first + reps; index++) {
            dc_repetition repetition = dc_inquiry_repetition(inquiry, configuration, index);
            if (!dc_try_once(inquiry, trial, &repetition, &state))
                break;
        }
    dc_inquiry_foretell(inquiry, trial, 0, 0);
    if (wrong && state.wrong)
        *wrong = true;
    return inquiry->ending == DC_RETURNED;
}
