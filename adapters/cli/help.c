/* What --help prints. */
#include "adapters/cli/commands.h"

#include <string.h>

void print_usage(FILE *stream) {
    fputs("detcheck: a correctness and determinism verifier for parallel numerical kernels\n\n"
          "Usage: detcheck COMMAND [OPTION...]\n\n",
          stream);
    for (int id = 0; id < COMMANDS; id++)
        fprintf(stream, "  %-9s %s\n", commands[id].name, commands[id].summary);
    fputs("\nEach command has --help. `detcheck --version` prints the version.\n\n"
          "Exit status: 0 every contract held, 1 one was broken, 2 bad usage or input, 3 could not "
          "check.\n\n"
          "Example:\n  detcheck run --kernel 'cpu/scatter/*' --dtype f32 --reduce sum\n",
          stream);
}

void print_help(command_id id) {
    const command *c = &commands[id];
    printf("detcheck %s: %s\n\nUsage: detcheck %s %s\n\n%s\n\nOptions:\n", c->name, c->summary,
           c->name, c->operands, c->description);
    for (const flag *f = flags; f->name; f++) {
        char usage[40];
        dc_print(usage, sizeof usage, "--%s %s", f->name, f->value ? f->value : "");
        for (const char *line = f->help; *line && (f->commands & DC_BIT(id));
             line += *line == '\n') {
            int length = (int)strcspn(line, "\n");
            printf("  %-23s %.*s\n", line == f->help ? usage : "", length, line);
            line += length;
        }
    }
    printf("\nExample:\n%s", c->examples);
}
