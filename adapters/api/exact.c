/* dc_write_exact: the oracle's answer as a file. */
#include "adapters/api/api.h"
#include "adapters/files/files.h"
#include "verifier/fields/answers.h"

#include <inttypes.h>

static dc_status collect_answers(const dc_subject *subject, dc_nan_policy nan, dc_arrays *answers,
                                 dc_error *error) {
    const dc_problem *problem = &subject->problem;
    for (int64_t i = 0; subject->exact && i < problem->groups.count; i++)
        if (subject->exact[i].flags & DC_UNDECIDED)
            return DC_CANNOT(error, "the oracle could not decide how out[%" PRId64 "] rounds", i);
    for (int o = 0; o < problem->outputs.count; o++) {
        dc_array like = problem->outputs.items[o];
        const dc_array *answer;
        if (strcmp(like.name, "unique_keys") == 0)
            like.dtype = problem->key_dtype;
        DC_TRY(dc_arrays_make(answers, &like, &answer, error));
        if (problem->op->on_grid)
            DC_TRY(dc_grid_answers(subject, answer, error));
        for (int64_t i = 0; subject->exact && i < answer->count; i++)
            dc_put(answer, i, dc_subject_answer(subject, like.name, i, nan));
    }
    return DC_OK;
}

static dc_status write_exact(const dc_request *request, dc_plan *plan, dc_subject *subject,
                             dc_arrays *answers, dc_error *error) {
    dc_batch *batch;
    DC_TRY(dc_plan_single(plan, &request->flags, &batch, error));
    if (!request->out)
        return DC_BAD(error, "name the file to write: add --out FILE");
    DC_TRY(dc_check_destination(request, plan, request->out, error));
    DC_TRY(dc_source_make(&batch->source, 0, subject, NULL, error));
    DC_TRY(dc_subject_solve(subject, plan->registry->oracle, error));
    DC_TRY(collect_answers(subject, request->flags.clauses.nan, answers, error));
    return dc_write_arrays(request->out, answers, error);
}

dc_status dc_write_exact(const dc_request *request, dc_error *error) {
    dc_caller caller = dc_enter();
    dc_plan plan = {.registry = &dc_registered};
    dc_subject subject = {0};
    dc_arrays answers = {0};
    dc_status status = write_exact(request, &plan, &subject, &answers, error);
    dc_arrays_free(&answers);
    dc_subject_free(&subject);
    dc_plan_free(&plan);
    return dc_leave(&caller, status);
}
