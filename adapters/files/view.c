#include "adapters/files/view.h"

#include "adapters/files/doubts.h"

#include <detcheck/base/text.h>

#include <inttypes.h>

enum { WHOLE = -1, SEVERAL = -2 };

typedef struct choosing {
    const dc_frame *frame;
    const dc_sheet *sheet;
    const dc_layout *layout;
    dc_dtype dtype;
    dc_beliefs beliefs;
    int64_t column;   /* that was picked, or WHOLE */
    int64_t position; /* that was asked for, among the columns that are no index, or -1 */
} choosing;

/* A reading is the set of the doubts that it answers with yes. */
static bool says(uint32_t reading, dc_doubt doubt) {
    return reading & DC_BIT(doubt);
}

static bool is_text(dc_token token, const char *text) {
    return token.length == strlen(text) && strncasecmp(token.at, text, token.length) == 0;
}

int64_t dc_column_named(const dc_frame *frame, const char *name) {
    int64_t found = WHOLE;
    for (int header = 0; header < frame->header_count && found == WHOLE; header++)
        for (int64_t column = frame->left; *name && column < frame->right; column++)
            if (is_text(dc_frame_name(frame, header, column), name))
                found = found == WHOLE ? column : SEVERAL;
    return found;
}

typedef struct names {
    char text[400];
} names;

static names list_names(const dc_frame *frame) {
    names list = {""};
    for (int64_t column = frame->left; frame->header_count && column < frame->right; column++) {
        dc_token name = dc_frame_name(frame, 0, column);
        if (name.length)
            dc_append(list.text, sizeof list.text, ", ", "%.*s",
                      name.length < 60 ? (int)name.length : 60, name.at);
    }
    return list;
}

static dc_status pick_column(choosing *c, const char *asked, dc_error *error) {
    const dc_frame *frame = c->frame;
    const char *name = asked ? asked : c->layout->wanted->name;
    c->column = dc_column_named(frame, name);
    if (c->column == SEVERAL)
        return DC_BAD(error,
                      "several columns are named '%s'; pick one by its position, from 0, "
                      "as FILE:1",
                      name);
    /* "# input values" over two columns may be their names, or only a remark. */
    if (!asked && c->column > WHOLE && frame->is_commented && c->sheet->separator == ' ' &&
        frame->right > 1) {
        int64_t rows = frame->last - frame->first + 1;
        if (dc_layout_expects(c->layout, rows * frame->right))
            c->column = WHOLE;
        else if (!dc_layout_expects(c->layout, rows))
            return DC_BAD(error,
                          "its comment may name its columns: write FILE:%s for that column, "
                          "or give --shape for the whole table",
                          name);
    }
    if (!asked || c->column > WHOLE)
        return DC_OK;
    bool is_position = *asked && strlen(asked) < 10 && !asked[strspn(asked, "0123456789")];
    c->position = is_position ? strtoll(asked, NULL, 10) : -1;
    bool has_index = c->beliefs.of[DC_FIRST_COLUMN_IS_INDEX] == DC_YES;
    int64_t columns = frame->right - frame->left - has_index;
    if (!is_position || c->position >= columns)
        return DC_BAD(error,
                      "the table has no column '%s' (it has: %s%s0 to %" PRId64 " by position)",
                      asked, list_names(frame).text, frame->header_count ? "; " : "", columns - 1);
    c->column = frame->left + has_index + c->position;
    return DC_OK;
}

/* Under a header, one column of numbers among columns of labels is the array. */
static void pick_among_labels(choosing *c) {
    const dc_frame *frame = c->frame;
    int64_t numeric = WHOLE;
    int64_t left = frame->left + (c->beliefs.of[DC_FIRST_COLUMN_IS_INDEX] == DC_YES);
    for (int64_t column = left; column < frame->right && numeric != SEVERAL; column++) {
        dc_column_facts facts = dc_frame_column(frame, frame->first, column);
        if (facts.numbers || facts.empty == facts.rows)
            numeric = numeric == WHOLE ? column : SEVERAL;
    }
    if (numeric > WHOLE && frame->right - left > 1)
        c->column = numeric;
}

