/* Which of a table's tokens make up an array. Some text can be read in two ways: the number of
 * elements that is expected settles that, or else evidence in the text, or else it is refused. */
#ifndef DC_ADAPTERS_FILES_VIEW_H
#define DC_ADAPTERS_FILES_VIEW_H

#include "adapters/files/frame.h"
#include "adapters/files/layout.h"

typedef struct dc_view {
    int rank;
    int64_t shape[2];
    int64_t count;
    dc_token *tokens;     /* row after row */
    bool drops_first_row; /* as a header, on no evidence but the number of elements */
} dc_view;

/* `column` is a name or a position, or NULL. The caller frees the tokens, also after a failure. */
dc_status dc_view_choose(const dc_frame *frame, const char *column, dc_dtype dtype,
                         const dc_layout *layout, dc_view *view, dc_error *error);

/* The column that a header gives this name, in any case; -1 if none does, and -2 if several. */
int64_t dc_column_named(const dc_frame *frame, const char *name);

#endif
