/* Where a sheet's table lies: its titles, headers, rows and columns. */
#ifndef DC_ADAPTERS_FILES_FRAME_H
#define DC_ADAPTERS_FILES_FRAME_H

#include "adapters/files/sheet.h"

enum { DC_MAX_HEADERS = 4 };

typedef struct dc_header {
    dc_line line;
    int shift; /* 1 if it has no cell above the rows' names */
} dc_header;

typedef struct dc_frame {
    const dc_sheet *sheet;
    int64_t top;         /* the first line under any titles and headers */
    int64_t first, last; /* lines with something in them */
    int64_t left, right; /* columns, less those at the edges that are empty and have no name */
    int64_t gaps;        /* lines from `top` on that hold only separators */
    int64_t inner_gap;   /* the first of them between two rows, or -1 */
    int64_t ragged;      /* the first line that is too short, or -1 */
    int header_count;
    dc_header headers[DC_MAX_HEADERS];
    bool is_commented; /* its one header is a comment */
} dc_frame;

/* A sheet without numbers has first > last. */
dc_status dc_frame_find(const dc_sheet *sheet, dc_frame *frame, dc_error *error);

bool dc_is_gap(dc_line line);

dc_token dc_frame_name(const dc_frame *frame, int header, int64_t column);

/* What a column holds, from the line `first` on. */
typedef struct dc_column_facts {
    int64_t rows, numbers, bare, quoted, empty;
    int64_t counts_from; /* 0 or 1 if it numbers the rows, and otherwise -1 */
} dc_column_facts;

dc_column_facts dc_frame_column(const dc_frame *frame, int64_t first, int64_t column);

/* Whether the line reads 0, 1, 2 ... from the column `left` to its end. */
bool dc_counts_up(const dc_sheet *sheet, dc_line line, int64_t left);

#endif
