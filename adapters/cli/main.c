/* The `detcheck` command: a thin layer over libdetcheck. */
#include "adapters/cli/arguments.h"
#include "adapters/cli/complete.h"
#include "adapters/cli/endings.h"
#include "adapters/cli/progress.h"
#include "reports/escape.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool wants_colour(void) {
    const char *no_colour = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    return isatty(STDOUT_FILENO) && !(no_colour && *no_colour) &&
           !(terminal && strcmp(terminal, "dumb") == 0);
}

static uint32_t style_of(const invocation *call) {
    return (wants_colour() ? DC_STYLE_COLOUR : 0U) | (call->verbose ? DC_STYLE_VERBOSE : 0U);
}

static dc_status carry_out(const invocation *call, dc_outcome **outcome, dc_error *error) {
    switch (call->command) {
    case RUN:
        return dc_run(call->request, outcome, error);
    case SWEEP:
        return dc_sweep(call->request, outcome, error);
    case TIME:
        return dc_time(call->request, outcome, error);
    case EXEC:
        return dc_exec(call->request, outcome, error);
    case MERGE:
        return dc_merge(call->request, call->operands[0], call->operands + 1, outcome, error);
    default:
        return dc_verify(call->request, outcome, error);
    }
}

static dc_status contrast(const invocation *call, dc_format format, int *verdict, dc_error *error) {
    dc_status agreement = DC_OK;
    const char *a = call->operands[0];
    const char *b = a ? call->operands[1] : NULL;
    DC_TRY(call->command == DIFF
               ? dc_diff(call->request, a, b, format, style_of(call), stdout, &agreement, error)
               : dc_compare_files(call->request, a, b, format, stdout, &agreement, error));
    *verdict = (int)agreement;
    return DC_OK;
}

static dc_status study(const invocation *call, dc_format format, int *verdict, dc_error *error) {
    dc_status found = DC_OK;
    const char *id = call->operands[0];
    DC_TRY(call->command == EXPLAIN
               ? dc_explain(call->request, id, format, stdout, &found, error)
               : dc_replay(call->request, id, format, style_of(call), stdout, &found, error));
    *verdict = (int)found;
    return DC_OK;
}

static dc_status shrink(const invocation *call, dc_format format, dc_error *error) {
    dc_status verdict;
    show_progress_of(call->request);
    DC_TRY(dc_shrink(call->request, call->operands[0], format, stdout, &verdict, error));
    return verdict;
}

static dc_status bisect(const invocation *call, dc_format format, int *verdict, dc_error *error) {
    dc_status found = DC_OK;
    DC_TRY(dc_bisect(call->request, format, stdout, stderr, &found, error));
    *verdict = (int)found;
    return DC_OK;
}

static dc_status submit(const invocation *call, dc_format format, int *verdict, dc_error *error) {
    dc_status swept = DC_OK;
    DC_TRY(dc_submit_sweep(call->request, format, style_of(call), stdout, &swept, error));
    *verdict = (int)swept;
    return DC_OK;
}

/* Sets `*verdict`, the exit status if nothing else fails. */
static dc_status judge(const invocation *call, dc_format format, int *verdict, dc_error *error) {
    dc_outcome *outcome;
    show_progress_of(call->request);
    if (call->command != MERGE)
        say_when_interrupted(call->command == SWEEP
                                 ? ". The finished cases are in the store, and --resume goes on"
                                 : ". The finished cases are in the store");
    DC_TRY(carry_out(call, &outcome, error));
    dc_status status = dc_report(outcome, format, style_of(call), stdout, error);
    *verdict = (int)dc_outcome_status(outcome);
    dc_outcome_free(outcome);
    return status;
}

static dc_status find_command(const char *word, command_id *id, dc_error *error) {
    const char *names[COMMANDS + 1] = {0};
    int index;
    for (int i = 0; i < COMMANDS; i++)
        names[i] = commands[i].name;
    if (*word == '-')
        return DC_BAD(error, "a command comes before '%s', as in `detcheck run %s`", word, word);
    DC_TRY(dc_parse_name("command", word, names, &index, error));
    *id = (command_id)index;
    return DC_OK;
}

