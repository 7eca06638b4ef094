#include "adapters/jobs/keeping.h"

#include "adapters/runner/process.h"

#include <errno.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

int dc_keeper_start(char *const *words, char *const *environment,
                    posix_spawn_file_actions_t *actions, pid_t *keeper, int *socket) {
    posix_spawnattr_t attributes;
    sigset_t signals;
    int ends[2];
    *keeper = 0;
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    *socket = dc_private_descriptor(ends[0]);
    ends[1] = dc_private_descriptor(ends[1]);
    posix_spawnattr_init(&attributes);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    int code = *socket < 0 || ends[1] < 0
                   ? EMFILE
                   : posix_spawn_file_actions_adddup2(actions, ends[1], DC_SOCKET_FD);
    if (!code)
        code = posix_spawn(keeper, words[0], actions, &attributes, words, environment);
    posix_spawnattr_destroy(&attributes);
    close(ends[1]);
    if (code) {
        close(*socket);
        *keeper = 0;
    }
    return code;
}

void dc_keeper_end(pid_t keeper, int socket) {
    /* A process that the caller forked in the meantime has a copy, so closing is not enough. */
    shutdown(socket, SHUT_RDWR);
    close(socket);
    while (waitpid(keeper, NULL, 0) < 0 && errno == EINTR)
        continue;
}
