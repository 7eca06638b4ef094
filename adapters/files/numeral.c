#include "adapters/files/numeral.h"

#include <detcheck/base/error.h>

#include <ctype.h>
#include <fenv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The smallest f64 written out in full has 1,074 places. No exponent beyond the other limit can
 * bring that many digits into any type's range. */
enum { MOST_DIGITS = 4000, LARGEST_EXPONENT = 100000 };

typedef struct cursor {
    const char *at;
    const char *end;
} cursor;

static bool take(cursor *c, const char *word) {
    size_t length = strlen(word);
    bool found = (size_t)(c->end - c->at) >= length && strncasecmp(c->at, word, length) == 0;
    c->at += found ? length : 0;
    return found;
}

static bool take_any(cursor *c, const char *characters) {
    bool found = c->at < c->end && strchr(characters, *c->at);
    c->at += found;
    return found;
}

static bool is_one_of(cursor c, const char *const *words) {
    for (; *words; words++)
        if (strlen(*words) == (size_t)(c.end - c.at) && take(&c, *words))
            return true;
    return false;
}

static dc_numeral_kind scan_special(cursor c) {
    static const char *const infinities[] = {"inf", "infinity", NULL};
    static const char *const nans[] = {"nan", "nanq", "nans", "qnan", "snan", NULL};
    if (is_one_of(c, infinities))
        return DC_NUMERAL_INFINITY;
    if (is_one_of(c, nans) || (take(&c, "nan(") && c.end[-1] == ')'))
        return DC_NUMERAL_NAN;
    /* Microsoft's old library pads these to the precision, as if they were digits. */
    if (!take(&c, "1.#") && !take(&c, "1,#"))
        return DC_NUMERAL_WORD;
    bool is_infinite = take(&c, "INF");
    if (!is_infinite && !take(&c, "IND") && !take(&c, "QNAN") && !take(&c, "SNAN"))
        return DC_NUMERAL_WORD;
    while (take_any(&c, "0eE+"))
        continue;
    return c.at < c.end ? DC_NUMERAL_WORD : is_infinite ? DC_NUMERAL_INFINITY : DC_NUMERAL_NAN;
}

static bool scan_digits(cursor *c, dc_numeral *n) {
    for (n->digits = c->at; c->at < c->end && n->length < MOST_DIGITS; c->at++, n->length++) {
        unsigned char next = (unsigned char)*c->at;
        if (!n->point && (next == '.' || next == ',')) {
            n->point = (char)next;
            continue;
        }
        if (n->kind == DC_NUMERAL_HEX ? !isxdigit(next) : !isdigit(next))
            break;
        n->significant += n->significant || next != '0';
        n->places += n->point != 0;
    }
    return n->length > (n->point != 0);
}

static bool scan_exponent(cursor *c, dc_numeral *n) {
    bool has_letter = take_any(c, n->kind == DC_NUMERAL_HEX ? "pP" : "eEdDqQ");
    /* Fortran drops the letter to make room for a third digit. */
    if (!has_letter &&
        (n->kind == DC_NUMERAL_HEX || !n->point || c->end - c->at != 4 || !strchr("+-", *c->at)))
        return false;
    bool negative = c->at < c->end && *c->at == '-';
    take_any(c, "+-");
    for (; c->at < c->end && isdigit((unsigned char)*c->at); c->at++) {
        n->has_exponent = true;
        if (n->exponent < LARGEST_EXPONENT)
            n->exponent = 10 * n->exponent + (*c->at - '0');
    }
    n->exponent = negative ? -n->exponent : n->exponent;
    return n->has_exponent && c->at == c->end;
}

dc_numeral dc_numeral_scan(const char *text, size_t length) {
    static const char *const missing[] = {"NA", "N/A", "#N/A", "<NA>", NULL};
    cursor c = {text, text + length};
    if (!length)
        return (dc_numeral){.kind = DC_NUMERAL_EMPTY};
    dc_numeral n = {.negative = *text == '-'};
    take_any(&c, "+-");
    cursor rest = c;
    n.kind = take(&c, "0x") ? DC_NUMERAL_HEX : DC_NUMERAL_DECIMAL;
    if (scan_digits(&c, &n) && (c.at == c.end || scan_exponent(&c, &n)))
        return n;
    return (dc_numeral){.kind = is_one_of((cursor){text, c.end}, missing) ? DC_NUMERAL_MISSING
                                                                          : scan_special(rest),
                        .negative = n.negative};
}