/* Columns of whole numbers beside columns of fractions are different quantities. */
static bool is_mixed(const dc_frame *frame, int64_t left) {
    bool has_whole = false;
    bool has_other = false;
    for (int64_t column = left; column < frame->right; column++) {
        dc_column_facts facts = dc_frame_column(frame, frame->first, column);
        has_whole |= facts.bare == facts.rows && facts.rows > 2;
        has_other |= 2 * facts.bare < facts.rows;
    }
    return has_whole && has_other;
}

static void add_token(dc_view *view, dc_token token) {
    if (view->tokens)
        view->tokens[view->count] = token;
    view->count++;
}

static void add_row(const choosing *c, uint32_t reading, dc_line line, dc_view *view) {
    const dc_frame *frame = c->frame;
    if (says(reading, DC_COMMAS_ARE_POINTS)) {
        dc_token whole = dc_sheet_token(c->sheet, line, 0);
        dc_token part = dc_sheet_token(c->sheet, line, 1);
        add_token(view, dc_token_of(whole.at, (size_t)(part.at - whole.at) + part.length));
        return;
    }
    if (c->column > WHOLE) {
        add_token(view, dc_sheet_token(c->sheet, line, c->column));
        return;
    }
    int64_t right = frame->ragged < 0 ? frame->right : line.filled;
    for (int64_t column = frame->left + says(reading, DC_FIRST_COLUMN_IS_INDEX); column < right;
         column++) {
        dc_token token = dc_sheet_token(c->sheet, line, column);
        if (token.length || !says(reading, DC_TABS_ONLY_ALIGN))
            add_token(view, token);
    }
}

/* Counts the tokens of a reading, and copies them if the view has room for them. */
static void gather(const choosing *c, uint32_t reading, dc_view *view) {
    const dc_frame *frame = c->frame;
    int64_t end = c->sheet->line_count;
    int64_t rows = 0;
    view->count = 0;
    /* A column of integers may be shorter than its neighbours, as offsets are. */
    while (c->column > WHOLE && !dc_types[c->dtype].is_float && end > frame->first + 1 &&
           !dc_sheet_token(c->sheet, c->sheet->lines[end - 1], c->column).length)
        end--;
    for (int64_t i = says(reading, DC_FIRST_ROW_IS_HEADER) ? frame->first + 1 : frame->top; i < end;
         i++)
        if (says(reading, DC_GAPS_ARE_NAN) || !dc_is_gap(c->sheet->lines[i])) {
            add_row(c, reading, c->sheet->lines[i], view);
            rows++;
        }
    bool is_flat = rows < 2 || view->count <= rows || frame->ragged >= 0;
    view->rank = is_flat ? 1 : 2;
    view->shape[0] = is_flat ? view->count : rows;
    view->shape[1] = is_flat ? 0 : view->count / rows;
}

/* How far a reading departs from what the text suggests, or -1 if it is ruled out. */
static int strain(const choosing *c, uint32_t reading) {
    int sum = 0;
    for (dc_doubt doubt = 0; doubt < DC_DOUBTS; doubt++) {
        dc_belief belief = c->beliefs.of[doubt];
        if (belief == (says(reading, doubt) ? DC_NO : DC_YES))
            return -1;
        sum += belief == (says(reading, doubt) ? DC_UNLIKELY : DC_LIKELY);
    }
    bool clashes = says(reading, DC_COMMAS_ARE_POINTS) &&
                   (says(reading, DC_FIRST_COLUMN_IS_INDEX) ||
                    (says(reading, DC_FIRST_ROW_IS_HEADER) && c->frame->ragged < 0));
    return clashes ? -1 : sum;
}

/* Finds the least strained of the readings with an expected count, or without any, of them all.
 * Where two are level, it fails with a doubt that they answer differently. */
static dc_status choose_reading(const choosing *c, uint32_t *best, bool *is_expected,
                                dc_error *error) {
    enum { UNEXPECTED = DC_DOUBTS + 1 };
    int least = 2 * UNEXPECTED;
    uint32_t rival = 0;
    for (uint32_t reading = 0; reading < DC_BIT(DC_DOUBTS); reading++) {
        int cost = strain(c, reading);
        dc_view view = {0};
        if (cost < 0)
            continue;
        gather(c, reading, &view);
        cost += dc_layout_expects(c->layout, view.count) ? 0 : UNEXPECTED;
        if (cost < least)
            *best = reading;
        if (cost <= least) {
            rival = reading;
            least = cost;
        }
    }
    *is_expected = least < UNEXPECTED;
    return rival == *best
               ? DC_OK
               : dc_refuse_doubt(c->frame, (dc_doubt)__builtin_ctz(rival ^ *best), error);
}

