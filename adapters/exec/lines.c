/* Differences in text, and the numbers that programs print. */
#include "adapters/exec/locate.h"

#include <detcheck/base/text.h>

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct number {
    const char *start, *end; /* NULL if there is none */
    double value;
    int digits;      /* significant ones, of a decimal */
    bool fraction;   /* it has a point or an exponent */
    dc_dtype binary; /* whose bits a hexadecimal integer has the length of, or 0 */
} number;

static bool starts_number(const char *line, const char *at) {
    if (at > line && (isalnum((unsigned char)at[-1]) || at[-1] == '_' || at[-1] == '.'))
        return false;
    at += *at == '-' || *at == '+';
    at += *at == '.';
    return isdigit((unsigned char)*at);
}

/* Fortran writes 1.5D+03. */
static const char *read_value(const char *at, double *value) {
    char *end;
    char word[80];
    *value = strtod(at, &end);
    if ((*end != 'D' && *end != 'd') || (end[1] != '+' && end[1] != '-') ||
        !isdigit((unsigned char)end[2]) || end - at > 60)
        return end;
    const char *exponent = end + 1;
    size_t length = 1 + strspn(exponent + 1, "0123456789");
    dc_print(word, sizeof word, "%.*se%.*s", (int)(end - at), at, (int)length, exponent);
    *value = strtod(word, NULL);
    return exponent + length;
}

/* The first one from `at` to the end of its line. */
static number next_number(const char *line, const char *at) {
    while (*at && *at != '\n' && !starts_number(line, at))
        at++;
    if (!*at || *at == '\n')
        return (number){0};
    number n = {at};
    n.end = read_value(at, &n.value);
    at += *at == '-' || *at == '+';
    bool hexadecimal = n.end - at > 2 && tolower((unsigned char)at[1]) == 'x';
    for (const char *c = at; c < n.end; c++) {
        bool exponent = strchr(hexadecimal ? "pP" : "eEdD", *c);
        n.fraction |= exponent || *c == '.';
        if (exponent)
            break;
        n.digits += !hexadecimal && *c != '.' && (n.digits || *c != '0');
    }
    if (hexadecimal && !n.fraction && at == n.start)
        n.binary = n.end - at == 10 ? DC_F32 : n.end - at == 18 ? DC_F64 : 0;
    return n;
}

/* Whether some f32 prints so. */
static bool could_be_f32(const number *n) {
    char printed[64];
    if (!n->digits || n->digits > 17)
        return (double)(float)n->value == n->value;
    dc_print(printed, sizeof printed, "%.*e", n->digits - 1, (double)(float)n->value);
    return strtod(printed, NULL) == n->value;
}

/* `line` counts the kept lines from 0, and `ordinal` the numbers in it. */
static number number_at(const dc_piece *text, int64_t line, int ordinal) {
    const char *start = text->kind == DC_PIECE_TEXT ? text->data : NULL;
    for (; start && line; line--)
        if ((start = strchr(start, '\n')))
            start++;
    number n = start ? next_number(start, start) : (number){0};
    for (; n.start && ordinal; ordinal--)
        n = next_number(start, n.end);
    return n;
}

static uint64_t bits_of(const number *n, dc_dtype dtype) {
    return n->binary ? strtoull(n->start, NULL, 16) : dc_encode(dtype, n->value);
}

static void measure(const dc_items *pieces, int64_t line, int ordinal, dc_divergence *divergence) {
    number a = number_at(pieces->at[0], line, ordinal);
    number b = number_at(pieces->at[1], line, ordinal);
    dc_range ranges[2] = {0}; /* as f32, and as f64 */
    bool narrow = a.binary != DC_F64;
    bool fraction = false;
    if (!a.start || !b.start || a.binary != b.binary ||
        (a.binary && !dc_look_close(a.binary, bits_of(&a, a.binary), bits_of(&b, a.binary))))
        return;
    for (int i = 0; i < pieces->count; i++) {
        number n = number_at(pieces->at[i], line, ordinal);
        if (!n.start || n.binary != a.binary)
            continue;
        fraction |= n.fraction;
        narrow &= n.binary || could_be_f32(&n);
        dc_range_add(&ranges[0], DC_F32, (uint32_t)bits_of(&n, DC_F32));
        dc_range_add(&ranges[1], DC_F64, bits_of(&n, DC_F64));
    }
    divergence->assumed = true;
    if (fraction || a.binary)
        dc_range_offer(&ranges[!narrow], narrow ? DC_F32 : DC_F64, divergence);
}

