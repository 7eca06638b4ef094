/* Calling the kernel, and taking note of how each call ended. */
#include "verifier/repeat/inquiry.h"

#include "verifier/repeat/buffers.h"
#include "verifier/repeat/exhibit.h"

#include <detcheck/base/random.h>

#include <inttypes.h>
#include <stdarg.h>

static void end(dc_inquiry *inquiry, dc_ending ending, const char *message) {
    if (inquiry->ending != DC_RETURNED)
        return;
    inquiry->ending = ending;
    dc_print(inquiry->result->reason, sizeof inquiry->result->reason, "%s", message);
}

bool dc_inquiry_ok(dc_inquiry *inquiry, dc_status status) {
    if (status != DC_OK)
        end(inquiry, DC_FAILED, inquiry->error.message);
    return status == DC_OK;
}

void dc_inquiry_note(dc_inquiry *inquiry, const char *format, ...) {
    char note[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
    if (!strstr(inquiry->result->notes, note))
        dc_append(inquiry->result->notes, sizeof inquiry->result->notes, "\n", "%s", note);
}

dc_repetition dc_inquiry_repetition(const dc_inquiry *inquiry, int configuration, int64_t index) {
    const dc_case *c = inquiry->c;
    int workers = inquiry->stand_ins[configuration] ? inquiry->stand_ins[configuration]
                                                    : c->regimen.workers[configuration];
    /* A user's arrays hash without the master seed, so it is mixed in here. */
    uint64_t seed = dc_random(c->source->recipe.seed, c->hash.low, (uint64_t)workers).word[0];
    return (dc_repetition){
        .index = index,
        .workers = workers,
        .model = c->site.model_count ? c->site.models[configuration % c->site.model_count] : NULL,
        .seeded =
            c->regimen.schedule == DC_BOTH ? index % 2 == 0 : c->regimen.schedule == DC_SEEDED,
        .seed = dc_random(seed, 0, (uint64_t)index).word[0],
        .runner = (int)(index % DC_RUNNERS),
        .placement = index,
        .poison = (index + index / 2) % 2 ? DC_POISON_ALL : 0,
    };
}

dc_short_text dc_configuration_text(const dc_case *c, int workers, const char *model) {
    dc_short_text text = {""};
    if (workers)
        dc_print(text.text, sizeof text.text,
                 model && c->kernel->form == DC_FORM_PLUGIN ? "%d warp%s a block"
                 : c->source->op->collective                ? "%d PE%s"
                                                            : "%d worker%s",
                 workers, dc_plural(workers));
    if (strcmp(c->site.device, "sim") == 0)
        dc_append(text.text, sizeof text.text, " of ", "the simulated %s", model);
    return text;
}

static void describe(const dc_inquiry *inquiry, const dc_trial *trial,
                     const dc_repetition *repetition, char *text, size_t size) {
    dc_short_text configuration =
        dc_configuration_text(inquiry->c, repetition->workers, repetition->model);
    dc_print(text, size, "%s", trial->label ? trial->label : "");
    if (inquiry->c->kernel->form == DC_FORM_RECORDED) {
        dc_append(text, size, ", ", "output %" PRId64, repetition->index + 1);
        return;
    }
    if (*configuration.text)
        dc_append(text, size, ", ", "%s", configuration.text);
    if (inquiry->last.seeded)
        dc_append(text, size, ", ", "schedule 0x%016" PRIx64, repetition->seed);
    else if (inquiry->c->kernel->form == DC_FORM_PLUGIN)
        dc_append(text, size, ", ", "free schedule");
    else
        dc_append(text, size, ", ", "repetition %" PRId64, repetition->index + 1);
}

dc_finding *dc_inquiry_violate(dc_inquiry *inquiry, dc_check check, const dc_trial *trial,
                               const dc_repetition *repetition) {
    dc_finding *finding = &inquiry->result->findings[check];
    if (finding->violated) {
        dc_prefer_seeded_exhibit(inquiry, check, trial, repetition);
        return NULL;
    }
    finding->violated = true;
    finding->detail[0] = '\0';
    dc_keep_exhibit(inquiry, (int)check, trial, repetition);
    if (repetition)
        describe(inquiry, trial, repetition, finding->seen_in, sizeof finding->seen_in);
    return finding;
}

bool dc_inquiry_execute(dc_inquiry *inquiry, const dc_trial *trial,
                        const dc_repetition *repetition) {
    dc_execution *last = &inquiry->last;
    if (inquiry->ending != DC_RETURNED)
        return false;
    *last = (dc_execution){0};
    inquiry->executor->execute(inquiry->executor, inquiry->c, &trial->subject->problem, repetition,
                               last);
    inquiry->fp_mode |= last->fp_mode;
    dc_meter_tick(&inquiry->subject->meter,
                  DC_EFFORT_OF_CALL * (double)trial->subject->problem.grid.steps);
    if (last->note)
        dc_inquiry_note(inquiry, "%s", last->note);
    if (last->launch.nodes)
        inquiry->result->launch = last->launch;
    dc_finding *finding =
        last->damage.cause ? dc_inquiry_violate(inquiry, DC_CHECK_MEMORY, trial, repetition) : NULL;
    if (finding) {
        dc_print(finding->detail, sizeof finding->detail, "%s", last->damage.evidence);
        finding->diagnosis.cause = last->damage.cause;
    }
    if (last->ending == DC_MISSHAPEN &&
        (finding = dc_inquiry_violate(inquiry, DC_CHECK_EXACT, trial, repetition))) {
        dc_print(finding->detail, sizeof finding->detail, "%s", last->message);
        finding->diagnosis.cause = DC_CAUSE_STRUCTURE;
    }
    if (last->ending == DC_MISSHAPEN) {
        end(inquiry, last->ending, "an output has the wrong shape");
    } else if (last->ending == DC_REFUSED) {
        inquiry->control_refused |= trial->role == DC_CONTROL;
        dc_inquiry_note(inquiry, "the kernel refused %s: %s",
                        trial->role == DC_OWN_INPUT ? "a worker count" : "a control or probe",
                        last->message);
    } else if (last->ending != DC_RETURNED) {
        char where[240];
        describe(inquiry, trial, repetition, where, sizeof where);
        dc_append(last->message, sizeof last->message, " ", "(%s)", where);
        dc_keep_exhibit(inquiry, DC_FAULT_DEATH, trial, repetition);
        end(inquiry, last->ending, last->message);
    }
    return last->ending == DC_RETURNED;
}

void dc_inquiry_foretell(dc_inquiry *inquiry, const dc_trial *trial, int64_t first, int64_t reps) {
    dc_forecast *forecast = inquiry->executor->forecast;
    if (forecast)
        *forecast = (dc_forecast){
            reps ? inquiry : NULL, trial->subject->problem.serial, first, reps, forecast->jobs,
            forecast->number + 1};
}

void dc_inquiry_finish(dc_inquiry *inquiry, bool tainted) {
    dc_execution execution = {0};
    if (inquiry->executor->finish)
        inquiry->executor->finish(inquiry->executor, inquiry->c, tainted, &execution);
    inquiry->fp_mode |= execution.fp_mode;
    if (execution.ending != DC_RETURNED)
        end(inquiry, execution.ending, execution.message);
}
