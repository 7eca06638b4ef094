/* dc_explain. */
#include "verifier/explain/explain.h"
#include "adapters/race/race.h"
#include "adapters/study/revive.h"
#include "reports/study/study.h"
#include "verifier/base/clock.h"
#include "verifier/order/order.h"

#include <math.h>

enum { USUAL_SECONDS = 60 };

static dc_cause cause_named(const char *name) {
    dc_cause cause = DC_CAUSE_UNKNOWN;
    while (cause && strcmp(dc_cause_names[cause], name ? name : "") != 0)
        cause--;
    return cause;
}

/* Without a fault to work on, the run's own evidence is all there is. */
static void repeat_the_run(const dc_stored_case *stored, const char *why,
                           dc_explanation *explanation) {
    explanation->diagnosis =
        dc_diagnosed(cause_named(stored->cause), "%s%s%s%s", why,
                     stored->evidence ? " The run's evidence: " : "",
                     stored->evidence ? stored->evidence : "", stored->evidence ? "." : "");
}

/* It has a budget of its own, since the experiments may have used all of theirs. */
static dc_status find_line(dc_study *study, double seconds, const dc_rivals *rivals,
                           dc_explanation *explanation, dc_error *error) {
    study->deadline = dc_now() + seconds;
    return rivals->found && rivals->pair[0].model
               ? dc_find_race(study, rivals->problem, rivals->pair, explanation, error)
               : DC_OK;
}

static dc_status investigate(dc_revived *revived, dc_explanation *explanation, dc_status *verdict,
                             dc_error *error) {
    dc_study *study = &revived->study;
    const dc_stored_case *stored = &revived->stored;
    dc_rivals rivals = {0};
    double seconds;
    DC_TRY(dc_revived_budget(revived, USUAL_SECONDS, &seconds, error));
    *verdict = DC_OK;
    if (!study->c) {
        repeat_the_run(stored, "The outputs were recorded elsewhere, so no experiment can be run.",
                       explanation);
        return DC_OK;
    }
    bool failed = dc_in_list("fail,xfail", stored->verdict);
    DC_TRY(dc_study_check_briefly(study, failed, stored->cause, error));
    if ((failed && study->result.verdict != DC_FAIL) ||
        (stored->cause && study->fault == DC_NO_FAULT)) {
        repeat_the_run(stored,
                       "What the run found did not come again, so it could not be tested. If the "
                       "kernel is unchanged, it is rare: run the case with more --reps.",
                       explanation);
        *verdict = DC_UNABLE;
        return DC_OK;
    }
    double end = dc_now() + seconds;
    if (study->fault != DC_NO_FAULT)
        DC_TRY(dc_run_experiments(study, seconds, explanation, &rivals, error));
    study->deadline = end;
    DC_TRY(dc_find_ordering(study, fmin(end - dc_now(), seconds / 2), explanation, error));
    DC_TRY(find_line(study, seconds, &rivals, explanation, error));
    dc_round_off(study, explanation);
    return explanation->incomplete ? DC_NO_MEMORY(error) : DC_OK;
}

/* A store that cannot be written does not take the answer away. */
static dc_status keep(dc_revived *revived, const dc_studied *studied,
                      const dc_explanation *explanation, dc_error *error) {
    dc_text document = {0};
    dc_error why;
    dc_text_add_json(&document, dc_explanation_json(studied, explanation), JSON_COMPACT);
    dc_status status = document.failed ? DC_NO_MEMORY(&why)
                                       : dc_store_explanation(revived->store, &revived->stored,
                                                              explanation->diagnosis.cause,
                                                              dc_text_get(&document), &why);
    dc_text_free(&document);
    return status == DC_OK
               ? DC_OK
               : dc_items_add(&revived->pool, &revived->notes,
                              dc_pool_print(&revived->pool, "this was not stored: %s", why.message),
                              error);
}

static dc_status explain(dc_revived *revived, const dc_errand *errand, dc_error *error) {
    dc_studied studied = {&revived->stored, &revived->notes, &revived->study};
    dc_explanation explanation = {.element = -1, .onset = -1, .tile = -1};
    dc_text text = {0};
    dc_status status = investigate(revived, &explanation, errand->verdict, error);
    /* An earlier explanation is worth more than the news that there is none. */
    if (status == DC_OK && *errand->verdict == DC_OK)
        status = keep(revived, &studied, &explanation, error);
    if (status == DC_OK) {
        if (errand->format == DC_FORMAT_JSON)
            dc_text_add_json(&text, dc_explanation_json(&studied, &explanation), 0);
        else
            dc_add_explanation(&studied, &explanation, &text);
        status = dc_answer_errand(errand, &text, error);
    }
    dc_pool_free(&explanation.pool);
    return status;
}

dc_status dc_explain(const dc_request *request, const char *id, dc_format format, FILE *stream,
                     dc_status *verdict, dc_error *error) {
    *verdict = DC_UNABLE;
    return dc_with_case(request, id, explain, &(dc_errand){"explain", format, 0, stream, verdict},
                        error);
}
