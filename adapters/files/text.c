/* Text as a form of file: from its tokens to an array, and how finely they were printed. */
#include "adapters/files/forms.h"
#include "adapters/files/unicode.h"
#include "adapters/files/view.h"

#include <detcheck/base/text.h>

#include <ctype.h>

typedef struct page {
    dc_sheet sheet;
    bool is_list;
    dc_array list; /* its shape */
    dc_frame frame;
} page;

static dc_status list_columns(dc_file *file, const dc_frame *frame, dc_error *error) {
    for (int header = 0; header < frame->header_count; header++)
        for (int64_t column = frame->left; column < frame->right; column++) {
            dc_token token = dc_frame_name(frame, header, column);
            char *name = dc_pool_print(&file->pool, "%.*s", (int)(token.length & 0xfff), token.at);
            for (char *at = name; at && *at; at++)
                *at = (char)tolower((unsigned char)*at);
            DC_TRY(dc_items_add(&file->pool, &file->members, name, error));
        }
    return DC_OK;
}

static dc_status open_text(dc_file *file, dc_error *error) {
    page *p = file->state = dc_pool_new(&file->pool, sizeof *p);
    if (!p)
        return DC_NO_MEMORY(error);
    /* The file, and its plain text; before either is read. */
    DC_TRY(dc_check_memory(2.0 * (double)file->bytes, "reading it as text", error));
    DC_TRY(dc_file_load(file, error));
    DC_TRY(dc_plain_text(file->content, (size_t)file->bytes, &p->sheet.text, error));
    p->is_list = dc_is_nested_list(p->sheet.text);
    if (p->is_list)
        return dc_sheet_unnest(&p->sheet, &p->list, error);
    DC_TRY(dc_sheet_split(&p->sheet, error));
    DC_TRY(dc_frame_find(&p->sheet, &p->frame, error));
    return list_columns(file, &p->frame, error);
}

/* What the decimals of an array have in common. */
typedef struct style {
    dc_token marked[2]; /* the first with a point, and with a comma */
    int64_t decimals, bare, ungroupable, exponents;
    int significant;
    int places;
    int64_t at_places; /* how many have that many, with the fewest significant digits among them */
    int fewest;
    bool rounds;
} style;

static void note_style(style *s, dc_token token, const dc_numeral *n, dc_dtype dtype,
                       uint64_t bits) {
    if (n->point && !s->marked[n->point == ','].at)
        s->marked[n->point == ','] = token;
    s->ungroupable += n->point && !dc_numeral_may_be_grouped(n);
    if (n->kind != DC_NUMERAL_DECIMAL)
        return;
    s->decimals++;
    s->bare += token.is_bare;
    s->exponents += n->has_exponent;
    s->significant = n->significant > s->significant ? n->significant : s->significant;
    if (n->places > s->places || !s->at_places) {
        s->places = n->places;
        s->at_places = 0;
        s->fewest = n->significant;
    }
    if (n->places == s->places) {
        s->at_places++;
        s->fewest = n->significant < s->fewest ? n->significant : s->fewest;
    }
    s->rounds = s->rounds || !dc_numeral_is_round(n, dtype, bits);
}

/* %g drops zeros at the end, so the longest number shows how many digits there were. Where many
 * numbers of different sizes end at one place, that is where all were cut off, as by %f. */
static dc_digits digits_of(const style *s, dc_dtype dtype) {
    bool is_fixed = !s->exponents && 2 * s->at_places >= s->decimals &&
                    (s->fewest < s->significant || !s->significant);
    if (!s->decimals || (!dc_types[dtype].is_float && !s->exponents))
        return (dc_digits){0};
    return (dc_digits){s->significant ? s->significant : 1, is_fixed ? s->places : 0, is_fixed,
                       !s->rounds};
}

static dc_status check_marks(const dc_sheet *sheet, const style *s, dc_dtype dtype,
                             dc_error *error) {
    dc_token point = s->marked[0];
    dc_token comma = s->marked[1];
    bool is_float = dc_types[dtype].is_float;
    char fault[200];
    if (point.at && comma.at) {
        dc_print(
            fault, sizeof fault,
            "has a comma, but %s has a point; use one decimal mark, and none between thousands",
            dc_sheet_place(sheet, point.at).text);
        return dc_sheet_refuse(sheet, comma, fault, error);
    }
    if (s->ungroupable)
        return DC_OK;
    if (comma.at && (sheet->separator != ';' || !is_float))
        return dc_sheet_refuse(sheet, comma,
                               "may have a decimal comma, or one between thousands; separate the "
                               "cells with ; under a line sep=; for the first, or remove it",
                               error);
    if (point.at && sheet->separator == ';' && (s->bare || !is_float))
        return dc_sheet_refuse(sheet, point,
                               "may have a decimal point, or one between thousands; separate the "
                               "cells with tabs for the first, or remove it",
                               error);
    return DC_OK;
}

