#include "adapters/files/frame.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* pandas writes a lone NaN as "", to tell it from a blank line. */
bool dc_is_gap(dc_line line) {
    return line.count > 1 && !line.filled;
}

static bool has_value(dc_token token, int64_t value) {
    return token.is_bare && token.length < 19 && strtoll(token.at, NULL, 10) == value;
}

bool dc_counts_up(const dc_sheet *sheet, dc_line line, int64_t left) {
    int64_t right = line.filled;
    for (int64_t column = left; column < right; column++)
        if (!has_value(dc_sheet_token(sheet, line, column), column - left))
            return false;
    return left < right;
}

dc_column_facts dc_frame_column(const dc_frame *frame, int64_t first, int64_t column) {
    const dc_sheet *sheet = frame->sheet;
    dc_column_facts facts = {.counts_from = -1};
    for (int64_t i = first; i <= frame->last; i++) {
        dc_token token = dc_sheet_token(sheet, sheet->lines[i], column);
        if (dc_is_gap(sheet->lines[i]))
            continue;
        if (!facts.rows)
            facts.counts_from = has_value(token, 1);
        if (facts.counts_from >= 0 && !has_value(token, facts.counts_from + facts.rows))
            facts.counts_from = -1;
        facts.rows++;
        facts.numbers += dc_is_number(token);
        facts.bare += token.is_bare;
        facts.quoted += token.is_quoted;
        facts.empty += !token.length;
    }
    return facts;
}

dc_token dc_frame_name(const dc_frame *frame, int header, int64_t column) {
    dc_header h = frame->headers[header];
    return dc_sheet_token(frame->sheet, h.line, column < h.shift ? h.line.count : column - h.shift);
}

static bool has_number(const dc_sheet *sheet, dc_line line) {
    for (int64_t column = 0; column < line.count; column++)
        if (dc_is_number(dc_sheet_token(sheet, line, column)))
            return true;
    return false;
}

static bool has_word(const dc_sheet *sheet, dc_line line) {
    for (int64_t column = 0; column < line.count; column++)
        if (dc_sheet_token(sheet, line, column).kind == DC_NUMERAL_WORD)
            return true;
    return false;
}

/* The first column in which the line has a word and `model`, a row, has none; or -1. */
static int64_t stray_word(const dc_sheet *sheet, dc_line line, dc_line model) {
    for (int64_t column = 0; column < line.count; column++)
        if (dc_sheet_token(sheet, line, column).kind == DC_NUMERAL_WORD &&
            dc_sheet_token(sheet, model, column).kind != DC_NUMERAL_WORD)
            return column;
    return -1;
}

/* Fortran prints stars where a number does not fit, and a spreadsheet #NUM!. */
static bool resembles_number(dc_token token) {
    size_t lead = strspn(token.at, "+-.,($");
    const char *wide = token.at + lead; /* the digits of East Asian keyboards */
    return token.length > lead &&
           ((strncmp(wide, "\xef\xbc", 2) == 0 && (wide[2] & 0xf0) == 0x90) ||
            isdigit((unsigned char)token.at[lead]) || *token.at == '#' ||
            strspn(token.at, "*") >= token.length);
}

/* A first row with a fault in it must not pass for a title or a header. */
static dc_status check_heading(const dc_sheet *sheet, dc_line line, dc_line model,
                               bool under_header, dc_error *error) {
    int64_t stray = stray_word(sheet, line, model);
    dc_token first = dc_sheet_token(sheet, line, 0);
    dc_token below = dc_sheet_token(sheet, model, 0);
    bool is_as_wide = line.filled == model.filled;
    bool names_index =
        (below.is_bare || below.kind == DC_NUMERAL_WORD) && dc_counts_up(sheet, line, 1);
    if (stray < 0 || (names_index && !dc_is_number(first)))
        return DC_OK;
    dc_token word = dc_sheet_token(sheet, line, stray);
    dc_token last = dc_sheet_token(sheet, line, line.count - 1);
    bool has_extra_word =
        under_header && line.count == model.count + 1 && dc_is_number(last) && !last.is_bare;
    if (dc_is_number(first) || has_extra_word ||
        (is_as_wide && (has_number(sheet, line) || resembles_number(word))))
        return dc_sheet_refuse_word(
            sheet, word, "; if this line is a title or a header, start it with #", error);
    return DC_OK;
}

