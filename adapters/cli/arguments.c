#include "adapters/cli/arguments.h"

#include "verifier/operations/problem.h"

#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { OPERAND = 1, FIRST_FLAG = 256 };

static dc_status unknown_flag(const invocation *call, const char *argument, dc_error *error) {
    char word[64];
    const char *name = argument + strspn(argument, "-");
    dc_print(word, sizeof word, "%.*s", (int)strcspn(name, "="), name);
    const char *command_name = commands[call->command].name;
    dc_nearest nearest = {.word = word};
    unsigned others = 0;
    for (const flag *f = flags; f->name; f++) {
        if (f->commands & DC_BIT(call->command))
            dc_nearest_offer(&nearest, f->name);
        else if (strcmp(f->name, word) == 0)
            others |= f->commands;
    }
    if (others)
        return DC_BAD(error, "--%s is an option of `%s`, not of `%s`", word,
                      commands[__builtin_ctz(others)].name, command_name);
    if (nearest.best)
        return DC_BAD(error, "unknown option '%s'; did you mean --%s?", argument, nearest.best);
    return DC_BAD(error, "unknown option '%s'; see `detcheck %s --help`", argument, command_name);
}

/* An operation's name means the operation, even beside a folder of that name. */
static bool is_folder(const char *word) {
    struct stat facts;
    const dc_operation *op;
    dc_error unused;
    if (dc_operation_find(word, &op, &unused) == DC_OK)
        return false;
    return strchr(word, '/') || (stat(word, &facts) == 0 && S_ISDIR(facts.st_mode));
}

static bool takes_a_suite(command_id id) {
    return id == RUN || id == SWEEP || id == TIME;
}

static int most_operands(command_id id) {
    return id == MERGE                                 ? INT_MAX
           : id == COMPARE || id == DIFF               ? 2
           : id == DOCTOR || id == INIT || id == PRUNE ? 0
                                                       : 1;
}

static dc_status take_operand(invocation *call, const char *word, bool after_output,
                              dc_error *error) {
    bool is_op = call->command == VERIFY || call->command == EXACT || call->command == GENERATE;
    /* So that `--output run-*.npy` works. */
    if (after_output && (call->operand_count || strpbrk(word, "./")))
        return dc_request_set(call->request, "output", word, error);
    if (call->operand_count == most_operands(call->command))
        return DC_BAD(error, "unexpected argument '%s'; see `detcheck %s --help`", word,
                      commands[call->command].name);
    call->operands[call->operand_count++] = word;
    if (call->command == VERIFY && is_folder(word))
        return dc_request_set(call->request, "folder", word, error);
    return is_op || takes_a_suite(call->command)
               ? dc_request_set(call->request, is_op ? "op" : "suite", word, error)
               : DC_OK;
}

static dc_status take_flag(invocation *call, const flag *f, const char *value, dc_error *error) {
    bool *own = strcmp(f->name, "json") == 0      ? &call->json
                : strcmp(f->name, "verbose") == 0 ? &call->verbose
                : strcmp(f->name, "help") == 0    ? &call->help
                : strcmp(f->name, "slurm") == 0   ? &call->slurm
                                                  : NULL;
    char place[32];
    dc_print(place, sizeof place, "--%s", f->name);
    if (own)
        *own = true;
    else if (value && strncmp(value, "--", 2) == 0 && !dc_in_list("sbatch,merge-sbatch", f->name))
        return DC_BAD(error, "%s needs a value, %s, before %s", place, f->value, value);
    else
        return dc_at(place, dc_request_set(call->request, f->name, value ? value : "true", error),
                     error);
    return DC_OK;
}

/* getopt takes any unique prefix, which a later option could make ambiguous and so break a script.
 */
static bool is_spelt_out(const char *argument, const char *name) {
    return strcspn(argument + 2, "=") == strlen(name);
}

/* It is looked for first, since it also decides the status of a mistake that stands before it. */
static bool has_bisect_flag(command_id id, char *const *argv) {
    for (; takes_a_suite(id) && *argv && strcmp(*argv, "--") != 0; argv++)
        if (strcmp(*argv, "--bisect") == 0)
            return true;
    return false;
}

dc_status read_arguments(invocation *call, int argc, char **argv, dc_error *error) {
    struct option options[MOST_FLAGS] = {{0}};
    call->bisect = has_bisect_flag(call->command, argv);
    for (int i = 0, count = 0; flags[i].name; i++)
        if (flags[i].commands & DC_BIT(call->command))
            options[count++] =
                (struct option){flags[i].name, flags[i].value ? required_argument : no_argument,
                                NULL, FIRST_FLAG + i};
    call->operands = calloc((size_t)argc, sizeof *call->operands);
    if (!call->operands)
        return DC_NO_MEMORY(error);
    bool after_output = false;
    opterr = 0;
    for (int at = optind, code;
         !call->help &&
         (code = getopt_long(argc, argv, takes_a_program(call->command) ? "+:h" : "-:h", options,
                             NULL)) != -1;
         at = optind) {
        const flag *f = code >= FIRST_FLAG ? &flags[code - FIRST_FLAG] : NULL;
        if (code == 'h')
            call->help = true;
        else if (code == OPERAND)
            DC_TRY(take_operand(call, optarg, after_output, error));
        else if (code == ':')
            return DC_BAD(error, "%s needs a value, %s", argv[at],
                          flags[optopt - FIRST_FLAG].value);
        else if (!f && optopt >= FIRST_FLAG)
            return DC_BAD(error, "--%s takes no value", flags[optopt - FIRST_FLAG].name);
        else if (!f || !is_spelt_out(argv[at], f->name))
            return unknown_flag(call, argv[at], error);
        else
            DC_TRY(take_flag(call, f, optarg, error));
        after_output = f ? strcmp(f->name, "output") == 0 : after_output;
    }
    call->program = argv + optind;
    if (call->help || optind == argc || call->command == SIM)
        return DC_OK;
    if (!takes_a_suite(call->command) && !takes_a_program(call->command))
        return DC_BAD(
            error,
            "unexpected argument '%s' after --; `run`, `sweep`, `time`, `bisect`, `exec` and `sim` "
            "take a command",
            argv[optind]);
    return dc_request_set_command(call->request, (const char *const *)call->program, error);
}
