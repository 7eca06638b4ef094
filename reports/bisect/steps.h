/* What a bisection found. The two reports hold no hash of a commit that is no step, so that a
 * script can take every hash in them for one. */
#ifndef DC_REPORTS_BISECT_STEPS_H
#define DC_REPORTS_BISECT_STEPS_H

#include "verifier/bisect/bisection.h"

#include <detcheck/base/text.h>

void dc_report_steps(const dc_bisection *bisection, dc_text *text);
void dc_report_steps_json(const dc_bisection *bisection, dc_text *text);

/* The hashes that those leave out: of skipped commits before a step, and of what stays open. */
void dc_report_doubts(const dc_bisection *bisection, dc_text *text);

/* words.c */

typedef struct dc_masked {
    char text[400];
} dc_masked;

/* A step's subject, with "[hash]" for whatever looks like one. */
dc_masked dc_masked_subject(const dc_span *step);

/* A part of the command's output, with "[hash]" for those of the step's line. */
dc_masked dc_masked_output(const dc_span *step, const char *output);

/* As in JSON, such as "slower". */
const char *dc_shift_name(dc_shift_kind kind);

#endif
