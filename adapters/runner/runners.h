/* Plugins, which the library reaches only through runners. See dc_registry for all but the last. */
#ifndef DC_ADAPTERS_RUNNER_RUNNERS_H
#define DC_ADAPTERS_RUNNER_RUNNERS_H

#include "verifier/repeat/executor.h"

dc_status dc_plugin_kernels(dc_pool *pool, const char *plugin, dc_items *kernels, dc_error *error);
dc_status dc_runners_open(dc_executor **executor, dc_error *error);

dc_status dc_find_gpu(dc_gpu *gpu, dc_error *error);
dc_status dc_find_models(const char *list, int oldest_arch, dc_site *site, dc_error *error);

/* Fails, with the reason, if the simulated GPU is not installed. */
dc_status dc_find_simulator(dc_error *error);

#endif
