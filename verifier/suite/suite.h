/* Suite files: YAML that lists matrices of cases. */
#ifndef DC_VERIFIER_SUITE_SUITE_H
#define DC_VERIFIER_SUITE_SUITE_H

#include "verifier/suite/selection.h"

typedef struct dc_suite {
    const char *summary; /* or NULL */
    bool has_seed;
    uint64_t seed;
    dc_items entries; /* dc_selections, with the top level's keys layered under each */
} dc_suite;

/* Everything lands in `pool`. A message starts with "PATH:LINE:COLUMN". */
dc_status dc_suite_read(dc_pool *pool, const char *path, dc_suite *suite, dc_error *error);

#endif
