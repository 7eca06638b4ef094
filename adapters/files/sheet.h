/* Text cut into lines of tokens, before anything is decided about headers and columns. */
#ifndef DC_ADAPTERS_FILES_SHEET_H
#define DC_ADAPTERS_FILES_SHEET_H

#include "adapters/files/numeral.h"

#include <detcheck/base/array.h>

/* Without its quotes and the blanks around it. */
typedef struct dc_token {
    const char *at;
    uint32_t length;
    uint8_t kind; /* a dc_numeral_kind */
    bool is_quoted;
    bool is_bare; /* a decimal with neither a point nor an exponent */
} dc_token;

typedef struct dc_line {
    int64_t first; /* among the sheet's tokens */
    int32_t count;
    int32_t filled; /* the count, without the empty tokens at the end */
} dc_line;

/* Blank lines and comments are left out. */
typedef struct dc_sheet {
    char *text;
    char separator;   /* ' ' stands for any run of blanks */
    bool is_declared; /* by a line such as "sep=;" */
    dc_token *tokens;
    int64_t token_count;
    dc_line *lines;
    int64_t line_count;
    dc_line remark; /* the last comment before the numbers, where NumPy puts a header */
} dc_sheet;

/* Fills in a sheet that has its text. The caller frees it, also after a failure. */
dc_status dc_sheet_split(dc_sheet *sheet, dc_error *error);
void dc_sheet_free(dc_sheet *sheet);

/* For text such as "[[1, 2], [3, 4]]" or "tensor([1., 2.])": whether it is that, and the same as
 * dc_sheet_split, but with a shape in place of lines. */
bool dc_is_nested_list(const char *text);
dc_status dc_sheet_unnest(dc_sheet *sheet, dc_array *shape, dc_error *error);

dc_token dc_token_of(const char *at, size_t length);
dc_status dc_sheet_add(dc_sheet *sheet, dc_token token, dc_error *error);

/* Past the line's end, an empty token at that end. */
dc_token dc_sheet_token(const dc_sheet *sheet, dc_line line, int64_t column);

static inline bool dc_is_number(dc_token token) {
    return token.kind >= DC_NUMERAL_NAN;
}

/* From the start of a line, skips blank lines and comments. */
const char *dc_skip_remarks(const char *at);

/* "line 7". */
dc_short_text dc_sheet_place(const dc_sheet *sheet, const char *at);

/* Fails with the token's place, its text and then `fault`. */
dc_status dc_sheet_refuse(const dc_sheet *sheet, dc_token token, const char *fault,
                          dc_error *error);

/* The same for a token that is no number. `advice` follows, unless the token shows its own fault.
 */
dc_status dc_sheet_refuse_word(const dc_sheet *sheet, dc_token token, const char *advice,
                               dc_error *error);

/* Fails if the token is the "..." of a shortened print-out. */
dc_status dc_sheet_check_whole(const dc_sheet *sheet, dc_token token, dc_error *error);

#endif
