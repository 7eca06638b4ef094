/* A block of the page's data: named tables as JSON, deflated and in Base64, which holds no markup.
 * A table is a row of column names, and then its rows. page/data.js reads it.
 *
 * Most strings come many times. So in a column that has had a string, a number N stands for the
 * Nth string, from 0, in the table's rows. A column must therefore hold only text, or none. */
#ifndef DC_REPORTS_HTML_BLOCK_H
#define DC_REPORTS_HTML_BLOCK_H

#include "verifier/plots/page.h"

typedef struct dc_block_writer dc_block_writer;

/* NULL when memory runs out. */
dc_block_writer *dc_block_writer_open(FILE *stream);
void dc_block_writer_close(dc_block_writer *writer);

/* A block has at least one table, and a table its row of names. */
void dc_block_begin(dc_block_writer *writer, const char *name);
void dc_block_table(dc_block_writer *writer, const char *name);
void dc_block_end(dc_block_writer *writer);

void dc_block_row(dc_block_writer *writer, const dc_column *columns, int count);

/* Adds a row of the query's column names. */
void dc_block_headings(dc_block_writer *writer, const dc_rows *rows);

/* Adds its current row. */
void dc_block_copy(dc_block_writer *writer, const dc_rows *rows);

#endif
