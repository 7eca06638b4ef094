/* Running a stored case's repetitions again. */
#ifndef DC_VERIFIER_STUDY_REPLAY_H
#define DC_VERIFIER_STUDY_REPLAY_H

#include "verifier/history/stored.h"
#include "verifier/study/study.h"

/* One call. */
typedef struct dc_take {
    dc_repetition repetition;
    const dc_stored_pattern *wanted; /* that first came under this schedule, or NULL */
    const dc_stored_pattern *got;    /* NULL for bits that the store lacks */
    bool forced;                     /* the seed decided the schedule */
    bool wrong;                      /* its output violates a check */
    dc_short_text hash;
    dc_witness element; /* one in which the patterns differ, or else the worst */
    const char *ending; /* if it did not return, or damaged memory; otherwise NULL */
} dc_take;

/* Start with the first group of fields, and the rest zeroed. */
typedef struct dc_replaying {
    dc_pool *pool;
    const dc_stored_case *stored;
    dc_items patterns;
    const uint64_t *seed; /* of the one schedule to run, or NULL for those of the patterns */
    int workers;          /* for that one, or 0 */

    dc_items takes;
    dc_arrays first;   /* the outputs of the first take; the caller frees them */
    int64_t left;      /* patterns of seeded schedules for which there was no time */
    int64_t unforced;  /* patterns of other schedules */
    bool rechecked;    /* no take showed the failure, so the study has checked the whole case */
    dc_status verdict; /* DC_OK if what was stored came again, and DC_BROKEN if not */
} dc_replaying;

dc_status dc_replay_case(dc_study *study, dc_replaying *replay, dc_error *error);

#endif
