/* Whether a kernel's bits depend on anything but each group's terms. */
#include "verifier/base/index.h"
#include "verifier/causes/experiments.h"

#include <inttypes.h>

/* With fewer, a kernel that varies may well repeat its bits in each configuration. */
enum { FEW_REPS = 6 };

void dc_invariant_held(dc_inquiry *inquiry, const char *what) {
    dc_finding *finding = &inquiry->result->findings[DC_CHECK_INVARIANT];
    if (finding->violated)
        return;
    dc_append(finding->detail, sizeof finding->detail, ", ", "%s%s",
              finding->held ? "" : "the same bits ", what);
    finding->held = true;
}

static void list_configurations(dc_inquiry *inquiry) {
    const dc_result *result = inquiry->result;
    const dc_site *site = &inquiry->c->site;
    char counts[300] = "";
    for (int i = 0; i < result->configuration_count && result->configurations[i].workers; i++)
        dc_append(counts, sizeof counts, ", ", "%s%d", i ? "" : "on ",
                  result->configurations[i].workers);
    if (*counts)
        dc_append(counts, sizeof counts, " ",
                  site->model_count && inquiry->c->kernel->form == DC_FORM_PLUGIN ? "warps a block"
                                                                                  : "workers");
    if (site->model_count > 1)
        dc_append(counts, sizeof counts, " ", "%s the models %s", *counts ? "of" : "on",
                  dc_site_models(site).text);
    dc_invariant_held(inquiry, counts);
}

/* Configurations of a simulated GPU differ in two ways at once. */
static const char *what_differs(dc_inquiry *inquiry) {
    const dc_variation *between = &inquiry->between;
    dc_repetition reshaped = between->first;
    dc_trial own = dc_own_trial(inquiry);
    reshaped.workers = between->second.workers;
    if (!reshaped.model)
        return "each worker count on its own repeats its bits";
    if (reshaped.model != between->second.model && dc_inquiry_execute(inquiry, &own, &reshaped) &&
        dc_hash_equal(dc_inquiry_hash(inquiry), inquiry->result->patterns[0].hash))
        return "the bits follow the device model, as with its number of SMs, and each repeats its "
               "own";
    return inquiry->c->kernel->form == DC_FORM_PLUGIN
               ? "the bits follow the size of a block, and each size repeats its own"
               : "each configuration on its own repeats its bits";
}

static void compare_worker_counts(dc_inquiry *inquiry) {
    const dc_result *result = inquiry->result;
    const dc_variation *between = &inquiry->between;
    if (result->configuration_count < 2)
        return;
    if (result->pattern_count == 1) {
        list_configurations(inquiry);
        return;
    }
    dc_finding *finding = dc_inquiry_violate(inquiry, DC_CHECK_INVARIANT, NULL, NULL);
    if (inquiry->within.seen) {
        dc_print(finding->detail, sizeof finding->detail, "the bits vary even on one %s",
                 inquiry->c->site.model_count ? "device and launch shape" : "worker count");
        return;
    }
    finding->witness = between->difference.widest;
    dc_print(
        finding->detail, sizeof finding->detail, "%s and %s give different bits",
        dc_configuration_text(inquiry->c, between->first.workers, between->first.model).text,
        dc_configuration_text(inquiry->c, between->second.workers, between->second.model).text);
    if (finding->witness.output)
        dc_append(finding->detail, sizeof finding->detail, ": ", "%s and %s",
                  dc_bits_text(finding->witness.dtype, between->difference.other_bits).text,
                  dc_bits_text(finding->witness.dtype, finding->witness.bits).text);
    dc_trial own = dc_own_trial(inquiry);
    if (inquiry->c->regimen.reps < FEW_REPS &&
        (dc_schedule_matters(inquiry, &own, &between->first) ||
         dc_schedule_matters(inquiry, &own, &between->second)))
        finding->diagnosis = dc_diagnosed(
            DC_CAUSE_UNKNOWN,
            "the bits also vary with the schedule alone, which more --reps would show");
    else
        finding->diagnosis = dc_diagnosed(DC_CAUSE_WORKER_COUNT, "%s", what_differs(inquiry));
}

static dc_finding *violate(dc_inquiry *inquiry, int64_t group, dc_cause cause) {
    dc_finding *finding = dc_inquiry_violate(inquiry, DC_CHECK_INVARIANT, NULL, NULL);
    finding->witness =
        dc_witness_of(inquiry->subject, &inquiry->c->contract, &inquiry->reference.items[0], group);
    finding->diagnosis.cause = cause;
    return finding;
}

