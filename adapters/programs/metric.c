#include "adapters/programs/metric.h"

#include "adapters/programs/expression.h"

#include <ctype.h>
#include <math.h>

#define DIGITS "0123456789"

typedef struct match {
    bool found;
    char text[200];   /* from the group's start to the line's end */
    int group, whole; /* where in that the group and the match end */
} match;

dc_status dc_metric_compile(const char *text, dc_metric *metric, dc_error *error) {
    DC_TRY(dc_expression_compile("--metric", text, 0, &metric->expression, error));
    metric->text = text;
    return DC_OK;
}

static void search_line(const dc_metric *metric, const char *line, match *last) {
    regmatch_t spans[2];
    if (regexec(&metric->expression, line, DC_COUNT(spans), spans, 0) != 0)
        return;
    const regmatch_t *span = &spans[spans[1].rm_so >= 0];
    *last = (match){true, .group = (int)(span->rm_eo - span->rm_so),
                    .whole = (int)(spans[0].rm_eo - span->rm_so)};
    dc_print(last->text, sizeof last->text, "%s", line + span->rm_so);
}

static void search_file(const dc_metric *metric, const char *path, match *last) {
    FILE *file = fopen(path, "re");
    char *line = NULL;
    size_t room = 0;
    while (file && getline(&line, &room, file) > 0)
        for (char *rest, *part = strtok_r(line, "\r\n", &rest); part;
             part = strtok_r(NULL, "\r\n", &rest))
            search_line(metric, part, last);
    free(line);
    if (file)
        fclose(file);
}

/* Digits within a name, as in "f32 time: 1.5", are no number. One that starts in the group is read
 * to its end, so that ([0-9.]+) does not take 9e-05 for 9. */
static const char *first_number(const match *last) {
    for (const char *at = last->text; *at && at - last->text < last->group;) {
        const char *digit = at + (*at == '-');
        if (isdigit((unsigned char)digit[*digit == '.']))
            return at;
        if (!isalpha((unsigned char)*at++))
            continue;
        while (isalnum((unsigned char)*at) || *at == '_')
            at++;
    }
    return NULL;
}

/* As in 1,234 or 1:30 or 1m30s. A comma beyond the group may also end a field. */
static bool has_more_parts(const match *last, const char *start, const char *end) {
    if (!*end || !strchr(",:'_hm", *end) || !isdigit((unsigned char)end[1]))
        return false;
    return *end != ',' || end - last->text < last->group ||
           (end - last->text >= last->whole && strspn(start, DIGITS) == (size_t)(end - start) &&
            strspn(end + 1, DIGITS) == 3);
}

/* Some programs choose the unit by the size of the time. */
static double seconds_in(const char *unit) {
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"ns", 1e-9},   {"us", 1e-6},   {"\u00b5s", 1e-6}, {"\u03bcs", 1e-6}, {"ms", 1e-3},
                 {"nsec", 1e-9}, {"usec", 1e-6}, {"msec", 1e-3},    {"min", 60}};
    unit += strspn(unit, " ");
    for (int i = 0; i < DC_COUNT(units); i++) {
        size_t length = strlen(units[i].name);
        if (strncmp(unit, units[i].name, length) == 0 && !isalpha((unsigned char)unit[length]))
            return units[i].seconds;
    }
    return 1;
}

dc_status dc_metric_read(const dc_metric *metric, const dc_child *child, double *value,
                         dc_error *error) {
    match last = {0};
    search_file(metric, dc_child_file(child, "stdout").text, &last);
    if (!last.found)
        search_file(metric, dc_child_file(child, "stderr").text, &last);
    if (!last.found)
        return DC_CANNOT(error, "--metric '%s' matches no line that the program printed",
                         metric->text);
    const char *start = first_number(&last);
    char *end = NULL;
    *value = start ? strtod(start, &end) : NAN;
    if (start && has_more_parts(&last, start, end))
        return DC_CANNOT(error, "--metric found '%s', which is a number in several parts", start);
    *value *= start ? seconds_in(end) : 1;
    return *value > 0 && isfinite(*value)
               ? DC_OK
               : DC_CANNOT(error, "--metric found '%.*s', which is no positive number", last.group,
                           last.text);
}

void dc_metric_free(dc_metric *metric) {
    if (metric->text)
        regfree(&metric->expression);
    metric->text = NULL;
}
