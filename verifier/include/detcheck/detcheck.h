/* libdetcheck: what the `detcheck` command does, as functions.
 *
 * Fill a request with the command line's option names, and pass it to dc_run, dc_verify or
 * dc_write_exact. The library never exits, and writes only to streams and files that you name.
 * It computes in the default floating-point mode and gives you back yours.
 *
 * A function that returns a dc_status other than DC_OK has put the reason in `error`. Use a
 * request or an outcome from one thread at a time. */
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
    DC_BROKEN = 1,    /* a contract was broken; only dc_outcome_status returns it */
    DC_BAD_INPUT = 2, /* bad usage or bad input; the store is as it was */
    DC_UNABLE = 3     /* could not check */
} dc_status;

typedef struct dc_error {
    char message[1024];
} dc_error;

typedef struct dc_request dc_request;
typedef struct dc_outcome dc_outcome;

DC_API const char *dc_version(void);

/* Returns NULL when memory runs out. */
DC_API dc_request *dc_request_new(void);
DC_API void dc_request_free(dc_request *request);

/* Sets an option by its name on the command line, less the dashes: ("dtype", "f32,f64"). A switch
 * takes "true" or "false". "suite" names the suite, and "program" the word that starts the rerun
 * commands in reports. Both strings are copied. */
DC_API dc_status dc_request_set(dc_request *request, const char *option, const char *value,
                                dc_error *error);

/* Called before each case, during a long one, and with done == total and no kernel after the last.
 * `share` estimates how much of the work is done, from 0 to 1. */
typedef void (*dc_progress)(void *user, int64_t done, int64_t total, double share,
                            const char *kernel);
DC_API void dc_request_on_progress(dc_request *request, dc_progress progress, void *user);

/* Run the cases, or judge the recorded outputs, and store the results. DC_OK says that this was
 * done, not that the kernels passed. The caller frees `*outcome`, which is NULL on failure. */
DC_API dc_status dc_run(const dc_request *request, dc_outcome **outcome, dc_error *error);
DC_API dc_status dc_verify(const dc_request *request, dc_outcome **outcome, dc_error *error);

/* Writes the correctly rounded result to the file that "out" names, whole or not at all. */
DC_API dc_status dc_write_exact(const dc_request *request, dc_error *error);

typedef enum dc_format { DC_FORMAT_TEXT = 0, DC_FORMAT_JSON = 1, DC_FORMAT_JUNIT = 2 } dc_format;

/* Compares the arrays in two files, with the request's "dtype", "max-ulp" and "partition", as text
 * or JSON. `*verdict` is DC_OK if they agree, DC_BROKEN if not, and DC_UNABLE if they are empty. */
DC_API dc_status dc_compare_files(const dc_request *request, const char *a, const char *b,
                                  dc_format format, FILE *stream, dc_status *verdict,
                                  dc_error *error);

/* DC_OK, DC_BROKEN or DC_UNABLE. */
DC_API dc_status dc_outcome_status(const dc_outcome *outcome);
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
