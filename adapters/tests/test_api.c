/* libdetcheck through its public header alone. */
#include <detcheck/base/testing.h>
#include <detcheck/detcheck.h>

#include <fenv.h>
#include <stdlib.h>
#include <string.h>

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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_outcome_has_the_commands_exit_status),
        cmocka_unit_test(the_callers_rounding_mode_neither_matters_nor_changes),
        cmocka_unit_test(bad_input_gives_a_message_and_no_outcome),
        cmocka_unit_test(progress_counts_each_case_and_then_the_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
