/* dc_verify_folder: plans a kit's cases, and reads all of its files before the store is opened. */
#include "adapters/api/api.h"
#include "adapters/files/replace.h"
#include "adapters/kit/manifest.h"
#include "adapters/kit/player.h"

#include <inttypes.h>

typedef struct job {
    const dc_request *request;
    dc_plan plan;
    dc_kit kit;
    dc_kernel_info kernel;
    const char *rerun;
    bool partition_fits;
    dc_error misfit;
} job;

static dc_status check_request(const dc_request *request, const dc_kit *kit, dc_error *error) {
    const dc_selection *flags = &request->flags;
    if (flags->arrays.count || flags->inputs.count || flags->params.count || request->outputs.count)
        return DC_BAD(error, "the folder holds its inputs, parameters and outputs, so --array, "
                             "--param and --output do not go with it");
    if (request->snapshots.count)
        return DC_BAD(error, "in a folder, a snapshot is a file among the outputs: "
                             "01-input.step5.npy is that call's field after step 5");
    if (flags->ops.count && !dc_words_match(&flags->ops, kit->op->name))
        return DC_BAD(error, "%s was generated for %s", kit->folder, kit->op->name);
    if (request->has_seed && request->seed != kit->seed)
        return DC_BAD(error, "%s was generated with the seed 0x%" PRIx64, kit->folder, kit->seed);
    if (request->partition && !kit->op->on_grid)
        return DC_BAD(error, "--partition is for stencil and wave");
    return DC_OK;
}

static dc_status spare(const job *j, const char *path, dc_error *error) {
    const char *junit = j->request->junit;
    return junit && path && dc_same_file(junit, path)
               ? DC_BAD(error, "will not write over %s, which this command also uses", junit)
               : DC_OK;
}

static dc_status read_output(job *j, const dc_problem *problem, const dc_kit_output *output,
                             dc_arrays *arrays, dc_error *error) {
    for (int i = 0; i < DC_COUNT(output->paths); i++)
        DC_TRY(spare(j, output->paths[i], error));
    return dc_kit_read_output(problem, output, &j->request->flags, arrays, error);
}

static dc_status check_outputs(job *j, const dc_kit_call *call, const dc_problem *problem,
                               dc_error *error) {
    int members = 0;
    for (int i = 0; i < call->file_count; i++)
        DC_TRY(spare(j, dc_kit_path(&j->kit, call->files[i].path), error));
    for (int i = 0; i < call->outputs.count; i++) {
        const dc_kit_output *output = call->outputs.at[i];
        dc_arrays arrays = {0};
        dc_status status = read_output(j, problem, output, &arrays, error);
        /* They would count as different patterns. */
        if (status == DC_OK && i > 0 && arrays.count != members)
            status = DC_BAD(error, "%s and %s do not come with the same outputs: only one has '%s'",
                            ((dc_kit_output *)call->outputs.at[0])->paths[0], output->paths[0],
                            problem->outputs.items[1].name);
        members = arrays.count;
        dc_arrays_free(&arrays);
        DC_TRY(status);
    }
    return DC_OK;
}

static dc_status add_course(job *j, const dc_kit_call *input, const dc_problem *problem, dc_case *c,
                            dc_error *error) {
    dc_pool *pool = &j->plan.pool;
    const char *partition = j->request->partition;
    for (int i = 0; i < input->snapshots.count; i++) {
        const dc_kit_output *files = input->snapshots.at[i];
        if (files->number < 1 || files->number >= problem->grid.steps)
            return DC_BAD(error,
                          "%s has a snapshot of step %" PRId64 ", which is not on the way from "
                          "step 0 to its output, step %" PRId64,
                          input->name, files->number, problem->grid.steps);
        dc_snapshot *snapshot = dc_pool_copy(pool, &(dc_snapshot){files->number}, sizeof *snapshot);
        DC_TRY(dc_items_add(pool, &c->snapshots, snapshot, error));
        DC_TRY(dc_items_add(pool, &j->plan.loaded, &snapshot->fields, error));
        DC_TRY(read_output(j, problem, files, &snapshot->fields, error));
    }
    /* A kit's grids differ in rank and size, so one partition may not fit them all. */
    if (partition && dc_region_seams(&problem->grid, NULL, 0, partition, NULL, &j->misfit) == DC_OK)
        c->partition = partition;
    j->partition_fits |= c->partition != NULL;
    return DC_OK;
}

static dc_status check_calls(job *j, const dc_kit_case *from, dc_case *c, dc_error *error) {
    for (int i = 0; i < from->calls.count; i++) {
        const dc_kit_call *call = from->calls.at[i];
        dc_subject subject;
        dc_status status = dc_kit_load(&j->kit, from, call, &subject, error);
        if (status == DC_OK)
            status = check_outputs(j, call, &subject.problem, error);
        if (status == DC_OK && i == 0)
            status = add_course(j, call, &subject.problem, c, error);
        dc_subject_free(&subject);
        DC_TRY(status);
    }
    return DC_OK;
}

/* The case is judged on what its source makes, so that it has the id and the traits that it would
 * have in any other run. That must be what the hardware got. */
