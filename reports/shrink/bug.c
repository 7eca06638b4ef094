/* The bug report. Every figure in it is from the last check of the shrunk case. */
#include "reports/escape.h"
#include "reports/sheets/markup.h"
#include "reports/shrink/parts.h"

/* A kernel's own words may be among the judge's. */
static void add_quote(dc_text *text, const char *words, const char *more) {
    dc_text lines = {0};
    dc_text_add_line(&lines, "%s", words);
    if (*more)
        dc_text_add_line(&lines, "seen in %s", more);
    dc_md_block(text, dc_text_get(&lines));
    dc_text_free_part(&lines, text);
}

static void add_settings(dc_text *text, const char *lead, const dc_settings *settings) {
    dc_text list = {0};
    dc_settings_write(settings, &list);
    if (settings->count) {
        dc_text_add(text, "- %s: ", lead);
        dc_md_code(text, dc_text_get(&list));
        dc_text_add(text, "\n");
    }
    dc_text_free_part(&list, text);
}

static void add_nan_policy(const dc_sample *sample, dc_text *text) {
    bool propagate = sample->c.contract.nan == DC_NAN_PROPAGATE;
    dc_text_add(text,
                "The kernel may either propagate NaN or ignore it, but does both. Here it %s a "
                "NaN. On the same values in another order, `np.roll(values, %" PRId64
                ")`, it %s it. This report takes the second to be meant.\n\n",
                propagate ? "ignores" : "propagates", sample->rotation,
                propagate ? "propagates" : "ignores");
}

static void add_summary(const dc_shrinking *found, dc_text *text) {
    const dc_sample *sample = found->sample;
    const dc_finding *finding = dc_shown_finding(found);
    const dc_problem *problem = dc_sample_problem(sample);
    dc_text_add(text, "# ");
    dc_md_code(text, sample->c.kernel->name);
    dc_text_add(text, " %s on %s\n\n## What is wrong\n\nOn the input below, ",
                dc_fault_words(found), dc_size_words(problem).text);
    dc_md_code(text, sample->c.kernel->name);
    dc_text_add(text, " %s%s:\n", found->derived ? "and on others made from it, " : "",

                dc_fault_words(found));
    add_quote(text, dc_fault_detail(found), finding ? finding->seen_in : "");
    if (found->nan_pinned)
        add_nan_policy(sample, text);
    if (found->required)
        dc_text_add(text, "The kernel was not held to this when it was found, so this is a bug "
                          "only if its users may rely on it.\n\n");
    if (problem->op->opaque)
        dc_text_add(text, "The input was made smaller without knowing what the kernel demands of "
                          "it, so first make sure that it is legal.\n\n");
    dc_text_add(text, "## Input\n\n");
    if (!problem->op->opaque)
        dc_text_add(text, "- Operation: `%s`, which %s\n", problem->op->name, problem->op->summary);
    if (dc_takes_reduction(problem->op))
        dc_text_add(text, "- Reduction: %s\n", dc_reduce_names[problem->reduce]);
    add_settings(text, "Parameters", &problem->params);
    add_settings(text, "Options of the kernel", sample->c.options);
    if (sample->c.regimen.workers[0] || strcmp(sample->c.site.device, "sim") == 0) {
        dc_text_add(text, "- Run on ");
        dc_add_configurations(&sample->c, text);
        dc_text_add(text, "%s\n",
                    problem->op->collective
                        ? ". A PE is one process or rank, and has one row of `values`"
                        : "");
    }
    dc_text_add(text, "\n");
    dc_add_input_tables(problem, text);
}

static void add_controls(const dc_shrinking *found, dc_text *text) {
    const dc_finding *controls = &found->controls;
    const dc_witness *witness = &controls->witness;
    if (!controls->violated && !controls->held)
        return;
    dc_text_add(text, "## Controls\n\nA control is the same call with the values replaced by small "
                      "integers, whose result no order of the operations can change. ");
    if (!controls->violated) {
        dc_text_add(text, "The kernel made no mistake there: %s.\n\n", controls->detail);
        return;
    }
    dc_text_add(text, "The kernel got one wrong, which rounding cannot explain");
    if (witness->output)
        dc_text_add(text, ": `%s[%" PRId64 "]` was %s in place of %s", witness->output,
                    witness->index, dc_value_text(witness->dtype, witness->bits).text,
                    dc_value_text(witness->dtype, witness->exact_bits).text);
    dc_text_add(text, ".\n\n");
}

