#include "verifier/suite/attempt.h"

#include "verifier/repeat/check.h"

#include <math.h>
#include <signal.h>

void dc_held_input_free(dc_held_input *input) {
    dc_subject_free(&input->subject);
    dc_room_release(&input->room);
}

static bool is_refused(const dc_case *c, dc_result *result) {
    const dc_kernel_info *kernel = c->kernel;
    const dc_recipe *recipe = &c->source->recipe;
    const char *lacks = NULL;
    if (!c->source->op->opaque && kernel->reductions &&
        !(kernel->reductions & DC_BIT(recipe->reduce)))
        lacks = dc_reduce_names[recipe->reduce];
    if (kernel->dtypes && !(kernel->dtypes & DC_BIT(recipe->dtype)))
        lacks = dc_dtype_names[recipe->dtype];
    if (lacks)
        dc_print(result->reason, sizeof result->reason, "the kernel does not take %s", lacks);
    else if (c->site.missing)
        dc_print(result->reason, sizeof result->reason, "%s", c->site.missing);
    return *result->reason;
}

static bool is_given(const dc_case *c) {
    return c->kernel->form == DC_FORM_RECORDED || c->kernel->form == DC_FORM_PROGRAM;
}

static bool end_in_error(dc_result *result, const dc_error *error) {
    result->verdict = DC_ERROR;
    dc_print(result->reason, sizeof result->reason, "%s", error->message);
    return false;
}

bool dc_attempt_prepare(dc_attempt *attempt) {
    const dc_case *c = attempt->c;
    dc_held_input *input = attempt->input;
    dc_result *result = &attempt->result;
    dc_result_start(result);
    attempt->left_out = c->planted && c->planted->caught;
    if (attempt->left_out || is_refused(c, result) ||
        !dc_room_claim(&input->room, c->source->recipe.bytes, result->reason,
                       sizeof result->reason))
        return false;
    if (!input->made) {
        input->status = dc_source_make(c->source, 0, &input->subject, NULL, &input->error);
        input->made = true;
    }
    const char *unhandled = input->status == DC_OK && !is_given(c)
                                ? dc_problem_unhandled(&input->subject.problem, c->kernel->handles)
                                : NULL;
    if (unhandled) {
        dc_print(result->reason, sizeof result->reason,
                 c->kernel->command    ? "the command does not name {%s}"
                 : c->kernel->function ? "the function does not take '%s'"
                                       : "the kernel does not list '%s' among what it handles",
                 unhandled);
        attempt->left_out = c->optional;
        return false;
    }
    if (input->status == DC_OK && !input->ready) {
        input->subject.meter = attempt->meter;
        input->status = dc_subject_solve(&input->subject, attempt->registry->oracle, &input->error);
        input->subject.meter = (dc_meter){0};
        input->ready = input->status == DC_OK;
    }
    return input->status == DC_OK || end_in_error(result, &input->error);
}

/* Stands between the judge and an executor, to see how its calls end. */
typedef struct watch {
    dc_executor executor;
    dc_attempt *attempt;
} watch;

static void note_ending(dc_attempt *attempt, double started, const dc_execution *execution) {
    static const int outside[] = {SIGKILL, SIGTERM, SIGINT, SIGHUP};
    double seconds = dc_now() - started;
    attempt->slowest = fmax(attempt->slowest, seconds);
    if (execution->ending == DC_RETURNED)
        return;
    /* A deadlock that a scheduler saw ends as a hang too, but at once. */
    attempt->timed_out |= seconds >= attempt->c->regimen.timeout;
    attempt->killed |= execution->ending == DC_CRASHED && attempt->c->site.job.program;
    for (int i = 0; i < DC_COUNT(outside); i++) {
        char name[64];
        dc_print(name, sizeof name, "(%s)", strsignal(outside[i]));
        attempt->killed |= strstr(execution->message, name) != NULL;
    }
}

static void execute(dc_executor *self, const dc_case *c, const dc_problem *problem,
                    const dc_repetition *repetition, dc_execution *execution) {
    dc_attempt *attempt = ((watch *)self)->attempt;
    double started = dc_now();
    if (attempt->deadline > 0 && started >= attempt->deadline) {
        attempt->abandoned = true;
        execution->ending = DC_FAILED;
        dc_print(execution->message, sizeof execution->message, "the budget ended");
        return;
    }
    attempt->executor->execute(attempt->executor, c, problem, repetition, execution);
    note_ending(attempt, started, execution);
}

static void finish(dc_executor *self, const dc_case *c, bool tainted, dc_execution *execution) {
    dc_attempt *attempt = ((watch *)self)->attempt;
    double started = dc_now();
    if (attempt->executor->finish)
        attempt->executor->finish(attempt->executor, c, tainted, execution);
    note_ending(attempt, started, execution);
}

void dc_attempt_judge(dc_attempt *attempt) {
    const dc_case *c = attempt->c;
    dc_subject subject = attempt->input->subject;
    dc_error error;
    subject.meter = attempt->meter;
    if (is_given(c)) {
        dc_check_case(c, &subject, attempt->recorded, &attempt->result);
        return;
    }
    if (!attempt->executor &&
        attempt->registry->open_executor(c, &attempt->executor, &error) != DC_OK) {
        end_in_error(&attempt->result, &error);
        return;
    }
    if (attempt->executor->forecast)
        attempt->executor->forecast->jobs = attempt->jobs;
    watch w = {*attempt->executor, attempt};
    w.executor.execute = execute;
    w.executor.finish = finish;
    dc_check_case(c, &subject, &w.executor, &attempt->result);
    attempt->stopped = attempt->executor->stopped;
    if (dc_result_keep_names(&attempt->result, &attempt->names, &error) == DC_OK)
        return;
    dc_result_free(&attempt->result);
    dc_result_start(&attempt->result);
    end_in_error(&attempt->result, &error);
}