static dc_hash mix(dc_hash hash, uint64_t bits) {
    hash.low = (hash.low ^ bits) * UINT64_C(0x9e3779b97f4a7c15) + 1;
    hash.low ^= hash.low >> 29;
    hash.high = (hash.high + hash.low) * UINT64_C(0xc2b2ae3d27d4eb4f) + bits;
    return hash;
}

/* Groups with the same terms in the same order must have the same result. */
static bool compare_positions(dc_inquiry *inquiry) {
    const dc_problem *problem = &inquiry->subject->problem;
    const dc_array *out = &inquiry->reference.items[0];
    dc_index index = {0};
    dc_hash hash = {0};
    int64_t term = 0;
    bool has_twins = false;
    if (!dc_rounds(problem->dtype, problem->reduce))
        return true;
    for (int64_t group = 0; group < out->count; group++) {
        bool has_one_order = !problem->groups.nested && dc_group_terms(problem, group) <= 2;
        if (has_one_order || !dc_leads(&problem->groups.pes, group))
            continue;
        if (!dc_group_extends(&problem->groups, group)) {
            hash = (dc_hash){0};
            term = 0;
        }
        for (; term < dc_group_terms(problem, group); term++)
            hash = mix(hash, dc_group_term(problem, group, term));
        int64_t twin = group;
        if (dc_order_matters(inquiry->subject, group, inquiry->c->contract.accumulator) &&
            !dc_inquiry_ok(inquiry, dc_index_intern(&index, hash, group, &twin, &inquiry->error)))
            break;
        has_twins |= twin != group;
        if (!dc_same_bits(out->dtype, dc_get(out, twin), dc_get(out, group))) {
            dc_finding *finding = violate(inquiry, group, DC_CAUSE_POSITION);
            dc_print(finding->detail, sizeof finding->detail,
                     "out[%" PRId64 "] has the same terms in the same order, but is %s", twin,
                     dc_bits_text(out->dtype, dc_get(out, twin)).text);
            break;
        }
    }
    dc_index_free(&index);
    if (has_twins)
        dc_invariant_held(inquiry, "for equal groups in different places");
    return inquiry->ending == DC_RETURNED;
}

static void compare_first_row(dc_inquiry *inquiry, const dc_array *alone) {
    const dc_array *out = &inquiry->reference.items[0];
    for (int64_t i = 0; i < alone->count && i < out->count; i++)
        if (!dc_same_bits(out->dtype, dc_get(alone, i), dc_get(out, i))) {
            dc_finding *finding = violate(inquiry, i, DC_CAUSE_BATCH_SIZE);
            dc_print(finding->detail, sizeof finding->detail,
                     "without the later rows or segments, the same element is %s",
                     dc_bits_text(out->dtype, dc_get(alone, i)).text);
            return;
        }
    dc_invariant_held(inquiry, "for the first row or segment alone");
}

static bool compare_batch_sizes(dc_inquiry *inquiry) {
    const dc_problem *whole = &inquiry->subject->problem;
    dc_subject row = {.problem = dc_problem_like(whole)};
    row.problem.inputs = dc_arrays_borrow(&whole->inputs);
    if (whole->op->first_row && whole->op->first_row(whole, &row.problem.inputs) &&
        dc_inquiry_ok(inquiry, dc_problem_prepare(&row.problem, NULL, &inquiry->error)) &&
        dc_inquiry_execute(inquiry, &(dc_trial){&row, DC_PROBE, "the first row or segment alone"},
                           &inquiry->reference_repetition))
        compare_first_row(inquiry, &inquiry->last.outputs.items[0]);
    dc_subject_free(&row);
    return inquiry->ending == DC_RETURNED;
}

bool dc_check_invariance(dc_inquiry *inquiry) {
    const dc_finding *finding = &inquiry->result->findings[DC_CHECK_INVARIANT];
    bool rerunnable = inquiry->executor->rerunnable;
    compare_worker_counts(inquiry);
    if (inquiry->c->batching.count && !dc_check_batches(inquiry))
        return false;
    /* Any variation, or a wrong value, would pass for a dependence on position. */
    if (inquiry->result->pattern_count > 1 || inquiry->own_input_wrong || finding->violated ||
        !dc_takes_reduction(inquiry->subject->problem.op))
        return true;
    if ((rerunnable || dc_requires(&inquiry->c->contract, DC_CHECK_INVARIANT)) &&
        !compare_positions(inquiry))
        return false;
    return finding->violated || !rerunnable || inquiry->c->batching.count ||
           compare_batch_sizes(inquiry);
}
