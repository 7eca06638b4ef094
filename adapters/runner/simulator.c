/* The simulator inside a runner: loading it, and turning its findings into answers. */
#include "adapters/runner/cuda.h"
#include "adapters/sim/meanings.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <unistd.h>

static void (*end_with)(const dc_answer *);
static dc_answer pending;
static char note[400];

static void hear(const char *kind, const char *message, bool fatal) {
    const sim_meaning *meaning = sim_meaning_of(kind);
    if (strcmp(kind, SIM_KIND_NOTE) == 0) {
        dc_print(note, sizeof note, "%s", message + (strncmp(message, "note: ", 6) == 0 ? 6 : 0));
        return;
    }
    dc_answer answer = {
        .ending = meaning->ending, .cause = meaning->cause, .fault_offset = -1, .dying = true};
    sim_flatten(kind, message, answer.message, sizeof answer.message);
    answer.no_address = strcmp(kind, "misaligned") == 0;
    if (fatal || !meaning->cause)
        end_with(&answer);
    if (!pending.cause)
        pending = answer;
}

void dc_cuda_take_findings(dc_answer *answer) {
    if (pending.cause && answer->ending == DC_RETURNED) {
        answer->cause = pending.cause;
        memcpy(answer->message, pending.message, sizeof answer->message);
    }
    pending.cause = DC_NO_CAUSE;
    *note = '\0';
}

const char *dc_cuda_last_note(void) {
    return note;
}

/* The loader then finds it by the name that it stands in for. */
static dc_status load(const char *name, void **library, dc_error *error) {
    char runner[PATH_MAX] = "";
    char path[PATH_MAX];
    void (*set_listener)(sim_listener) = NULL;
    if (readlink("/proc/self/exe", runner, sizeof runner - 1) < 0)
        return DC_CANNOT(error, "cannot find the simulator without /proc");
    dc_print(path, sizeof path, "%s/sim/%s", dirname(runner), name);
    if ((*library = dlopen(path, RTLD_NOW)))
        *(void **)&set_listener = dlsym(*library, "detcheck_sim_listen");
    if (!set_listener)
        return DC_CANNOT(error, "the simulator does not load: %s", dlerror());
    set_listener(hear);
    return DC_OK;
}

dc_status dc_cuda_load_simulator(dc_cuda *cuda, const char *model, void (*die)(const dc_answer *),
                                 dc_error *error) {
    void *library;
    const sim_controls *(*controls)(void);
    end_with = die;
    if (model)
        DC_TRY(load(SIM_DRIVER_LIBRARY, &library, error));
    DC_TRY(load(SIM_LIBRARY, &library, error));
    *(void **)&controls = dlsym(library, "detcheck_sim_controls");
    cuda->simulator = controls();
    return cuda->simulator->choose_model(model)
               ? DC_OK
               : DC_CANNOT(error, "the simulator has no model '%s'", model);
}
