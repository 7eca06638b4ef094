/* dc_exec: one case, whose kernel is a whole program. */
#include "adapters/exec/exec.h"

#include "adapters/programs/child.h"
#include "adapters/runner/runners.h"

#include <inttypes.h>

enum { USUAL_REPS = 20, USUAL_TIMEOUT_SECONDS = 3600, LONGEST_NAME = 60 };

static void add_each(dc_text *text, const char *option, const dc_items *words) {
    for (int i = 0; i < words->count; i++) {
        dc_text_add(text, "%s", option);
        dc_text_add_word(text, ((const dc_word *)words->at[i])->text);
    }
}

static void add_option(dc_text *text, const char *option, const char *value) {
    if (!value)
        return;
    dc_text_add(text, "%s", option);
    dc_text_add_word(text, value);
}

/* All that says what is run and compared, as the end of a command line. */
static const char *subject_words(dc_pool *pool, const dc_request *request) {
    dc_text text = {0};
    add_each(&text, " --watch", &request->watches);
    add_each(&text, " --ignore", &request->ignores);
    add_each(&text, " --ignore-kernel", &request->ignored_kernels);
    add_option(&text, " --stdin", request->standard_input);
    dc_text_add(&text, " --");
    add_each(&text, "", &request->flags.command);
    return dc_pool_take(pool, &text);
}

static const char *rerun_words(dc_plan *plan, const dc_request *request, const dc_case *c,
                               const char *subject) {
    const dc_regimen *asked = &request->flags.regimen;
    const dc_clauses *clauses = &request->flags.clauses;
    dc_text text = {0};
    dc_text_add(&text, " exec");
    add_option(&text, " --name", request->name);
    for (int check = 0; check < DC_CHECKS; check++)
        if ((clauses->require | clauses->allow) & DC_BIT(check))
            add_option(&text,
                       dc_requires(&c->contract, (dc_check)check) ? " --require" : " --allow",
                       dc_check_names[check]);
    dc_text_add(&text, " --seed 0x%" PRIx64 " --reps %" PRId64, plan->seed, c->regimen.reps);
    for (int i = 0; i < asked->configurations; i++)
        dc_text_add(&text, "%s%d", i ? "," : " --workers ", asked->workers[i]);
    if (asked->timeout > 0)
        dc_text_add(&text, " --timeout %gs", asked->timeout);
    add_option(&text, " --device", c->site.model_count ? c->site.device : NULL);
    add_option(&text, " --gpu", asked->models);
    add_option(&text, " --allow-finding", request->allow_finding);
    const char *words =
        text.failed ? NULL : dc_pool_print(&plan->pool, "%s%s", dc_text_get(&text), subject);
    dc_text_free(&text);
    return words;
}

static void name_after(const char *const *command, char *name, size_t size) {
    const char *slash = strrchr(*command, '/');
    bool is_long = slash && strlen(*command) > LONGEST_NAME / 2;
    dc_print(name, size, "%s", is_long ? slash + 1 : *command);
    while (*++command)
        dc_append(name, size, " ", "%s", *command);
    if (strlen(name) <= LONGEST_NAME)
        return;
    size_t end = LONGEST_NAME - 3;
    while (end && (name[end] & 0xc0) == 0x80)
        end--;
    memcpy(name + end, "...", sizeof "...");
}

dc_status dc_describe_program(dc_pool *pool, const dc_request *request, dc_kernel_info *kernel,
                              dc_error *error) {
    const dc_items *words = &request->flags.command;
    if (words->count < 1)
        return DC_BAD(error,
                      "there is no program to run; name one, as in `detcheck exec -- ./program`");
    const char **command = dc_pool_new(pool, sizeof *command * ((size_t)words->count + 1));
    if (!command)
        return DC_NO_MEMORY(error);
    *kernel = (dc_kernel_info){.op = "custom", .form = DC_FORM_PROGRAM, .command = command};
    for (int i = 0; i < words->count; i++)
        command[i] = ((const dc_word *)words->at[i])->text;
    if (request->name)
        dc_print(kernel->name, sizeof kernel->name, "%s", request->name);
    else
        name_after(command, kernel->name, sizeof kernel->name);
    return dc_excuse_unbuilt(request->bisect, dc_child_check(command, NULL, error));
}

static dc_status choose_regimen(dc_plan *plan, const dc_request *request, dc_regimen *regimen,
                                dc_error *error) {
    dc_error why_not;
    if (regimen->device == DC_ANY_GPU && !regimen->models) {
        dc_regimen real = {.device = DC_REAL_GPU};
        regimen->device = dc_plan_check_device(plan, &real, &why_not) == DC_OK ? DC_REAL_GPU
                          : dc_find_simulator(&why_not) == DC_OK               ? DC_SIMULATED_GPU
                                                                               : 0;
    }
    DC_TRY(dc_plan_check_device(plan, regimen, error));
    regimen->device = regimen->models ? DC_SIMULATED_GPU : regimen->device;
    if ((request->allow_finding || request->ignored_kernels.count) &&
        !request->flags.regimen.device && !regimen->models)
        return DC_BAD(error, "--allow-finding and --ignore-kernel need --device sim");
    regimen->reps = regimen->reps ? regimen->reps : USUAL_REPS;
    regimen->timeout = regimen->timeout > 0 ? regimen->timeout : USUAL_TIMEOUT_SECONDS;
    return DC_OK;
}