/* Which number of its line holds or ends at `at`; -1 if none does. */
static int ordinal_at(const char *line, const char *at) {
    int ordinal = 0;
    for (number n = next_number(line, line); n.start && n.start <= at;
         n = next_number(line, n.end), ordinal++)
        if (n.end >= at)
            return ordinal;
    return -1;
}

static bool continues_character(char byte) {
    return ((unsigned char)byte & 0xc0) == 0x80;
}

/* The part of a line around an offset. */
static void quote(char *text, size_t size, const char *line, size_t offset) {
    enum { BEFORE = 60, AFTER = 40 };
    size_t length = strcspn(line, "\n");
    size_t from = offset > BEFORE ? offset - BEFORE : 0;
    size_t to = length > offset + AFTER ? offset + AFTER : length;
    while (from < offset && continues_character(line[from]))
        from++;
    while (to > offset && continues_character(line[to]))
        to--;
    dc_print(text, size, "%s%.*s%s", from ? "..." : "", (int)(to - from), line + from,
             to < length ? "..." : "");
    if (!line[offset] || !length)
        dc_append(text, size, " ", line[offset] ? "(an empty line)" : "(it ends here)");
}

void dc_locate_in_text(const dc_items *pieces, dc_divergence *divergence) {
    const dc_piece *a = pieces->at[0];
    const dc_piece *b = pieces->at[1];
    size_t start = 0;
    size_t at = 0;
    int64_t line = 0;
    for (; a->data[at] && a->data[at] == b->data[at]; at++)
        if (a->data[at] == '\n') {
            start = at + 1;
            line++;
        }
    divergence->line = line + 1;
    for (int64_t i = 0; i < a->dropped_count && a->dropped[i] <= divergence->line; i++)
        divergence->line++;
    divergence->column = !continues_character(a->data[at]);
    for (size_t i = start; i < at; i++)
        divergence->column += !continues_character(a->data[i]);
    divergence->column += !divergence->column;
    dc_print(divergence->place, sizeof divergence->place, "line %" PRId64 ", column %" PRId64,
             divergence->line, divergence->column);
    quote(divergence->first, sizeof divergence->first, a->data + start, at - start);
    quote(divergence->second, sizeof divergence->second, b->data + start, at - start);
    /* Padding can make one number start later than the other. */
    int ordinal = ordinal_at(a->data + start, a->data + at);
    ordinal = ordinal < 0 ? ordinal_at(b->data + start, b->data + at) : ordinal;
    if (ordinal >= 0)
        measure(pieces, line, ordinal, divergence);
}

static dc_hash sum_of_lines(const dc_piece *text) {
    dc_hash sum = {0};
    for (const char *line = text->data; *line; line += *line == '\n') {
        size_t length = strcspn(line, "\n");
        dc_hash hash = dc_hash_bytes((dc_hash){0}, line, length);
        sum = (dc_hash){sum.low + hash.low, sum.high + hash.high};
        line += length;
    }
    return sum;
}

bool dc_same_lines(const dc_piece *a, const dc_piece *b) {
    return a->kind == DC_PIECE_TEXT && b->kind == DC_PIECE_TEXT && a->bytes == b->bytes &&
           dc_hash_equal(sum_of_lines(a), sum_of_lines(b));
}

int dc_most_digits(const dc_piece *text) {
    int most = 0;
    for (const char *line = text->data; *line; line += *line == '\n') {
        for (number n = next_number(line, line); n.start; n = next_number(line, n.end))
            most = n.fraction && n.digits > most ? n.digits : most;
        line += strcspn(line, "\n");
    }
    return most;
}
