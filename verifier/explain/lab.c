#include "verifier/explain/lab.h"

#include "verifier/explain/specimens.h"

#include <detcheck/base/random.h>

#include <ctype.h>
#include <stdarg.h>

/* A symptom that comes in one call of five is then missed once in a thousand times. */
enum { TRIES_FOR_A_RACE = 32 };

const char *dc_say(dc_lab *lab, const char *format, ...) {
    char text[1200];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    const char *copy = dc_pool_print(&lab->explanation->pool, "%s", text);
    lab->explanation->incomplete |= !copy;
    return copy ? copy : "";
}

const char *dc_say_value(dc_lab *lab, uint64_t bits) {
    return dc_say(lab, "%s", dc_value_text(lab->problem->dtype, bits).text);
}

const char *dc_group_word(const dc_lab *lab) {
    const dc_operation *op = lab->problem->op;
    return op->collective                                     ? "team"
           : strcmp(op->name, "reduce_by_key") == 0           ? "run"
           : dc_arrays_find(&lab->problem->inputs, "offsets") ? "segment"
                                                              : "group";
}

void dc_record(dc_lab *lab, dc_experiment experiment) {
    lab->refuted[experiment.cause] |= experiment.bearing == DC_RULES_OUT;
    dc_explanation_add(lab->explanation, experiment);
}

void dc_conclude(dc_lab *lab, dc_experiment experiment, const char *grounds) {
    experiment.bearing = grounds ? DC_SUPPORTS : DC_RULES_OUT;
    if (!lab->grounds[experiment.cause])
        lab->grounds[experiment.cause] = grounds;
    dc_record(lab, experiment);
}

void dc_record_untested(dc_lab *lab, dc_experiment experiment) {
    const dc_execution *last = &lab->study->last;
    experiment.bearing = DC_UNTESTED;
    experiment.result =
        dc_say(lab, "Not carried out: %.300s.",
               last->ending == DC_RETURNED ? "the output has another length" : last->message);
    dc_record(lab, experiment);
}

bool dc_has_grounds(const dc_lab *lab) {
    for (int cause = 0; cause < DC_COUNT(lab->grounds); cause++)
        if (lab->grounds[cause])
            return true;
    return false;
}

void dc_remark(dc_lab *lab, const char *sentence) {
    dc_append(lab->remarks, sizeof lab->remarks, " ", "%s", sentence);
}

bool dc_lab_ok(dc_lab *lab, dc_status status) {
    lab->explanation->incomplete |= status != DC_OK;
    return status == DC_OK;
}

dc_inquiry *dc_lab_inquiry(dc_lab *lab) {
    lab->inquiry.ending = DC_RETURNED;
    return &lab->inquiry;
}

int dc_affordable(const dc_lab *lab, int wanted, double share) {
    const dc_study *study = lab->study;
    double fit = study->seconds > 0 ? lab->allowance * share * (double)study->calls / study->seconds
                                    : wanted;
    return fit >= wanted ? wanted : fit > 3 ? (int)fit : 3;
}

int dc_lab_tries(const dc_lab *lab, double share) {
    return lab->symptom == DC_VARIES || lab->racy ? dc_affordable(lab, TRIES_FOR_A_RACE, share) : 1;
}

dc_repetition dc_reseeded(const dc_repetition *base, int index) {
    dc_repetition repetition = *base;
    repetition.seed = index ? dc_random(base->seed, 0, (uint64_t)index).word[0] : base->seed;
    return repetition;
}

bool dc_lab_call(dc_lab *lab, const dc_problem *problem, const dc_repetition *repetition) {
    dc_problem other = {0};
    if (lab->primed && dc_lab_ok(lab, dc_problem_derive(problem, &other, &lab->inquiry.error))) {
        dc_array_fill(&other.values, dc_marker(problem));
        dc_study_call(lab->study, &other, repetition);
    }
    dc_problem_free(&other);
    return dc_study_call(lab->study, problem, repetition);
}

bool dc_lab_result(dc_lab *lab, const dc_problem *problem, int64_t group, uint64_t *bits) {
    if (!dc_lab_call(lab, problem, &lab->repetition) ||
        dc_lab_out(lab)->count != problem->groups.count)
        return false;
    *bits = dc_get(dc_lab_out(lab), group);
    return true;
}

