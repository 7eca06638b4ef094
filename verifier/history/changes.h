/* What changed between two runs, which may lie in two stores. reports/history/words.h puts it into
 * words. Text is raw, so whoever shows it escapes it. */
#ifndef DC_VERIFIER_HISTORY_CHANGES_H
#define DC_VERIFIER_HISTORY_CHANGES_H

#include "verifier/history/outline.h"

/* From the gravest. */
typedef enum dc_change_kind {
    DC_CHANGE_VERDICT,
    DC_CHANGE_UNREPEATABLE,
    DC_CHANGE_NAN,
    DC_CHANGE_ULP, /* the error grew */
    DC_CHANGE_BITS,
    DC_CHANGE_REPEATABLE,
    DC_CHANGE_REMOVED,
    DC_CHANGE_ADDED,
    DC_CHANGE_KINDS
} dc_change_kind;

/* Why a case's bits could not be compared. From DC_GAP_ERROR on, that leaves the verdict open. */
typedef enum dc_gap {
    DC_NO_GAP,
    DC_GAP_SKIPPED,        /* or crashed, so that there is no output */
    DC_GAP_VARIES,         /* and no seeded schedule is in both runs */
    DC_GAP_ERROR,          /* in either run */
    DC_GAP_CONFIGURATIONS, /* no worker count is in both runs */
    DC_GAP_CHANCE,         /* they differ, but the kernel may vary and ran freely */
    DC_GAP_NOT_REACHED,    /* the other run is incomplete, and lacks the case */
    DC_GAPS
} dc_gap;

/* Their names in JSON. */
extern const char *const dc_change_names[];
extern const char *const dc_gap_names[];

typedef struct dc_change {
    const dc_outline_case *before, *after; /* one is NULL for a case that only the other run has */
    uint32_t kinds;                        /* DC_BIT of each dc_change_kind */
    dc_gap gap;
    bool partly;                             /* only some of its configurations could be compared */
    const dc_bits *bits_before, *bits_after; /* with DC_CHANGE_BITS, the first that differ */
    double ulp_before, ulp_after;            /* the largest errors among the bits that changed */
} dc_change;

static inline const dc_outline_case *dc_change_case(const dc_change *change) {
    return change->after ? change->after : change->before;
}

/* A fact of the environment, or of the platforms, that differs. A value may be "". */
typedef struct dc_shift {
    const char *name, *before, *after;
} dc_shift;

typedef struct dc_changes {
    dc_pool pool;
    dc_outline before, after;
    dc_items changed;     /* dc_changes with some kind: the gravest first, then by kernel */
    dc_items uncompared;  /* dc_changes with no kind, but a gap: by gap, then by kernel */
    dc_items environment; /* dc_shifts */
    dc_items notes;       /* sentences for the reader, as on other seeds or an unfinished run */
    int64_t kinds[DC_CHANGE_KINDS]; /* the cases with each; one case may have several */
    int64_t gaps[DC_GAPS];          /* the cases of `uncompared` with each */
    int64_t paired;                 /* cases that both runs have */
    int64_t same;                   /* those whose bits were compared, and that did not change */
    int64_t partly;                 /* of those, the ones compared in only some configurations */
    dc_status status; /* DC_BROKEN after a change, else DC_UNABLE if a pass would mislead */
} dc_changes;

/* The caller frees `changes`, also after a failure. This ends all queries on both stores. */
dc_status dc_find_changes(dc_run_ref before, dc_run_ref after, dc_changes *changes,
                          dc_error *error);
void dc_changes_free(dc_changes *changes);

#endif
