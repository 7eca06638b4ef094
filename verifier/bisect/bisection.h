/* The search for every commit at which a command's time or bits change. It knows neither git nor
 * programs: a bench stands for both. */
#ifndef DC_VERIFIER_BISECT_BISECTION_H
#define DC_VERIFIER_BISECT_BISECTION_H

#include "verifier/base/pool.h"
#include "verifier/repeat/divergence.h"
#include "verifier/timing/statistics.h"

typedef struct dc_commit {
    const char *hash, *subject;
    dc_items parents;    /* hashes */
    bool tried;          /* the bench has prepared it, or skipped it */
    const char *skipped; /* why it cannot be measured, or NULL */
    void *kept;          /* the bench's own */
} dc_commit;

typedef enum dc_shift_kind {
    DC_SHIFT_UNMEASURED,
    DC_SHIFT_NONE,
    DC_SHIFT_NOISY,   /* times that may or may not differ */
    DC_SHIFT_VARYING, /* bits that do not repeat, so that nothing can be said */
    /* The rest are changes. */
    DC_SHIFT_SLOWER,
    DC_SHIFT_FASTER,
    DC_SHIFT_BITS,
    DC_SHIFT_BEGINS_TO_VARY
} dc_shift_kind;

/* From an earlier commit to a later one. */
typedef struct dc_shift {
    dc_shift_kind kind;
    dc_ratio ratio;                  /* of times */
    int64_t pairs;                   /* of runs behind that ratio */
    const dc_divergence *divergence; /* of bits, or NULL */
} dc_shift;

static inline bool dc_is_change(const dc_shift *shift) {
    return shift->kind >= DC_SHIFT_SLOWER;
}

/* `prepare` and `compare` may set a commit's `skipped`, which is no failure. */
typedef struct dc_bench {
    void *user;
    /* Builds a commit and tries the command. */
    dc_status (*prepare)(void *user, dc_commit *commit, dc_error *error);
    /* Times get fresh samples in each call. Bits get them only if it is `thorough`, which may show
     * that a commit varies after all. */
    dc_status (*compare)(void *user, dc_commit *before, dc_commit *after, bool thorough,
                         dc_shift *shift, dc_error *error);
    /* Lists dc_commits from where a parent's history left that of `before`, up to that parent. The
     * list stays empty if they share none. */
    dc_status (*list_side)(void *user, const dc_commit *before, const char *parent, dc_items *line,
                           dc_error *error);
} dc_bench;

/* What holds between two commits of a line, all of whose commits in between were skipped or not
 * tried. An end that cannot be measured makes it DC_SHIFT_UNMEASURED. */
typedef struct dc_span {
    const dc_items *line; /* dc_commits, oldest first */
    int from, to;
    dc_shift shift;
    bool on_side; /* of a merge */
} dc_span;

static inline dc_commit *dc_span_end(const dc_span *span) {
    return span->line->at[span->to];
}

typedef struct dc_bisection {
    /* The caller fills these in, and zeroes the rest. */
    dc_pool *pool;
    dc_bench bench;
    dc_items line; /* dc_commits, from the good one to the bad one */
    bool by_bits;
    double least;  /* the smallest ratio of times that is a change */
    double budget; /* seconds to look for changes that are undone later, or 0 to choose */

    dc_items steps; /* dc_spans, oldest first */
    /* Likewise, what stays open. A change here is one that no single commit accounts for. */
    dc_items open;
    int measured, skipped; /* commits of the line */
    int longest_unseen;    /* the most commits in a row that were not tried */
} dc_bisection;

/* Fails as DC_UNABLE if it finds no commit that can be measured. */
dc_status dc_find_steps(dc_bisection *bisection, dc_error *error);

/* DC_BROKEN with a step, or else DC_UNABLE if anything is open. */
static inline dc_status dc_bisection_status(const dc_bisection *bisection) {
    return bisection->steps.count ? DC_BROKEN : bisection->open.count ? DC_UNABLE : DC_OK;
}

#endif
