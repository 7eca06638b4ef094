/* dc_doctor: tries each part on small cases whose verdicts are known. */
#include "adapters/api/api.h"
#include "adapters/api/home.h"
#include "adapters/jobs/jobs.h"
#include "adapters/runner/runners.h"
#include "reports/details.h"
#include "reports/escape.h"
#include "reports/json_text.h"

static const struct trial {
    const char *name;
    const char *what;
    dc_status expected;
    const char *options[8]; /* alternates names and values */
} trials[] = {
    {"seeded schedules",
     "a correct kernel passes on fibers",
     DC_OK,
     {"kernel", "cpu/scatter/sorted", "schedule", "seeded"}},
    {"free schedules",
     "a correct kernel passes on OpenMP threads",
     DC_OK,
     {"kernel", "cpu/scatter/sorted", "schedule", "free"}},
    {"oracle",
     "MPFR agrees with a kernel that sums exactly in integers",
     DC_OK,
     {"kernel", "cpu/scatter/exact", "schedule", "seeded"}},
    {"races",
     "a planted race is caught",
     DC_BROKEN,
     {"kernel", "faulty/scatter/race", "schedule", "seeded"}},
    {"grids",
     "a stencil on PEs passes, step by step",
     DC_OK,
     {"kernel", "shmem/stencil/boxes", "input", "rough:shape=9x12,steps=2"}},
    {"guard pages",
     "a planted read past the end is caught, and the run goes on",
     DC_BROKEN,
     {"kernel", "faulty/reduce/read-past-end"}},
    {"suites",
     "the shipped suite `quick` is there",
     DC_OK,
     {"suite", "quick", "kernel", "cpu/reduce/tree"}},
};

static dc_status set_all(dc_request *request, const char *const *options, dc_error *error) {
    for (; *options; options += 2)
        DC_TRY(dc_request_set(request, options[0], options[1], error));
    return DC_OK;
}

static dc_status try_out(const struct trial *trial, dc_error *error) {
    static const char *const common[] = {"db",  ":memory:", "dtype", "f32", "reduce",
                                         "sum", "reps",     "8",     NULL};
    dc_request *request = dc_request_new();
    dc_outcome *outcome = NULL;
    dc_status status = request ? set_all(request, common, error) : DC_NO_MEMORY(error);
    if (status == DC_OK)
        status = set_all(request, trial->options, error);
    if (status == DC_OK && !request->flags.inputs.count)
        status = dc_request_set(request, "input", "uniform:n=200", error);
    if (status == DC_OK)
        status = dc_run(request, &outcome, error);
    if (status == DC_OK && dc_outcome_status(outcome) != trial->expected)
        status =
            DC_CANNOT(error, "`detcheck run%s` gives the status %d, not %d",
                      dc_text_get(&request->words), dc_outcome_status(outcome), trial->expected);
    dc_outcome_free(outcome);
    dc_request_free(request);
    return status;
}

static void add_part(json_t *parts, const char *name, const char *status, const char *detail) {
    json_array_append_new(parts, json_pack("{ssssso}", "name", name, "status", status, "detail",
                                           dc_json_text(detail)));
}

/* `absence` says why there is no such device, or is NULL. */
static void try_device(json_t *parts, const char *name, const char *absence, const char *device,
                       int *broken) {
    const struct trial correct = {.expected = DC_OK,
                                  .options = {"kernel", "cuda/scatter/cas", "device", device}};
    const struct trial faulty = {
        .expected = DC_BROKEN, .options = {"kernel", "faulty/cuda/lost-update", "device", device}};
    dc_error reason;
    if (absence || !DC_HAS_CUDA_KERNELS) {
        add_part(
            parts, name, "absent",
            absence
                ? absence
                : "it is there, but this detcheck was built without CUDA kernels to try it with");
        return;
    }
    bool works = try_out(&correct, &reason) == DC_OK && try_out(&faulty, &reason) == DC_OK;
    *broken += !works;
    add_part(parts, name, works ? "ok" : "broken",
             works ? "a correct CUDA kernel passes, and a planted race is caught" : reason.message);
}

