/* Loading a plugin, and reading its descriptors. */
#include "adapters/runner/host.h"
#include "verifier/base/descriptor.h"

#include <dlfcn.h>
#include <errno.h>

static dc_status load(dc_host *host, const char *path, dc_error *error) {
    errno = 0;
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        if (errno == ENOMEM)
            return DC_NO_MEMORY(error);
        const char *reason = dlerror();
        size_t length = strlen(path);
        bool repeats_path = strncmp(reason, path, length) == 0 && reason[length] == ':';
        return DC_BAD(error, "cannot load it: %s", repeats_path ? reason + length + 2 : reason);
    }
    const dc_plugin *(*entry)(void);
    *(void **)&entry = dlsym(library, "dc_plugin_entry");
    *(void **)&host->set_plugin_threads = dlsym(library, "omp_set_num_threads");
    host->plugin = entry ? entry() : NULL;
    if (!host->plugin || !host->plugin->kernels || !host->plugin->kernels[0])
        return DC_BAD(error, "it lists no kernels: end its source with DC_PLUGIN(&kernel)");
    if (host->plugin->version > DC_PLUGIN_VERSION)
        return DC_BAD(error, "it has plugin version %u, and needs a newer detcheck",
                      host->plugin->version);
    for (const dc_kernel *const *given = host->plugin->kernels; *given; given++) {
        dc_kernel kernel;
        if (!dc_copy_descriptor(&kernel, sizeof kernel, *given, host->plugin->kernel_size) ||
            kernel.flags & ~(uint32_t)(DC_ACCUMULATES | DC_PLANTED_FAULT))
            return dc_at(kernel.name,
                         DC_BAD(error, "it sets a field or a flag that needs a newer detcheck"),
                         error);
        host->kernel_count++;
    }
    return DC_OK;
}

static dc_status load_at(dc_host *host, const char *path, const char *place, dc_gpu *gpu,
                         dc_error *error) {
    bool is_real = strcmp(place, DC_ON_GPU) == 0;
    bool needs_gpu = strcmp(place, DC_ON_CPU) != 0 && strcmp(place, DC_TO_DESCRIBE) != 0;
    /* If it is there, a CUDA plugin can be described where there is no CUDA runtime. */
    if (strcmp(place, DC_TO_DESCRIBE) == 0)
        dc_cuda_load_simulator(&host->cuda, NULL, host->die, error);
    else if (needs_gpu && !is_real)
        DC_TRY(dc_cuda_load_simulator(&host->cuda, place, host->die, error));
    /* So that compiling does not count against the time of a repetition. */
    if (is_real)
        setenv("CUDA_MODULE_LOADING", "EAGER", 0);
    if (*path)
        DC_TRY(load(host, path, error));
    return needs_gpu ? dc_cuda_open(&host->cuda, gpu, error) : DC_OK;
}

void dc_host_load(dc_host *host, const char *path, const char *place, dc_answer *answer) {
    dc_error error;
    dc_status status = load_at(host, path, place, &answer->gpu, &error);
    if (status != DC_OK) {
        answer->dying = status == DC_UNABLE;
        answer->ending = DC_FAILED;
        dc_print(answer->message, sizeof answer->message, "%s", error.message);
    }
    answer->kernel_count = host->kernel_count;
}

dc_kernel dc_host_kernel(const dc_host *host, int index) {
    dc_kernel kernel;
    dc_copy_descriptor(&kernel, sizeof kernel, host->plugin->kernels[index],
                       host->plugin->kernel_size);
    return kernel;
}

static bool copy(char *field, size_t size, const char *text) {
    dc_print(field, size, "%s", text ? text : "");
    return !text || strlen(text) < size;
}

static dc_status check_contract(const dc_kernel *kernel, dc_error *error) {
    uint32_t dtypes = (DC_BIT(DC_U64 + 1) - 1) & ~DC_BIT(DC_DTYPE_NONE);
    uint32_t reductions = (DC_BIT(DC_XOR + 1) - 1) & ~DC_BIT(DC_REDUCE_NONE);
    if (kernel->dtypes & ~dtypes || kernel->reductions & ~reductions ||
        (kernel->require | kernel->allow) >> DC_CHECKS)
        return DC_BAD(error, "`dtypes`, `reductions`, `require` and `allow` are sets, such as "
                             "DC_BIT(DC_F32) | DC_BIT(DC_F64), and one has an unknown member");
    if (kernel->require & kernel->allow)
        return DC_BAD(error, "a check is both in `require` and in `allow`");
    if (kernel->accumulate > DC_F64 && kernel->accumulate != DC_DTYPE_SAME)
        return DC_BAD(error, "`accumulate` must be a floating-point type or DC_DTYPE_SAME");
    if (kernel->device > DC_DEVICE_CUDA || kernel->nan > DC_NAN_IGNORE || !(kernel->max_ulp >= 0))
        return DC_BAD(error, "`device`, `nan` or `max_ulp` is out of range");
    if (kernel->alignment > 4096 || kernel->alignment & (kernel->alignment - 1))
        return DC_BAD(error, "`alignment` must be a power of two up to 4096");
    return DC_OK;
}

dc_status dc_describe_kernel(const dc_kernel *kernel, dc_kernel_info *info, dc_error *error) {
    if (!kernel->name || !*kernel->name || !kernel->op || !kernel->run)
        return dc_at(kernel->name, DC_BAD(error, "a kernel needs `name`, `op` and `run`"), error);
    *info = (dc_kernel_info){.dtypes = kernel->dtypes,
                             .reductions = kernel->reductions,
                             .flags = kernel->flags,
                             .alignment = kernel->alignment,
                             .device = kernel->device,
                             .clauses = {.require = kernel->require,
                                         .allow = kernel->allow,
                                         .accumulate = kernel->accumulate,
                                         .has_nan = true,
                                         .nan = kernel->nan,
                                         .has_max_ulp = kernel->max_ulp > 0,
                                         .max_ulp = kernel->max_ulp}};
    copy(info->summary, sizeof info->summary, kernel->summary);
    copy(info->basis, sizeof info->basis, kernel->basis);
    copy(info->version, sizeof info->version, kernel->version);
    if (!copy(info->name, sizeof info->name, kernel->name) ||
        !copy(info->op, sizeof info->op, kernel->op) ||
        !copy(info->handles, sizeof info->handles, kernel->handles) ||
        !copy(info->options, sizeof info->options, kernel->options) ||
        !copy(info->in_place, sizeof info->in_place, kernel->in_place))
        return DC_BAD(error, "%s: a name has at most %zu bytes, and a list %zu", info->name,
                      sizeof info->name - 1, sizeof info->handles - 1);
    return dc_at(info->name, check_contract(kernel, error), error);
}
