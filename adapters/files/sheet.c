#include "adapters/files/sheet.h"

#include <detcheck/base/text.h>

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define BLANKS " \t\v"

dc_token dc_token_of(const char *at, size_t length) {
    for (; length && isspace((unsigned char)*at); length--)
        at++;
    while (length && isspace((unsigned char)at[length - 1]))
        length--;
    dc_numeral n = dc_numeral_scan(at, length);
    return (dc_token){.at = at,
                      .length = length < UINT32_MAX ? (uint32_t)length : UINT32_MAX,
                      .kind = (uint8_t)n.kind,
                      .is_bare = n.kind == DC_NUMERAL_DECIMAL && !n.point && !n.has_exponent};
}

/* Doubles a list whose count has reached a power of two. */
static dc_status make_room(void **items, int64_t count, size_t item_bytes, dc_error *error) {
    if (count & (count - 1))
        return DC_OK;
    size_t bytes = (2 * (size_t)count + 1) * item_bytes;
    DC_TRY(dc_check_memory((double)bytes, "the table", error));
    void *larger = realloc(*items, bytes);
    if (!larger)
        return DC_NO_MEMORY(error);
    *items = larger;
    return DC_OK;
}

dc_status dc_sheet_add(dc_sheet *sheet, dc_token token, dc_error *error) {
    DC_TRY(make_room((void **)&sheet->tokens, sheet->token_count, sizeof token, error));
    sheet->tokens[sheet->token_count++] = token;
    return DC_OK;
}

void dc_sheet_free(dc_sheet *sheet) {
    free(sheet->text);
    free(sheet->tokens);
    free(sheet->lines);
}

dc_token dc_sheet_token(const dc_sheet *sheet, dc_line line, int64_t column) {
    if (column < line.count)
        return sheet->tokens[line.first + column];
    dc_token last = sheet->tokens[line.first + line.count - 1];
    return (dc_token){.at = last.at + last.length, .kind = DC_NUMERAL_EMPTY};
}

dc_short_text dc_sheet_place(const dc_sheet *sheet, const char *at) {
    dc_short_text place;
    int64_t line = 1;
    for (const char *before = sheet->text; before < at; before++)
        line += *before == '\n';
    dc_print(place.text, sizeof place.text, "line %" PRId64, line);
    return place;
}

dc_status dc_sheet_refuse(const dc_sheet *sheet, dc_token token, const char *fault,
                          dc_error *error) {
    int shown = token.length < 60 ? (int)token.length : 60;
    return token.length
               ? DC_BAD(error, "%s: '%.*s' %s", dc_sheet_place(sheet, token.at).text, shown,
                        token.at, fault)
               : DC_BAD(error, "%s: an empty cell %s", dc_sheet_place(sheet, token.at).text, fault);
}

dc_status dc_sheet_refuse_word(const dc_sheet *sheet, dc_token token, const char *advice,
                               dc_error *error) {
    char fault[200];
    if (strspn(token.at, "+-0123456789.,' \xc2\xa0\xe2\x80\xaf") >= token.length &&
        strcspn(token.at, ".,' \xc2\xe2") < token.length &&
        isdigit((unsigned char)token.at[token.length - 1]))
        advice = "; numbers must stand apart, with one kind of separator between them and none "
                 "between thousands";
    dc_print(fault, sizeof fault, "is not a number%s", advice);
    return dc_sheet_refuse(sheet, token, fault, error);
}

dc_status dc_sheet_check_whole(const dc_sheet *sheet, dc_token token, dc_error *error) {
    if (token.kind != DC_NUMERAL_WORD || strncmp(token.at, "..", 2) != 0 ||
        strspn(token.at, ".,") < token.length)
        return DC_OK;
    return DC_BAD(error,
                  "%s: '...' shows that this is a print-out with elements left out; save the whole "
                  "array, as with np.save",
                  dc_sheet_place(sheet, token.at).text);
}

