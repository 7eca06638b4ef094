#include "adapters/runner/process.h"

#include "adapters/api/home.h"
#include "adapters/runner/linger.h"

#include "verifier/base/clock.h"
#include "verifier/base/system.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* A kernel's own child can hold the socket open, so silence is interrupted to look for a death. */
enum { POLL_MILLISECONDS = 50 };

/* With which the dynamic loader gives up. */
enum { STATUS_OF_LOADER = 127 };

void dc_process_stop(dc_process *process) {
    if (!process->pid)
        return;
    kill(-process->pid, SIGKILL);
    kill(process->pid, SIGKILL);
    while (waitpid(process->pid, NULL, 0) < 0 && errno == EINTR)
        continue;
    close(process->socket);
    *process = (dc_process){0};
}

static void describe_signal(dc_answer *answer) {
    const char *name = sigabbrev_np(answer->signal);
    dc_print(answer->message, sizeof answer->message, "the kernel was killed by SIG%s (%s)%s",
             name ? name : "RT", strsignal(answer->signal),
             answer->null_access ? " at a null pointer"
             : answer->device_access
                 ? " in an array that is on the device, which only a kernel or a copy can read"
             : answer->signal == SIGKILL ? ", perhaps for want of memory"
                                         : "");
}

/* Leaves the process to be reaped, so that its id cannot pass to another before it is stopped. */
static bool has_died(const dc_process *process, dc_answer *answer) {
    siginfo_t info = {0};
    bool known = waitid(P_PID, (id_t)process->pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
    if (known ? info.si_pid == 0 : errno != ECHILD)
        return false;
    *answer = (dc_answer){.ending = DC_CRASHED, .fault_offset = -1};
    answer->exit_status = known && info.si_code == CLD_EXITED ? info.si_status : 0;
    if (!known)
        dc_print(answer->message, sizeof answer->message, "the kernel's process ended");
    else if (info.si_code == CLD_EXITED)
        dc_print(answer->message, sizeof answer->message, "the kernel called exit(%d)",
                 info.si_status);
    else
        answer->signal = info.si_status;
    return true;
}

/* Time is counted in short steps, so that a run that was suspended does not see a hang. */
static void await_answer(const dc_process *process, double timeout, double waited,
                         dc_answer *answer) {
    struct pollfd waiting = {process->socket, POLLIN, 0};
    double before = dc_now();
    dc_linger(process->socket);
    do {
        if (poll(&waiting, 1, waiting.fd < 0 ? 1 : POLL_MILLISECONDS) > 0) {
            if (recv(process->socket, answer, sizeof *answer, MSG_DONTWAIT) == sizeof *answer)
                return;
            waiting.fd = -1; /* closed: all that is left is to learn how it ended */
        }
        if (has_died(process, answer)) {
            /* Its last words, if they came since the poll, say more. */
            recv(process->socket, answer, sizeof *answer, MSG_DONTWAIT);
            return;
        }
        double step = dc_now() - before;
        before += step;
        waited += step < 1 ? step : 1;
    } while (waited < timeout);
    *answer = (dc_answer){.ending = DC_HUNG, .dying = true};
    dc_print(answer->message, sizeof answer->message,
             "the kernel did not return within %g s; --timeout sets the limit", timeout);
}

bool dc_process_is_ready(const dc_process *process) {
    dc_answer unused;
    return poll(&(struct pollfd){process->socket, POLLIN, 0}, 1, 0) > 0 ||
           has_died(process, &unused);
}

void dc_process_await_any(const dc_process *const *processes, int count) {
    struct pollfd waiting[DC_MAX_MODELS * DC_RUNNERS];
    for (int i = 0; i < count; i++)
        waiting[i] = (struct pollfd){processes[i]->socket, POLLIN, 0};
    poll(waiting, (nfds_t)count, POLL_MILLISECONDS);
}

bool dc_process_receive(dc_process *process, double timeout, double waited, dc_answer *answer) {
    await_answer(process, timeout, waited, answer);
    answer->message[sizeof answer->message - 1] = '\0';
    if (answer->signal == SIGKILL && dc_kills_for_memory() > process->kills_for_memory) {
        *answer = (dc_answer){.ending = DC_FAILED, .dying = true};
        dc_print(answer->message, sizeof answer->message,
                 "the system ran out of memory, and ended the kernel's process (%s)",
                 strsignal(SIGKILL));
    }
    if (answer->signal)
        describe_signal(answer);
    if (answer->dying || answer->ending == DC_CRASHED)
        dc_process_stop(process);
    return answer->ending == DC_RETURNED;
}

void dc_process_send(const dc_process *process, const dc_order *order) {
    /* Any other failure means that it has died, which waiting will show. */
    while (send(process->socket, order, sizeof *order, MSG_NOSIGNAL) < 0 && errno == EINTR)
        continue;
}

bool dc_process_ask(dc_process *process, const dc_order *order, double timeout, dc_answer *answer) {
    dc_process_send(process, order);
    return dc_process_receive(process, timeout, 0, answer);
}

/* Threads that spin while they wait would take the cores from the other runners. */
static char **runner_environment(void) {
    size_t count = 0;
    while (environ && environ[count])
        count++;
    char **variables = calloc(count + 2, sizeof *variables);
    for (size_t i = 0; variables && i < count; i++)
        variables[i] = environ[i];
    if (variables && !getenv("OMP_WAIT_POLICY"))
        variables[count] = (char *)"OMP_WAIT_POLICY=passive";
    return variables;
}

static int add_descriptors(posix_spawn_file_actions_t *actions, int socket, int arena) {
    int code = posix_spawn_file_actions_addopen(actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (!code && fcntl(STDERR_FILENO, F_GETFD) != 0)
        code = posix_spawn_file_actions_addopen(actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    /* Standard output is for results, which a kernel's printing must not break. */
    code = code ? code : posix_spawn_file_actions_adddup2(actions, STDERR_FILENO, STDOUT_FILENO);
    code = code ? code : posix_spawn_file_actions_adddup2(actions, socket, DC_SOCKET_FD);
    return code || arena < 0 ? code : posix_spawn_file_actions_adddup2(actions, arena, DC_ARENA_FD);
}

/* Returns an errno value. The descriptors must be above those that the runner gets. */
static int spawn(pid_t *pid, const char *runner, const char *plugin, const char *place, int socket,
                 int arena) {
    char parent[24];
    dc_print(parent, sizeof parent, "%ld", (long)getpid());
    char *arguments[] = {(char *)runner, (char *)plugin, parent, (char *)place, NULL};
    char **variables = runner_environment();
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t signals;
    if (!variables)
        return ENOMEM;
    posix_spawn_file_actions_init(&actions);
    int code = add_descriptors(&actions, socket, arena);
    posix_spawnattr_init(&attributes);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
                                              POSIX_SPAWN_SETSIGDEF);
    code = code ? code : posix_spawn(pid, runner, &actions, &attributes, arguments, variables);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    free(variables);
    return code;
}

int dc_private_descriptor(int descriptor) {
    if (descriptor < 0 || descriptor > DC_ARENA_FD)
        return descriptor;
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, DC_ARENA_FD + 1);
    close(descriptor);
    return moved;
}

bool dc_process_start(dc_process *process, const char *plugin, const char *place, int arena,
                      double timeout, dc_answer *answer) {
    dc_path runner = dc_home("runner");
    int ends[2];
    pid_t pid = 0;
    int64_t kills = dc_kills_for_memory();
    int code = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0 ? 0 : errno;
    if (!code) {
        ends[0] = dc_private_descriptor(ends[0]);
        ends[1] = dc_private_descriptor(ends[1]);
        code = ends[0] < 0 || ends[1] < 0 ? EMFILE
                                          : spawn(&pid, runner.text, plugin, place, ends[1], arena);
        close(ends[1]);
        if (code)
            close(ends[0]);
    }
    if (code) {
        *answer = (dc_answer){.ending = DC_FAILED, .dying = true};
        dc_print(answer->message, sizeof answer->message, "cannot start %s: %s", runner.text,
                 strerror(code));
        return false;
    }
    *process = (dc_process){pid, ends[0], kills};
    if (!dc_process_receive(process, timeout, 0, answer))
        dc_process_stop(process);
    if (answer->ending == DC_CRASHED && answer->exit_status == STATUS_OF_LOADER) {
        *answer = (dc_answer){.ending = DC_FAILED, .dying = true};
        dc_print(answer->message, sizeof answer->message,
                 "cannot start %s: memory or a library is lacking", runner.text);
    }
    return process->pid;
}