static void add_cause(const dc_shrinking *found, dc_text *text) {
    const dc_result *result = &found->sample->result;
    const dc_diagnosis *diagnosis = &result->diagnosis;
    if (found->fault == DC_FAULT_DEATH)
        return;
    dc_text_add(text, "## Cause\n\n");
    if (diagnosis->cause == DC_CAUSE_UNKNOWN)
        dc_text_add(text, "No known cause fits%s\n", *diagnosis->evidence ? ":" : ".");
    else
        dc_text_add(text, "The outputs point to `%s`%s\n", dc_cause_names[diagnosis->cause],
                    *diagnosis->evidence ? ":" : ".");
    if (*diagnosis->evidence)
        add_quote(text, diagnosis->evidence, "");
    else
        dc_text_add(text, "\n");
    if (found->cause != diagnosis->cause && found->cause == DC_CAUSE_UNKNOWN)
        dc_text_add(text, "On the larger input that this one comes from, no known cause fitted, so "
                          "this may be only a symptom.\n\n");
    else if (found->cause != diagnosis->cause)
        dc_text_add(text, "On the larger input that this one comes from, they pointed to `%s`.\n\n",
                    dc_cause_names[found->cause]);
}

static void add_fact(dc_text *text, const char *name, const char *value) {
    if (!value || !*value)
        return;
    dc_text_add(text, "| %s ", name);
    dc_md_cell(text, value);
    dc_text_add(text, "|\n");
}

static void add_environment(const dc_shrunk *shrunk, dc_text *text) {
    static const char *const names[][2] = {{"gpu", "GPU"},
                                           {"cuda_driver", "CUDA driver"},
                                           {"cuda_runtime", "CUDA runtime"},
                                           {"mpi_tuning", "Variables"},
                                           {"cpu", "CPU"},
                                           {"cores", "Cores"},
                                           {"system", "System"},
                                           {"glibc", "glibc"},
                                           {"detcheck", "detcheck"}};
    const dc_sample *sample = shrunk->found->sample;
    const dc_site *site = &sample->c.site;
    dc_text_add(text, "## Environment\n\n");
    if (strcmp(site->device, "sim") == 0)
        dc_text_add(text,
                    "**The GPU was simulated** (%s): the kernel's PTX ran on a CPU, with its "
                    "warps in a random order. This input has not been run on hardware.\n\n",
                    dc_site_models(site).text);
    dc_text_add(text, "| | |\n|---|---|\n");
    add_fact(text, "Version of the kernel", sample->c.kernel->version);
    add_fact(text, "Library",
             *sample->result.launch.version ? sample->result.launch.version : site->job.library);
    add_fact(text, "Launcher", site->job.launcher);
    for (int i = 0; i < DC_COUNT(names); i++)
        for (int j = 0; j < shrunk->environment.count; j++) {
            const dc_fact *fact = shrunk->environment.at[j];
            if (strcmp(fact->name, names[i][0]) == 0)
                add_fact(text, names[i][1], fact->value);
        }
    dc_text_add(text, "\n");
}

static void add_reproduction(const dc_shrunk *shrunk, dc_text *text) {
    const dc_shrinking *found = shrunk->found;
    const dc_problem *problem = dc_sample_problem(found->sample);
    dc_text_add(text, "## How to reproduce\n\n");
    if (dc_fits_inline(problem)) {
        dc_text_add(text, "This writes the input, bit for bit:\n\n");
        dc_add_numpy_lines(problem, text);
    } else {
        dc_text_add(text, "The input is in the `.npy` files that go with this report.\n\n");
    }
    dc_text_add(text, "Call the kernel on it in any way, or with detcheck, which runs a kernel "
                      "many times and compares its outputs with exact arithmetic. ");
    if (shrunk->suite) {
        dc_text_add(text, "Put this `detcheck.yaml` beside the arrays:\n");
        dc_md_block(text, shrunk->suite);
    }
    if (shrunk->command) {
        dc_text_add(text, "%s reports `%s` and exits with 1:\n",
                    shrunk->suite ? "In that folder, this command"
                                  : "With the arrays' paths, this command",
                    dc_fault_name(found));
        add_quote(text, shrunk->command, "");
    } else {
        dc_text_add(text, "No command line can name this function, so give the arrays to the "
                          "program that checked it.\n\n");
    }
    if (found->misses)
        dc_text_add(text, "Run it again if it passes: the fault stayed away in %d of %d tries.\n\n",
                    found->misses, found->tries);
    dc_text_add(text, "`detcheck shrink` made this input from one of %s. %s\n",
                dc_size_words(shrunk->before).text,
                found->finished ? "Nothing that it tried made it smaller still."
                                : "Its time ran out, so a smaller one may fail too.");
}

void dc_add_bug_report(const dc_shrunk *shrunk, dc_text *text) {
    add_summary(shrunk->found, text);
    dc_text_add(text, "## Expected and observed\n\n");
    dc_add_outputs(shrunk->found, text);
    dc_add_census(shrunk->found->sample, text);
    add_controls(shrunk->found, text);
    add_cause(shrunk->found, text);
    add_environment(shrunk, text);
    add_reproduction(shrunk, text);
}
