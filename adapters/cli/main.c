/* The `detcheck` command: a thin layer over libdetcheck. */
#include "adapters/cli/arguments.h"
#include "adapters/cli/progress.h"
#include "reports/escape.h"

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

int main(int argc, char **argv) {
    if (argc < 2) {
        print_usage(stderr);
        return DC_BAD_INPUT;
    }
    dc_error error;
    int verdict = DC_OK;
    invocation call = {.request = dc_request_new()};
    dc_status status =
        call.request ? obey(&call, argc, argv, &verdict, &error) : DC_NO_MEMORY(&error);
    dc_request_free(call.request);
    free(call.operands);
    if (status != DC_OK) {
        dc_text line = {0};
        dc_text_add_line(&line, "detcheck: %s", error.message);
        fputs(line.failed ? "detcheck: out of memory\n" : dc_text_get(&line), stderr);
        dc_text_free(&line);
    }
    return verdict == DC_BROKEN || status == DC_OK ? verdict : (int)status;
}