static dc_status obey(invocation *call, int argc, char **argv, int *verdict, dc_error *error) {
    call->help = dc_in_list("help,--help,-h", argv[1]);
    if (call->help && argc == 2) {
        print_usage(stdout);
        return DC_OK;
    }
    if (dc_in_list("version,--version", argv[1])) {
        printf("detcheck %s\n", dc_version());
        return DC_OK;
    }
    if (strcmp(argv[1], "--complete") == 0) {
        print_completions(argc - 2, argv + 2);
        return DC_OK;
    }
    DC_TRY(find_command(argv[call->help ? 2 : 1], &call->command, error));
    if (*argv[0])
        DC_TRY(dc_request_set(call->request, "program", argv[0], error));
    DC_TRY(read_arguments(call, argc - 1, argv + 1, error));
    if (call->help) {
        print_help(call->command);
        return DC_OK;
    }
    dc_format format = call->json ? DC_FORMAT_JSON : DC_FORMAT_TEXT;
    const char *operand = call->operands[0];
    switch (call->command) {
    case EXACT:
        return dc_write_exact(call->request, error);
    case GENERATE:
        return dc_generate(call->request, stdout, error);
    case INIT:
        return dc_init(call->request, stdout, error);
    case COMPARE:
    case DIFF:
        return contrast(call, format, verdict, error);
    case EXPLAIN:
    case REPLAY:
        return study(call, format, verdict, error);
    case SHRINK:
        return shrink(call, format, error);
    case BISECT:
        return bisect(call, format, verdict, error);
    case SWEEP:
        return call->slurm ? submit(call, format, verdict, error)
                           : judge(call, format, verdict, error);
    case REPORT:
        return dc_write_reports(call->request, operand, stdout, error);
    case PRUNE:
        return dc_prune(call->request, format, stdout, error);
    case SIM:
        return dc_simulate(call->request, call->program, stderr, verdict, error);
    case BUILD:
        return dc_build(call->request, operand, error);
    case LIST:
        return operand ? dc_list(call->request, operand, format, stdout, error)
                       : DC_BAD(error, "list what? One of: kernels, ops, inputs, suites, runs");
    case DOCTOR:
        return dc_doctor(call->request, format, stdout, error);
    default:
        return judge(call, format, verdict, error);
    }
}

/* `git bisect run` would take 2 and 3 for a bad commit. */
static int status_for_git(int status) {
    enum { SKIP = 125, ABORT = 128 };
    return status == DC_UNABLE ? SKIP : status == DC_BAD_INPUT ? ABORT : status;
}

static invocation the_call;

static int status_to_exit_with(int status) {
    return the_call.bisect ? status_for_git(status) : status;
}

static int status_when_hurried(void) {
    return status_to_exit_with(DC_UNABLE);
}

/* The library checks what it writes itself. This is for help and the version. */
static dc_status flush_output(dc_error *error) {
    return fflush(stdout) == 0 && !ferror(stdout)
               ? DC_OK
               : DC_CANNOT(error, "cannot write to standard output: %s", strerror(errno));
}

static void complain(const dc_error *error) {
    dc_text line = {0};
    dc_text_add_line(&line, "detcheck: %s", error->message);
    fputs(line.failed ? "detcheck: out of memory\n" : dc_text_get(&line), stderr);
    dc_text_free(&line);
}

int main(int argc, char **argv) {
    if (argc < 2) {
        print_usage(stderr);
        return DC_BAD_INPUT;
    }
    dc_error error = {""};
    int verdict = DC_OK;
    watch_endings(status_when_hurried);
    the_call.request = dc_request_new();
    dc_status status =
        the_call.request ? obey(&the_call, argc, argv, &verdict, &error) : DC_NO_MEMORY(&error);
    dc_request_free(the_call.request);
    free(the_call.operands);
    status = status == DC_OK ? flush_output(&error) : status;
    if (status != DC_OK)
        complain(&error);
    expect_exit();
    return status_to_exit_with(verdict == DC_BROKEN || status == DC_OK ? verdict : (int)status);
}
