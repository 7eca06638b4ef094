#include "reports/escape.h"
#include "reports/order/order.h"
#include "reports/race/race.h"
#include "reports/study/study.h"
#include "verifier/study/remedies.h"

static dc_remedy remedy_of(const dc_studied *studied, const dc_explanation *explanation) {
    const dc_stored_case *c = studied->stored;
    return dc_remedy_for(explanation->diagnosis.cause, c->op, c->model != NULL);
}

static void add_experiment(int number, const dc_experiment *experiment, dc_text *text) {
    static const char *const verbs[] = {
        [DC_SUPPORTS] = "supports", [DC_RULES_OUT] = "rules out", [DC_UNTESTED] = "leaves open"};
    char lead[16];
    char bearing[64] = "";
    dc_print(lead, sizeof lead, "%3d. ", number);
    if (experiment->bearing != DC_DESCRIBES && experiment->cause)
        dc_print(bearing, sizeof bearing, " [%s %s]", verbs[experiment->bearing],
                 dc_cause_names[experiment->cause]);
    dc_add_paragraph(text, lead, 5, "%s", experiment->tried);
    dc_add_paragraph(text, "     -> ", 8, "%s%s", experiment->result, bearing);
}

static void add_cause(const dc_studied *studied, const dc_explanation *explanation, dc_text *text) {
    const dc_diagnosis *diagnosis = &explanation->diagnosis;
    dc_remedy remedy = remedy_of(studied, explanation);
    dc_text_add_line(text, "Cause: %s",
                     diagnosis->cause ? dc_cause_names[diagnosis->cause] : "none");
    if (*diagnosis->evidence)
        dc_add_paragraph(text, "  ", 2, "%s", diagnosis->evidence);
    if (!diagnosis->cause)
        return;
    dc_add_paragraph(text, "  usual fix: ", 4, "%s", remedy.fix);
    dc_text_add_line(text, "  reference kernel: %s%s%s%s", remedy.reference,
                     remedy.planted ? " (" : "", remedy.planted ? remedy.planted : "",
                     remedy.planted ? " has this kind of fault)" : "");
}

void dc_add_explanation(const dc_studied *studied, const dc_explanation *explanation,
                        dc_text *text) {
    dc_add_studied(studied, text);
    if (studied->study->c)
        dc_add_fault(studied->study, text);
    if (explanation->experiments.count)
        dc_text_add(text, "\nExperiments\n");
    for (int i = 0; i < explanation->experiments.count; i++)
        add_experiment(i + 1, explanation->experiments.at[i], text);
    dc_add_ordering(explanation->ordering, text);
    if (explanation->race) {
        dc_text_add(text, "\n");
        dc_add_race(explanation->race, text);
    }
    dc_text_add(text, "\n");
    add_cause(studied, explanation, text);
}

static json_t *number_or_null(int64_t number) {
    return number < 0 ? json_null() : json_integer(number);
}

static json_t *experiments_of(const dc_explanation *explanation) {
    json_t *list = json_array();
    for (int i = 0; i < explanation->experiments.count; i++) {
        const dc_experiment *e = explanation->experiments.at[i];
        dc_json_append(&list, json_pack("{sssososs so}", "name", e->name, "tried",
                                        dc_json_text(e->tried), "result", dc_json_text(e->result),
                                        "bearing", dc_bearing_names[e->bearing], "cause",
                                        dc_json_filled(dc_cause_names[e->cause])));
    }
    return list;
}

json_t *dc_explanation_json(const dc_studied *studied, const dc_explanation *explanation) {
    const dc_study *study = studied->study;
    dc_remedy remedy = remedy_of(studied, explanation);
    bool has_check = study->c && study->fault != DC_NO_FAULT && study->fault != DC_FAULT_DEATH;
    const struct {
        const char *key;
        json_t *value;
    } members[] = {
        {"check", dc_json_text(has_check ? dc_check_names[study->fault] : NULL)},
        {"cause", dc_json_filled(dc_cause_names[explanation->diagnosis.cause])},
        {"tested", json_boolean(explanation->tested)},
        {"summary", dc_json_filled(explanation->diagnosis.evidence)},
        {"fix", dc_json_text(remedy.fix)},
        {"reference", dc_json_text(remedy.reference)},
        {"planted", dc_json_text(remedy.planted)},
        {"element", number_or_null(explanation->element)},
        {"onset", number_or_null(explanation->onset)},
        {"tile", number_or_null(explanation->tile)},
        {"accumulator", dc_json_filled(dc_dtype_names[explanation->accumulator])},
        {"experiments", experiments_of(explanation)},
        {"order", dc_ordering_json(explanation->ordering)},
        {"race", explanation->race ? dc_race_json(explanation->race) : json_null()},
    };
    json_t *object = dc_studied_json(studied);
    for (int i = 0; i < DC_COUNT(members); i++)
        dc_json_set(&object, members[i].key, members[i].value);
    return object;
}