/* With two PEs and a sum of integers, only a broken launch or library fails. */
static dc_status try_job(json_t *parts, const dc_request *given, const char *interface,
                         const char *kernel, int *broken, dc_error *error) {
    const char *const options[] = {"db",   ":memory:", "kernel", kernel,  "dtype",
                                   "i32",  "reduce",   "sum",    "input", "uniform:n=8,pes=2",
                                   "reps", "2",        NULL};
    dc_request *request = dc_request_new();
    dc_outcome *outcome = NULL;
    if (request && given) {
        request->flags.regimen = given->flags.regimen;
        request->flags.plugins = given->flags.plugins;
    }
    dc_status status = request ? set_all(request, options, error) : DC_NO_MEMORY(error);
    if (status == DC_OK)
        status = dc_run(request, &outcome, error);
    if (status == DC_UNABLE) {
        ++*broken;
        add_part(parts, interface, "broken", error->message);
        status = DC_OK;
    }
    dc_rows *row = outcome ? dc_outcome_cases(outcome) : NULL;
    if (row && dc_rows_next(row)) {
        bool works = dc_row_is(row, "verdict", "pass");
        bool absent = dc_row_is(row, "verdict", "skip");
        char detail[1200];
        dc_print(detail, sizeof detail, "%s",
                 dc_row_text(row, "reason") ? dc_row_text(row, "reason")
                                            : "a sum of integers is wrong");
        if (works)
            dc_print(detail, sizeof detail, "%s adds integers on 2 PEs on %d node%s",
                     dc_row_words(row, "version"), (int)dc_row_int(row, "nodes"),
                     dc_plural(dc_row_int(row, "nodes")));
        *broken += !works && !absent;
        add_part(parts, interface, works ? "ok" : absent ? "absent" : "broken", detail);
    }
    dc_outcome_free(outcome);
    dc_request_free(request);
    return status;
}

/* A launcher that comes with one library's program is not meant for another's. */
static dc_status try_jobs(json_t *parts, const dc_request *request, dc_pool *pool, int *broken,
                          dc_error *error) {
    static const char *const kernels[][2] = {{"mpi", "mpi/allreduce"},
                                             {"openshmem", "openshmem/allreduce"}};
    char given[64] = "";
    for (int i = 0; request && i < request->flags.plugins.count; i++) {
        dc_pe_program program;
        DC_TRY(dc_pe_program_read(pool, ((dc_word *)request->flags.plugins.at[i])->text, &program,
                                  error));
        if (program.path)
            dc_append(given, sizeof given, ",", "%s", program.interface);
    }
    for (int i = 0; i < DC_COUNT(kernels); i++)
        if (!*given || dc_in_list(given, kernels[i][0]))
            DC_TRY(try_job(parts, request, kernels[i][0], kernels[i][1], broken, error));
    return DC_OK;
}

static dc_status examine(const dc_request *request, dc_pool *pool, dc_format format, dc_text *text,
                         int *broken, dc_error *error) {
    dc_items facts = {0};
    dc_gpu gpu;
    dc_error no_gpu;
    dc_error why_not;
    bool has_gpu = dc_find_gpu(&gpu, &no_gpu) == DC_OK;
    DC_TRY(dc_environment(pool, &gpu, &facts, error));
    dc_path home = dc_home("");
    json_t *parts = json_array();
    /* First, since the options may be bad. */
    dc_status status = try_jobs(parts, request, pool, broken, error);
    if (status != DC_OK) {
        json_decref(parts);
        return status;
    }
    json_t *environment = json_pack("{so}", "installation", dc_json_text(home.text));
    for (int i = 0; i < DC_COUNT(trials); i++) {
        dc_error reason;
        bool works = try_out(&trials[i], &reason) == DC_OK;
        *broken += !works;
        add_part(parts, trials[i].name, works ? "ok" : "broken",
                 works ? trials[i].what : reason.message);
    }
    try_device(parts, "simulated gpu",
               dc_find_simulator(&why_not) == DC_OK ? NULL : why_not.message, "sim", broken);
    try_device(parts, "gpu", has_gpu ? NULL : no_gpu.message, "gpu", broken);
    for (int i = 0; i < facts.count; i++) {
        const dc_fact *fact = facts.at[i];
        if (*fact->value)
            json_object_set_new(environment, fact->name, dc_json_text(fact->value));
    }

    json_t *report =
        json_pack("{sbsoso}", "ok", !*broken, "parts", parts, "environment", environment);
    if (format == DC_FORMAT_JSON || !report) {
        dc_text_add_json(text, report, JSON_INDENT(1));
        dc_text_add(text, "\n");
        return DC_OK;
    }
    const char *name;
    json_t *value;
    json_object_foreach (environment, name, value)
        dc_text_add_line(text, "%-13s %s", name, json_string_value(value));
    dc_text_add(text, "\n");
    dc_text_add_listing(text, parts, "name,status,detail");
    json_decref(report);
    return DC_OK;
}

dc_status dc_doctor(const dc_request *request, dc_format format, FILE *stream, dc_error *error) {
    dc_caller caller = dc_enter();
    dc_pool pool = {0};
    dc_text text = {0};
    int broken = 0;
    dc_status status = examine(request, &pool, format, &text, &broken, error);
    if (status == DC_OK)
        status = dc_emit(&text, stream, error);
    if (status == DC_OK && broken)
        status = DC_CANNOT(error, "%d part%s not work", broken, broken > 1 ? "s do" : " does");
    dc_pool_free(&pool);
    return dc_leave(&caller, status);
}
