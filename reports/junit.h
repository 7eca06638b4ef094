/* What the suites of a JUnit report share. */
#ifndef DC_REPORTS_JUNIT_H
#define DC_REPORTS_JUNIT_H

#include <detcheck/base/text.h>

/* A <testsuite> in the making. A zeroed one is empty. */
typedef struct dc_junit_suite {
    dc_text body;
    int64_t tests, failures, errors, skipped;
} dc_junit_suite;

/* `element` is "failure", "error", "skipped", or NULL for a pass. */
void dc_junit_add_test(dc_junit_suite *j, const char *classname, const char *name,
                       const char *element, const char *type, const char *message,
                       const char *details);

#endif
