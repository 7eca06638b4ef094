#include "adapters/files/doubts.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

static dc_token token_at(const dc_frame *frame, int64_t line, int64_t column) {
    return dc_sheet_token(frame->sheet, frame->sheet->lines[line], column);
}

static bool has_header(const dc_frame *frame) {
    return frame->header_count && !frame->is_commented;
}

/* "1,5" on every line: a column with decimal commas, or two columns. */
static dc_belief weigh_commas(const dc_frame *frame, dc_dtype dtype) {
    const dc_sheet *sheet = frame->sheet;
    if (sheet->separator != ',' || sheet->is_declared || frame->left || frame->right != 2 ||
        frame->gaps)
        return DC_NO;
    for (int i = 0; i < frame->header_count; i++)
        if (!frame->headers[i].shift)
            return DC_NO;
    bool has_leading_zero = false;
    for (int64_t i = frame->first; i <= frame->last; i++) {
        dc_token whole = token_at(frame, i, 0);
        dc_token part = token_at(frame, i, 1);
        size_t length = (size_t)(part.at - whole.at) + part.length;
        if (sheet->lines[i].count > 2 || memchr(whole.at, '.', length) ||
            (sheet->lines[i].count == 2 &&
             (!part.length || !dc_is_number(dc_token_of(whole.at, length)))))
            return DC_NO;
        has_leading_zero |=
            part.length > 1 && part.at[0] == '0' && isalnum((unsigned char)part.at[1]);
    }
    if (!dc_types[dtype].is_float)
        return has_leading_zero ? DC_OPEN : DC_NO;
    return has_leading_zero || (frame->header_count && frame->ragged >= 0) ? DC_LIKELY : DC_OPEN;
}

/* Such as ",0,1" over rows that start with their numbers or labels. */
static bool heads_an_index(const dc_frame *frame) {
    dc_line line = frame->sheet->lines[frame->first];
    dc_token corner = token_at(frame, frame->first, frame->left);
    dc_column_facts index = dc_frame_column(frame, frame->first + 1, frame->left);
    if (frame->right - frame->left < 2 || !index.rows || index.empty)
        return false;
    if (dc_counts_up(frame->sheet, line, frame->left + 1))
        return corner.length ? !index.numbers && corner.kind == DC_NUMERAL_WORD
                             : index.bare == index.numbers;
    return !corner.length && (!index.numbers || (index.counts_from == 0 && index.rows > 1));
}

/* Only the corner is empty, over a rising column: a NaN, or pandas' floats for names and index. */
static bool may_head_an_index(const dc_frame *frame) {
    const dc_sheet *sheet = frame->sheet;
    dc_line line = sheet->lines[frame->first];
    if (frame->first == frame->last || frame->right - frame->left < 2 || frame->ragged >= 0 ||
        has_header(frame) || token_at(frame, frame->first, frame->left).length ||
        line.filled < frame->right)
        return false;
    long double before = -INFINITY;
    for (int64_t i = frame->first + 1; i <= frame->last; i++) {
        dc_token token = token_at(frame, i, frame->left);
        dc_numeral n = dc_numeral_scan(token.at, token.length);
        uint64_t bits;
        if (dc_numeral_bits(&n, DC_F64, &bits) || !(dc_decode(DC_F64, bits) > before))
            return false;
        before = dc_decode(DC_F64, bits);
    }
    return frame->last - frame->first > 1;
}

/* pandas numbers columns that have no names, and prints every float with a point. */
static dc_belief weigh_first_row(const dc_frame *frame, dc_dtype dtype) {
    const dc_sheet *sheet = frame->sheet;
    if (has_header(frame) || frame->first == frame->last || frame->ragged >= 0)
        return DC_NO;
    if (heads_an_index(frame))
        return DC_YES;
    if (!dc_counts_up(sheet, sheet->lines[frame->first], frame->left) ||
        sheet->lines[frame->first].filled != frame->right)
        return DC_NO;
    bool has_bare = false;
    bool has_python_float = false;
    for (int64_t i = frame->first + 1; i <= frame->last; i++)
        for (int64_t column = frame->left; column < frame->right; column++) {
            dc_token token = token_at(frame, i, column);
            has_bare |= token.is_bare;
            has_python_float |= !token.length || (token.length > 2 && !token.is_bare &&
                                                  token.at[token.length - 1] == '0' &&
                                                  strchr(".,", token.at[token.length - 2]));
        }
    bool is_wide = frame->right - frame->left > 1;
    bool is_csv = is_wide && sheet->separator != ' ';
    if (!has_bare)
        return has_python_float || is_csv ? DC_LIKELY : DC_OPEN;
    if (has_python_float)
        return DC_OPEN;
    if (dc_types[dtype].is_float)
        return DC_NO;
    return is_csv ? DC_OPEN : DC_UNLIKELY;
}

/* The same for a "0" over a column with decimal commas. */
static dc_belief weigh_first_zero(const dc_frame *frame) {
    const dc_sheet *sheet = frame->sheet;
    dc_line first = sheet->lines[frame->first];
    bool has_python_float = false;
    if (frame->header_count || first.count > 1 || !dc_counts_up(sheet, first, 0))
        return DC_NO;
    for (int64_t i = frame->first + 1; i <= frame->last; i++) {
        dc_token part = token_at(frame, i, 1);
        if (token_at(frame, i, 0).is_bare && !part.length)
            return DC_NO;
        has_python_float |= part.length == 1 && *part.at == '0';
    }
    return has_python_float ? DC_LIKELY : DC_OPEN;
}

