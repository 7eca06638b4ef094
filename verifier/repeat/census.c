/* The repetition loop: hashes each output of the case's own input, and judges the new patterns. */
#include "verifier/base/index.h"
#include "verifier/causes/experiments.h"
#include "verifier/repeat/fields.h"

#include <math.h>
#include <stdlib.h>

/* Outputs beyond these sizes are stored as their hash, histogram and kept elements alone. */
enum { STORED_BYTES_PER_PATTERN = 4 << 20, STORED_BYTES_PER_CASE = 16 << 20 };

typedef struct counting {
    dc_inquiry *inquiry;
    dc_index index;
    size_t stored_bytes;
    dc_arrays first; /* the current configuration's first output, which may be borrowed */
    dc_repetition first_repetition;
} counting;

static void keep_element(dc_pattern *pattern, const dc_witness *witness) {
    for (int i = 0; witness->output && i < pattern->kept; i++)
        if (pattern->elements[i].index == witness->index &&
            strcmp(pattern->elements[i].output, witness->output) == 0)
            return;
    if (witness->output && pattern->kept < DC_COUNT(pattern->elements))
        pattern->elements[pattern->kept++] = *witness;
}

/* Keeps where a pattern differs from the first, and for the second pattern the first's side too. */
static void keep_varying(dc_inquiry *inquiry, dc_pattern *pattern) {
    const dc_contract *contract = &inquiry->c->contract;
    dc_difference difference;
    dc_compare(inquiry->subject, contract, &inquiry->reference, &inquiry->last.outputs,
               &difference);
    for (int i = 0; i < DC_VARYING_KEPT; i++)
        keep_element(pattern, &difference.first[i]);
    pattern->differing = difference.elements;
    pattern->apart = difference.widest;
    pattern->first_bits = difference.other_bits;
    pattern->ulps_apart = difference.ulps;
    if (inquiry->result->pattern_count != 2)
        return;
    dc_compare(inquiry->subject, contract, &inquiry->last.outputs, &inquiry->reference,
               &difference);
    for (int i = 0; i < DC_VARYING_KEPT; i++)
        keep_element(&inquiry->result->patterns[0], &difference.first[i]);
}

static dc_status keep_outputs(counting *census, dc_pattern *pattern, dc_error *error) {
    const dc_arrays *outputs = &census->inquiry->last.outputs;
    size_t bytes = 0;
    for (int i = 0; i < outputs->count; i++)
        bytes += dc_array_bytes(&outputs->items[i]);
    if (bytes > STORED_BYTES_PER_PATTERN || census->stored_bytes + bytes > STORED_BYTES_PER_CASE)
        return DC_OK;
    census->stored_bytes += bytes;
    pattern->outputs = calloc(1, sizeof *pattern->outputs);
    return pattern->outputs ? dc_arrays_copy(pattern->outputs, outputs, error)
                            : DC_NO_MEMORY(error);
}

static void add_measures(dc_inquiry *inquiry, const dc_judgement *judgement, double max_ulp) {
    dc_result *result = inquiry->result;
    if (!(max_ulp <= result->max_ulp) && !isnan(max_ulp)) {
        result->max_ulp = max_ulp;
        result->worst = judgement->worst[0];
    }
    result->max_share = fmax(result->max_share, judgement->max_share);
    result->exact_zeros = judgement->exact_zeros;
    if (judgement->missed_zeros > result->missed_zeros)
        result->missed_zeros = judgement->missed_zeros;
    inquiry->decided |= judgement->decided > 0;
    inquiry->blind = judgement->blind > inquiry->blind ? judgement->blind : inquiry->blind;
}

static dc_status add_pattern(counting *census, dc_hash hash, const dc_repetition *repetition,
                             dc_error *error) {
    dc_inquiry *inquiry = census->inquiry;
    dc_result *result = inquiry->result;
    int64_t count = result->pattern_count;
    if ((count & (count - 1)) == 0) {
        dc_pattern *larger = realloc(result->patterns, sizeof *larger * (2 * (size_t)count + 1));
        if (!larger)
            return DC_NO_MEMORY(error);
        result->patterns = larger;
    }
    dc_pattern *pattern = &result->patterns[result->pattern_count++];
    *pattern = (dc_pattern){.hash = hash, .first = *repetition, .last_configuration = -1};
    pattern->first.seeded = inquiry->last.seeded;

    dc_trial trial = dc_own_trial(inquiry);
    dc_judgement judgement;
    dc_inquiry_judge(inquiry, &trial, repetition, &judgement);
    if ((judgement.wrong || judgement.structure_wrong) && !inquiry->own_input_wrong) {
        inquiry->own_input_wrong = true;
        inquiry->wrong_repetition = *repetition;
    }
    /* An output with no element to measure has no error, unless its length is wrong. */
    bool is_measured = !inquiry->subject->problem.op->opaque && !judgement.lost_track &&
                       (judgement.worst[0].output || !judgement.structure_wrong);
    pattern->max_ulp = is_measured ? fmax(judgement.worst[0].ulp, 0) : NAN;
    add_measures(inquiry, &judgement, pattern->max_ulp);
    memcpy(pattern->histogram, judgement.histogram, sizeof pattern->histogram);
    for (int i = 0; i < DC_WORST_KEPT; i++)
        keep_element(pattern, &judgement.worst[i]);
    if (count > 0) {
        keep_varying(inquiry, pattern);
    } else {
        inquiry->reference_repetition = *repetition;
        DC_TRY(dc_arrays_copy(&inquiry->reference, &inquiry->last.outputs, error));
    }
    return keep_outputs(census, pattern, error);
}

