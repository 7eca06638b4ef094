/* From findings to the verdicts of the checks and of the case. */
#include "verifier/repeat/inquiry.h"

#include <math.h>

/* The case takes its cause from the first of these that failed, or else that was allowed. */
static const dc_check by_gravity[] = {
    DC_CHECK_MEMORY,    DC_CHECK_EXACT,      DC_CHECK_ACCURACY,  DC_CHECK_SUBNORMALS, DC_CHECK_NAN,
    DC_CHECK_AGREEMENT, DC_CHECK_REPEATABLE, DC_CHECK_INVARIANT, DC_CHECK_ZEROS,
};

static const char *why_skipped(const dc_inquiry *inquiry, dc_check check) {
    const dc_problem *problem = &inquiry->subject->problem;
    bool rerunnable = inquiry->executor->rerunnable;
    if (inquiry->ending != DC_RETURNED)
        return "the case did not finish";
    if (problem->op->opaque && check != DC_CHECK_MEMORY && check != DC_CHECK_INVARIANT)
        return "there is no oracle";
    if (problem->op->sparse && inquiry->structure_wrong &&
        (check == DC_CHECK_NAN || check == DC_CHECK_SUBNORMALS || check == DC_CHECK_ZEROS))
        return "values are judged only where the structure is right";
    switch (check) {
    case DC_CHECK_EXACT:
        if (problem->op->on_grid)
            return "the results are rounded; an input of small integers has exact ones";
        return rerunnable || !dc_rounds(problem->dtype, problem->reduce)
                   ? "no result could be held to the oracle's bits"
                   : "the results are rounded, and recorded outputs have no controls";
    case DC_CHECK_ACCURACY:
        return "no result is a rounded number";
    case DC_CHECK_AGREEMENT:
        return problem->op->collective ? "there are no two PEs with a result to compare"
                                       : "the operation has one output, not one for each PE";
    case DC_CHECK_NAN:
        return problem->op->sparse ? "the input has no NaN"
                                   : "the input has no NaN or infinity, and the kernel made none";
    case DC_CHECK_SUBNORMALS:
        return "the input could not have shown flushing";
    case DC_CHECK_MEMORY:
        return inquiry->c->kernel->form == DC_FORM_RECORDED ? "the outputs were recorded elsewhere"
               : inquiry->c->kernel->form == DC_FORM_PROGRAM
                   ? "a program's memory is its own"
                   : "no input was changed, but only a plugin's memory can be poisoned and guarded";
    case DC_CHECK_INVARIANT:
        return "there is one configuration, and nothing to compare it with";
    default:
        return problem->op->on_grid ? "legal forms of a step differ in the signs of zeros"
                                    : "no result is a floating-point zero";
    }
}

static void settle(dc_inquiry *inquiry, dc_check check) {
    dc_finding *finding = &inquiry->result->findings[check];
    bool finished = inquiry->ending == DC_RETURNED;
    bool overflows =
        inquiry->subject->overflows && (check == DC_CHECK_ACCURACY || check == DC_CHECK_NAN);
    if (finding->violated)
        finding->verdict = dc_requires(&inquiry->c->contract, check) ? DC_FAIL : DC_ALLOWED;
    else if (finished && overflows)
        dc_print(finding->detail, sizeof finding->detail, "the input is built to overflow");
    else if (finished && finding->undecided)
        finding->verdict = DC_INCONCLUSIVE;
    else if (finished && finding->held)
        finding->verdict = DC_PASS;
    else if (!finished || !*finding->detail)
        dc_print(finding->detail, sizeof finding->detail, "%s", why_skipped(inquiry, check));
}

static const char *nan_behaviour(unsigned seen) {
    if (seen & DC_CREATED)
        return "creates";
    if (seen & DC_SPLIT)
        return "pe-dependent";
    if (seen == DC_PROPAGATED)
        return "propagates";
    if (seen == DC_IGNORED)
        return "ignores";
    return seen ? "order-dependent" : "untested";
}

const dc_finding *dc_gravest_finding(const dc_result *result, dc_verdict verdict) {
    for (int i = 0; i < DC_COUNT(by_gravity); i++)
        if (result->findings[by_gravity[i]].verdict == verdict)
            return &result->findings[by_gravity[i]];
    return NULL;
}

/* A generated input that is empty or overflows is meant to test the rest, and did. */
static bool judged_values(const dc_inquiry *inquiry) {
    bool by_design = inquiry->c->source->generator &&
                     (inquiry->subject->overflows || inquiry->subject->problem.groups.count == 0);
    return inquiry->decided || (by_design && inquiry->controls_ran);
}