/* A spreadsheet's #N/A and #DIV/0! are cells. As comments, they would make a row vanish. */
static bool is_comment(const char *at) {
    static const char *const cells[] = {"#N/A", "#DIV/0!", "#NUM!", "#VALUE!", "#REF!", "#NAME?"};
    for (int i = 0; *at == '#' && i < DC_COUNT(cells); i++)
        if (strncmp(at, cells[i], strlen(cells[i])) == 0)
            return false;
    return *at == '#' || *at == '%' || *at == '!' || strncmp(at, "//", 2) == 0 ||
           strncmp(at, "```", 3) == 0;
}

/* After a line's start, a comment follows a blank. */
static bool ends_line(const char *at) {
    return !*at || *at == '\n' || (*at != '%' && is_comment(at) && strchr(BLANKS, at[-1]));
}

static const char *next_line(const char *at) {
    at += strcspn(at, "\n");
    return at + (*at == '\n');
}

const char *dc_skip_remarks(const char *at) {
    for (;; at = next_line(at)) {
        const char *start = at + strspn(at, BLANKS);
        if (*start != '\n' && !is_comment(start))
            return at;
    }
}

/* What stands between the tokens of some lines. */
typedef struct evidence {
    bool semicolon, bar, tab, comma;
    bool loose_comma; /* one that is no decimal comma */
    bool gap;         /* blanks alone, with no tab */
    bool number, word;
} evidence;

static evidence examine(const char *at) {
    evidence e = {0};
    bool is_quoted = false;
    bool after_token = false;
    for (const char *start = at; at == start ? *at && *at != '\n' : !ends_line(at);) {
        size_t length = strcspn(at, BLANKS ",;|\"'\n");
        if (length) {
            dc_token token = dc_token_of(at, length);
            e.number |= dc_is_number(token);
            e.word |= token.kind == DC_NUMERAL_WORD;
            e.gap |= after_token && !is_quoted;
            after_token = true;
            at += length;
            continue;
        }
        char c = *at++;
        is_quoted ^= c == '"';
        if (is_quoted || strchr(" \v\"'", c))
            continue;
        after_token = false;
        e.semicolon |= c == ';';
        e.bar |= c == '|';
        e.tab |= c == '\t';
        e.comma |= c == ',';
        e.loose_comma |= c == ',' && (at - start < 2 || !isdigit((unsigned char)at[-2]) ||
                                      !(isdigit((unsigned char)*at) || *at == '#'));
    }
    return e;
}

/* Titles and headers may hold any character, so lines of numbers alone decide. Where all have
 * labels, the last does. */
static char find_separator(const char *text) {
    evidence all = {0};
    evidence last = {0};
    for (const char *at = dc_skip_remarks(text); *at; at = dc_skip_remarks(next_line(at))) {
        evidence e = examine(at);
        last = e.number ? e : last;
        if (e.number && !e.word)
            all = (evidence){all.semicolon || e.semicolon,
                             all.bar || e.bar,
                             all.tab || e.tab,
                             all.comma || e.comma,
                             all.loose_comma || e.loose_comma,
                             all.gap || e.gap,
                             .number = true};
    }
    if (!all.number)
        all = (evidence){last.semicolon, last.bar, last.tab, last.comma,
                         .gap = last.gap && !last.tab && !last.comma};
    if (all.semicolon || all.bar)
        return all.semicolon ? ';' : '|';
    if (all.loose_comma || (all.comma && !all.tab && !all.gap))
        return ',';
    return all.tab && !all.gap ? '\t' : ' ';
}

static const char *take_declaration(dc_sheet *sheet) {
    const char *at = sheet->text + (*sheet->text == '"');
    sheet->is_declared = strncasecmp(at, "sep=", 4) == 0 && at[4] && strchr(",;|\t :", at[4]);
    sheet->separator = (char)(sheet->is_declared ? at[4] : find_separator(sheet->text));
    return sheet->is_declared ? next_line(at) : sheet->text;
}

static bool is_separator(char separator, char c) {
    return separator == ' ' ? c && strchr(BLANKS, c) : c == separator;
}

