/* Output elements that the kernel never wrote: they keep each of two poisons. */
#include "verifier/base/scan.h"
#include "verifier/repeat/buffers.h"
#include "verifier/repeat/inquiry.h"

#include <inttypes.h>

/* Whether an element holds poison in place of its right value. */
static bool is_suspect(const dc_subject *subject, const dc_array *output, int64_t index,
                       const dc_repetition *repetition) {
    uint64_t poison = dc_output_poison(output->dtype, repetition);
    if (subject->problem.op->opaque)
        return dc_get(output, index) == poison;
    return dc_get(output, index) == poison &&
           index < dc_problem_answers(&subject->problem, output->name) &&
           dc_subject_answer(subject, output->name, index, DC_NAN_PROPAGATE) != poison;
}

static bool holds_poison(const dc_subject *subject, const dc_arrays *outputs,
                         const dc_repetition *repetition) {
    for (int o = 0; o < outputs->count; o++) {
        const dc_array *output = &outputs->items[o];
        uint64_t poison = dc_output_poison(output->dtype, repetition);
        if (!dc_holds_bits(output, poison))
            continue;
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
