/* libdetcheck: what the `detcheck` command does, as functions.
 *
 * Fill a request with the command line's option names, and pass it to dc_run, dc_verify or
 * dc_write_exact. The library never exits, and writes only to streams and files that you name.
 * It computes in the default floating-point mode and gives you back yours.
 *
 * A function that returns a dc_status other than DC_OK has put the reason in `error`. Pointers may
 * be NULL only where it says so. All that you pass stays yours: the library closes no stream, and
 * keeps no pointer but callbacks and their `user`. Use a request or an outcome from one thread at a
 * time. */
#ifndef DETCHECK_DETCHECK_H
#define DETCHECK_DETCHECK_H

#include <detcheck/types.h>

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#define DC_API __attribute__((visibility("default")))

/* The values are the command's exit statuses. */
typedef enum dc_status {
    DC_OK = 0,
    DC_BROKEN = 1,    /* a contract was broken; a run returns it if it was cut short after that */
    DC_BAD_INPUT = 2, /* bad usage or bad input; the store is as it was */
    DC_UNABLE = 3     /* could not check */
} dc_status;

/* Its size is fixed for good. */
typedef struct dc_error {
    char message[1024];
} dc_error;

typedef struct dc_request dc_request;
typedef struct dc_outcome dc_outcome;

/* The text is static. */
DC_API const char *dc_version(void);

/* Returns NULL when memory runs out. Freeing NULL does nothing. */
DC_API dc_request *dc_request_new(void);
DC_API void dc_request_free(dc_request *request);

/* Sets an option by its name on the command line, less the dashes: ("dtype", "f32,f64"). A switch
 * takes "true" or "false". "suite" names the suite, "folder" one that dc_generate filled, and
 * "program" the word that starts the rerun commands in reports. Both strings are copied. */
DC_API dc_status dc_request_set(dc_request *request, const char *option, const char *value,
                                dc_error *error);

/* Called before each case, during a long one, and with done == total and no kernel after the last.
 * `share` estimates how much of the work is done, from 0 to 1. `kernel` lasts until it returns. */
typedef void (*dc_progress)(void *user, int64_t done, int64_t total, double share,
                            const char *kernel);
DC_API void dc_request_on_progress(dc_request *request, dc_progress progress, void *user);

/* The kernel of dc_run, or the program of dc_exec or dc_bisect: the words after `--`, in a list
 * that ends in NULL. They are copied. */
DC_API dc_status dc_request_set_command(dc_request *request, const char *const *words,
                                        dc_error *error);

/* As the option "array", for an array in memory. It is copied. */
DC_API dc_status dc_request_add_array(dc_request *request, const dc_array *array, dc_error *error);

/* As "output", or with a positive `step` as "snapshot": the named outputs of one repetition, in a
 * list that ends in NULL. They are copied. */
DC_API dc_status dc_request_add_output(dc_request *request, int64_t step,
                                       const dc_array *const *arrays, dc_error *error);

/* One call of a function. The library owns all of it, until the function returns. Later versions
 * add fields at the end, so make no copy of your own for dc_task_output. */
typedef struct dc_task {
    dc_dtype dtype;
    dc_reduce reduce;
    int32_t workers; /* 0 if neither the request nor `handles` names them */
    int32_t process; /* 0, 1 or 2: which of its processes an isolated function should use */
    uint64_t seed;
    double timeout; /* seconds; only the function itself can keep to it */
    /* Lists that end in NULL, as in a dc_call. The inputs are copies, and a change to one violates
     * `memory`. */
    const dc_array *const *inputs;
    const char *const *params;
    const char *const *options;
    char message[900]; /* for any ending but DC_TASK_DONE */
} dc_task;

typedef enum dc_task_ending {
    DC_TASK_DONE = 0,
    DC_TASK_REFUSED = 1, /* the case is skipped */
    DC_TASK_ERROR = 2,   /* it could not be checked */
    DC_TASK_CRASHED = 3, /* these two fail it */
    DC_TASK_HUNG = 4,
    DC_TASK_STOP = 5 /* ends the run, as after Ctrl-C: dc_run returns DC_UNABLE */
} dc_task_ending;

/* Hands over one of a task's outputs, which is copied. A failure ends the case in an error. */
DC_API dc_status dc_task_output(dc_task *task, const dc_array *array);

/* A kernel that dc_run calls in the caller's thread, floating-point mode and locale. The request's
 * "name" and "op" say what it is. Fields are only added, and zero means "as before". A library
 * that lacks a field refuses a descriptor that sets it. */
