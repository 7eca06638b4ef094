#include "reports/html/block.h"

#include <assert.h>
#include <math.h>
#include <string.h>
#include <zlib.h>

/* Three bytes make four of Base64, so only a block's last piece needs padding. */
enum { PLAIN_BYTES = 1 << 16, PACKED_BYTES = 3 << 14, MOST_COLUMNS = 32 };

enum { RECENT_STRINGS = 1 << 12, LONGEST_RECENT = 244 };

/* A string that may come again. It is forgotten when another takes its place. */
typedef struct recent {
    int64_t number; /* among all the strings written in full, from 1 */
    int length;
    char text[LONGEST_RECENT];
} recent;

struct dc_block_writer {
    FILE *stream;
    z_stream deflater;
    int tables;
    bool has_rows;
    uint32_t has_text; /* a bit for each of the table's columns */
    int64_t strings, strings_before_table;
    recent recents[RECENT_STRINGS];
    size_t used;
    unsigned char plain[PLAIN_BYTES];
    unsigned char packed[PACKED_BYTES + 2];
    char encoded[PACKED_BYTES / 3 * 4];
};

dc_block_writer *dc_block_writer_open(FILE *stream) {
    dc_block_writer *writer = calloc(1, sizeof *writer);
    if (!writer || deflateInit(&writer->deflater, Z_BEST_SPEED) != Z_OK) {
        free(writer);
        return NULL;
    }
    writer->stream = stream;
    writer->deflater.next_out = writer->packed;
    writer->deflater.avail_out = PACKED_BYTES;
    return writer;
}

void dc_block_writer_close(dc_block_writer *writer) {
    if (writer)
        deflateEnd(&writer->deflater);
    free(writer);
}

static void write_packed(dc_block_writer *w) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    size_t bytes = PACKED_BYTES - w->deflater.avail_out;
    size_t length = 0;
    w->packed[bytes] = w->packed[bytes + 1] = 0;
    for (size_t i = 0; i < bytes; i += 3) {
        unsigned group = (unsigned)w->packed[i] << 16 | w->packed[i + 1] << 8 | w->packed[i + 2];
        for (int shift = 18; shift >= 0; shift -= 6)
            w->encoded[length++] = digits[group >> shift & 63];
    }
    for (size_t missing = (3 - bytes % 3) % 3; missing; missing--)
        w->encoded[length - missing] = '=';
    fwrite(w->encoded, 1, length, w->stream);
    w->deflater.next_out = w->packed;
    w->deflater.avail_out = PACKED_BYTES;
}

static void pack(dc_block_writer *w, bool is_last) {
    w->deflater.next_in = w->plain;
    w->deflater.avail_in = (uInt)w->used;
    w->used = 0;
    for (bool is_full = true; is_full;) {
        deflate(&w->deflater, is_last ? Z_FINISH : Z_NO_FLUSH);
        is_full = !w->deflater.avail_out;
        if (is_full || is_last)
            write_packed(w);
    }
}

static inline void put_byte(dc_block_writer *w, unsigned char byte) {
    if (w->used == PLAIN_BYTES)
        pack(w, false);
    w->plain[w->used++] = byte;
}

static void put(dc_block_writer *w, const char *text) {
    for (; *text; text++)
        put_byte(w, (unsigned char)*text);
}

/* The browser turns bytes that are not UTF-8 into U+FFFD. */
static void put_string(dc_block_writer *w, const char *text) {
    put_byte(w, '"');
    for (const unsigned char *byte = (const unsigned char *)text; byte && *byte; byte++) {
        char escape[8];
        if (*byte >= ' ' && *byte != '"' && *byte != '\\') {
            put_byte(w, *byte);
            continue;
        }
        dc_print(escape, sizeof escape, "\\u%04x", *byte);
        put(w, escape);
    }
    put_byte(w, '"');
}

/* A large run has millions, for which printf would take seconds. */
static void put_digits(dc_block_writer *w, uint64_t number) {
    if (number >= 10)
        put_digits(w, number / 10);
    put_byte(w, (unsigned char)('0' + number % 10));
}

