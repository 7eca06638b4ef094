/* dc_time: checks the cases as `run` does, and times those that pass. */
#include "adapters/api/home.h"
#include "adapters/files/replace.h"
#include "adapters/programs/programs.h"
#include "adapters/timing/sides.h"
#include "verifier/history/timings.h"
#include "verifier/suite/run.h"
#include "verifier/timing/findings.h"
#include "verifier/timing/machine.h"
#include "verifier/timing/measure.h"

#include <unistd.h>

#define NOT_A_STORE "%s is not a store, which a baseline of times is"

enum { USUAL_SECONDS = 30 };

typedef struct session {
    dc_side own, rival;
    const dc_side *checked; /* the side that is being */
    dc_timing timing;
    dc_run_heading heading;
    const char *baseline; /* a store or a run */
    double seconds;
    dc_run_ref run;
} session;

static bool is_store(const char *path) {
    static const char magic[] = "SQLite format 3";
    char start[sizeof magic] = "";
    FILE *file = fopen(path, "rbe");
    bool found =
        file && fread(start, sizeof start, 1, file) == 1 && memcmp(start, magic, sizeof magic) == 0;
    if (file)
        fclose(file);
    return found;
}

/* A run's number, STORE:RUN, or a store. */
static bool names_a_run(const char *word, bool *has_number) {
    const char *colon = strrchr(word, ':');
    const char *number = colon ? colon + 1 : word;
    dc_path path;
    dc_print(path.text, sizeof path.text, "%.*s", colon ? (int)(colon - word) : 0, word);
    *has_number =
        *number && !number[strspn(number, "0123456789")] && (!colon || is_store(path.text));
    return *has_number || is_store(word);
}

static dc_status read_baseline(session *s, dc_error *error) {
    const char *cpu = "";
    bool has_number;
    dc_run_ref run;
    if (!names_a_run(s->baseline, &has_number))
        return access(s->baseline, F_OK) == 0
                   ? DC_BAD(error, NOT_A_STORE, s->baseline)
                   : DC_BAD(error, "there is no %s; --update-baseline writes it", s->baseline);
    for (int i = 0; i < s->heading.environment.count; i++)
        if (strcmp(((dc_fact *)s->heading.environment.at[i])->name, "cpu") == 0)
            cpu = ((dc_fact *)s->heading.environment.at[i])->value;
    DC_TRY(dc_open_run(s->baseline, s->own.request.db, &run, error));
    run.id = has_number ? run.id : 0;
    dc_status status = dc_read_earlier(run, cpu, &s->timing, error);
    dc_store_close(run.store);
    return status;
}

/* A gate that was asked for, and has nothing to compare, would hold whatever the times. */
static dc_status check_gates(const dc_request *request, const dc_timing *timing, dc_error *error) {
    static const char *const needs[] = {[DC_CLIFF] = "an axis, from --vary",
                                        [DC_SCALING] =
                                            "a CPU kernel or a command on several --workers",
                                        [DC_REGRESSION] = "--against or --baseline"};
    const dc_timing_terms *terms = &request->flags.timing;
    bool has[DC_GATES] = {[DC_REGRESSION] = request->against || request->baseline};
    int workers = 0;
    for (int i = 0; i < timing->points.count; i++) {
        const dc_timed *point = timing->points.at[i];
        has[DC_CLIFF] |= point->c->station->coordinates.count > 0;
        if (!dc_can_scale(point))
            continue;
        has[DC_SCALING] |= workers && workers != point->workers;
        workers = point->workers;
    }
    for (dc_gate gate = 0; timing->points.count && gate < DC_GATES; gate++)
        if (!has[gate] && (terms->thresholds[gate] > 0 || terms->required & DC_BIT(gate)))
            return DC_BAD(error, "the gate `%s` has nothing to compare; it needs %s",
                          dc_gate_names[gate], needs[gate]);
    return DC_OK;
}

/* The baseline of `run` is a file of bits, and is kept from its code. */
static dc_status prepare(session *s, const dc_request *request, dc_error *error) {
    dc_request *own = &s->own.request;
    bool has_number;
    bool against_run = request->against && names_a_run(request->against, &has_number);
    own->timed = true;
    own->baseline = NULL;
    own->update_baseline = false;
    s->baseline = against_run ? request->against : request->baseline;
    s->timing.cores = dc_usable_cores();
    s->timing.has_gate = request->against || (request->baseline && !request->update_baseline);
    s->seconds = USUAL_SECONDS;
    if (request->against && request->baseline)
        return DC_BAD(error, "give either --against or --baseline");
    if (request->update_baseline &&
        (!request->baseline || dc_same_file(request->baseline, request->db) ||
         strcmp(request->baseline, request->db) == 0))
        return DC_BAD(error, "--update-baseline needs --baseline FILE, a store other than --db");
    if (request->update_baseline && access(request->baseline, F_OK) == 0 &&
        !is_store(request->baseline))
        return DC_BAD(error, NOT_A_STORE, request->baseline);
    if (request->budget)
        DC_TRY(dc_parse_duration("--budget", request->budget, &s->seconds, error));
    DC_TRY(dc_plan_side(&s->own, false, &s->timing, error));
    DC_TRY(check_gates(request, &s->timing, error));
    if (request->against && !against_run)
        DC_TRY(dc_at("--against", dc_plan_rival(&s->own, &s->rival, &s->timing, error), error));
    DC_TRY(dc_prepare_run(own, &s->own.plan, "time", s->own.suite, &s->heading, error));
    if (request->update_baseline)
        return dc_check_writable(request->baseline, error);
    return s->baseline
               ? dc_at(against_run ? "--against" : "--baseline", read_baseline(s, error), error)
               : DC_OK;
}