typedef struct dc_function {
    size_t size; /* sizeof(dc_function) */
    dc_task_ending (*call)(void *user, dc_task *task);
    void *user;
    /* The optional arrays and parameters that it takes, such as "dim,initial", and "workers",
     * "dtype" or "reduce" if it reads those. Other names are ignored. */
    const char *handles;
    /* Those of them that it cannot do without. Where an input lacks one, the function gets one that
     * changes no result, as a command does. */
    const char *needs;
    const char *in_place; /* the inputs that it may overwrite */
    const char *version;  /* of a wrapped library */
    const char *rerun;    /* what stands before the options in a report's rerun command */
    int64_t isolated;     /* not 0 if `call` passes the task on to other processes */
} dc_function;

/* The descriptor and its strings are copied. */
DC_API dc_status dc_request_set_function(dc_request *request, const dc_function *function,
                                         dc_error *error);

/* Run the cases, or judge the recorded outputs, and store the results. DC_OK says that this was
 * done, not that the kernels passed. The caller frees `*outcome`, which is NULL on failure. */
DC_API dc_status dc_run(const dc_request *request, dc_outcome **outcome, dc_error *error);
DC_API dc_status dc_verify(const dc_request *request, dc_outcome **outcome, dc_error *error);

/* Likewise, repeats the request's command and compares its output and the files of "watch". */
DC_API dc_status dc_exec(const dc_request *request, dc_outcome **outcome, dc_error *error);

/* Checks the cases of dc_run, or takes a command without "op" as it is, and times them along the
 * axes of "vary" and "workers". The outcome's status also covers the cliffs, the scaling, and
 * regressions from "against" or "baseline". */
DC_API dc_status dc_time(const dc_request *request, dc_outcome **outcome, dc_error *error);

/* Fills the folder that "out" names with inputs, controls and a manifest. Given as "folder" once
 * the outputs are in it, dc_verify judges them. A summary goes to `stream`, which may be NULL. */
DC_API dc_status dc_generate(const dc_request *request, FILE *stream, dc_error *error);

/* Writes starter files into the folder that "out" names, or the current one, and overwrites none.
 * What it did goes to `stream`, which may be NULL. */
DC_API dc_status dc_init(const dc_request *request, FILE *stream, dc_error *error);

/* Receives an array, which lasts until it returns. */
typedef void (*dc_receiver)(void *user, const dc_array *array);

/* Hands over the correctly rounded result, one output after another. */
DC_API dc_status dc_exact_arrays(const dc_request *request, dc_receiver receiver, void *user,
                                 dc_error *error);

/* Hands over, for each "output", an f64 array of the error of each element of `out` in ulps. It is
 * NaN where ulps mean nothing, and infinite for a wrong NaN or infinity. Nothing is stored. */
DC_API dc_status dc_ulp_errors(const dc_request *request, dc_receiver receiver, void *user,
                               dc_error *error);

/* Writes the correctly rounded result to the file that "out" names, whole or not at all. */
DC_API dc_status dc_write_exact(const dc_request *request, dc_error *error);

typedef enum dc_format { DC_FORMAT_TEXT = 0, DC_FORMAT_JSON = 1, DC_FORMAT_JUNIT = 2 } dc_format;

/* Compares the arrays in two files, with the request's "dtype", "max-ulp" and "partition", as text
 * or JSON. `*verdict` is DC_OK if they agree, DC_BROKEN if not, and DC_UNABLE if they are empty. */
DC_API dc_status dc_compare_files(const dc_request *request, const char *a, const char *b,
                                  dc_format format, FILE *stream, dc_status *verdict,
                                  dc_error *error);

/* As dc_run, with the request's "jobs", "budget", "resume", "shard" and "sweep-id". */
DC_API dc_status dc_sweep(const dc_request *request, dc_outcome **outcome, dc_error *error);

/* Submits that sweep to Slurm, with "shards", "sbatch" and "out", and says so as text or JSON.
 * With "wait" or "collect", `*verdict` is the sweep's, and otherwise DC_OK. */
DC_API dc_status dc_submit_sweep(const dc_request *request, dc_format format, uint32_t style,
                                 FILE *stream, dc_status *verdict, dc_error *error);

/* Adds the runs of the stores in `inputs`, a list that ends in NULL, to the store `out`. The
 * outcome is the gravest of their last runs, in which a sweep's shards count as one. */
DC_API dc_status dc_merge(const dc_request *request, const char *out, const char *const *inputs,
                          dc_outcome **outcome, dc_error *error);

