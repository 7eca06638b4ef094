/* The table through which the repetition loop gets a kernel's outputs, wherever they come from. */
#ifndef DC_VERIFIER_REPEAT_EXECUTOR_H
#define DC_VERIFIER_REPEAT_EXECUTOR_H

#include "verifier/repeat/case.h"

enum { DC_RUNNERS = 3 };

/* Which memory gets the second poison in place of the first. */
enum { DC_POISON_OUTPUTS = 1, DC_POISON_WORKSPACE = 2, DC_POISON_GUARDS = 4, DC_POISON_ALL = 7 };

/* All that detcheck varies between two calls on one problem. */
typedef struct dc_repetition {
    int64_t index;     /* within its configuration */
    const char *model; /* of the GPU, or NULL */
    uint64_t seed;
    int64_t placement; /* picks the buffers' addresses */
    int workers;
    int runner;
    bool seeded;
    unsigned poison;
    const char *trace; /* a file for the simulated GPU's trace of the call, or NULL */
    bool timed;        /* nothing is done to shake the schedule, and the simulator counts */
} dc_repetition;

typedef enum dc_ending {
    DC_RETURNED,
    DC_REFUSED,
    DC_FAILED,
    DC_CRASHED,
    DC_HUNG,
    DC_MISSHAPEN /* an output has the wrong shape, so none of it can be judged */
} dc_ending;

/* What the PEs of a job said of themselves. */
typedef struct dc_launch {
    char version[64];
    int nodes; /* 0 if there is no job */
} dc_launch;

/* What a call did on the simulated GPU, summed over its threads. */
typedef struct dc_counts {
    int64_t instructions;
    int64_t atomics;   /* with the retries */
    int64_t retries;   /* compare-and-swaps that found another value */
    int64_t addresses; /* in global memory that atomics went to */
    int64_t hottest;   /* the atomics on the busiest of those */
} dc_counts;

typedef struct dc_execution {
    dc_ending ending;
    char message[900];   /* for any ending but DC_RETURNED */
    dc_diagnosis damage; /* to a guard zone or an input */
    dc_arrays outputs;   /* borrowed until the executor's next call */
    bool seeded;         /* the seed really decided the schedule */
    unsigned fp_mode;    /* as the kernel left it */
    dc_launch launch;
    double seconds; /* of a timed call; in the program's own unit if it has a metric */
    dc_counts counts;
    int64_t blocks;   /* the most of any launch, on the simulated GPU; otherwise 0 */
    const char *note; /* for the case, or NULL */
} dc_execution;

typedef struct dc_executor dc_executor;
struct dc_inquiry;

/* The calls that are about to be made on one problem: `reps` repetitions from `first`, in each of
 * the inquiry's configurations in turn. Experiments may come between them, and they may end early.
 */
typedef struct dc_forecast {
    const struct dc_inquiry *inquiry; /* NULL if nothing is known */
    uint64_t serial;
    int64_t first, reps;
    int jobs; /* the cases that share the cores; 0 counts as 1 */
    uint64_t
        number; /* new for each forecast, throughout which the problem's arrays stay the same */
} dc_forecast;

/* The functions fill in a zeroed execution, and report their own failures as DC_FAILED. */
struct dc_executor {
    /* It runs any problem. Otherwise it holds outputs, and a repetition's index picks one. */
    bool rerunnable;
    bool guards;  /* it places and poisons the kernel's memory */
    bool stopped; /* the user asked it to end the run */
    void (*execute)(dc_executor *self, const dc_case *c, const dc_problem *problem,
                    const dc_repetition *repetition, dc_execution *execution);
    /* Ends a case. With `tainted`, nothing of the kernel's process state may reach the next. May be
     * NULL. */
    void (*finish)(dc_executor *self, const dc_case *c, bool tainted, dc_execution *execution);
    void (*close)(dc_executor *self);
    /* If set, these take the place of the stages after the census, and of the search for causes. */
    void (*examine)(dc_executor *self, struct dc_inquiry *inquiry);
    void (*explain)(dc_executor *self, struct dc_inquiry *inquiry);
    const struct dc_printing *printing; /* if it holds text with too few digits */
    dc_forecast *forecast;              /* where it wants to be told that, or NULL */
};

#endif
