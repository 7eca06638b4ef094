/* Whole programs on the simulated GPU: the variables that load it, and the marks that it leaves. */
#ifndef DC_ADAPTERS_API_SIMULATE_H
#define DC_ADAPTERS_API_SIMULATE_H

#include "verifier/repeat/executor.h"

/* It serves any number of runs, one after the other. A zeroed one is closed. */
typedef struct dc_simulation {
    FILE *marks;
    uint32_t allowed;
} dc_simulation;

/* `allowed` is the value of --allow-finding, or NULL. Fails if there is no simulator. */
dc_status dc_simulation_open(dc_simulation *simulation, const char *allowed, dc_error *error);
void dc_simulation_close(dc_simulation *simulation);

/* The simulator ends a kernel when the time is up, and says where it hangs. Give the program this
 * much more before killing it. */
enum { DC_SIMULATION_GRACE_SECONDS = 1 };

/* Forgets the marks so far, and adds to `variables` the NAME=VALUE words that one run needs in
 * place of any of those names. The repetition gives the model, which may be NULL, the seed and the
 * trace. `timeout` is in seconds from now, or 0. */
dc_status dc_simulation_start(const dc_simulation *simulation, const dc_repetition *repetition,
                              double timeout, dc_pool *pool, dc_items *variables, dc_error *error);

/* What the processes of one run have told. */
typedef struct dc_marks {
    bool launched;    /* any kernel */
    int64_t blocks;   /* the most of any launch */
    bool refused;     /* a launch, and the program never asked for the error */
    dc_counts counts; /* over all of them, if they were asked to count */
    bool lacked;
    bool found;
    /* Of the first finding, or else of the lack. */
    bool fatal;
    char kind[32];
    char message[900]; /* one line */
} dc_marks;

dc_marks dc_simulation_marks(const dc_simulation *simulation);

/* Amends an execution whose ending and message say how the program ended. A finding or a lack takes
 * their place, whatever the exit status. A run that ended well becomes DC_FAILED if it launched
 * nothing, or overlooked a refused launch. */
void dc_simulation_judge(const dc_simulation *simulation, dc_execution *execution);

#endif
