/* One attempt at a case: its input, its executor and the judge. Any thread can make one. */
#ifndef DC_VERIFIER_SUITE_ATTEMPT_H
#define DC_VERIFIER_SUITE_ATTEMPT_H

#include "verifier/base/clock.h"
#include "verifier/base/room.h"
#include "verifier/repeat/result.h"
#include "verifier/suite/registry.h"

/* A batch's problem, made and solved when a case first needs it. Start with it zeroed. */
typedef struct dc_held_input {
    dc_subject subject;
    dc_room room;
    bool made;
    bool ready; /* from now on it is only read, so that cases can share it */
    dc_status status;
    dc_error error;
} dc_held_input;

void dc_held_input_free(dc_held_input *input);

/* Start with the first group of fields, and the rest zeroed. */
typedef struct dc_attempt {
    const dc_case *c;
    const dc_registry *registry;
    dc_held_input *input;
    dc_executor *recorded;
    dc_executor *executor; /* of its engine; one is opened if this is NULL */
    dc_meter meter;
    double deadline; /* by dc_now, after which no repetition starts; or 0 */
    int jobs;        /* the most attempts that run at a time, this one included */

    dc_result result;
    dc_pool names;  /* that the result has, since it is stored after the executor is closed */
    bool left_out;  /* of the run, with no result */
    bool abandoned; /* at the deadline */
    bool stopped;   /* by the user */
    bool timed_out; /* in some call */
    bool killed;    /* by a signal that usually comes from outside */
    double slowest; /* call, in seconds */
} dc_attempt;

/* Makes the input ready if the case needs it. Returns false if there is nothing to judge. The
 * caller frees the result and `names` either way. */
bool dc_attempt_prepare(dc_attempt *attempt);
void dc_attempt_judge(dc_attempt *attempt);

#endif
