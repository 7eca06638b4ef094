/* Markdown of a bounded size, in which users' text stays text. */
#ifndef DC_REPORTS_SHEETS_MARKUP_H
#define DC_REPORTS_SHEETS_MARKUP_H

#include <detcheck/base/text.h>

/* Appends users' text as a code span, the one place where GitHub makes no link, mention or emoji.
 * A long text loses its middle, and an empty one adds nothing. */
void dc_md_code(dc_text *text, const char *raw);

/* The same as a table's cell, with the bar before it. */
void dc_md_cell(dc_text *text, const char *raw);

/* Appends escaped lines, as from dc_text_add_line, as a block of code. */
void dc_md_block(dc_text *text, const char *lines);

/* A list or a table that takes entries until its room is used up. Start with the first three
 * fields, and the rest zeroed. */
typedef struct dc_md_list {
    const char *heading;
    const char *noun; /* what its entries count, as in "case" */
    size_t room;      /* in bytes, for the heading and the entries */
    dc_text entry;    /* the next one */
    dc_text kept;
    int64_t left_out;
} dc_md_list;

/* Once it is, an entry need not be written before dc_md_keep. */
static inline bool dc_md_is_full(const dc_md_list *list) {
    return list->left_out > 0;
}

/* Keeps `entry` if it fits, and empties it. `count` is how many of `noun` it stands for. */
void dc_md_keep(dc_md_list *list, int64_t count);

/* The most that dc_md_end adds to a list's room. */
enum { DC_MD_FOOTNOTE = 100 };

/* Appends the list, unless it is empty, says how much it left out, and frees it. */
void dc_md_end(dc_md_list *list, dc_text *text);

/* Appends `body` under a summary that unfolds, unless it is empty, and frees it. */
void dc_md_fold(dc_text *text, const char *summary, dc_text *body);

#endif
