/* A command's arguments, read into a request. */
#ifndef DC_ADAPTERS_CLI_ARGUMENTS_H
#define DC_ADAPTERS_CLI_ARGUMENTS_H

#include "adapters/cli/commands.h"

/* Starts with a command and a new request, and the rest zeroed. */
typedef struct invocation {
    command_id command;
    dc_request *request;
    const char **operands; /* a list that ends in NULL, which the caller frees */
    int operand_count;
    char **program; /* and its arguments, for `sim` */
    bool json, verbose, help, slurm, bisect;
} invocation;

/* argv[0] is the command's name. */
dc_status read_arguments(invocation *call, int argc, char **argv, dc_error *error);

#endif
