/* Which device runs a kernel. */
#include "verifier/suite/plan.h"

static dc_status find_gpu(dc_plan *plan, dc_error *error) {
    if (!plan->gpu_sought)
        plan->gpu_status = plan->registry->find_gpu(&plan->gpu, &plan->gpu_error);
    plan->gpu_sought = true;
    return plan->gpu_status == DC_OK
               ? DC_OK
               : DC_CANNOT(error, "there is no GPU: %s", plan->gpu_error.message);
}

dc_status dc_plan_check_device(dc_plan *plan, const dc_regimen *regimen, dc_error *error) {
    dc_site site = {0};
    if (regimen->device == DC_REAL_GPU && regimen->models)
        return DC_BAD(error,
                      "--gpu chooses models to simulate, so it does not go with --device gpu");
    if (regimen->device == DC_REAL_GPU)
        return find_gpu(plan, error);
    return regimen->device == DC_SIMULATED_GPU || regimen->models
               ? plan->registry->find_models(regimen->models, 0, &site, error)
               : DC_OK;
}

/* A plan has thousands of cases for each job. */
typedef struct known_job {
    const dc_kernel_info *kernel;
    dc_regimen regimen;
    dc_site site;
} known_job;

static dc_status find_job(dc_plan *plan, const dc_regimen *regimen, const dc_kernel_info *kernel,
                          dc_site *site, dc_error *error) {
    for (int i = 0; i < plan->jobs.count; i++) {
        const known_job *known = plan->jobs.at[i];
        if (known->kernel == kernel && known->regimen.library == regimen->library &&
            known->regimen.launcher == regimen->launcher &&
            known->regimen.scratch == regimen->scratch) {
            *site = known->site;
            return DC_OK;
        }
    }
    DC_TRY(plan->registry->find_job(&plan->pool, kernel, regimen, site, error));
    known_job found = {kernel, *regimen, *site};
    return dc_items_add(&plan->pool, &plan->jobs, dc_pool_copy(&plan->pool, &found, sizeof found),
                        error);
}

dc_status dc_plan_site(dc_plan *plan, const dc_regimen *regimen, const dc_kernel_info *kernel,
                       dc_site *site, dc_error *error) {
    dc_error why_not;
    *site = (dc_site){.device = kernel->form == DC_FORM_PLUGIN ? "cpu" : "external"};
    if (kernel->command && (regimen->device == DC_SIMULATED_GPU || regimen->models)) {
        site->device = "sim";
        DC_TRY(plan->registry->find_models(regimen->models, 0, site, error));
        site->model_count = regimen->models ? site->model_count : 1;
        return DC_OK;
    }
    if (kernel->interface[0])
        return find_job(plan, regimen, kernel, site, error);
    if (kernel->device == DC_DEVICE_CPU)
        return DC_OK;
    if (regimen->device != DC_SIMULATED_GPU && !regimen->models &&
        find_gpu(plan, &why_not) == DC_OK) {
        *site = (dc_site){.device = "gpu", .model_count = 1, .models = {plan->gpu.name}};
        return DC_OK;
    }
    site->device = "sim";
    if (plan->registry->find_models(regimen->models, kernel->oldest_arch, site, &why_not) == DC_OK)
        return DC_OK;
    site->missing = dc_pool_print(&plan->pool, "there is no GPU, and %s", why_not.message);
    return site->missing ? DC_OK : DC_NO_MEMORY(error);
}
