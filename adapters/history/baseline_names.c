#include "adapters/history/baseline_names.h"

#include "adapters/history/baseline_file.h"

#include <libgen.h>
#include <limits.h>

const char *dc_baseline_environment(dc_pool *pool, const dc_outline *run,
                                    const dc_platform *platform) {
    const char *machine = strrchr(dc_outline_fact(run, "system"), ' ');
    const char *const parts[][2] = {{"model", platform->model},
                                    {"library", platform->library},
                                    {"launcher", platform->launcher},
                                    {"label", platform->label}};
    const char *text =
        dc_pool_print(pool, "%s %s", machine ? machine + 1 : "unknown", platform->device);
    for (int i = 0; text && i < DC_COUNT(parts); i++)
        if (*parts[i][1])
            text = dc_pool_print(pool, "%s %s=%s", text, parts[i][0], parts[i][1]);
    return dc_baseline_field(pool, text);
}

/* An option that is not listed here may leave cases or worker counts out, or put others in. */
static bool keeps_the_cases(const dc_request *request) {
    for (int i = 0; i < request->options.count; i++)
        if (!dc_in_list(
                "suite,program,db,junit,baseline,update-baseline,strict,no-xfail,label,"
                "jobs,budget,resume,shard,sweep-id,reps,schedule,timeout,device,require,allow,"
                "max-ulp,scratch",
                ((dc_word *)request->options.at[i])->name))
            return false;
    return !dc_is_foreign(&request->flags) && !request->flags.arrays.count;
}

/* A suite's file goes by its path from the baseline's folder, which is the same however it was
 * typed, and in every checkout. */
static const char *name_of_suite(dc_pool *pool, const dc_request *request, const dc_outline *run) {
    char suite[PATH_MAX];
    char folder[PATH_MAX];
    char typed[PATH_MAX];
    dc_print(typed, sizeof typed, "%s", request->baseline);
    if (!strpbrk(run->suite, "/.") || !realpath(run->suite, suite) ||
        !realpath(dirname(typed), folder))
        return run->suite;
    dc_append(folder, sizeof folder, "", "%s", folder[1] ? "/" : "");
    size_t shared = 0;
    for (size_t i = 0; folder[i] && folder[i] == suite[i]; i++)
        shared = folder[i] == '/' ? i + 1 : shared;
    const char *name = suite + shared;
    for (const char *at = folder + shared; name && *at; at++)
        name = *at == '/' ? dc_pool_print(pool, "../%s", name) : name;
    return name ? dc_pool_print(pool, "%s", name) : NULL;
}

const char *dc_baseline_suite(dc_pool *pool, const dc_request *request, const dc_outline *run) {
    return dc_baseline_field(pool,
                             keeps_the_cases(request) ? name_of_suite(pool, request, run) : "");
}
