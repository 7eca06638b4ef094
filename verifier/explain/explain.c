/* Which experiments a fault gets, and which cause they leave. */
#include "verifier/base/clock.h"
#include "verifier/explain/lab.h"

#include <ctype.h>
#include <math.h>

/* The budget over the allowance of one experiment. */
enum { SHARES = 30 };

static void relay(dc_executor *self, const dc_case *c, const dc_problem *problem,
                  const dc_repetition *repetition, dc_execution *execution) {
    (void)c;
    dc_lab *lab = (dc_lab *)self;
    dc_lab_call(lab, problem, repetition);
    *execution = lab->study->last;
}

static dc_symptom symptom_of(const dc_study *study) {
    const dc_exhibit *exhibit = study->exhibit;
    if (study->fault == DC_FAULT_DEATH)
        return DC_DIES;
    if (study->result.diagnosis.cause == DC_CAUSE_PE_DISAGREEMENT ||
        study->fault == DC_CHECK_AGREEMENT)
        return DC_PES_DIFFER;
    if (study->fault != DC_CHECK_REPEATABLE && study->fault != DC_CHECK_INVARIANT)
        return DC_WRONG_OUTPUT;
    if (!exhibit->paired)
        return study->fault == DC_CHECK_INVARIANT ? DC_UNEVEN : DC_VARIES;
    return exhibit->other.workers == exhibit->repetition.workers &&
                   exhibit->other.model == exhibit->repetition.model
               ? DC_VARIES
               : DC_TWO_WAYS;
}

/* Where no call has shown one: the finding's, if it is of this exhibit, or else the longest. */
static void choose_group(dc_lab *lab) {
    const dc_problem *problem = lab->problem;
    const dc_witness *witness =
        lab->symptom == DC_DIES ? NULL : &lab->study->result.findings[lab->study->fault].witness;
    bool wants_longest = dc_lab_compares(lab);
    if (lab->group >= 0 || !dc_has_groups(lab->subject))
        return;
    if (witness && witness->output && strcmp(witness->output, "count") != 0 &&
        witness->index < problem->groups.count &&
        !(wants_longest &&
          (lab->suspect == DC_CAUSE_REORDERING || lab->suspect == DC_CAUSE_WORKER_COUNT))) {
        lab->group = witness->index;
        lab->bits = witness->bits;
        return;
    }
    for (int64_t g = 0; g < problem->groups.count; g++)
        if (lab->group < 0 || dc_group_terms(problem, g) > dc_group_terms(problem, lab->group))
            lab->group = g;
}

/* Each of these leaves the later ones nothing to explain. */
static void examine_values(dc_lab *lab) {
    static void (*const experiments[])(dc_lab *) = {dc_try_subnormals,    dc_try_signedness,
                                                    dc_try_integer_width, dc_try_fixed_point,
                                                    dc_try_precision,     dc_try_rounding};
    bool has_wrong_value = lab->group >= 0;
    choose_group(lab);
    if (lab->group < 0 || dc_has_grounds(lab))
        return;
    dc_try_outsiders(lab);
    if (has_wrong_value && !dc_has_grounds(lab) && lab->suspect != DC_CAUSE_SIGNED_ZERO)
        dc_try_neutral_terms(lab);
    if (lab->suspect == DC_CAUSE_EMPTY_SEGMENT || !dc_group_terms(lab->problem, lab->group))
        dc_try_without_empty_groups(lab);
    if (dc_has_grounds(lab) || lab->has_stray)
        return;
    dc_try_specials(lab);
    dc_try_zeros(lab);
    for (int i = 0; has_wrong_value && i < DC_COUNT(experiments) && !dc_has_grounds(lab); i++)
        experiments[i](lab);
    if (lab->suspect == DC_CAUSE_ROUNDING && !dc_has_grounds(lab))
        dc_try_controls(lab);
    if (has_wrong_value && !dc_has_grounds(lab))
        dc_weigh_terms(lab);
}