/* Values that could not be judged are no reason to trust a time, and neither is a known failure. */
static bool note_check(void *user, const dc_case *c, const dc_result *result) {
    session *s = user;
    dc_verdict verdict = !result                       ? DC_SKIP
                         : result->verdict == DC_XPASS ? DC_PASS
                                                       : result->verdict;
    for (int i = s->checked->first_point; i < s->timing.points.count; i++) {
        dc_timed *point = s->timing.points.at[i];
        if (point->c != c || verdict == DC_PASS)
            continue;
        point->verdict = verdict;
        point->reason = !result ? "the kernel does not handle this input"
                        : verdict == DC_FAIL || verdict == DC_XFAIL
                            ? dc_pool_print(&s->timing.pool, "it fails its check (%s)",
                                            dc_cause_names[result->diagnosis.cause])
                            : dc_pool_print(&s->timing.pool, "%s", result->reason);
    }
    return true;
}

static dc_status check(session *s, const dc_side *side, dc_error *error) {
    dc_round round = {
        &side->request,      &side->plan, .store = s->run.store, .run_id = s->run.id, .jobs = 1,
        .tally = note_check, .user = s};
    s->checked = side;
    return !side->plan.cases.count ||
                   ((dc_case *)side->plan.cases.at[0])->kernel->form == DC_FORM_PROGRAM
               ? DC_OK
               : dc_run_round(&round, error);
}

static dc_status save_points(void *user, dc_error *error) {
    const session *s = user;
    return dc_store_timing(s->run, &s->timing, error);
}

static dc_status end_run(const session *s, dc_run_ref run, dc_verdict verdict, dc_error *error) {
    DC_TRY(dc_store_timing(run, &s->timing, error));
    return dc_store_end_run(run.store, run.id, &(dc_items){0}, verdict, dc_exit_status(verdict),
                            error);
}

static dc_status update_baseline(const session *s, const char *path, dc_verdict verdict,
                                 dc_error *error) {
    dc_run_ref run;
    DC_TRY(dc_store_open(path, true, &run.store, error));
    dc_status status = dc_store_begin_run(run.store, &s->heading, &run.id, error);
    if (status == DC_OK)
        status = end_run(s, run, verdict, error);
    dc_store_close(run.store);
    return status;
}

static dc_status carry_out(session *s, const dc_request *request, dc_error *error) {
    DC_TRY(dc_store_begin_run(s->run.store, &s->heading, &s->run.id, error));
    dc_void_junit(request, s->run.store, s->run.id);
    DC_TRY(check(s, &s->own, error));
    DC_TRY(check(s, &s->rival, error));
    DC_TRY(dc_measure(&s->timing, dc_registry_for(request), request, s->seconds,
                      (dc_timing_saver){save_points, s}, error));
    dc_verdict verdict = dc_timing_verdict(&s->timing, request->strict);
    DC_TRY(end_run(s, s->run, verdict, error));
    return request->update_baseline &&
                   update_baseline(s, request->baseline, verdict, error) != DC_OK
               ? DC_UNABLE
               : DC_OK;
}

dc_status dc_time(const dc_request *request, dc_outcome **outcome, dc_error *error) {
    session *s = calloc(1, sizeof *s);
    *outcome = NULL;
    if (!s)
        return DC_NO_MEMORY(error);
    dc_caller caller = dc_enter();
    dc_hosted hosted = {.caller = &caller};
    s->own.request = *request;
    if (request->flags.function) {
        hosted.function = *request->flags.function;
        s->own.request.flags.function = &hosted.function;
    }
    dc_status status = prepare(s, request, error);
    if (status == DC_OK)
        status = dc_store_open(request->db, true, &s->run.store, error);
    if (status == DC_OK && (status = carry_out(s, request, error)) == DC_OK)
        status = dc_make_outcome(request, s->run.store, s->run.id, outcome, error);
    else
        status = dc_cut_short(s->run.store, s->run.id, status, error);
    dc_timing_free(&s->timing);
    dc_plan_free(&s->rival.plan);
    dc_plan_free(&s->own.plan);
    free(s);
    return dc_leave(&caller, status);
}
