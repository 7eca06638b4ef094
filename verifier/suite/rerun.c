#include "verifier/suite/rerun.h"

#include <inttypes.h>

static void add_option(dc_text *command, const char *option, const char *name, const char *value) {
    dc_text word = {0};
    dc_text_add(&word, "%s%s%s", name ? name : "", name ? "=" : "", value);
    dc_text_add(command, " --%s", option);
    dc_text_add_word(command, dc_text_get(&word));
    dc_text_free_part(&word, command);
}

static void add_settings(dc_text *command, const char *option, const dc_settings *settings) {
    for (int i = 0; i < settings->count; i++)
        add_option(command, option, dc_settings_name(settings, i), dc_settings_value(settings, i));
}

static void add_checks(dc_text *command, const char *option, uint32_t checks) {
    char list[128] = "";
    for (int check = 0; check < DC_CHECKS; check++)
        if (checks & DC_BIT(check))
            dc_append(list, sizeof list, ",", "%s", dc_check_names[check]);
    if (checks)
        add_option(command, option, NULL, list);
}

/* Only where it departs from the kernel's own. */
static void add_contract(dc_text *command, const dc_case *c) {
    const dc_contract *contract = &c->contract;
    dc_clauses clauses = dc_kernel_clauses(c->kernel, c->source->op);
    dc_contract own = dc_contract_for(&clauses, c->source->recipe.dtype);
    own.required |= c->batching.count ? DC_BIT(DC_CHECK_INVARIANT) : 0;
    add_checks(command, "require", contract->required & ~own.required);
    add_checks(command, "allow", own.required & ~contract->required);
    if (contract->accumulator != own.accumulator)
        add_option(command, "accumulate", NULL, dc_dtype_names[contract->accumulator]);
    if (contract->nan != own.nan)
        add_option(command, "nan", NULL, dc_nan_policy_names[contract->nan]);
    if (contract->max_ulp != own.max_ulp)
        add_option(command, "max-ulp", NULL,
                   dc_value_text(DC_F64, dc_encode(DC_F64, contract->max_ulp)).text);
}

static void add_regimen(dc_text *command, const dc_case *c) {
    const dc_regimen *regimen = &c->regimen;
    dc_text_add(command, " --seed 0x%" PRIx64 " --reps %" PRId64, c->source->recipe.seed,
                regimen->reps);
    for (int i = 0; i < regimen->configurations && regimen->workers[i]; i++)
        dc_text_add(command, "%s%d", i ? "," : " --workers ", regimen->workers[i]);
    if (c->site.model_count)
        add_option(command, "device", NULL, c->site.device);
    if (strcmp(c->site.device, "sim") == 0 && c->site.model_count)
        add_option(command, "gpu", NULL, dc_site_models(&c->site).text);
    if (c->site.job.program && c->kernel->shipped)
        add_option(command, "library", NULL, c->site.job.library);
    if (c->site.job.program && regimen->launcher)
        add_option(command, "launcher", NULL, regimen->launcher);
    if (c->site.job.program && regimen->scratch)
        add_option(command, "scratch", NULL, regimen->scratch);
    if (c->site.job.program && regimen->launches > 1)
        dc_text_add(command, " --launches %d", regimen->launches);
    if (regimen->schedule != DC_BOTH)
        add_option(command, "schedule", NULL, dc_schedule_names[regimen->schedule]);
    if (regimen->timeout != DC_DEFAULT_TIMEOUT)
        dc_text_add(command, " --timeout %gs", regimen->timeout);
}

static void add_kernel(dc_text *command, const dc_request *request, const dc_case *c) {
    const dc_kernel_info *kernel = c->kernel;
    if (kernel->function && *kernel->function->rerun)
        dc_text_add(command, " %s", kernel->function->rerun);
    else
        dc_text_add_word(command, request->program);
    if (kernel->form == DC_FORM_RECORDED) {
        dc_text_add(command, " verify %s", c->source->op->name);
        if (request->name)
            add_option(command, "name", NULL, request->name);
        return;
    }
    if (!kernel->function || !*kernel->function->rerun)
        dc_text_add(command, " run");
    if (kernel->plugin && !kernel->shipped)
        add_option(command, "plugin", NULL, kernel->plugin);
    if (!kernel->plugin)
        add_option(command, "op", NULL, kernel->op);
    add_option(command, kernel->plugin ? "kernel" : "name", NULL, kernel->name);
}

static void add_source(dc_text *command, const dc_case *c) {
    const dc_source *source = c->source;
    add_option(command, "dtype", NULL, dc_dtype_names[source->recipe.dtype]);
    if (dc_takes_reduction(source->op))
        add_option(command, "reduce", NULL, dc_reduce_names[source->recipe.reduce]);
    if (source->generator)
        add_option(command, "input", NULL, source->label);
    for (const char *const *origin = source->origins; origin && *origin; origin += 2)
        add_option(command, "array", origin[0], origin[1]);
    dc_text_add(command, "%s", source->layout ? source->layout : "");
    add_settings(command, "param", &source->recipe.params);
    for (int i = 0; i < c->batching.count; i++)
        dc_text_add(command, " --batch %s:%d", c->batching.along[i].array,
                    c->batching.along[i].axis);
}

static void add_recorded(dc_text *command, const dc_request *request, const dc_case *c) {
    for (int i = 0; i < request->outputs.count; i++)
        add_option(command, "output", NULL, ((dc_word *)request->outputs.at[i])->text);
    for (int i = 0; i < c->snapshots.count; i++)
        add_option(command, "snapshot", NULL, ((dc_word *)request->snapshots.at[i])->text);
    if (c->partition)
        add_option(command, "partition", NULL, c->partition);
}

void dc_rerun_command(const dc_request *request, const dc_case *c, dc_text *command) {
    const dc_kernel_info *kernel = c->kernel;
    if (c->rerun) {
        dc_text_add_word(command, request->program);
        dc_text_add(command, "%s%s", *c->rerun == ' ' ? "" : " ", c->rerun);
        return;
    }
    add_kernel(command, request, c);
    add_source(command, c);
    add_settings(command, "option", c->options);
    add_contract(command, c);
    if (request->only_mpfr)
        add_option(command, "oracle", NULL, "mpfr");
    if (kernel->form == DC_FORM_RECORDED)
        add_recorded(command, request, c);
    else
        add_regimen(command, c);
    if (kernel->command)
        dc_text_add(command, kernel->directory ? " -- env -C" : " --");
    if (kernel->directory)
        dc_text_add_word(command, kernel->directory);
    for (const char *const *word = kernel->command; word && *word; word++)
        dc_text_add_word(command, *word);
}
