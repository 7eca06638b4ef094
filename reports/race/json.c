#include "reports/race/race.h"

#include <inttypes.h>

static json_t *frame_json(const dc_frame *frame) {
    if (!frame)
        return json_pack("{snsnsnsn}", "file", "line", "function", "source");
    return json_pack("{sosIsoso}", "file", dc_json_text(frame->file), "line",
                     (json_int_t)frame->line, "function", dc_json_text(frame->function), "source",
                     dc_json_text(frame->source));
}

static json_t *site_json(const dc_race_site *site) {
    json_t *frames = json_array();
    for (int i = 0; i < site->frames.count; i++)
        dc_json_append(&frames, frame_json(site->frames.at[i]));
    json_t *object = json_pack("{soso}", "kernel", dc_json_text(site->kernel), "launch",
                               site->launch ? json_integer(site->launch) : json_null());
    dc_json_update(&object, frame_json(site->at));
    dc_json_update(&object, json_pack("{sossso}", "frames", frames, "access", site->access, "ptx",
                                      dc_json_text(site->ptx)));
    return object;
}

static json_t *order_json(const dc_race *race, int side) {
    char seed[24];
    dc_print(seed, sizeof seed, "0x%016" PRIx64, race->orders[side].seed);
    return json_pack("{ssso}", "seed", seed, "text", dc_json_text(race->orders[side].text));
}

json_t *dc_race_json(const dc_race *race) {
    if (race->reason)
        return json_pack("{so}", "reason", dc_json_text(race->reason));
    json_t *object = site_json(&race->site);
    dc_json_update(&object, json_pack("{sosssssosos[oo]so}", "memory", dc_json_text(race->memory),
                                      "kind", dc_race_kinds[race->kind].name, "meaning",
                                      dc_race_kinds[race->kind].meaning, "cause",
                                      dc_json_filled(dc_cause_names[race->cause]), "output",
                                      dc_json_text(race->output), "orders", order_json(race, 0),
                                      order_json(race, 1), "rival",
                                      race->rival.kernel ? site_json(&race->rival) : json_null()));
    return object;
}
