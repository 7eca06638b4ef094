/* dc_simulate: a program, with the simulated runtime loaded in place of NVIDIA's. */
#include "adapters/api/api.h"
#include "adapters/api/home.h"
#include "adapters/runner/runners.h"
#include "adapters/sim/embedding.h"
#include "adapters/sim/models.h"
#include "adapters/sim/settings.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* The simulator says where a kernel hangs. After this much more, it is the host that does. */
enum { GRACE_MILLISECONDS = 1000 };

static long long now_in_milliseconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000LL + time.tv_nsec / 1000000;
}

static bool is_ours(const char *variable) {
    static const char *const starts[] = {
        "LD_PRELOAD=",   "LD_LIBRARY_PATH=", SIM_ENV_SEED,     SIM_ENV_GPU,  SIM_ENV_ALLOWED,
        "ASAN_OPTIONS=", SIM_ENV_PARENT,     SIM_ENV_DEADLINE, SIM_ENV_MARKS};
    for (int i = 0; i < DC_COUNT(starts); i++)
        if (strncmp(variable, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

/* LD_PRELOAD cannot hold a path with a space, so the library goes by its bare name. */
static dc_status make_environment(dc_pool *pool, const dc_request *request, const sim_model *model,
                                  long long deadline, int marks, dc_items *variables,
                                  dc_error *error) {
    const char *preloads = getenv("LD_PRELOAD");
    const char *folders = getenv("LD_LIBRARY_PATH");
    const char *sanitizer = getenv("ASAN_OPTIONS");
    bool more = folders && *folders;
    uint32_t allowed = 0;
    if (request->allow_finding)
        DC_TRY(dc_parse_set("finding to allow", request->allow_finding,
                            (const char *const[]){SIM_ALLOWABLE, NULL}, &allowed, error));
    char *const ours[] = {
        dc_pool_print(pool, "LD_PRELOAD=%s " SIM_LIBRARY, preloads ? preloads : ""),
        dc_pool_print(pool, "LD_LIBRARY_PATH=%s%s%s", dc_home("sim").text, more ? ":" : "",
                      more ? folders : ""),
        dc_pool_print(pool, SIM_ENV_SEED "=0x%llx",
                      (unsigned long long)(request->has_seed ? request->seed : DC_DEFAULT_SEED)),
        dc_pool_print(pool, SIM_ENV_GPU "=%s", model->name),
        dc_pool_print(pool, SIM_ENV_PARENT "=%d", (int)getpid()),
        dc_pool_print(pool, SIM_ENV_DEADLINE "=%lld", deadline),
        dc_pool_print(pool, SIM_ENV_MARKS "=/proc/%d/fd/%d", (int)getpid(), marks),
        dc_pool_print(pool, SIM_ENV_ALLOWED "=%u", allowed),
        /* AddressSanitizer wants to be loaded first, though nothing here stands in its way. */
        dc_pool_print(pool, "ASAN_OPTIONS=verify_asan_link_order=0:%s",
                      sanitizer ? sanitizer : "")};
    for (char **variable = environ; *variable; variable++)
        if (!is_ours(*variable))
            DC_TRY(dc_items_add(pool, variables, *variable, error));
    for (int i = 0; i < DC_COUNT(ours); i++)
        DC_TRY(dc_items_add(pool, variables, ours[i], error));
    return DC_OK;
}

/* Returns false if it had to kill the program. */
static bool await(pid_t pid, long long deadline, int *ending) {
    bool in_time = true;
    for (pid_t ended; (ended = waitpid(pid, ending, deadline ? WNOHANG : 0)) == 0 ||
                      (ended < 0 && errno == EINTR);
         usleep(2000))
        if (deadline && now_in_milliseconds() > deadline + GRACE_MILLISECONDS)
            in_time = kill(pid, SIGKILL) != 0;
    return in_time;
}

static int conclude(int marks, int ending, bool in_time, dc_text *notes) {
    bool marked[UINT8_MAX + 1] = {0};
    for (unsigned char mark; read(marks, &mark, 1) == 1;)
        marked[mark] = true;
    if (!in_time)
        dc_text_add(notes,
                    "detcheck sim: hang: the time is up, and the program is still running\n");
    else if (WIFSIGNALED(ending))
        dc_text_add(
            notes, "detcheck sim: the program was killed: %s%s\n", strsignal(WTERMSIG(ending)),
            WTERMSIG(ending) == SIGSEGV ? " (as when the host reads through a device pointer)"
                                        : "");
    if (marked[SIM_MARK_FINDING] || marked[SIM_MARK_LACK] || !in_time)
        return marked[SIM_MARK_FINDING] || !in_time ? DC_BROKEN : DC_UNABLE;
    int status = WIFSIGNALED(ending) ? 128 + WTERMSIG(ending) : WEXITSTATUS(ending);
    if (!marked[SIM_MARK_LAUNCH])
        dc_text_add(notes, "detcheck sim: no kernel was launched, so nothing was checked\n");
    return marked[SIM_MARK_REFUSED] && !status ? DC_UNABLE : status;
}

static dc_status simulate(dc_pool *pool, const dc_request *request, char *const *command, int marks,
                          dc_text *notes, int *status, dc_error *error) {
    const sim_model *model;
    dc_items variables = {0};
    double timeout = request->flags.regimen.timeout;
    long long deadline = timeout > 0 ? now_in_milliseconds() + (long long)(timeout * 1000) : 0;
    DC_TRY(sim_model_find(request->flags.regimen.models, &model, error));
    if (!command || !*command)
        return DC_BAD(error,
                      "there is no program to run; name one, as in `detcheck sim -- ./program`");
    DC_TRY(dc_find_simulator(error));
    if (strpbrk(dc_home("sim").text, ":;"))
        return DC_CANNOT(error, "the loader cannot search a path with ':' or ';' in it, as %s has",
                         dc_home("sim").text);
    DC_TRY(make_environment(pool, request, model, deadline, marks, &variables, error));
    char **environment = dc_pool_new(pool, sizeof *environment * ((size_t)variables.count + 1));
    if (!environment)
        return DC_NO_MEMORY(error);
    memcpy(environment, variables.at, sizeof *environment * (size_t)variables.count);
    pid_t pid;
    int failure = posix_spawnp(&pid, *command, NULL, NULL, command, environment);
    if (failure)
        return DC_BAD(error, "cannot run '%s': %s%s", *command, strerror(failure),
                      !strchr(*command, '/') && access(*command, X_OK) == 0
                          ? "; a program in this folder needs ./ before its name"
                          : "");
    int ending = W_EXITCODE(DC_UNABLE, 0);
    bool in_time = await(pid, deadline, &ending);
    *status = conclude(marks, ending, in_time, notes);
    return DC_OK;
}

dc_status dc_simulate(const dc_request *request, char *const *command, FILE *stream,
                      int *exit_status, dc_error *error) {
    int marks = memfd_create("detcheck-sim", MFD_CLOEXEC);
    if (marks < 0)
        return DC_CANNOT(error, "cannot make a file in memory: %s", strerror(errno));
    dc_caller caller = dc_enter();
    dc_pool pool = {0};
    dc_text notes = {0};
    dc_status status = simulate(&pool, request, command, marks, &notes, exit_status, error);
    if (status == DC_OK && stream)
        fputs(dc_text_get(&notes), stream);
    dc_text_free(&notes);
    dc_pool_free(&pool);
    close(marks);
    return dc_leave(&caller, status);
}
