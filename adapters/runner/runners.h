/* Plugins, which the library reaches only through runners. See dc_registry for both functions. */
#ifndef DC_ADAPTERS_RUNNER_RUNNERS_H
#define DC_ADAPTERS_RUNNER_RUNNERS_H

#include "verifier/repeat/executor.h"

dc_status dc_plugin_kernels(dc_pool *pool, const char *plugin, dc_items *kernels, dc_error *error);
dc_status dc_runners_open(const dc_kernel_info *kernel, dc_executor **executor, dc_error *error);

#endif
