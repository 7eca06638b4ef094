/* libdetcheck through its public header alone. */
#include <detcheck/base/testing.h>
#include <detcheck/detcheck.h>

#include <fenv.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static dc_request *request_for(const char *kernel) {
    const char *const options[] = {"kernel", kernel, "input", "uniform:n=500", "dtype", "f32",
                                   "reduce", "sum",  "db",    ":memory:",      NULL};
    dc_request *request = dc_request_new();
    dc_error error;
    for (const char *const *option = options; *option; option += 2)
        assert_int_equal(dc_request_set(request, option[0], option[1], &error), DC_OK);
    return request;
}

static dc_status status_of(dc_request *request) {
    dc_outcome *outcome;
    dc_error error;
    assert_int_equal(dc_run(request, &outcome, &error), DC_OK);
    dc_status status = dc_outcome_status(outcome);
    dc_outcome_free(outcome);
    dc_request_free(request);
    return status;
}

TEST(an_outcome_has_the_commands_exit_status) {
    assert_int_equal(status_of(request_for("cpu/scatter/sorted")), DC_OK);
    assert_int_equal(status_of(request_for("faulty/scatter/race")), DC_BROKEN);
}

TEST(the_callers_rounding_mode_neither_matters_nor_changes) {
    fesetround(FE_DOWNWARD);
    assert_int_equal(status_of(request_for("cpu/scatter/exact")), DC_OK);
    assert_int_equal(fegetround(), FE_DOWNWARD);
    fesetround(FE_TONEAREST);
}

TEST(bad_input_gives_a_message_and_no_outcome) {
    dc_request *request = request_for("cpu/scatter/sortde");
    dc_outcome *outcome;
    dc_error error;
    assert_int_equal(dc_request_set(request, "reps", "many", &error), DC_BAD_INPUT);
    assert_int_equal(dc_run(request, &outcome, &error), DC_BAD_INPUT);
    assert_null(outcome);
    assert_non_null(strstr(error.message, "did you mean 'cpu/scatter/sorted'"));
    dc_request_free(request);
}

static void note_progress(void *user, int64_t done, int64_t total, double share,
                          const char *kernel) {
    assert_float_equal(share, (double)done / (double)total, 1e-6);
    char *log = user;
    snprintf(log + strlen(log), 20, "%d/%d%s ", (int)done, (int)total, kernel ? "" : ".");
}

TEST(progress_counts_each_case_and_then_the_end) {
    char log[200] = "";
    dc_request *request = request_for("cpu/scan/*");
    dc_request_on_progress(request, note_progress, log);
    assert_int_equal(status_of(request), DC_OK);
    assert_string_equal(log, "0/3 1/3 2/3 3/3. ");
}

typedef struct summing {
    int calls, stop_at, skipped, wrong_modes;
} summing;

/* It rounds upward, as its caller does, and then leaves another mode on. */
static dc_task_ending sum_terms(void *user, dc_task *task) {
    summing *s = user;
    const dc_array *values = task->inputs[0];
    int32_t total = 0;
    s->wrong_modes += fegetround() != FE_UPWARD;
    fesetround(FE_TOWARDZERO);
    for (int64_t i = s->skipped; i < values->count; i++)
        total += ((const int32_t *)values->data)[i];
    dc_task_output(task, &(dc_array){.name = "out", .data = &total, .count = 1, .dtype = DC_I32});
    return ++s->calls == s->stop_at ? DC_TASK_STOP : DC_TASK_DONE;
}

static dc_request *request_on(const dc_array *values) {
    dc_request *request = dc_request_new();
    dc_error error;
    assert_int_equal(dc_request_set(request, "op", "reduce", &error), DC_OK);
    assert_int_equal(dc_request_set(request, "db", ":memory:", &error), DC_OK);
    assert_int_equal(dc_request_add_array(request, values, &error), DC_OK);
    return request;
}

static dc_request *request_to_call(summing *s) {
    dc_error error;
    dc_request *request =
        request_on(&(dc_array){"values", (int32_t[]){1, 2, 4}, 3, DC_I32, 1, {3}});
    dc_function function = {sizeof function, sum_terms, s};
    assert_int_equal(dc_request_set_function(request, &function, &error), DC_OK);
    return request;
}

