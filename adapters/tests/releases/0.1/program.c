/* A program against the library. It prints the exact sum of 1, 2^-24 and 2^-24, the statuses of a
 * right and a wrong function and of a right and a wrong recorded output, and a refusal. */
#include <detcheck/detcheck.h>

#include <stdlib.h>

static dc_error error;

static void must(dc_status status) {
    if (status != DC_OK) {
        fprintf(stderr, "%s\n", error.message);
        exit(EXIT_FAILURE);
    }
}

static dc_request *new_request(void) {
    static float terms[] = {1, 0x1p-24F, 0x1p-24F};
    dc_request *request = dc_request_new();
    must(dc_request_set(request, "op", "reduce", &error));
    must(dc_request_add_array(request, &(dc_array){"values", terms, 3, DC_F32, 1, {3}}, &error));
    return request;
}

static void print_sum(void *user, const dc_array *array) {
    fprintf(user, "%s %a\n", array->name, (double)*(float *)array->data);
}

static dc_task_ending add(void *user, dc_task *task) {
    const dc_array *values = task->inputs[0];
    float sum = *(float *)user;
    for (int64_t i = 0; i < values->count; i++)
        sum += ((const float *)values->data)[i];
    if (task->dtype != DC_F32 || task->reduce != DC_SUM || !(task->timeout > 0))
        return DC_TASK_ERROR;
    return dc_task_output(task, &(dc_array){"out", &sum, 1, DC_F32, 0}) ? DC_TASK_ERROR
                                                                        : DC_TASK_DONE;
}

static void judge(dc_request *request,
                  dc_status (*command)(const dc_request *, dc_outcome **, dc_error *)) {
    dc_outcome *outcome;
    must(command(request, &outcome, &error));
    must(dc_report(outcome, DC_FORMAT_JSON, 0, stderr, &error));
    printf("%d\n", dc_outcome_status(outcome));
    dc_outcome_free(outcome);
    dc_request_free(request);
}

int main(void) {
    dc_request *request = new_request();
    must(dc_exact_arrays(request, print_sum, stdout, &error));
    dc_request_free(request);
    for (int wrong = 0; wrong < 2; wrong++) {
        float first = (float)wrong;
        dc_function function = {.size = sizeof function, .call = add, .user = &first};
        request = new_request();
        must(dc_request_set(request, "name", "old/reduce/function", &error));
        must(dc_request_set_function(request, &function, &error));
        judge(request, dc_run);
    }
    for (int wrong = 0; wrong < 2; wrong++) {
        float sum = (float)(1 + wrong);
        const dc_array *outputs[] = {&(dc_array){"out", &sum, 1, DC_F32, 0}, NULL};
        request = new_request();
        must(dc_request_add_output(request, 0, outputs, &error));
        judge(request, dc_verify);
    }
    request = dc_request_new();
    printf("%d\n", dc_request_set(request, "dtype", "no such type", &error));
    dc_request_free(request);
    return 0;
}
