/* What the parts of the search share.
 *
 * A step proposes a draft that is smaller than the best sample. A trial runs the kernel on that
 * input alone, which is cheap but tells no cause. So the whole judge confirms the best sample now
 * and then. If it finds another cause, the search goes back, and has each step confirmed from then
 * on. */
#ifndef DC_VERIFIER_SHRINK_SEARCH_H
#define DC_VERIFIER_SHRINK_SEARCH_H

#include "verifier/base/index.h"
#include "verifier/shrink/shrink.h"

typedef struct dc_search {
    dc_study *study;
    dc_shrinking *found;
    double started, deadline;
    bool halted; /* by the deadline, the user, or a lack of memory */

    dc_cause cause; /* that a sample must have; DC_CAUSE_UNKNOWN takes any */
    bool dies;      /* the fault ends the case */
    char death[80]; /* how, as with which signal */
    double timeout; /* the case's own */

    dc_sample *best, *confirmed; /* they may be one */
    bool wary;                   /* each step is confirmed */
    bool suspect;  /* a sample was not confirmed, so no step is taken until a checkpoint */
    int64_t steps; /* that were taken */
    dc_index rejected;

    /* A round is one repetition in each configuration. */
    int misses;       /* of a fault that follows the process: in DC_LAUNCHES at the start */
    bool fitful;      /* the fault does not show in every round */
    double wait;      /* the rounds that it took at the start */
    double slowest;   /* call that returned, in seconds; 0 before the first */
    double call_time; /* of a recent one */
    double confirm_time, confirmed_at;
} dc_search;

static inline const dc_problem *dc_best_problem(const dc_search *search) {
    return dc_sample_problem(search->best);
}

static inline dc_draft dc_best_draft(const dc_search *search) {
    return dc_draft_of(&search->best->c, dc_best_problem(search));
}

/* start.c: finds the fault and the first sample. */
dc_status dc_search_start(dc_search *search, dc_error *error);

/* trial.c */

/* Whether the search is halted, as it is from its deadline on. */
bool dc_search_is_over(dc_search *search);

/* Solves the sample, and returns its executor, or NULL. */
dc_executor *dc_search_executor(dc_search *search, dc_sample *sample);

/* For one call: far longer than any that returned, so that a hang costs little. */
double dc_search_timeout(const dc_search *search);

/* Whether a crash or a hang with this message is like the case's. */
bool dc_dies_alike(const dc_search *search, const char *message);

/* How many rounds, from round `first`, it takes until the input itself shows the fault. 0 if
 * `limit` rounds do not, or the search is over. */
int64_t dc_rounds_to_show(dc_search *search, dc_sample *sample, int64_t first, int64_t limit);

/* Their mean over a few stretches, as far as `seconds` allow. 0 if the first does not show it. */
double dc_mean_wait(dc_search *search, dc_sample *sample, int64_t limit, double seconds);

/* A run has only a few processes of a plugin, so repetitions cannot make up for a fault that most
 * processes share. */
enum { DC_LAUNCHES = 64 };
bool dc_follows_process(const dc_search *search);

/* In how many of DC_LAUNCHES sets of fresh processes the fault stays away. It stops counting after
 * `most`, or after `seconds`, and says in `*launches` how many it made. */
int dc_count_misses(dc_search *search, dc_sample *sample, int most, double seconds, int *launches);

/* The rounds after which a trial gives up. */
int64_t dc_search_patience(const dc_search *search, const dc_sample *sample);

/* confirm.c */

/* Takes the sample through the whole judge, and keeps the result if that has the fault and its
 * cause. No repetition starts after `deadline`, unless that is 0. */
bool dc_confirm_shrunk(dc_search *search, dc_sample *sample, int64_t reps, double deadline);

/* The repetitions for that, while the search goes on. */
int64_t dc_confirming_reps(const dc_search *search, const dc_sample *sample);

/* Gives the confirmed sample its last check, with the repetitions that its suite will have. */
dc_status dc_confirm_for_good(dc_search *search, dc_error *error);

/* propose.c */

/* Makes the draft the best sample if it shows the fault. Frees the arrays that it owns. */
bool dc_propose(dc_search *search, dc_draft *draft);

/* The same if `status`, that of making the draft, is DC_OK. */
bool dc_propose_if(dc_search *search, dc_draft *draft, dc_status status);

/* Confirms the best sample, or goes back to the last one that was. */
void dc_checkpoint(dc_search *search);

/* The steps. */
void dc_shrink_workers(dc_search *search);
void dc_drop_extras(dc_search *search);
void dc_cut_arrays(dc_search *search);
void dc_clear_values(dc_search *search);
void dc_simplify_values(dc_search *search);

/* The next number to try on the way up to a count: 1, 2, 3, 4, 6, 8, 12, 16 ... */
static inline int64_t dc_next_count(int64_t count) {
    return count < 2 ? count + 1 : count & (count - 1) ? count / 3 * 4 : count / 2 * 3;
}

#endif