/* The digits as `*whole` times ten to the power `*exponent`. Fails beyond 64 bits. */
static bool split(const dc_numeral *n, uint64_t *whole, int *exponent) {
    uint64_t base = n->kind == DC_NUMERAL_HEX ? 16 : 10;
    int end = n->length;
    *exponent = n->exponent - n->places;
    for (; base == 10 && end > 0 && strchr("0.,", n->digits[end - 1]); end--)
        *exponent += n->digits[end - 1] == '0';
    *whole = 0;
    for (int i = 0; i < end; i++) {
        int digit = tolower((unsigned char)n->digits[i]);
        if (digit != n->point &&
            (__builtin_mul_overflow(*whole, base, whole) ||
             __builtin_add_overflow(*whole, isdigit(digit) ? digit - '0' : digit - 'a' + 10,
                                    whole)))
            return false;
    }
    return true;
}

static const char *integer_bits(const dc_numeral *n, dc_dtype dtype, uint64_t *bits) {
    uint64_t magnitude;
    int exponent;
    if (n->kind == DC_NUMERAL_HEX ? n->point || n->has_exponent : n->kind != DC_NUMERAL_DECIMAL)
        return "is not a whole number";
    bool fits = split(n, &magnitude, &exponent);
    if (n->significant && exponent < 0)
        return "is not a whole number";
    for (; fits && magnitude && exponent > 0; exponent--)
        fits = !__builtin_mul_overflow(magnitude, 10, &magnitude);
    uint64_t most = !dc_types[dtype].is_signed ? n->negative ? 0 : dc_all_bits(dtype)
                                               : dc_sign_bit(dtype) - !n->negative;
    *bits = (n->negative ? -magnitude : magnitude) & dc_all_bits(dtype);
    return fits && magnitude <= most ? NULL : "is out of range";
}

static uint64_t parse_rounding(const char *text, int direction) {
    int usual = fegetround();
    fesetround(direction);
    double value = strtod(text, NULL);
    fesetround(usual);
    return dc_encode(DC_F64, value);
}

static uint64_t round_magnitude(const dc_numeral *n, dc_dtype dtype) {
    char text[MOST_DIGITS + 16];
    size_t prefix = n->kind == DC_NUMERAL_HEX ? 2 : 0;
    char *digits = text + prefix;
    text[0] = '0';
    text[1] = 'x';
    for (int i = 0; i < n->length; i++)
        digits[i] = (char)(n->digits[i] == ',' ? '.' : n->digits[i]);
    digits[n->length] = '\0';
    if (n->exponent)
        snprintf(digits + n->length, 12, "%c%d", prefix ? 'p' : 'e', n->exponent);
    double nearest = strtod(text, NULL);
    if (dtype == DC_F64 ||
        dc_encode(dtype, nextafter(nearest, 0)) == dc_encode(dtype, nextafter(nearest, INFINITY)))
        return dc_encode(dtype, nearest);
    /* The double is at a tie of the narrower type, which the text may be to either side of. A
     * number rounded to odd, with two bits or more to spare, rounds as the number itself does
     * (Boldo and Melquiond, 2008). */
    uint64_t below = parse_rounding(text, FE_DOWNWARD);
    uint64_t odd = below | (below != parse_rounding(text, FE_UPWARD));
    return dc_encode(dtype, (double)dc_decode(DC_F64, odd));
}

const char *dc_numeral_bits(const dc_numeral *n, dc_dtype dtype, uint64_t *bits) {
    if (n->kind == DC_NUMERAL_WORD)
        return "is not a number";
    if (!dc_types[dtype].is_float)
        return integer_bits(n, dtype, bits);
    if (n->kind == DC_NUMERAL_HEX && !n->point && !n->has_exponent)
        return "may be a whole number or a bit pattern; print hex floats, as %a does";
    *bits = n->kind == DC_NUMERAL_INFINITY  ? dc_infinity(dtype)
            : n->kind >= DC_NUMERAL_DECIMAL ? round_magnitude(n, dtype)
                                            : dc_quiet_nan(dtype);
    *bits |= n->negative ? dc_sign_bit(dtype) : 0;
    return NULL;
}

bool dc_numeral_is_round(const dc_numeral *n, dc_dtype dtype, uint64_t bits) {
    uint64_t whole;
    int exponent;
    if (!split(n, &whole, &exponent))
        return false;
    /* 10^e is 5^e 2^e, so the fives must divide out, or fit. */
    for (int e = exponent; whole && e < 0; e++, whole /= 5)
        if (whole % 5)
            return false;
    for (int e = exponent; whole && e > 0; e--)
        if (__builtin_mul_overflow(whole, 5, &whole))
            return false;
    return fabsl(dc_decode(dtype, bits)) == (long double)whole * dc_power_of_two(exponent);
}

bool dc_numeral_may_be_grouped(const dc_numeral *n) {
    return n->kind == DC_NUMERAL_DECIMAL && !n->has_exponent && n->places == 3 && n->length > 4 &&
           n->length <= 7 && *n->digits != '0';
}
