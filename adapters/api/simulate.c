/* A program, with the simulated runtime loaded in place of NVIDIA's. */
#include "adapters/api/simulate.h"

#include "adapters/api/api.h"
#include "adapters/api/command.h"
#include "adapters/runner/runners.h"
#include "adapters/sim/meanings.h"
#include "adapters/sim/models.h"
#include "adapters/sim/settings.h"
#include "adapters/sim/trace.h"
#include "verifier/base/interrupts.h"
#include "verifier/base/system.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { STEPS_A_SECOND = 500 };

static long long now_in_milliseconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000LL + time.tv_nsec / 1000000;
}

static long long deadline_after(double timeout) {
    return timeout > 0 ? now_in_milliseconds() + (long long)(timeout * 1000) : 0;
}

dc_status dc_simulation_open(dc_simulation *simulation, const char *allowed, dc_error *error) {
    *simulation = (dc_simulation){0};
    if (allowed)
        DC_TRY(dc_parse_set("finding to allow", allowed, (const char *const[]){SIM_ALLOWABLE, NULL},
                            &simulation->allowed, error));
    DC_TRY(dc_find_simulator(error));
    if (strpbrk(dc_home("sim").text, ":;"))
        return DC_CANNOT(error, "the loader cannot search a path with ':' or ';' in it, as %s has",
                         dc_home("sim").text);
    int file = memfd_create("detcheck-sim", MFD_CLOEXEC);
    if (file >= 0 && (simulation->marks = fdopen(file, "r"))) {
        /* A buffer would keep the marks of the run before. */
        setvbuf(simulation->marks, NULL, _IONBF, 0);
        return DC_OK;
    }
    dc_error_set(error, "cannot make a file in memory: %s", strerror(errno));
    if (file >= 0)
        close(file);
    return DC_UNABLE;
}

void dc_simulation_close(dc_simulation *simulation) {
    if (simulation->marks)
        fclose(simulation->marks);
    simulation->marks = NULL;
}

/* LD_PRELOAD cannot hold a path with a space, so the library goes by its bare name. */
dc_status dc_simulation_start(const dc_simulation *simulation, const dc_repetition *repetition,
                              double timeout, dc_pool *pool, dc_items *variables, dc_error *error) {
    const char *preloads = getenv("LD_PRELOAD");
    const char *folders = getenv("LD_LIBRARY_PATH");
    const char *sanitizer = getenv("ASAN_OPTIONS");
    const sim_model *found;
    bool more = folders && *folders;
    DC_TRY(sim_model_find(repetition->model, &found, error));
    if (ftruncate(fileno(simulation->marks), 0) != 0)
        return DC_CANNOT(error, "cannot empty a file in memory: %s", strerror(errno));
    char *const ours[] = {
        dc_pool_print(pool, "LD_PRELOAD=%s " SIM_LIBRARY, preloads ? preloads : ""),
        dc_pool_print(pool, "LD_LIBRARY_PATH=%s%s%s", dc_home("sim").text, more ? ":" : "",
                      more ? folders : ""),
        dc_pool_print(pool, SIM_ENV_SEED "=0x%llx", (unsigned long long)repetition->seed),
        dc_pool_print(pool, SIM_ENV_GPU "=%s", found->name),
        dc_pool_print(pool, SIM_ENV_PARENT "=%d", (int)getpid()),
        dc_pool_print(pool, SIM_ENV_DEADLINE "=%lld", deadline_after(timeout)),
        dc_pool_print(pool, SIM_ENV_MARKS "=/proc/%d/fd/%d", (int)getpid(),
                      fileno(simulation->marks)),
        dc_pool_print(pool, SIM_ENV_ALLOWED "=%u", simulation->allowed),
        dc_pool_print(pool, SIM_ENV_TRACE "=%s", repetition->trace ? repetition->trace : ""),
        dc_pool_print(pool, SIM_ENV_COUNT "=%s", repetition->timed ? "1" : ""),
        /* AddressSanitizer wants to be loaded first, though nothing here stands in its way. */
        dc_pool_print(pool, "ASAN_OPTIONS=verify_asan_link_order=0:%s",
                      sanitizer ? sanitizer : "")};
    for (int i = 0; i < DC_COUNT(ours); i++)
        DC_TRY(dc_items_add(pool, variables, ours[i], error));
    return DC_OK;
}

