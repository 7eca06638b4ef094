/* dc_shrink: from a stored case to a folder with a small input, its suite and a bug report. */
#include "reports/shrink/shrink.h"

#include "adapters/shrink/folder.h"
#include "adapters/shrink/suite.h"

enum { USUAL_BUDGET = 60 };

static const char suite_name[] = "detcheck.yaml";
static const char report_name[] = "report.md";

typedef struct job {
    dc_shrinking found;
    dc_shrink_folder folder;
    dc_text command, suite, report;
} job;

static dc_status check_case(const dc_revived *revived, dc_shrinking *found, dc_error *error) {
    const dc_stored_case *stored = &revived->stored;
    int cause = DC_CAUSE_UNKNOWN;
    if (!revived->study.c)
        return DC_BAD(error,
                      "case %s has outputs that were recorded elsewhere, so detcheck cannot try "
                      "its kernel on a smaller input. Give the kernel to `run`, as a command or a "
                      "plugin",
                      stored->id);
    if (revived->study.c->kernel->form == DC_FORM_PROGRAM)
        return DC_BAD(error,
                      "case %s is a whole program, whose input detcheck does not know and cannot "
                      "shrink. With `run --op custom --array NAME=FILE -- COMMAND` it does",
                      stored->id);
    found->failed = dc_in_list("fail,xfail", stored->verdict);
    if (!found->failed && !stored->cause)
        return DC_BAD(error,
                      "case %s broke no check (its verdict is %s), so there is nothing to shrink",
                      stored->id, stored->verdict);
    if (stored->cause)
        DC_TRY(dc_parse_name("cause", stored->cause, dc_cause_names, &cause, error));
    found->stored_cause = (dc_cause)cause;
    found->progress = revived->asked->progress;
    found->progress_user = revived->asked->progress_user;
    return dc_revived_budget(revived, USUAL_BUDGET, &found->budget, error);
}

static dc_status check_folder(dc_revived *revived, dc_shrink_folder *folder, dc_error *error) {
    const dc_arrays *inputs = &revived->study.own.problem.inputs;
    DC_TRY(dc_shrink_folder_open(folder, error));
    for (int i = 0; i < inputs->count; i++) {
        char name[DC_MAX_NAME + 8];
        dc_print(name, sizeof name, "%s.npy", inputs->items[i].name);
        DC_TRY(dc_shrink_folder_check(folder, name, error));
    }
    if (!revived->study.c->kernel->function)
        DC_TRY(dc_shrink_folder_check(folder, suite_name, error));
    return dc_shrink_folder_check(folder, report_name, error);
}

static dc_status add_notes(dc_revived *revived, const dc_shrinking *found, dc_error *error) {
    const dc_case *c = &found->sample->c;
    dc_pool *pool = &revived->pool;
    dc_items *notes = &revived->notes;
    if (found->required)
        DC_TRY(dc_items_add(pool, notes,
                            dc_pool_print(pool, "the case allowed `%s`; the shrunk one requires it",
                                          dc_check_names[found->fault]),
                            error));
    if (found->nan_pinned)
        DC_TRY(
            dc_items_add(pool, notes,
                         dc_pool_print(pool,
                                       "the kernel propagates or ignores a NaN by its place, and "
                                       "one input shows one of these; so the shrunk case has "
                                       "`nan: %s`",
                                       dc_nan_policy_names[c->contract.nan]),
                         error));
    if (found->derived)
        DC_TRY(dc_items_add(pool, notes,
                            (char *)"repeating this input alone did not show the fault; it needs "
                                    "the other calls that `run` makes from it",
                            error));
    if (found->misses)
        DC_TRY(dc_items_add(
            pool, notes,
            dc_pool_print(
                pool, "the fault stayed away in %d of %d tries, so the suite may pass now and then",
                found->misses, found->tries),
            error));
    if (c->regimen.timeout < revived->study.c->regimen.timeout)
        DC_TRY(dc_items_add(pool, notes,
                            dc_pool_print(pool, "the timeout is now %g s, from %g s",
                                          c->regimen.timeout, revived->study.c->regimen.timeout),
                            error));
    return DC_OK;
}

static dc_status describe(dc_revived *revived, job *j, dc_shrunk *shrunk, dc_error *error) {
    const dc_sample *sample = j->found.sample;
    bool on_gpu = strcmp(sample->c.site.device, "gpu") == 0;
    DC_TRY(add_notes(revived, &j->found, error));
    DC_TRY(dc_shrunk_command(&revived->pool, sample, revived->out, &j->command, error));
    *shrunk = (dc_shrunk){.found = &j->found,
                          .from = revived->study.c,
                          .before = &revived->study.own.problem,
                          .folder = revived->asked->out,
                          .command = dc_text_get(&j->command),
                          .notes = revived->notes};
    if (!sample->c.kernel->function) {
        DC_TRY(dc_suite_of_command(&revived->pool, shrunk->command, &j->suite, error));
        shrunk->suite = dc_text_get(&j->suite);
        shrunk->command = "detcheck run detcheck.yaml";
    } else if (!*sample->c.kernel->function->rerun || !dc_can_rerun("function", shrunk->command)) {
        shrunk->command = NULL;
    } else {
        shrunk->command += strspn(shrunk->command, " ");
    }
    return dc_environment(&revived->pool, on_gpu ? &revived->plan->gpu : &(dc_gpu){0},
                          &shrunk->environment, error);
}

static dc_status fill_folder(dc_revived *revived, job *j, dc_shrunk *shrunk, dc_error *error) {
    DC_TRY(check_folder(revived, &j->folder, error));
    DC_TRY(dc_shrink_study(&revived->study, &j->found, error));
    DC_TRY(describe(revived, j, shrunk, error));
    dc_add_bug_report(shrunk, &j->report);
    const dc_arrays *inputs = &dc_sample_problem(j->found.sample)->inputs;
    for (int i = 0; i < inputs->count; i++)
        DC_TRY(dc_shrink_folder_add_array(&j->folder, &inputs->items[i], error));
    if (shrunk->suite)
        DC_TRY(dc_shrink_folder_add_text(&j->folder, suite_name, &j->suite, error));
    return dc_shrink_folder_add_text(&j->folder, report_name, &j->report, error);
}

static dc_status shrink(dc_revived *revived, const dc_errand *errand, dc_error *error) {
    job j = {.folder = {revived}};
    dc_shrunk shrunk = {0};
    dc_text text = {0};
    DC_TRY(check_case(revived, &j.found, error));
    dc_status status =
        dc_shrink_folder_close(&j.folder, fill_folder(revived, &j, &shrunk, error), error);
    if (status == DC_OK) {
        shrunk.files = j.folder.written;
        (errand->format == DC_FORMAT_JSON ? dc_add_shrunk_json : dc_add_shrunk_summary)(&shrunk,
                                                                                        &text);
        status = dc_answer_errand(errand, &text, error);
    }
    dc_sample_free(j.found.sample);
    dc_text_free(&j.command);
    dc_text_free(&j.suite);
    dc_text_free(&j.report);
    return status;
}

dc_status dc_shrink(const dc_request *request, const char *id, dc_format format, FILE *stream,
                    dc_status *verdict, dc_error *error) {
    *verdict = DC_OK;
    if (!request->out)
        return DC_BAD(error, "shrink needs a folder to fill: add --out DIR");
    if (format != DC_FORMAT_TEXT && format != DC_FORMAT_JSON)
        return DC_BAD(error, "shrink writes text or JSON");
    return dc_with_case(request, id, shrink, &(dc_errand){"shrink", format, 0, stream, verdict},
                        error);
}
