/* The state that the stages of checking one case share. */
#ifndef DC_VERIFIER_REPEAT_INQUIRY_H
#define DC_VERIFIER_REPEAT_INQUIRY_H

#include "verifier/causes/clues.h"
#include "verifier/repeat/result.h"

/* Two repetitions of the case's own input that gave different bits. */
typedef struct dc_variation {
    bool seen;
    dc_repetition first, second;
    dc_difference difference;
} dc_variation;

/* What recorded outputs reply to the experiments that would take a rerun. */
typedef struct dc_replies {
    bool start_tried, starts_wrong;
    uint64_t start;
    uint32_t tried, held; /* sets of narrow accumulators, by their controls */
    bool outsiders_count, rules_out_flushing;
} dc_replies;

typedef struct dc_inquiry {
    const dc_case *c;
    const dc_subject *subject;
    dc_executor *executor;
    dc_result *result;
    struct dc_exhibit *exhibits; /* one for each fault, or NULL if none are kept */
    dc_error error;

    int stand_ins[DC_MAX_CONFIGURATIONS]; /* for worker counts that the kernel refused, or 0 */

    dc_execution last;
    dc_ending ending; /* any but DC_RETURNED ends the case */
    unsigned fp_mode;

    dc_arrays reference; /* the first output of the case's own input */
    dc_repetition reference_repetition;
    bool decided; /* some value in it could be judged */
    int64_t blind;
    dc_variation within;  /* one configuration */
    dc_variation between; /* two configurations */

    unsigned nan_seen;
    char nan_propagated[120];
    char nan_ignored[120];
    const char *pes_differ; /* in what way, if the values alone say */

    bool structure_wrong;
    bool own_input_wrong;
    dc_repetition wrong_repetition; /* the first such */
    bool ones_wrong;
    bool controls_ran;
    bool control_refused;
    bool batches_open; /* they were asked for, and could not be compared */
    dc_clues clues;
    dc_clues control_clues;
    dc_replies replies;

    /* On a grid: of the result's contrasts, and of the case's own input. */
    dc_diagnosis error_cause, variation_cause;
    double carried_bound;
    bool limit_open;
} dc_inquiry;

/* The problems of a case. */
typedef enum dc_role {
    DC_OWN_INPUT,
    DC_VARIATION, /* a generator's probe, held to the whole contract */
    DC_PROBE,     /* one of detcheck's, which counts only by what it violates */
    DC_CONTROL
} dc_role;

typedef struct dc_trial {
    const dc_subject *subject;
    dc_role role;
    const char *label;
} dc_trial;

/* The functions that return bool return whether the case goes on. */

/* Ends the case in an error if `status` is a failure, whose message is in `inquiry->error`. */
bool dc_inquiry_ok(dc_inquiry *inquiry, dc_status status);

/* Repetition `index` of a configuration. Its factors cycle with different periods. */
dc_repetition dc_inquiry_repetition(const dc_inquiry *inquiry, int configuration, int64_t index);

/* "3 workers", "3 PEs", or "3 warps a block of the simulated a100". It can be empty. */
dc_short_text dc_configuration_text(const dc_case *c, int workers, const char *model);

/* Runs the kernel, leaving its outputs in `inquiry->last`. Also returns false, without ending the
 * case, if the kernel refuses the problem or the worker count. */
bool dc_inquiry_execute(dc_inquiry *inquiry, const dc_trial *trial,
                        const dc_repetition *repetition);

/* The pattern of those outputs. */
static inline dc_hash dc_inquiry_hash(const dc_inquiry *inquiry) {
    return dc_hash_arrays((dc_hash){0}, &inquiry->last.outputs, true);
}

/* Tells the executor what calls come next. They must be followed by this with no `reps`. */
void dc_inquiry_foretell(dc_inquiry *inquiry, const dc_trial *trial, int64_t first, int64_t reps);

/* Lets the executor end the case, and takes note of a crash or a changed mode on the way. */
void dc_inquiry_finish(dc_inquiry *inquiry, bool tainted);

/* The contract that a trial is held to. */
dc_contract dc_inquiry_contract(const dc_inquiry *inquiry, dc_role role);

/* Judges the last outputs and adds what they show to the findings. */
void dc_inquiry_judge(dc_inquiry *inquiry, const dc_trial *trial, const dc_repetition *repetition,
                      dc_judgement *judgement);

/* Ends the case in an error unless MPFR confirms the exact result of a witness, if there is one. */
void dc_inquiry_audit(dc_inquiry *inquiry, const dc_subject *subject, const dc_witness *witness);

/* The part of that which compares PEs. */
void dc_judge_collective(dc_inquiry *inquiry, const dc_trial *trial,
                         const dc_repetition *repetition, const dc_judgement *judgement);

/* If the last outputs hold poison, tries the other poison. The last outputs are then gone. */
bool dc_inquiry_find_unwritten(dc_inquiry *inquiry, const dc_trial *trial,
                               const dc_repetition *repetition);

/* Marks a check violated. Returns its finding, to describe, if this is the first violation, and
 * otherwise NULL. */
dc_finding *dc_inquiry_violate(dc_inquiry *inquiry, dc_check check, const dc_trial *trial,
                               const dc_repetition *repetition);

void dc_inquiry_note(dc_inquiry *inquiry, const char *format, ...) DC_PRINTF(2);

static inline dc_trial dc_own_trial(const dc_inquiry *inquiry) {
    return (dc_trial){inquiry->subject, DC_OWN_INPUT, NULL};
}

/* The stages, in their order. */
bool dc_take_census(dc_inquiry *inquiry);
bool dc_run_controls(dc_inquiry *inquiry);
bool dc_run_probes(dc_inquiry *inquiry);
bool dc_check_batches(dc_inquiry *inquiry);
bool dc_check_invariance(dc_inquiry *inquiry);
bool dc_probe_subnormals(dc_inquiry *inquiry);
void dc_find_causes(dc_inquiry *inquiry);
void dc_give_verdict(dc_inquiry *inquiry);

/* The stages after the census, for recorded outputs. */
void dc_judge_recorded(dc_inquiry *inquiry);

/* Adds to what `invariant` held for, as in "the same bits WHAT". */
void dc_invariant_held(dc_inquiry *inquiry, const char *what);

/* Starts zeroed. */
typedef struct dc_trial_state {
    dc_hash previous;
    bool wrong;
} dc_trial_state;

/* Runs a trial, and judges the output unless it is the previous one. Returns as dc_inquiry_execute.
 */
bool dc_try_once(dc_inquiry *inquiry, const dc_trial *trial, const dc_repetition *repetition,
                 dc_trial_state *state);

/* Runs a trial `reps` times in each configuration, from repetition `first`, and judges each
 * output that differs from the one before. Sets `*wrong` if one has a wrong value. */
bool dc_run_trial(dc_inquiry *inquiry, const dc_trial *trial, int64_t first, int64_t reps,
                  bool *wrong);

#endif
