/* The access at which two schedules part, for the terminal and as JSON. */
#ifndef DC_REPORTS_RACE_RACE_H
#define DC_REPORTS_RACE_RACE_H

#include "reports/json_text.h"
#include "verifier/study/race.h"

typedef struct dc_race_words {
    const char *name; /* in JSON */
    const char *meaning;
} dc_race_words;

/* Indexed by dc_race_kind. */
extern const dc_race_words dc_race_kinds[];

void dc_add_race(const dc_race *race, dc_text *text);

/* NULL without memory. */
json_t *dc_race_json(const dc_race *race);

#endif
