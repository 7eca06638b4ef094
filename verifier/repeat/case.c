#include "verifier/repeat/case.h"

const char *const dc_schedule_names[] = {"", "both", "seeded", "free", NULL};

const char *const dc_device_choice_names[] = {"", "auto", "gpu", "sim", NULL};

dc_short_text dc_site_models(const dc_site *site) {
    dc_short_text list = {""};
    for (int i = 0; i < site->model_count; i++)
        dc_append(list.text, sizeof list.text, ",", "%s", site->models[i]);
    return list;
}

dc_hash dc_site_hash(const dc_site *site) {
    dc_hash hash =
        dc_hash_text(dc_hash_text((dc_hash){0}, site->device), dc_site_models(site).text);
    if (site->job.program)
        hash = dc_hash_text(dc_hash_text(hash, site->job.library), site->job.launcher);
    return hash;
}

dc_status dc_source_make(const dc_source *source, int probe, dc_subject *subject,
                         dc_short_text *label, dc_error *error) {
    const dc_recipe *recipe = &source->recipe;
    dc_generated made = {.params = recipe->params};
    dc_status status = DC_OK;
    if (source->generator)
        status = source->generator->generate(recipe, probe, &made, error);
    else
        made.arrays = dc_arrays_borrow(source->arrays);
    *subject = (dc_subject){.problem = {.op = source->op,
                                        .dtype = recipe->dtype,
                                        .reduce = recipe->reduce,
                                        .params = made.params,
                                        .inputs = made.arrays},
                            .probes = made.probes,
                            .overflows = made.overflows};
    if (label)
        *label = made.label;
    return status == DC_OK ? dc_problem_prepare(&subject->problem, source->origins, error) : status;
}

dc_status dc_regimen_add_workers(dc_regimen *regimen, int workers, dc_error *error) {
    for (int i = 0; i < regimen->configurations; i++)
        if (regimen->workers[i] == workers)
            return DC_OK;
    if (regimen->configurations == DC_MAX_CONFIGURATIONS)
        return DC_BAD(error, "a case takes at most %d worker counts", DC_MAX_CONFIGURATIONS);
    regimen->workers[regimen->configurations++] = workers;
    return DC_OK;
}