static void examine_call(dc_lab *lab) {
    const dc_operation *op = lab->problem->op;
    dc_try_again(lab);
    if (lab->symptom == DC_WRONG_OUTPUT && !lab->primed)
        dc_try_poisons(lab);
    if (op->on_grid && lab->symptom == DC_WRONG_OUTPUT && lab->study->fault != DC_CHECK_MEMORY) {
        dc_try_partitions(lab);
        dc_try_fields(lab);
        return;
    }
    dc_try_one_worker(lab);
    if (op->sparse)
        dc_try_ordinary_entries(lab);
    if (!dc_has_groups(lab->subject))
        return;
    if (lab->symptom == DC_DIES || lab->study->fault == DC_CHECK_MEMORY)
        dc_try_without_empty_groups(lab);
    else if (lab->symptom == DC_WRONG_OUTPUT)
        examine_values(lab);
    choose_group(lab);
    if (lab->symptom == DC_PES_DIFFER && lab->group >= 0) {
        dc_try_specials(lab);
        dc_try_controls(lab);
    }
    /* The shortest group that rounds wrongly says more about its values than about the kernel. */
    if ((!lab->grounds[DC_CAUSE_NARROW_ACCUMULATOR] || lab->telling) &&
        !lab->grounds[DC_CAUSE_ROUNDING] && !lab->grounds[DC_CAUSE_EMPTY_SEGMENT] &&
        !lab->grounds[DC_CAUSE_SIGNED_ZERO])
        dc_find_onset(lab);
}

static void examine_difference(dc_lab *lab) {
    if (lab->symptom == DC_TWO_WAYS) {
        dc_try_worker_counts(lab);
    } else {
        dc_try_factors(lab);
        dc_try_one_worker(lab);
    }
    choose_group(lab);
    if (lab->problem->op->on_grid) {
        dc_try_exact_products(lab);
    } else if (lab->problem->op->opaque && lab->symptom == DC_VARIES && !lab->study->given) {
        dc_try_integers(lab);
    } else if (lab->group >= 0) {
        if (lab->suspect == DC_CAUSE_NAN_POLICY)
            dc_try_specials(lab);
        dc_try_zeros(lab);
        dc_try_controls(lab);
        dc_find_onset(lab);
    }
}

static void examine(dc_lab *lab) {
    if (dc_lab_compares(lab)) {
        examine_difference(lab);
    } else if (lab->symptom != DC_UNEVEN) {
        examine_call(lab);
    } else {
        choose_group(lab);
        if (lab->group >= 0 && !lab->problem->op->collective)
            dc_try_batch_sizes(lab);
        if (lab->group >= 0)
            dc_try_positions(lab);
    }
}

/* Where several are supported, an earlier one accounts for what speaks for the later ones. */
static dc_cause settle(const dc_lab *lab) {
    static const dc_cause by_reach[] = {DC_CAUSE_UNWRITTEN_OUTPUT, DC_CAUSE_UNWRITTEN_WORKSPACE,
                                        DC_CAUSE_OUT_OF_BOUNDS,    DC_CAUSE_WRONG_IDENTITY,
                                        DC_CAUSE_EMPTY_SEGMENT,    DC_CAUSE_SIGNEDNESS,
                                        DC_CAUSE_STRUCTURE,        DC_CAUSE_LOST_UPDATE,
                                        DC_CAUSE_DOUBLE_COUNT,     DC_CAUSE_SUBNORMAL_FLUSH,
                                        DC_CAUSE_NAN_POLICY,       DC_CAUSE_IN_PLACE,
                                        DC_CAUSE_WRONG_WEIGHT,     DC_CAUSE_HALO,
                                        DC_CAUSE_BOUNDARY,         DC_CAUSE_NARROW_ACCUMULATOR,
                                        DC_CAUSE_ROUNDING,         DC_CAUSE_FMA_CONTRACTION,
                                        DC_CAUSE_ALIGNMENT,        DC_CAUSE_PROCESS,
                                        DC_CAUSE_WORKER_COUNT,     DC_CAUSE_BATCH_SIZE,
                                        DC_CAUSE_POSITION,         DC_CAUSE_SIGNED_ZERO,
                                        DC_CAUSE_REORDERING};
    bool is_general = lab->suspect == DC_CAUSE_WORKER_COUNT || lab->suspect == DC_CAUSE_REORDERING;
    if (lab->grounds[lab->suspect] && !is_general)
        return lab->suspect;
    /* Flushing in one configuration also makes two of them differ. */
    if (lab->symptom == DC_TWO_WAYS && lab->suspect == DC_CAUSE_SUBNORMAL_FLUSH)
        return lab->suspect;
    for (int i = 0; i < DC_COUNT(by_reach); i++)
        if (lab->grounds[by_reach[i]])
            return by_reach[i];
    return lab->refuted[lab->suspect] ? DC_CAUSE_UNKNOWN : lab->suspect;
}