static dc_status check_source(const dc_source *source, const dc_kit_call *input, dc_error *error) {
    dc_subject made;
    dc_status status = dc_source_make(source, 0, &made, NULL, error);
    const dc_settings *params = &made.problem.params;
    bool same = made.problem.inputs.count == input->file_count &&
                params->used == input->params.used &&
                memcmp(params->text, input->params.text, (size_t)params->used) == 0;
    for (int i = 0; status == DC_OK && same && i < input->file_count; i++) {
        const dc_array *array = dc_arrays_find(&made.problem.inputs, input->files[i].array);
        same = array && strcmp(dc_kit_hash(array).text, input->files[i].hash.text) == 0;
    }
    dc_subject_free(&made);
    if (status == DC_OK && !same)
        return DC_BAD(error,
                      "%s is not what this detcheck makes of %s; use the version that "
                      "generated it",
                      input->name, source->label);
    return status;
}

static dc_status select_case(job *j, const dc_kit_case *from, dc_selection *selection,
                             dc_error *error) {
    dc_pool *pool = &j->plan.pool;
    const dc_kit_call *input = from->calls.at[0];
    *selection = (dc_selection){
        .dtypes = DC_BIT(from->dtype),
        .reductions = DC_BIT(from->reduce),
        .clauses = dc_clauses_over(j->kit.clauses, &j->request->flags.clauses),
    };
    for (int i = 0; i < from->params.count; i++)
        DC_TRY(dc_words_add(pool, &selection->params, dc_settings_name(&from->params, i),
                            dc_settings_value(&from->params, i), NULL, error));
    if (from->generated)
        return dc_words_add(pool, &selection->inputs, NULL, from->input, NULL, error);
    /* Planning reads the files without asking where they lie, or whether they have changed. */
    dc_subject subject;
    dc_status status = dc_kit_load(&j->kit, from, input, &subject, error);
    dc_subject_free(&subject);
    for (int i = 0; status == DC_OK && i < input->file_count; i++) {
        const char *path = dc_kit_path(&j->kit, input->files[i].path);
        status =
            path ? dc_words_add(pool, &selection->arrays, input->files[i].array, path, NULL, error)
                 : DC_NO_MEMORY(error);
    }
    return status;
}

static dc_status plan_case(job *j, dc_kit_case *from, dc_error *error) {
    static const dc_settings no_options;
    const dc_kit_call *input = from->calls.at[0];
    int planned = j->plan.cases.count;
    dc_selection selection;
    dc_items points = {0};
    bool used = false;
    dc_case *c;
    DC_TRY(select_case(j, from, &selection, error));
    DC_TRY(dc_plan_points(&j->plan, &selection, j->kit.op, selection.dtypes, selection.reductions,
                          &points, &used, error));
    if (points.count != 1)
        return DC_BAD(error, "%s: '%s' is not one input of %s", input->name, from->input,
                      j->kit.op->name);
    const dc_point *point = points.at[0];
    point->batch->source.label = from->input;
    DC_TRY(check_source(&point->batch->source, input, error));
    selection.regimen = (dc_regimen){.reps = input->outputs.count ? input->outputs.count : 1,
                                     .configurations = 1,
                                     .workers = {1}};
    DC_TRY(dc_plan_case(&j->plan, &selection, &j->kernel, point, &no_options, &c, error));
    if (j->plan.cases.count == planned)
        return DC_BAD(error, "%s repeats an earlier case", input->name);
    from->planned = c;
    c->rerun = j->rerun;
    return check_calls(j, from, c, error);
}

static dc_status plan_kit(job *j, dc_error *error) {
    const dc_request *request = j->request;
    const dc_selection *flags = &request->flags;
    DC_TRY(dc_manifest_read(&j->kit, error));
    DC_TRY(check_request(request, &j->kit, error));
    DC_TRY(spare(j, dc_kit_path(&j->kit, DC_KIT_MANIFEST), error));
    j->rerun = dc_pool_print(&j->plan.pool, "verify%s", dc_text_get(&request->words));
    if (!j->rerun)
        return DC_NO_MEMORY(error);
    dc_print(j->kernel.name, sizeof j->kernel.name, "%s",
             request->name ? request->name : "recorded");
    j->plan.seed = j->kit.seed;
    DC_TRY(dc_kit_find_outputs(&j->kit, error));
    for (int i = 0; i < j->kit.cases.count; i++) {
        dc_kit_case *c = j->kit.cases.at[i];
        if ((!flags->dtypes || flags->dtypes & DC_BIT(c->dtype)) &&
            (!flags->reductions || flags->reductions & DC_BIT(c->reduce)))
            DC_TRY(plan_case(j, c, error));
    }
    if (!j->plan.cases.count)
        return DC_BAD(error, "%s has no case that --dtype and --reduce select", j->kit.folder);
    return !request->partition || j->partition_fits ? DC_OK
                                                    : DC_BAD(error, "%s", j->misfit.message);
}

dc_status dc_verify_folder(const dc_request *request, dc_outcome **outcome, dc_error *error) {
    job j = {.request = request,
             .plan = {.registry = dc_registry_for(request)},
             .kernel = {.form = DC_FORM_RECORDED}};
    j.kit = (dc_kit){.pool = &j.plan.pool, .folder = request->folder};
    dc_player player = dc_player_start(&j.kit, &request->flags);
    dc_status status = plan_kit(&j, error);
    if (status == DC_OK)
        status = dc_carry_out(request, &j.plan, "verify", NULL, &player.executor, outcome, error);
    player.executor.close(&player.executor);
    dc_plan_free(&j.plan);
    return status;
}
