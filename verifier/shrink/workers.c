/* Fewer configurations, and fewer workers in each. A collective's PEs are cut with its rows. */
#include "verifier/shrink/search.h"

static bool keep_only(dc_search *search, int first, int second) {
    const dc_case *best = &search->best->c;
    dc_draft draft = dc_best_draft(search);
    dc_site *site = &draft.c.site;
    const int kept[] = {first, second};
    draft.c.regimen.configurations = first == second ? 1 : 2;
    for (int i = 0; i < 2; i++) {
        draft.c.regimen.workers[i] = best->regimen.workers[kept[i]];
        if (site->model_count)
            site->models[i] = best->site.models[kept[i] % site->model_count];
    }
    if (site->model_count)
        site->model_count = site->models[0] == site->models[1] ? 1 : 2;
    return dc_propose(search, &draft);
}

static void drop_configurations(dc_search *search) {
    int count = search->best->c.regimen.configurations;
    for (int i = 0; count > 1 && i < count; i++)
        if (keep_only(search, i, i))
            return;
    for (int second = 1; count > 2 && second < count; second++)
        for (int first = 0; first < second; first++)
            if (keep_only(search, first, second))
                return;
}

static void drop_models(dc_search *search) {
    dc_draft draft = dc_best_draft(search);
    if (draft.c.site.model_count < 2)
        return;
    draft.c.site.model_count = 1;
    dc_propose(search, &draft);
}

static void lower_count(dc_search *search, int configuration) {
    int present = search->best->c.regimen.workers[configuration];
    for (int64_t workers = 1; workers < present; workers = dc_next_count(workers)) {
        dc_draft draft = dc_best_draft(search);
        draft.c.regimen.workers[configuration] = (int)workers;
        if (dc_propose(search, &draft))
            return;
    }
}

void dc_shrink_workers(dc_search *search) {
    drop_configurations(search);
    drop_models(search);
    for (int i = 0; !search->best->source.pes && i < search->best->c.regimen.configurations; i++)
        if (search->best->c.regimen.configurations > search->best->c.site.model_count || i == 0)
            lower_count(search, i);
}
