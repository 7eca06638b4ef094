/* Asking a runner what kernels a plugin has. */
#include "adapters/api/home.h"
#include "adapters/runner/process.h"
#include "adapters/runner/runners.h"
#include "verifier/base/system.h"

static dc_status hash_file(const char *path, dc_hash *hash, dc_error *error) {
    FILE *file = fopen(path, "rbe");
    if (!file)
        return DC_BECAUSE(error, errno, "cannot open it");
    char block[1 << 15];
    for (size_t bytes; (bytes = fread(block, 1, sizeof block, file)) > 0;)
        *hash = dc_hash_bytes(*hash, block, bytes);
    dc_status status = ferror(file) ? DC_BECAUSE(error, errno, "cannot read it") : DC_OK;
    fclose(file);
    return status;
}

/* Each word of `list` must be among `names`: a misspelt one would quietly leave cases out. */
static dc_status check_list(const char *field, const char *list, const char *const *names,
                            dc_error *error) {
    while (*(list += strspn(list, ", "))) {
        char word[64];
        int index;
        dc_print(word, sizeof word, "%.*s", (int)strcspn(list, ", "), list);
        DC_TRY(dc_at(field, dc_parse_name("name", word, names, &index, error), error));
        list += strcspn(list, ", ");
    }
    return DC_OK;
}

static dc_status check_names(const dc_kernel_info *kernel, dc_error *error) {
    const dc_operation *op;
    const char *names[DC_COUNT(op->arrays) + DC_COUNT(op->params) + DC_COUNT(op->outputs)] = {0};
    int count = 0;
    DC_TRY(dc_operation_find(kernel->op, &op, error));
    for (const dc_array_schema *array = op->arrays; array->name; array++)
        names[count++] = array->name;
    /* A custom kernel's arrays have whatever names the user gives. */
    if (!op->opaque)
        DC_TRY(check_list("in_place", kernel->in_place, names, error));
    for (const dc_param_schema *param = op->params; param->name; param++)
        names[count++] = param->name;
    for (const dc_array_schema *output = op->outputs; output->name; output++)
        names[count++] = output->name;
    return check_list("handles", kernel->handles, names, error);
}

static dc_status refusal(const dc_answer *answer, dc_error *error) {
    if (answer->ending != DC_FAILED)
        return DC_BAD(error, "while it was loading, %s", answer->message);
    return answer->dying ? DC_CANNOT(error, "%s", answer->message)
                         : DC_BAD(error, "%s", answer->message);
}

static dc_status describe_all(dc_pool *pool, dc_process *process, const dc_kernel_info *common,
                              dc_items *kernels, dc_error *error) {
    dc_answer answer;
    if (!dc_process_start(process, common->plugin, DC_TO_DESCRIBE, -1, DC_DEFAULT_TIMEOUT, &answer))
        return refusal(&answer, error);
    dc_order order = {.kind = DC_ORDER_DESCRIBE};
    for (int count = answer.kernel_count; order.kernel < count; order.kernel++) {
        if (!dc_process_ask(process, &order, DC_DEFAULT_TIMEOUT, &answer))
            return refusal(&answer, error);
        dc_kernel_info *kernel = &answer.kernel;
        kernel->index = order.kernel;
        kernel->plugin = common->plugin;
        kernel->plugin_hash = common->plugin_hash;
        kernel->shipped = common->shipped;
        DC_TRY(dc_at(kernel->name, check_names(kernel, error), error));
        DC_TRY(dc_items_add(pool, kernels, dc_pool_copy(pool, kernel, sizeof *kernel), error));
    }
    return DC_OK;
}

static dc_status add_plugin(dc_pool *pool, const char *path, bool shipped, dc_items *kernels,
                            dc_error *error) {
    /* An absolute path can be replayed from anywhere, and dlopen does not search for it. */
    char absolute[PATH_MAX];
    dc_kernel_info common = {.shipped = shipped};
    dc_process process = {0};
    DC_TRY(dc_at(path, hash_file(path, &common.plugin_hash, error), error));
    common.plugin = dc_pool_print(pool, "%s", realpath(path, absolute) ? absolute : path);
    dc_status status =
        common.plugin ? describe_all(pool, &process, &common, kernels, error) : DC_NO_MEMORY(error);
    dc_process_stop(&process);
    return dc_at(path, status, error);
}

dc_status dc_plugin_kernels(dc_pool *pool, const char *plugin, dc_items *kernels, dc_error *error) {
    if (plugin)
        return add_plugin(pool, plugin, false, kernels, error);
    dc_items paths = {0};
    DC_TRY(dc_home_files(pool, "plugins", ".so", &paths, error));
    /* A shipped plugin that does not load is no fault of the user's input. */
    for (int i = 0; i < paths.count; i++)
        if (add_plugin(pool, paths.at[i], true, kernels, error) != DC_OK)
            return DC_UNABLE;
    return DC_OK;
}
