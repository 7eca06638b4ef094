#include "adapters/history/marks.h"

#include "verifier/history/likeness.h"

#include <inttypes.h>
#include <string.h>

static dc_short_text configuration_of(const dc_outline_case *c, const dc_bits *bits) {
    dc_short_text name = {"any"};
    if (bits->workers)
        dc_print(name.text, sizeof name.text, "%d", bits->workers);
    if (strcmp(c->platform->device, "sim") == 0 && strchr(c->platform->model, ','))
        dc_append(name.text, sizeof name.text, "@", "%s", bits->model);
    return name;
}

static dc_mark mark_of(const dc_outline_case *c, const dc_bits *bits) {
    bool promised = bits->steady && !dc_may_vary(c);
    if (bits->schedules && (!promised || dc_is_expected_to_fail(c)))
        return (dc_mark){.bits = bits->seeded, .schedules = (uint32_t)bits->schedules | 1};
    return (dc_mark){.bits = promised || dc_is_serial(c, bits) ? bits->steady : 0};
}

dc_status dc_marks_of(dc_pool *pool, const dc_outline_case *c, dc_items *marks, dc_error *error) {
    for (int i = 0; i < c->configurations; i++) {
        dc_mark mark = mark_of(c, &c->bits[i]);
        mark.configuration = dc_pool_print(pool, "%s", configuration_of(c, &c->bits[i]).text);
        if (!mark.configuration)
            return DC_NO_MEMORY(error);
        if (!dc_mark_for(marks, mark.configuration))
            DC_TRY(dc_items_add(pool, marks, dc_pool_copy(pool, &mark, sizeof mark), error));
    }
    return DC_OK;
}

/* Bits that all the recorded worker counts gave are right for any other too. */
static bool is_all(const dc_items *recorded, uint64_t bits) {
    for (int i = 0; i < recorded->count; i++)
        if (((dc_mark *)recorded->at[i])->bits != bits)
            return false;
    return bits != 0;
}

static dc_baseline_outcome hold(const dc_outline_case *c, const dc_bits *bits, const dc_mark *old,
                                const char **why) {
    dc_mark now = mark_of(c, bits);
    *why = "the file has no bits for that number of workers";
    if (!old)
        return DC_BASELINE_MISSING;
    if (old->bits && (old->bits == bits->steady || old->bits == bits->seeded))
        return DC_BASELINE_MATCH;
    *why = DC_VARIES_DETAIL;
    /* A known failure shows only some of the time, and has bits only when it does not. */
    if ((!old->bits && !now.bits) ||
        (dc_is_expected_to_fail(c) && (!old->bits || (!now.bits && !old->schedules))))
        return DC_BASELINE_UNCOMPARED;
    *why = "the file says that its bits vary, but now they can be recorded";
    if (!old->bits)
        return DC_BASELINE_MISSING;
    *why = "the file's bits are of other schedules; give the same --seed, --reps and --schedule";
    return !old->schedules || old->schedules == now.schedules || (bits->steady && !dc_may_vary(c))
               ? DC_BASELINE_MISMATCH
               : DC_BASELINE_MISSING;
}

static void describe(const dc_outline_case *c, const dc_bits *bits, const dc_mark *old,
                     char *detail, size_t size) {
    uint64_t now = bits->steady ? bits->steady : old->schedules ? bits->seeded : 0;
    if (now)
        dc_print(detail, size, "%016" PRIx64 " became %016" PRIx64, old->bits, now);
    else
        dc_print(detail, size, "%016" PRIx64 " became bits that vary", old->bits);
    if (bits->workers)
        dc_append(detail, size, " ", "on %d worker%s", bits->workers, dc_plural(bits->workers));
    if (strcmp(c->platform->device, "sim") == 0)
        dc_append(detail, size, " ", "of the simulated %s", bits->model);
}

dc_baseline_outcome dc_hold_to_marks(const dc_outline_case *c, const dc_items *recorded,
                                     char *detail, size_t size) {
    dc_baseline_outcome outcome = DC_BASELINE_UNCOMPARED;
    dc_print(detail, size, DC_VARIES_DETAIL);
    for (int i = 0; i < c->configurations; i++) {
        const dc_bits *bits = &c->bits[i];
        dc_short_text name = configuration_of(c, bits);
        const dc_mark *old = dc_mark_for(recorded, name.text);
        const char *why = "";
        dc_baseline_outcome found =
            is_all(recorded, bits->steady) ? DC_BASELINE_MATCH : hold(c, bits, old, &why);
        if (old && found == DC_BASELINE_MISMATCH) {
            describe(c, bits, old, detail, size);
            return found;
        }
        if (outcome == DC_BASELINE_MISSING || found == DC_BASELINE_UNCOMPARED)
            continue;
        outcome = found;
        dc_print(detail, size, "%s", found == DC_BASELINE_MATCH ? "" : why);
        if (!old && found != DC_BASELINE_MATCH)
            dc_append(detail, size, " ", "(%s)", name.text);
    }
    return outcome;
}
