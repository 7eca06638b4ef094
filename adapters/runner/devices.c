/* Finding the GPUs that runners can use. */
#include "adapters/api/home.h"
#include "adapters/runner/process.h"
#include "adapters/runner/runners.h"
#include "adapters/sim/embedding.h"
#include "adapters/sim/models.h"

#include <unistd.h>

dc_status dc_find_gpu(dc_gpu *gpu, dc_error *error) {
    dc_process process = {0};
    dc_answer answer;
    bool found = dc_process_start(&process, "", DC_ON_GPU, -1, DC_LOADING_TIMEOUT, &answer);
    dc_process_stop(&process);
    *gpu = answer.gpu;
    return found ? DC_OK : DC_CANNOT(error, "%s", answer.message);
}

dc_status dc_find_simulator(dc_error *error) {
    if (access(dc_home("sim/" SIM_LIBRARY).text, R_OK) != 0)
        return DC_CANNOT(error, "this detcheck has no simulated GPU, which is built where CMake "
                                "finds the CUDA 13 toolkit");
    return DC_OK;
}

static void add_model(dc_site *site, const sim_model *model) {
    for (int i = 0; i < site->model_count; i++)
        if (site->models[i] == model->name)
            return;
    site->models[site->model_count++] = model->name;
}

dc_status dc_find_models(const char *list, int oldest_arch, dc_site *site, dc_error *error) {
    const sim_model *model;
    /* The first always, so that a plugin that none can run is told how to be built. */
    for (int i = 0; !list && (model = sim_model_at(i)); i++)
        if (i == 0 || model->arch >= oldest_arch)
            add_model(site, model);
    for (; list && *list; list += strcspn(list, ","), list += strspn(list, ", ")) {
        char name[32];
        dc_print(name, sizeof name, "%.*s", (int)strcspn(list, ", "), list);
        DC_TRY(sim_model_find(name, &model, error));
        add_model(site, model);
    }
    return dc_find_simulator(error);
}
