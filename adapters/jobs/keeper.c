/* The keeper: `keeper FOLDER LAUNCHER...` runs a job or a program, and sees to it that nothing of
 * it remains. Without a launcher it only guards the folder.
 *
 * It reports the launcher's wait status on descriptor 3. When the other end of that closes, as it
 * also does if detcheck is killed, it ends the job and removes the folder. Launchers put PEs into
 * process groups of their own, so it finds them as its orphans. */
#include "adapters/jobs/folder.h"
#include "adapters/jobs/keeping.h"
#include "verifier/base/clock.h"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* A launcher gets this long to end the PEs on other nodes. */
enum { SOCKET = 3, STEP_MILLISECONDS = 10, STEPS_OF_GRACE = 300 };

static volatile sig_atomic_t told_to_end;
static double started;

static void on_signal(int number) {
    told_to_end |= number != SIGCHLD;
}

static bool is_my_child(long pid) {
    char path[64];
    char line[512] = "";
    snprintf(path, sizeof path, "/proc/%ld/stat", pid);
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    /* "PID (NAME) S PARENT", where the name may hold anything. */
    const char *after_name = fread(line, 1, sizeof line - 1, file) ? strrchr(line, ')') : NULL;
    fclose(file);
    return after_name && strlen(after_name) > 4 && strtol(after_name + 4, NULL, 10) == getpid();
}

static int kill_children(void) {
    DIR *processes = opendir("/proc");
    int killed = 0;
    for (const struct dirent *entry; processes && (entry = readdir(processes));) {
        long pid = strtol(entry->d_name, NULL, 10);
        killed += pid > 0 && is_my_child(pid) && kill((pid_t)pid, SIGKILL) == 0;
    }
    if (processes)
        closedir(processes);
    return killed;
}

/* Returns the launcher's id, or 0 once it has ended. */
static pid_t reap(pid_t launcher) {
    int status;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;)
        if (pid == launcher) {
            send(SOCKET, &(dc_keeper_report){status, 0, dc_now() - started},
                 sizeof(dc_keeper_report), MSG_NOSIGNAL);
            launcher = 0;
        }
    return launcher;
}

int main(int argc, char **argv) {
    if (argc < 2 || fcntl(SOCKET, F_SETFD, FD_CLOEXEC) != 0) {
        fputs("This program is a part of detcheck, which starts it.\n", stderr);
        return 2;
    }
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(SIGTERM, on_signal);
    signal(SIGHUP, on_signal);
    signal(SIGINT, on_signal);
    pid_t launcher = 0;
    started = dc_now();
    int failure = argc == 2 ? 0 : posix_spawnp(&launcher, argv[2], NULL, NULL, argv + 2, environ);
    if (failure) {
        fprintf(stderr, "cannot run %s: %s\n", argv[2], strerror(failure));
        send(SOCKET, &(dc_keeper_report){W_EXITCODE(127, 0), failure}, sizeof(dc_keeper_report),
             MSG_NOSIGNAL);
    }
    /* Signals arrive only during the wait, so none is missed just before it. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    signal(SIGCHLD, on_signal);
    do
        launcher = reap(launcher);
    while (!told_to_end && ppoll(&(struct pollfd){SOCKET, POLLIN, 0}, 1, NULL, &before) <= 0);

    if (launcher)
        kill(launcher, SIGTERM);
    for (int step = 0; step < STEPS_OF_GRACE && (launcher = reap(launcher)); step++)
        poll(NULL, 0, STEP_MILLISECONDS);
    while (waitpid(-1, NULL, WNOHANG) >= 0 && kill_children())
        wait(NULL);
    dc_remove_folder(argv[1]);
    return 0;
}