static bool is_unnamed(dc_token name) {
    return !name.length || strncmp(name.at, "Unnamed: ", 9) == 0;
}

static dc_belief weigh_first_column(const dc_frame *frame) {
    if (frame->right - frame->left < 2 || frame->ragged >= 0)
        return DC_NO;
    dc_column_facts first = dc_frame_column(frame, frame->first, frame->left);
    bool lacks_name = has_header(frame);
    bool is_shifted = false;
    for (int i = 0; i < frame->header_count; i++) {
        lacks_name &= is_unnamed(dc_frame_name(frame, i, frame->left));
        is_shifted |= frame->headers[i].shift;
    }
    /* A header that is one short may as well be a title, unless the names are quoted, as R does. */
    if (lacks_name &&
        (!first.numbers || (is_shifted ? first.quoted == first.rows && first.counts_from >= 0
                                       : first.bare == first.numbers)))
        return DC_YES;
    if (lacks_name && !is_shifted)
        return DC_OPEN;
    if (first.counts_from < 0 || first.rows < 2)
        return DC_NO;
    dc_column_facts second = dc_frame_column(frame, frame->first, frame->left + 1);
    bool stands_out = second.bare < second.numbers && first.rows > 1 + first.counts_from;
    bool suits_pandas = first.counts_from == 0 && frame->sheet->separator != ' ';
    return stands_out || ((has_header(frame) || suits_pandas) && first.rows > 2) ? DC_OPEN
                                                                                 : DC_UNLIKELY;
}

/* A row of separators is a spreadsheet's blank row, or pandas' row of NaN. */
static dc_belief weigh_gaps(const dc_frame *frame, dc_dtype dtype, const dc_beliefs *others) {
    if (!frame->gaps || !dc_types[dtype].is_float || others->of[DC_FIRST_COLUMN_IS_INDEX] == DC_YES)
        return DC_NO;
    if (others->of[DC_FIRST_ROW_IS_HEADER] == DC_LIKELY)
        return DC_LIKELY;
    return frame->inner_gap >= 0 ? DC_OPEN : DC_UNLIKELY;
}

/* Cells that are empty in some rows only, or under a name, are NaN. */
static dc_belief weigh_tabs(const dc_frame *frame) {
    dc_belief belief = DC_NO;
    for (int64_t column = frame->left; frame->sheet->separator == '\t' && column < frame->right;
         column++) {
        dc_column_facts facts = dc_frame_column(frame, frame->first, column);
        if (!facts.empty)
            continue;
        if (facts.empty < facts.rows ||
            (has_header(frame) && dc_frame_name(frame, 0, column).length))
            return DC_NO;
        belief = has_header(frame) ? DC_LIKELY : DC_OPEN;
    }
    return belief;
}

dc_beliefs dc_weigh_doubts(const dc_frame *frame, dc_dtype dtype) {
    dc_beliefs b = {{weigh_commas(frame, dtype), weigh_first_row(frame, dtype)}};
    b.of[DC_FIRST_COLUMN_IS_INDEX] =
        b.of[DC_FIRST_ROW_IS_HEADER] == DC_YES ? DC_YES : weigh_first_column(frame);
    if (b.of[DC_FIRST_ROW_IS_HEADER] == DC_YES)
        b.of[DC_COMMAS_ARE_POINTS] = DC_NO;
    else if (b.of[DC_COMMAS_ARE_POINTS] && frame->ragged >= 0)
        b.of[DC_FIRST_ROW_IS_HEADER] = weigh_first_zero(frame);
    else if (may_head_an_index(frame))
        b.of[DC_FIRST_ROW_IS_HEADER] = b.of[DC_FIRST_COLUMN_IS_INDEX] = DC_OPEN;
    b.of[DC_GAPS_ARE_NAN] = weigh_gaps(frame, dtype, &b);
    b.of[DC_TABS_ONLY_ALIGN] = weigh_tabs(frame);
    return b;
}

dc_status dc_refuse_doubt(const dc_frame *frame, dc_doubt doubt, dc_error *error) {
    static const char *const faults[] = {
        [DC_COMMAS_ARE_POINTS] = "may be one number with a decimal comma, or two; start the file "
                                 "with the line sep=; for one or sep=, for two, or give --shape",
        [DC_FIRST_ROW_IS_HEADER] = "may be numbers, or the header that pandas gives to columns "
                                   "without names; give --shape, or name the columns",
        [DC_FIRST_COLUMN_IS_INDEX] = "starts with what may be a number of the array, or an index "
                                     "column; give --shape, or pick a column as FILE:column",
        [DC_GAPS_ARE_NAN] = "may be a blank row, or a row of NaN; give --shape, or remove the row "
                            "or write nan in it",
        [DC_TABS_ONLY_ALIGN] = "has tabs in a row, which may align its numbers or leave a column "
                               "of NaN; give --shape",
    };
    int64_t line =
        doubt == DC_GAPS_ARE_NAN && frame->inner_gap >= 0 ? frame->inner_gap : frame->first;
    while (doubt == DC_COMMAS_ARE_POINTS && frame->sheet->lines[line].count < 2)
        line++;
    dc_token start = token_at(frame, line, 0);
    dc_token end = token_at(frame, line, frame->right - 1);
    start.length = (uint32_t)(end.at - start.at) + end.length;
    return dc_sheet_refuse(frame->sheet, start, faults[doubt], error);
}
