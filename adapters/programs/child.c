#include "adapters/programs/child.h"

#include "adapters/api/command.h"
#include "adapters/jobs/folder.h"
#include "adapters/jobs/keeping.h"
#include "adapters/jobs/pe/wire.h"
#include "verifier/base/system.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BYTES_QUOTED = 400, WATCH_MILLISECONDS = 100, MOST_GIB_PRINTED = 2 };

static const char *const thread_variables[] = {"OMP_NUM_THREADS",   "OPENBLAS_NUM_THREADS",
                                               "MKL_NUM_THREADS",   "NUMBA_NUM_THREADS",
                                               "RAYON_NUM_THREADS", "JULIA_NUM_THREADS"};

/* The kernel runs a file that starts in one of these ways, and no shell stands in for it. */
static bool is_executable_format(const char *path) {
    char start[4] = "";
    FILE *file = fopen(path, "re");
    bool is_read = file && fread(start, 1, sizeof start, file) > 0;
    if (file)
        fclose(file);
    return !file || (is_read && (memcmp(start, "#!", 2) == 0 || memcmp(start, "\177ELF", 4) == 0));
}

dc_status dc_child_check(const char *const *words, const char *directory, dc_error *error) {
    for (; *words && dc_is_assignment(*words); words++)
        if (strncmp(*words, "PATH=", 5) == 0)
            return DC_OK;
    const char *name = *words;
    dc_path here;
    dc_path found;
    if (!name)
        return DC_BAD(error, "the command names no program");
    dc_print(here.text, sizeof here.text, "%s/%s",
             *name == '/' ? ""
             : directory  ? directory
                          : ".",
             name);
    if (dc_find_program(strchr(name, '/') ? here.text : name, &found))
        return is_executable_format(found.text)
                   ? DC_OK
                   : DC_BAD(error, "cannot run '%s': a script needs a first line such as #!/bin/sh",
                            name);
    const char *why =
        access(here.text, F_OK) != 0
            ? (strchr(name, ' ')
                   ? "there is no such program; give its arguments as words of their own"
                   : "there is no such program")
        : dc_find_program(here.text, &found) ? "a program in this folder needs ./ before its name"
                                             : "it is not executable";
    return DC_BAD(error, "cannot run '%s': %s", name, why);
}

dc_status dc_child_open(dc_child *child, dc_error *error) {
    const char *parent = getenv("TMPDIR");
    char absolute[PATH_MAX];
    *child = (dc_child){.exit_status = -1};
    parent = parent && *parent ? parent : "/tmp";
    return dc_scratch_make(realpath(parent, absolute) ? absolute : parent, "detcheck",
                           &child->folder, &child->guard, error);
}

dc_path dc_child_file(const dc_child *child, const char *name) {
    dc_path path;
    dc_print(path.text, sizeof path.text, "%s/%s", child->folder.text, name);
    return path;
}

static char **list_words(dc_pool *pool, const dc_child *child) {
    dc_items words = {0};
    dc_error unused;
    bool whole = dc_items_add(pool, &words, dc_pool_print(pool, "%s", dc_home("keeper").text),
                              &unused) == DC_OK &&
                 dc_items_add(pool, &words, (char *)child->folder.text, &unused) == DC_OK &&
                 (!dc_is_assignment(*child->words) ||
                  dc_items_add(pool, &words, (char *)"env", &unused) == DC_OK);
    for (const char *const *word = child->words; whole && *word; word++)
        whole = dc_items_add(pool, &words, (char *)*word, &unused) == DC_OK;
    return whole ? dc_command_vector(pool, &words) : NULL;
}

static char **list_variables(dc_pool *pool, const dc_child *child) {
    dc_items variables = {0};
    dc_error unused;
    bool whole = dc_items_extend(pool, &variables, &child->variables, &unused) == DC_OK;
    for (int i = 0; whole && child->threads && i < DC_COUNT(thread_variables); i++)
        whole = dc_items_add(pool, &variables,
                             dc_pool_print(pool, "%s=%d", thread_variables[i], child->threads),
                             &unused) == DC_OK;
    if (whole && child->directory && *child->directory == '/')
        whole = dc_items_add(pool, &variables, dc_pool_print(pool, "PWD=%s", child->directory),
                             &unused) == DC_OK;
    int own = variables.count;
    for (char **variable = environ; whole && *variable; variable++) {
        bool replaced = false;
        for (int i = 0; i < own; i++)
            replaced |= strncmp(*variable, variables.at[i], strcspn(*variable, "=") + 1) == 0;
        whole = replaced || dc_items_add(pool, &variables, *variable, &unused) == DC_OK;
    }
    return whole ? dc_command_vector(pool, &variables) : NULL;
}

/* Returns an errno value. */
static int start(dc_child *child) {
    posix_spawn_file_actions_t actions;
    dc_pool pool = {0};
    char **words = list_words(&pool, child);
    char **variables = list_variables(&pool, child);
    dc_path streams[] = {dc_child_file(child, "stdout"), dc_child_file(child, "stderr")};
    posix_spawn_file_actions_init(&actions);
    int code = posix_spawn_file_actions_addopen(
        &actions, STDIN_FILENO, child->input ? child->input : "/dev/null", O_RDONLY, 0);
    for (int i = 0; !code && !child->shares_streams && i < DC_COUNT(streams); i++)
        code = posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO + i, streams[i].text,
                                                O_WRONLY | O_CREAT | O_APPEND, 0600);
    if (!code && child->directory)
        code = posix_spawn_file_actions_addchdir_np(&actions, child->directory);
    if (!code)
        code = words && variables
                   ? dc_keeper_start(words, variables, &actions, &child->keeper, &child->socket)
                   : ENOMEM;
    if (!code)
        dc_guard_dismiss(&child->guard);
    posix_spawn_file_actions_destroy(&actions);
    dc_pool_free(&pool);
    return code;
}

