/* A plugin that is the kernel $STOPWATCH_KERNEL of the plugin $STOPWATCH_PLUGIN, and appends the
 * seconds of each of its calls to the file $STOPWATCH_LOG. */
#include "verifier/base/clock.h"

#include <detcheck/plugin.h>

#include <dlfcn.h>
#include <stdio.h>

static const dc_kernel *original;

static const char *run(dc_call *call) {
    double started = dc_now();
    const char *failure = original->run(call);
    double seconds = dc_now() - started;
    const char *path = getenv("STOPWATCH_LOG");
    FILE *log = path ? fopen(path, "a") : NULL;
    if (!log)
        return "cannot write to $STOPWATCH_LOG";
    fprintf(log, "%.9f\n", seconds);
    fclose(log);
    return failure;
}

const dc_plugin *dc_plugin_entry(void) {
    static dc_kernel timed;
    static const dc_kernel *const kernels[] = {&timed, NULL};
    static const dc_plugin plugin = {DC_PLUGIN_VERSION, sizeof timed, kernels};
    const char *name = getenv("STOPWATCH_KERNEL");
    void *library = dlopen(getenv("STOPWATCH_PLUGIN"), RTLD_NOW);
    const dc_plugin *(*entry)(void) = NULL;
    if (library)
        *(void **)&entry = dlsym(library, "dc_plugin_entry");
    if (!entry || !name)
        return NULL;
    for (const dc_kernel *const *kernel = entry()->kernels; *kernel; kernel++)
        if (strcmp((*kernel)->name, name) == 0) {
            original = *kernel;
            timed = *original;
            timed.name = "bench/timed";
            timed.run = run;
        }
    return &plugin;
}