static dc_status refuse_token(const dc_sheet *sheet, dc_token token, dc_dtype dtype,
                              const char *fault, dc_error *error) {
    char sentence[200];
    if (token.kind == DC_NUMERAL_WORD)
        return dc_sheet_refuse_word(sheet, token, "", error);
    dc_print(sentence, sizeof sentence, "%s (the type is %s)", fault, dc_dtype_names[dtype]);
    return dc_sheet_refuse(sheet, token, sentence, error);
}

static dc_status convert(const dc_sheet *sheet, const dc_token *tokens, dc_fetch *fetch,
                         dc_error *error) {
    dc_array *array = &fetch->array;
    style s = {0};
    DC_TRY(dc_allocate(&array->data, array->count, (size_t)dc_types[array->dtype].bytes,
                       array->name, error));
    for (int64_t i = 0; i < array->count; i++) {
        dc_numeral n = dc_numeral_scan(tokens[i].at, tokens[i].length);
        uint64_t bits = 0;
        const char *fault = dc_numeral_bits(&n, array->dtype, &bits);
        if (fault)
            return refuse_token(sheet, tokens[i], array->dtype, fault, error);
        dc_put(array, i, bits);
        note_style(&s, tokens[i], &n, array->dtype, bits);
    }
    fetch->digits = digits_of(&s, array->dtype);
    return check_marks(sheet, &s, array->dtype, error);
}

/* Keys may be hashes, which only u64 holds. */
static dc_dtype integer_type(const dc_token *tokens, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        uint64_t bits;
        dc_numeral n = dc_numeral_scan(tokens[i].at, tokens[i].length >= 19 ? tokens[i].length : 0);
        if (!dc_numeral_bits(&n, DC_U64, &bits) && bits > INT64_MAX)
            return DC_U64;
    }
    return DC_I64;
}

static dc_status refuse_empty(const dc_sheet *sheet, dc_error *error) {
    if (!sheet->line_count)
        return DC_BAD(error, "it is empty; for an array without elements, give --shape 0");
    return dc_sheet_refuse(
        sheet, dc_sheet_token(sheet, sheet->lines[sheet->line_count - 1], 0),
        "is not a number, and the text has none (a raw binary file's name should end in .bin)",
        error);
}

/* `shape` has the array's type. */
static dc_status read_tokens(const dc_sheet *sheet, const dc_token *tokens, dc_array shape,
                             bool may_widen, dc_fetch *fetch, dc_error *error) {
    fetch->array = shape;
    fetch->array.name = fetch->wanted->name;
    if (may_widen)
        fetch->array.dtype = integer_type(tokens, shape.count);
    return convert(sheet, tokens, fetch, error);
}

static dc_status read_text(dc_file *file, dc_fetch *fetch, dc_error *error) {
    const page *p = file->state;
    const dc_wanted *wanted = fetch->wanted;
    const char *column = file->member;
    dc_array shape = p->is_list ? p->list : dc_vector(NULL, DC_F64, 0);
    dc_dtype dtype = wanted->integers ? DC_I64 : wanted->dtype ? wanted->dtype : wanted->assumed;
    dc_element element;
    bool is_typed =
        column && dc_column_named(&p->frame, column) == -1 && dc_element_named(column, &element);
    bool may_widen = wanted->integers && !is_typed;
    if (is_typed) {
        DC_TRY(dc_element_type(element, wanted, &dtype, error));
        column = NULL;
    }
    bool has_rows = !p->is_list && p->frame.first <= p->frame.last;
    if (!p->is_list && !has_rows &&
        (p->sheet.line_count > 1 || !dc_layout_expects(&fetch->layout, 0)))
        return refuse_empty(&p->sheet, error);
    if (!dtype)
        return DC_BAD(error, "it is text, which does not say what type its numbers have: add "
                             "--dtype, as in --dtype f32");
    if (p->is_list && column)
        return DC_BAD(error, "it is a list in brackets, which has no columns to pick");
    shape.dtype = dtype;
    if (!has_rows)
        return read_tokens(&p->sheet, p->sheet.tokens, shape, may_widen, fetch, error);
    dc_view view = {0};
    dc_status status = dc_view_choose(&p->frame, column, dtype, &fetch->layout, &view, error);
    if (status == DC_OK)
        status = dc_array_shape(&shape, wanted->name, dtype, view.rank, view.shape, error);
    if (status == DC_OK)
        status = read_tokens(&p->sheet, view.tokens, shape, may_widen, fetch, error);
    if (view.drops_first_row)
        file->remark = "its first row was taken for pandas' header, since only the rest has the "
                       "right number of elements";
    free(view.tokens);
    return status;
}

static void close_text(dc_file *file) {
    dc_sheet_free(&((page *)file->state)->sheet);
}

const dc_form dc_text_form = {
    .what = "text", .open = open_text, .read = read_text, .close = close_text};
