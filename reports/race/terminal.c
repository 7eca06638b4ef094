#include "reports/escape.h"
#include "reports/race/race.h"

#include <inttypes.h>
#include <string.h>

static void add_place(const dc_race_site *site, dc_text *text) {
    if (site->at)
        dc_text_add_line(text, "    at %s:%" PRId64, site->at->file, site->at->line);
    if (site->at && site->at->source)
        dc_text_add_line(text, "      %s", site->at->source);
    if (!site->at && site->ptx)
        dc_text_add_line(text, "    at the PTX instruction `%s`", site->ptx);
}

static void add_frames(const dc_race_site *site, dc_text *text) {
    if (site->frames.count > 1)
        dc_text_add_line(text, "  its calls, from the innermost:");
    for (int i = 0; site->frames.count > 1 && i < site->frames.count; i++) {
        const dc_frame *frame = site->frames.at[i];
        dc_text_add_line(text, "    %s:%" PRId64 "%s%s", basename(frame->file), frame->line,
                         frame->function ? ", in " : "", frame->function ? frame->function : "");
    }
}

static void add_rival(const dc_race *race, dc_text *text) {
    const dc_race_site *rival = &race->rival;
    const dc_frame *at = race->site.at;
    const char *lead = race->kind == DC_RACE_LOST_UPDATE ? "written back by" : "against";
    if (!rival->kernel || (rival->launch == race->site.launch && at && rival->at &&
                           at->line == rival->at->line && strcmp(at->file, rival->at->file) == 0))
        return;
    if (!rival->launch)
        dc_text_add_line(text, "  %s %s", lead, rival->kernel);
    else if (rival->launch == race->site.launch)
        dc_text_add_line(text, "  %s the %s", lead, rival->access);
    else
        dc_text_add_line(text, "  %s the %s in launch %" PRId64 ", of %s", lead, rival->access,
                         rival->launch, rival->kernel);
    add_place(rival, text);
}

void dc_add_race(const dc_race *race, dc_text *text) {
    const dc_race_site *site = &race->site;
    if (race->reason) {
        dc_text_add_line(text, "no source line: %s", race->reason);
        return;
    }
    if (site->launch)
        dc_text_add_line(text, "the order is decided in launch %" PRId64 ", of %s", site->launch,
                         site->kernel);
    else
        dc_text_add_line(text, "the order is decided in %s", site->kernel);
    dc_text_add_line(text, "  by the %s of %s", site->access, race->memory);
    add_place(site, text);
    add_rival(race, text);
    dc_text_add_line(text, "  %s: %s", dc_race_kinds[race->kind].name,
                     dc_race_kinds[race->kind].meaning);
    for (int side = 0; side < 2; side++)
        dc_text_add_line(text, "    schedule 0x%016" PRIx64 ": %s", race->orders[side].seed,
                         race->orders[side].text);
    dc_text_add_line(text, "  followed back from %s", race->output);
    add_frames(site, text);
    if (site->ptx && !site->at)
        dc_text_add_line(text, "  build with nvcc -lineinfo to get source lines");
}