TEST(a_function_is_judged_in_its_callers_mode) {
    summing right = {0};
    fesetround(FE_UPWARD);
    assert_int_equal(status_of(request_to_call(&right)), DC_OK);
    assert_int_equal(status_of(request_to_call(&(summing){.skipped = 1})), DC_BROKEN);
    assert_int_equal(fegetround(), FE_UPWARD);
    fesetround(FE_TONEAREST);
    assert_true(right.calls >= 200);
    assert_int_equal(right.wrong_modes, 0);
}

TEST(a_function_of_a_later_release_is_taken_unless_it_sets_a_new_field) {
    struct {
        dc_function known;
        int64_t added;
    } later = {{sizeof later, sum_terms}};
    dc_request *request = dc_request_new();
    dc_error error;
    assert_int_equal(dc_request_set_function(request, &later.known, &error), DC_OK);
    later.added = INT64_C(1) << 56;
    assert_int_equal(dc_request_set_function(request, &later.known, &error), DC_BAD_INPUT);
    assert_non_null(strstr(error.message, "newer detcheck"));
    dc_request_free(request);
}

TEST(a_function_can_stop_the_run) {
    summing s = {.stop_at = 3};
    dc_request *request = request_to_call(&s);
    dc_outcome *outcome;
    dc_error error;
    assert_int_equal(dc_run(request, &outcome, &error), DC_UNABLE);
    assert_null(outcome);
    assert_int_equal(s.calls, 3);
    dc_request_free(request);
}

static void keep_first(void *user, const dc_array *array) {
    *(double *)user = *(const double *)array->data;
}

TEST(arrays_in_memory_get_their_exact_result_and_errors) {
    dc_request *request =
        request_on(&(dc_array){"values", (double[]){1e16, 1, -1e16, 1}, 4, DC_F64, 1, {4}});
    const dc_array out = {"out", (double[]){2 + 0x3p-51}, 1, DC_F64, 1, {1}};
    dc_error error;
    double got = 0;
    assert_int_equal(dc_exact_arrays(request, keep_first, &got, &error), DC_OK);
    assert_true(got == 2);
    assert_int_equal(dc_request_add_output(request, 0, (const dc_array *[]){&out, NULL}, &error),
                     DC_OK);
    assert_int_equal(dc_ulp_errors(request, keep_first, &got, &error), DC_OK);
    assert_true(got == 3);
    assert_int_equal(
        dc_request_add_array(request, &(dc_array){"more", &got, 1, DC_F64, 1, {2}}, &error),
        DC_BAD_INPUT);
    dc_request_free(request);
}

TEST(a_forked_child_can_do_what_took_threads_in_its_parent) {
    enum { TERMS = 1 << 19 };
    static double values[TERMS] = {0};
    values[0] = values[TERMS - 1] = 1;
    dc_request *request = request_on(&(dc_array){"values", values, TERMS, DC_F64, 1, {TERMS}});
    dc_error error;
    double got[2] = {0};
    int status;
    assert_int_equal(dc_exact_arrays(request, keep_first, &got[0], &error), DC_OK);
    pid_t child = fork();
    if (!child) {
        alarm(60);
        _exit(dc_exact_arrays(request, keep_first, &got[1], &error) != DC_OK || got[1] != 2);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    dc_request_free(request);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_outcome_has_the_commands_exit_status),
        cmocka_unit_test(the_callers_rounding_mode_neither_matters_nor_changes),
        cmocka_unit_test(bad_input_gives_a_message_and_no_outcome),
        cmocka_unit_test(a_function_is_judged_in_its_callers_mode),
        cmocka_unit_test(a_function_of_a_later_release_is_taken_unless_it_sets_a_new_field),
        cmocka_unit_test(a_function_can_stop_the_run),
        cmocka_unit_test(arrays_in_memory_get_their_exact_result_and_errors),
        cmocka_unit_test(a_forked_child_can_do_what_took_threads_in_its_parent),
        cmocka_unit_test(progress_counts_each_case_and_then_the_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
