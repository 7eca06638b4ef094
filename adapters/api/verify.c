/* dc_verify: one case, whose repetitions are files. */
#include "adapters/api/api.h"
#include "adapters/files/recorded.h"
#include "adapters/kit/kit.h"

#include <inttypes.h>

static dc_status add_snapshot(dc_plan *plan, const dc_problem *problem, const dc_word *given,
                              dc_reading *reading, dc_items *snapshots, dc_error *error) {
    const char *word = given->text;
    const char *file = strchr(word, '=');
    if (!file || !file[1])
        return DC_BAD(error, "'%s' must read STEP=FILE", word);
    dc_snapshot *snapshot = dc_pool_new(&plan->pool, sizeof *snapshot);
    const char *step = dc_pool_print(&plan->pool, "%.*s", (int)(file - word), word);
    if (!snapshot || !step)
        return DC_NO_MEMORY(error);
    DC_TRY(dc_parse_int("the step", step, 0, INT64_MAX, &snapshot->step, error));
    if (snapshot->step < 1 || snapshot->step >= problem->grid.steps)
        return DC_BAD(
            error,
            "step %s is not on the way: the input is step 0, and --output is step %" PRId64
            ", as --param steps says",
            step, problem->grid.steps);
    DC_TRY(dc_items_add(&plan->pool, snapshots, snapshot, error));
    for (int i = snapshots->count - 1; i > 0; i--) {
        dc_snapshot *earlier = snapshots->at[i - 1];
        if (earlier->step == snapshot->step)
            return DC_BAD(error, "step %s is given twice", step);
        if (earlier->step < snapshot->step)
            break;
        snapshots->at[i] = earlier;
        snapshots->at[i - 1] = snapshot;
    }
    DC_TRY(dc_items_add(&plan->pool, &plan->loaded, &snapshot->fields, error));
    return dc_recorded_read(problem, &(dc_word){.text = file + 1, .held = given->held}, reading,
                            &snapshot->fields, error);
}

static dc_status read_course(const dc_request *request, dc_plan *plan, const dc_problem *problem,
                             dc_reading *reading, dc_items *snapshots, dc_error *error) {
    if (!problem->op->on_grid && (request->snapshots.count || request->partition))
        return DC_BAD(error, "--snapshot and --partition are for stencil and wave");
    for (int i = 0; i < request->snapshots.count; i++) {
        const dc_word *word = request->snapshots.at[i];
        DC_TRY(dc_at("--snapshot", add_snapshot(plan, problem, word, reading, snapshots, error),
                     error));
    }
    return request->partition
               ? dc_region_seams(&problem->grid, NULL, 0, request->partition, NULL, error)
               : DC_OK;
}

static dc_status open_outputs(const dc_request *request, dc_plan *plan, const dc_source *source,
                              dc_reading *reading, dc_executor **recorded, dc_items *snapshots,
                              dc_error *error) {
    dc_subject subject;
    dc_status status = dc_source_make(source, 0, &subject, NULL, error);
    if (status == DC_OK)
        status = read_course(request, plan, &subject.problem, reading, snapshots, error);
    if (status == DC_OK)
        status = dc_recorded_open(&subject.problem, &request->outputs, reading, recorded, error);
    dc_subject_free(&subject);
    return status;
}

static dc_status verify(const dc_request *request, dc_plan *plan, dc_executor **recorded,
                        dc_outcome **outcome, dc_error *error) {
    static const dc_settings no_options;
    dc_selection selection = request->flags;
    dc_point point = {0};
    dc_items snapshots = {0};
    dc_reading reading = {.selection = &selection, .pool = &plan->pool};
    dc_case *c;
    if (selection.batching.count)
        return DC_BAD(error, "batches need a kernel to run, and recorded outputs have none");
    DC_TRY(dc_plan_single(plan, &selection, &point.batch, error));
    if (!request->outputs.count)
        return DC_BAD(error, "there is nothing to verify: add --output FILE for each repetition");
    DC_TRY(
        open_outputs(request, plan, &point.batch->source, &reading, recorded, &snapshots, error));

    dc_kernel_info kernel = {.form = DC_FORM_RECORDED};
    dc_print(kernel.name, sizeof kernel.name, "%s", request->name ? request->name : "recorded");
    selection.regimen =
        (dc_regimen){.reps = request->outputs.count, .configurations = 1, .workers = {1}};
    DC_TRY(dc_plan_case(plan, &selection, &kernel, &point, &no_options, &c, error));
    c->snapshots = snapshots;
    c->warning = *reading.warning ? reading.warning : NULL;
    c->partition = request->partition;
    return dc_carry_out(request, plan, "verify", NULL, *recorded, outcome, error);
}

dc_status dc_verify(const dc_request *request, dc_outcome **outcome, dc_error *error) {
    dc_caller caller = dc_enter();
    dc_plan plan = {.registry = dc_registry_for(request),
                    .seed = request->has_seed ? request->seed : DC_DEFAULT_SEED};
    dc_executor *recorded = NULL;
    *outcome = NULL;
    dc_status status = request->folder ? dc_verify_folder(request, outcome, error)
                                       : verify(request, &plan, &recorded, outcome, error);
    if (recorded)
        recorded->close(recorded);
    dc_plan_free(&plan);
    return dc_leave(&caller, status);
}
