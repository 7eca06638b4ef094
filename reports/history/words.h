/* Changes between runs, and a baseline's findings, in words. The text is raw: escape it. */
#ifndef DC_REPORTS_HISTORY_WORDS_H
#define DC_REPORTS_HISTORY_WORDS_H

#include "verifier/history/baseline_store.h"
#include "verifier/history/changes.h"

/* Why cases were not compared, as in "the bits vary, ...". */
extern const char *const dc_gap_words[];

/* Appends what happened to one case, as in "pass → fail (reordering); became unrepeatable". */
void dc_add_change_text(const dc_change *change, dc_text *text);

/* "changed", "unchanged" or "inconclusive". */
const char *dc_changes_verdict(const dc_changes *changes);

/* Appends the counts, as in "2 cases changed (2 with other bits), 40 the same, 3 not compared". */
void dc_add_changes_summary(const dc_changes *changes, dc_text *text);

/* Appends the counts, as in "40 cases match, 2 do not". */
void dc_add_baseline_summary(const dc_baseline_summary *summary, dc_text *text);

/* Its verdict, or for an update what became of the file. */
const char *dc_baseline_word(const dc_baseline_summary *summary);

#endif
