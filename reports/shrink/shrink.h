/* What `shrink` says: on the terminal, in JSON, and as a bug report. */
#ifndef DC_REPORTS_SHRINK_SHRINK_H
#define DC_REPORTS_SHRINK_SHRINK_H

#include "verifier/shrink/shrink.h"
#include "verifier/store/store.h"

typedef struct dc_shrunk {
    const dc_shrinking *found;
    const dc_case *from; /* the stored case, and its input */
    const dc_problem *before;
    const char *folder;
    dc_items files;       /* the names of those that it got */
    const char *suite;    /* its text, or NULL if no suite can name the kernel */
    const char *command;  /* that shows the fault, or NULL if none can name the kernel */
    dc_items environment; /* dc_facts */
    dc_items notes;       /* strings */
} dc_shrunk;

void dc_add_shrunk_summary(const dc_shrunk *shrunk, dc_text *text);
void dc_add_shrunk_json(const dc_shrunk *shrunk, dc_text *text);

/* Markdown, for readers who do not know detcheck. */
void dc_add_bug_report(const dc_shrunk *shrunk, dc_text *text);

#endif
