/* The runner: the process in which kernels run, so that nothing they do can harm the run. */
#include "adapters/runner/host.h"
#include "adapters/runner/linger.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

static dc_host host;

static void send_answer(const dc_answer *answer) {
    while (send(DC_SOCKET_FD, answer, sizeof *answer, MSG_NOSIGNAL) < 0)
        if (errno != EINTR)
            _exit(EXIT_FAILURE);
}

static void reply(const dc_answer *answer) {
    /* What a kernel printed would otherwise be lost when its runner is killed. */
    fflush(stdout);
    send_answer(answer);
}

/* Several threads may meet their end at once, and one answer is due. */
static void answer_and_die(const dc_answer *answer) {
    static bool taken;
    while (__atomic_test_and_set(&taken, __ATOMIC_SEQ_CST))
        pause();
    send_answer(answer);
    _exit(EXIT_FAILURE);
}

/* A kernel that ends straight after the system refused it something has broken no contract. */
static void die_of_want(const char *message) {
    dc_answer answer = {.ending = DC_FAILED, .dying = true};
    memcpy(answer.message, message, strlen(message));
    answer_and_die(&answer);
}

static void die_if_out_of_memory(void) {
    if (errno == ENOMEM)
        die_of_want("the kernel's process ran out of memory");
}

static void *do_nothing(void *unused) {
    return unused;
}

/* OpenMP's runtime exits when it cannot have memory or a thread. Much else sets EAGAIN. */
static void on_exit_called(void) {
    pthread_t thread;
    die_if_out_of_memory();
    if (errno == EAGAIN && pthread_create(&thread, NULL, do_nothing, NULL) != 0)
        die_of_want("the system refused the kernel's process another thread");
}

static void on_abort(int number) {
    die_if_out_of_memory();
    raise(number);
}

/* A kernel's printing then fails, as it does on a full disk, and the kernel goes on. */
static void on_failed_write(int number) {
    (void)number;
}

static void on_fault(int number, siginfo_t *info, void *context) {
    (void)context;
    uintptr_t offset = (uintptr_t)info->si_addr - (uintptr_t)host.arena;
    bool has_address = info->si_code > 0 && info->si_code != SI_KERNEL;
    bool null_access = has_address && (uintptr_t)info->si_addr < 4096;
    if (null_access)
        die_if_out_of_memory();
    answer_and_die(&(dc_answer){
        .ending = DC_CRASHED,
        .signal = number,
        .fault_offset = has_address && offset < host.layout.bytes ? (int64_t)offset : -1,
        .null_access = null_access,
        .device_access = has_address && dc_cuda_holds(&host.cuda, info->si_addr),
        .no_address =
            info->si_code == SI_KERNEL || (number == SIGBUS && info->si_code == BUS_ADRALN),
    });
}

static void give_up(bool deadlock, const char *message) {
    dc_answer answer = {.ending = deadlock ? DC_HUNG : DC_FAILED, .dying = true};
    if (host.team.damage.cause) {
        answer.ending = DC_CRASHED;
        answer.cause = host.team.damage.cause;
    }
    dc_print(answer.message, sizeof answer.message, "%s", message);
    answer_and_die(&answer);
}

static void catch_faults(void) {
    static char stack[1 << 17];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigaction(SIGSEGV, &action, NULL);
    sigaction(SIGBUS, &action, NULL);
    sigaction(SIGABRT, &(struct sigaction){.sa_handler = on_abort, .sa_flags = (int)SA_RESETHAND},
              NULL);
    signal(SIGPIPE, on_failed_write);
    signal(SIGXFSZ, on_failed_write);
    atexit(on_exit_called);
    /* A crash is a result here, and a suite can have thousands. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}

static bool receive_order(dc_order *order) {
    ssize_t bytes;
    dc_linger(DC_SOCKET_FD);
    do
        bytes = recv(DC_SOCKET_FD, order, sizeof *order, 0);
    while (bytes < 0 && errno == EINTR);
    return bytes == sizeof *order;
}

int main(int argc, char **argv) {
    if (argc != 4 || fcntl(DC_SOCKET_FD, F_SETFD, FD_CLOEXEC) != 0) {
        fputs("This program is a part of detcheck, which starts it.\n", stderr);
        return DC_BAD_INPUT;
    }
    /* The parent may have died before the request took effect. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != strtol(argv[2], NULL, 10))
        return EXIT_FAILURE;
    fcntl(DC_ARENA_FD, F_SETFD, FD_CLOEXEC);
    catch_faults();
    host.die = answer_and_die;
    host.team.give_up = give_up;

    static dc_order order;
    dc_answer answer = {0};
    dc_host_load(&host, argv[1], argv[3], &answer);
    for (reply(&answer); receive_order(&order); reply(&answer)) {
        answer = (dc_answer){0};
        errno = 0;
        dc_host_serve(&host, &order, &answer);
    }
    _exit(EXIT_SUCCESS);
}
