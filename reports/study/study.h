/* What `explain` and `replay` print. The JSON's keys are an interface, and `explain` stores its
 * document for the HTML report. */
#ifndef DC_REPORTS_STUDY_STUDY_H
#define DC_REPORTS_STUDY_STUDY_H

#include "reports/json_text.h"
#include "verifier/study/explanation.h"
#include "verifier/study/replay.h"

/* The case that a command worked on. */
typedef struct dc_studied {
    const dc_stored_case *stored;
    const dc_items *notes; /* strings */
    const dc_study *study; /* without a case for recorded outputs */
} dc_studied;

/* Its name and where it ran, and the notes. */
void dc_add_studied(const dc_studied *studied, dc_text *text);
json_t *dc_studied_json(const dc_studied *studied);

/* What the study's own check of the case found. */
void dc_add_fault(const dc_study *study, dc_text *text);

/* Appends escaped text after `lead`, broken at spaces into lines that start with `indent` spaces.
 */
void dc_add_paragraph(dc_text *text, const char *lead, int indent, const char *format, ...)
    DC_PRINTF(4);

void dc_add_explanation(const dc_studied *studied, const dc_explanation *explanation,
                        dc_text *text);
json_t *dc_explanation_json(const dc_studied *studied, const dc_explanation *explanation);

void dc_add_replay(const dc_studied *studied, const dc_replaying *replay, uint32_t style,
                   dc_text *text);
json_t *dc_replay_json(const dc_studied *studied, const dc_replaying *replay);

#endif
