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

dc_status dc_plan_site(dc_plan *plan, const dc_regimen *regimen, const dc_kernel_info *kernel,
                       dc_site *site, dc_error *error) {
    dc_error why_not;
    *site = (dc_site){.device = kernel->plugin ? "cpu" : "external"};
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