static off_t bytes_in(const dc_child *child, const char *stream) {
    struct stat facts;
    return stat(dc_child_file(child, stream).text, &facts) == 0 ? facts.st_size : 0;
}

void dc_child_quote(const dc_child *child, dc_execution *execution) {
    const char *stream = bytes_in(child, "stderr") ? "stderr" : "stdout";
    off_t skipped =
        bytes_in(child, stream) > BYTES_QUOTED ? bytes_in(child, stream) - BYTES_QUOTED : 0;
    char tail[BYTES_QUOTED];
    int file = open(dc_child_file(child, stream).text, O_RDONLY | O_CLOEXEC);
    ssize_t bytes = file < 0 ? 0 : pread(file, tail, sizeof tail, skipped);
    int length = 0;
    if (file >= 0)
        close(file);
    for (ssize_t i = 0; i < bytes; i++) {
        bool is_space = (unsigned char)tail[i] <= ' ';
        bool is_cut = !length && (tail[i] & 0xc0) == 0x80;
        if (!is_cut && (!is_space || (length && tail[length - 1] != ' ')))
            tail[length++] = (char)(is_space ? ' ' : tail[i]);
    }
    length -= length && tail[length - 1] == ' ';
    if (length)
        dc_append(execution->message, sizeof execution->message, ". ", "It printed: %s%.*s",
                  skipped ? "..." : "", length, tail);
}

/* Returns whether the keeper has something to say, and otherwise ends the execution. */
static bool await(const dc_child *child, dc_execution *execution) {
    for (double end = dc_wire_now() + child->timeout, left; (left = end - dc_wire_now()) > 0;) {
        if (poll(&(struct pollfd){child->socket, POLLIN, 0}, 1,
                 (int)ceil(fmin(1000 * left, WATCH_MILLISECONDS))) > 0)
            return true;
        if ((bytes_in(child, "stdout") + bytes_in(child, "stderr")) >> 30 >= MOST_GIB_PRINTED) {
            execution->ending = DC_FAILED;
            dc_print(execution->message, sizeof execution->message,
                     "the program was stopped after it printed %d GiB", MOST_GIB_PRINTED);
            return false;
        }
    }
    execution->ending = DC_HUNG;
    dc_print(execution->message, sizeof execution->message,
             "the program was still running after %g s, the limit of --timeout", child->timeout);
    return false;
}

/* A program may not notice that its writes fail, and output that is cut off repeats all too well.
 */
bool dc_child_had_room(const char *folder, dc_execution *execution) {
    int cause = dc_lack_of_room(folder);
    if (cause) {
        execution->ending = DC_FAILED;
        dc_print(execution->message, sizeof execution->message,
                 "what the program wrote in %s may be cut short: %s", folder, strerror(cause));
    }
    return !cause;
}

bool dc_child_run(dc_child *child, dc_execution *execution) {
    int64_t kills = dc_kills_for_memory();
    dc_keeper_report report = {.failure = start(child)};
    if (!report.failure && !await(child, execution)) {
        dc_child_quote(child, execution);
        return false;
    }
    if (!report.failure && recv(child->socket, &report, sizeof report, 0) != sizeof report) {
        execution->ending = DC_FAILED;
        dc_print(execution->message, sizeof execution->message, "the program's keeper was killed");
        return false;
    }
    if (report.failure) {
        execution->ending = DC_FAILED;
        dc_print(execution->message, sizeof execution->message, "cannot run '%s': %s",
                 *child->words, strerror(report.failure));
        return false;
    }
    if (!dc_child_had_room(child->folder.text, execution))
        return false;
    execution->seconds = report.seconds;
    child->exit_status = WIFEXITED(report.status) ? WEXITSTATUS(report.status) : -1;
    if (child->exit_status == 0)
        return true;
    /* A shell passes on its program's signal as a status. */
    int number = child->exit_status > 0 ? child->exit_status - 128 : WTERMSIG(report.status);
    bool starved = number == SIGKILL && dc_kills_for_memory() > kills;
    execution->ending = starved || number == SIGXFSZ ? DC_FAILED : DC_CRASHED;
    if (child->exit_status > 0)
        dc_print(execution->message, sizeof execution->message, "the program exited with status %d",
                 child->exit_status);
    else
        dc_print(execution->message, sizeof execution->message, "the program was killed (%s)",
                 strsignal(WTERMSIG(report.status)));
    if (starved)
        dc_append(execution->message, sizeof execution->message, " ",
                  "when the system ran out of memory");
    dc_child_quote(child, execution);
    return false;
}

void dc_child_close(dc_child *child) {
    if (child->keeper)
        dc_keeper_end(child->keeper, child->socket);
    if (*child->folder.text)
        dc_remove_folder(child->folder.text);
    dc_guard_dismiss(&child->guard);
    child->keeper = 0;
    child->folder.text[0] = '\0';
}
