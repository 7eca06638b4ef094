#include "verifier/repeat/check.h"

#include "verifier/base/fpmode.h"
#include "verifier/repeat/fields.h"
#include "verifier/repeat/printing.h"

#include <inttypes.h>
#include <math.h>

static void describe_variation(dc_inquiry *inquiry) {
    const dc_result *result = inquiry->result;
    const dc_difference *difference = &inquiry->within.difference;
    const dc_configuration *most = result->configurations;
    while (most->patterns < dc_result_patterns(result))
        most++;
    dc_finding *finding = dc_inquiry_violate(inquiry, DC_CHECK_REPEATABLE, NULL, NULL);
    dc_print(finding->detail, sizeof finding->detail,
             "%" PRId64 " patterns in %" PRId64 " repetitions", most->patterns,
             most->seeded_reps + most->free_reps);
    dc_short_text configuration = dc_configuration_text(inquiry->c, most->workers, most->model);
    if (inquiry->c->kernel->form != DC_FORM_RECORDED && *configuration.text)
        dc_append(finding->detail, sizeof finding->detail, " ", "on %s", configuration.text);
    finding->witness = difference->widest;
    if (*difference->in_form)
        dc_append(finding->detail, sizeof finding->detail, "; ", "%s", difference->in_form);
    if (difference->elements)
        dc_append(finding->detail, sizeof finding->detail, "; ",
                  "two of them differ in %" PRId64 " element%s, as in %s and %s",
                  difference->elements, dc_plural(difference->elements),
                  dc_bits_text(difference->widest.dtype, difference->other_bits).text,
                  dc_bits_text(difference->widest.dtype, difference->widest.bits).text);
    if (difference->ulps > 0)
        dc_append(finding->detail, sizeof finding->detail, ", ", "%.4g ulp apart",
                  difference->ulps);
}

/* N equal repetitions are N - 1 trials without a difference. If a share p of runs differed, that
 * would have the probability (1 - p)^(N - 1), which is 5% at the p given here. */
static void state_strength(dc_inquiry *inquiry) {
    dc_result *result = inquiry->result;
    dc_finding *finding = &result->findings[DC_CHECK_REPEATABLE];
    const dc_configuration *first = &result->configurations[0];
    int64_t reps = dc_result_reps(result);
    if (reps < 2) {
        dc_print(finding->detail, sizeof finding->detail,
                 "one repetition cannot show a difference");
        return;
    }
    char schedules[80];
    if (inquiry->c->kernel->form == DC_FORM_RECORDED)
        dc_print(schedules, sizeof schedules, "recorded elsewhere");
    else if (first->seeded_reps && first->free_reps)
        dc_print(schedules, sizeof schedules, "%" PRId64 " seeded, %" PRId64 " free",
                 first->seeded_reps, first->free_reps);
    else
        dc_print(schedules, sizeof schedules, "%s schedules", first->free_reps ? "free" : "seeded");
    if (inquiry->c->kernel->interface[0])
        dc_append(schedules, sizeof schedules, " ",
                  inquiry->c->regimen.launches > 1 ? "in %d launches" : "within one launch",
                  inquiry->c->regimen.launches < reps ? inquiry->c->regimen.launches : (int)reps);
    finding->held = true;
    result->strength = 1 - pow(0.05, 1.0 / (double)(reps - 1));
    dc_print(finding->detail, sizeof finding->detail,
             "%" PRId64 " equal repetitions (%s): under %.2g%% of such runs differ, at 95%% "
             "confidence",
             reps, schedules, 100 * result->strength);
    if (!result->order_matters && !inquiry->subject->problem.op->opaque &&
        !inquiry->subject->problem.op->sparse)
        dc_append(finding->detail, sizeof finding->detail, "; ",
                  "this input could not have shown reordering, since every order gives the same "
                  "result");
}

static void check_repeatability(dc_inquiry *inquiry) {
    const dc_subject *subject = inquiry->subject;
    dc_result *result = inquiry->result;
    for (int64_t group = 0; group < subject->problem.groups.count && !result->order_matters;
         group++)
        result->order_matters = dc_order_matters(subject, group, inquiry->c->contract.accumulator);
    if (result->findings[DC_CHECK_REPEATABLE].violated)
        return;
    if (inquiry->within.seen)
        describe_variation(inquiry);
    else
        state_strength(inquiry);
}

/* The bound alone lets lost updates through. One worker count that takes the controls is enough. */
static void doubt_without_controls(dc_inquiry *inquiry) {
    dc_finding *exact = &inquiry->result->findings[DC_CHECK_EXACT];
    if (!inquiry->control_refused || inquiry->controls_ran || exact->violated || exact->undecided)
        return;
    exact->undecided = true;
    dc_print(exact->detail, sizeof exact->detail, "the kernel refused the controls");
}

