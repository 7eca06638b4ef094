#include "verifier/study/study.h"

#include "verifier/base/clock.h"
#include "verifier/repeat/check.h"

/* Enough to meet each placement, poison and runner. */
enum { BRIEF_REPS = 12 };

dc_status dc_study_open(dc_study *study, dc_error *error) {
    const dc_case *c = study->c;
    dc_result_start(&study->result);
    study->fault = DC_NO_FAULT;
    if (c->site.missing)
        return DC_CANNOT(error, "%s cannot run here: %s", c->kernel->name, c->site.missing);
    DC_TRY(dc_source_make(c->source, 0, &study->own, NULL, error));
    return dc_subject_solve(&study->own, study->registry->oracle, error);
}

static void close_executor(dc_study *study) {
    if (study->opened)
        study->opened->close(study->opened);
    study->opened = NULL;
}

static void forget_check(dc_study *study) {
    for (int fault = 0; fault < DC_FAULTS; fault++) {
        dc_subject_free(&study->exhibits[fault].subject);
        study->exhibits[fault] = (dc_exhibit){0};
    }
    dc_result_free(&study->result);
    dc_result_start(&study->result);
}

void dc_study_close(dc_study *study) {
    dc_execution unused = {0};
    if (study->given && study->calls)
        study->given->finish(study->given, study->c, false, &unused);
    close_executor(study);
    forget_check(study);
    dc_subject_free(&study->own);
    dc_pool_free(&study->names);
}

dc_status dc_study_executor(dc_study *study, const dc_case *c, dc_executor **executor,
                            dc_error *error) {
    if (c->site.job.program && c->source->pes != study->opened_pes)
        close_executor(study);
    if (!study->given && !study->opened)
        DC_TRY(study->registry->open_executor(c, &study->opened, error));
    study->opened_pes = c->source->pes;
    *executor = study->given ? study->given : study->opened;
    return DC_OK;
}

/* A fault that no call shows, such as a crash as the kernel is torn down, has the own input too. */
static dc_status choose_exhibit(dc_study *study, dc_error *error) {
    const dc_result *result = &study->result;
    int place = study->fault == DC_NO_FAULT ? DC_FAULT_DEATH : study->fault;
    dc_exhibit *exhibit = &study->exhibits[place];
    dc_inquiry inquiry = {study->c, &study->own, NULL, &study->result, study->exhibits};
    inquiry.reference_repetition =
        result->pattern_count ? result->patterns[0].first : dc_study_repetition(study, 0, 0);
    if (!exhibit->kept)
        dc_keep_exhibit(&inquiry, place, NULL, NULL);
    if (!exhibit->kept)
        return DC_CANNOT(error, "%s", inquiry.error.message);
    study->exhibit = exhibit;
    return dc_subject_solve(&exhibit->subject, study->registry->oracle, error);
}

dc_status dc_study_check(dc_study *study, dc_error *error) {
    dc_result *result = &study->result;
    dc_executor *executor;
    DC_TRY(dc_study_executor(study, study->c, &executor, error));
    dc_check_and_keep(study->c, &study->own, executor, result, study->exhibits);
    DC_TRY(dc_result_keep_names(result, &study->names, error));
    if (executor->stopped)
        return DC_CANNOT(error, "the run was stopped");
    if (result->verdict == DC_SKIP || result->verdict == DC_ERROR)
        return DC_CANNOT(error, "case %s %s: %s", study->c->id,
                         result->verdict == DC_SKIP ? "is skipped" : "ends in an error",
                         result->reason);
    study->fault = dc_gravest_fault(result);
    return choose_exhibit(study, error);
}

dc_status dc_study_check_briefly(dc_study *study, bool fails, const char *cause, dc_error *error) {
    const dc_case *whole = study->c;
    /* A program's executor counts on the repetitions that were planned. */
    if (whole->regimen.reps <= 2 * (int64_t)BRIEF_REPS || study->given)
        return dc_study_check(study, error);
    study->brief = *whole;
    study->brief.regimen.reps = BRIEF_REPS;
    study->c = &study->brief;
    DC_TRY(dc_study_check(study, error));
    if ((study->result.verdict == DC_FAIL) == fails &&
        strcmp(dc_cause_names[study->result.diagnosis.cause], cause ? cause : "") == 0)
        return DC_OK;
    forget_check(study);
    study->c = whole;
    return dc_study_check(study, error);
}

dc_repetition dc_study_repetition(const dc_study *study, int configuration, int64_t index) {
    return dc_inquiry_repetition(&(dc_inquiry){.c = study->c}, configuration, index);
}

bool dc_study_is_late(const dc_study *study) {
    return (study->deadline > 0 && dc_now() >= study->deadline) ||
           (study->opened && study->opened->stopped);
}

static bool decline(dc_study *study, dc_ending ending, const char *why) {
    study->last.ending = ending;
    dc_print(study->last.message, sizeof study->last.message, "%s", why);
    return false;
}

bool dc_study_call(dc_study *study, const dc_problem *problem, const dc_repetition *repetition) {
    dc_execution *last = &study->last;
    dc_source source = *study->c->source;
    dc_case c = *study->c;
    dc_repetition used = *repetition;
    dc_executor *executor;
    dc_error error;
    *last = (dc_execution){0};
    c.source = &source;
    c.regimen.timeout = study->timeout > 0 ? study->timeout : c.regimen.timeout;
    if (problem->op->collective)
        used.workers = source.pes = (int)problem->groups.pes.count;
    if (dc_study_is_late(study))
        return decline(study, DC_FAILED, "the time was up");
    if (!study->given && dc_problem_unhandled(problem, c.kernel->handles))
        return decline(study, DC_REFUSED, "the kernel does not handle such a problem");
    if (dc_study_executor(study, &c, &executor, &error) != DC_OK)
        return decline(study, DC_FAILED, error.message);

    /* Damage that a call did must not reach the next, but its outputs are needed until then. */
    dc_execution unused = {0};
    double started = dc_now();
    if (study->tainted && executor->finish)
        executor->finish(executor, &c, true, &unused);
    executor->execute(executor, &c, problem, &used, last);
    study->tainted = last->ending == DC_CRASHED || last->ending == DC_HUNG ||
                     last->ending == DC_FAILED || last->damage.cause == DC_CAUSE_OUT_OF_BOUNDS;
    study->calls++;
    study->seconds += dc_now() - started;
    return last->ending == DC_RETURNED;
}

dc_hash dc_study_hash(const dc_study *study) {
    return dc_hash_arrays((dc_hash){0}, &study->last.outputs, true);
}
