#include "adapters/jobs/launch.h"

#include "adapters/api/command.h"
#include "adapters/jobs/folder.h"
#include "adapters/jobs/keeping.h"
#include "adapters/jobs/scratch.h"
#include "adapters/jobs/srun.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SECONDS_TO_FINISH = 5, LOG_BYTES_READ = 4096, LOG_BYTES_TOLD = 560, PES_TOLD = 8 };

static dc_path log_of(const dc_running_job *job) {
    dc_path path;
    dc_print(path.text, sizeof path.text, "%s/log", job->folder.text);
    return path;
}

static void end_job(dc_running_job *job) {
    if (job->keeper)
        dc_keeper_end(job->keeper, job->socket);
    for (int pe = 0; job->messages && pe < job->pes; pe++)
        free(job->messages[pe].data);
    free(job->messages);
    *job = (dc_running_job){0};
}

/* The start of what the job printed, on one line and without its rules of dashes. */
static void quote_log(const dc_running_job *job, dc_execution *execution) {
    char log[LOG_BYTES_READ] = "";
    char line[LOG_BYTES_TOLD] = "";
    size_t length = 0;
    FILE *file = fopen(log_of(job).text, "re");
    size_t bytes = file ? fread(log, 1, sizeof log - 1, file) : 0;
    if (file)
        fclose(file);
    for (size_t at = 0; at < bytes && length + 1 < sizeof line; at++) {
        size_t rule = strspn(log + at, "-=*");
        bool is_space = rule > 2 || (unsigned char)log[at] <= ' ';
        at += rule > 2 ? rule - 1 : 0;
        if (!is_space || (length && line[length - 1] != ' '))
            line[length++] = (char)(is_space ? ' ' : log[at]);
    }
    length -= length && line[length - 1] == ' ';
    if (length)
        dc_append(execution->message, sizeof execution->message, ". ", "It printed: %.*s%s",
                  (int)length, line, length + 2 >= sizeof line ? "..." : "");
}

static bool give_up(dc_running_job *job, dc_ending ending, dc_execution *execution) {
    execution->ending = ending;
    quote_log(job, execution);
    end_job(job);
    return false;
}

static bool fail_on_files(dc_running_job *job, int code, dc_execution *execution) {
    dc_print(execution->message, sizeof execution->message, "cannot use the scratch folder %s: %s",
             job->folder.text, strerror(code));
    return give_up(job, DC_FAILED, execution);
}

static bool has_ended(dc_running_job *job, char *how, size_t size) {
    int status;
    ssize_t bytes = recv(job->socket, &status, sizeof status, MSG_DONTWAIT);
    if (bytes < 0)
        return false;
    job->cancelled = bytes == sizeof status && dc_job_was_cancelled(status, log_of(job).text);
    if (bytes != sizeof status)
        dc_print(how, size, "its keeper was killed");
    else if (WIFEXITED(status))
        dc_print(how, size, "the launcher exited with status %d", WEXITSTATUS(status));
    else
        dc_print(how, size, "the launcher was killed (%s)", strsignal(WTERMSIG(status)));
    return true;
}

static int receive(dc_running_job *job, int pe) {
    int code = dc_wire_receive(job->folder.text, "answer", pe, job->number, &job->messages[pe]);
    return !code && job->messages[pe].bytes < sizeof(dc_wire_answer) ? EPROTO : code;
}

static void list_silent(dc_running_job *job, char *list, size_t size) {
    char numbers[100] = "";
    int silent = 0;
    for (int pe = 0; pe < job->pes; pe++)
        if (receive(job, pe) != 0 && ++silent <= PES_TOLD)
            dc_append(numbers, sizeof numbers, ", ", "%d", pe);
    dc_print(list, size, "PE%s %s", dc_plural(silent), numbers);
    if (silent > PES_TOLD)
        dc_append(list, size, " ", "and %d more", silent - PES_TOLD);
}

