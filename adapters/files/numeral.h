/* One number in text, as C, Fortran, Python, R and spreadsheets print it. */
#ifndef DC_ADAPTERS_FILES_NUMERAL_H
#define DC_ADAPTERS_FILES_NUMERAL_H

#include <detcheck/base/dtype.h>

#include <stddef.h>

typedef enum dc_numeral_kind {
    DC_NUMERAL_WORD,    /* no number at all */
    DC_NUMERAL_EMPTY,   /* this and the next stand for NaN */
    DC_NUMERAL_MISSING, /* such as NA */
    DC_NUMERAL_NAN,
    DC_NUMERAL_INFINITY,
    DC_NUMERAL_DECIMAL,
    DC_NUMERAL_HEX
} dc_numeral_kind;

typedef struct dc_numeral {
    dc_numeral_kind kind;
    bool negative;
    bool has_exponent;
    char point;         /* '.', ',' or 0 */
    const char *digits; /* with the point among them */
    int length;
    int significant; /* digits from the first that is not 0 */
    int places;      /* digits after the point */
    int exponent;
} dc_numeral;

dc_numeral dc_numeral_scan(const char *text, size_t length);

/* Rounds once, to nearest with ties to even. An integer type takes only its own values. Returns
 * NULL, or the rest of a sentence that says why the numeral has no such bits. */
const char *dc_numeral_bits(const dc_numeral *numeral, dc_dtype dtype, uint64_t *bits);

/* Whether a short decimal is exactly the value that it was rounded to. */
bool dc_numeral_is_round(const dc_numeral *numeral, dc_dtype dtype, uint64_t bits);

/* Whether its point could also be a separator of thousands, as in 12,345. */
bool dc_numeral_may_be_grouped(const dc_numeral *numeral);

#endif
