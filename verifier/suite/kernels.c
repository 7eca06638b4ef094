/* Which kernels a selection names. */
#include "verifier/suite/plan.h"

typedef struct loaded_plugin {
    const char *path; /* NULL for the shipped ones */
    dc_items kernels;
} loaded_plugin;

static dc_status load(dc_plan *plan, const char *path, const dc_items **kernels, dc_error *error) {
    for (int i = 0; i < plan->plugins.count; i++) {
        const loaded_plugin *plugin = plan->plugins.at[i];
        if (path && plugin->path ? strcmp(path, plugin->path) == 0 : path == plugin->path) {
            *kernels = &plugin->kernels;
            return DC_OK;
        }
    }
    loaded_plugin *plugin = dc_pool_new(&plan->pool, sizeof *plugin);
    if (!plugin)
        return DC_NO_MEMORY(error);
    plugin->path = path;
    *kernels = &plugin->kernels;
    DC_TRY(dc_excuse_unbuilt(
        plan->bisecting, plan->registry->list_kernels(&plan->pool, path, &plugin->kernels, error)));
    return dc_items_add(&plan->pool, &plan->plugins, plugin, error);
}

/* A user's plugin takes the place of a shipped kernel of the same name. */
static dc_status add_known(dc_plan *plan, const char *path, dc_items *known, dc_error *error) {
    const dc_items *kernels;
    DC_TRY(load(plan, path, &kernels, error));
    int own = known->count;
    for (int i = 0; i < kernels->count; i++) {
        dc_kernel_info *kernel = kernels->at[i];
        const dc_kernel_info *twin = NULL;
        for (int j = 0; j < (path ? known->count : own) && !twin; j++)
            if (strcmp(((dc_kernel_info *)known->at[j])->name, kernel->name) == 0)
                twin = known->at[j];
        if (!twin)
            DC_TRY(dc_items_add(&plan->pool, known, kernel, error));
        else if (path && (twin->index != kernel->index ||
                          !dc_hash_equal(twin->plugin_hash, kernel->plugin_hash)))
            return DC_BAD(error, "two kernels are named '%s', in %s and in %s", kernel->name,
                          twin->plugin, kernel->plugin);
    }
    return DC_OK;
}

static dc_status check_glob(dc_word *glob, const dc_items *known, dc_error *error) {
    dc_nearest nearest = {.word = glob->text};
    for (int i = 0; i < known->count; i++) {
        const dc_kernel_info *kernel = known->at[i];
        if (dc_words_match(&(dc_items){(void **)&glob, 1}, kernel->name))
            return DC_OK;
        dc_nearest_offer(&nearest, kernel->name);
    }
    if (nearest.best)
        return DC_BAD(error, "no kernel matches '%s'; did you mean '%s'?", glob->text,
                      nearest.best);
    return DC_BAD(error, "no kernel matches '%s'; `detcheck list kernels` shows them", glob->text);
}

dc_status dc_plan_kernels(dc_plan *plan, const dc_selection *selection, dc_items *kernels,
                          dc_error *error) {
    const dc_items *globs = &selection->kernels;
    dc_items known = {0};
    for (int i = 0; i < selection->plugins.count; i++) {
        const dc_word *path = selection->plugins.at[i];
        DC_TRY(dc_at(path->place, add_known(plan, path->text, &known, error), error));
    }
    /* With a plugin, the shipped kernels serve only the globs that it does not. */
    int own = known.count;
    dc_items for_shipped = {0};
    for (int i = 0; i < globs->count; i++)
        if (check_glob(globs->at[i], &known, error) != DC_OK)
            DC_TRY(dc_items_add(&plan->pool, &for_shipped, globs->at[i], error));
    if (!own || for_shipped.count)
        DC_TRY(add_known(plan, NULL, &known, error));
    for (int i = 0; i < for_shipped.count; i++) {
        dc_word *glob = for_shipped.at[i];
        DC_TRY(dc_at(glob->place, check_glob(glob, &known, error), error));
    }

    for (int i = 0; i < known.count; i++) {
        dc_kernel_info *kernel = known.at[i];
        bool named = globs->count ? dc_words_match(i < own ? globs : &for_shipped, kernel->name)
                                  : !(kernel->flags & DC_PLANTED_FAULT);
        if (named && (!selection->ops.count || dc_words_match(&selection->ops, kernel->op)))
            DC_TRY(dc_items_add(&plan->pool, kernels, kernel, error));
    }
    if (!kernels->count)
        return dc_at(selection->place,
                     DC_BAD(error, "no kernel is selected: none %s",
                            selection->ops.count ? "of those named is for that operation"
                                                 : "but planted faults, which must be named"),
                     error);
    return DC_OK;
}

static bool gives_a_case(const dc_plan *plan, const char *path) {
    for (int i = 0; i < plan->plugins.count; i++) {
        const loaded_plugin *plugin = plan->plugins.at[i];
        for (int c = 0; plugin->path && strcmp(plugin->path, path) == 0 && c < plan->cases.count;
             c++)
            if (dc_hash_equal(((dc_case *)plan->cases.at[c])->kernel->plugin_hash,
                              ((dc_kernel_info *)plugin->kernels.at[0])->plugin_hash))
                return true;
    }
    return false;
}

dc_status dc_plan_check_filter(const dc_plan *plan, const dc_selection *filter, dc_error *error) {
    for (int i = 0; plan->cases.count && i < filter->plugins.count; i++)
        if (!gives_a_case(plan, ((dc_word *)filter->plugins.at[i])->text))
            return DC_BAD(error,
                          "no case of the suite is of a kernel in %s, so it would not be checked",
                          ((dc_word *)filter->plugins.at[i])->text);
    for (int i = 0; i < filter->kernels.count; i++) {
        dc_items glob = {&filter->kernels.at[i], 1};
        bool matches = false;
        for (int c = 0; !matches && c < plan->cases.count; c++)
            matches = dc_words_match(&glob, ((dc_case *)plan->cases.at[c])->kernel->name);
        if (!matches)
            return DC_BAD(error, "no case of the suite is of a kernel that matches '%s'",
                          ((dc_word *)*glob.at)->text);
    }
    return DC_OK;
}
