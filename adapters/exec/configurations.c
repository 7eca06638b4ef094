/* `invariant` for a whole program. It may run for long, so this takes no further repetitions. */
#include "adapters/exec/program.h"

#include <inttypes.h>

static void hold(dc_inquiry *inquiry) {
    const dc_regimen *asked = &((const dc_program *)inquiry->executor)->request->flags.regimen;
    const dc_site *site = &inquiry->c->site;
    char where[300] = "";
    for (int i = 0; i < asked->configurations; i++)
        dc_append(where, sizeof where, ", ", "%s%d%s", i ? "" : "on ", asked->workers[i],
                  i + 1 == asked->configurations ? " workers" : "");
    if (site->model_count > 1)
        dc_append(where, sizeof where, " ", "%s the models %s", *where ? "of" : "on",
                  dc_site_models(site).text);
    dc_invariant_held(inquiry, where);
}

void dc_program_examine(dc_executor *self, dc_inquiry *inquiry) {
    (void)self;
    const dc_result *result = inquiry->result;
    const dc_repetition *first = &inquiry->between.first;
    const dc_repetition *second = &inquiry->between.second;
    if (result->configuration_count < 2 || !inquiry->decided)
        return;
    if (result->pattern_count == 1) {
        hold(inquiry);
        return;
    }
    dc_finding *finding = dc_inquiry_violate(inquiry, DC_CHECK_INVARIANT, NULL, NULL);
    if (inquiry->within.seen)
        dc_print(finding->detail, sizeof finding->detail,
                 "the bits vary even in one configuration");
    else
        dc_print(finding->detail, sizeof finding->detail, "%s and %s give different bits",
                 dc_configuration_text(inquiry->c, first->workers, first->model).text,
                 dc_configuration_text(inquiry->c, second->workers, second->model).text);
    finding->diagnosis =
        inquiry->within.seen || dc_result_reps(result) < 2
            ? (dc_diagnosis){DC_CAUSE_UNKNOWN}
            : dc_diagnosed(DC_CAUSE_WORKER_COUNT,
                           "each configuration gave the same bits in its %" PRId64 " repetitions",
                           dc_result_reps(result));
}