/* Finds the commits from "good" to "bad", in the repository of the current folder, at which the
 * command's time changes, or with "by" its bits. Each is checked out and given "build" in a
 * temporary folder. The steps go to `stream` as text or JSON, and progress to `notes`, which may be
 * NULL. `*verdict` is DC_BROKEN with a step, DC_UNABLE if a part stays open, and otherwise DC_OK.
 */
DC_API dc_status dc_bisect(const dc_request *request, dc_format format, FILE *stream, FILE *notes,
                           dc_status *verdict, dc_error *error);

/* Shows what changed between two runs, as text or JSON. Each is a store, "STORE:RUN", or the number
 * of a run in "db". `*verdict` is DC_OK, DC_BROKEN after a change, or DC_UNABLE. */
DC_API dc_status dc_diff(const dc_request *request, const char *a, const char *b, dc_format format,
                         uint32_t style, FILE *stream, dc_status *verdict, dc_error *error);

/* Writes the files that "html", "markdown", "csv" and "junit" name, for a run as dc_diff takes it,
 * or with NULL the last. Their paths go to `stream`, which may be NULL. */
DC_API dc_status dc_write_reports(const dc_request *request, const char *run, FILE *stream,
                                  dc_error *error);

/* Removes runs from "db" by "keep" and "older-than", and says which, as text or JSON. */
DC_API dc_status dc_prune(const dc_request *request, dc_format format, FILE *stream,
                          dc_error *error);

/* These work on the stored case whose id starts with `id`, in the request's "db" and "run", within
 * its "budget", and answer as text or JSON. If the case's kernel was a function, or its arrays were
 * in memory, the request gives those again. Meanwhile the process may be in the run's folder.
 *
 * Tests the case's cause by experiments, and stores them. `*verdict` is DC_UNABLE if its failure
 * did not come again, and otherwise DC_OK. */
DC_API dc_status dc_explain(const dc_request *request, const char *id, dc_format format,
                            FILE *stream, dc_status *verdict, dc_error *error);

/* Runs the schedules of its patterns again, or the one of "seed". `*verdict` is DC_OK if the stored
 * bits came again, and DC_BROKEN if not. */
DC_API dc_status dc_replay(const dc_request *request, const char *id, dc_format format,
                           uint32_t style, FILE *stream, dc_status *verdict, dc_error *error);

/* Fills the folder "out" with the smallest input that breaks the same check, a suite and a bug
 * report. `*verdict` is DC_OK. It fails with DC_UNABLE if the failure did not come again. */
DC_API dc_status dc_shrink(const dc_request *request, const char *id, dc_format format,
                           FILE *stream, dc_status *verdict, dc_error *error);

/* DC_OK, DC_BROKEN or DC_UNABLE. */
DC_API dc_status dc_outcome_status(const dc_outcome *outcome);

/* An outcome holds its store open, and does not need its request. Freeing NULL does nothing. */
DC_API void dc_outcome_free(dc_outcome *outcome);

/* Styles of DC_FORMAT_TEXT, to OR together. */
enum { DC_STYLE_COLOUR = 1, DC_STYLE_VERBOSE = 2 };

DC_API dc_status dc_report(const dc_outcome *outcome, dc_format format, uint32_t style,
                           FILE *stream, dc_error *error);

/* Lists "kernels", "ops", "inputs", "suites" or "runs", as text or JSON. */
DC_API dc_status dc_list(const dc_request *request, const char *what, dc_format format,
                         FILE *stream, dc_error *error);

/* Runs `command`, a list that ends in NULL, on the simulated GPU, with the request's "seed", "gpu",
 * "timeout" and "allow-finding". The program shares the caller's standard streams, and the
 * simulator reports on its standard error. Notes on how it ended go to `stream`, which may be NULL.
 * `*exit_status` is 1 after a finding, 3 if the simulator could not go on, and else the program's.
 */
DC_API dc_status dc_simulate(const dc_request *request, char *const *command, FILE *stream,
                             int *exit_status, dc_error *error);

/* Compiles a shipped wrapper, "cub", "mpi" or "openshmem", into the file that "out" names, with the
 * request's "include", "arch", "dtype" and "cc". The compiler shares the caller's standard streams.
 */
DC_API dc_status dc_build(const dc_request *request, const char *what, dc_error *error);

/* Tries out this installation and says what it can check, as text or JSON. Returns DC_UNABLE if
 * a part does not work. The request, which may be NULL, can say how jobs start. */
DC_API dc_status dc_doctor(const dc_request *request, dc_format format, FILE *stream,
                           dc_error *error);

#ifdef __cplusplus
}
#endif

#endif
