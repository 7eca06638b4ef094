/* Calling the kernel, and turning what comes back into findings. */
#include "verifier/repeat/inquiry.h"

#include "verifier/causes/experiments.h"
#include "verifier/repeat/buffers.h"
#include "verifier/repeat/fields.h"

#include <detcheck/base/random.h>

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>

static void end(dc_inquiry *inquiry, dc_ending ending, const char *message) {
    if (inquiry->ending != DC_RETURNED)
        return;
    inquiry->ending = ending;
    dc_print(inquiry->result->reason, sizeof inquiry->result->reason, "%s", message);
}

bool dc_inquiry_ok(dc_inquiry *inquiry, dc_status status) {
    if (status != DC_OK)
        end(inquiry, DC_FAILED, inquiry->error.message);
    return status == DC_OK;
}

void dc_inquiry_note(dc_inquiry *inquiry, const char *format, ...) {
    char note[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
    if (!strstr(inquiry->result->notes, note))
        dc_append(inquiry->result->notes, sizeof inquiry->result->notes, "\n", "%s", note);
}

dc_repetition dc_inquiry_repetition(const dc_inquiry *inquiry, int configuration, int64_t index) {
    const dc_case *c = inquiry->c;
    int workers = inquiry->stand_ins[configuration] ? inquiry->stand_ins[configuration]
                                                    : c->regimen.workers[configuration];
    /* A user's arrays hash without the master seed, so it is mixed in here. */
    uint64_t seed = dc_random(c->source->recipe.seed, c->hash.low, (uint64_t)workers).word[0];
    return (dc_repetition){
        .index = index,
        .workers = workers,
        .model = c->site.model_count ? c->site.models[configuration % c->site.model_count] : NULL,
        .seeded =
            c->regimen.schedule == DC_BOTH ? index % 2 == 0 : c->regimen.schedule == DC_SEEDED,
        .seed = dc_random(seed, 0, (uint64_t)index).word[0],
        .runner = (int)(index % DC_RUNNERS),
        .placement = index,
        .poison = (index + index / 2) % 2 ? DC_POISON_ALL : 0,
    };
}

dc_short_text dc_configuration_text(const dc_case *c, int workers, const char *model) {
    dc_short_text text = {""};
    if (workers)
        dc_print(text.text, sizeof text.text,
                 model && c->kernel->form == DC_FORM_PLUGIN ? "%d warp%s a block"
                 : c->source->op->collective                ? "%d PE%s"
                                                            : "%d worker%s",
                 workers, dc_plural(workers));
    if (strcmp(c->site.device, "sim") == 0)
        dc_append(text.text, sizeof text.text, " of ", "the simulated %s", model);
    return text;
}

static void describe(const dc_inquiry *inquiry, const dc_trial *trial,
                     const dc_repetition *repetition, char *text, size_t size) {
    dc_short_text configuration =
        dc_configuration_text(inquiry->c, repetition->workers, repetition->model);
    dc_print(text, size, "%s", trial->label ? trial->label : "");
    if (inquiry->c->kernel->form == DC_FORM_RECORDED) {
        dc_append(text, size, ", ", "output %" PRId64, repetition->index + 1);
        return;
    }
    if (*configuration.text)
        dc_append(text, size, ", ", "%s", configuration.text);
    if (inquiry->last.seeded)
        dc_append(text, size, ", ", "schedule 0x%016" PRIx64, repetition->seed);
    else if (inquiry->c->kernel->form == DC_FORM_PLUGIN)
        dc_append(text, size, ", ", "free schedule");
    else
        dc_append(text, size, ", ", "repetition %" PRId64, repetition->index + 1);
}

dc_finding *dc_inquiry_violate(dc_inquiry *inquiry, dc_check check, const dc_trial *trial,
                               const dc_repetition *repetition) {
    dc_finding *finding = &inquiry->result->findings[check];
    if (finding->violated)
        return NULL;
    finding->violated = true;
    finding->detail[0] = '\0';
    if (repetition)
        describe(inquiry, trial, repetition, finding->seen_in, sizeof finding->seen_in);
    return finding;
}

bool dc_inquiry_execute(dc_inquiry *inquiry, const dc_trial *trial,
                        const dc_repetition *repetition) {
    dc_execution *last = &inquiry->last;
    if (inquiry->ending != DC_RETURNED)
        return false;
    *last = (dc_execution){0};
    inquiry->executor->execute(inquiry->executor, inquiry->c, &trial->subject->problem, repetition,
                               last);
    inquiry->fp_mode |= last->fp_mode;
    dc_meter_tick(&inquiry->subject->meter,
                  DC_EFFORT_OF_CALL * (double)trial->subject->problem.grid.steps);
    if (last->note)
        dc_inquiry_note(inquiry, "%s", last->note);
    if (last->launch.nodes)
        inquiry->result->launch = last->launch;
    dc_finding *finding =
        last->damage.cause ? dc_inquiry_violate(inquiry, DC_CHECK_MEMORY, trial, repetition) : NULL;
    if (finding) {
        dc_print(finding->detail, sizeof finding->detail, "%s", last->damage.evidence);
        finding->diagnosis.cause = last->damage.cause;
    }
    if (last->ending == DC_MISSHAPEN &&
        (finding = dc_inquiry_violate(inquiry, DC_CHECK_EXACT, trial, repetition))) {
        dc_print(finding->detail, sizeof finding->detail, "%s", last->message);
        finding->diagnosis.cause = DC_CAUSE_STRUCTURE;
    }
    if (last->ending == DC_MISSHAPEN) {
        end(inquiry, last->ending, "an output has the wrong shape");
    } else if (last->ending == DC_REFUSED) {
        inquiry->control_refused |= trial->role == DC_CONTROL;
        dc_inquiry_note(inquiry, "the kernel refused %s: %s",
                        trial->role == DC_OWN_INPUT ? "a worker count" : "a control or probe",
                        last->message);
    } else if (last->ending != DC_RETURNED) {
        char where[240];
        describe(inquiry, trial, repetition, where, sizeof where);
        dc_append(last->message, sizeof last->message, " ", "(%s)", where);
        end(inquiry, last->ending, last->message);
    }
    return last->ending == DC_RETURNED;
}

void dc_inquiry_finish(dc_inquiry *inquiry, bool tainted) {
    dc_execution execution = {0};
    if (inquiry->executor->finish)
        inquiry->executor->finish(inquiry->executor, inquiry->c, tainted, &execution);
    inquiry->fp_mode |= execution.fp_mode;
    if (execution.ending != DC_RETURNED)
        end(inquiry, execution.ending, execution.message);
}

dc_contract dc_inquiry_contract(const dc_inquiry *inquiry, dc_role role) {
    dc_contract contract = inquiry->c->contract;
    contract.of_control = role == DC_CONTROL;
    if (role == DC_CONTROL || role == DC_PROBE)
        contract.max_ulp = INFINITY;
    return contract;
}

static const char *elements_of(const dc_trial *trial) {
    return trial->subject->problem.op->on_grid ? "cells" : "elements";
}

static void add_violation(dc_inquiry *inquiry, dc_check check, const dc_tally *tally,
                          const dc_trial *trial, const dc_repetition *repetition) {
    dc_finding *finding = dc_inquiry_violate(inquiry, check, trial, repetition);
    if (!finding)
        return;
    int64_t elements = trial->subject->problem.groups.count;
    finding->witness = tally->worst;
    dc_print(finding->detail, sizeof finding->detail, "%s", tally->why);
    if (elements > 1 && strcmp(tally->worst.output, "count") != 0)
        dc_append(finding->detail, sizeof finding->detail, " ", "(%" PRId64 " of %" PRId64 " %s)",
                  tally->violated, elements, elements_of(trial));
    const dc_grid *grid = &trial->subject->problem.grid;
    if (grid->rank > 1)
        dc_append(finding->detail, sizeof finding->detail, ", ", "as at [%s]",
                  dc_point_text(grid, dc_grid_point(grid, tally->worst.index)).text);
}

static void add_tally(dc_inquiry *inquiry, dc_check check, const dc_tally *tally,
                      const dc_trial *trial, const dc_repetition *repetition) {
    dc_finding *finding = &inquiry->result->findings[check];
    if (tally->violated)
        add_violation(inquiry, check, tally, trial, repetition);
    if (trial->role == DC_PROBE)
        return;
    finding->held |= tally->held > 0;
    if (tally->undecided && !finding->violated && !finding->undecided) {
        finding->undecided = true;
        dc_print(finding->detail, sizeof finding->detail, "%s (%" PRId64 " of %" PRId64 " %s)",
                 tally->why, tally->undecided, trial->subject->problem.groups.count,
                 elements_of(trial));
    }
}

/* Whatever is wrong with a control counts against `exact` alone. */
static void add_control(dc_inquiry *inquiry, const dc_judgement *judgement, const dc_trial *trial,
                        const dc_repetition *repetition) {
    const dc_tally *exact = &judgement->checks[DC_CHECK_EXACT];
    const dc_tally *accuracy = &judgement->checks[DC_CHECK_ACCURACY];
    if (exact->violated || accuracy->violated)
        add_violation(inquiry, DC_CHECK_EXACT, exact->violated ? exact : accuracy, trial,
                      repetition);
    if (judgement->decided || !judgement->elements)
        inquiry->controls_ran = inquiry->result->findings[DC_CHECK_EXACT].held = true;
}

static void remember_nan(char *text, size_t size, const dc_witness *witness,
                         const dc_trial *trial) {
    if (witness->output && !*text)
        dc_print(text, size, "out[%" PRId64 "] of %s", witness->index,
                 trial->label ? trial->label : "the input");
}

static void add_nan_behaviour(dc_inquiry *inquiry, const dc_judgement *judgement,
                              const dc_trial *trial, const dc_repetition *repetition) {
    remember_nan(inquiry->nan_propagated, sizeof inquiry->nan_propagated, &judgement->propagated,
                 trial);
    remember_nan(inquiry->nan_ignored, sizeof inquiry->nan_ignored, &judgement->ignored, trial);
    inquiry->nan_seen |= judgement->nan_seen;
    if (trial->subject->problem.op->on_grid || !(inquiry->nan_seen & DC_PROPAGATED) ||
        !(inquiry->nan_seen & DC_IGNORED))
        return;
    dc_finding *finding = dc_inquiry_violate(inquiry, DC_CHECK_NAN, trial, repetition);
    if (finding) {
        finding->witness = judgement->ignored.output ? judgement->ignored : judgement->propagated;
        dc_print(finding->detail, sizeof finding->detail,
                 "a NaN was propagated to %s, but ignored in %s", inquiry->nan_propagated,
                 inquiry->nan_ignored);
    }
}

void dc_inquiry_judge(dc_inquiry *inquiry, const dc_trial *trial, const dc_repetition *repetition,
                      dc_judgement *judgement) {
    dc_contract contract = dc_inquiry_contract(inquiry, trial->role);
    const dc_arrays *outputs = &inquiry->last.outputs;
    dc_judge_and_plot(trial->subject, &contract, outputs, judgement,
                      trial->role == DC_OWN_INPUT ? &inquiry->result->curves : NULL);
    inquiry->structure_wrong |= judgement->structure_wrong;
    if (trial->subject->problem.op->opaque)
        return;
    if (trial->subject->problem.op->on_grid)
        dc_note_field(inquiry, trial, repetition, judgement);
    else if (judgement->wrong)
        dc_clues_gather(trial->role == DC_CONTROL ? &inquiry->control_clues : &inquiry->clues,
                        trial->subject, &contract, &outputs->items[0]);
    if (trial->role == DC_CONTROL) {
        add_control(inquiry, judgement, trial, repetition);
        return;
    }
    for (dc_check check = 0; check < (dc_check)DC_CHECKS; check++)
        if (trial->role != DC_PROBE || check != DC_CHECK_ZEROS)
            add_tally(inquiry, check, &judgement->checks[check], trial, repetition);
    add_nan_behaviour(inquiry, judgement, trial, repetition);
    dc_judge_collective(inquiry, trial, repetition, judgement);
}

/* Whether an element holds poison in place of its right value. */
static bool is_suspect(const dc_subject *subject, const dc_array *output, int64_t index,
                       const dc_repetition *repetition) {
    uint64_t poison = dc_output_poison(output->dtype, repetition);
    if (subject->problem.op->opaque)
        return dc_get(output, index) == poison;
    return dc_get(output, index) == poison && index < subject->problem.groups.count &&
           dc_subject_answer(subject, output->name, index, DC_NAN_PROPAGATE) != poison;
}

static bool holds_poison(const dc_subject *subject, const dc_arrays *outputs,
                         const dc_repetition *repetition) {
    for (int o = 0; o < outputs->count; o++) {
        const dc_array *output = &outputs->items[o];
        uint64_t poison = dc_output_poison(output->dtype, repetition);
        for (int64_t i = 0; i < output->count; i++)
            if (dc_get(output, i) == poison && is_suspect(subject, output, i, repetition))
                return true;
    }
    return false;
}

static void report_unwritten(dc_inquiry *inquiry, const dc_trial *trial, const dc_array *before,
                             const dc_array *after, const dc_repetition pair[2]) {
    int64_t unwritten = 0;
    int64_t first = 0;
    for (int64_t i = 0; i < before->count && i < after->count; i++)
        if (is_suspect(trial->subject, before, i, &pair[0]) &&
            dc_get(after, i) == dc_output_poison(after->dtype, &pair[1]))
            first = unwritten++ ? first : i;
    dc_finding *finding =
        unwritten ? dc_inquiry_violate(inquiry, DC_CHECK_MEMORY, trial, &pair[0]) : NULL;
    if (!finding)
        return;
    finding->witness = dc_witness_of(trial->subject, &inquiry->c->contract, before, first);
    finding->diagnosis.cause = DC_CAUSE_UNWRITTEN_OUTPUT;
    dc_print(finding->detail, sizeof finding->detail,
             "%" PRId64 " of %" PRId64 " elements of %s kept each of two poisons", unwritten,
             before->count, before->name);
}

bool dc_inquiry_find_unwritten(dc_inquiry *inquiry, const dc_trial *trial,
                               const dc_repetition *repetition) {
    if (!inquiry->executor->guards || inquiry->result->findings[DC_CHECK_MEMORY].violated ||
        !holds_poison(trial->subject, &inquiry->last.outputs, repetition))
        return true;
    dc_arrays before = {0};
    dc_repetition pair[2] = {*repetition, *repetition};
    pair[1].poison ^= DC_POISON_OUTPUTS;
    if (dc_inquiry_ok(inquiry, dc_arrays_copy(&before, &inquiry->last.outputs, &inquiry->error)) &&
        dc_inquiry_execute(inquiry, trial, &pair[1]))
        for (int o = 0; o < before.count; o++)
            report_unwritten(inquiry, trial, &before.items[o], &inquiry->last.outputs.items[o],
                             pair);
    dc_arrays_free(&before);
    return inquiry->ending == DC_RETURNED;
}

bool dc_try_once(dc_inquiry *inquiry, const dc_trial *trial, const dc_repetition *repetition,
                 dc_trial_state *state) {
    if (!dc_inquiry_execute(inquiry, trial, repetition))
        return false;
    dc_hash hash = dc_hash_arrays((dc_hash){0}, &inquiry->last.outputs, true);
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
    for (int configuration = 0; configuration < inquiry->c->regimen.configurations; configuration++)
        for (int64_t index = first; index < first + reps; index++) {
            dc_repetition repetition = dc_inquiry_repetition(inquiry, configuration, index);
            if (!dc_try_once(inquiry, trial, &repetition, &state))
                break;
        }
    if (wrong && state.wrong)
        *wrong = true;
    return inquiry->ending == DC_RETURNED;
}
