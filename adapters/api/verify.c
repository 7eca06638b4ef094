/* dc_verify: one case, whose repetitions are files. */
#include "adapters/api/api.h"
#include "adapters/files/recorded.h"

static dc_status open_outputs(const dc_request *request, const dc_source *source,
                              dc_executor **recorded, dc_error *error) {
    dc_subject subject;
    dc_status status = dc_source_make(source, 0, &subject, NULL, error);
    if (status == DC_OK)
        status = dc_recorded_open(&subject.problem, &request->outputs, recorded, error);
    dc_subject_free(&subject);
    return status;
}

static dc_status verify(const dc_request *request, dc_plan *plan, dc_executor **recorded,
                        dc_outcome **outcome, dc_error *error) {
    static const dc_settings no_options;
    dc_selection selection = request->flags;
    dc_point point = {0};
    dc_case *c;
    DC_TRY(dc_plan_single(plan, &selection, &point.batch, error));
    if (!request->outputs.count)
        return DC_BAD(error, "there is nothing to verify: add --output FILE for each repetition");
    DC_TRY(open_outputs(request, &point.batch->source, recorded, error));

    dc_kernel_info kernel = {0};
    if (request->name && strlen(request->name) >= sizeof kernel.name)
        return DC_BAD(error, "a name has at most %zu bytes", sizeof kernel.name - 1);
    dc_print(kernel.name, sizeof kernel.name, "%s", request->name ? request->name : "recorded");
    selection.regimen =
        (dc_regimen){.reps = request->outputs.count, .configurations = 1, .workers = {1}};
    DC_TRY(dc_plan_case(plan, &selection, &kernel, &point, &no_options, &c, error));
    return dc_carry_out(request, plan, "verify", NULL, *recorded, outcome, error);
}

dc_status dc_verify(const dc_request *request, dc_outcome **outcome, dc_error *error) {
    dc_caller caller = dc_enter();
    dc_plan plan = {.registry = &dc_registered,
                    .seed = request->has_seed ? request->seed : DC_DEFAULT_SEED};
    dc_executor *recorded = NULL;
    *outcome = NULL;
    dc_status status = verify(request, &plan, &recorded, outcome, error);
    if (recorded)
        recorded->close(recorded);
    dc_plan_free(&plan);
    return dc_leave(&caller, status);
}