static const char *skip_padding(char separator, const char *at) {
    return at + strspn(at, separator == '\t' ? " \v" : BLANKS);
}

/* The closing quote, or NULL if the token only starts with such a character. */
static const char *find_close(char separator, const char *at) {
    if (*at != '"' && *at != '\'')
        return NULL;
    const char *close = strchr(at + 1, *at);
    while (close && close[1] == *at)
        close = strchr(close + 2, *at);
    if (!close)
        return NULL;
    /* Only a heading has a line break in it. Two stray quotes must not swallow the rows between. */
    const char *line = memchr(at, '\n', (size_t)(close - at));
    if (line && (*at == '\'' || memchr(line + 1, '\n', (size_t)(close - line - 1))))
        return NULL;
    const char *after = separator == ' ' ? close + 1 : skip_padding(separator, close + 1);
    return is_separator(separator, *after) || ends_line(after) ? close : NULL;
}

/* In columns of a fixed width, as Fortran writes them, a minus may fill the gap after a number. */
static bool starts_next_number(const char *start, const char *at) {
    /* No such column is wider, and a long word must not be scanned at each of its hyphens. */
    enum { WIDEST = 64 };
    if (*at != '-' || at == start || at - start > WIDEST || !isdigit((unsigned char)at[-1]) ||
        at[1 + strspn(at + 1, "0123456789")] != '.')
        return false;
    dc_numeral before = dc_numeral_scan(start, (size_t)(at - start));
    return before.kind == DC_NUMERAL_DECIMAL && before.has_exponent;
}

/* Takes the tokens from `*at` up to the end of the line, and leaves `*at` there. */
static dc_status split_line(dc_sheet *sheet, const char **at, dc_line *line, dc_error *error) {
    char separator = sheet->separator;
    *line = (dc_line){sheet->token_count, 0};
    for (bool more = true; more; line->count++) {
        const char *start = skip_padding(separator, *at);
        const char *close = find_close(separator, start);
        const char *end = close ? close + 1 : start;
        bool touches = false;
        while (!touches && !is_separator(separator, *end) &&
               (end == sheet->text ? *end != '\0' : !ends_line(end)))
            touches = starts_next_number(start, ++end) && separator == ' ';
        dc_token token = close ? dc_token_of(start + 1, (size_t)(close - start - 1))
                               : dc_token_of(start, (size_t)(end - start));
        token.is_quoted = close;
        if (line->count == INT32_MAX - 1)
            return DC_BAD(error, "a line has more than %d cells", line->count);
        DC_TRY(dc_sheet_add(sheet, token, error));
        line->filled = token.length ? line->count + 1 : line->filled;
        more = is_separator(separator, *end) &&
               (separator != ' ' || !ends_line(skip_padding(separator, end)));
        *at = end + more;
        more |= touches;
    }
    return DC_OK;
}

dc_status dc_sheet_split(dc_sheet *sheet, dc_error *error) {
    bool has_numbers = false;
    for (const char *at = take_declaration(sheet); *at; at = next_line(at)) {
        const char *start = at + strspn(at, BLANKS);
        dc_line line;
        if (is_comment(start)) {
            at = start + strspn(start, "#%!/ ");
            if (!has_numbers && isalpha((unsigned char)*at))
                DC_TRY(split_line(sheet, &at, &sheet->remark, error));
            continue;
        }
        if ((!*start || *start == '\n') &&
            !(sheet->separator == '\t' && memchr(at, '\t', (size_t)(start - at))))
            continue;
        DC_TRY(split_line(sheet, &at, &line, error));
        DC_TRY(make_room((void **)&sheet->lines, sheet->line_count, sizeof line, error));
        sheet->lines[sheet->line_count++] = line;
        for (int64_t i = line.first; i < sheet->token_count; i++)
            has_numbers |= dc_is_number(sheet->tokens[i]);
        for (int64_t i = line.first; has_numbers && i < sheet->token_count; i++)
            DC_TRY(dc_sheet_check_whole(sheet, sheet->tokens[i], error));
    }
    return DC_OK;
}
