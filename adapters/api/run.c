/* dc_run: which suite, if any, and how the flags act on it. */
#include "adapters/api/api.h"
#include "adapters/api/home.h"
#include "adapters/programs/programs.h"
#include "verifier/suite/suite.h"

#include <sys/stat.h>

static bool is_file(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && !S_ISDIR(facts.st_mode);
}

static const char *choose_suite(const dc_request *request) {
    const dc_selection *flags = &request->flags;
    if (request->suite || flags->kernels.count || flags->ops.count || flags->plugins.count ||
        flags->arrays.count || flags->inputs.count || dc_is_foreign(flags))
        return request->suite;
    return is_file("detcheck.yaml") ? "detcheck.yaml" : "quick";
}

/* A shipped name means the shipped suite, even beside a program called `selftest`. */
static dc_status find_suite(dc_pool *pool, const char *name, const char **path, dc_error *error) {
    dc_items shipped = {0};
    *path = name;
    if (strpbrk(name, "/."))
        return DC_OK;
    DC_TRY(dc_home_files(pool, "suites", ".yaml", &shipped, error));
    const char **names = dc_pool_new(pool, sizeof *names * ((size_t)shipped.count + 1));
    if (!names)
        return DC_NO_MEMORY(error);
    for (int i = 0; i < shipped.count; i++)
        names[i] = dc_stem(pool, shipped.at[i]);
    int index;
    dc_status status = dc_parse_name("suite", name, names, &index, error);
    if (status == DC_OK)
        *path = shipped.at[index];
    return is_file(name) ? DC_OK : status;
}

/* Flags that select narrow the suite down. The others replace what it says. */
static dc_status plan_suite(const dc_request *request, const char *name, dc_plan *plan,
                            dc_error *error) {
    const char *path;
    dc_suite suite;
    DC_TRY(find_suite(&plan->pool, name, &path, error));
    DC_TRY(dc_suite_read(&plan->pool, path, &suite, error));
    if (suite.has_seed && !request->has_seed)
        plan->seed = suite.seed;
    dc_selection overrides = request->flags;
    overrides.kernels = overrides.ops = (dc_items){0};
    overrides.dtypes = overrides.reductions = 0;
    for (int i = 0; i < suite.entries.count; i++) {
        dc_selection *entry = suite.entries.at[i];
        dc_selection written = *entry;
        DC_TRY(dc_selection_layer(&plan->pool, &written, &overrides, entry, error));
        DC_TRY(dc_plan_admit(plan, entry, &request->flags, error));
    }
    for (int i = 0; i < suite.entries.count; i++)
        DC_TRY(dc_plan_add(plan, suite.entries.at[i], &request->flags, error));
    DC_TRY(dc_at(name, dc_plan_check_filter(plan, &request->flags, error), error));
    return plan->cases.count ? DC_OK
                             : DC_BAD(error, "%s has no case that the options select", name);
}

dc_status dc_plan_request(const dc_request *request, dc_plan *plan, const char **suite,
                          dc_error *error) {
    *plan = (dc_plan){.registry = dc_registry_for(request),
                      .seed = request->has_seed ? request->seed : DC_DEFAULT_SEED,
                      .no_xfail = request->no_xfail,
                      .timed = request->timed,
                      .full = request->full,
                      .bisecting = request->bisect};
    *suite = choose_suite(request);
    if (request->outputs.count || request->snapshots.count || request->partition ||
        request->folder || request->out)
        return DC_BAD(error, "'output', 'snapshot', 'partition' and 'folder' are options of "
                             "`verify`, and 'out' of `exact`");
    if (request->watches.count || request->ignores.count || request->standard_input)
        return DC_BAD(error, "'watch', 'ignore' and 'stdin' are options of `exec`");
    if (dc_is_foreign(&request->flags) &&
        request->flags.kernels.count + request->flags.plugins.count)
        return DC_BAD(
            error,
            "a command or a function takes the place of --kernel and --plugin; --name names it");
    if (*suite) {
        DC_TRY(plan_suite(request, *suite, plan, error));
    } else {
        DC_TRY(dc_plan_admit(plan, &request->flags, NULL, error));
        DC_TRY(dc_plan_add(plan, &request->flags, NULL, error));
    }
    if (!plan->cases.count)
        return DC_BAD(error, "these options select no case: no selected kernel takes that data "
                             "type with that reduction");
    return dc_plan_check_batches(plan, error);
}

dc_status dc_with_plan(const dc_request *request, dc_planned_command command, dc_outcome **outcome,
                       dc_error *error) {
    dc_caller caller = dc_enter();
    dc_request own = *request;
    dc_hosted hosted = {.caller = &caller};
    if (request->flags.function) {
        hosted.function = *request->flags.function;
        own.flags.function = &hosted.function;
    }
    dc_plan plan;
    const char *suite;
    *outcome = NULL;
    dc_status status = dc_plan_request(&own, &plan, &suite, error);
    if (status == DC_OK)
        status = command(&own, &plan, suite, outcome, error);
    dc_plan_free(&plan);
    return dc_leave(&caller, status);
}

static dc_status run(const dc_request *request, dc_plan *plan, const char *suite,
                     dc_outcome **outcome, dc_error *error) {
    return dc_carry_out(request, plan, "run", suite, NULL, outcome, error);
}

dc_status dc_run(const dc_request *request, dc_outcome **outcome, dc_error *error) {
    return dc_with_plan(request, run, outcome, error);
}
