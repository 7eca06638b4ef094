#include "verifier/shrink/sample.h"

#include "verifier/suite/plan.h"

dc_draft dc_draft_of(const dc_case *c, const dc_problem *problem) {
    return (dc_draft){*c, problem->params, dc_arrays_borrow(&problem->inputs)};
}

int64_t dc_problem_elements(const dc_problem *problem) {
    int64_t count = 0;
    for (int i = 0; i < problem->inputs.count; i++)
        count += problem->inputs.items[i].count;
    return count;
}

/* As a plan does: each worker count once, and a configuration for every model. */
static dc_status configure(dc_case *c, dc_error *error) {
    dc_regimen given = c->regimen;
    dc_regimen *regimen = &c->regimen;
    regimen->configurations = 0;
    for (int i = 0; i < given.configurations; i++)
        DC_TRY(dc_regimen_add_workers(regimen, c->source->pes ? c->source->pes : given.workers[i],
                                      error));
    for (int i = 0; regimen->configurations < c->site.model_count; i++)
        regimen->workers[regimen->configurations++] = regimen->workers[i];
    return DC_OK;
}

static dc_status check_rows(const dc_sample *sample, dc_error *error) {
    dc_row_layout layout = {0};
    dc_status status = sample->c.batching.count ? dc_find_rows(dc_sample_problem(sample),
                                                               &sample->c.batching, &layout, error)
                                                : DC_OK;
    free(layout.starts);
    return status;
}

static dc_status fill(dc_sample *sample, const dc_draft *draft, dc_error *error) {
    const dc_source *model = draft->c.source;
    dc_source *source = &sample->source;
    dc_problem *problem = &sample->input.subject.problem;
    *problem = (dc_problem){.op = model->op,
                            .dtype = model->recipe.dtype,
                            .reduce = model->recipe.reduce,
                            .params = draft->params};
    DC_TRY(dc_arrays_copy(&problem->inputs, &draft->inputs, error));
    DC_TRY(dc_problem_prepare(problem, NULL, error));
    sample->input.made = true;
    const char *unhandled = dc_problem_unhandled(problem, draft->c.kernel->handles);
    if (unhandled)
        return DC_BAD(error, "the kernel does not take '%s'", unhandled);

    *source = (dc_source){.op = model->op,
                          .recipe = {.op = model->recipe.op,
                                     .dtype = problem->dtype,
                                     .reduce = problem->reduce,
                                     .seed = model->recipe.seed,
                                     .params = problem->params},
                          .arrays = &problem->inputs,
                          .label = "the shrunk input"};
    DC_TRY(dc_operation_check_params(source->op, &source->recipe.params, error));
    dc_source_describe(source, problem);
    sample->c = draft->c;
    sample->c.source = source;
    dc_case_identify(&sample->c);
    DC_TRY(configure(&sample->c, error));
    return check_rows(sample, error);
}

dc_status dc_sample_make(const dc_draft *draft, dc_sample **sample, dc_error *error) {
    *sample = calloc(1, sizeof **sample);
    dc_status status = *sample ? fill(*sample, draft, error) : DC_NO_MEMORY(error);
    if (status != DC_OK) {
        dc_sample_free(*sample);
        *sample = NULL;
    }
    return status;
}

void dc_sample_free(dc_sample *sample) {
    if (!sample)
        return;
    dc_result_free(&sample->result);
    dc_pool_free(&sample->names);
    dc_held_input_free(&sample->input);
    free(sample);
}