static recent *place_of(dc_block_writer *w, const char *text, size_t length) {
    uint64_t hash = length;
    for (size_t i = 0; i < length; i += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, text + i, length - i < sizeof word ? length - i : sizeof word);
        hash = (hash ^ hash >> 32 ^ word) * 0x9e3779b97f4a7c15;
    }
    return &w->recents[(hash >> 52) % RECENT_STRINGS];
}

static void put_text(dc_block_writer *w, const char *text, int place) {
    size_t length = strlen(text);
    recent *r = length <= LONGEST_RECENT ? place_of(w, text, length) : NULL;
    if (r && w->has_text >> place & 1 && r->number > w->strings_before_table &&
        r->length == (int)length && memcmp(r->text, text, length) == 0) {
        put_digits(w, (uint64_t)(r->number - w->strings_before_table - 1));
        return;
    }
    put_string(w, text);
    w->has_text |= UINT32_C(1) << place;
    w->strings++;
    if (r) {
        r->number = w->strings;
        r->length = (int)length;
        memcpy(r->text, text, length);
    }
}

static void put_column(dc_block_writer *w, dc_column column, int place) {
    char digits[32];
    assert(column.type == DC_TEXT_COLUMN || column.type == DC_NULL_COLUMN ||
           !(w->has_text >> place & 1));
    if (column.type == DC_TEXT_COLUMN && !w->has_rows) {
        put_string(w, column.text);
    } else if (column.type == DC_TEXT_COLUMN) {
        put_text(w, column.text ? column.text : "", place);
    } else if (column.type == DC_INT_COLUMN) {
        put(w, column.integer < 0 ? "-" : "");
        put_digits(w, column.integer < 0 ? -(uint64_t)column.integer : (uint64_t)column.integer);
    } else if (column.type == DC_NULL_COLUMN) {
        put(w, "null");
    } else if (isinf(column.real)) {
        put(w, column.real < 0 ? "-9e999" : "9e999");
    } else if (column.real >= 0 && column.real < 1e5 && column.real == floor(column.real)) {
        put_digits(w, (uint64_t)column.real);
    } else {
        /* A share of the bound must not round across 1. */
        dc_print(digits, sizeof digits, "%.*g", fabs(column.real - 1) < 1e-3 ? 17 : 5, column.real);
        put(w, digits);
    }
}

void dc_block_begin(dc_block_writer *writer, const char *name) {
    fprintf(writer->stream, "<script type=\"application/octet-stream\" id=\"data-%s\">", name);
    writer->tables = 0;
}

void dc_block_table(dc_block_writer *writer, const char *name) {
    put(writer, writer->tables++ ? "]," : "{");
    put_string(writer, name);
    put(writer, ":[");
    writer->has_rows = false;
    writer->has_text = 0;
    writer->strings_before_table = writer->strings;
}

void dc_block_end(dc_block_writer *writer) {
    put(writer, "]}");
    pack(writer, true);
    deflateReset(&writer->deflater);
    fputs("</script>\n", writer->stream);
}

void dc_block_row(dc_block_writer *writer, const dc_column *columns, int count) {
    put(writer, writer->has_rows ? ",[" : "[");
    /* The page reads a column that is not there as it does null. */
    while (count && columns[count - 1].type == DC_NULL_COLUMN)
        count--;
    for (int i = 0; i < count; i++) {
        put(writer, i ? "," : "");
        put_column(writer, columns[i], i);
    }
    put_byte(writer, ']');
    writer->has_rows = true;
}

static dc_column heading_of(const dc_rows *rows, int place) {
    return (dc_column){DC_TEXT_COLUMN, .text = dc_rows_heading(rows, place)};
}

static void add_row(dc_block_writer *w, const dc_rows *rows,
                    dc_column (*read)(const dc_rows *, int)) {
    dc_column columns[MOST_COLUMNS];
    int count = dc_rows_width(rows);
    assert(count <= MOST_COLUMNS);
    for (int i = 0; i < count; i++)
        columns[i] = read(rows, i);
    dc_block_row(w, columns, count);
}

void dc_block_headings(dc_block_writer *writer, const dc_rows *rows) {
    add_row(writer, rows, heading_of);
}

void dc_block_copy(dc_block_writer *writer, const dc_rows *rows) {
    add_row(writer, rows, dc_row_column);
}
