/* How `detcheck sim` reaches the simulated runtime, which it preloads into a program: through
 * these environment variables. */
#ifndef DC_ADAPTERS_SIM_SETTINGS_H
#define DC_ADAPTERS_SIM_SETTINGS_H

#define SIM_ENV_SEED "DETCHECK_SIM_SEED"
#define SIM_ENV_GPU "DETCHECK_SIM_GPU"
#define SIM_ENV_ALLOWED "DETCHECK_SIM_ALLOWED"   /* a set of the findings below, in decimal */
#define SIM_ENV_DEADLINE "DETCHECK_SIM_DEADLINE" /* in milliseconds of the monotonic clock */
#define SIM_ENV_COUNT "DETCHECK_SIM_COUNT"       /* unless it is empty, atomics are counted */
#define SIM_ENV_PARENT "DETCHECK_SIM_PARENT"     /* the process whose death ends the program */

/* A file to which each process appends marks. A script that runs the program may drop its exit
 * status, and a finding must not get lost that way. A mark is one of these letters; then, for a
 * finding or a lack, its kind, a newline and its message; and last a zero byte. */
#define SIM_ENV_MARKS "DETCHECK_SIM_MARKS"
enum {
    SIM_MARK_FINDING = 'F', /* after which the program went on */
    SIM_MARK_FATAL = 'X',
    SIM_MARK_LACK = 'U',
    SIM_MARK_LAUNCH = 'L', /* of more blocks than any before; their number follows, in decimal */
    SIM_MARK_REFUSED = 'R',
    SIM_MARK_COUNTS = 'C' /* the fields of a sim_counts, in decimal, as its kind */
};

/* The findings that a correct program can give, and that can be turned off. */
#define SIM_ALLOWABLE "never-written", "barrier", "livelock"
enum { SIM_ALLOW_NEVER_WRITTEN = 1, SIM_ALLOW_BARRIER = 2, SIM_ALLOW_LIVELOCK = 4 };

#endif
