/* One run of a user's program, of which nothing remains: no process, and no temporary file. */
#ifndef DC_ADAPTERS_PROGRAMS_CHILD_H
#define DC_ADAPTERS_PROGRAMS_CHILD_H

#include "adapters/jobs/scratch.h"
#include "verifier/repeat/executor.h"

#include <sys/types.h>

typedef struct dc_child {
    /* The caller fills these in between dc_child_open and dc_child_run. */
    const char *const *words; /* ends in NULL; leading NAME=VALUE words set variables */
    dc_items variables;       /* NAME=VALUE words, in place of this process's of those names */
    const char *directory;    /* where it starts, or NULL */
    const char *input;        /* the file for its standard input, or NULL for none */
    bool shares_streams;      /* it prints where this process does */
    int threads;              /* for OMP_NUM_THREADS and its kin, or 0 to leave them */
    double timeout;           /* seconds */

    dc_path folder;  /* a new one */
    int exit_status; /* -1 unless it exited */
    pid_t keeper;    /* the program's parent */
    int socket;
    dc_guard guard; /* until there is a keeper */
} dc_child;

/* Fails as bad input if the words name no program that could start. */
dc_status dc_child_check(const char *const *words, const char *directory, dc_error *error);

/* Makes the folder. The caller closes the child, also after a failure. */
dc_status dc_child_open(dc_child *child, dc_error *error);

/* A file in the folder. The program's streams go to "stdout" and "stderr". */
dc_path dc_child_file(const dc_child *child, const char *name);

/* Runs the program, once for each opening. Unless it exits with 0, sets the execution's ending, and
 * a message with the end of what it printed. A full disk makes it DC_FAILED, whatever the program
 * did. Returns whether it did exit with 0. */
bool dc_child_run(dc_child *child, dc_execution *execution);

/* Likewise for the disk of another folder that the program wrote to. Returns whether it has room.
 */
bool dc_child_had_room(const char *folder, dc_execution *execution);

/* Appends the end of what the program printed, if anything, to the execution's message. */
void dc_child_quote(const dc_child *child, dc_execution *execution);

/* Kills what is left of the program, and removes the folder. */
void dc_child_close(dc_child *child);

#endif
