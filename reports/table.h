/* A table with aligned columns, for a terminal. */
#ifndef DC_REPORTS_TABLE_H
#define DC_REPORTS_TABLE_H

#include <detcheck/base/text.h>

enum { DC_MOST_COLUMNS = 16 };

/* ANSI's codes. */
typedef enum dc_colour {
    DC_PLAIN = 0,
    DC_BOLD = 1,
    DC_RED = 31,
    DC_GREEN = 32,
    DC_YELLOW = 33
} dc_colour;

/* Start with the columns, and the rest zeroed. `columns` has a letter for each: l or r to align it
 * left or right. The first row is the heading, and a column with nothing under it is left out. */
typedef struct dc_table {
    const char *columns;
    bool coloured;
    dc_text cells; /* each is its colour, its text and a line break */
} dc_table;

/* Adds the next cell, row by row. Its text is escaped. */
void dc_table_add(dc_table *table, dc_colour colour, const char *format, ...) DC_PRINTF(3);

/* Adds a row from a list such as "kernel,cases". */
void dc_table_heading(dc_table *table, const char *titles);

/* Appends the table to `text`, and frees it. */
void dc_table_end(dc_table *table, dc_text *text);

#endif