static void add_counts(dc_counts *counts, const char *numbers) {
    int64_t *const sums[] = {&counts->instructions, &counts->atomics, &counts->retries,
                             &counts->addresses};
    char *end;
    for (int i = 0; i < DC_COUNT(sums); i++, numbers = end)
        *sums[i] += strtoll(numbers, &end, 10);
    int64_t hottest = strtoll(numbers, NULL, 10);
    counts->hottest = hottest > counts->hottest ? hottest : counts->hottest;
}

static void take_mark(dc_marks *marks, const char *record) {
    char mark = *record++;
    bool is_finding = mark == SIM_MARK_FINDING || mark == SIM_MARK_FATAL;
    if (!marks->found && (is_finding || (mark == SIM_MARK_LACK && !marks->lacked))) {
        int length = (int)strcspn(record, "\n");
        marks->fatal = mark != SIM_MARK_FINDING;
        dc_print(marks->kind, sizeof marks->kind, "%.*s", length, record);
        sim_flatten(marks->kind, record + length, marks->message, sizeof marks->message);
    }
    if (mark == SIM_MARK_LAUNCH && strtoll(record, NULL, 10) > marks->blocks)
        marks->blocks = strtoll(record, NULL, 10);
    if (mark == SIM_MARK_COUNTS)
        add_counts(&marks->counts, record);
    marks->found |= is_finding;
    marks->lacked |= mark == SIM_MARK_LACK;
    marks->launched |= mark == SIM_MARK_LAUNCH;
    marks->refused |= mark == SIM_MARK_REFUSED;
}

dc_marks dc_simulation_marks(const dc_simulation *simulation) {
    dc_marks marks = {0};
    char *record = NULL;
    size_t capacity = 0;
    fseek(simulation->marks, 0, SEEK_SET);
    while (getdelim(&record, &capacity, '\0', simulation->marks) > 1)
        take_mark(&marks, record);
    free(record);
    return marks;
}

void dc_simulation_judge(const dc_simulation *simulation, dc_execution *execution) {
    dc_marks marks = dc_simulation_marks(simulation);
    const sim_meaning *meaning = sim_meaning_of(marks.kind);
    const char *message = marks.message;
    execution->seeded = true;
    execution->blocks = marks.blocks;
    execution->counts = marks.counts;
    if (meaning->cause)
        execution->damage = dc_diagnosed(meaning->cause, "%s", marks.message);
    if (marks.found || marks.lacked) {
        if (meaning->cause && !marks.fatal)
            return;
        execution->ending = meaning->ending;
    } else if (execution->ending == DC_RETURNED && (marks.refused || !marks.launched)) {
        execution->ending = DC_FAILED;
        message = marks.refused
                      ? "a launch was refused, and the program never asked for its error; "
                        "`detcheck sim` shows why"
                      : "the program launched no kernel on the simulated GPU; leave out --device "
                        "sim for one that runs on the host";
    } else {
        return;
    }
    dc_print(execution->message, sizeof execution->message, "%s", message);
}

/* Returns false if it had to kill the program. */
static bool await(pid_t pid, long long deadline, const dc_hold *hold, int *ending) {
    bool in_time = true;
    int steps_interrupted = 0;
    for (; waitpid(pid, ending, WNOHANG) == 0; usleep(1000000 / STEPS_A_SECOND)) {
        if (deadline && now_in_milliseconds() > deadline + DC_SIMULATION_GRACE_SECONDS * 1000LL)
            in_time = kill(pid, SIGKILL) != 0;
        /* Ctrl-C has reached the program too, but a signal to detcheck alone has not. */
        steps_interrupted += dc_hold_is_pressed(hold);
        if (steps_interrupted == STEPS_A_SECOND)
            kill(pid, SIGTERM);
        if (steps_interrupted == 4 * STEPS_A_SECOND)
            kill(pid, SIGKILL);
    }
    return in_time;
}

