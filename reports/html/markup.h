/* HTML in which users' text stays text. */
#ifndef DC_REPORTS_HTML_MARKUP_H
#define DC_REPORTS_HTML_MARKUP_H

#include <detcheck/base/dtype.h>
#include <detcheck/base/text.h>

/* Appends `markup`, with each "{}" replaced by the next string, escaped. NULL counts as empty. */
#define DC_HTML(text, ...)                                                                         \
    dc_html_add(text, (const char *const[]){__VA_ARGS__},                                          \
                DC_COUNT(((const char *const[]){__VA_ARGS__})))
void dc_html_add(dc_text *text, const char *const *markup_and_strings, int count);

/* Appends raw words in the one hole of `markup`, and frees them. */
void dc_html_words(dc_text *text, const char *markup, dc_text *words);

/* "1,024 cases", or without a noun "1,024". */
dc_short_text dc_html_count(int64_t count, const char *noun);

/* A list that shows its first items, folds the next ones away and counts the rest. Start with
 * `text` and `open`, and the rest zeroed. */
typedef struct dc_html_list {
    dc_text *text;
    int open;
    int64_t items;
    dc_text folded;
} dc_html_list;

/* Starts an item, and returns what to append it to, or NULL if the list is full. */
dc_text *dc_html_item(dc_html_list *list);

/* Frees the list. `rest` says where the items that did not fit can be seen. */
void dc_html_end(dc_html_list *list, const char *rest);

#endif
