#include "reports/table.h"

#include "reports/escape.h"

#include <stdarg.h>
#include <string.h>

void dc_table_add(dc_table *table, dc_colour colour, const char *format, ...) {
    char cell[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cell, sizeof cell, format, arguments);
    va_end(arguments);
    dc_text_add_line(&table->cells, "%c%s", '0' + (table->coloured ? (int)colour : 0), cell);
}

void dc_table_heading(dc_table *table, const char *titles) {
    for (size_t length; *titles; titles += length + (titles[length] == ',')) {
        length = strcspn(titles, ",");
        dc_table_add(table, DC_BOLD, "%.*s", (int)length, titles);
    }
}

static int characters_in(const char *cell) {
    int count = 0;
    for (; *cell != '\n'; cell++)
        count += (*cell & 0xc0) != 0x80;
    return count;
}

void dc_table_end(dc_table *table, dc_text *text) {
    int columns = (int)strlen(table->columns);
    int widths[DC_MOST_COLUMNS] = {0};
    bool used[DC_MOST_COLUMNS] = {0};
    const char *cells = table->cells.failed ? "" : dc_text_get(&table->cells);
    int64_t number = 0;
    for (const char *cell = cells; *cell; cell = strchr(cell, '\n') + 1, number++) {
        int width = characters_in(cell + 1);
        int column = (int)(number % columns);
        widths[column] = width > widths[column] ? width : widths[column];
        used[column] |= width && number >= columns;
    }
    int owed = 0; /* spaces, which are written only if something follows them */
    number = 0;
    for (const char *cell = cells; *cell; cell = strchr(cell, '\n') + 1, number++) {
        int column = (int)(number % columns);
        int bytes = (int)strcspn(cell + 1, "\n");
        int padding = widths[column] - characters_in(cell + 1);
        bool right = table->columns[column] == 'r';
        if (used[column] && bytes) {
            dc_text_add(text, "%*s", owed + (right ? padding : 0), "");
            if (*cell == '0')
                dc_text_add(text, "%.*s", bytes, cell + 1);
            else
                dc_text_add(text, "\033[%dm%.*s\033[0m", *cell - '0', bytes, cell + 1);
            owed = 2 + (right ? 0 : padding);
        } else if (used[column]) {
            owed += 2 + padding;
        }
        if (column == columns - 1) {
            dc_text_add(text, "\n");
            owed = 0;
        }
    }
    dc_text_free_part(&table->cells, text);
}
