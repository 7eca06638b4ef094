/* The oracle's answer without a verdict: as a file, as arrays, and as the errors of outputs. */
#include "adapters/api/api.h"
#include "adapters/files/files.h"
#include "adapters/files/recorded.h"
#include "verifier/fields/answers.h"
#include "verifier/judge/judgement.h"

#include <inttypes.h>
#include <strings.h>

static dc_status collect_answers(const dc_subject *subject, dc_nan_policy nan, dc_arrays *answers,
                                 dc_error *error) {
    const dc_problem *problem = &subject->problem;
    for (int o = 0; o < problem->outputs.count; o++) {
        dc_array like = problem->outputs.items[o];
        const dc_array *answer;
        if (strcmp(like.name, "unique_keys") == 0)
            like.dtype = problem->key_dtype;
        DC_TRY(dc_arrays_make(answers, &like, &answer, error));
        if (problem->op->on_grid)
            DC_TRY(dc_grid_answers(subject, answer, error));
        else if (o == 0 && dc_has_groups(subject))
            DC_TRY(dc_subject_answers(subject, nan, answer, error));
        else
            for (int64_t i = 0; i < answer->count; i++)
                dc_put(answer, i, dc_subject_answer(subject, like.name, i, nan));
    }
    return DC_OK;
}

/* A request's one problem, solved. */
typedef struct solution {
    dc_caller caller;
    dc_plan plan;
    dc_subject subject;
    dc_arrays arrays; /* for the function's own use */
} solution;

static dc_status solve(const dc_request *request, const char *destination, solution *s,
                       dc_error *error) {
    dc_batch *batch;
    *s = (solution){.caller = dc_enter(), .plan = {.registry = dc_registry_for(request)}};
    DC_TRY(dc_plan_single(&s->plan, &request->flags, &batch, error));
    if (batch->source.op->opaque)
        return DC_BAD(error, "custom has no oracle, and so no exact result");
    const char *suffix = destination ? strrchr(destination, '.') : NULL;
    if (destination && batch->source.op->sparse && (!suffix || strcasecmp(suffix, ".npz") != 0))
        return DC_BAD(error, "%s: a sparse matrix is three arrays, so name an .npz", destination);
    if (destination)
        DC_TRY(dc_check_destination(request, &s->plan, destination, error));
    DC_TRY(dc_source_make(&batch->source, 0, &s->subject, NULL, error));
    return dc_subject_solve(&s->subject, s->plan.registry->oracle, error);
}

static dc_status finish(solution *s, dc_status status) {
    dc_arrays_free(&s->arrays);
    dc_subject_free(&s->subject);
    dc_plan_free(&s->plan);
    return dc_leave(&s->caller, status);
}

static void hand_over(solution *s, dc_receiver receiver, void *user, const dc_array *array) {
    dc_leave(&s->caller, DC_OK);
    receiver(user, array);
    (void)dc_enter();
}

dc_status dc_write_exact(const dc_request *request, dc_error *error) {
    solution s;
    if (!request->out && request->flags.arrays.count && request->flags.ops.count)
        return DC_BAD(error, "name the file to write: add --out FILE");
    dc_status status = solve(request, request->out, &s, error);
    if (status == DC_OK)
        status = collect_answers(&s.subject, request->flags.clauses.nan, &s.arrays, error);
    return finish(&s, status == DC_OK ? dc_write_arrays(request->out, &s.arrays, error) : status);
}

dc_status dc_exact_arrays(const dc_request *request, dc_receiver receiver, void *user,
                          dc_error *error) {
    solution s;
    dc_status status = solve(request, NULL, &s, error);
    if (status == DC_OK)
        status = collect_answers(&s.subject, request->flags.clauses.nan, &s.arrays, error);
    for (int i = 0; status == DC_OK && i < s.arrays.count; i++)
        hand_over(&s, receiver, user, &s.arrays.items[i]);
    return finish(&s, status);
}

/* Leaves the errors last in `s->arrays`. */
static dc_status measure(const dc_request *request, const dc_word *output, solution *s,
                         dc_error *error) {
    const dc_problem *problem = &s->subject.problem;
    dc_contract contract = dc_contract_for(&request->flags.clauses, problem->dtype);
    dc_reading reading = {&request->flags};
    if (problem->op->sparse)
        return DC_BAD(error, "%s rounds nothing, so it has no ulp errors", problem->op->name);
    dc_arrays_free(&s->arrays);
    DC_TRY(dc_recorded_read(problem, output, &reading, &s->arrays, error));
    const dc_array *out = s->arrays.items;
    const dc_array *ulps;
    if (out->count != problem->groups.count)
        return DC_BAD(error, "the output has %" PRId64 " elements, but there are %" PRId64 " runs",
                      out->count, problem->groups.count);
    dc_array like = *out;
    like.name = "ulp";
    like.dtype = DC_F64;
    DC_TRY(dc_arrays_make(&s->arrays, &like, &ulps, error));
    for (int64_t i = 0; i < out->count; i++)
        ((double *)ulps->data)[i] = dc_witness_of(&s->subject, &contract, out, i).ulp;
    return DC_OK;
}

dc_status dc_ulp_errors(const dc_request *request, dc_receiver receiver, void *user,
                        dc_error *error) {
    solution s;
    if (!request->outputs.count)
        return DC_BAD(error, "there is no output to measure");
    dc_status status = solve(request, NULL, &s, error);
    for (int i = 0; status == DC_OK && i < request->outputs.count; i++)
        if ((status = measure(request, request->outputs.at[i], &s, error)) == DC_OK)
            hand_over(&s, receiver, user, &s.arrays.items[s.arrays.count - 1]);
    return finish(&s, status);
}