static bool is_of_another_size(const dc_running_job *job, int pe, dc_execution *execution) {
    int pes = ((const dc_wire_answer *)job->messages[pe].data)->pes;
    if (job->number != DC_WIRE_GREETING || pes == job->pes)
        return false;
    dc_print(execution->message, sizeof execution->message,
             "the job has %d PE%s, not %d: the launcher needs {workers} for the number, and must "
             "belong to the library, which --library or --plugin chooses",
             pes, dc_plural(pes), job->pes);
    return true;
}

/* A PE whose call fails at once leaves the others waiting for it. */
static bool blame_error(dc_running_job *job, dc_execution *execution) {
    for (int pe = 0; job->number != DC_WIRE_GREETING && pe < job->pes; pe++) {
        const dc_wire_answer *answer =
            receive(job, pe) == 0 ? (const dc_wire_answer *)job->messages[pe].data : NULL;
        if (answer && *answer->text) {
            dc_append(execution->message, sizeof execution->message, ". ",
                      "Before that, on PE %d, %.*s", pe, (int)sizeof answer->text, answer->text);
            return true;
        }
    }
    return false;
}

/* Time is counted in short steps, so that a run that was suspended does not see a hang. */
static bool collect(dc_running_job *job, double timeout, dc_execution *execution) {
    bool starting = job->number == DC_WIRE_GREETING;
    char how[80];
    char silent[140];
    double before = dc_wire_now();
    double waited = 0;
    for (int pe = 0; pe < job->pes;) {
        int code = receive(job, pe);
        if (!code && is_of_another_size(job, pe++, execution))
            return give_up(job, DC_FAILED, execution);
        if (!code)
            continue;
        if (code != EAGAIN)
            return fail_on_files(job, code, execution);
        bool ended = has_ended(job, how, sizeof how);
        if (ended || waited > timeout) {
            list_silent(job, silent, sizeof silent);
            if (ended)
                dc_print(execution->message, sizeof execution->message, "the job %s: %s",
                         starting         ? "did not start"
                         : job->cancelled ? "was ended from outside"
                                          : "died",
                         how);
            else
                dc_print(execution->message, sizeof execution->message,
                         "%s did not %s within %g s; --timeout sets the limit", silent,
                         starting ? "start" : "return", timeout);
            bool failed = starting || job->cancelled || blame_error(job, execution);
            return give_up(job, failed ? DC_FAILED : ended ? DC_CRASHED : DC_HUNG, execution);
        }
        dc_wire_pause(waited);
        double step = dc_wire_now() - before;
        before += step;
        waited += step < 1 ? step : 1;
    }
    return true;
}

static int send_orders(dc_running_job *job) {
    int code = 0;
    job->number++;
    for (int pe = 0; !code && pe < job->pes; pe++)
        code = dc_wire_send(job->folder.text, "order", pe, job->number, &job->messages[pe]);
    return code;
}

bool dc_job_ask(dc_running_job *job, double timeout, dc_execution *execution) {
    /* So that a failure quotes what was printed about it, and not the warnings of the start. */
    int code = truncate(log_of(job).text, 0) == 0 ? send_orders(job) : errno;
    return code ? fail_on_files(job, code, execution) : collect(job, timeout, execution);
}

void dc_job_stop(dc_running_job *job) {
    char how[80];
    bool told = job->keeper;
    for (int pe = 0; told && pe < job->pes; pe++)
        if ((told = dc_wire_resize(&job->messages[pe], sizeof(dc_wire_order))))
            *(dc_wire_order *)job->messages[pe].data = (dc_wire_order){.finish = true};
    if (told && send_orders(job) == 0)
        for (double start = dc_wire_now();
             !has_ended(job, how, sizeof how) && dc_wire_now() < start + SECONDS_TO_FINISH;)
            dc_wire_pause(dc_wire_now() - start);
    end_job(job);
}

static dc_status write_command(dc_pool *pool, const dc_running_job *job, const dc_job *how,
                               dc_items *words, dc_error *error) {
    dc_items launcher = {0};
    const char *line =
        dc_replace_all(pool, how->launcher, "{workers}", dc_pool_print(pool, "%d", job->pes));
    DC_TRY(line ? dc_split_command(pool, line, &launcher, error) : DC_NO_MEMORY(error));
    DC_TRY(dc_items_add(pool, words, dc_pool_print(pool, "%s", dc_home("keeper").text), error));
    DC_TRY(dc_items_add(pool, words, (char *)job->folder.text, error));
    if (dc_is_assignment(launcher.at[0]))
        DC_TRY(dc_items_add(pool, words, (char *)"env", error));
    DC_TRY(dc_items_extend(pool, words, &launcher, error));
    DC_TRY(dc_items_add(pool, words, (char *)how->program, error));
    return dc_items_add(pool, words, (char *)job->folder.text, error);
}