dc_showing dc_lab_once(dc_lab *lab, const dc_subject *subject, const dc_repetition *repetition,
                       dc_judgement *judgement) {
    const dc_execution *last = &lab->study->last;
    bool returned = dc_lab_call(lab, &subject->problem, repetition);
    *judgement = (dc_judgement){0};
    if (lab->symptom == DC_DIES &&
        last->ending == (lab->suspect == DC_CAUSE_HANG ? DC_HUNG : DC_CRASHED))
        return DC_SHOWS;
    if (lab->symptom == DC_WRONG_OUTPUT &&
        (last->ending == DC_MISSHAPEN ||
         (last->damage.cause && last->damage.cause == lab->suspect)))
        return DC_SHOWS;
    if (!returned)
        return DC_NOT_RUN;
    if (lab->symptom == DC_DIES)
        return DC_CLEAN;
    if (lab->symptom == DC_PES_DIFFER)
        return dc_compare_pes(subject, dc_lab_out(lab)).columns ? DC_SHOWS : DC_CLEAN;
    dc_judge(subject, &lab->contract, &last->outputs, judgement);
    /* Poison in an output is wrong for one check or another. */
    bool violates =
        lab->study->fault == DC_CHECK_MEMORY
            ? judgement->wrong || judgement->structure_wrong || judgement->nan_seen & DC_CREATED
            : judgement->checks[lab->study->fault].violated || judgement->structure_wrong ||
                  (judgement->wrong && lab->study->fault != DC_CHECK_ZEROS);
    return violates ? DC_SHOWS : DC_CLEAN;
}

/* A variation may follow the schedule, the addresses or the process, so all of them change. */
static dc_repetition nth_of_variation(const dc_lab *lab, const dc_repetition *base, int index) {
    dc_repetition repetition = dc_reseeded(base, index);
    if (lab->symptom == DC_TWO_WAYS)
        return index ? lab->exhibit->other : *base;
    repetition.placement += index;
    repetition.runner = (base->runner + index) % DC_RUNNERS;
    return repetition;
}

dc_showing dc_lab_shows(dc_lab *lab, const dc_subject *subject, const dc_repetition *base,
                        int tries) {
    bool compares = dc_lab_compares(lab);
    dc_hash first = {0};
    dc_judgement judgement;
    tries = lab->symptom == DC_TWO_WAYS ? 2 : tries;
    for (int i = 0; i < tries && !compares; i++) {
        dc_repetition repetition = dc_reseeded(base, i);
        dc_showing showing = dc_lab_once(lab, subject, &repetition, &judgement);
        if (showing != DC_CLEAN)
            return showing;
    }
    for (int i = 0; i < tries && compares; i++) {
        dc_repetition repetition = nth_of_variation(lab, base, i);
        if (!dc_lab_call(lab, &subject->problem, &repetition))
            return DC_NOT_RUN;
        dc_hash hash = dc_study_hash(lab->study);
        if (i && !dc_hash_equal(hash, first))
            return DC_SHOWS;
        first = hash;
    }
    return DC_CLEAN;
}

const char *dc_symptom_words(dc_lab *lab, bool shows, int tries) {
    static const char *const words[][2] = {
        [DC_WRONG_OUTPUT] = {"the fault does not show", "the fault shows"},
        [DC_DIES] = {"the kernel returns", "the kernel does not return"},
        [DC_PES_DIFFER] = {"the results agree", "the results differ from PE to PE"},
        [DC_VARIES] = {"the bits are the same", "the bits vary"},
        [DC_TWO_WAYS] = {"both configurations give the same bits", "the configurations differ"},
        [DC_UNEVEN] = {"the results are the same", "the results differ"}};
    return shows || tries < 2 ? words[lab->symptom][shows]
                              : dc_say(lab, "%s in %d calls", words[lab->symptom][0], tries);
}

const char *dc_say_showing(dc_lab *lab, dc_showing showing, int tries) {
    const char *words = dc_symptom_words(lab, showing == DC_SHOWS, tries);
    return *words ? dc_say(lab, "%c%s.", toupper(*words), words + 1) : "";
}
