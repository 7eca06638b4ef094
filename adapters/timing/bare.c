/* A command without an operation: nothing is given to it but its placeholders, and nothing of its
 * output is checked. */
#include "adapters/exec/exec.h"
#include "adapters/timing/sides.h"

enum { USUAL_TIMEOUT_SECONDS = 3600 };

static bool names(const dc_kernel_info *kernel, const char *name) {
    char placeholder[sizeof(dc_settings) + 2];
    bool found = false;
    dc_print(placeholder, sizeof placeholder, "{%s}", name);
    for (const char *const *word = kernel->command; *word; word++)
        found |= strstr(*word, placeholder) != NULL;
    return found;
}

static dc_status add_case(dc_plan *plan, const dc_selection *selection,
                          const dc_kernel_info *kernel, const dc_point *point, dc_error *error) {
    const char *weak = selection->timing.weak;
    dc_settings *options =
        dc_pool_copy(&plan->pool, &selection->station->coordinates, sizeof *options);
    dc_short_text scaled;
    dc_case *c;
    if (!options)
        return DC_NO_MEMORY(error);
    if (weak) {
        DC_TRY(dc_scale_weakly(weak, dc_settings_get(options, weak), selection->regimen.workers[0],
                               &scaled, error));
        DC_TRY(dc_settings_set(options, weak, scaled.text, error));
    }
    return dc_plan_case(plan, selection, kernel, point, options, &c, error);
}

static dc_status check_flags(const dc_selection *flags, const dc_kernel_info *kernel,
                             dc_error *error) {
    if (flags->inputs.count || flags->arrays.count || flags->params.count || flags->options.count ||
        flags->kernels.count || flags->plugins.count || flags->dtypes || flags->reductions)
        return DC_BAD(error, "a command without --op takes no kernel, input, type or parameter; "
                             "--vary NAME=... fills its {NAME}");
    for (int i = 0; i < flags->axes.count; i++) {
        const char *name = ((dc_word *)flags->axes.at[i])->name;
        if (strcmp(name, "workers") != 0 && !names(kernel, name))
            return DC_BAD(error, "--vary %s changes nothing, since the command does not name {%s}",
                          name, name);
    }
    return DC_OK;
}

dc_status dc_plan_bare(const dc_request *request, dc_plan *plan, dc_error *error) {
    static const dc_arrays no_arrays;
    *plan = (dc_plan){&dc_registered, request->has_seed ? request->seed : DC_DEFAULT_SEED};
    dc_selection selection = request->flags;
    dc_kernel_info *kernel = dc_pool_new(&plan->pool, sizeof *kernel);
    dc_point point = {dc_pool_new(&plan->pool, sizeof *point.batch)};
    dc_items stations = {0};
    DC_TRY(dc_items_add(&plan->pool, &plan->batches, kernel ? point.batch : NULL, error));
    DC_TRY(dc_describe_program(&plan->pool, request, kernel, error));
    DC_TRY(check_flags(&selection, kernel, error));
    DC_TRY(dc_plan_check_device(plan, &selection.regimen, error));
    DC_TRY(dc_plan_stations(plan, &selection, &stations, error));
    kernel->needs = "";
    dc_print(kernel->handles, sizeof kernel->handles, "%s",
             names(kernel, "workers") ? "workers" : "");
    selection.regimen.timeout =
        selection.regimen.timeout > 0 ? selection.regimen.timeout : USUAL_TIMEOUT_SECONDS;
    point.batch->source =
        (dc_source){.recipe = {.name = "", .seed = plan->seed}, .arrays = &no_arrays, .label = ""};
    DC_TRY(dc_operation_find(kernel->op, &point.batch->source.op, error));
    for (int i = 0; i < stations.count; i++) {
        dc_selection one = selection;
        one.station = stations.at[i];
        for (int w = 0; selection.timing.weak && w < selection.regimen.configurations; w++) {
            one.regimen.configurations = 1;
            one.regimen.workers[0] = selection.regimen.workers[w];
            DC_TRY(add_case(plan, &one, kernel, &point, error));
        }
        if (!selection.timing.weak)
            DC_TRY(add_case(plan, &one, kernel, &point, error));
    }
    return DC_OK;
}