/* Returns an errno value. The program's signals are as they were before the hold. */
static int start(char *const *command, char *const *environment, pid_t *pid, dc_hold *hold) {
    posix_spawnattr_t attributes;
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    *hold = dc_hold_interrupts();
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &blocked);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    int failure = posix_spawnp(pid, *command, NULL, &attributes, command, environment);
    posix_spawnattr_destroy(&attributes);
    return failure;
}

static int conclude(const dc_marks *marks, int ending, bool in_time, dc_text *notes) {
    if (!in_time)
        dc_text_add(notes,
                    "detcheck sim: hang: the time is up, and the program is still running\n");
    else if (WIFSIGNALED(ending))
        dc_text_add(
            notes, "detcheck sim: the program was killed: %s%s\n", strsignal(WTERMSIG(ending)),
            WTERMSIG(ending) == SIGSEGV ? " (as when the host reads through a device pointer)"
                                        : "");
    if (marks->found || marks->lacked || !in_time)
        return marks->found || !in_time ? DC_BROKEN : DC_UNABLE;
    int status = WIFSIGNALED(ending) ? 128 + WTERMSIG(ending) : WEXITSTATUS(ending);
    if (!marks->launched)
        dc_text_add(notes, "detcheck sim: no kernel was launched, so nothing was checked\n");
    return marks->refused && !status ? DC_UNABLE : status;
}

static dc_status inherit_the_rest(dc_pool *pool, dc_items *variables, dc_error *error) {
    int ours = variables->count;
    for (char **variable = environ; *variable; variable++) {
        bool replaced = false;
        for (int i = 0; i < ours; i++)
            replaced |= strncmp(*variable, variables->at[i], strcspn(*variable, "=") + 1) == 0;
        if (!replaced)
            DC_TRY(dc_items_add(pool, variables, *variable, error));
    }
    return DC_OK;
}

static dc_status simulate(dc_pool *pool, const dc_request *request, char *const *command,
                          dc_simulation *simulation, dc_text *notes, int *status, dc_error *error) {
    const dc_regimen *regimen = &request->flags.regimen;
    const sim_model *model;
    dc_items variables = {0};
    DC_TRY(sim_model_find(regimen->models, &model, error));
    if (!command || !*command)
        return DC_BAD(error,
                      "there is no program to run; name one, as in `detcheck sim -- ./program`");
    dc_repetition repetition = {.model = model->name,
                                .seed = request->has_seed ? request->seed : DC_DEFAULT_SEED};
    DC_TRY(dc_simulation_open(simulation, request->allow_finding, error));
    DC_TRY(dc_simulation_start(simulation, &repetition, regimen->timeout, pool, &variables, error));
    DC_TRY(inherit_the_rest(pool, &variables, error));
    char **environment = dc_command_vector(pool, &variables);
    if (!environment)
        return DC_NO_MEMORY(error);
    pid_t pid;
    dc_hold hold;
    int ending = W_EXITCODE(DC_UNABLE, 0);
    int failure = start(command, environment, &pid, &hold);
    bool in_time = failure || await(pid, deadline_after(regimen->timeout), &hold, &ending);
    dc_hold_release(&hold);
    if (dc_is_machine_trouble(failure))
        return DC_CANNOT(error, "cannot run '%s': %s", *command, strerror(failure));
    if (failure)
        return DC_BAD(error, "cannot run '%s': %s%s", *command, strerror(failure),
                      !strchr(*command, '/') && access(*command, X_OK) == 0
                          ? "; a program in this folder needs ./ before its name"
                          : "");
    dc_marks marks = dc_simulation_marks(simulation);
    *status = conclude(&marks, ending, in_time, notes);
    return DC_OK;
}

dc_status dc_simulate(const dc_request *request, char *const *command, FILE *stream,
                      int *exit_status, dc_error *error) {
    dc_caller caller = dc_enter();
    dc_simulation simulation = {0};
    dc_pool pool = {0};
    dc_text notes = {0};
    dc_status status = simulate(&pool, request, command, &simulation, &notes, exit_status, error);
    if (status == DC_OK && stream)
        fputs(dc_text_get(&notes), stream);
    dc_text_free(&notes);
    dc_pool_free(&pool);
    dc_simulation_close(&simulation);
    return dc_leave(&caller, status);
}