/* Rows that have labels may follow a header with nothing but their label. */
static dc_status find_first(dc_frame *frame, dc_line model, dc_error *error) {
    const dc_sheet *sheet = frame->sheet;
    bool under_header = false;
    for (;; frame->first++) {
        dc_line line = sheet->lines[frame->first];
        if (!line.filled)
            continue;
        bool conforms = stray_word(sheet, line, model) < 0;
        if (conforms && (has_number(sheet, line) || (under_header && line.count == model.count) ||
                         !has_word(sheet, line)))
            return DC_OK;
        DC_TRY(check_heading(sheet, line, model, under_header, error));
        under_header |= !conforms && line.count == model.count;
        frame->top = frame->first + 1;
    }
}

static int64_t leading_empties(const dc_sheet *sheet, dc_line line) {
    int64_t column = 0;
    while (column < line.count && !dc_sheet_token(sheet, line, column).length)
        column++;
    return column;
}

static void measure(dc_frame *frame) {
    const dc_sheet *sheet = frame->sheet;
    frame->left = INT64_MAX;
    for (int64_t i = frame->top; i < sheet->line_count; i++) {
        dc_line line = sheet->lines[i];
        if (dc_is_gap(line)) {
            frame->gaps++;
            if (frame->inner_gap < 0 && i > frame->first && i < frame->last)
                frame->inner_gap = i;
            continue;
        }
        int64_t left = leading_empties(sheet, line);
        int64_t right = line.filled;
        frame->left = left < frame->left ? left : frame->left;
        frame->right = right > frame->right ? right : frame->right;
    }
}

static void offer_header(dc_frame *frame, dc_line line) {
    const dc_sheet *sheet = frame->sheet;
    int64_t left = leading_empties(sheet, line);
    int64_t right = line.filled;
    bool is_padded = sheet->separator != ' ' && line.count == sheet->lines[frame->first].count;
    bool is_ruled = !right || strspn(dc_sheet_token(sheet, line, left).at, "-=:") >=
                                  dc_sheet_token(sheet, line, left).length;
    bool is_short = right == line.count && right + 1 == frame->right;
    if (frame->header_count == DC_MAX_HEADERS || is_ruled ||
        !(right == frame->right || is_short || (is_padded && right - left > 1)))
        return;
    frame->headers[frame->header_count++] = (dc_header){line, is_short && !is_padded};
    if (is_padded) {
        frame->left = left < frame->left ? left : frame->left;
        frame->right = right > frame->right ? right : frame->right;
    }
}

/* Reading takes time for each cell of the rectangle, also for those that short lines lack. */
static dc_status check_area(const dc_frame *frame, dc_error *error) {
    enum { SMALL_AREA = 1 << 24, CELLS_FOR_A_TOKEN = 64 };
    const dc_sheet *sheet = frame->sheet;
    double area = (double)(sheet->line_count - frame->top) * (double)frame->right;
    if (area <= SMALL_AREA + CELLS_FOR_A_TOKEN * (double)sheet->token_count)
        return DC_OK;
    const dc_line *widest = sheet->lines;
    while (widest->count < frame->right)
        widest++;
    return DC_BAD(error, "%s has %" PRId32 " cells, and most lines have far fewer",
                  dc_sheet_place(sheet, dc_sheet_token(sheet, *widest, 0).at).text, widest->count);
}

dc_status dc_frame_find(const dc_sheet *sheet, dc_frame *frame, dc_error *error) {
    *frame =
        (dc_frame){.sheet = sheet, .last = sheet->line_count - 1, .inner_gap = -1, .ragged = -1};
    while (frame->last >= 0 && dc_is_gap(sheet->lines[frame->last]))
        frame->last--;
    int64_t model = frame->last;
    while (model >= 0 && !has_number(sheet, sheet->lines[model]))
        model--;
    if (model < 0) {
        frame->last = -1;
        return DC_OK;
    }
    DC_TRY(find_first(frame, sheet->lines[model], error));
    measure(frame);
    for (int64_t i = frame->top - 1; i >= 0; i--)
        offer_header(frame, sheet->lines[i]);
    frame->is_commented = !frame->header_count && sheet->remark.count == frame->right;
    if (frame->is_commented)
        frame->headers[frame->header_count++] = (dc_header){sheet->remark, 0};
    for (int64_t i = frame->last; i >= frame->first; i--)
        if (sheet->lines[i].count < frame->right && !dc_is_gap(sheet->lines[i]))
            frame->ragged = i;
    return check_area(frame, error);
}
