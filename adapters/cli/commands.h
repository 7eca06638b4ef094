/* The commands and their options, as tables: parsing, --help, completion and the man pages read
 * them. */
#ifndef DC_ADAPTERS_CLI_COMMANDS_H
#define DC_ADAPTERS_CLI_COMMANDS_H

#include <detcheck/base/text.h>

typedef enum command_id {
    RUN,
    EXEC,
    VERIFY,
    GENERATE,
    EXACT,
    COMPARE,
    EXPLAIN,
    REPLAY,
    SHRINK,
    TIME,
    BISECT,
    SWEEP,
    MERGE,
    DIFF,
    REPORT,
    PRUNE,
    SIM,
    BUILD,
    LIST,
    DOCTOR,
    INIT,
    COMMANDS
} command_id;

typedef struct command {
    const char *name;
    const char *operands;
    const char *summary;
    const char *description;
    const char *examples;
} command;

typedef struct flag {
    const char *name;
    const char *value; /* NULL for a switch */
    unsigned commands; /* a set of DC_BIT(command_id) */
    const char *help;
} flag;

enum { MOST_FLAGS = 192 };

extern const command commands[COMMANDS];
extern const flag flags[]; /* ends in a row without a name */

/* The first word that is no option starts its program. */
static inline bool takes_a_program(command_id id) {
    return id == SIM || id == EXEC || id == BISECT;
}

void print_usage(FILE *stream);
void print_help(command_id id);

#endif
