/* The ways in which the process can end other than through main: a signal, or a library that gives
 * up. Each gets a message, and a status that cannot be taken for a verdict. */
#ifndef DC_ADAPTERS_CLI_ENDINGS_H
#define DC_ADAPTERS_CLI_ENDINGS_H

/* Call it on the main thread, before any other starts. `hurried` is the status to exit with when a
 * library gives up, and is read then. */
void watch_endings(int (*hurried)(void));

/* A string constant to follow the message of an interruption. */
void say_when_interrupted(const char *what_is_kept);

/* From here on, `exit` is the command's own. */
void expect_exit(void);

#endif