static void sum_up(dc_lab *lab) {
    const dc_result *result = &lab->study->result;
    dc_diagnosis *diagnosis = &lab->explanation->diagnosis;
    dc_cause cause = settle(lab);
    const char *evidence = *result->diagnosis.evidence ? result->diagnosis.evidence
                           : lab->symptom == DC_DIES   ? result->reason
                                                       : result->findings[lab->study->fault].detail;
    lab->explanation->tested = lab->grounds[cause];
    if (lab->grounds[cause])
        *diagnosis = dc_diagnosed(cause, "%s", lab->grounds[cause]);
    else if (cause != lab->suspect)
        *diagnosis = dc_diagnosed(cause,
                                  "The run's evidence pointed to %s, but an experiment rules that "
                                  "out, and none supports another cause.",
                                  dc_cause_names[lab->suspect]);
    else
        *diagnosis = dc_diagnosed(
            cause, "%c%s.%s", toupper(*evidence), evidence + (*evidence != '\0'),
            cause == DC_CAUSE_UNKNOWN
                ? ""
                : " That is the evidence of the check itself, to which no experiment adds.");
    if (*lab->remarks)
        dc_append(diagnosis->evidence, sizeof diagnosis->evidence, " ", "%s", lab->remarks);
}

/* A NaN that splits the PEs breaks two checks, and only one of them keeps the split itself. */
static dc_status choose_exhibit(dc_lab *lab, dc_error *error) {
    dc_study *study = lab->study;
    dc_exhibit *split = &study->exhibits[DC_CHECK_AGREEMENT];
    lab->exhibit = lab->symptom == DC_PES_DIFFER && split->kept ? split : study->exhibit;
    lab->subject = lab->inquiry.subject = &lab->exhibit->subject;
    lab->problem = &lab->subject->problem;
    lab->repetition = lab->inquiry.reference_repetition = lab->exhibit->repetition;
    lab->contract = dc_inquiry_contract(&lab->inquiry, lab->exhibit->role);
    return lab->exhibit == study->exhibit
               ? DC_OK
               : dc_subject_solve(&split->subject, study->registry->oracle, error);
}

dc_status dc_run_experiments(dc_study *study, double seconds, dc_explanation *explanation,
                             dc_rivals *rivals, dc_error *error) {
    dc_result scratch;
    dc_executor *executor;
    dc_result_start(&scratch);
    DC_TRY(dc_study_executor(study, study->c, &executor, error));
    dc_lab lab = {.relay = {.rerunnable = true, .guards = executor->guards, .execute = relay},
                  .inquiry = {.c = study->c,
                              .executor = &lab.relay,
                              .result = &scratch,
                              .error = {"out of memory"}},
                  .study = study,
                  .explanation = explanation,
                  .rivals = rivals,
                  .allowance = seconds / SHARES,
                  .symptom = symptom_of(study),
                  .suspect = study->result.diagnosis.cause,
                  .group = -1,
                  .anchor = -1};
    DC_TRY(choose_exhibit(&lab, error));
    study->deadline = dc_now() + seconds;
    study->timeout = lab.suspect == DC_CAUSE_HANG
                         ? fmin(study->c->regimen.timeout, fmax(lab.allowance / 2, 1))
                         : 0;
    examine(&lab);
    sum_up(&lab);
    dc_cause cause = explanation->diagnosis.cause;
    if (cause == DC_CAUSE_LOST_UPDATE || cause == DC_CAUSE_DOUBLE_COUNT ||
        cause == DC_CAUSE_NEVER_WRITTEN || (cause == DC_CAUSE_UNKNOWN && !study->given))
        dc_seek_rivals(&lab);

    return explanation->incomplete ? DC_CANNOT(error, "%s", lab.inquiry.error.message) : DC_OK;
}
