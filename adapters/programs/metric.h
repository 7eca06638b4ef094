/* The time that a program prints of itself, as --metric finds it. */
#ifndef DC_ADAPTERS_PROGRAMS_METRIC_H
#define DC_ADAPTERS_PROGRAMS_METRIC_H

#include "adapters/programs/child.h"

#include <regex.h>

/* A zeroed one may be freed. */
typedef struct dc_metric {
    const char *text; /* borrowed; NULL until it is compiled */
    regex_t expression;
} dc_metric;

dc_status dc_metric_compile(const char *text, dc_metric *metric, dc_error *error);

/* From the last line that matches in the standard output of a child that has run, or else in its
 * standard error: the first number in the first group, or without a group in the match; in seconds
 * if a unit such as ms follows it. Fails as DC_UNABLE if no line matches, or the number is not
 * positive and finite. */
dc_status dc_metric_read(const dc_metric *metric, const dc_child *child, double *value,
                         dc_error *error);

void dc_metric_free(dc_metric *metric);

#endif
