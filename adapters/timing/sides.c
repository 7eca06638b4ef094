#include "adapters/timing/sides.h"

#include "adapters/api/command.h"
#include "adapters/programs/metric.h"

#include <unistd.h>

enum { CHECKED_REPS = 2, USUAL_WARPS = 8 };

/* Unless the user says otherwise, a case is timed on all cores, and on one model of GPU. */
static dc_status settle_case(dc_case *c, int cores, dc_error *error) {
    dc_regimen *regimen = &c->regimen;
    dc_regimen asked = *regimen;
    dc_metric metric = {0};
    c->site.model_count = c->site.model_count > 0;
    regimen->reps = CHECKED_REPS;
    regimen->launches = 1;
    regimen->configurations = 0;
    for (int i = 0; i < asked.configurations; i++)
        DC_TRY(dc_regimen_add_workers(regimen,
                                      c->station->has_workers || c->source->pes || !asked.workers[i]
                                          ? asked.workers[i]
                                      : c->site.model_count && c->kernel->plugin ? USUAL_WARPS
                                                                                 : cores,
                                      error));
    if (!c->station->terms.metric)
        return DC_OK;
    if (!c->kernel->command || strcmp(c->site.device, "sim") == 0)
        return DC_BAD(error, "--metric reads the time that a command prints, and %s",
                      c->kernel->command ? "the simulated GPU has none" : "this kernel is none");
    dc_status status = dc_metric_compile(c->station->terms.metric, &metric, error);
    dc_metric_free(&metric);
    return status;
}

dc_status dc_plan_side(dc_side *side, bool is_rival, dc_timing *timing, dc_error *error) {
    const dc_request *request = &side->request;
    const dc_selection *flags = &request->flags;
    bool is_bare = flags->command.count && !flags->ops.count && !request->suite;
    if (!request->suite && !flags->kernels.count && !flags->ops.count && !flags->plugins.count &&
        !dc_is_foreign(flags) && access("detcheck.yaml", F_OK) != 0)
        return DC_BAD(error,
                      "name what to time: a suite, --kernel, --plugin, or a command after --");
    DC_TRY(is_bare ? dc_plan_bare(request, &side->plan, error)
                   : dc_plan_request(request, &side->plan, &side->suite, error));
    side->first_point = timing->points.count;
    for (int i = 0; i < side->plan.cases.count; i++) {
        DC_TRY(settle_case(side->plan.cases.at[i], timing->cores, error));
        DC_TRY(dc_timing_add_case(timing, side->plan.cases.at[i], is_rival, error));
    }
    return DC_OK;
}

/* Like is set against like: a command against a command, and a kernel against a kernel or the same
 * one in another plugin. */
static dc_status replace_kernel(dc_pool *pool, dc_request *request, bool *by_name,
                                dc_error *error) {
    dc_selection *flags = &request->flags;
    const char *against = request->against;
    dc_items words = {0};
    if (request->suite)
        return DC_BAD(error, "with a suite, that takes a store or a run's number");
    *by_name = !dc_is_foreign(flags) && access(against, F_OK) == 0;
    if (*by_name)
        flags->plugins = (dc_items){0};
    if (!dc_is_foreign(flags)) {
        flags->kernels = *by_name ? flags->kernels : (dc_items){0};
        return dc_words_add(pool, *by_name ? &flags->plugins : &flags->kernels, NULL, against, NULL,
                            error);
    }
    DC_TRY(dc_split_command(pool, against, &words, error));
    flags->command = (dc_items){0};
    flags->function = NULL;
    request->name = flags->name = NULL;
    for (int i = 0; i < words.count; i++)
        DC_TRY(dc_words_add(pool, &flags->command, NULL, words.at[i], NULL, error));
    return DC_OK;
}

/* A command that does not name {workers} chooses for itself, whatever the other is given. */
static bool are_alike(const dc_timed *a, const dc_timed *b, bool by_name) {
    const dc_settings *own = &a->c->station->coordinates;
    const dc_settings *other = &b->c->station->coordinates;
    return dc_hash_equal(a->c->source->hash, b->c->source->hash) &&
           dc_is_counted(a) == dc_is_counted(b) &&
           (a->workers == b->workers || !a->c->station->has_workers) && own->used == other->used &&
           memcmp(own->text, other->text, (size_t)own->used) == 0 &&
           (!by_name || strcmp(a->c->id, b->c->id) == 0);
}

dc_status dc_plan_rival(const dc_side *own, dc_side *rival, dc_timing *timing, dc_error *error) {
    bool by_name = false;
    rival->request = own->request;
    /* The other side is the same at every commit, so its absence is a mistake. */
    rival->request.bisect = false;
    rival->request.label =
        dc_pool_print(&timing->pool, "%s%sagainst", own->request.label ? own->request.label : "",
                      own->request.label ? ", " : "");
    DC_TRY(rival->request.label ? replace_kernel(&timing->pool, &rival->request, &by_name, error)
                                : DC_NO_MEMORY(error));
    DC_TRY(dc_plan_side(rival, true, timing, error));
    for (int i = 0; i < rival->first_point; i++) {
        dc_timed *point = timing->points.at[i];
        for (int j = rival->first_point; j < timing->points.count; j++) {
            dc_timed *other = timing->points.at[j];
            if (!are_alike(point, other, by_name) ||
                (point->rival && point->rival->c->kernel == other->c->kernel &&
                 strcmp(point->c->id, other->c->id) != 0))
                continue;
            if (point->rival && point->rival->c->kernel != other->c->kernel)
                return DC_BAD(error, "it names both %s and %s; name one kernel",
                              point->rival->c->kernel->name, other->c->kernel->name);
            point->rival = other;
        }
    }
    return DC_OK;
}