/* Each worker count meets each model, since a difference must have one thing to blame. */
static dc_status cross(const dc_regimen *asked, dc_case *c, dc_error *error) {
    int models = c->site.model_count ? c->site.model_count : 1;
    int counts = asked->configurations ? asked->configurations : 1;
    if (models * counts > DC_MAX_CONFIGURATIONS)
        return DC_BAD(error, "--workers and --gpu make %d configurations, and the most is %d",
                      models * counts, DC_MAX_CONFIGURATIONS);
    c->regimen.configurations = models * counts;
    for (int i = 0; i < models * counts; i++)
        c->regimen.workers[i] = asked->configurations ? asked->workers[i / models] : 0;
    return DC_OK;
}

static dc_status plan_case(dc_plan *plan, const dc_request *request, const dc_selection *selection,
                           const dc_kernel_info *kernel, dc_error *error) {
    static const dc_settings no_options;
    static const dc_arrays no_arrays;
    const char *subject = subject_words(&plan->pool, request);
    dc_point point = {dc_pool_new(&plan->pool, sizeof *point.batch)};
    dc_case *c;
    DC_TRY(dc_items_add(&plan->pool, &plan->batches, subject ? point.batch : NULL, error));
    dc_source *source = &point.batch->source;
    *source = (dc_source){.recipe = {.name = "", .seed = plan->seed},
                          .arrays = &no_arrays,
                          .label = request->standard_input ? request->standard_input : "",
                          .hash = dc_hash_text((dc_hash){0}, subject)};
    DC_TRY(dc_operation_find(kernel->op, &source->op, error));
    DC_TRY(dc_plan_case(plan, selection, kernel, &point, &no_options, &c, error));
    if (selection->regimen.device == DC_REAL_GPU)
        c->site = (dc_site){.device = "gpu", .model_count = 1, .models = {plan->gpu.name}};
    DC_TRY(cross(&request->flags.regimen, c, error));
    c->rerun = rerun_words(plan, request, c, subject);
    return c->rerun ? DC_OK : DC_NO_MEMORY(error);
}

static dc_status check_files(const dc_request *request, const dc_watches *watches,
                             dc_error *error) {
    const char *const ours[] = {request->db, request->junit};
    for (int i = 0; i < DC_COUNT(ours); i++) {
        struct stat facts[2];
        if (ours[i] && dc_watches_find(watches, ours[i]))
            return DC_BAD(error, "cannot watch %s, which detcheck itself writes", ours[i]);
        if (ours[i] && request->standard_input && stat(ours[i], &facts[0]) == 0 &&
            stat(request->standard_input, &facts[1]) == 0 && facts[0].st_dev == facts[1].st_dev &&
            facts[0].st_ino == facts[1].st_ino)
            return DC_BAD(error, "will not write over %s, which is the program's input", ours[i]);
    }
    return DC_OK;
}

dc_status dc_plan_program(const dc_request *request, dc_plan *plan, dc_program *program,
                          dc_error *error) {
    *plan = (dc_plan){.registry = &dc_registered,
                      .seed = request->has_seed ? request->seed : DC_DEFAULT_SEED};
    dc_selection selection = request->flags;
    dc_kernel_info *kernel = dc_pool_new(&plan->pool, sizeof *kernel);
    if (!kernel)
        return DC_NO_MEMORY(error);
    DC_TRY(dc_describe_program(&plan->pool, request, kernel, error));
    DC_TRY(choose_regimen(plan, request, &selection.regimen, error));
    DC_TRY(plan_case(plan, request, &selection, kernel, error));
    DC_TRY(dc_program_open(program, request, selection.regimen.device == DC_SIMULATED_GPU, error));
    return check_files(request, &program->watches, error);
}

dc_status dc_exec(const dc_request *request, dc_outcome **outcome, dc_error *error) {
    dc_caller caller = dc_enter();
    dc_plan plan;
    dc_program program = {0};
    *outcome = NULL;
    dc_status status = dc_plan_program(request, &plan, &program, error);
    if (status == DC_OK)
        status = dc_carry_out(request, &plan, "exec", NULL, &program.executor, outcome, error);
    if (program.executor.close)
        program.executor.close(&program.executor);
    dc_plan_free(&plan);
    return dc_leave(&caller, status);
}
