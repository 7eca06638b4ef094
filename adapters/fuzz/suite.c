/* The target for suites. It plans them too, since inputs, parameters and axes are parsed only then.
 * The registry is made up, so that no file, plugin or program that an input names is touched. */
#include "verifier/suite/suite.h"

#include "adapters/fuzz/fuzz.h"
#include "adapters/programs/child.h"
#include "adapters/programs/programs.h"
#include "corpus/corpus.h"
#include "verifier/suite/plan.h"

static dc_status read_array(const dc_word *source, const dc_wanted *wanted, dc_array *array,
                            dc_error *error) {
    (void)wanted, (void)array;
    return DC_BAD(error, "%s: cannot open it", source->text);
}

/* One for each operation, named "cpu/OP". */
static dc_status list_kernels(dc_pool *pool, const char *plugin, dc_items *kernels,
                              dc_error *error) {
    (void)plugin;
    for (const dc_operation *const *op = dc_operations; *op; op++) {
        dc_kernel_info *kernel = dc_pool_new(pool, sizeof *kernel);
        DC_TRY(dc_items_add(pool, kernels, kernel, error));
        *kernel = (dc_kernel_info){.options = "tile,unroll",
                                   .dtypes = DC_BIT(DC_F32),
                                   .reductions = DC_BIT(DC_SUM),
                                   .plugin = "made-up.so"};
        dc_print(kernel->name, sizeof kernel->name, "cpu/%s", (*op)->name);
        dc_print(kernel->op, sizeof kernel->op, "%s", (*op)->name);
    }
    return DC_OK;
}

/* Any program is there. */
dc_status dc_child_check(const char *const *words, const char *directory, dc_error *error) {
    (void)words, (void)directory, (void)error;
    return DC_OK;
}

static dc_status find_gpu(dc_gpu *gpu, dc_error *error) {
    (void)error;
    *gpu = (dc_gpu){0};
    return DC_OK;
}

static dc_status find_models(const char *list, int oldest_arch, dc_site *site, dc_error *error) {
    (void)list, (void)oldest_arch, (void)site, (void)error;
    return DC_OK;
}

bool fuzz_suite(const uint8_t *data, size_t bytes) {
    static const dc_registry registry = {.generator = &dc_inputs,
                                         .read_array = read_array,
                                         .list_kernels = list_kernels,
                                         .read_command = dc_read_command,
                                         .find_gpu = find_gpu,
                                         .find_models = find_models};
    dc_plan plan = {.registry = &registry};
    dc_suite suite;
    dc_error error = {""};
    dc_status status =
        dc_suite_read(&plan.pool, fuzz_file("suite.yaml", data, bytes), &suite, &error);
    for (int i = 0; status == DC_OK && i < suite.entries.count; i++)
        status = dc_plan_admit(&plan, suite.entries.at[i], NULL, &error);
    for (int i = 0; status == DC_OK && i < suite.entries.count; i++)
        status = dc_plan_add(&plan, suite.entries.at[i], NULL, &error);
    dc_plan_free(&plan);
    return fuzz_took(status, &error);
}
