/* The one place where the verifier's tables are filled in. */
#include "adapters/api/api.h"
#include "adapters/files/files.h"
#include "adapters/runner/runners.h"
#include "corpus/corpus.h"
#include "oracles/oracles.h"

const dc_registry dc_registered = {
    .oracle = &dc_mpfr_oracle,
    .generator = &dc_group_inputs,
    .read_array = dc_read_array,
    .list_kernels = dc_plugin_kernels,
    .find_gpu = dc_find_gpu,
    .find_models = dc_find_models,
    .open_executor = dc_runners_open,
};