static void rerun(dc_inquiry *inquiry) {
    const dc_operation *op = inquiry->subject->problem.op;
    bool goes_on = op->opaque || op->sparse ||
                   (op->on_grid ? dc_examine_fields(inquiry)
                                : dc_run_controls(inquiry) && dc_run_probes(inquiry));
    doubt_without_controls(inquiry);
    if (goes_on)
        dc_check_invariance(inquiry);
    inquiry->result->findings[DC_CHECK_MEMORY].held = inquiry->executor->guards;
}

void dc_judge_recorded(dc_inquiry *inquiry) {
    const dc_arrays *outputs = &inquiry->subject->problem.outputs;
    for (int i = inquiry->reference.count; i < outputs->count; i++)
        dc_inquiry_note(inquiry,
                        "`%s` was not checked: it needs an .npz with a member of that name",
                        outputs->items[i].name);
    dc_check_invariance(inquiry);
    if (inquiry->subject->problem.op->on_grid)
        dc_examine_fields(inquiry);
    if (inquiry->blind)
        dc_inquiry_note(inquiry,
                        "lost updates could go unseen: in %" PRId64 " group%s the bound exceeds "
                        "the mean term, and recorded outputs have no controls. Verify a run on "
                        "small integers too, or use `detcheck generate`, which writes controls",
                        inquiry->blind, dc_plural(inquiry->blind));
}

static void examine(dc_inquiry *inquiry) {
    dc_executor *executor = inquiry->executor;
    if (executor->examine)
        executor->examine(executor, inquiry);
    else
        (executor->rerunnable ? rerun : dc_judge_recorded)(inquiry);
}

/* What this form of kernel, or this operation, leaves unchecked. */
static void note_limits(dc_inquiry *inquiry) {
    const dc_kernel_info *kernel = inquiry->c->kernel;
    const dc_arrays *outputs = &inquiry->subject->problem.outputs;
    if (!inquiry->reference.count)
        return;
    if (inquiry->subject->problem.op->opaque)
        dc_inquiry_note(inquiry, "accuracy was not checked: there is no oracle");
    if (kernel->function && !kernel->function->isolated)
        dc_inquiry_note(inquiry, "the function ran in the caller's process, so a difference "
                                 "between processes would not show");
    for (int i = inquiry->reference.count;
         (kernel->function || kernel->command) && i < outputs->count; i++)
        if (!inquiry->subject->problem.op->outputs[i].optional)
            dc_inquiry_note(inquiry, "`%s` was not checked: the kernel did not give it",
                            outputs->items[i].name);
}

/* A wrong result may have come with damage that nothing here can see. */
static bool is_tainted(const dc_inquiry *inquiry) {
    return inquiry->result->findings[DC_CHECK_MEMORY].violated ||
           inquiry->result->findings[DC_CHECK_SUBNORMALS].violated || inquiry->ending == DC_FAILED;
}

void dc_check_case(const dc_case *c, const dc_subject *subject, dc_executor *executor,
                   dc_result *result) {
    dc_check_and_keep(c, subject, executor, result, NULL);
}

void dc_check_and_keep(const dc_case *c, const dc_subject *subject, dc_executor *executor,
                       dc_result *result, dc_exhibit *exhibits) {
    dc_inquiry inquiry = {c, subject, executor, result, exhibits};
    if (c->warning)
        dc_inquiry_note(&inquiry, "%s", c->warning);
    if (dc_take_census(&inquiry))
        examine(&inquiry);
    note_limits(&inquiry);
    if (result->pattern_count)
        check_repeatability(&inquiry);

    /* Only the end of a case shows the mode of the kernel's own threads. */
    dc_inquiry_finish(&inquiry, is_tainted(&inquiry));
    if (inquiry.fp_mode & DC_MODE_FLUSHES && dc_takes_reduction(subject->problem.op))
        dc_probe_subnormals(&inquiry);
    if (inquiry.fp_mode)
        dc_inquiry_note(&inquiry, "the kernel left %s on; %s", dc_fp_mode_text(inquiry.fp_mode),
                        c->kernel->form == DC_FORM_PLUGIN ? "its runners were replaced"
                                                          : "the calling thread got its mode back");
    if (executor->explain)
        executor->explain(executor, &inquiry);
    else
        (subject->problem.op->on_grid ? dc_find_field_causes : dc_find_causes)(&inquiry);
    dc_inquiry_finish(&inquiry, is_tainted(&inquiry));

    dc_allow_for_printing(&inquiry);
    dc_give_verdict(&inquiry);
    dc_pair_exhibits(&inquiry);
    if (result->verdict != DC_PASS && c->kernel->oldest_arch && c->kernel->device == DC_DEVICE_CPU)
        dc_inquiry_note(&inquiry, "the plugin has CUDA code, but this kernel got host memory; a "
                                  "CUDA kernel needs .device = DC_DEVICE_CUDA");
    if (result->verdict == DC_FAIL && inquiry.ending == DC_RETURNED && c->kernel->basis[0])
        dc_inquiry_note(&inquiry, "%s", c->kernel->basis);
    dc_arrays_free(&inquiry.reference);
}
