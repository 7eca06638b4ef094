/* The two implementations of a plugin's context: seeded, on fibers, and free, on OpenMP threads. */
#ifndef DC_VERIFIER_SCHEDULE_TEAM_H
#define DC_VERIFIER_SCHEDULE_TEAM_H

#include "verifier/causes/cause.h"
#include "verifier/schedule/picker.h"

#include <detcheck/plugin.h>

typedef struct dc_team dc_team;

/* Serves one call at a time. Give the kernel `&team->context`. */
struct dc_team {
    dc_context context; /* first, so that its functions can find the team */
    /* Called when the call cannot go on: on a deadlock, or else on a misuse or a lack of
     * resources. It must not return. */
    void (*give_up)(bool deadlock, const char *message);
    bool used; /* the kernel started a region */
    bool in_region;
    bool timed;          /* free workers start as they wake, and do not wait for each other */
    unsigned fp_mode;    /* that workers were left in */
    dc_diagnosis damage; /* that the PE runtime saw; it may be the reason for giving up */
    bool seeded;
    dc_picker picker;
    struct dc_crew *crew; /* fibers, kept between calls */
};

/* Each readies a team, zeroed but for `give_up` or used before, for the next call. */
void dc_team_seeded(dc_team *team, uint64_t seed);
void dc_team_free_running(dc_team *team);

/* Frees the fibers. */
void dc_team_close(dc_team *team);

/* The floating-point modes of the threads that OpenMP keeps for regions of `threads`. */
unsigned dc_openmp_fp_mode(int threads);

/* For the two implementations. */

static inline dc_team *dc_team_of(const dc_context *context) {
    return (dc_team *)context;
}

/* Starts a call with these functions, and the PE runtime on top of them. */
void dc_team_reset(dc_team *team, dc_context context, bool seeded);
void dc_context_add_pes(dc_context *context);
void dc_team_enter(dc_team *team, int32_t workers);
void dc_team_check_add(const dc_team *team, dc_dtype dtype);

#endif
