/* A case, ready to run, and its parts. */
#ifndef DC_VERIFIER_REPEAT_CASE_H
#define DC_VERIFIER_REPEAT_CASE_H

#include "verifier/base/hash.h"
#include "verifier/base/pool.h"
#include "verifier/causes/cause.h"
#include "verifier/judge/contract.h"
#include "verifier/judge/subject.h"
#include "verifier/operations/rows.h"
#include "verifier/timing/terms.h"

#include <detcheck/base/generator.h>
#include <detcheck/plugin.h>

typedef enum dc_kernel_form {
    DC_FORM_PLUGIN,
    DC_FORM_COMMAND,
    DC_FORM_FUNCTION,
    /* The cases of these two get their executor from whoever planned them. */
    DC_FORM_RECORDED,
    DC_FORM_PROGRAM
} dc_kernel_form;

/* A kernel's descriptor. A plugin's is copied out of the runner that loaded it. */
typedef struct dc_kernel_info {
    char name[128];
    char op[64];
    char summary[200];
    char handles[200];
    char options[200];
    char in_place[200];
    char version[64];
    char basis[240];
    char interface[16]; /* "mpi" or "openshmem" if it runs as a job under a launcher, or empty */
    uint32_t dtypes;
    uint32_t reductions;
    uint32_t flags;
    uint32_t alignment;
    dc_device device;
    dc_clauses clauses;
    int index; /* in its plugin */

    /* Filled in by whoever asked the runner. */
    const char *plugin;  /* NULL for the other forms */
    dc_hash plugin_hash; /* or of a command's words */
    bool shipped;
    int oldest_arch; /* that its PTX runs on, such as 75; 0 if that is not known */

    dc_kernel_form form;
    const char *needs;          /* as in a dc_function, or NULL */
    const char *const *command; /* of a command or a program; ends in NULL */
    const char *directory;      /* where that starts, or NULL */
    const dc_function *function;
} dc_kernel_info;

/* What a kernel promises, over what its operation asks of any. */
static inline dc_clauses dc_kernel_clauses(const dc_kernel_info *kernel, const dc_operation *op) {
    return dc_clauses_over((dc_clauses){.require = op->required}, &kernel->clauses);
}

/* An input: a generator's recipe, or the user's arrays with the rest of a recipe. */
typedef struct dc_source {
    const dc_operation *op;
    dc_recipe recipe;
    const dc_generator *generator; /* NULL for arrays */
    const dc_arrays *arrays;
    const char *const *origins; /* alternates the arrays' names and files; ends in NULL */
    const char *label;
    const char *layout; /* the options that say how those files are laid out, or NULL */
    int pes;            /* of a collective, or 0 */
    dc_hash hash;       /* of all that the problem depends on */
} dc_source;

/* Makes the source's problem (probe 0) or one of its probes, and says in `label`, if that is not
 * NULL, what sets the probe apart. The caller frees the subject, also after a failure. */
dc_status dc_source_make(const dc_source *source, int probe, dc_subject *subject,
                         dc_short_text *label, dc_error *error);

typedef enum dc_schedule { DC_BOTH = 1, DC_SEEDED, DC_FREE } dc_schedule;
extern const char *const dc_schedule_names[];

typedef enum dc_device_choice { DC_ANY_GPU = 1, DC_REAL_GPU, DC_SIMULATED_GPU } dc_device_choice;
extern const char *const dc_device_choice_names[];

enum {
    DC_MAX_MODELS = 8,
    DC_MAX_CONFIGURATIONS = 32,
    DC_MAX_WORKERS = 1024,
    DC_DEFAULT_TIMEOUT = 30
};

/* How a case is repeated. In a layer of options, 0 means "as before". */
typedef struct dc_regimen {
    int64_t reps; /* for each configuration */
    int configurations;
    int workers[DC_MAX_CONFIGURATIONS]; /* 0 leaves the number to a command or a function */
    dc_schedule schedule;
    double timeout; /* seconds */
    dc_device_choice device;
    const char *models; /* to simulate, such as "h100,t4" */
    /* For jobs. */
    const char *library, *launcher, *scratch;
    int launches;
} dc_regimen;

/* Adds a configuration, unless it is there. */
dc_status dc_regimen_add_workers(dc_regimen *regimen, int workers, dc_error *error);

/* How a kernel of an installed library starts. */
typedef struct dc_job {
    const char *program; /* that each PE runs; NULL for a kernel that is no job */
    dc_hash program_hash;
    const char *library;
    const char *launcher; /* a command line, with {workers} in it */
    const char *scratch;
} dc_job;

/* Where a case runs. Configuration i has model i modulo their number. */
typedef struct dc_site {
    const char *device; /* cpu, gpu, sim or external */
    int model_count;    /* 0 for a kernel that needs no GPU */
    const char *models[DC_MAX_MODELS];
    dc_job job;
    const char *missing; /* why it cannot run at all, or NULL */
} dc_site;

/* "h100,t4". */
dc_short_text dc_site_models(const dc_site *site);

/* Of what sets one platform apart from another. */
dc_hash dc_site_hash(const dc_site *site);

/* A real GPU. */
typedef struct dc_gpu {
    char name[128], driver[64], runtime[32];
} dc_gpu;

/* A planted fault, which some case of its kernel must catch. */
typedef struct dc_planted {
    const dc_kernel_info *kernel;
    dc_cause cause; /* DC_NO_CAUSE for any */
    bool caught;
    bool tried; /* it had a device to run on */
} dc_planted;

/* A known failure. It excuses only the checks and the cause that it names. */
typedef struct dc_xfail {
    dc_items kernels; /* globs, as dc_words; an empty list or set matches all */
    dc_items inputs;
    uint32_t dtypes;
    uint32_t reductions;
    uint32_t checks;
    dc_cause cause;
    const char *reason;
    const char *link;
} dc_xfail;

/* The outputs that a recorded run on a grid had after one of its steps. */
typedef struct dc_snapshot {
    int64_t step;
    dc_arrays fields;
} dc_snapshot;

typedef struct dc_case {
    dc_hash hash;
    char id[17];
    const dc_kernel_info *kernel;
    const dc_source *source;
    const dc_settings *options;
    dc_contract contract;
    dc_regimen regimen;
    dc_site site;
    dc_items xfails;
    dc_planted *planted;
    dc_items snapshots;    /* dc_snapshots, by step */
    const char *partition; /* of a recorded run, or NULL */
    const char *warning;   /* about its files, or NULL */
    const char *rerun;     /* in place of the usual words after the program's name, or NULL */
    dc_batching batching;
    const dc_station *station; /* NULL unless it is timed, or has axes */
    /* It came with a set of inputs, and is left out if it needs what the kernel does not handle. */
    bool optional;
    int ordinal; /* its place in the plan */
    int round;   /* of a sweep with a budget; 0 for the first, and for any other run */
} dc_case;

#endif
