#include "verifier/suite/engines.h"

/* Each executor holds processes and descriptors. */
enum { SPARES_FOR_A_JOB = 2 };

static bool share_a_job(const dc_case *a, const dc_case *b) {
    return a->source->pes == b->source->pes && a->regimen.launches == b->regimen.launches &&
           b->site.job.program && a->site.job.program &&
           strcmp(a->site.job.program, b->site.job.program) == 0 &&
           strcmp(a->site.job.launcher, b->site.job.launcher) == 0 &&
           strcmp(a->site.job.scratch, b->site.job.scratch) == 0;
}

static bool share_an_engine(const dc_case *a, const dc_case *b) {
    if (a->site.job.program || b->site.job.program)
        return share_a_job(a, b);
    return (a->site.model_count && a->kernel->plugin ? a->kernel->plugin == b->kernel->plugin
                                                     : a->kernel == b->kernel) &&
           strcmp(a->site.device, b->site.device) == 0;
}

dc_status dc_engines_expect(dc_engines *engines, const dc_case *c, dc_engine **engine,
                            dc_error *error) {
    dc_items *all = &engines->all;
    int i = 0;
    while (i < all->count && !share_an_engine(((dc_engine *)all->at[i])->first, c))
        i++;
    if (i == all->count) {
        dc_engine fresh = {.first = c,
                           .idle =
                               dc_pool_new(&engines->pool, sizeof(void *) * (size_t)engines->jobs)};
        DC_TRY(dc_items_add(&engines->pool, all,
                            fresh.idle ? dc_pool_copy(&engines->pool, &fresh, sizeof fresh) : NULL,
                            error));
    }
    *engine = all->at[i];
    (*engine)->cases_left++;
    return DC_OK;
}

dc_executor *dc_engines_take(dc_engines *engines, dc_engine *engine) {
    engines->spares -= engine->idle_count > 1;
    return engine->idle_count ? engine->idle[--engine->idle_count] : NULL;
}

static void stop(dc_engines *engines, dc_engine *engine) {
    for (dc_executor *idle; (idle = dc_engines_take(engines, engine));)
        idle->close(idle);
}

void dc_engines_return(dc_engines *engines, dc_engine *engine, dc_executor *executor, bool keep) {
    bool has_place = !engine->idle_count || engines->spares < SPARES_FOR_A_JOB * engines->jobs;
    if (executor && has_place) {
        engines->spares += engine->idle_count > 0;
        engine->idle[engine->idle_count++] = executor;
    } else if (executor) {
        executor->close(executor);
    }
    if (!keep || !engine->cases_left)
        stop(engines, engine);
}

void dc_engines_close(dc_engines *engines) {
    for (int i = 0; i < engines->all.count; i++)
        stop(engines, engines->all.at[i]);
    dc_pool_free(&engines->pool);
}
