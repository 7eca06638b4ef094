/* A report in JSON is whole or an error, whichever of Jansson's allocations fails. */
#include <detcheck/base/testing.h>
#include <detcheck/detcheck.h>

#include <jansson.h>
#include <stdlib.h>

static long allocations, failing;

static void *allocate(size_t bytes) {
    return ++allocations == failing ? NULL : malloc(bytes);
}

/* NULL if it failed. */
static char *report(const dc_outcome *outcome) {
    char *text;
    size_t length;
    dc_error error;
    FILE *stream = open_memstream(&text, &length);
    allocations = 0;
    dc_status status = dc_report(outcome, DC_FORMAT_JSON, 0, stream, &error);
    fclose(stream);
    if (status == DC_OK)
        return text;
    assert_int_equal(status, DC_UNABLE);
    assert_string_equal(error.message, "out of memory");
    free(text);
    return NULL;
}

TEST(no_failed_allocation_leaves_a_part_out) {
    const char *const options[] = {"kernel", "faulty/scatter/race",
                                   "input",  "uniform:n=500",
                                   "dtype",  "f32",
                                   "reduce", "sum",
                                   "db",     ":memory:",
                                   NULL};
    dc_request *request = dc_request_new();
    dc_outcome *outcome;
    dc_error error;
    for (const char *const *option = options; *option; option += 2)
        assert_int_equal(dc_request_set(request, option[0], option[1], &error), DC_OK);
    assert_int_equal(dc_run(request, &outcome, &error), DC_OK);
    json_set_alloc_funcs(allocate, free);
    char *whole = report(outcome);
    assert_non_null(whole);
    long refused = 0;
    for (failing = allocations; failing > 0; failing--) {
        char *text = report(outcome);
        refused += !text;
        if (text)
            assert_string_equal(text, whole);
        free(text);
    }
    assert_true(refused > 100);
    free(whole);
    dc_outcome_free(outcome);
    dc_request_free(request);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_failed_allocation_leaves_a_part_out)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
