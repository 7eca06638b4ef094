/* The one place where the verifier's tables are filled in. */
#include "adapters/api/api.h"
#include "adapters/files/files.h"
#include "adapters/jobs/jobs.h"
#include "adapters/programs/programs.h"
#include "adapters/runner/runners.h"
#include "corpus/corpus.h"
#include "oracles/oracles.h"

static dc_status list_kernels(dc_pool *pool, const char *plugin, dc_items *kernels,
                              dc_error *error) {
    dc_pe_program program = {0};
    if (plugin)
        DC_TRY(dc_pe_program_read(pool, plugin, &program, error));
    if (program.path)
        return dc_job_kernels(pool, &program, kernels, error);
    DC_TRY(dc_plugin_kernels(pool, plugin, kernels, error));
    return plugin ? DC_OK : dc_job_kernels(pool, NULL, kernels, error);
}

static dc_status open_executor(const dc_case *first, dc_executor **executor, dc_error *error) {
    if (first->kernel->command)
        return dc_command_open(executor, error);
    if (first->kernel->form == DC_FORM_FUNCTION)
        return dc_function_open(executor, error);
    return (first->site.job.program ? dc_jobs_open : dc_runners_open)(executor, error);
}

#define REGISTRY(ORACLE)                                                                           \
    {                                                                                              \
        .oracle = (ORACLE), .generator = &dc_inputs, .read_array = dc_read_wanted,                 \
        .list_kernels = list_kernels, .read_command = dc_read_command, .find_gpu = dc_find_gpu,    \
        .find_models = dc_find_models, .find_job = dc_find_job, .open_executor = open_executor,    \
        .end_thread = dc_mpfr_end_thread                                                           \
    }

const dc_registry dc_registered = REGISTRY(&dc_fast_oracle);

const dc_registry *dc_registry_for(const dc_request *request) {
    static const dc_registry with_mpfr = REGISTRY(&dc_mpfr_oracle);
    return request->only_mpfr ? &with_mpfr : &dc_registered;
}