/* Returns an errno value. */
static int spawn_keeper(dc_running_job *job, char **words, char **environment) {
    posix_spawn_file_actions_t actions;
    dc_path log = log_of(job);
    posix_spawn_file_actions_init(&actions);
    int code = posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    /* Appending, since the log is emptied before each round. */
    code = code ? code
                : posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.text,
                                                   O_WRONLY | O_CREAT | O_APPEND, 0600);
    code = code ? code : posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    code = code ? code : dc_keeper_start(words, environment, &actions, &job->keeper, &job->socket);
    posix_spawn_file_actions_destroy(&actions);
    if (code)
        unlink(log.text);
    return code;
}

static dc_status start_keeper(dc_pool *pool, dc_running_job *job, const dc_job *how,
                              dc_error *error) {
    dc_items words = {0};
    DC_TRY(write_command(pool, job, how, &words, error));
    char **vector = dc_command_vector(pool, &words);
    char **environment = dc_srun_environment(pool);
    job->messages = calloc((size_t)job->pes, sizeof *job->messages);
    if (!vector || !environment || !job->messages)
        return DC_NO_MEMORY(error);
    int code = spawn_keeper(job, vector, environment);
    return code ? DC_CANNOT(error, "cannot start %s: %s", vector[0], strerror(code)) : DC_OK;
}

static void read_greetings(dc_running_job *job) {
    const char *text = "";
    for (int pe = 0; pe < job->pes; pe++) {
        const dc_wire_answer *own = (const dc_wire_answer *)job->messages[pe].data;
        int first = 0;
        while (memcmp(((dc_wire_answer *)job->messages[first].data)->host, own->host,
                      sizeof own->host) != 0)
            first++;
        job->launch.nodes += first == pe;
        text = pe ? text : own->text;
    }

    for (size_t length = 0; *text && length + 1 < sizeof job->launch.version; text++)
        if (!isspace((unsigned char)text[0]) || !isspace((unsigned char)text[1]))
            job->launch.version[length++] = (char)(isspace((unsigned char)*text) ? ' ' : *text);
}

bool dc_job_start(dc_running_job *job, const dc_job *how, int pes, double timeout,
                  dc_execution *execution) {
    dc_pool pool = {0};
    dc_error error;
    *job = (dc_running_job){.pes = pes, .number = DC_WIRE_GREETING};
    dc_guard guard;
    if (dc_scratch_make(how->scratch, "detcheck-job", &job->folder, &guard, &error) != DC_OK) {
        dc_print(execution->message, sizeof execution->message, "%s", error.message);
        return give_up(job, DC_FAILED, execution);
    }
    /* A network file system may go on remembering that a file did not exist. */
    int code = 0;
    for (int i = 0; !code && i < 2 * pes; i++)
        code = dc_wire_send(job->folder.text, i % 2 ? "order" : "answer", i / 2, 0,
                            &(dc_wire_message){0});
    dc_status status =
        code ? DC_CANNOT(&error, "cannot write in %s: %s", how->scratch, strerror(code))
             : start_keeper(&pool, job, how, &error);
    dc_pool_free(&pool);
    if (status != DC_OK)
        dc_remove_folder(job->folder.text);
    dc_guard_dismiss(&guard);
    if (status != DC_OK) {
        dc_print(execution->message, sizeof execution->message, "%s", error.message);
        return give_up(job, DC_FAILED, execution);
    }
    if (!collect(job, timeout, execution)) {
        const char *advice = dc_srun_advice(how->launcher);
        if (advice)
            dc_append(execution->message, sizeof execution->message, "; ", "%s", advice);
        return false;
    }
    read_greetings(job);
    return true;
}