static dc_status refuse_ragged(const dc_frame *frame, dc_error *error) {
    const dc_sheet *sheet = frame->sheet;
    for (int64_t i = sheet->lines[frame->first].first; i < sheet->token_count; i++)
        if (sheet->tokens[i].kind == DC_NUMERAL_WORD && i >= sheet->lines[frame->ragged].first &&
            i < sheet->lines[frame->ragged].first + sheet->lines[frame->ragged].count)
            return dc_sheet_refuse(sheet, sheet->tokens[i], "is not a number", error);
    int64_t longest = frame->first;
    while (sheet->lines[longest].count < frame->right)
        longest++;
    dc_line shorter = sheet->lines[frame->ragged];
    return DC_BAD(error,
                  "%s has %" PRId32 " cell%s, but %s has %" PRId64 "; if the numbers just run on "
                  "from line to line, give --shape",
                  dc_sheet_place(sheet, dc_sheet_token(sheet, shorter, 0).at).text, shorter.count,
                  dc_plural(shorter.count),
                  dc_sheet_place(sheet, dc_sheet_token(sheet, sheet->lines[longest], 0).at).text,
                  frame->right);
}

static dc_status check_reading(const choosing *c, uint32_t reading, bool is_expected,
                               dc_error *error) {
    const dc_frame *frame = c->frame;
    dc_token label = dc_sheet_token(c->sheet, c->sheet->lines[frame->last], frame->left);
    if (says(reading, DC_COMMAS_ARE_POINTS))
        return DC_OK;
    if (is_text(label, "total") || is_text(label, "sum"))
        return dc_sheet_refuse(c->sheet, label, "starts a row of totals; remove it", error);
    if (frame->ragged >= 0 && (!is_expected || c->column > WHOLE))
        return refuse_ragged(frame, error);
    if (c->column == WHOLE && !is_expected && frame->header_count && !frame->is_commented &&
        is_mixed(frame, frame->left + says(reading, DC_FIRST_COLUMN_IS_INDEX)))
        return DC_BAD(error,
                      "its columns hold different things, and none is named '%s': pick one "
                      "as FILE:column (it has: %s), or give --shape for them all",
                      c->layout->wanted->name, list_names(frame).text);
    return DC_OK;
}

dc_status dc_view_choose(const dc_frame *frame, const char *column, dc_dtype dtype,
                         const dc_layout *layout, dc_view *view, dc_error *error) {
    choosing c = {frame, frame->sheet, layout, dtype, dc_weigh_doubts(frame, dtype), WHOLE, -1};
    uint32_t reading = 0;
    bool is_expected;
    DC_TRY(pick_column(&c, column, error));
    if (c.column == WHOLE && frame->header_count && frame->ragged < 0)
        pick_among_labels(&c);
    if (c.column > WHOLE)
        c.beliefs.of[DC_FIRST_COLUMN_IS_INDEX] = c.beliefs.of[DC_TABS_ONLY_ALIGN] = DC_NO;
    if (c.position >= 0)
        c.beliefs.of[DC_COMMAS_ARE_POINTS] = DC_NO;
    /* One name over "1,5" leaves no second column to pick. */
    if (c.position < 0 && c.column > WHOLE && c.beliefs.of[DC_COMMAS_ARE_POINTS])
        c.beliefs.of[DC_COMMAS_ARE_POINTS] = DC_YES;
    DC_TRY(choose_reading(&c, &reading, &is_expected, error));
    DC_TRY(check_reading(&c, reading, is_expected, error));
    view->drops_first_row =
        says(reading, DC_FIRST_ROW_IS_HEADER) && c.beliefs.of[DC_FIRST_ROW_IS_HEADER] < DC_LIKELY;
    gather(&c, reading, view);
    DC_TRY(dc_allocate((void **)&view->tokens, view->count, sizeof(dc_token), "the table", error));
    gather(&c, reading, view);
    return DC_OK;
}
