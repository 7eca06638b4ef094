/* dc_replay. */
#include "adapters/files/files.h"
#include "adapters/study/revive.h"
#include "reports/study/study.h"
#include "verifier/base/clock.h"

enum { USUAL_SECONDS = 60 };

static dc_status check_options(const dc_revived *revived, dc_error *error) {
    const dc_request *asked = revived->asked;
    const dc_regimen *regimen = &asked->flags.regimen;
    const dc_case *c = revived->study.c;
    if (!c)
        return DC_CANNOT(error,
                         "the outputs of case %s were recorded elsewhere, so there is no kernel to "
                         "run. This judges them again: %s",
                         revived->stored.id, revived->stored.rerun);
    if (regimen->configurations > asked->has_seed)
        return DC_BAD(error, "--workers takes one number here, and goes with --seed");
    if (regimen->configurations && c->source->pes)
        return DC_BAD(error, "the input has %d rows, one for each PE, so --workers cannot change",
                      c->source->pes);
    if (revived->out && revived->study.given)
        return DC_BAD(error, "--out is for a kernel's arrays, and this case is a whole program");
    dc_request guarded = *revived->request;
    guarded.db = revived->store_path;
    return revived->out ? dc_check_destination(&guarded, revived->plan, revived->out, error)
                        : DC_OK;
}

static dc_status report(dc_revived *revived, const dc_errand *errand, const dc_replaying *replay,
                        dc_error *error) {
    dc_studied studied = {&revived->stored, &revived->notes, &revived->study};
    dc_text text = {0};
    if (revived->out && !replay->first.count)
        return DC_CANNOT(error, "the kernel gave no output to write to %s", revived->asked->out);
    if (revived->out)
        DC_TRY(dc_write_arrays(revived->out, &replay->first, error));
    if (errand->format == DC_FORMAT_JSON)
        dc_text_add_json(&text, dc_replay_json(&studied, replay), 0);
    else
        dc_add_replay(&studied, replay, errand->style, &text);
    *errand->verdict = replay->verdict;
    return dc_answer_errand(errand, &text, error);
}

static dc_status replay_case(dc_revived *revived, const dc_errand *errand, dc_error *error) {
    const dc_request *asked = revived->asked;
    dc_replaying replay = {.pool = &revived->pool,
                           .stored = &revived->stored,
                           .seed = asked->has_seed ? &asked->seed : NULL,
                           .workers = asked->flags.regimen.workers[0]};
    double seconds;
    DC_TRY(check_options(revived, error));
    DC_TRY(dc_revived_budget(revived, USUAL_SECONDS, &seconds, error));
    DC_TRY(dc_list_patterns(revived->store, replay.pool, replay.stored, &replay.patterns, error));
    revived->study.deadline = dc_now() + seconds;
    dc_status status = dc_replay_case(&revived->study, &replay, error);
    if (status == DC_OK)
        status = report(revived, errand, &replay, error);
    dc_arrays_free(&replay.first);
    return status;
}

dc_status dc_replay(const dc_request *request, const char *id, dc_format format, uint32_t style,
                    FILE *stream, dc_status *verdict, dc_error *error) {
    *verdict = DC_UNABLE;
    return dc_with_case(request, id, replay_case,
                        &(dc_errand){"replay", format, style, stream, verdict}, error);
}
