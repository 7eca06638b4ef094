#include "adapters/kit/missing.h"

#include <inttypes.h>

/* `call` is the one without an output, or NULL if there is no control to have one. */
static void leave_open(dc_inquiry *inquiry, dc_check check, const dc_kit_call *call) {
    dc_finding *finding = &inquiry->result->findings[check];
    if (finding->violated || finding->undecided)
        return;
    finding->undecided = true;
    if (call)
        dc_print(finding->detail, sizeof finding->detail, "there is no output of %s (%s)",
                 call->label, call->name);
    else
        dc_print(finding->detail, sizeof finding->detail, "no control is exact in the accumulator");
}

/* The check that a case's probes would have made stronger. */
static dc_check probed_check(const dc_inquiry *inquiry, const dc_kit_call *call) {
    const dc_finding *findings = inquiry->result->findings;
    if (call->kind == DC_CALL_VARIATION && findings[DC_CHECK_NAN].held)
        return DC_CHECK_NAN;
    return findings[DC_CHECK_ACCURACY].held ? DC_CHECK_ACCURACY : DC_CHECK_EXACT;
}

static void tell_missing_controls(dc_inquiry *inquiry, const dc_kit_controls *controls) {
    const dc_kit_call *first = NULL;
    int missing = 0;
    if (!controls) {
        leave_open(inquiry, DC_CHECK_EXACT, NULL);
        dc_inquiry_note(inquiry, "lost updates could go unseen: the controls were made for a "
                                 "wider accumulator; give --accumulate to `generate` too");
        return;
    }
    for (int i = 0; i < controls->calls.count; i++) {
        const dc_kit_call *call = controls->calls.at[i];
        if (!call->outputs.count && !missing++)
            first = call;
    }
    if (!first)
        return;
    leave_open(inquiry, DC_CHECK_EXACT, first);
    dc_inquiry_note(inquiry, "lost updates could go unseen: there is no output of the control %s%s",
                    first->name, missing > 1 ? " and others" : "");
}

void dc_tell_missing(dc_inquiry *inquiry, const dc_kit_case *c, const dc_kit_controls *controls) {
    const dc_kit_call *input = c->calls.at[0];
    const dc_kit_call *first = NULL;
    int missing = 0;
    if (dc_takes_reduction(inquiry->subject->problem.op))
        tell_missing_controls(inquiry, controls);
    for (int i = 1; i < c->calls.count; i++) {
        const dc_kit_call *call = c->calls.at[i];
        if (call->outputs.count)
            continue;
        first = missing++ ? first : call;
        if (call->kind != DC_CALL_CONTROL && call->kind < DC_CALL_NEUTRAL)
            leave_open(inquiry, probed_check(inquiry, call), call);
    }
    if (first)
        dc_inquiry_note(inquiry, "there is no output of %d of the case's %d calls, first of %s",
                        missing, c->calls.count, first->name);
    if (input->outputs.count < input->reps)
        dc_inquiry_note(inquiry, "%s has outputs of %d of its %" PRId64 " repetitions", input->name,
                        input->outputs.count, input->reps);
}