static void note_variation(dc_inquiry *inquiry, dc_variation *variation, const dc_arrays *first,
                           const dc_repetition *first_repetition, const dc_repetition *second) {
    if (variation->seen)
        return;
    *variation = (dc_variation){.seen = true, .first = *first_repetition, .second = *second};
    dc_compare(inquiry->subject, &inquiry->c->contract, first, &inquiry->last.outputs,
               &variation->difference);
    const dc_problem *problem = &inquiry->subject->problem;
    /* A call of one step is far cheaper to reproduce, if the kernel can be asked for one. */
    bool explains =
        !inquiry->own_input_wrong && (problem->grid.steps == 1 || !inquiry->executor->rerunnable);
    if (problem->op->on_grid && (variation == &inquiry->within || !inquiry->within.seen))
        dc_note_field_variation(inquiry, first, explains ? &problem->values : NULL,
                                problem->grid.steps, problem->grid.steps, variation);
}

static dc_status count_output(counting *census, const dc_repetition *repetition, bool *is_new,
                              dc_error *error) {
    dc_inquiry *inquiry = census->inquiry;
    dc_result *result = inquiry->result;
    dc_hash hash = dc_inquiry_hash(inquiry);
    int64_t number;
    DC_TRY(dc_index_intern(&census->index, hash, result->pattern_count, &number, error));
    *is_new = number == result->pattern_count;
    if (*is_new)
        DC_TRY(add_pattern(census, hash, repetition, error));

    if (repetition->index == 0) {
        result->configurations[result->configuration_count++] =
            (dc_configuration){repetition->workers, repetition->model};
        dc_arrays_free(&census->first);
        census->first_repetition = *repetition;
        if (result->configuration_count == 1)
            census->first = dc_arrays_borrow(&inquiry->reference);
        else
            DC_TRY(dc_arrays_copy(&census->first, &inquiry->last.outputs, error));
    }
    int current = result->configuration_count - 1;
    dc_configuration *configuration = &result->configurations[current];
    dc_pattern *pattern = &result->patterns[number];
    pattern->count++;
    dc_fingerprint_add(&configuration->fingerprint, repetition, inquiry->last.seeded, hash,
                       pattern->max_ulp);
    ++*(inquiry->last.seeded ? &configuration->seeded_reps : &configuration->free_reps);
    configuration->patterns += pattern->last_configuration != current;
    pattern->last_configuration = current;

    if (configuration->patterns > 1)
        note_variation(inquiry, &inquiry->within, &census->first, &census->first_repetition,
                       repetition);
    if (current > 0 && number > 0)
        note_variation(inquiry, &inquiry->between, &inquiry->reference,
                       &inquiry->reference_repetition, repetition);
    return DC_OK;
}

/* A model of GPU must not go untested because the kernel refuses the block size it is paired with.
 */
static bool execute(dc_inquiry *inquiry, int configuration, dc_repetition *repetition) {
    const dc_regimen *regimen = &inquiry->c->regimen;
    dc_trial trial = dc_own_trial(inquiry);
    for (int other = 0; !dc_inquiry_execute(inquiry, &trial, repetition); other++) {
        if (inquiry->ending != DC_RETURNED || inquiry->c->site.model_count < 2 ||
            other == regimen->configurations)
            return false;
        inquiry->stand_ins[configuration] = regimen->workers[other];
        *repetition = dc_inquiry_repetition(inquiry, configuration, repetition->index);
    }
    return true;
}

bool dc_take_census(dc_inquiry *inquiry) {
    const dc_regimen *regimen = &inquiry->c->regimen;
    counting census = {.inquiry = inquiry};
    dc_trial trial = dc_own_trial(inquiry);
    dc_inquiry_foretell(inquiry, &trial, 0, regimen->reps);
    for (int configuration = 0; configuration < regimen->configurations; configuration++)
        for (int64_t index = 0; index < regimen->reps; index++) {
            dc_repetition repetition = dc_inquiry_repetition(inquiry, configuration, index);
            bool is_new = false;
            bool was_wrong = inquiry->own_input_wrong;
            if (!execute(inquiry, configuration, &repetition) ||
                !dc_inquiry_ok(inquiry,
                               count_output(&census, &repetition, &is_new, &inquiry->error)))
                break;
            if (is_new)
                dc_inquiry_find_unwritten(inquiry, &trial, &repetition);
            if (inquiry->own_input_wrong && !was_wrong)
                dc_find_stale_state(
                    inquiry, &trial, &repetition,
                    inquiry->result->patterns[inquiry->result->pattern_count - 1].hash);
        }
    dc_inquiry_foretell(inquiry, &trial, 0, 0);
    dc_index_free(&census.index);
    dc_arrays_free(&census.first);
    dc_inquiry_audit(inquiry, inquiry->subject, &inquiry->result->worst);

    /* A kernel that takes none of the worker counts does not take the case. */
    if (inquiry->ending == DC_RETURNED && !inquiry->reference.count) {
        inquiry->ending = DC_REFUSED;
        inquiry->result->notes[0] = '\0';
        dc_print(inquiry->result->reason, sizeof inquiry->result->reason, "%s",
                 inquiry->last.message);
    }
    /* One repetition has met only one poison. A grid's single steps meet both. */
    if (regimen->reps == 1 && inquiry->executor->guards && inquiry->subject->problem.grid.steps < 2)
        dc_run_trial(inquiry, &trial, 1, 1, NULL);
    return inquiry->ending == DC_RETURNED;
}