/* Why a case that broke nothing is still no pass, or NULL. */
static const char *why_open(const dc_inquiry *inquiry, const char **detail) {
    const dc_finding *findings = inquiry->result->findings;
    const dc_finding *open = dc_gravest_finding(inquiry->result, DC_INCONCLUSIVE);
    bool opaque = inquiry->subject->problem.op->opaque;
    *detail = open     ? open->detail
              : opaque ? "the output is empty, or all NaN"
                       : "the output is empty";
    if (opaque ? !inquiry->decided : !judged_values(inquiry))
        return opaque ? "there is nothing to compare" : "no value could be judged";
    *detail = findings[DC_CHECK_INVARIANT].detail;
    if (inquiry->batches_open)
        return "no batches could be compared";
    *detail = findings[DC_CHECK_REPEATABLE].detail;
    return opaque && findings[DC_CHECK_REPEATABLE].verdict == DC_SKIP &&
                   findings[DC_CHECK_INVARIANT].verdict == DC_SKIP
               ? "there is nothing to compare"
               : NULL;
}

static void judge_case(dc_inquiry *inquiry) {
    dc_result *result = inquiry->result;
    const dc_finding *failed = dc_gravest_finding(result, DC_FAIL);
    const dc_finding *shown = failed ? failed : dc_gravest_finding(result, DC_ALLOWED);
    const dc_finding *memory = &result->findings[DC_CHECK_MEMORY];
    bool died = inquiry->ending == DC_CRASHED || inquiry->ending == DC_HUNG;
    if (shown)
        result->diagnosis = shown->diagnosis;
    if (inquiry->ending == DC_CRASHED && (memory->diagnosis.cause == DC_CAUSE_OUT_OF_BOUNDS ||
                                          memory->diagnosis.cause == DC_CAUSE_NEVER_WRITTEN))
        result->diagnosis = memory->diagnosis;
    else if (died)
        result->diagnosis =
            (dc_diagnosis){.cause = inquiry->ending == DC_HUNG ? DC_CAUSE_HANG : DC_CAUSE_CRASH};

    const char *detail;
    const char *open = why_open(inquiry, &detail);
    if (failed || died) {
        result->verdict = DC_FAIL;
    } else if (inquiry->ending != DC_RETURNED) {
        result->verdict = inquiry->ending == DC_REFUSED ? DC_SKIP : DC_ERROR;
    } else if (!open) {
        result->verdict = DC_PASS;
    } else {
        result->verdict = DC_INCONCLUSIVE;
        dc_print(result->reason, sizeof result->reason, "%s: %s", open, detail);
    }
}

/* The first expected failure that covers a check, or with `check` < 0 a crash or a hang. */
static const dc_xfail *excuse(const dc_case *c, int check, dc_cause cause) {
    for (int i = 0; i < c->xfails.count; i++) {
        const dc_xfail *xfail = c->xfails.at[i];
        if (check < 0 ? xfail->cause == cause
                      : (!xfail->checks || xfail->checks & DC_BIT(check)) &&
                            (!xfail->cause || xfail->cause == cause))
            return xfail;
    }
    return NULL;
}

/* A case that an error cut short may lack its causes, so only the checks count. */
static bool may_all_be_expected(const dc_case *c, const dc_result *result) {
    uint32_t listed = 0;
    for (int i = 0; i < c->xfails.count; i++) {
        const dc_xfail *xfail = c->xfails.at[i];
        listed |= xfail->checks ? xfail->checks : UINT32_MAX;
    }
    for (int check = 0; check < DC_CHECKS; check++)
        if (result->findings[check].verdict == DC_FAIL && !(listed & DC_BIT(check)))
            return false;
    return true;
}

static void apply_xfails(dc_inquiry *inquiry) {
    const dc_case *c = inquiry->c;
    dc_result *result = inquiry->result;
    const dc_xfail *xfail = c->xfails.at[0];
    if (inquiry->ending == DC_FAILED) {
        result->verdict = may_all_be_expected(c, result) ? DC_ERROR : result->verdict;
        return;
    }
    if (result->verdict == DC_FAIL) {
        if (inquiry->ending != DC_RETURNED && inquiry->ending != DC_MISSHAPEN)
            xfail = excuse(c, -1, result->diagnosis.cause);
        for (int check = 0; xfail && check < DC_CHECKS; check++)
            if (result->findings[check].verdict == DC_FAIL)
                xfail = excuse(c, check, result->findings[check].diagnosis.cause);
    }
    if (!xfail || (result->verdict != DC_FAIL && result->verdict != DC_PASS))
        return;
    result->verdict = result->verdict == DC_FAIL ? DC_XFAIL : DC_XPASS;
    result->link = xfail->link;
    dc_append(result->reason, sizeof result->reason, "; ", "%s",
              xfail->reason ? xfail->reason : "a known failure");
}

void dc_give_verdict(dc_inquiry *inquiry) {
    dc_result *result = inquiry->result;
    for (dc_check check = 0; check < (dc_check)DC_CHECKS; check++)
        settle(inquiry, check);
    if (result->findings[DC_CHECK_REPEATABLE].verdict != DC_PASS)
        result->strength = NAN;
    result->nan_behaviour = nan_behaviour(inquiry->nan_seen);
    judge_case(inquiry);
    if (inquiry->c->planted && result->verdict == DC_FAIL) {
        result->verdict = DC_XFAIL;
        dc_append(result->reason, sizeof result->reason, "; ", "a planted fault");
    } else if (inquiry->c->xfails.count) {
        apply_xfails(inquiry);
    }
}
