/* Using OpenMP without harm to the caller, or to the processes that the library starts. */
#ifndef DC_VERIFIER_BASE_CORES_H
#define DC_VERIFIER_BASE_CORES_H

#include <sched.h>
#include <stdbool.h>

typedef struct dc_cores {
    bool was_bound;
    cpu_set_t allowed; /* if it was */
    int threads;       /* of its teams, if that number was changed; otherwise 0 */
} dc_cores;

/* Under OMP_PROC_BIND or OMP_PLACES, OpenMP binds the thread to one place, which every process that
 * it starts would inherit. This lets it use all the places. And OpenMP would wait for ever for the
 * threads that a fork left behind, so after one it gets teams of one. Returns what it changed. */
dc_cores dc_cores_enter(void);
void dc_cores_leave(const dc_cores *callers);

/* For each team that the library starts: as many threads as OpenMP would take, or 1 if the system
 * refuses that many. OpenMP itself would then end the process, with the status of a failed case. */
int dc_team_size(void);

#endif
