#include "adapters/cli/endings.h"

#include "verifier/base/interrupts.h"

#include <detcheck/base/error.h>

#include <fcntl.h>
#include <gmp.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pthread_t main_thread;
static int (*hurried_status)(void);
static const char *volatile kept = "";
static bool on_terminal, exit_is_expected;

static void say(const char *text) {
    ssize_t unused = write(STDERR_FILENO, text, strlen(text));
    (void)unused;
}

/* A terminal may be showing the progress bar. */
static void say_last(const char *what) {
    say(on_terminal ? "\r\033[Kdetcheck: " : "detcheck: ");
    say(what);
    say(kept);
    say("\n");
}

/* The main thread writes all files, and holds these signals back while one is half written. The
 * process then dies of the signal, which tells a shell to stop its script too. */
static void on_interrupt(int number) {
    if (!pthread_equal(pthread_self(), main_thread)) {
        pthread_kill(main_thread, number);
        return;
    }
    signal(number, SIG_DFL);
    say_last(number == SIGINT    ? "interrupted"
             : number == SIGTERM ? "interrupted by SIGTERM"
                                 : "interrupted by SIGHUP");
    raise(number);
}

/* The write that raised it then fails, and is reported. Unlike ignoring, this does not pass on to
 * the programs that detcheck starts. */
static void on_failed_write(int number) {
    (void)number;
}

static void catch_unless_ignored(int number, void (*handler)(int)) {
    struct sigaction action;
    if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
        sigaction(number,
                  &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART | SA_NODEFER},
                  NULL);
}

/* GMP, on which MPFR stands, cannot go on without its memory, and would abort. */
static void *demand(void *memory) {
    if (!memory) {
        say_last("out of memory");
        _exit(hurried_status());
    }
    return memory;
}

static void *gmp_allocate(size_t bytes) {
    return demand(malloc(bytes));
}

static void *gmp_reallocate(void *memory, size_t old_bytes, size_t bytes) {
    (void)old_bytes;
    return demand(realloc(memory, bytes));
}

/* OpenMP's runtime exits with 1 if it cannot get a thread, which would read as a broken contract.
 */
static void on_exit_called(void) {
    if (exit_is_expected)
        return;
    say_last("OpenMP gave up for want of memory or threads; OMP_NUM_THREADS=1 needs the fewest");
    _exit(hurried_status());
}

/* Otherwise the first file to be opened would become the closed stream, and take what is printed.
 */
static void occupy_closed_streams(void) {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", (stream == STDIN_FILENO ? O_WRONLY : O_RDONLY) | O_CLOEXEC);
}

void watch_endings(int (*hurried)(void)) {
    static const int interrupts[] = DC_INTERRUPTS;
    occupy_closed_streams();
    main_thread = pthread_self();
    hurried_status = hurried;
    on_terminal = isatty(STDERR_FILENO);
    for (int i = 0; i < DC_COUNT(interrupts); i++)
        catch_unless_ignored(interrupts[i], on_interrupt);
    catch_unless_ignored(SIGPIPE, on_failed_write);
    catch_unless_ignored(SIGXFSZ, on_failed_write);
    mp_set_memory_functions(gmp_allocate, gmp_reallocate, NULL);
    atexit(on_exit_called);
}

void say_when_interrupted(const char *what_is_kept) {
    kept = what_is_kept;
}

void expect_exit(void) {
    exit_is_expected = true;
}
