#include "verifier/history/circumstances.h"

#include "verifier/base/sorting.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static dc_status add_shift(dc_changes *c, const char *name, const char *before, const char *after,
                           dc_error *error) {
    dc_shift shift = {name, before, after};
    if (!before || !after)
        return DC_NO_MEMORY(error);
    return strcmp(before, after) == 0
               ? DC_OK
               : dc_items_add(&c->pool, &c->environment,
                              dc_pool_copy(&c->pool, &shift, sizeof shift), error);
}

static const char *const traits[] = {"device", "model", "library", "launcher", "label", "version"};

/* The values that the run's cases have for one of the traits. NULL without memory. */
static const char *values_of(dc_pool *pool, const dc_outline *run, int trait) {
    dc_items values = {0};
    dc_error error;
    for (int i = 0; i < run->cases.count; i++) {
        const dc_outline_case *c = run->cases.at[i];
        const dc_platform *p = c->platform;
        const char *all[] = {p->device, p->model, p->library, p->launcher, p->label, c->version};
        if (*all[trait] && dc_items_intern(pool, &values, &all[trait], &error) != DC_OK)
            return NULL;
    }
    dc_items_sort(&values, dc_by_text);
    const char *list = "";
    for (int i = 0; list && i < values.count; i++)
        list = dc_pool_print(pool, "%s%s%s", list, i ? "; " : "", (char *)values.at[i]);
    return list;
}

static dc_status add_environment(dc_changes *c, dc_error *error) {
    const dc_outline *a = &c->before;
    const dc_outline *b = &c->after;
    DC_TRY(add_shift(c, "seed", a->seed, b->seed, error));
    for (int i = 0; i < DC_COUNT(traits); i++)
        DC_TRY(
            add_shift(c, traits[i], values_of(&c->pool, a, i), values_of(&c->pool, b, i), error));
    for (int i = 0; i < a->environment.count; i++) {
        const dc_fact *fact = a->environment.at[i];
        if (*fact->value)
            DC_TRY(add_shift(c, fact->name, fact->value, dc_outline_fact(b, fact->name), error));
    }
    for (int i = 0; i < b->environment.count; i++) {
        const dc_fact *fact = b->environment.at[i];
        if (!*dc_outline_fact(a, fact->name))
            DC_TRY(add_shift(c, fact->name, "", fact->value, error));
    }
    return DC_OK;
}

#define NOTE(c, ...)                                                                               \
    DC_TRY(dc_items_add(&(c)->pool, &(c)->notes, dc_pool_print(&(c)->pool, __VA_ARGS__), error))

static dc_status note_run(dc_changes *c, const dc_outline *run, const char *which,
                          dc_error *error) {
    if (*run->lacks)
        NOTE(c, "the %s run %s, so the cases that it lacks were not compared", which, run->lacks);
    if (run->extra_cases)
        NOTE(c,
             "the %s run spent its budget on %" PRId64 " more case%s, of which %" PRId64
             " failed; these were not compared",
             which, run->extra_cases, dc_plural(run->extra_cases), run->extra_failures);
    return DC_OK;
}

dc_status dc_add_circumstances(dc_changes *c, dc_error *error) {
    DC_TRY(add_environment(c, error));
    DC_TRY(note_run(c, &c->before, "first", error));
    DC_TRY(note_run(c, &c->after, "second", error));
    if (c->before.is_timed || c->after.is_timed)
        NOTE(c, "this comparison is of bits, and says nothing of times or their gates");
    if (c->partly)
        NOTE(c,
             "%" PRId64 " case%s that stayed the same could be compared on only some worker counts",
             c->partly, dc_plural(c->partly));
    bool swapped = !c->gaps[DC_GAP_NOT_REACHED] && c->paired < c->before.cases.count &&
                   c->paired < c->after.cases.count;
    if (!c->paired)
        NOTE(c, "the runs have no case in common, so no bits were compared");
    else if (!c->same && !c->changed.count)
        NOTE(c, "no case's bits could be compared");
    if (swapped && strcmp(c->before.seed, c->after.seed) != 0)
        NOTE(c,
             "a generated input, and so its case's id, depends on the seed; repeat the second run "
             "with --seed %s to compare their bits",
             c->before.seed);
    else if (swapped && !c->paired)
        NOTE(c, "a case's id depends on the kernel's name and the input's content; --name gives "
                "two commands, or two sets of outputs, one name");
    return DC_OK;
}
